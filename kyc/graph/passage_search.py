"""Passages by their words and by their meaning, among all or within some documents."""

import re
from collections.abc import Collection

from kyc.graph.connection import Graph, Row

DEPTH = 60  # of each way of searching
MOST_WORDS = 100
MOST_DOCUMENTS = 500  # within which one search looks; Lucene takes 1,024 clauses

BY_WORDS = f"""
CALL db.index.fulltext.queryNodes('kyc_passage_text', $lucene, {{limit: {DEPTH}}}) YIELD node, score
RETURN node.id AS id, score
"""
# Cypher 25 deprecates this procedure for a clause that 5.26 lacks. Every supported server speaks Cypher 5.
BY_MEANING = f"""
CYPHER 5 CALL db.index.vector.queryNodes('kyc_passage_meaning', {DEPTH}, $vector) YIELD node
RETURN node.id AS id
"""
BY_MEANING_WITHIN = f"""
MATCH (p:KycPassage) WHERE p.document IN $documents AND p.kyc_embedding IS NOT NULL
RETURN p.id AS id ORDER BY vector.similarity.cosine(p.kyc_embedding, $vector) DESC, id LIMIT {DEPTH}
"""
# Neo4j gives a cosine as (1 + cosine) / 2.
READ = """
MATCH (p:KycPassage) WHERE p.id IN $ids
RETURN p {.id, .document, .place, .text, .page, .date,
  similarity: 2 * vector.similarity.cosine(p.kyc_embedding, $vector) - 1} AS passage
"""
WAITING = """
MATCH (p:KycPassage {kyc_unembedded: true}) WITH p LIMIT $limit
MATCH (d:KycDocument {id: p.document}) RETURN p.id AS id, d.title AS title, p.text AS text
"""
EMBED = """
UNWIND $rows AS row MATCH (p:KycPassage {id: row[0]}) REMOVE p.kyc_unembedded
WITH p, row CALL db.create.setNodeVectorProperty(p, 'kyc_embedding', row[1])
"""


def by_words(graph: Graph, topic: str, documents: Collection[str] | None = None) -> dict[str, float]:
    """With their BM25 scores, the best first."""
    words = re.findall(r"\w+(?:[.,'-]\w+)*", topic.lower())[:MOST_WORDS]
    if not words or (documents is not None and not documents):
        return {}
    phrases = " ".join(f'"{word}"' for word in words)  # so that none is read as syntax
    lucene = f"text:({phrases})"
    if documents:
        lucene = f"+{lucene} +document:({' '.join(list(documents)[:MOST_DOCUMENTS])})^0"
    return {row["id"]: row["score"] for row in graph.read(BY_WORDS, lucene=lucene)}


def by_meaning(graph: Graph, vector: list[float], documents: Collection[str] | None = None) -> list[str]:
    if documents is None:
        return [row["id"] for row in graph.read(BY_MEANING, vector=vector)]
    return [row["id"] for row in graph.read(BY_MEANING_WITHIN, vector=vector, documents=list(documents))]


def read_passages(graph: Graph, ids: Collection[str], vector: list[float] | None = None) -> dict[str, Row]:
    return {row["passage"]["id"]: row["passage"] for row in graph.read(READ, ids=list(ids), vector=vector)}
