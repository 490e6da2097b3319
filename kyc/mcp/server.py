"""`kyc mcp`: the product's own tools, for any MCP client."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from pydantic import ValidationError

from kyc.agent.choice import lone_caller
from kyc.errors import KycError
from kyc.mcp.results import READ_RESULT, Page, PageArguments, Results
from kyc.prompts import render
from kyc.text import printable_json
from kyc.tools import all_tools
from kyc.tools.core.calling import call_tool
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.supplies import Earlier
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor, Right

CALLS_AT_ONCE = 4


class _Session:
    def __init__(self, workspace: Workspace, actor: Actor, allow_memory: bool, whole_results: bool) -> None:
        rights = [Right.READ, Right.NOTE] if allow_memory else [Right.READ]
        client = replace(actor.limited("an MCP client", *rights), writer="model")
        self._workspace = workspace
        self._caller = lone_caller(workspace, client)
        self._tools = {name: tool for name, tool in all_tools().items() if client.may(tool.right)}
        self._results = Results(whole_results)
        self._limiter = anyio.CapacityLimiter(CALLS_AT_ONCE)

    async def list_tools(self, *_: Any) -> types.ListToolsResult:
        pager = types.Tool(
            name=READ_RESULT,
            title="Read result",
            description=PageArguments.__doc__,
            input_schema=PageArguments.model_json_schema(),
            output_schema=Page.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=True, destructive_hint=False),
        )
        return types.ListToolsResult(tools=[*map(_described, self._tools.values()), pager])

    async def answer_call(self, _: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        result = await anyio.to_thread.run_sync(self._run, request.name, request.arguments or {}, limiter=self._limiter)
        text = types.TextContent(type="text", text=printable_json(result))
        return types.CallToolResult(content=[text], structured_content=result, is_error=list(result) == ["error"])

    def _run(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        absent = {"error": f"There is no tool {name[:100]!r} here. Memory tools need `kyc mcp --allow-memory`."}
        try:
            if name == READ_RESULT:
                return self._results.page(PageArguments.model_validate(arguments))
            if name not in all_tools():
                return absent
            number, earlier = self._results.begin()
            caller = replace(self._caller, earlier=Earlier(earlier))
            item = call_tool(self._workspace, caller, all_tools()[name], arguments, number, kind="mcp").evidence
        except KycError as error:
            return {"error": str(error)}
        except ValidationError:
            return {"error": f"Bad arguments for {READ_RESULT}. It takes evidence, path and offset."}
        if name not in self._tools:  # it was refused, and the attempt is on record
            return absent
        return self._results.keep(item)


def _described(tool: AnyTool) -> types.Tool:
    output = tool.result.model_json_schema(mode="serialization")
    output["properties"]["evidence_number"] = {"type": "integer", "description": "By which later calls refer to it"}
    output["properties"]["left_out"] = {"type": "array", "description": f"What {READ_RESULT} has more of"}
    return types.Tool(
        name=tool.name,
        title=tool.name.replace("_", " ").capitalize(),
        description=tool.description,
        input_schema=tool.json_schema(),
        output_schema=output,
        annotations=types.ToolAnnotations(read_only_hint=tool.writes == "nothing", destructive_hint=False),
    )


def serve(workspace: Workspace, actor: Actor, allow_memory: bool, whole_results: bool) -> None:
    async def listen() -> None:
        session = _Session(workspace, actor, allow_memory, whole_results)
        server = Server(
            "kyc-agent",
            version=version("kyc-agent"),
            instructions=render("mcp"),
            on_list_tools=session.list_tools,
            on_call_tool=session.answer_call,
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(listen)
