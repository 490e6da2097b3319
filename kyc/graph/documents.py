"""Documents as the graph holds them. A mention holds its party's key, so that no path leads through it."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.passages import Passage
from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph, Row, Run
from kyc.schemas import Key
from kyc.text import listing, quoted

_DOCUMENT = """d {.id, .name, .title, .date, .origin, .gaps, .passages, .imported_by, .imported_at,
  filed_under: [filing IN d.filings | substring(filing, size(split(filing, ' ')[0]) + 1)]}"""
WITH_IDS = f"MATCH (d:KycDocument) WHERE d.id IN $ids RETURN {_DOCUMENT} AS document"
NAMED = f"MATCH (d:KycDocument) WHERE d.id = toUpper($name) OR d.name = $name RETURN {_DOCUMENT} AS document"
CALLED = """
MATCH (d:KycDocument)
WITH d, toLower(d.name) AS name
WITH d, name, replace(replace(split(name, '.')[0], '-', ' '), '_', ' ') AS words
WHERE (name CONTAINS '.' AND $text CONTAINS ' ' + name)
  OR (words CONTAINS ' ' AND $text CONTAINS ' the ' + words + ' say')
RETURN d.id AS id ORDER BY id LIMIT 20
"""
LATEST = f"MATCH (d:KycDocument) WITH d ORDER BY d.imported_at DESC, d.name LIMIT $limit RETURN {_DOCUMENT} AS document"
CREATE = """
UNWIND $rows AS row
CREATE (d:KycDocument) SET d = row.document
WITH d, row UNWIND row.passages AS passage
CREATE (p:KycPassage) SET p = passage
WITH p, passage WHERE passage.kyc_unembedded IS NULL
CALL db.create.setNodeVectorProperty(p, 'kyc_embedding', passage.kyc_embedding)
"""
# A filing is "7 Customer:C1": the import that made it, and whom it is under.
CLAIM = """
MATCH (d:KycDocument) WHERE d.id IN $ids
SET d.kyc_imports = [other IN d.kyc_imports WHERE other <> $number] + $number, d.filings = d.filings + $filings,
  d.is_unlinked = true
"""
RELEASE = """
MATCH (d:KycDocument) WHERE $number IN d.kyc_imports AND size(d.kyc_imports) > 1
SET d.kyc_imports = [other IN d.kyc_imports WHERE other <> $number], d.is_unlinked = true,
  d.filings = [filing IN d.filings WHERE NOT filing STARTS WITH $number + ' ']
RETURN count(d) AS kept
"""
OF_IMPORT = "MATCH (d:KycDocument) WHERE $number IN d.kyc_imports RETURN d.id AS id"
DELETE = "MATCH (n:{label}) WHERE n.{property} IN $ids DELETE n"
PASSAGES = """
MATCH (p:KycPassage) WHERE p.document IN $ids
WITH p ORDER BY p.place
RETURN p.document AS id, collect([p.place, p.text, p.page, p.date]) AS passages
"""
ADD_MENTIONS = "UNWIND $rows AS row CREATE (m:KycMention) SET m = row"
LINKED = "UNWIND $rows AS row MATCH (d:KycDocument {id: row[0]}) SET d.loose_codes = row[1] REMOVE d.is_unlinked"
# A verdict is a memory, so it is exported, and can be retracted, as any other.
_MENTIONS = """
MATCH (d:KycDocument {id: m.document})
RETURN m.mention AS mention, d.name AS name, d.date AS date, d.origin AS origin, d.passages AS length, head(COLLECT {
    MATCH (v:Memory {kyc_mention: m.id}) WHERE NOT EXISTS { ()-[:SUPERSEDES]->(v) }
    RETURN [v.kyc_verdict, v.author] ORDER BY v.created_at DESC
  }) AS verdict
ORDER BY coalesce(d.date, '') DESC, d.name, m.key
"""
MENTIONS_OF = f"MATCH (m:KycMention) WHERE m.key IN $keys{_MENTIONS}"
MENTIONS_IN = f"MATCH (m:KycMention) WHERE m.document IN $ids{_MENTIONS}"
EVERY_MENTION = f"MATCH (m:KycMention){_MENTIONS}"
MARK = """
OPTIONAL MATCH (d:KycDocument)
RETURN count(d) AS documents, max(d.imported_at) AS latest, sum(size(d.filings)) AS filings,
  COUNT { (:KycMediaSearch) } AS searches, COUNT { (m:Memory) WHERE m.kyc_verdict IS NOT NULL } AS verdicts,
  COUNT { ()-[:SUPERSEDES]->(m:Memory) WHERE m.kyc_verdict IS NOT NULL } AS retracted
