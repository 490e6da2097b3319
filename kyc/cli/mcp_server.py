"""`kyc mcp`: the product's own tools, for any MCP client."""

import json
from argparse import Namespace
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from kyc.cli.tool import run_audited
from kyc.errors import KycError
from kyc.prompts import render
from kyc.tools import all_tools
from kyc.tools.core.context import Context


def serve(context: Context, options: Namespace) -> int:
    allowed = ("nothing", "memory") if options.allow_memory else ("nothing",)
    tools = {name: tool for name, tool in all_tools().items() if tool.writes in allowed}
    context.confirm = lambda question: False  # standard input belongs to the client
    context.writer = "model"
    one_at_a_time = anyio.CapacityLimiter(1)

    async def list_tools(*_: Any) -> types.ListToolsResult:
        described = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.json_schema(),
                annotations=types.ToolAnnotations(read_only_hint=tool.writes == "nothing", destructive_hint=False),
            )
            for name, tool in tools.items()
        ]
        return types.ListToolsResult(tools=described)

    def run(name: str, arguments: dict[str, Any]) -> tuple[dict[str, Any], bool]:
        if name not in tools:
            return {"error": f"There is no tool {name!r} here. Memory tools need `kyc mcp --allow-memory`."}, False
        try:
            item = run_audited(context, tools[name], arguments, "mcp")
        except KycError as error:
            return {"error": str(error)}, False
        return item.result, item.ok

    async def call_tool(_: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        result, ok = await anyio.to_thread.run_sync(run, request.name, request.arguments or {}, limiter=one_at_a_time)
        text = types.TextContent(type="text", text=json.dumps(result, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=result, is_error=not ok)

    async def listen() -> None:
        server = Server("kyc-agent", instructions=render("mcp"), on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(listen)
    return 0
