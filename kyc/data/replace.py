"""Emptying a graph before it is regenerated, without touching what the product didn't make."""

from collections.abc import Iterable, Mapping

from kyc.data.loader import batches
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row
from kyc.graph.state import read_state
from kyc.graph.vocabulary import DATA_LABELS, DATA_RELATIONSHIPS, DOCUMENT_LABELS, WORK_LABELS, WORK_LINKS
from kyc.progress import Progress
from kyc.text import count

DELETE_BATCH = 10_000
DELETE = "MATCH (n:{label}) WHERE n.kyc_source IS NOT NULL WITH n LIMIT $batch DETACH DELETE n RETURN count(*) AS n"
WORKED_ALERTS = "MATCH (a:KycAlert) WHERE a.owner IS NOT NULL AND a.case_id IS NULL RETURN count(a) AS n"

# Deleting a node takes its relationships with it, so one that someone else attached to ours forbids the whole job.
FOREIGN_LINK = """
MATCH (a)-[r]->(b)
WHERE (a.kyc_source IS NULL) <> (b.kyc_source IS NULL) AND NOT (a.kyc_source IS NOT NULL AND a:Memory|Case)
   OR a.kyc_source IS NOT NULL AND NOT type(r) IN $ours
RETURN type(r) AS type, coalesce(a.id, b.id) AS near LIMIT 1
"""


def check_replaceable(graph: Graph, force: bool) -> None:
    """Raise unless the graph may be regenerated."""
    state = read_state(graph)
    if state.empty and not state.documents:
        return
    work = sum(_count(graph, label, ours=True) for label in WORK_LABELS if not label.endswith("Evidence"))
    foreign = _foreign_labels(graph)
    held = []
    if work:
        held.append(count(work, "memory, case or verdict", "memories, cases or verdicts"))
    if worked := graph.read(WORKED_ALERTS)[0]["n"]:
        held.append(count(worked, "alert that was worked", "alerts that were worked"))
    if state.contents == "imported":
        held.append("imported data")
    if state.documents:
        held.append(count(state.documents, "document"))
    if foreign:
        held.append(f"{foreign[0]} nodes that kyc didn't make")
    if held and not force:
        raise Refused(
            f"This graph holds {' and '.join(held)}, and after regenerating the same ids would mean other people. "
            "Use another workspace (--home FOLDER), or --force to replace all that kyc put here."
        )
    if links := graph.read(FOREIGN_LINK, ours=[*DATA_RELATIONSHIPS, *WORK_LINKS]):
        raise Refused(
            f"Regenerating would delete a {links[0]['type']} relationship at {links[0]['near']} that kyc didn't make. "
            "Remove such links yourself, or use another database."
        )


def check_ids_are_free(graph: Graph, incoming: Mapping[str, Iterable[Row]]) -> None:
    """Raise if a node that will outlast the clearing has the id of a new one."""
    if read_state(graph).empty:
        return
    foreign = set(_foreign_labels(graph))
    for labels, rows in incoming.items():
        for label in foreign.intersection(labels.split(":")):
            _refuse_taken_ids(graph, label, rows)


def _foreign_labels(graph: Graph) -> list[str]:
    return [label for label in DATA_LABELS if _count(graph, label, ours=False)]


def _count(graph: Graph, label: str, ours: bool) -> int:
    query = f"MATCH (n:{label}) WHERE (n.kyc_source IS NOT NULL) = $ours RETURN count(n) AS n"
    return int(graph.read(query, ours=ours)[0]["n"])


def _refuse_taken_ids(graph: Graph, label: str, rows: Iterable[Row]) -> None:
    query = f"MATCH (n:{label}) WHERE n.id IN $ids AND n.kyc_source IS NULL RETURN n.id AS id LIMIT 1"
    for ids in batches((row["id"] for row in rows), 50_000):
        if taken := graph.read(query, ids=ids):
            raise Refused(f"The graph has a {label} {taken[0]['id']} that kyc didn't make. Use another database.")


def clear(graph: Graph, progress: Progress) -> None:
    # Transactions go before accounts, so that no single deletion drags a hub's relationships along.
    others = [label for label in DATA_LABELS if label != "Transaction"]
    labels = (*WORK_LABELS, *DOCUMENT_LABELS, "KycAlert", "KycModel", "KycImport", "Transaction", *others)
    counts = {label: _count(graph, label, ours=True) for label in labels}
    present = [label for label in counts if counts[label]]
    if not present:
        return
    with progress.task("Clearing the last graph", sum(counts.values())) as advance:
        for label in present:
            while deleted := graph.write(DELETE.format(label=label), batch=DELETE_BATCH)[0]["n"]:
                advance(deleted)
