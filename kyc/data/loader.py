"""The one bulk loader, for generated and imported data alike."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from kyc.domain.money import plain
from kyc.graph.connection import Graph, Row
from kyc.graph.journal import Touched, add_entry
from kyc.graph.state import begin_load, end_loads, prepare
from kyc.text import name_key

T = TypeVar("T")
BATCH = 5000
BYTES_PER_RECORD = 1500  # a payment takes about 500 in the store, and 800 in the log until that is pruned

# Both accounts are found before anything is created, so that Neo4j needn't hold the batch between clauses.
CREATE_TRANSACTIONS = """
UNWIND $rows AS row
OPTIONAL MATCH (source:Account {id: row[1]})
OPTIONAL MATCH (target:Account {id: row[2]})
CREATE (t:Transaction {id: row[0], timestamp: datetime(row[3]), amount: toFloat(row[4]), amount_exact: row[4],
                       currency: row[5], channel: row[6], reference: row[7], kyc_source: $source})
SET t += row[8]
FOREACH (_ IN CASE WHEN source IS NULL THEN [] ELSE [1] END | CREATE (source)-[:FROM]->(t))
FOREACH (_ IN CASE WHEN target IS NULL THEN [] ELSE [1] END | CREATE (t)-[:TO]->(target))
"""


class TransactionRecord(NamedTuple):
    id: str
    source: str | None  # none for cash paid in
    target: str | None
    timestamp: datetime
    amount: Decimal
    currency: str
    channel: str | None
    reference: str | None
    more: dict[str, Any]


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


class Loader:
    """Labels and relationship types come from our own vocabulary; users' values travel as parameters."""

    def __init__(self, graph: Graph, source: str, advance: Callable[[int], None]) -> None:
        self._graph = graph
        self.source = source
        self._advance = advance

    def nodes(self, labels: str, rows: Iterable[Row], counted: bool = True) -> None:
        """Create nodes, or add properties to those that exist. `labels` is such as "Customer:Company"."""
        self.send(
            f"UNWIND $rows AS row MERGE (n:{labels.partition(':')[0]} {{id: row.id}}) "
            f"ON CREATE SET n.kyc_source = $source SET n:{labels}, n += row",
            self.named(rows),
            counted,
        )

    @staticmethod
    def named(rows: Iterable[Row]) -> Iterator[Row]:
        """With the form of each name that searches use."""
        for row in rows:
            yield row | {"kyc_name": name_key(text)} if (text := row.get("name") or row.get("value")) else row

    def links(self, start: str, kind: str, end: str, rows: Iterable[tuple[str, str, Row]]) -> None:
        self.send(
            f"UNWIND $rows AS row MATCH (a:{start} {{id: row[0]}}) MATCH (b:{end} {{id: row[1]}}) "
            f"MERGE (a)-[r:{kind}]->(b) SET r += row[2]",
            rows,
            counted=True,
        )

    def transactions(self, records: Iterable[TransactionRecord]) -> None:
        """Create transactions that don't exist yet, between accounts that do."""
        rows = ((*r[:3], r.timestamp.isoformat(), plain(r.amount), *r[5:]) for r in records)
        self.send(CREATE_TRANSACTIONS, rows, counted=True)

    def send(self, query: str, rows: Iterable[Any], counted: bool = False) -> None:
        """Python prepares the next batch while Neo4j writes the last. One writer, so hubs can't deadlock."""

        def write(batch: list[Any]) -> None:
            self._graph.write(query, rows=batch, source=self.source)
            self._advance(len(batch) * counted)
            batch.clear()  # the driver's objects hold it in a cycle, which is seldom collected

        with ThreadPoolExecutor(1) as writer:
            pending: Future[None] | None = None
            for batch in batches(rows):
                if pending:
                    pending.result()
                pending = writer.submit(write, batch)
            if pending:
                pending.result()


def require_room(graph: Graph, records: int) -> None:
    graph.host.require_room(records * BYTES_PER_RECORD)


@contextmanager
def loading(graph: Graph, load: str, contents: str, supersedes: Collection[str] = ()) -> Iterator[Touched]:
    """Mark the graph as incomplete until the block ends well, so that a killed load is noticed.

    `load` names this load, and `supersedes` the unfinished ones that it completes. The block says what it touched.
    """
    prepare(graph)
    touched = Touched()
    began = begin_load(graph, load, contents)
    yield touched
    ended = end_loads(graph, [load, *supersedes])
    if touched.is_complete and ended.before == began.after:  # else something more was changed meanwhile
        add_entry(graph, touched, began.before, ended.after)
