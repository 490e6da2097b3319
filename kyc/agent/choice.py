"""Which model answers, and whether data leaves the machine for it."""

from dataclasses import dataclass
from typing import Literal, cast

from kyc.graph.state import read_state
from kyc.models import Complete, host_of, is_this_machine
from kyc.settings import Settings
from kyc.tools.core.context import Context

Kind = Literal["openai", "ollama", "builtin"]


@dataclass(frozen=True)
class Choice:
    kind: Kind
    name: str = ""

    def __str__(self) -> str:
        return f"{self.kind}:{self.name}" if self.name else self.kind

    def destinations(self, settings: Settings) -> list[str]:
        """Every other machine that may be sent a question or a result."""
        hosts = [] if is_this_machine(settings.ollama_host) else [host_of(settings.ollama_host)]
        used = [settings.cypher_model, *([self.name] if self.kind == "ollama" else [])]
        hosts += ["Ollama's cloud"] * any(name.endswith(("-cloud", ":cloud")) for name in used)
        if self.kind == "openai" and not is_this_machine(settings.openai_base_url or "openai.com"):
            hosts.insert(0, host_of(settings.openai_base_url) if settings.openai_base_url else "OpenAI")
        return hosts

    def describe(self, settings: Settings) -> str:
        if hosts := self.destinations(settings):
            return f"Model: {self}. Questions and results leave this machine, for {' and '.join(hosts)}."
        return f"Model: {self}. No question or result is sent to a model off this machine."

    def completer(self, settings: Settings) -> tuple[str, Complete] | None:
        if self.kind == "openai":
            from kyc.agent.models.openai import completer

            return str(self), completer(self.name, settings)
        if self.kind == "ollama":
            from kyc.models.ollama import Ollama

            return str(self), Ollama(settings).completer(self.name)
        return None


def choose_model(context: Context, before_demo: bool = False) -> Choice:
    """The model that the user named, or else the best one to which nothing real would be sent unasked."""
    settings = context.settings
    if settings.model:
        kind, _, name = settings.model.partition(":")
        return Choice(cast(Kind, kind), name)
    if settings.openai_api_key and (before_demo or read_state(context.graph).only_generated):
        from agents.models import get_default_model

        return Choice("openai", get_default_model())
    from kyc.models.ollama import Ollama

    card = Ollama(settings).general_model()
    return Choice("ollama", card.name) if card else Choice("builtin")
