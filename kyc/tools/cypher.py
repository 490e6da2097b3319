"""Free Cypher, checked here and run by Neo4j's MCP server."""

import json
from typing import Annotated, Any

from kyc.errors import Refused
from kyc.graph import guard
from kyc.graph.state import prepare, update_state
from kyc.graph.vocabulary import is_bookkeeping
from kyc.schemas import Block, Code, Result, Subject, Table
from kyc.text import count
from kyc.tools.core.arguments import Arguments, Slot
from kyc.tools.core.context import Context
from kyc.tools.core.definition import tool
from kyc.tools.core.entities import by_id

# How the MCP server writes what JSON lacks. It turns dates into `{}`, and the rest into its own structures.
_GO_STRUCTURES: tuple[set[str], ...] = ({"Months", "Days", "Seconds", "Nanos"}, set())


class CypherArguments(Arguments):
    query: Annotated[str, Slot.CYPHER]


class Rows(Result):
    query: str
    columns: list[str]
    rows: list[dict[str, Any]]
    entities: list[Subject] = []  # those whose ids are in the first rows

    def headline(self) -> str:
        if len(self.rows) == 1 and len(text := _row_text(self.rows[0])) < 300 and not self.truncated:
            return f"The query's result: {text}."
        more = "more than " if self.truncated else ""
        return f"The query returned {more}{count(len(self.rows), 'row')}."

    def details(self) -> list[str]:
        return [f"{_row_text(row)[:500]}." for row in self.rows[:20]] if len(self.rows) > 1 else []

    def view(self) -> list[Block]:
        return [Code(self.query), Table(self.columns, [[_cell(row.get(c)) for c in self.columns] for row in self.rows])]

    def subjects(self) -> list[Subject]:
        return self.entities


def _cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | bool) or value is None else value


def _row_text(row: dict[str, Any]) -> str:
    return ", ".join(f"{column} = {_cell(value)}" for column, value in row.items())


@tool(
    "MATCH (c:Customer) RETURN count(c)",
    "Run this Cypher: MATCH (n) RETURN n LIMIT 5",
    "Execute the query MATCH (a:Account) WHERE a.currency = 'EUR' RETURN a.id",
    needs="graph",
)
def read_cypher(context: Context, arguments: CypherArguments) -> Rows:
    """Run a read-only Cypher query."""
    return run_checked(context, guard.check(context.graph, arguments.query, context.settings.query_seconds))


def run_checked(context: Context, statement: guard.Statement) -> Rows:
    cap = context.settings.max_rows
    query = guard.limited(statement, cap + 1)
    rows = context.mcp.call("read", query)[: cap + 1]
    if any(row.keys() != set(statement.columns) or _is_lossy(list(row.values())) for row in rows):
        # Both MCP servers drop some values. A blank must not pass for the answer, so fetch the rows again.
        rows = context.graph.read_plain(query, context.settings.query_seconds)[: cap + 1]
    rows = [{column: _plain(row[column]) for column in statement.columns} for row in rows]
    texts = list(dict.fromkeys(text for row in rows[:100] for value in row.values() for text in _id_like(value)))
    known = by_id(context.graph, texts)
    truncated = len(rows) > cap
    return Rows(
        query=statement.text,
        columns=statement.columns,
        rows=rows[:cap],
        entities=[known[text][0] for text in texts if text in known],
        total=None if truncated else len(rows),
        truncated=truncated,
        warnings=[f"The graph has nothing called {name}, so that part matched nothing." for name in statement.unknown],
        coverage=f"Cut at the cap of {cap:,} rows; there are more." if truncated else "Every row of the query.",
    )


def _id_like(value: Any) -> list[str]:
    value = value.get("id") if isinstance(value, dict) else value
    return [value] if isinstance(value, str) and len(value) < 100 else []


def _is_lossy(value: Any) -> bool:
    if isinstance(value, dict):
        return set(value) in _GO_STRUCTURES or _is_lossy(list(value.values()))
    return isinstance(value, list) and any(map(_is_lossy, value))


def _plain(value: Any) -> Any:
    """JSON in which a node is the map of its properties, whichever way it came."""
    if isinstance(value, dict):
        if "ElementId" in value and "Props" in value:
            return _plain(value["Props"] | ({"type": value["Type"]} if "Type" in value else {}))
        if value.keys() == {"Nodes", "Relationships"}:
            steps = zip(value["Relationships"], value["Nodes"][1:], strict=True)
            return _plain([value["Nodes"][0], *(part for link, node in steps for part in (link["Type"], node))])
        return {name: _plain(inner) for name, inner in value.items() if not is_bookkeeping(name)}
    if hasattr(value, "iso_format"):
        return value.iso_format().replace(".000000000", "")
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    return value if isinstance(value, str | int | float | None) else str(value)


class Written(Result):
    query: str
    reply: Any

    def headline(self) -> str:
        return "The statement was run."

    def view(self) -> list[Block]:
        return [Code(self.query), *([json.dumps(self.reply, ensure_ascii=False)] if self.reply else [])]


@tool(
    "MATCH (c:Customer {id: 'CUST_00001'}) SET c.reviewed = true",
    "Run this write: CREATE (:Branch {id: 'B1'})",
    writes="data",
    needs="graph",
)
def write_cypher(context: Context, arguments: CypherArguments) -> Written:
    """Run a Cypher statement that changes the graph, if the analyst approves it."""
    if not context.settings.allow_writes:
        raise Refused("Refused: writing needs the flag --allow-writes.")
    statement = guard.check(context.graph, arguments.query, context.settings.query_seconds, may_write=True)
    if not context.confirm(f"{statement.text}\nRun this statement, which may change the graph?"):
        raise Refused("Not run: each write needs a yes at the terminal.")
    prepare(context.graph)
    update_state(context.graph, edited=True)
    reply = context.mcp.call("write", statement.text)
    return Written(
        query=statement.text, reply=_plain(reply[: context.settings.max_rows] if isinstance(reply, list) else reply)
    )
