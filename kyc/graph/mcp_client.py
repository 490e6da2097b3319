"""Neo4j's MCP server as a child process, spoken to over stdio."""

import json
import logging
import os
import shutil
import sys
import threading
from concurrent import futures
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any, Literal

from kyc.errors import DatabaseError, KycError, QueryError, Refused, first_line
from kyc.graph.connection import STOPPED_UNDER_QUERY, Graph
from kyc.graph.host import Address

if TYPE_CHECKING:
    from anyio.from_thread import BlockingPortal
    from mcp import Client, StdioServerParameters

Job = Literal["schema", "read", "write"]

TOOL_NAMES: dict[str, dict[Job, str]] = {
    "neo4j-mcp-server": {"schema": "get-schema", "read": "read-cypher", "write": "write-cypher"},
    "mcp-neo4j-cypher": {"schema": "get_neo4j_schema", "read": "read_neo4j_cypher", "write": "write_neo4j_cypher"},
}
START_SECONDS = 120  # uvx may have to download the older server first
WATCH_SECONDS = 1
SCHEMA_SAMPLE = "1000"
MAX_REPLY_CHARACTERS = 20_000_000

logging.getLogger("mcp").addHandler(logging.NullHandler())


class Neo4jMcp:
    """Starts the server at first use, and again whenever it has died or the database has moved."""

    def __init__(self, graph: Graph, server: str, seconds: float, may_write: bool) -> None:
        self._server = server
        self._seconds = seconds
        self._may_write = may_write
        self._graph = graph
        self._stack = ExitStack()
        self._turn = threading.Lock()  # a time limit ends the child, and would end another thread's call with it
        self._open: tuple[Address, BlockingPortal, Client] | None = None

    def call(self, job: Job, query: str | None = None) -> Any:
        """The server's reply, parsed. A read is retried on a fresh server; a write may have happened, so it isn't."""
        with self._turn:
            return self._call_and_retry(job, query)

    def _call_and_retry(self, job: Job, query: str | None) -> Any:
        if query:
            self._graph.record(query)
        if job == "write":
            self.close()  # don't find out only afterwards that the server had died
        for last_try in (job == "write", True):
            try:
                failed, text = self._call(job, {"query": query} if query else {})
                break
            except TimeoutError:
                self.close()  # the server has no time limit; ending it makes Neo4j drop the query
                limit = self._seconds
                raise DatabaseError(
                    f"The query was stopped at its limit of {limit:g} s. Narrow it, or raise KYC_QUERY_SECONDS."
                ) from None
            except (KeyboardInterrupt, KycError):
                self.close()
                raise
            except Exception as error:
                self.close()
                if last_try:
                    fix = (
                        "The statement may have run: check first."
                        if job == "write"
                        else "`kyc doctor` checks it and APOC."
                    )
                    raise DatabaseError(f"Neo4j's MCP server failed: {first_line(error)}. {fix}") from error
        if failed and self._graph.has_lost_server():
            raise DatabaseError(_lost(job))
        if failed:
            cause = first_line(text).removeprefix("failed to execute read query: ")
            raise (QueryError if "ClientError.Statement" in text else DatabaseError)(f"The query failed: {cause}.")
        if len(text) > MAX_REPLY_CHARACTERS:
            raise Refused(f"The result is over the limit of {MAX_REPLY_CHARACTERS // 10**6} MB. Return less.")
        return json.loads(text) if text.lstrip().startswith(("[", "{")) else []  # an empty graph is told in prose

    def close(self) -> None:
        self._open = None
        with suppress(Exception):  # a dead child makes the client's own shutdown raise
            self._stack.close()

    def _call(self, job: Job, arguments: dict[str, Any]) -> tuple[bool, str]:
        import anyio
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, stdio_client

        self._graph.has_lost_server()  # if so, the address is that of a fresh one
        address = self._graph.address
        if self._open is None or self._open[0] != address:
            self.close()
            # The server logs each query, customers' details included, to standard error.
            nowhere = self._stack.enter_context(open(os.devnull, "w"))  # noqa: SIM115
            portal = self._stack.enter_context(start_blocking_portal())
            client = Client(stdio_client(self._launch(address), nowhere), read_timeout_seconds=START_SECONDS)
            self._open = address, portal, self._stack.enter_context(portal.wrap_async_context_manager(client))
        _, portal, client = self._open
        seconds = self._seconds
        tool = TOOL_NAMES[self._server][job]

        async def ask() -> tuple[bool, str]:
            with anyio.fail_after(seconds):
                reply = await client.call_tool(tool, arguments, read_timeout_seconds=seconds + 1)
            return bool(reply.is_error), "".join(getattr(part, "text", "") for part in reply.content)

        answer = portal.start_task_soon(ask)
        try:
            # The child would go on dialling a dead Neo4j until the time limit.
            while not futures.wait([answer], WATCH_SECONDS).done:
                if self._graph.has_lost_server():
                    raise DatabaseError(_lost(job))
        finally:
            answer.cancel()
        return answer.result()

    def _launch(self, address: Address) -> "StdioServerParameters":
        from mcp import StdioServerParameters

        values = {
            "URI": address.uri,
            "USERNAME": address.username,
            "PASSWORD": address.password,
            "DATABASE": address.database or self._graph.read("CALL db.info() YIELD name RETURN name")[0]["name"],
            "READ_ONLY": str(not self._may_write).lower(),
            "SCHEMA_SAMPLE_SIZE": SCHEMA_SAMPLE,
            "TELEMETRY": "false",
        }
        # The child inherits next to nothing, but must trust the same certificate authorities.
        inherited = {name: value for name, value in os.environ.items() if name.startswith(("SSL_CERT_", "UV_"))}
        if self._server == "neo4j-mcp-server":
            from neo4j_mcp_server import get_binary_path

            environment = {f"NEO4J_MCP_{name}": value for name, value in values.items()}
            return StdioServerParameters(command=get_binary_path(), env=inherited | environment)
        # The older server needs an older `mcp` package than ours, so it gets an environment of its own.
        uvx = shutil.which("uvx") or shutil.which("uvx", path=os.path.dirname(sys.executable))
        if not uvx:
            raise DatabaseError("KYC_MCP_SERVER=mcp-neo4j-cypher needs uvx. Run `pip install uv`.")
        environment = {f"NEO4J_{name}": value for name, value in values.items()}
        environment["FASTMCP_CHECK_FOR_UPDATES"] = "off"
        return StdioServerParameters(command=uvx, args=["mcp-neo4j-cypher@0.6.0"], env=inherited | environment)


def _lost(job: Job) -> str:
    if job == "write":
        return "Neo4j stopped during the statement, which may have run: check first. It starts again by itself."
    return STOPPED_UNDER_QUERY
