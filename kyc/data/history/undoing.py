"""Taking an import back. Each step can run twice, so an undo that was killed is finished by running it again."""

from collections import Counter
from collections.abc import Iterator

from kyc.data.documents.storing import undo_documents
from kyc.data.history.claims import Record, changes, without_claims
from kyc.data.history.register import PARTYLESS_KINDS, PastImport, update_import
from kyc.data.history.sightings import Sighting
from kyc.data.history.writing import CHANGE_NODES, node_change
from kyc.data.loader import batches, loading
from kyc.domain.screening.entries import SanctionsList
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row
from kyc.graph.journal import Touched
from kyc.graph.lists import loaded_lists, restore_list
from kyc.graph.timestamps import DAY_NUMBER
from kyc.graph.vocabulary import DATA_LABELS, DATA_RELATIONSHIPS
from kyc.progress import Progress
from kyc.text import count

_NODES = "|".join(label for label in DATA_LABELS if label != "Transaction")
_LINKS = "|".join(kind for kind in DATA_RELATIONSHIPS if kind not in ("FROM", "TO"))

PAYMENTS = f"""
MATCH (t:Transaction) WHERE $number IN t.kyc_imports
RETURN t.id AS id, size(t.kyc_imports) > 1 AS is_shared, t.kyc_sightings AS sightings, {DAY_NUMBER} AS day
"""
# A memory remembers which payments it was about, and is linked to them again if they return.
DELETE_PAYMENTS = """
UNWIND $rows AS id
MATCH (t:Transaction {id: id})
FOREACH (m IN [(m:Memory)-[:FOR_TRANSACTION]->(t) | m] | SET m.kyc_awaited = coalesce(m.kyc_awaited, []) + id)
DETACH DELETE t
"""
RELINK = """
MATCH (m:Memory) WHERE m.kyc_awaited IS NOT NULL
UNWIND m.kyc_awaited AS id
MATCH (t:Transaction {id: id})
MERGE (m)-[:FOR_TRANSACTION]->(t)
WITH m, collect(id) AS returned
SET m.kyc_awaited = [id IN m.kyc_awaited WHERE NOT id IN returned]
"""
RELEASE_PAYMENTS = """
UNWIND $rows AS row
MATCH (t:Transaction {id: row.id})
SET t += row.changes, t.kyc_imports = [number IN t.kyc_imports WHERE number <> $number]
FOREACH (link IN [(t)<-[r:FROM]-() WHERE 'from_account' IN row.filled | r] | DELETE link)
FOREACH (link IN [(t)-[r:TO]->() WHERE 'to_account' IN row.filled | r] | DELETE link)
"""
LINKS = (
    f"MATCH ()-[r:{_LINKS}]->() WHERE $number IN r.kyc_imports RETURN elementId(r) AS element, properties(r) AS values"
)
CHANGE_LINKS = """
UNWIND $rows AS row
MATCH ()-[r]->() WHERE elementId(r) = row.element
SET r += row.changes
WITH r WHERE r.kyc_imports = []
DELETE r
"""
NODES = f"""
MATCH (n:{_NODES}) WHERE $number IN n.kyc_imports
RETURN elementId(n) AS element, labels(n) AS labels, properties(n) AS values
"""
DELETE_BARE = f"""
MATCH (n:{_NODES}) WHERE n.kyc_imports = [] AND NOT EXISTS {{ (n)--() }}
WITH n LIMIT 20000 DELETE n
RETURN count(*) AS deleted
"""
KEPT_FOR_WORK = f"MATCH (n:{_NODES}) WHERE n.kyc_imports = [] AND EXISTS {{ (n)--(:Memory|Case) }} RETURN count(n) AS n"


