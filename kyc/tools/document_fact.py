"""A fact that is proposed from a document. Code finds its quotation, words it, and stores it as a memory."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from kyc.data.documents.links import bring_links_up_to_date
from kyc.domain.documents.figures import dates_in, percentages_in
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.passages import whole_sentences
from kyc.domain.screening.words import FILLERS, LEGAL_FORMS
from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph, Row, Run
from kyc.graph.documents import mentions_within
from kyc.graph.entities import NAMED_LABELS, entity
from kyc.graph.passage_search import read_passages
from kyc.models.lazy_embedder import LazyEmbedder
from kyc.progress import Progress
from kyc.schemas import Subject
from kyc.text import fold, listing, quoted
from kyc.tools.core.arguments import Arguments, Id, Refers
from kyc.tools.core.definition import tool
from kyc.tools.memories.records import CREATE, link, new_record
from kyc.tools.memory import StoredMemory, read_stored
from kyc.workspace.actor import Actor

SAME = "MATCH (m:Memory {kyc_mention: $passage, content: $content}) RETURN m.id AS id"
STAKES = """
MATCH (c:Company {id: $company})
RETURN EXISTS { ()-[:HAS_STAKE_IN]->(c) } AS has_owners, COLLECT {
  MATCH (o {id: $owner})-[r:HAS_STAKE_IN]->(c) WHERE NOT coalesce(r.ended, false) RETURN [toFloatOrNull(r.share)]
} AS shares
"""
_DENIES = re.compile(
    r"(?i)\b(?:not|never|no|neither|nor|den(?:y|ies|ied)|acquit\w+|cleared|dropped|dismissed)\b|n['’]t\b"
)
_PRONOUN = re.compile(r"\b(?:I|(?i:he|she|we|his|her|my|our|the (?:company|firm|customer|client)))\b")


class FactArguments(Arguments):
    passage_id: Id = Field(description="As search_documents gives it, such as FILE_3FA85F6457B2.2")
    quotation: str = Field(min_length=10, max_length=1000, description="Word for word from that passage")
    kind: Literal["role", "ownership", "allegation", "denial"]
    entity_id: Annotated[Id, Refers(*NAMED_LABELS)] = Field(description="Whom it is about")
    company_id: Annotated[Id | None, Refers(*NAMED_LABELS)] = Field(None, description="Of a role or an ownership")
    role: str | None = Field(None, max_length=80, description="In the quotation's own words")
    share: float | None = Field(None, gt=0, le=100, description="Percent, if the quotation gives it")
    valid_from: date | None = Field(None, description="If the quotation says since when")


class ProposedFact(StoredMemory):
    quotation: str
    contradictions: list[str]


@tool(
    "Record the facts in that document",
    "Store what the registry extract says about her share",
    writes="memory",
)
def propose_fact(
    arguments: FactArguments, graph: Graph, actor: Actor, embedder: LazyEmbedder, progress: Progress
) -> ProposedFact:
    """Store a role, an ownership, an allegation or a denial that a passage states, as a memory with its quotation.

    It changes no source data, and says where the document contradicts the record.
    """
    bring_links_up_to_date(graph, progress)
    passage_id = arguments.passage_id.strip().upper()
    passage = read_passages(graph, [passage_id]).get(passage_id)
    if not passage:
        raise NotFound(f"There is no passage {passage_id[:60]!r}. search_documents gives each one's id.")
    quotation = whole_sentences(passage["text"], arguments.quotation)
    if not quotation:
        raise Refused(f"Not stored: that quotation is not in {passage_id}. Give it word for word.")
    _check_against(quotation, arguments)
    party = _linked(graph, passage, arguments.entity_id)
    _check_names(party, passage, quotation)
    company = _linked(graph, passage, arguments.company_id).entity if arguments.company_id else None
    contradictions = _contradictions(graph, arguments, party.entity, company)

    page = f"page {passage['page']}" if passage["page"] else None
    source = ", ".join(filter(None, [quoted(party.document), page, passage["date"], passage_id]))
    content = f"Proposed from a document, and not verified: {_claim(arguments, party.entity, company)}. "
    content += " ".join([f"The source ({source}) says: {quoted(quotation)}", *contradictions])
    memory = new_record(actor, content, arguments.valid_from, [], embedder) | {"kyc_mention": passage_id}
    about: dict[str, list[str]] = {}
    for subject in filter(None, (party.entity, company)):
        about.setdefault(subject.label, []).append(subject.id)

    def write(run: Run) -> StoredMemory:
        if same := run(SAME, passage=passage_id, content=content):
            return read_stored(run, same[0]["id"])
        run(CREATE, memory=memory)
        link(run, memory["id"], about)
        return read_stored(run, memory["id"])

    stored = dict(graph.transact(write)) | {"warnings": contradictions}
    return ProposedFact(**stored, quotation=quotation, contradictions=contradictions)


def _check_against(quotation: str, fact: FactArguments) -> None:
    """Each part of the fact must stand in the quotation."""
    if fact.kind == "role" and not (fact.role and f" {fold(fact.role)} " in f" {fold(quotation)} "):
        raise Refused("Not stored: give the role in the quotation's own words.")
    if fact.kind == "ownership" and not fact.company_id:
        raise Refused("Not stored: an ownership needs the company's id.")
    if fact.share and fact.share not in percentages_in(quotation):
        raise Refused(f"Not stored: the quotation gives no share of {fact.share:g}%.")
    if fact.valid_from and all(str(fact.valid_from) not in written.readings for written in dates_in(quotation)):
        raise Refused(f"Not stored: the quotation doesn't give the date {fact.valid_from}.")
    if fact.kind in ("role", "ownership") and _DENIES.search(quotation):
        raise Refused("Not stored: the quotation denies something. If it denies this, propose it as a denial.")


def _linked(graph: Graph, passage: Row, given: str) -> Mention:
    subject = entity(graph, given, NAMED_LABELS)
    mention = next((one for one in mentions_within(graph, [passage["document"]]) if one.entity.id == subject.id), None)
    if not mention or not mention.is_link:
        raise Refused(f"Not stored: that document is not linked to {subject.title}. A person must confirm it first.")
    return mention


def _check_names(party: Mention, passage: Row, quotation: str) -> None:
    """The quotation has a word of their name, or else a pronoun, in a passage that names them."""
    words = set(fold(f"{party.entity.name} {party.written}").split()) - LEGAL_FORMS - FILLERS
    is_named = not words.isdisjoint(fold(quotation.replace("'s", "")).split())
    is_meant = _PRONOUN.search(quotation) and (passage["place"] in party.passages or not party.passages)
    if not (is_named or is_meant):
        raise Refused(
            f"Not stored: the quotation doesn't name {party.entity.title}. Quote the sentence that does, too."
        )


def _claim(fact: FactArguments, party: Subject, company: Subject | None) -> str:
    if fact.kind == "role":
        return f"{party.title} has the role {quoted(fact.role or '')}" + (f" at {company.title}" if company else "")
    if fact.kind == "ownership" and company:
        share = f"{fact.share:g}% of" if fact.share else "a stake in"
        return f"{party.title} holds {share} {company.title}"
    return f"{'an allegation' if fact.kind == 'allegation' else 'a denial'} concerns {party.title}"


def _contradictions(graph: Graph, fact: FactArguments, party: Subject, company: Subject | None) -> list[str]:
    if fact.kind != "ownership" or not company:
        return []
    for row in graph.read(STAKES, owner=party.id, company=company.id):
        shares = [share for (share,) in row["shares"] if share is not None]
        if row["has_owners"] and not row["shares"]:
            return [f"This contradicts the record, in which {party.title} has no direct stake in {company.title}."]
        if fact.share and shares and abs(sum(shares) - fact.share) >= 1:
            held = listing(f"{share:g}%" for share in shares)
            return [f"This contradicts the record, in which {party.title} holds {held} of {company.title}."]
    return []
