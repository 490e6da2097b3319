"""Free Cypher, checked here and run by Neo4j's MCP server."""

import json
from typing import Annotated, Any

from kyc.errors import Refused
from kyc.graph import guard
from kyc.graph.entities import by_id
from kyc.graph.free_cypher import FreeCypher
from kyc.schemas import Block, Code, Result, Subject, Table
from kyc.text import count
from kyc.tools.core.arguments import Arguments, Slot
from kyc.tools.core.definition import tool
from kyc.workspace.actor import Actor


class CypherArguments(Arguments):
    query: Annotated[str, Slot.CYPHER]


class Rows(Result):
    query: str
    columns: list[str]
    rows: list[dict[str, Any]]
    entities: list[Subject] = []  # those whose ids are in the first rows
    written_by_model: bool = False

    def headline(self) -> str:
        query = "A model's reading of the question, as Cypher," if self.written_by_model else "The query"
        if len(self.rows) == 1 and not self.truncated:
            text = _row_text(self.rows[0])
            if len(text) < 300:
                return f"{query} gave: {text}." if self.written_by_model else f"The query's result: {text}."
        more = "more than " if self.truncated else ""
        return f"{query} returned {more}{count(len(self.rows), 'row')}."

    def details(self) -> list[str]:
        return [f"{_row_text(row)}." for row in self.rows]

    def heading(self) -> str:
        return "From a model's reading of the question, as Cypher:" if self.written_by_model else "From the query:"

    def view(self) -> list[Block]:
        cells = []
        for row in self.rows:
            cells.append([_cell(row.get(column)) for column in self.columns])
        return [Code(self.query), Table(self.columns, cells)]

    def subjects(self) -> list[Subject]:
        return self.entities


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return value


def _row_text(row: dict[str, Any]) -> str:
    return ", ".join(f"{column} = {_cell(value)}" for column, value in row.items())


@tool(
    "MATCH (c:Customer) RETURN count(c)",
    "Run this Cypher: MATCH (n) RETURN n LIMIT 5",
    "Execute the query MATCH (a:Account) WHERE a.currency = 'EUR' RETURN a.id",
    needs="graph",
)
def read_cypher(arguments: CypherArguments, cypher: FreeCypher, actor: Actor) -> Rows:
    """Run a read-only Cypher query."""
    rows = run_checked(cypher, cypher.check(arguments.query))
    rows.written_by_model = actor.writer == "model"
    return rows


def run_checked(cypher: FreeCypher, statement: guard.Statement) -> Rows:
    cap = cypher.max_rows
    rows = cypher.read(statement)
    texts = _possible_ids(rows[:100])
    known = by_id(cypher.graph, texts)
    truncated = len(rows) > cap
    return Rows(
        query=statement.text,
        columns=statement.columns,
        rows=rows[:cap],
        entities=[known[text][0] for text in texts if len(known.get(text, [])) == 1],  # or it is a guess
        total=None if truncated else len(rows),
        truncated=truncated,
        warnings=[f"The graph has nothing called {name}, so that part matched nothing." for name in statement.unknown],
        coverage=f"Cut at the cap of {cap:,} rows; there are more." if truncated else "Every row of the query.",
    )


def _possible_ids(rows: list[dict[str, Any]]) -> list[str]:
    texts = []
    for row in rows:
        for value in row.values():
            text = value.get("id") if isinstance(value, dict) else value
            if isinstance(text, str) and len(text) < 100:
                texts.append(text)
    return list(dict.fromkeys(texts))


class Written(Result):
    query: str
    reply: Any

    def headline(self) -> str:
        return "The statement was run."

    def alarms(self) -> list[str]:
        return [self.headline()]

    def view(self) -> list[Block]:
        blocks: list[Block] = [Code(self.query)]
        if self.reply:
            blocks.append(json.dumps(self.reply, ensure_ascii=False))
        return blocks


@tool(
    "MATCH (c:Customer {id: 'CUST_00001'}) SET c.reviewed = true",
    "Run this write: CREATE (:Branch {id: 'B1'})",
    writes="data",
    needs="graph",
)
def write_cypher(arguments: CypherArguments, cypher: FreeCypher, actor: Actor) -> Written:
    """Run a Cypher statement that changes the graph, if the analyst approves it."""
    statement = cypher.check(arguments.query, may_write=True)
    if not actor.confirm(f"{statement.text}\nRun this statement, which may change the graph?"):
        raise Refused("Not run: each write needs a yes at the terminal.")
    return Written(query=statement.text, reply=cypher.write(statement))
