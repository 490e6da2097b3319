"""A loader whose every write can be undone."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from kyc.data.history.claims import NEW, PARTY_LABELS, Claim, Mode, Record, changes, with_claim
from kyc.data.loader import Loader, TransactionRecord, batches
from kyc.graph.connection import Graph, Row
from kyc.graph.journal import Touched
from kyc.graph.timestamps import DAY_NUMBER

SECONDS_A_DAY = 86_400

# An owner or a company may be known before it turns out to be a customer, so that files can come in any order.
_PARTY = """CALL (id) {
  MATCH (n:Customer {id: id}) RETURN n UNION MATCH (n:Company {id: id}) RETURN n
  UNION MATCH (n:Owner {id: id}) RETURN n
}"""
_STORED = "RETURN collect([elementId(n), labels(n), properties(n)]) AS found"
_RELABEL = "\n".join(
    f"FOREACH (_ IN CASE WHEN '{label}' IN row.labels THEN [1] ELSE [] END | SET n:{label})\n"
    f"FOREACH (_ IN CASE WHEN '{label}' IN row.labels THEN [] ELSE [1] END | REMOVE n:{label})"
    for label in sorted(PARTY_LABELS)
)
CHANGE_NODES = f"""
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row.element
SET n += row.changes
{_RELABEL}
"""
ADD_ACCOUNTS = """
UNWIND $rows AS row
MERGE (a:Account {id: row.id}) ON CREATE SET a += row, a.kyc_source = $source
"""
# A payment from before imports were numbered has no list, and stays whatever is undone.
CLAIM_PAYMENTS = """
UNWIND $rows AS row
MATCH (t:Transaction {id: row[1]})
SET t.kyc_imports = [number IN t.kyc_imports WHERE number <> row[0]] + row[0],
    t.from_name = coalesce(t.from_name, row[2]), t.to_name = coalesce(t.to_name, row[3])
"""


def node_change(element: str, old: Record, new: Record) -> Row:
    """A row for CHANGE_NODES."""
    return {"element": element, "changes": changes(old, new), "labels": sorted(new.labels)}


def _lookup(label: str) -> str:
    """Cypher that finds `n` from `id`."""
    return _PARTY if label in PARTY_LABELS else f"MATCH (n:{label} {{id: id}})"


class ImportLoader(Loader):
    def __init__(
        self, graph: Graph, source: str, advance: Callable[[int], None], number: int, touched: Touched
    ) -> None:
        super().__init__(graph, source, advance)
        self.number = number
        self._touched = touched

    def uncounted(self) -> "ImportLoader":
        return ImportLoader(self._graph, self.source, lambda _: None, self.number, self._touched)

    def nodes(self, labels: str, rows: Iterable[Row], counted: bool = True, mode: Mode = "sets") -> None:
        own = labels.split(":")
        for batch in batches(self.named(rows)):
            stored = self._stored_nodes(own, [row["id"] for row in batch])
            records = {id: record for id, (_, record) in stored.items()}
            for row in batch:
                values = {name: value for name, value in row.items() if name != "id" and value is not None}
                claim = Claim(self.number, [label for label in own if label in PARTY_LABELS], values, mode)
                records[row["id"]] = with_claim(records.get(row["id"], NEW), claim)
            self.send(CHANGE_NODES, (node_change(*stored[id], records[id]) for id in stored))
            new = ({"kyc_source": self.source, "id": id} | records[id].values for id in records if id not in stored)
            self.send(f"UNWIND $rows AS row MERGE (n:{own[0]} {{id: row.id}}) SET n:{labels}, n += row", new)
            self._advance(len(batch) * counted)

    def _stored_nodes(self, labels: list[str], ids: list[str]) -> dict[str, tuple[str, Record]]:
        """Where a customer and an owner share an id, the one that has the label."""
        query = f"UNWIND $ids AS id {_lookup(labels[0])} {_STORED}"
        stored: dict[str, tuple[str, Record]] = {}
        for element, own, values in self._graph.read(query, ids=list(set(ids)))[0]["found"]:
            if values["id"] not in stored or labels[0] in own:
                stored[values["id"]] = element, Record(frozenset(own), values)
        return stored

    def links(self, start: str, kind: str, end: str, rows: Iterable[tuple[str, str, Row]], mode: Mode = "sets") -> None:
        find = f"MATCH (n:{start} {{id: id}})" if start != "Owner" else _PARTY
        ends = f"UNWIND $rows AS row WITH row, row[0] AS id {find} MATCH (m:{end} {{id: row[1]}})"
        for batch in batches(rows):
            pairs = list({(first, second) for first, second, _ in batch})
            query = f"{ends} MATCH (n)-[r:{kind}]->(m) RETURN collect([n.id, m.id, properties(r)]) AS found"
            found = self._graph.read(query, rows=pairs)[0]["found"]
            stored = {(first, second): Record(frozenset(), values) for first, second, values in found}
            records = dict(stored)
            for first, second, values in batch:
                claim = Claim(self.number, [], values | {"kyc_source": self.source}, mode)
                records[first, second] = with_claim(records.get((first, second), NEW), claim)
            nothing = Record(frozenset(), {})
            changed = [(*pair, changes(stored.get(pair, nothing), records[pair])) for pair in records]
            self.send(f"{ends} MERGE (n)-[r:{kind}]->(m) SET r += row[2]", changed)
            self._advance(len(batch))

    def accounts(self, names: Iterable[tuple[str, str | None]]) -> None:
        """The accounts that payments name. Only a new one is claimed: its payments keep it from being undone."""
        rows = ({"id": id, "name": name, "kyc_imports": [self.number]} for id, name in names)
        self.send(ADD_ACCOUNTS, self.named(rows))

    def transactions(self, records: Iterable[TransactionRecord]) -> None:
        super().transactions(self._numbered(records))

    def _numbered(self, records: Iterable[TransactionRecord]) -> Iterator[TransactionRecord]:
        numbers: list[Any] = [self.number]
        for record in records:
            record.more["kyc_imports"] = numbers
            self._touched.days.add(int(record.timestamp.timestamp() // SECONDS_A_DAY))
            yield record

    def known_transactions(self, rows: Iterable[tuple[str, str | None, str | None]]) -> None:
        """Each an id, with the payer's and the payee's names. A name that the payment lacks is added for good."""
        self.change_payments(CLAIM_PAYMENTS, ((self.number, *row) for row in rows))

    def change_payments(self, query: str, rows: Iterable[Any]) -> None:
        """Run a statement that ends with each payment that it changed as `t`."""
        for batch in batches(rows):
            found = self._graph.write(f"{query}RETURN collect(DISTINCT {DAY_NUMBER}) AS days", rows=batch)
            self._touched.days.update(found[0]["days"])
