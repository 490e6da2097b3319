"""`kyc memory export|import`: memories, cases and verdicts as lines of JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from kyc.errors import Refused
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.state import prepare
from kyc.graph.vocabulary import ENTITY_LABELS, WORK_LABELS, WORK_LINKS, main_label
from kyc.text import count, listing

FORMAT = 1

EXPORT = """
MATCH (w:{label}) WHERE w.kyc_source IS NOT NULL AND w.id > $after
WITH w ORDER BY w.id LIMIT 1000
RETURN w {{.*, kyc_embedding: null, created_at: toString(w.created_at), time: toString(w.time)}} AS properties,
  COLLECT {{
    MATCH (w)-[r]->(n) RETURN [type(r), labels(n), n.id, coalesce(n.name, n.amount_exact)] ORDER BY n.id, type(r)
  }} AS links
"""
CREATE = """
UNWIND $rows AS row
OPTIONAL MATCH (known:{label} {{id: row.id}})
WITH row, known WHERE known IS NULL
CREATE (w:{label}) SET w = row, w.created_at = datetime(row.created_at), w.time = datetime(row.time)
RETURN collect(row.id) AS ids
"""
LINK = """
UNWIND $rows AS row
MATCH (w:{label} {{id: row[0]}})
OPTIONAL MATCH (n:{end} {{id: row[1]}}) WHERE row[2] IS NULL OR coalesce(n.name, n.amount_exact) = row[2]
FOREACH (_ IN CASE WHEN n IS NULL THEN [] ELSE [1] END | CREATE (w)-[:{type}]->(n))
WITH row, n WHERE n IS NULL
RETURN collect(row[1]) AS absent
"""


def export_lines(graph: Graph) -> Iterator[str]:
    for label in WORK_LABELS:
        after = ""
        while rows := graph.read(EXPORT.format(label=label), after=after):
            for row in rows:
                properties = {name: value for name, value in sorted(row["properties"].items()) if value is not None}
                properties.pop("kyc_unembedded", None)
                links = [[type, main_label(labels), id, mark] for type, labels, id, mark in row["links"]]
                yield json.dumps({"format": FORMAT, "label": label, "properties": properties, "links": links}) + "\n"
            after = max(row["properties"]["id"] for row in rows)


def checked(record: dict[str, Any]) -> Row:
    """Labels and types are spliced into Cypher, so only our own pass."""
    if record["format"] > FORMAT:
        raise Refused("That file was exported by a newer kyc-agent. Upgrade to import it.")
    ends = (*ENTITY_LABELS, *WORK_LABELS)
    if record["label"] not in WORK_LABELS or any(
        t not in WORK_LINKS or end not in ends for t, end, _, _ in record["links"]
    ):
        raise ValueError("it names an unknown label or relationship")
    return record | {"id": str(record["properties"]["id"])}


def import_records(graph: Graph, records: Iterable[Row]) -> str:
    """All or nothing. What is there already is left as it is."""
    by_label: dict[str, dict[str, Row]] = defaultdict(dict)
    for record in records:
        by_label[record["label"]][record["id"]] = record

    def write(run: Run) -> Counter[str]:
        added: Counter[str] = Counter()
        links: dict[tuple[str, str, str], list[list[Any]]] = defaultdict(list)
        for label, own in by_label.items():
            rows = [r["properties"] | ({"kyc_unembedded": True} if label == "Memory" else {}) for r in own.values()]
            for id in run(CREATE.format(label=label), rows=rows)[0]["ids"]:
                added[label] += 1
                for type, end, end_id, mark in own[id]["links"]:
                    links[label, type, end].append([id, end_id, mark])
        for (label, type, end), pairs in links.items():
            if absent := run(LINK.format(label=label, type=type, end=end), rows=pairs)[0]["absent"]:
                raise Refused(
                    f"{listing(dict.fromkeys(absent), 3)} is missing from this graph, or is someone else here. "
                    "Nothing was imported; load the same data first."
                )
        return added

    prepare(graph)
    added = graph.transact(write)
    known = sum(map(len, by_label.values())) - added.total()
    parts = (
        count(added["Memory"], "memory", "memories"),
        count(added["Case"], "case"),
        count(added["KycReview"], "verdict"),
    )
    return f"Imported {listing(parts)}; already present: {known:,}."
