"""The passages for a topic, in order: full text, meaning and the graph as one score."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kyc.data.documents.storing import WITHOUT_MEANING, embedded_text
from kyc.domain.documents.mentions import Mention
from kyc.errors import ModelError
from kyc.graph import passage_search
from kyc.graph.connection import Graph, Row
from kyc.graph.passage_search import by_meaning, by_words, read_passages
from kyc.models.lazy_embedder import LazyEmbedder

# A cosine counts as it is, and the rest beside it. Scores are added, not ranks, so that a clear winner stays one.
WORDS = 0.3  # for the best match of the words; the others get their share of it
LINKED, CANDIDATE = 0.2, 0.1  # its document names someone who was asked about
NAMED_HERE = 0.03
MIN_SIMILARITY = 0.25  # below this, a passage with none of the words is about something else
BACKFILL = 500  # passages that one search embeds, of those that were imported without the model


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
    scopes = [only] if only is not None else [None, near] if near else [None]
    worded: dict[str, float] = {}
    ids = []
    for scope in scopes:
        worded |= by_words(graph, topic, scope)
        ids += by_meaning(graph, vector, scope) if vector else []
    best = max(worded.values(), default=0) or 1
    found = []
    for id, passage in read_passages(graph, {*worded, *ids}, vector).items():
        one = Ranked(passage, passage["similarity"] or 0)
        if id in worded:
            one.score += WORDS * worded[id] / best
            one.found_by.append("words")
        if (passage["similarity"] or 0) >= MIN_SIMILARITY:
            one.found_by.append("meaning")
        if nearness := _nearness(passage, mentions):
            one.score += nearness
            one.found_by.append("entity")
        if one.found_by:
            found.append(one)
    return sorted(found, key=lambda one: (-one.score, one.passage["id"]))


def _nearness(passage: Row, mentions: Sequence[Mention]) -> float:
    scores = [0.0]
    for mention in mentions:
        if mention.document_id == passage["document"]:
            score = LINKED if mention.is_link else CANDIDATE
            scores.append(score + NAMED_HERE if passage["place"] in mention.passages else score)
    return max(scores)


def telling_places(mentions: Sequence[Mention]) -> list[str]:
    """With no topic: what speaks for or against them first, then each document's first word of them, then the rest."""
    first, second, rest = [], [], []
    for mention in sorted(mentions, key=lambda mention: not mention.is_link):
        places = [f"{mention.document_id}.{place}" for place in mention.passages or [1]]
        first += [f"{mention.document_id}.{one.passage}" for one in (mention.accusation, mention.denial) if one]
        second.append(places[0])
        rest += places[1:]
    return list(dict.fromkeys([*first, *second, *rest]))
