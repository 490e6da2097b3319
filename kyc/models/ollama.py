"""Ollama through its native API, the only one that lets us set the context size."""

import json
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx
import ollama

from kyc.errors import ModelError, first_line
from kyc.models import Complete, Completion, Messages, OllamaSettings, host_of, is_this_machine, without_thinking
from kyc.text import estimate_tokens

DEFAULT_CONTEXT = 8192
LARGE_MODEL_CONTEXT = 32_768
PLANNING_CONTEXT = 16_000  # the least that holds every tool's description, and some results
SMALL_BELOW_PARAMETERS = 7e9
QUERY_TOKENS = 400
THINKING_QUERY_TOKENS = 2000
LOOK_SECONDS = 3
CARD_SECONDS = 30


@dataclass(frozen=True)
class ModelCard:
    name: str
    chats: bool
    calls_tools: bool
    small: bool
    context: int
    thinks: bool
    remote_host: str | None  # to which Ollama passes the requests on

    @property
    def can_plan(self) -> bool:
        return self.calls_tools and not self.small and self.context >= PLANNING_CONTEXT


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: list[tuple[str, dict[str, Any]]]
    cut: bool
    input_tokens: int
    output_tokens: int


def _tagged(name: str) -> str:
    return (name if ":" in name.rpartition("/")[2] else f"{name}:latest").lower()


def _remote_host(name: str, described: dict[str, Any]) -> str | None:
    """A copy of a cloud model may have any name. The name is all there is for one that hasn't been pulled."""
    if described.get("remote_host"):
        return host_of(described["remote_host"])
    return "ollama.com" if described.get("remote_model") or name.lower().endswith(("-cloud", ":cloud")) else None


@cache
def _tls() -> ssl.SSLContext:
    """Made once: loading the certificates takes longer than a request."""
    return httpx.create_ssl_context()


