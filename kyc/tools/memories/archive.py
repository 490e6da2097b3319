"""`kyc memory export|import`: memories, cases and verdicts as lines of JSON."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, Json, ValidationError

from kyc.domain.cases import Outcome, Status, Step
from kyc.domain.screening.hits import Verdict
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.state import prepare
from kyc.graph.vocabulary import ENTITY_LABELS, WORK_LABELS, WORK_LINKS, main_label
from kyc.schemas import Subject
from kyc.text import count, listing
from kyc.workspace.actor import Writer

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
FOREACH (_ IN CASE WHEN n IS NULL THEN [] ELSE [1] END | MERGE (w)-[:{type}]->(n))
WITH row, n WHERE n IS NULL
RETURN collect(row[1]) AS absent
"""
STEPS = "MATCH (c:Case) WHERE c.id IN $ids RETURN c.id AS id, c.steps AS steps"
ADVANCE = "MATCH (c:Case {id: $row.id}) SET c = $row, c.created_at = datetime($row.created_at)"


# What reading a record relies on. Nothing is ever deleted, so one without it must not get in.
class _Memory(BaseModel, strict=True):
    content: str
    author: str | None = None
    written_by: Writer | None = None
    valid_from: Annotated[str, AfterValidator(datetime.fromisoformat)] | None = None
    supersedes: str | None = None
    reason: str | None = None
    retraction: bool = False
    evidence_titles: list[str] = []


class _Case(BaseModel):
    status: Status
    outcome: Outcome | None = None
    steps: list[Json[Step]] = Field(min_length=1)
    settled_hits: list[str] = []
    settled_sanctions: list[str] = []


class _Item(BaseModel):
    name: str
    status: str
    headline: str
    arguments: dict[str, Any]
    result: dict[str, Any]
    subjects: list[Subject]
    time: str
    user: str


class _Evidence(BaseModel):
    item: Json[_Item]


class _Review(BaseModel):
    customer_id: str
    entry_id: str
    fingerprint: str
    verdict: Verdict
    author: str
    reason: str
    time: datetime


_SHAPES: dict[str, type[BaseModel]] = {"Memory": _Memory, "Case": _Case, "KycEvidence": _Evidence, "KycReview": _Review}


def export_lines(graph: Graph) -> Iterator[str]:
    for label in WORK_LABELS:
        after = ""
        while rows := graph.read(EXPORT.format(label=label), after=after):
            yield from (_line(label, row) for row in rows)
            after = max(row["properties"]["id"] for row in rows)


def _line(label: str, row: Row) -> str:
    properties = {name: value for name, value in sorted(row["properties"].items()) if value is not None}
    properties.pop("kyc_unembedded", None)
    properties.pop("steps_in_queue", None)  # another graph's alerts have yet to hear of it
    links = [[type, main_label(labels), id, mark] for type, labels, id, mark in row["links"]]
    return json.dumps({"format": FORMAT, "label": label, "properties": properties, "links": links}) + "\n"


def _is_our_link(link: list[Any]) -> bool:
    type, end_label, _, _ = link
    return type in WORK_LINKS and end_label in (*ENTITY_LABELS, *WORK_LABELS)


def checked(record: dict[str, Any]) -> Row:
    """Labels and types are spliced into Cypher, so only our own pass."""
    if record["format"] > FORMAT:
        raise Refused("That file was exported by a newer kyc-agent. Upgrade to import it.")
    if record["label"] not in WORK_LABELS or not all(map(_is_our_link, record["links"])):
        raise ValueError("it names an unknown label or relationship")
    try:
        _SHAPES[record["label"]].model_validate(record["properties"])
    except ValidationError as error:
        raise ValueError(f"its {error.errors()[0]['loc'][0]} is missing or wrong") from None
    stored = {"id": str(record["properties"]["id"]), "kyc_source": record["properties"]["kyc_source"]}
    return record | {"id": stored["id"], "properties": record["properties"] | stored}


def _advance(run: Run, cases: dict[str, Row]) -> int:
    advanced = 0
    for row in run(STEPS, ids=list(cases)):
        theirs = cases[row["id"]]["properties"]
        if any(here != there for here, there in zip(row["steps"], theirs["steps"], strict=False)):
            raise Refused(
                f"{row['id']} took other steps here than in the file. Nothing was imported; "
                "take its line out of the file to import the rest."
            )
        if len(theirs["steps"]) > len(row["steps"]):
            run(ADVANCE, row=theirs)
            advanced += 1
    return advanced


def _create(run: Run, label: str, records: dict[str, Row]) -> list[str]:
    """The ids of those that weren't there yet."""
    extra = {"kyc_unembedded": True} if label == "Memory" else {}
    rows = [record["properties"] | extra for record in records.values()]
    return list(run(CREATE.format(label=label), rows=rows)[0]["ids"])


def _link(run: Run, records: list[Row]) -> None:
    by_shape: dict[tuple[str, str, str], list[list[Any]]] = defaultdict(list)
    for record in records:
        for type, end, end_id, mark in record["links"]:
            by_shape[record["label"], type, end].append([record["id"], end_id, mark])
    for (label, type, end), rows in by_shape.items():
        absent = run(LINK.format(label=label, type=type, end=end), rows=rows)[0]["absent"]
        if absent:
            raise Refused(
                f"{listing(dict.fromkeys(absent), 3)} is missing from this graph, or is someone else here. "
                "Nothing was imported; load the same data first."
            )


def import_records(graph: Graph, records: Iterable[Row]) -> str:
    """All or nothing. What is there already is left as it is, but a case takes the file's later steps."""
    by_label: dict[str, dict[str, Row]] = defaultdict(dict)
    for record in records:
        by_label[record["label"]][record["id"]] = record

    def write(run: Run) -> Counter[str]:
        added: Counter[str] = Counter()
        to_link: list[Row] = []
        for label, own in by_label.items():
            new = _create(run, label, own)
            added[label] = len(new)
            if label == "Case":
                added[label] += _advance(run, own)
                to_link += own.values()  # a case goes on gathering links
            else:
                to_link += [own[id] for id in new]
        _link(run, to_link)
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