"""
ADD_SEARCH = "CREATE (s:KycMediaSearch) SET s = $search, s.kyc_source = 'media'"
SEARCHES = """
MATCH (s:KycMediaSearch) WHERE $keys IS NULL OR s.key IN $keys
RETURN s {.*} AS search, all(id IN s.documents WHERE EXISTS { (:KycDocument {id: id}) }) AS is_whole ORDER BY s.time
"""


class StoredDocument(BaseModel):
    id: str
    name: str
    title: str
    date: str | None
    origin: Literal["file", "web"]
    gaps: list[str]
    passages: int
    imported_by: str
    imported_at: str
    filed_under: list[str]  # keys


class MediaSearch(BaseModel):
    key: str
    time: str
    by: str
    service: str
    status: Literal["complete", "partial", "failed"]
    problem: str = ""
    documents: list[str] = []  # the ids of the results that were kept


def documents_with(graph: Graph, ids: Iterable[str]) -> dict[str, StoredDocument]:
    found = (StoredDocument(**row["document"]) for row in graph.read(WITH_IDS, ids=list(ids)))
    return {document.id: document for document in found}


def latest_documents(graph: Graph, limit: int) -> list[StoredDocument]:
    return [StoredDocument(**row["document"]) for row in graph.read(LATEST, limit=limit)]


def find_document(graph: Graph, given: str) -> StoredDocument:
    """By its id, or its file's name."""
    found = [StoredDocument(**row["document"]) for row in graph.read(NAMED, name=given)]
    if not found:
        raise NotFound(f"There is no document {quoted(given[:100])}. `kyc document list` shows them.")
    if len(found) > 1:
        raise Refused(f"Several documents have that name. Give one id: {listing(one.id for one in found)}.")
    return found[0]


def documents_called(graph: Graph, text: str) -> list[str]:
    """Those that the text asks about by their file's name, as in "offer.pdf" or "what does the gift letter say"."""
    if not re.search(r"(?i)\w\.[a-z]{2,4}\b|\bsay\b", text):
        return []
    return [row["id"] for row in graph.read(CALLED, text=f" {text.lower()}")]


def passages_of(graph: Graph, ids: Iterable[str]) -> dict[str, list[Passage]]:
    return {row["id"]: [Passage(*one) for one in row["passages"]] for row in graph.read(PASSAGES, ids=list(ids))}


def delete_documents(graph: Graph, ids: Sequence[str]) -> None:
    def write(run: Run) -> None:
        for label, property in (("KycMention", "document"), ("KycPassage", "document"), ("KycDocument", "id")):
            run(DELETE.format(label=label, property=property), ids=list(ids))

    graph.transact(write)


def mention_id(document_id: str, key: Key) -> str:
    return f"{document_id} {key}"


def replace_mentions(graph: Graph, mentions: Sequence[Mention], loose_codes: dict[str, list[str]]) -> None:
    """`loose_codes` has, for each document, what looks like an account's number but is none yet."""
    rows = [
        {
            "id": mention_id(mention.document_id, mention.entity.key),
            "document": mention.document_id,
            "key": str(mention.entity.key),
            "mention": mention.model_dump_json(exclude_defaults=True),
            "kyc_source": "document",
        }
        for mention in mentions
    ]

    def write(run: Run) -> None:
        run(LINKED, rows=list(map(list, loose_codes.items())))  # first: its locks make a colleague wait
        run(DELETE.format(label="KycMention", property="document"), ids=list(loose_codes))
        run(ADD_MENTIONS, rows=rows)

    graph.transact(write)


def mentions_of(graph: Graph, keys: Iterable[Key] | None) -> list[Mention]:
    """Of these, or of everyone; the latest document first."""
    rows = graph.read(EVERY_MENTION) if keys is None else graph.read(MENTIONS_OF, keys=list(map(str, keys)))
    return list(map(_mention, rows))


def mentions_within(graph: Graph, document_ids: Iterable[str]) -> list[Mention]:
    return [_mention(row) for row in graph.read(MENTIONS_IN, ids=list(document_ids))]


def _mention(row: Row) -> Mention:
    verdict, by = row["verdict"] or (None, None)
    source = {"document": row["name"], "date": row["date"], "length": row["length"]}
    source["is_from_the_web"] = row["origin"] == "web"
    return Mention(**json.loads(row["mention"]), **source, verdict=verdict, verdict_by=by)


def add_media_search(graph: Graph, search: MediaSearch) -> None:
    graph.write(ADD_SEARCH, search=search.model_dump())


def latest_media_searches(graph: Graph, keys: Iterable[Key] | None) -> dict[str, MediaSearch]:
    rows = graph.read(SEARCHES, keys=None if keys is None else list(map(str, keys)))
    searches = {}
    for row in rows:
        search = searches[row["search"]["key"]] = MediaSearch(**row["search"])
        if not row["is_whole"]:
            search.status, search.problem = "partial", "Results of the search have been removed since."
    return searches


def documents_mark(graph: Graph) -> str:
    """It changes with any import or removal of a document, any verdict on one, and any search of the media."""
    return " ".join(map(str, graph.read(MARK)[0].values()))
