"""The Agents SDK loop, in which a model plans over the tools. What it replies has yet to be grounded."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Any

from agents import Agent, FunctionTool, Model, RunConfig, Runner, set_trace_processors
from agents.exceptions import AgentsException, MaxTurnsExceeded
from agents.run_config import ToolExecutionConfig

from kyc.agent.grounding.calls import ModelCalls
from kyc.agent.grounding.view import VIEW_TOKENS
from kyc.agent.history import Item, recent_items
from kyc.agent.inquiry import GaveUp, Inquiry
from kyc.agent.instructions import instructions_for
from kyc.agent.providers import openai
from kyc.agent.providers.ollama import OllamaModel
from kyc.agent.providers.steady import SteadyModel
from kyc.errors import KycError, ModelError, first_line
from kyc.models.ollama import ModelCard, Ollama
from kyc.tools.core.definition import AnyTool
from kyc.tools.queries.resolving import load_catalogue
from kyc.workspace.kept import Kept

MAX_STEPS = 16
HOSTED_CONTEXT = 100_000
FIXED_TOKENS = 13_000  # the instructions, the tools' descriptions and the reply
LINK_EVIDENCE = {
    "type": "array",
    "items": {"type": "integer"},
    "description": "Numbers of evidence items: links every customer, account and transaction in them",
}
CONFIG = RunConfig(
    tracing_disabled=True,
    tool_not_found_behavior="return_error_to_model",
    tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
)

# The SDK would upload every tool result to OpenAI whenever a key is set, whichever model runs.
set_trace_processors([])


@dataclass
class Loop:
    inquiry: Inquiry
    model: str | ModelCard  # the name of one at OpenAI or a look-alike, or one on Ollama
    tools: dict[str, AnyTool]

    def reply(self) -> str:
        items = recent_items(self.inquiry.earlier, self.room // 2, VIEW_TOKENS)
        items.append({"role": "user", "content": self.inquiry.turn.question})
        return self.run(items, lambda model: self.generalist(model, self.tools.values()), MAX_STEPS)

    @property
    def room(self) -> int:
        """In tokens: half for earlier turns, and half for this turn's results."""
        if isinstance(self.model, ModelCard):
            return self.model.context - FIXED_TOKENS
        return max(2000, (self.inquiry.workspace.settings.context_tokens or HOSTED_CONTEXT) - FIXED_TOKENS)

    def run(self, task: str | list[Item], make: Callable[[Model], Agent[None]], steps: int) -> str:
        try:
            return _run_interruptibly(self._converse(task, make, steps))
        except MaxTurnsExceeded:
            raise GaveUp(f"The model didn't reach an answer in {steps} steps.") from None
        except AgentsException as error:
            if isinstance(error.__cause__, KycError | OSError):  # ours, wrapped on its way out of a tool
                raise error.__cause__ from None
            raise ModelError(f"The model failed: {first_line(error)}. Ask again.") from error

    def generalist(self, model: Model, tools: Iterable[AnyTool]) -> Agent[None]:
        workspace = self.inquiry.workspace
        catalogue = load_catalogue(workspace.graph, Kept(workspace.graph, workspace.folder))
        calls = ModelCalls(self.inquiry, self.room // 2)
        return self.agent("kyc", instructions_for(catalogue), model, self.function_tools(tools, calls))

    def agent(
        self, name: str, instructions: str | Callable[..., str], model: Model, tools: Iterable[FunctionTool]
    ) -> Agent[None]:
        settings = openai.model_settings(self.inquiry.workspace.settings)
        return Agent(name=name, instructions=instructions, model=model, model_settings=settings, tools=list(tools))

    @staticmethod
    def function_tools(tools: Iterable[AnyTool], calls: ModelCalls) -> list[FunctionTool]:
        return [_function_tool(tool, calls) for tool in tools]

    async def _converse(self, task: Any, make: Callable[[Model], Agent[None]], steps: int) -> str:
        async with AsyncExitStack() as stack:
            agent = make(SteadyModel(await self._connect(stack), self.inquiry, self.tools))
            result = await Runner.run(agent, task, max_turns=steps, run_config=CONFIG)
        return str(result.final_output)

    async def _connect(self, stack: AsyncExitStack) -> Model:
        settings = self.inquiry.workspace.settings
        if isinstance(self.model, ModelCard):
            return OllamaModel(self.inquiry.turn.question, Ollama(settings), self.model)
        client = await stack.enter_async_context(openai.async_client(settings))
        return openai.openai_model(self.model, settings, client)


def _function_tool(tool: AnyTool, calls: ModelCalls) -> FunctionTool:
    async def invoke(_: Any, arguments: str) -> str:
        return calls.run(tool, arguments)

    schema = tool.json_schema()
    if tool.name == "create_memory":
        schema["properties"]["link_evidence"] = LINK_EVIDENCE
    return FunctionTool(tool.name, tool.description, schema, invoke, strict_json_schema=False)


def _run_interruptibly(work: Coroutine[Any, Any, str]) -> str:
    """Unlike `asyncio.run`, this lets the first Ctrl-C break into a tool that is waiting on the database."""
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(lambda *_: None)
    try:
        return loop.run_until_complete(work)
    finally:
        while tasks := asyncio.all_tasks(loop):
            for task in tasks:
                task.cancel()
            # The same one, on its way up through the waiting tasks. Rich exits when its pipe is closed.
            with suppress(KeyboardInterrupt, SystemExit):
                loop.run_until_complete(asyncio.wait(tasks))
        loop.close()
