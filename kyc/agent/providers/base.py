"""What our own models share: the SDK's items, and the ways in which a reply can be unusable."""

import json
import secrets
from collections.abc import AsyncIterator
from typing import Any

from agents import Model, Usage
from agents.items import TResponseOutputItem, TResponseStreamEvent
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

Output = list[TResponseOutputItem]


class BadReply(Exception):
    """`fault` goes on from "The model's reply"."""

    def __init__(self, fault: str, usage: Usage | None = None, may_retry: bool = True) -> None:
        self.fault = fault
        self.usage = usage or Usage()
        self.may_retry = may_retry


def say(text: str) -> Output:
    content = ResponseOutputText(type="output_text", text=text, annotations=[])
    id = f"msg_{secrets.token_hex(8)}"
    return [ResponseOutputMessage(id=id, type="message", role="assistant", status="completed", content=[content])]


def call(name: str, arguments: Any) -> ResponseFunctionToolCall:
    id = f"c{secrets.token_hex(4)}"  # Mistral takes nine letters or digits, and nothing else
    return ResponseFunctionToolCall(type="function_call", call_id=id, name=name, arguments=json.dumps(arguments))


def text_of(content: Any) -> str:
    """The text of a message's content, which is a string or a list of parts."""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])


class WholeReplyModel(Model):
    """A model that never streams: its reply is grounded before anything is shown."""

    def stream_response(self, *args: Any, **kwargs: Any) -> AsyncIterator[TResponseStreamEvent]:
        raise NotImplementedError
