"""Searching the imported documents. What it returns are their own words, with their source."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from kyc.data.documents.links import bring_links_up_to_date
from kyc.domain.documents.mentions import Bearing, Mention, one_for_each_document
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.documents import (
    documents_called,
    documents_with,
    find_document,
    latest_media_searches,
    mentions_of,
    mentions_within,
)
from kyc.graph.entities import entity
from kyc.graph.passage_search import MOST_DOCUMENTS, read_passages
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Table, Tree
from kyc.text import count, listing, quoted
from kyc.tools.core.arguments import Arguments, Id, Limit, Many, Refers, Slot
from kyc.tools.core.definition import tool
from kyc.tools.documents.asked import LABELS, named_and_topic, only_asks_for_adverse
from kyc.tools.documents.dossier import media_gap, partial_imports, with_accounts
from kyc.tools.documents.ranking import Ranked, ranked, reranked, telling_places, vector_of

MOST_NAMED = 20
NO_DOCUMENT = (
    "I can't answer that: no document has been imported, so nothing was searched. "
    "Add some with `kyc import document FILE`, or search the web with /media."
)
_ABOUT_MEDIA = re.compile(r"(?i)\b(?:adverse|negative|media|news|press)\b")


class PassageArguments(Arguments):
    query: Annotated[str | None, Slot.PASSAGE] = Field(None, max_length=4000)
    entity_ids: Annotated[Many[Id], Refers(*LABELS)] = Field([], description="Only documents that name one of these")
    document: Id | None = Field(None, description="Only this one, by its name or id. With no query, from its start")
    limit: Limit = 5
    offset: int = Field(0, ge=0)


class Quoted(BaseModel):
    id: str
    document: str  # its file's name, or its address
    document_id: str
    title: str
    page: int | None
    date: str | None
    text: str
    entity_ids: list[str]  # whom it names, or under whom its document is filed
    candidate_ids: list[str]  # who have a name that it gives, and may be namesakes
    found_by: list[str]

    @property
    def source(self) -> str:
        page = f"page {self.page}" if self.page else None
        return f"{quoted(self.document)} ({', '.join(filter(None, [page, self.date, self.id]))})"

    @property
    def naming(self) -> str:
        parts = []
        if self.entity_ids:
            parts.append(f"Linked to {listing(self.entity_ids, 6)}.")
        if self.candidate_ids:
            parts.append(f"Unconfirmed: {listing(self.candidate_ids, 6)}.")
        return " ".join(parts)

    @property
    def quotation(self) -> str:
        return quoted(" ".join(self.text.split()))


class Passages(Result):
    passages: list[Quoted]
    query: str
    entities: list[Subject]
    mentions: list[Mention]  # of those entities, in the documents that are quoted
    unnamed: list[Subject]  # those of them whom no document names
    adverse: list[str] | None = None  # if adverse media was asked for: about whom documents have such words
    unread: list[str] = []

    def headline(self) -> str:
        sentences = []
        if self.unnamed:
            sentences.append(f"No imported document names {listing((one.title for one in self.unnamed), last='or')}.")
        if self.adverse:
            sentences.append(f"Imported documents have adverse words about: {_named(self.adverse)}.")
        elif self.adverse is not None and not (self.unread or self.unnamed):
            sentences.append("No adverse words were found in the imported documents, which clears nobody.")
        if self.unread:
            sentences.append(f"A person has yet to read what may be adverse about: {_named(self.unread)}.")
        if not self.passages:
            return " ".join(sentences) or f"No passage fits{' ' + quoted(self.query) if self.query else ''}."
        first = self.passages[0]
        opening = (
            "The nearest passage, which may not answer it,"
            if self.query and self.adverse is None
            else "The first passage"
        )
        sentences.append(f"{opening} is in {first.source}: {first.quotation}")
        doubts = [one for one in self.mentions if one.document_id == first.document_id and not one.is_link]
        return "\n".join([*sentences, *(mention.identity() for mention in doubts)])

    def details(self) -> list[str]:
        sentences = [f"{one.source} says: {one.quotation} {one.naming}".strip() for one in self.passages]
        for mention in self.mentions:
            sentences += [mention.identity(), *mention.conflicts()]
        return sentences

    def view(self) -> list[Block]:
        blocks: list[Block] = [Tree(f"{one.source} {one.naming}".strip(), [one.quotation]) for one in self.passages[1:]]
        doubts = [mention.identity() for mention in self.mentions if not mention.is_link]
        return [*blocks, *doubts, *(line for mention in self.mentions for line in mention.conflicts())]

    def sheets(self) -> list[Table]:
        rows = [(one.document, one.page, one.date, one.text, " ".join(one.entity_ids)) for one in self.passages]
        return [Table(("Document", "Page", "Date", "Passage", "Linked to"), rows)]

    def subjects(self) -> list[Subject]:
        return self.entities


@tool(
    "What do the documents say about CUST_00001?",
    "Search the documents for source of wealth",
    "Is there any adverse media on him?",
    "Which documents mention a loan from her brother?",
    "What does the advisory say about front companies?",
    needs="graph",
)
def search_documents(arguments: PassageArguments, graph: Graph, embedder: LazyEmbedder, progress: Progress) -> Passages:
    """Quote the passages of imported documents and saved news that fit a question, or that name someone.

    A mention is no accusation, and an unconfirmed one may be a namesake's.
    """
    state = bring_links_up_to_date(graph, progress)
    if not state.documents:
        raise Refused(NO_DOCUMENT)
    query = (arguments.query or "").strip()
    given = [entity(graph, id, LABELS) for id in arguments.entity_ids]
    named, topic = named_and_topic(graph, query)
    entities = list({subject.key: subject for subject in given + named}.values())
    if not (query or entities or arguments.document):
        raise Refused("Say what to look for, or whom. `kyc document list` shows the documents.")
    mentions = {subject.key: _standing_mentions(graph, subject) for subject in entities}
    every = [mention for own in mentions.values() for mention in own]

    only = None
    if arguments.document:
        only = [find_document(graph, arguments.document).id]
    elif given:
        only = list(dict.fromkeys(one.document_id for subject in given for one in mentions[subject.key]))
    else:
        only = documents_called(graph, query) or None
    warnings = [*partial_imports(graph), *_of_media(graph, entities, query)]
    if only and len(only) > MOST_DOCUMENTS:
        warnings.append(f"Of {len(only):,} documents, only the latest {MOST_DOCUMENTS} were matched by their words.")
    end = arguments.offset + arguments.limit
    is_for_adverse = only_asks_for_adverse(topic)
    if is_for_adverse and not entities:
        standing = (mention for mention in mentions_of(graph, None) if mention.verdict != "rejected")
        every = [mention for mention in standing if mention.bearing in ("adverse", "unread")]
    if not is_for_adverse and (topic or (query and not every)):
        wording = topic if every else query  # a name that nothing is linked to is a word like any other
        vector = vector_of(graph, embedder, wording, warnings)
        found = ranked(graph, wording, vector, every, only)
        found = [one for one in found if topic or "words" in one.found_by]
        found = reranked(graph, embedder, wording, found, warnings) if vector else found
        shown, total = found[arguments.offset : end], len(found)
    else:
        ids = _in_order(graph, only[0]) if arguments.document and only else telling_places(every)
        rows = read_passages(graph, ids[arguments.offset : end])
        shown, total = [Ranked(rows[id], found_by=["entity"]) for id in ids if id in rows], len(ids)

    passages = _quoted(graph, shown, warnings)
    quoted_from = {passage.document_id for passage in passages}
    searched = count(state.documents if only is None else len(only), "imported document")
    return Passages(
        passages=passages,
        query=query,
        entities=entities,
        mentions=[mention for mention in every if mention.document_id in quoted_from],
        adverse=_titles(every, "adverse") if is_for_adverse else None,
        unread=_titles(every, "unread") if is_for_adverse else [],
        unnamed=[subject for subject in entities if not mentions[subject.key]],
        total=total,
        truncated=total > end and not query,  # a ranking always has a further, worse passage
        warnings=warnings,
        coverage=f"Searched {searched}, and quoted {count(len(passages), 'passage')}. A mention is no accusation.",
    )


def _titles(mentions: Sequence[Mention], bearing: Bearing) -> list[str]:
    titles = [
        one.entity.title + ("" if one.is_link else ", or a namesake") for one in mentions if one.bearing == bearing
    ]
    return sorted(set(titles))


def _named(titles: list[str]) -> str:
    more = [f"{len(titles) - MOST_NAMED:,} more"] if titles[MOST_NAMED:] else []
    return "; ".join([*titles[:MOST_NAMED], *more])


def _standing_mentions(graph: Graph, subject: Subject) -> list[Mention]:
    mentions = mentions_of(graph, with_accounts(graph, subject))
    standing = {mention.document_id for mention in one_for_each_document(mentions)}
    return [mention for mention in mentions if mention.document_id in standing]


def _in_order(graph: Graph, id: str) -> list[str]:
    return [f"{id}.{place}" for place in range(1, documents_with(graph, [id])[id].passages + 1)]


def _of_media(graph: Graph, entities: Sequence[Subject], query: str) -> list[str]:
    """So that "nothing in the documents" isn't taken for "nothing in the news"."""
    if not _ABOUT_MEDIA.search(query):
        return []
    searches = latest_media_searches(graph, [subject.key for subject in entities])
    gaps = [] if entities else ["Only imported documents were searched. /media searches the web for one customer."]
    for subject in entities:
        search = searches.get(str(subject.key))
        if gap := media_gap(search) if search else "Adverse media. Only imported documents were searched; see /media.":
            gaps.append(f"Not checked for {subject.title}: {gap}")
    return gaps


def _quoted(graph: Graph, found: Sequence[Ranked], warnings: list[str]) -> list[Quoted]:
    documents = documents_with(graph, {one.passage["document"] for one in found})
    mentions = [mention for mention in mentions_within(graph, documents) if mention.verdict != "rejected"]
    warnings += [gap for id in sorted(documents) for gap in documents[id].gaps]
    passages = []
    for one in found:
        row, document = one.passage, documents[one.passage["document"]]
        here = [
            mention
            for mention in mentions
            if mention.document_id == document.id
            and (row["place"] in mention.passages or str(mention.entity.key) in document.filed_under)
        ]
        passages.append(
            Quoted(
                **{name: row[name] for name in ("id", "page", "date", "text")},
                document=document.name,
                document_id=document.id,
                title=document.title,
                entity_ids=[mention.entity.id for mention in here if mention.is_link],
                candidate_ids=[mention.entity.id for mention in here if not mention.is_link],
                found_by=one.found_by,
            )
        )
    return passages
