"""A memory as it is stored and read. No statement here changes one."""

import json
import re
import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from kyc.errors import ModelError, NotFound
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.vocabulary import MEMORY_LINKS, memory_link
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.schemas import Key, Tree
from kyc.text import listing, quoted
from kyc.tools.core.evidence import Evidence
from kyc.workspace.actor import Actor, Writer

MAX_CHARACTERS = 20_000
MAX_EVIDENCE_CHARACTERS = 1_000_000  # past this, a memory keeps each item's wording but not its whole result
UNCITED_EVIDENCE = 5
LINKS = "|".join([*MEMORY_LINKS.values(), memory_link("")])

# Cypher that turns `m` into a Memory.
MEMORY = f"""m {{.id, .content, .author, .written_by, .valid_from, .supersedes, .reason,
  created_at: toString(m.created_at), retraction: coalesce(m.retraction, false),
  evidence: coalesce(m.evidence_titles, []),
  about: COLLECT {{
    MATCH (m)-[:{LINKS}]->(n) WHERE NOT n:Transaction RETURN n.id ORDER BY n:Account, n.id LIMIT 10
  }}}}"""
# Whether `m` holds. A successor that holds only from a later time leaves its predecessor true before that.
HOLDS = """
NOT coalesce(m.retraction, false) AND ($known_at IS NULL OR m.created_at <= $known_at)
AND ($valid_at IS NULL OR m.valid_from IS NULL OR datetime(m.valid_from) <= $valid_at)
AND NOT EXISTS {
  (later)-[:SUPERSEDES*]->(m) WHERE ($known_at IS NULL OR later.created_at <= $known_at)
    AND (later.valid_from IS NULL OR later.valid_from = m.valid_from
      OR datetime(later.valid_from) <= coalesce($valid_at, $known_at, datetime()))
}"""
NOW: dict[str, Any] = {"known_at": None, "valid_at": None}

CREATE = "CREATE (m:Memory) SET m = $memory, m.created_at = datetime($memory.created_at), m.kyc_source = 'memory'"
LINK = """
MATCH (m:Memory {{id: $id}})
UNWIND $ids AS id
MATCH (n:{label} {{id: id}})
CREATE (m)-[:{relationship}]->(n)
RETURN count(*) AS linked
"""
ON_CUSTOMER = f"""
MATCH (c:Customer {{id: $id}})
CALL (c) {{
  MATCH (m:Memory)-[:FOR_CUSTOMER]->(c) RETURN m
  UNION
  MATCH (m:Memory)-[:FOR_ACCOUNT]->()<-[:OWNS]-(c) RETURN m
}}
WITH m WHERE {HOLDS}
WITH m ORDER BY m.created_at DESC, m.id
WITH collect(m) AS held
RETURN size(held) AS total, [m IN held[..$limit] | {MEMORY}] AS memories
"""


def _day_or_moment(value: Any) -> Any:
    return date.fromisoformat(value) if isinstance(value, str) and len(value) == 10 else value


Moment = Annotated[datetime | date, BeforeValidator(_day_or_moment)]


def as_instant(moment: datetime | date | None) -> datetime | None:
    """A day means its end, and a time without a zone is in UTC."""
    if isinstance(moment, datetime):
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return datetime.combine(moment, time.max, UTC) if moment else None


class Memory(BaseModel):
    id: str
    content: str
    author: str | None
    written_by: Writer | None
    created_at: str | None  # when it was recorded
    valid_from: str | None  # since when it held in the world
    supersedes: str | None
    reason: str | None
    retraction: bool
    evidence: list[str]  # what each item that it rests on found; the stored memory has the items themselves
    about: list[str]

    @property
    def byline(self) -> str:
        writer = {"model": ", written by a model", "builtin": ", composed from results"}.get(self.written_by or "", "")
        since = f", holding from {self.valid_from[:10]}" if self.valid_from else ""
        return f"{self.id}, by {self.author} on {(self.created_at or '')[:10]}{writer}{since}"

    def sentence(self) -> str:
        text = f"Memory {self.byline}, about {listing(self.about, 4) or 'nobody'}"
        text += f", says: {quoted(self.content)}" if self.content else ", is a retraction."
        if self.supersedes:
            text += f" It replaces {self.supersedes}, for the reason {quoted(self.reason or '')}."
        return text

    def tree(self) -> Tree:
        title = self.byline
        if self.about:
            title += f", about {listing(self.about, 4)}"
        lines = []
        if self.content:
            lines.append(self.content)
        if self.supersedes:
            lines.append(f"Replaces {self.supersedes}: {self.reason}")
        return Tree(title, lines)


def on_customer(graph: Graph, customer_id: str, limit: int) -> tuple[list[Memory], int]:
    row = graph.read(ON_CUSTOMER, id=customer_id, limit=limit, **NOW)[0]
    return [Memory(**memory) for memory in row["memories"]], row["total"]


def resting_on(text: str, about: set[Key], evidence: Sequence[Evidence]) -> list[Evidence]:
    """The items that the text cites, or else the latest that hold what it is about."""
    findings = [item for item in evidence if item.ok and not item.name.endswith("_memory")]
    cited = [item for item in findings if re.search(rf"\[{item.number}(?:\.\d+)?\]", text)]
    if cited:
        return cited
    related = [item for item in findings if _holds_any(item, about)]
    return related[-UNCITED_EVIDENCE:]


def _holds_any(item: Evidence, keys: set[Key]) -> bool:
    return any(subject.key in keys for subject in item.subjects)


def _copy_of(evidence: Sequence[Evidence]) -> str:
    items = [item.model_dump(mode="json") for item in evidence]
    whole = json.dumps(items, ensure_ascii=False)
    if len(whole) <= MAX_EVIDENCE_CHARACTERS:
        return whole
    return json.dumps([item | {"result": {"left_out": "too large to copy"}, "subjects": []} for item in items])


def new_record(
    author: Actor,
    content: str,
    valid_from: datetime | date | None,
    evidence: Sequence[Evidence],
    embedder: LazyEmbedder,
) -> Row:
    record: Row = {
        "id": f"MEM_{secrets.token_hex(6).upper()}",
        "content": content,
        "author": author.user,
        "written_by": author.writer,
        "created_at": datetime.now(UTC).isoformat(),
        "valid_from": valid_from and valid_from.isoformat(),
        "evidence_titles": [f"{item.name}: {item.headline[:300]}" for item in evidence],
        "kyc_evidence": _copy_of(evidence),
    }
    try:
        record["kyc_embedding"] = embedder.load(download=False).embed([content])[0].tolist()
    except ModelError:  # a write never waits for a download; the next recall embeds what was left without
        record["kyc_unembedded"] = True
    return record


def link(run: Run, memory_id: str, ids_by_label: Mapping[str, Sequence[str]]) -> None:
    for label, ids in ids_by_label.items():
        if not ids:
            continue
        distinct = list(dict.fromkeys(ids))
        query = LINK.format(label=label, relationship=memory_link(label))
        if run(query, id=memory_id, ids=distinct)[0]["linked"] != len(distinct):
            raise NotFound(f"A {label.lower()} of {memory_id} is not in the graph, so nothing was stored.")
