"""The passages for a topic, in order: full text, meaning and the graph as one score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import mean
from typing import TYPE_CHECKING

from kyc.data.documents.storing import WITHOUT_MEANING, embedded_text
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.passages import sentences
from kyc.errors import ModelError
from kyc.graph import passage_search
from kyc.graph.connection import Graph, Row
from kyc.graph.documents import documents_with
from kyc.graph.passage_search import by_meaning, by_words, read_passages
from kyc.models.lazy_embedder import LazyEmbedder

if TYPE_CHECKING:
    from kyc.models.embedding import Embedder, Vectors

# A cosine counts as it is, and the rest beside it. Scores are added, not ranks, so that a clear winner stays one.
WORDS = 0.008  # for each point of BM25, so that a poor match counts for little even if it is the best
EXACT = 0.3  # for having every number of the question, which a vector can't tell from another
LINKED, CANDIDATE = 0.3, 0.15  # its document names someone who was asked about
SHORT = 5  # passages; all of such a letter is about whom it names
RERANKED = 16
E5_SPREAD = 5  # its cosines lie this much closer together than MiniLM's
MIN_SIMILARITY = 0.25  # below this, a passage with none of the words is about something else
BACKFILL = 500  # passages that one search embeds, of those that were imported without the model
_NUMBER = re.compile(r"(?<![\w.,-])(?!(?:19|20)\d\d\b)(?=[\w.,-]{4})[\w-]*\d(?:[.,-]?\w)*")  # but for years


@dataclass
class Ranked:
    passage: Row
    score: float = 0
    found_by: list[str] = field(default_factory=list)


def vector_of(graph: Graph, embedder: LazyEmbedder, topic: str, warnings: list[str]) -> list[float] | None:
    try:
        model = embedder.load()
    except ModelError:
        warnings.append(WITHOUT_MEANING)
        return None
    with graph.recording():
        if rows := graph.read(passage_search.WAITING, limit=BACKFILL):
            vectors = model.embed([embedded_text(row["title"], row["text"]) for row in rows]).tolist()
            graph.write(passage_search.EMBED, rows=[[row["id"], one] for row, one in zip(rows, vectors, strict=True)])
    if len(rows) == BACKFILL:
        warnings.append("Some passages are still matched by their words alone. Each search catches up on more.")
    return list(model.embed([topic])[0].tolist())


def ranked(
    graph: Graph, topic: str, vector: list[float] | None, mentions: Sequence[Mention], only: Sequence[str] | None
) -> list[Ranked]:
    """`mentions` are of those who were asked about. With `only`, no other document is searched."""
    near = list(dict.fromkeys(mention.document_id for mention in mentions))
    scopes: list[Sequence[str] | None] = [only]
    if near and only is None:  # among all, their own passages might be too far down to be seen
        scopes.append(near)
    worded: dict[str, float] = {}
    ids = []
    for scope in scopes:
        worded |= by_words(graph, topic, scope)
        ids += by_meaning(graph, vector, scope) if vector else []
    numbers = set(_NUMBER.findall(topic.lower()))
    found = []
    for id, passage in read_passages(graph, {*worded, *ids}, vector).items():
        one = Ranked(passage, passage["similarity"] or 0)
        if id in worded:
            one.score += WORDS * worded[id]
            one.found_by.append("words")
        if numbers and numbers <= set(_NUMBER.findall(passage["text"].lower())):
            one.score += EXACT
        if (passage["similarity"] or 0) >= MIN_SIMILARITY:
            one.found_by.append("meaning")
        if nearness := _nearness(passage, mentions):
            one.score += nearness
            one.found_by.append("entity")
        if one.found_by or only:
            found.append(one)
    return sorted(found, key=lambda one: (-one.score, one.passage["id"]))


def reranked(
    graph: Graph, embedder: LazyEmbedder, topic: str, found: list[Ranked], warnings: list[str]
) -> list[Ranked]:
    """The best few are read again, whole and sentence by sentence: the answer is often one sentence of six."""
    best, rest = found[:RERANKED], found[RERANKED:]
    if len(best) < 2:
        return found
    try:
        model = embedder.ranker()
    except ModelError as error:
        warnings.append(f"The passages are in a rougher order. {error}")
        return found
    documents = documents_with(graph, {one.passage["document"] for one in best})
    wholes = [[embedded_text(documents[one.passage["document"]].title, one.passage["text"])] for one in best]
    parts = [[one.passage["text"][start:end] for start, end in sentences(one.passage["text"])] for one in best]
    opinions = [
        _nearest(embedder.load(), topic, parts),
        E5_SPREAD * _nearest(model, f"query: {topic}", wholes, "passage: "),
        E5_SPREAD * _nearest(model, f"query: {topic}", parts, "passage: "),
    ]
    for one, *own in zip(best, *opinions, strict=True):
        first_opinion = one.passage["similarity"] or 0
        one.score += mean([first_opinion, *map(float, own)]) - first_opinion
    return [*sorted(best, key=lambda one: -one.score), *rest]


def _nearest(model: "Embedder", question: str, groups: list[list[str]], prefix: str = "") -> "Vectors":
    """For each group, the cosine of the text that is nearest to the question."""
    import numpy as np

    vectors = model.embed([question, *(prefix + text for group in groups for text in group)])
    starts = np.cumsum([0, *map(len, groups[:-1])])
    return np.asarray(np.maximum.reduceat(vectors[1:] @ vectors[0], starts))


def _nearness(passage: Row, mentions: Sequence[Mention]) -> float:
    scores = [0.0]
    for mention in mentions:
        if mention.document_id == passage["document"]:
            scores.append(LINKED if mention.is_link else CANDIDATE)
    return max(scores)


def telling_places(mentions: Sequence[Mention]) -> list[str]:
    """With no topic: what speaks for or against them first, then each document's first word of them, then the rest."""
    first, second, rest, unnamed = [], [], [], []
    for mention in sorted(mentions, key=lambda mention: not mention.is_link):
        places = [f"{mention.document_id}.{place}" for place in mention.passages or [1]]
        first += [f"{mention.document_id}.{one.passage}" for one in (mention.accusation, mention.denial) if one]
        second.append(places[0])
        rest += places[1:]
        if mention.is_link and mention.length <= SHORT:
            unnamed += [f"{mention.document_id}.{place}" for place in range(1, mention.length + 1)]
    return list(dict.fromkeys([*first, *second, *rest, *unnamed]))
