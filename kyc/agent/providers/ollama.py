"""An Ollama model that is large enough to plan, with native tool calls."""

import json
from typing import Any

from agents import FunctionTool, ModelResponse, Usage

from kyc.agent.history import Item
from kyc.agent.providers.base import BadReply, WholeReplyModel, call, say, text_of
from kyc.models.ollama import ModelCard, Ollama, request_tokens

REPLY_TOKENS = 900
THINKING_TOKENS = 3000  # some models think whether or not they are asked to


class OllamaModel(WholeReplyModel):
    """Replies on the calling thread, so that Ctrl-C stops it at once."""

    def __init__(self, question: str, ollama: Ollama, card: ModelCard) -> None:
        self._question = question
        self._ollama = ollama
        self._card = card
        self._reply_tokens = THINKING_TOKENS if card.thinks else REPLY_TOKENS

    async def get_response(
        self, system_instructions: str | None, input: Any, model_settings: Any, tools: Any, *args: Any, **kwargs: Any
    ) -> ModelResponse:
        declared = [declare(tool) for tool in tools]
        messages = self._fitting(system_instructions or "", _messages(input), declared)
        reply = self._ollama.chat(self._card, messages, self._reply_tokens, tools=declared)
        usage = Usage(requests=1, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        if reply.cut:
            raise BadReply("was cut off", usage)
        calls = [call(name, arguments) for name, arguments in reply.tool_calls]
        return ModelResponse([*calls] or say(reply.text), usage, None)

    def _fitting(self, instructions: str, messages: list[Item], tools: list[Item]) -> list[Item]:
        """Results pile up within a turn too, so earlier turns are given up, whole, until the request fits."""
        opening = {"role": "system", "content": instructions}
        starts = [place for place, message in enumerate(messages) if message["role"] == "user"]
        current = max((place for place in starts if messages[place]["content"] == self._question), default=0)
        for start in starts:
            request = [opening, *messages[start:]]
            if start == current or request_tokens(request, tools) + self._reply_tokens <= self._card.context:
                return request
        return [opening, *messages]


def declare(tool: FunctionTool) -> dict[str, Any]:
    """Ollama's client keeps only these parts of a property, so an object is described in words."""
    schema = tool.params_json_schema
    properties = {}
    for name, described in schema["properties"].items():
        flat = described | described.get("anyOf", [{}])[0]  # without "or null"
        properties[name] = {key: flat[key] for key in ("type", "items", "enum", "description") if key in flat}
        if "$ref" in flat:
            properties[name] = {"type": "object", "description": f"{flat.get('description', '')} See {flat['$ref']}"}
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    if "$defs" in schema:
        parameters["$defs"] = schema["$defs"]
    return {
        "type": "function",
        "function": {"name": tool.name, "description": tool.description, "parameters": parameters},
    }


def _messages(items: list[Item]) -> list[dict[str, Any]]:
    names = {item["call_id"]: item["name"] for item in items if item.get("type") == "function_call"}
    messages: list[dict[str, Any]] = []
    for item in items:
        if item.get("type") == "function_call":
            function = {"name": item["name"], "arguments": json.loads(item["arguments"])}
            messages.append({"role": "assistant", "content": "", "tool_calls": [{"function": function}]})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "content": item["output"], "tool_name": names[item["call_id"]]})
        elif "role" in item:
            messages.append({"role": item["role"], "content": text_of(item["content"])})
    return messages
