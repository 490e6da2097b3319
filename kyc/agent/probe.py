"""A real call that shows whether the chat model can use a tool. It sends nothing from the graph."""

import asyncio
from typing import Any

from agents import FunctionTool, ModelTracing
from openai.types.responses import ResponseFunctionToolCall

from kyc.agent.choice import Choice
from kyc.agent.providers import openai
from kyc.agent.providers.base import BadReply
from kyc.errors import ModelError
from kyc.models.ollama import Ollama
from kyc.prompts import render
from kyc.workspace.settings import Settings

NAME = "count_customers"
DESCRIPTION = "Count the bank's customers."
NO_ARGUMENTS: dict[str, Any] = {"type": "object", "properties": {}}


def probe_tools(choice: Choice, settings: Settings) -> str:
    """How the model uses tools. Raises if it can't."""
    question = render("probe", tool=NAME)
    if choice.kind == "openai":
        with openai.translated(settings):
            try:
                called, way = asyncio.run(_probe_openai(choice.name, settings, question)), "makes tool calls"
            except BadReply as bad:
                raise ModelError(f"The reply of {choice} {bad.fault}. Try again, or choose another model.") from None
    else:
        ollama = Ollama(settings)
        card, messages = ollama.card(choice.name), [{"role": "user", "content": question}]
        if card.can_plan:
            tools = [
                {"type": "function", "function": {"name": NAME, "description": DESCRIPTION, "parameters": NO_ARGUMENTS}}
            ]
            called, way = NAME in dict(ollama.chat(card, messages, 200, tools=tools).tool_calls), "makes tool calls"
        else:
            schema = {"type": "object", "properties": {"tool": {"enum": ["tell_joke", NAME]}}, "required": ["tool"]}
            called = NAME in ollama.chat(card, messages, 30, schema=schema).text
            way = "chooses among readings where the reader is unsure"
    if not called:
        raise ModelError(f"{choice} didn't use the tool it was asked to. Choose a stronger model, or --model builtin.")
    return f"{choice} {way}."


async def _probe_openai(name: str, settings: Settings, question: str) -> bool:
    async def never(*_: Any) -> None: ...

    tool = FunctionTool(NAME, DESCRIPTION, dict(NO_ARGUMENTS), never, strict_json_schema=False)
    async with openai.async_client(settings) as client:
        response = await openai.openai_model(name, settings, client).get_response(
            None, question, openai.model_settings(settings), [tool], None, [], ModelTracing.DISABLED,
            previous_response_id=None, conversation_id=None, prompt=None,
        )  # fmt: skip
    return any(isinstance(item, ResponseFunctionToolCall) and item.name == NAME for item in response.output)
