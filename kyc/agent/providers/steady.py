"""Mends what weak models get wrong in the form of a reply, before the loop sees it."""

import ast
import json
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from agents import Model, ModelResponse
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from kyc.agent.inquiry import GaveUp, Inquiry
from kyc.agent.providers.base import BadReply, WholeReplyModel, call, say
from kyc.errors import ModelError
from kyc.models import without_thinking
from kyc.prompts import render

_LOOKS_LIKE_A_CALL = re.compile(r"<tool_(?:call|response)|<function|\"(?:name|tool|function)\"\s*:|^\s*[\[{]\s*[\"{]")
_ANNOUNCES = (
    r"\b(?:i(?:'ll| will| would| am going to|'m going to| need to| should)|let me|let's)\b[^.?]{{0,60}}\b(?:{})\b[^?]*$"
)


class SteadyModel(WholeReplyModel):
    def __init__(self, model: Model, inquiry: Inquiry, tools: Collection[str]) -> None:
        self._model = model
        self._inquiry = inquiry
        self._tools = tools

    async def get_response(
        self, system_instructions: str | None, input: Any, *args: Any, **kwargs: Any
    ) -> ModelResponse:
        faults: list[str] = []
        while len(faults) < 2:
            try:
                response = await self._model.get_response(system_instructions, input, *args, **kwargs)
                self._mend(response)
            except BadReply as bad:
                self._inquiry.spend(bad.usage.input_tokens, bad.usage.output_tokens)
                if not bad.may_retry:
                    raise GaveUp(f"The model's reply {bad.fault}.") from None
                faults.append(bad.fault)
                # Mistral refuses a user's message straight after a tool's.
                input = [*input, {"role": "assistant", "content": "…"}]
                input.append({"role": "user", "content": render("bad_reply", fault=bad.fault)})
            except ModelError as error:
                if not faults:
                    raise
                raise ModelError(f"The model's reply {faults[0]}, and then: {error}") from error
            else:
                self._inquiry.spend(response.usage.input_tokens, response.usage.output_tokens)
                return response
        again = ", twice" if faults[0] == faults[1] else f", and the next {faults[1]}"
        raise GaveUp(f"The model's reply {faults[0]}{again}.")

    def _mend(self, response: ModelResponse) -> None:
        """Leave the reply with its real calls, or else with its text alone. Raises if it has neither."""
        if any(isinstance(item, ResponseFunctionToolCall) for item in response.output):
            return
        parts = [part for item in response.output if isinstance(item, ResponseOutputMessage) for part in item.content]
        if any(part.type == "refusal" for part in parts):
            raise BadReply("was a refusal to answer", response.usage, may_retry=False)
        text, is_still_thinking = without_thinking("".join(getattr(part, "text", "") for part in parts))
        announces = re.search(_ANNOUNCES.format("|".join(self._tools)), text, re.IGNORECASE)
        if is_still_thinking:
            raise BadReply("was cut off", response.usage)
        if written := written_call(text, self._tools):
            response.output = [call(*written)]
        elif announces or _LOOKS_LIKE_A_CALL.search(text):
            raise BadReply("described a tool call instead of making one", response.usage)
        elif not text.strip():
            raise BadReply("was empty", response.usage)
        else:
            response.output = say(text)


def written_call(text: str, tools: Collection[str]) -> tuple[str, dict[str, Any]] | None:
    """The first call to one of the tools in the text, as JSON or in Python's form. Any result after it is invented."""
    for brace in list(re.finditer(r"\{", text))[:20]:
        with suppress(ValueError, AttributeError, TypeError, RecursionError):
            found = json.JSONDecoder().raw_decode(text, brace.start())[0]
            name = found.get("name") or found.get("tool") or found.get("function")
            arguments: Any = next((found[key] for key in ("arguments", "parameters", "args") if key in found), {})
            if name in tools:
                return name, dict(json.loads(arguments) if isinstance(arguments, str) else arguments)
    for match in re.finditer(rf"\b({'|'.join(tools)})\((.*)\)", text):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return match[1], _python_arguments(match[2])
    return None


def _python_arguments(text: str) -> dict[str, Any]:
    if text.lstrip().startswith("{"):
        return dict(json.loads(text))
    parsed = ast.parse(f"f({re.sub(r'(?<==)(true|false)', lambda word: word.group().title(), text)})", mode="eval").body
    if not isinstance(parsed, ast.Call) or parsed.args:
        raise ValueError(text)
    return {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in parsed.keywords}
