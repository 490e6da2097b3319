"""What was known, and when."""

import re
from typing import Annotated, Any

from pydantic import Field

from kyc.domain.relevance import Rankings, fuse, word_shares
from kyc.domain.thresholds import Thresholds
from kyc.errors import ModelError
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import entity
from kyc.graph.state import read_state
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.schemas import Block, Result, Subject
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Id, Limit, Many, Refers, Slot
from kyc.tools.core.definition import tool
from kyc.tools.memories.mentions import named_in
from kyc.tools.memories.neighbours import NEAR
from kyc.tools.memories.records import HOLDS, LINKS, MEMORY, Memory, Moment, as_instant

DEPTH = 50  # of each ranking that is fused
MIN_SIMILARITY = 0.6  # Neo4j's scale, on which unrelated texts are near 0.5
WIDENINGS = (2, 20, 400)  # both indexes filter after their top k, so k grows until enough survive
BACKFILL = 256

ABOUT = f"""
MATCH (n:{{label}}) WHERE n.id IN $ids
MATCH (n)-[:OWNS*0..1]->(x)<-[:{LINKS}]-(m:Memory) WHERE n:Customer OR x = n
WITH DISTINCT m WHERE {HOLDS.replace("{", "{{").replace("}", "}}")}
RETURN m.id AS id, m.content AS content, vector.similarity.cosine(m.kyc_embedding, $vector) AS similarity
ORDER BY m.created_at DESC, id
"""
_SURVIVING = f"""
WITH collect(m) AS found
RETURN size(found) AS seen, [m IN found WHERE {HOLDS} | [m.id, m.content]] AS kept
"""
BY_WORDS = f"CALL db.index.fulltext.queryNodes('kyc_memory_text', $words, {{limit: $k}}) YIELD node AS m{_SURVIVING}"
# Cypher 25 deprecates this procedure for a clause that 5.26 lacks. Every supported server speaks Cypher 5.
BY_MEANING = (
    "CYPHER 5 CALL db.index.vector.queryNodes('kyc_memory_meaning', $k, $vector) YIELD node AS m, score\n"
    f"WITH m WHERE score >= {MIN_SIMILARITY}{_SURVIVING}"
)
LATEST = f"""
MATCH (m:Memory) WHERE m.created_at IS NOT NULL AND {HOLDS}
RETURN m.id AS id ORDER BY m.created_at DESC LIMIT $limit
"""
READ = f"UNWIND $ids AS id\nMATCH (m:Memory {{id: id}})\nRETURN {MEMORY} AS memory"
EMBED = "UNWIND $rows AS row MATCH (m:Memory {id: row[0]}) SET m.kyc_embedding = row[1] REMOVE m.kyc_unembedded"
WAITING = "MATCH (m:Memory) WHERE m.kyc_unembedded = true RETURN m.id AS id, m.content AS content LIMIT $limit"

Times = dict[str, Any]  # the parameters of HOLDS


class RecallArguments(Arguments):
    query: Annotated[str | None, Slot.TOPIC] = Field(None, max_length=4000)
    entity_ids: Annotated[Many[Id], Refers(*ENTITY_LABELS)] = []
    known_at: Annotated[Moment | None, Slot.AS_OF] = Field(None, description="Only what had been recorded by then")
    valid_at: Moment | None = Field(None, description="What held in the world then")
    limit: Limit = 10


class Recalled(Memory):
    found_by: list[str]


class Memories(Result):
    memories: list[Recalled]
    entities: list[Subject]
    about_them: int

    def headline(self) -> str:
        others = sum("entity" not in memory.found_by for memory in self.memories)
        if not self.entities:
            return f"Recalled {count(others, 'memory', 'memories')}." if others else "No memory fits."
        own = count(self.about_them, "memory", "memories")
        text = f"On file for {listing(subject.title for subject in self.entities)}: {own}."
        if others:
            text += f" Listed after them: {others:,} about others, which may be related."
        return text

    def details(self) -> list[str]:
        return [memory.sentence() for memory in self.memories]

    def view(self) -> list[Block]:
        return [memory.tree() for memory in self.memories]

    def subjects(self) -> list[Subject]:
        return [*self.entities, *(Subject(id=memory.id, label="Memory") for memory in self.memories)]


