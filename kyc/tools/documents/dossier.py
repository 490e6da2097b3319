"""What the documents hold on one subject, and how far the media were searched."""

from collections.abc import Iterator

from kyc.data.documents.links import bring_links_up_to_date
from kyc.data.documents.storing import unfinished_imports
from kyc.domain.documents.mentions import Mention, one_for_each_document
from kyc.graph.connection import Graph
from kyc.graph.documents import MediaSearch, latest_media_searches, mentions_of
from kyc.graph.entities import accounts_of
from kyc.progress import Progress
from kyc.schemas import Block, Key, Result, Subject, Tree
from kyc.text import count, listing

MOST_LISTED = 50


class Dossier(Result):
    entity: Subject
    mentions: list[Mention]  # one for each document, the most telling first
    media_search: MediaSearch | None  # the latest

    @property
    def links(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.is_link]

    @property
    def candidates(self) -> list[Mention]:
        return [mention for mention in self.mentions if not mention.is_link]

    def headline(self) -> str:
        who = self.entity.title
        if not self.mentions:
            return f"No imported document names {who}."
        text = f"Linked to {who}: {count(len(self.links), 'document')}"
        if adverse := sum(mention.is_adverse for mention in self.links):
            text += f", {adverse:,} with adverse words"
        if unread := sum(mention.bearing == "unread" for mention in self.links):
            text += f", {unread:,} for a person to read"
        if self.candidates:
            text += f". Unconfirmed, and perhaps about a namesake: {len(self.candidates):,}"
        return f"{text}."

    def details(self) -> list[str]:
        return [line for mention in self.mentions for line in _lines(mention)] + self.searched()

    def searched(self) -> list[str]:
        search = self.media_search
        if not search or search.status == "failed":
            return []
        when = f"on {search.time[:10]}, through {search.service}"
        results = count(len(search.documents), "result")
        return [f"The media were searched for {self.entity.title} {when}: {results} had the name."]

    def alarms(self) -> list[str]:
        return [line for mention in self.links if mention.is_adverse for line in mention.wording()]

    def view(self) -> list[Block]:
        lines = self.details()
        return [Tree("Documents", lines)] if lines else []


def _lines(mention: Mention) -> Iterator[str]:
    yield mention.identity()
    yield from mention.wording()
    yield from mention.conflicts()


def media_gap(search: MediaSearch | None) -> str | None:
    """What goes under "not checked", if the last search was no whole one."""
    if not search:
        return None
    if search.status == "failed":
        return f"Adverse media: the search on {search.time[:10]} failed. {search.problem}"
    return f"Adverse media, in part. {search.problem}" if search.status == "partial" else None


def with_accounts(graph: Graph, subject: Subject) -> list[Key]:
    """A document that gives a customer's account number concerns the customer."""
    accounts = accounts_of(graph, subject) if subject.label == "Customer" else []
    return [subject.key, *(Key("Account", id) for id in accounts)]


def partial_imports(graph: Graph) -> list[str]:
    with graph.recording():
        files = [past.file for past in unfinished_imports(graph)]
    if not files:
        return []
    return [f"The documents are partial: the import of {listing(files)} is incomplete. Run it again to finish."]


def dossier_on(graph: Graph, progress: Progress, subject: Subject) -> Dossier | None:
    """None if there is no document at all, and the media were never searched for them."""
    state = bring_links_up_to_date(graph, progress)
    if not state.document_nodes:
        return None
    search = latest_media_searches(graph, [subject.key]).get(str(subject.key))
    if not (state.documents or search):
        return None
    mentions = one_for_each_document(mentions_of(graph, with_accounts(graph, subject)))
    warnings = partial_imports(graph)
    if len(mentions) > MOST_LISTED:
        warnings.append(f"Of {len(mentions):,} documents that name {subject.title}, {MOST_LISTED} were looked at.")
    return Dossier(
        entity=subject,
        mentions=mentions[:MOST_LISTED],
        media_search=search,
        total=len(mentions),
        warnings=warnings,
        coverage=f"Looked in {count(state.documents, 'imported document')}.",
    )
