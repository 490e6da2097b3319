"""The usual ways to find rings and to load a graph, against which ours are timed."""

from collections.abc import Iterator
from functools import partial

from kyc.data.generate_dataset import links_of, nodes_of, transactions_of
from kyc.data.loader import batches
from kyc.data.synthetic.bank import Bank
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.state import prepare

ROWS_A_TRANSACTION = 50

THREE_TRANSFER_RINGS = """
MATCH path = (a:Account)-[:FROM|TO*6]->(a)
WITH a, collect(path) AS paths
MATCH (owner:Customer)-[:OWNS]->(a) WHERE owner.on_watchlist
UNWIND paths AS path
RETURN owner.id AS owner, [n IN nodes(path) | n.id] AS ids
"""
TRANSACTION = """
MERGE (t:Transaction {id: $row.id}) SET t += $row, t.timestamp = datetime($row.timestamp)
WITH t
OPTIONAL MATCH (source:Account {id: $source})
OPTIONAL MATCH (target:Account {id: $target})
FOREACH (_ IN CASE WHEN source IS NULL THEN [] ELSE [1] END | CREATE (source)-[:FROM]->(t))
FOREACH (_ IN CASE WHEN target IS NULL THEN [] ELSE [1] END | CREATE (t)-[:TO]->(target))
"""


def _statements(bank: Bank) -> Iterator[tuple[str, Row]]:
    for labels, rows in nodes_of(bank).items():
        query = f"MERGE (n:{labels.partition(':')[0]} {{id: $row.id}}) SET n:{labels}, n += $row"
        yield from ((query, {"row": row}) for row in rows)
    for (start, kind, end), pairs in links_of(bank).items():
        query = f"MATCH (a:{start} {{id: $a}}) MATCH (b:{end} {{id: $b}}) MERGE (a)-[r:{kind}]->(b) SET r += $row"
        yield from ((query, {"a": a, "b": b, "row": row}) for a, b, row in pairs)
    for t in transactions_of(bank):
        row = {"id": t.id, "timestamp": t.timestamp.isoformat(), "amount": float(t.amount), "currency": t.currency}
        row |= {"channel": t.channel, "reference": t.reference}
        yield TRANSACTION, {"row": row, "source": t.source, "target": t.target}


def load_row_by_row(graph: Graph, bank: Bank) -> None:
    """With the same constraints and indexes as the product's own load."""

    def write(batch: list[tuple[str, Row]], run: Run) -> None:
        for query, parameters in batch:
            run(query, **parameters)

    prepare(graph)
    for batch in batches(_statements(bank), ROWS_A_TRANSACTION):
        graph.transact(partial(write, batch))
