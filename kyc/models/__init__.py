"""Clients for language and embedding models."""

import ipaddress
import re
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

_THOUGHT_BEGINS = re.compile(r"<think(?:ing)?>|<thought>|\[THINK\]")
_THOUGHT_ENDS = re.compile(r"</think(?:ing)?>|</thought>|\[/THINK\]")


class Completion(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int
    fault: str = ""  # what made it unusable, to go on from "its reply"


Messages = list[dict[str, Any]]  # each with its role and content
Complete = Callable[[Messages], Completion]


class ChatModel(NamedTuple):
    name: str
    complete: Complete


class OllamaSettings(Protocol):
    @property
    def ollama_host(self) -> str: ...

    @property
    def cypher_model(self) -> str: ...

    @property
    def model_seconds(self) -> float: ...

    @property
    def context_tokens(self) -> int | None: ...


def without_thinking(text: str) -> tuple[str, bool]:
    """A reply without the reasoning that some models write into it, and whether it ended in the middle of that.

    A chat template may open the block itself, so that only its end is in the reply.
    """
    text = _THOUGHT_ENDS.split(text)[-1]
    answer, *unfinished = _THOUGHT_BEGINS.split(text)
    return answer.strip(), bool(unfinished)


def host_of(address: str) -> str:
    return urlsplit(address if "://" in address else f"//{address}").hostname or "localhost"


def is_this_machine(address: str) -> bool:
    host = host_of(address)
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return ip.is_loopback or ip.is_unspecified