def undo(graph: Graph, progress: Progress, past: PastImport) -> list[str]:
    if past.status == "undone":
        raise Refused(f"Import {past.number}, of {past.file}, has been undone already.")
    if past.kind in ("list", "document"):
        lines = [_undo_list(graph, past) if past.kind == "list" else undo_documents(graph, past)]
        update_import(graph, past.number, status="undone")
        return lines
    with (
        loading(graph, f"the undo of import {past.number}", "imported", [past.load]) as touched,
        progress.task(f"Undoing the import of {past.file}"),
    ):
        touched.parties = past.kind not in PARTYLESS_KINDS
        touched.is_complete = True
        done = _Undo(graph, past.number, touched).run()
        update_import(graph, past.number, status="undone")
    lines = [
        f"Undid import {past.number}, of {past.file}: {count(done['removed'], 'record')} removed, and "
        f"{done['restored']:,} left as other imports have them."
    ]
    if kept := graph.read(KEPT_FOR_WORK)[0]["n"]:
        lines.append(f"Kept as bare ids, since notes or cases refer to them: {count(kept, 'record')}.")
    return lines


def relink_memories(graph: Graph) -> None:
    graph.write(RELINK)


class _Undo:
    def __init__(self, graph: Graph, number: int, touched: Touched) -> None:
        self._touched = touched
        self._graph = graph
        self._number = number
        self._done: Counter[str] = Counter()

    def run(self) -> Counter[str]:
        for batch in self._batches(PAYMENTS):
            self._payments(batch)
        for batch in self._batches(LINKS):
            self._links(batch)
        for batch in self._batches(NODES):
            self._nodes(batch)
        while self._graph.write(DELETE_BARE)[0]["deleted"]:
            pass
        return self._done

    def _batches(self, query: str) -> Iterator[list[Row]]:
        return batches(self._graph.stream(query, number=self._number))

    def _payments(self, batch: list[Row]) -> None:
        self._touched.days.update(row["day"] for row in batch)
        own = [row["id"] for row in batch if not row["is_shared"]]
        shared = [self._released(row) for row in batch if row["is_shared"]]
        self._graph.write(DELETE_PAYMENTS, rows=own)
        self._graph.write(RELEASE_PAYMENTS, rows=shared, number=self._number)
        self._done.update(removed=len(own), restored=len(shared))

    def _released(self, row: Row) -> Row:
        """Without this import's sightings, and without what only they supplied."""
        sightings = [Sighting.parse(stored) for stored in row["sightings"] or []]
        others = [sighting for sighting in sightings if sighting.by != self._number]
        filled: list[str] = []
        for own in (sighting for sighting in sightings if sighting.by == self._number):
            heir = next((place for place, other in enumerate(others) if other.end == own.end), None)
            if heir is None:
                filled += own.filled
            else:  # another statement of that account shows it too
                others[heir] = others[heir]._replace(filled=(*others[heir].filled, *own.filled))
        changes = dict.fromkeys(filled) | {"kyc_sightings": list(map(str, others)) or None}
        return {"id": row["id"], "filled": filled, "changes": changes}

    def _links(self, batch: list[Row]) -> None:
        rows = []
        for row in batch:
            old = Record(frozenset(), row["values"])
            rows.append({"element": row["element"], "changes": changes(old, self._without(old))})
        self._graph.write(CHANGE_LINKS, rows=rows)

    def _nodes(self, batch: list[Row]) -> None:
        rows = []
        for row in batch:
            old = Record(frozenset(row["labels"]), row["values"])
            rows.append(node_change(row["element"], old, self._without(old)))
        self._graph.write(CHANGE_NODES, rows=rows)

    def _without(self, old: Record) -> Record:
        new = without_claims(old, self._number)
        self._done["restored" if new.values["kyc_imports"] else "removed"] += 1
        return new


def _undo_list(graph: Graph, past: PastImport) -> str:
    current = next((about for about in loaded_lists(graph) if about.version == past.list_version), None)
    if not current:
        raise Refused(f"The list of import {past.number} has been replaced since. Undo the later import first.")
    earlier = SanctionsList.model_validate_json(past.replaced_list) if past.replaced_list else None
    restore_list(graph, current, earlier)
    outcome = f"{earlier.title} is in its place again" if earlier else "nobody is screened against it any more"
    return f"Undid import {past.number}, of {current.title}: {outcome}."
