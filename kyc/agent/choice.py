"""Which model answers, and whether data leaves the machine for it."""

from dataclasses import dataclass
from typing import Literal, cast

from kyc.graph.connection import Graph
from kyc.graph.state import read_state
from kyc.models import ChatModel, host_of, is_this_machine
from kyc.models.ollama import Ollama
from kyc.tools.core.supplies import Caller
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor
from kyc.workspace.settings import Settings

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
        ollama = Ollama(settings)
        for name in [settings.cypher_model, *([self.name] if self.kind == "ollama" else [])]:
            if remote_host := ollama.remote_host(name):
                hosts.append(f"Ollama's cloud at {remote_host}")
        if self.kind == "openai" and not is_this_machine(settings.openai_base_url or "openai.com"):
            hosts.insert(0, host_of(settings.openai_base_url) if settings.openai_base_url else "OpenAI")
        return list(dict.fromkeys(hosts))

    def is_hosted(self, settings: Settings) -> bool:
        return self.kind == "openai" or (self.kind == "ollama" and bool(Ollama(settings).remote_host(self.name)))

    def describe(self, settings: Settings) -> str:
        if hosts := self.destinations(settings):
            return f"Model: {self}. Questions and results leave this machine, for {' and '.join(hosts)}."
        return f"Model: {self}. No question or result is sent to a model off this machine."

    def chat_model(self, settings: Settings) -> ChatModel | None:
        if self.kind == "openai":
            from kyc.agent.providers.openai import completer

            return ChatModel(str(self), completer(self.name, settings))
        if self.kind == "ollama":
            return ChatModel(str(self), Ollama(settings).completer(self.name))
        return None


def choose_model(settings: Settings, graph: Graph, before_demo: bool = False) -> Choice:
    """The model that the user named, or else the best one to which nothing real would be sent unasked."""
    if settings.model:
        kind, _, name = settings.model.partition(":")
        return Choice(cast(Kind, kind), name)
    if settings.openai_api_key and (before_demo or read_state(graph).only_generated):
        from agents.models import get_default_model

        return Choice("openai", get_default_model())
    card = Ollama(settings).general_model()
    return Choice("ollama", card.name) if card else Choice("builtin")


def lone_caller(workspace: Workspace, actor: Actor) -> Caller:
    """For calls outside any conversation. A model is chosen only if a tool asks for one."""
    settings = workspace.settings
    return Caller(actor, chat_model=lambda: choose_model(settings, workspace.graph).chat_model(settings))
