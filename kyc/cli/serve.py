"""`kyc mcp`."""

import click

from kyc.cli.command import command
from kyc.mcp import server
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor


@command
@click.option("--allow-memory", is_flag=True, help="also offer the tools that add memories")
@click.option("--whole-results", is_flag=True, help="never cut a result to fit a model's context")
def serve(workspace: Workspace, actor: Actor, allow_memory: bool, whole_results: bool) -> int:
    """Serve the tools to an MCP client, over stdio."""
    server.serve(workspace, actor, allow_memory, whole_results)
    return 0
