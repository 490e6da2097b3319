"""A search of the media as an action: shown, agreed to, sent, kept as documents, and recorded however it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import anyio

from kyc.data.documents import pdf, web_page
from kyc.data.documents.links import bring_links_up_to_date
from kyc.data.documents.reading import finished
from kyc.data.documents.storing import DocumentImport
from kyc.data.loads import one_load_at_a_time
from kyc.data.media.fetching import NotFetched, public_page
from kyc.data.media.services import MOST_RESULTS, Result, Service, chosen_service, queries_for
from kyc.domain.documents.figures import dates_in, only_day
from kyc.domain.documents.names import Named, NameIndex
from kyc.domain.documents.passages import Document, Section
from kyc.domain.documents.text import Text, forms_of
from kyc.domain.screening.words import LEGAL_FORMS
from kyc.errors import Refused
from kyc.graph.documents import MediaSearch, add_media_search
from kyc.graph.on_file import on_file
from kyc.graph.state import prepare
from kyc.schemas import Subject, known_name
from kyc.text import count, listing
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right

LONGEST_ADDRESS = 2000
LONGEST_PAGE = 200_000  # characters; a longer page is a list or a book, and its excerpt is kept instead


@dataclass
class _Harvest:
    results: dict[str, Result] = field(default_factory=dict)  # by address
    pages: dict[str, Document | str] = field(default_factory=dict)  # or why it wasn't read
    problems: list[str] = field(default_factory=list)


def what_leaves(service: Service, subjects: Sequence[Subject]) -> str:
    first, *others = subjects
    lines = [f"These searches go to {service.name} at {service.host}, which may pass them on to other engines:"]
    lines += [f"  {query}" for query in queries_for(first.name or "")]
    if others:
        lines.append(f"And the same for: {listing((one.name or '' for one in others), len(others))}.")
    return "\n".join([*lines, "Then the pages found are fetched, so their sites see this machine's address."])


def agree_to_send(workspace: Workspace, actor: Actor, subjects: Sequence[Subject], is_agreed: bool) -> Service:
    """Raises unless the person says yes, or has said so with a flag."""
    service = chosen_service(workspace.settings)
    for subject in subjects:
        if not known_name(subject.id, subject.name):
            raise Refused(f"{subject.id} has no name to search for, so nothing was sent.")
    shown = what_leaves(service, subjects)
    with workspace.perform(actor, Action("media", Right.LOAD, {"question": shown, "with_yes": is_agreed})) as record:
        workspace.progress.say(shown)
        if not (is_agreed or record.actor.confirm("Send them?")):
            raise Refused("Nothing was sent. Without a terminal, add --yes.")
    return service


def search_media(workspace: Workspace, actor: Actor, service: Service, subject: Subject) -> MediaSearch:
    """A failure is returned and stored too, so that the subject's file says "not checked"."""
    graph, queries = workspace.graph, queries_for(subject.name or "")
    asked = {"subject": str(subject.key), "service": service.name, "host": service.host, "sent": queries}
    with workspace.perform(actor, Action("media", Right.LOAD, asked, writes=True)) as record:
        harvest = _Harvest()
        with workspace.progress.task(f"Searching the media for {subject.name}"):
            anyio.run(_gather, service, queries, harvest)
        record.update(pages=list(harvest.results))
        documents = _naming(on_file(graph, [subject.key])[subject.key].party, harvest)
        with one_load_at_a_time(workspace):
            prepare(graph)
            job = DocumentImport(graph, workspace.embedder, actor.user, f"news of {subject.id}")
            job.add(documents, origin="web")
            job.finish()
        bring_links_up_to_date(graph, workspace.progress)
        search = MediaSearch(
            key=str(subject.key),
            time=datetime.now(UTC).isoformat(),
            by=actor.user,
            service=service.name,
            status="complete" if not harvest.problems else "partial" if harvest.results else "failed",
            problem=" ".join(dict.fromkeys(harvest.problems)),
            documents=[document.id for document in documents],
        )
        add_media_search(graph, search)
        record.update(status="failed" if search.status == "failed" else "ok", answer=search.model_dump())
    return search


async def _gather(service: Service, queries: list[str], harvest: _Harvest) -> None:
    for place, query in enumerate(queries):
        if place and service.name == "brave":
            await anyio.sleep(1)  # its smallest plan takes one request a second
        try:
            reply = await service.search(query)
        except NotFetched as error:
            harvest.problems.append(f"The service at {service.host} {error}.")
            break
        if reply.unresponsive_engines:
            harvest.problems.append(f"{count(len(reply.unresponsive_engines), 'engine')} of the service didn't answer.")
        for result in reply.results[:MOST_RESULTS]:
            if result.url and len(result.url) <= LONGEST_ADDRESS:
                harvest.results.setdefault(result.url, result)

    async def fetch(address: str) -> None:
        harvest.pages[address] = await _page(address, service.seconds)

    async with anyio.create_task_group() as group:
        for address in harvest.results:
            group.start_soon(fetch, address)


async def _page(address: str, seconds: float) -> Document | str:
    try:
        fetched = await public_page(address, seconds)
    except NotFetched as error:
        return str(error)
    try:
        if fetched.content.startswith(b"%PDF-"):
            page = finished(pdf.read(address, fetched.content))
        else:
            page = finished(web_page.read(address, fetched.content, fetched.charset))
    except Refused:
        return "has no text that can be read"
    return "is too long" if sum(len(section.text) for section in page.sections) > LONGEST_PAGE else page


def _naming(party: Named, harvest: _Harvest) -> list[Document]:
    """Each result that has the name: its page, or else the service's excerpt, as behind a paywall."""
    names = NameIndex([party])
    words = {form for form in forms_of(party.name) if form not in LEGAL_FORMS and len(form) > 2}

    def has_the_name(document: Document) -> bool:
        return any(names.sightings(Text(document.passages)))

    documents = []
    for address, result in harvest.results.items():
        page = harvest.pages[address]
        day = next(map(only_day, dates_in(result.published or "")), None)
        if isinstance(page, Document) and has_the_name(page):
            documents.append(Document(address, page.title, page.date or day, page.sections, page.gaps))
            continue
        text = f"{result.title or ''}\n\n{result.excerpt or ''}"[:LONGEST_PAGE]
        why = page if isinstance(page, str) else "doesn't show the name"
        gap = f"Of {address}, only the service's excerpt was kept: the page {why}."
        excerpt = Document(address, result.title or "", day, [Section(text)], [gap])
        if has_the_name(excerpt):
            documents.append(finished(excerpt))
        elif isinstance(page, str) and (not result.excerpt or words.intersection(forms_of(text))):
            harvest.problems.append(f"{address} may be about them, and wasn't read: the page {page}.")
    return documents