@tool(
    "What notes do we have on CUST_00001?",
    "Recall earlier findings about her",
    "What do you remember about cash from a car sale?",
    "Has anyone looked at this account before?",
    "Search the memories for source of funds",
    "What did we know about CUST_00001 as of March 2025?",
    "Show the latest notes",
    "What did my colleagues conclude in previous investigations?",
)
def recall_memories(
    arguments: RecallArguments, graph: Graph, thresholds: Thresholds, embedder: LazyEmbedder
) -> Memories:
    """Recall notes and earlier findings, by entity, words and meaning, as they stand now or stood at a past time."""
    depth = max(DEPTH, arguments.limit + 1)
    times = {"known_at": as_instant(arguments.known_at), "valid_at": as_instant(arguments.valid_at)}
    entities, topic = _entities_and_topic(graph, arguments)
    warnings: list[str] = []
    is_indexed = read_state(graph).format > 0

    rankings: Rankings = {}
    worded: dict[str, str] = {}
    vector = None
    if topic and is_indexed:
        vector = _embedded(graph, embedder, topic, warnings)
        worded = _by_words(graph, topic, depth, times)
        rankings["words"] = list(worded)
        if vector:
            rankings["meaning"] = list(_widening(graph, BY_MEANING, depth, vector=vector, **times))
    if customers := [subject.id for subject in entities if subject.label == "Customer"]:
        near = graph.read(NEAR, ids=customers, crowd=thresholds.crowd, limit=depth, **times)
        rankings["neighbour"] = [row["id"] for row in near]
    if not (topic or entities):
        rankings["latest"] = [row["id"] for row in graph.read(LATEST, limit=depth, **times)]

    own = _about(graph, entities, vector, times)
    scores = fuse(rankings, word_shares(worded, topic))
    others = sorted(scores.keys() - own.keys(), key=lambda id: (-scores[id], id))
    order = _ranked_afresh(own, topic) + others
    shown = order[: arguments.limit]
    saw_all = all(len(ids) < depth for ids in rankings.values())
    return Memories(
        memories=_read(graph, shown, {"entity": list(own), **rankings}),
        entities=entities,
        about_them=len(own),
        total=len(order) if saw_all else None,
        truncated=len(order) > len(shown),
        warnings=warnings,
        coverage=f"Searched the memories {_when(arguments)}. Listed: {len(shown):,}.",
    )


def _entities_and_topic(graph: Graph, arguments: RecallArguments) -> tuple[list[Subject], str]:
    named, topic = named_in(graph, (arguments.query or "").strip())
    given = [entity(graph, id) for id in arguments.entity_ids]
    distinct = {subject.key: subject for subject in given + named}
    return list(distinct.values()), topic


def _about(graph: Graph, entities: list[Subject], vector: list[float] | None, times: Times) -> dict[str, Row]:
    own = {}
    for label in {subject.label for subject in entities}:
        ids = [subject.id for subject in entities if subject.label == label]
        for row in graph.read(ABOUT.format(label=label), ids=ids, vector=vector, **times):
            own[row["id"]] = row
    return own


def _by_words(graph: Graph, topic: str, depth: int, times: Times) -> dict[str, str]:
    words = re.findall(r"\w+", topic.lower())[:200]
    if not words:
        return {}
    quoted = " ".join(f'"{word}"' for word in words)  # so that none is read as syntax
    return _widening(graph, BY_WORDS, depth, words=quoted, **times)


def _embedded(graph: Graph, embedder: LazyEmbedder, topic: str, warnings: list[str]) -> list[float] | None:
    try:
        model = embedder.load()
    except ModelError:
        warnings.append("The embedding model isn't available, so memories were matched by their words alone.")
        return None
    with graph.recording():
        while rows := graph.read(WAITING, limit=BACKFILL):
            vectors = model.embed([row["content"] for row in rows]).tolist()
            ids = [row["id"] for row in rows]
            graph.write(EMBED, rows=list(zip(ids, vectors, strict=True)))
    return list(model.embed([topic])[0].tolist())


def _widening(graph: Graph, query: str, depth: int, **parameters: Any) -> dict[str, str]:
    for factor in WIDENINGS:
        row = graph.read(query, k=depth * factor, **parameters)[0]
        if len(row["kept"]) >= depth or row["seen"] < depth * factor:
            break
    return dict(row["kept"][:depth])


def _ranked_afresh(own: dict[str, Row], topic: str) -> list[str]:
    """An entity's own memories may be too far down the whole graph's rankings to appear in them."""
    shares = word_shares({id: row["content"] for id, row in own.items()}, topic)
    worded = [id for id in own if shares[id]]
    embedded = [id for id in own if own[id]["similarity"]]
    rankings = {
        "words": sorted(worded, key=lambda id: -shares[id]),
        "meaning": sorted(embedded, key=lambda id: -own[id]["similarity"]),
    }
    scores = fuse(rankings, shares)
    return sorted(own, key=lambda id: -scores.get(id, 0))


def _read(graph: Graph, ids: list[str], rankings: Rankings) -> list[Recalled]:
    memories = []
    for row in graph.read(READ, ids=ids):
        memory = row["memory"]
        found_by = [way for way, found in rankings.items() if memory["id"] in found]
        memories.append(Recalled(**memory, found_by=found_by))
    return memories


def _when(arguments: RecallArguments) -> str:
    times = []
    if arguments.known_at:
        times.append(f"known at {arguments.known_at}")
    if arguments.valid_at:
        times.append(f"valid at {arguments.valid_at}")
    return f"as {listing(times)}" if times else "that are current"
