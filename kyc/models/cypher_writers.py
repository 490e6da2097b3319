"""Which model writes Cypher: the one trained for it, or else the chat model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from kyc.errors import ModelError
from kyc.models import ChatModel, Messages, OllamaSettings


@dataclass(frozen=True)
class CypherWriter:
    model: ChatModel
    is_specialist: bool
    warnings: list[str]
    tokens: Counter[str]  # where its spending is counted

    def write(self, messages: Messages) -> str:
        reply = self.model.complete(messages)
        self.tokens.update(input=reply.input_tokens, output=reply.output_tokens)
        if reply.fault:  # the start of a query is often a valid query, with a different answer
            raise ModelError(f"The reply of {self.model.name} {reply.fault}, so nothing was searched.")
        return reply.text


@dataclass(frozen=True)
class CypherWriters:
    settings: OllamaSettings
    chat_model: Callable[[], ChatModel | None]
    tokens: Counter[str]

    def best(self) -> CypherWriter:
        from kyc.models.ollama import Ollama

        ollama = Ollama(self.settings)
        wanted = self.settings.cypher_model
        if ollama.has(wanted):
            warnings = []
            if remote_host := ollama.remote_host(wanted):
                warnings.append(f"The question went to Ollama's cloud at {remote_host}, where {wanted} runs.")
            return CypherWriter(ChatModel(wanted, ollama.completer(wanted)), True, warnings, self.tokens)
        pull = f"Get the text-to-Cypher model with `ollama pull {wanted}`."
        chat_model = self.chat_model()
        if not chat_model:
            raise ModelError(f"There is no language model to write the query, so nothing was searched. {pull}")
        return CypherWriter(chat_model, False, [f"The chat model was used. {pull}"], self.tokens)
