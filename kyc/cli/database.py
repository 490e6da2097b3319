"""`kyc db start|stop|status`."""

from argparse import Namespace

from kyc.errors import UsageError
from kyc.graph.server import LocalServer
from kyc.graph.state import State, read_state
from kyc.text import count, listing
from kyc.tools.core.context import Context


def describe(state: State) -> str:
    holds = (
        "is empty" if state.empty else f"holds {count(state.nodes, 'node')} ({state.contents or 'not loaded by kyc'})"
    )
    return f"The graph {holds}." + (
        f" Incomplete: the load of {listing(state.unfinished)}." if state.unfinished else ""
    )


def database(context: Context, options: Namespace) -> int:
    if uri := context.settings.neo4j_uri:
        if options.action != "status":
            raise UsageError(f"NEO4J_URI names your own server, which kyc doesn't {options.action}. Unset it first.")
        print(f"Your own Neo4j at {uri} is running. {describe(read_state(context.graph))}")
        return 0
    if options.action != "start" and not context.settings.home.exists():
        print(f"Neo4j is stopped: there is no workspace at {context.settings.home} yet.")
        return 0
    server = LocalServer(context.settings, context.workspace, context.progress)
    if options.action == "stop":
        print("Neo4j stopped." if server.stop() else "Neo4j is stopped already.")
        return 0
    if options.action == "start":
        server.start()
    if not (running := server.running()):
        print("Neo4j is stopped. Any command that needs it starts it.")
    elif not running.ready:
        print(f"Neo4j is starting, as process {running.pid}.")
    else:
        print(f"Neo4j is running at bolt://127.0.0.1:{running.port}, as process {running.pid}.")
        print(f"The user is neo4j, and the password is in {server.folder / 'password'}.")
        print(describe(read_state(context.graph)))
    return 0