class Ollama:
    def __init__(self, settings: OllamaSettings) -> None:
        self._settings = settings
        self.host = settings.ollama_host
        self._last_response: httpx.Response | None = None

    def _client(self, seconds: float) -> ollama.Client:
        # A proxy named in the environment must not see what is meant for this machine.
        trusts_proxy = not is_this_machine(self.host)
        hooks = {"response": [self._keep]}
        return ollama.Client(self.host, timeout=seconds, trust_env=trusts_proxy, verify=_tls(), event_hooks=hooks)

    def _keep(self, response: httpx.Response) -> None:
        self._last_response = response

    def _as_sent(self) -> dict[str, Any]:
        """The last reply whole. The client's own types drop `remote_host`."""
        assert self._last_response
        return dict(self._last_response.json())

    @contextmanager
    def _asking(self, name: str, seconds: float) -> Iterator[ollama.Client]:
        try:
            with self._client(seconds) as client:
                yield client
        except ollama.ResponseError as error:
            if error.status_code == 404:
                raise ModelError(f"Ollama has no model {name}. Run `ollama pull {name}`.") from error
            raise ModelError(f"Ollama failed with HTTP {error.status_code}: {first_line(error.error)}.") from error
        except httpx.TimeoutException as error:
            raise ModelError(
                f"Ollama gave no answer in {seconds:g} s. Ask again, or raise KYC_MODEL_SECONDS."
            ) from error
        except (httpx.RemoteProtocolError, httpx.ReadError) as error:
            raise ModelError("Ollama hung up before its reply was whole. Ask again.") from error
        except (ConnectionError, httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise ModelError(
                f"Ollama doesn't answer at {self.host}. Run `ollama serve`, or set OLLAMA_HOST."
            ) from error

    def installed(self) -> dict[str, str | None]:
        """Each model, with the host to which Ollama passes it on, if any."""
        with self._asking("", LOOK_SECONDS) as client:
            client.list()
            models = {model.get("model") or model.get("name"): model for model in self._as_sent()["models"]}
        return {name: _remote_host(name, model) for name, model in models.items() if name}

    def has(self, name: str) -> bool:
        return _tagged(name) in self._remote_hosts()

    def has_locally(self, name: str) -> bool:
        return self.has(name) and not self.remote_host(name)

    def remote_host(self, name: str) -> str | None:
        """Where its requests go, as far as Ollama can be asked."""
        listed = self._remote_hosts()
        if listed:
            with suppress(ModelError):
                return self.card(name).remote_host
        return listed.get(_tagged(name)) or _remote_host(name, {})

    def _remote_hosts(self) -> dict[str, str | None]:
        return {_tagged(name): host for name, host in self._listed().items()}

    def _listed(self) -> dict[str, str | None]:
        try:
            return self.installed()
        except ModelError:
            return {}

    def card(self, name: str) -> ModelCard:
        with self._asking(name, CARD_SECONDS) as client:
            shown = client.show(name)
            remote_host = _remote_host(name, self._as_sent())
        remote_host = remote_host or self._remote_hosts().get(_tagged(name))
        facts, abilities = shown.modelinfo or {}, shown.capabilities or ["completion"]
        parameters = facts.get("general.parameter_count")
        small = parameters < SMALL_BELOW_PARAMETERS if parameters else not remote_host
        wanted = self._settings.context_tokens or (DEFAULT_CONTEXT if small else LARGE_MODEL_CONTEXT)
        trained = next((size for key, size in facts.items() if key.endswith(".context_length")), wanted)
        return ModelCard(
            name=name,
            chats="completion" in abilities,
            calls_tools="tools" in abilities,
            small=small,
            context=min(wanted, trained),
            thinks="thinking" in abilities,
            remote_host=remote_host,
        )

    def general_model(self) -> ModelCard | None:
        """A local model fit to chat, if Ollama is running: one that can plan, or else a larger one."""
        cards = []
        for name, remote_host in self._listed().items():
            writes_cypher = "t2c" in name.lower() or "cypher" in name.lower()
            if not (remote_host or writes_cypher or _tagged(name) == _tagged(self._settings.cypher_model)):
                with suppress(ModelError):  # one that Ollama won't describe must not hide the others
                    cards.append(self.card(name))
        fit = [card for card in cards if card.chats and not card.remote_host]
        return min(fit, key=lambda card: (not card.can_plan, card.small), default=None)

    def chat(
        self,
        card: ModelCard,
        messages: list[dict[str, Any]],
        max_tokens: int,
        tools: list[dict[str, Any]] | None = None,
        schema: dict[str, Any] | None = None,
    ) -> Reply:
        # Ollama would drop the start of an oversized prompt without a word.
        if request_tokens(messages, tools) + max_tokens > card.context:
            raise ModelError(
                f"The request doesn't fit the {card.context:,}-token context of {card.name}. "
                "Ask for less, or raise KYC_CONTEXT_TOKENS."
            )
        options = {"num_ctx": card.context, "num_predict": max_tokens, "temperature": 0, "seed": 0}
        options["repeat_penalty"] = 1  # queries and answers must repeat names and ids exactly
        with self._asking(card.name, self._settings.model_seconds) as client:
            reply = client.chat(card.name, messages, tools=tools, format=schema, options=options, think=False)
        text, is_still_thinking = without_thinking(reply.message.content or "")
        return Reply(
            text=text,
            tool_calls=[(call.function.name, dict(call.function.arguments)) for call in reply.message.tool_calls or []],
            cut=reply.done_reason == "length" or not reply.done or is_still_thinking,
            input_tokens=reply.prompt_eval_count or 0,
            output_tokens=reply.eval_count or 0,
        )

    def completer(self, name: str) -> Complete:
        def complete(messages: Messages) -> Completion:
            card = self.card(name)
            reply = self.chat(card, messages, THINKING_QUERY_TOKENS if card.thinks else QUERY_TOKENS)
            return Completion(reply.text, reply.input_tokens, reply.output_tokens, "was cut off" if reply.cut else "")

        return complete


def request_tokens(messages: list[dict[str, Any]], tools: list[dict[str, Any]] | None = None) -> int:
    calls = [message["tool_calls"] for message in messages if "tool_calls" in message]
    structured = json.dumps([tools, calls], separators=(",", ":"), ensure_ascii=False)
    return estimate_tokens(structured) + sum(6 + estimate_tokens(message["content"]) for message in messages)
