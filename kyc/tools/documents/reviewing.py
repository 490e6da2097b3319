"""What a person does with documents: listing and reading them, settling a candidate, removing one."""

from typing import Any

from kyc.data.documents.links import bring_links_up_to_date
from kyc.data.loads import one_load_at_a_time
from kyc.domain.cases import MAX_REASON_CHARACTERS
from kyc.domain.documents.mentions import BEARINGS, Mention, Verdict
from kyc.domain.triage.records import require_reason
from kyc.errors import NotFound
from kyc.graph import documents as stored
from kyc.graph.connection import Run
from kyc.graph.entities import NAMED_LABELS, find_entity
from kyc.schemas import Block, Reply, Table, Tree
from kyc.text import count, listing, quoted
from kyc.tools.memories.records import CREATE, link, new_record
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right

MOST_LISTED = 50
_SAYS: dict[Verdict, str] = {
    "confirmed": "is about {}",
    "rejected": "is not about {}",
    "adverse": "is about {}, and is adverse",
    "harmless": "is about {}, and is harmless",
}


class DocumentWork:
    """No tool offers these steps to a model."""

    def __init__(self, workspace: Workspace, actor: Actor) -> None:
        self._workspace = workspace
        self._graph = workspace.graph
        self._actor = actor

    def latest(self, limit: int = MOST_LISTED) -> Reply:
        with self._workspace.perform(self._actor, Action("document", Right.READ, {"question": "list"})):
            total = bring_links_up_to_date(self._graph, self._workspace.progress).documents
            documents = stored.latest_documents(self._graph, limit)
            mentions = stored.mentions_within(self._graph, [document.id for document in documents])
        rows = []
        for document in documents:
            linked = [one.entity.id for one in mentions if one.document_id == document.id and one.is_link]
            rows.append((document.id, document.name, document.date or "", listing(linked, 3)))
        answer = f"There {'is' if total == 1 else 'are'} {count(total, 'document')}."
        if total > len(documents):
            answer += f" These are the {len(documents):,} that were imported last."
        more = {"documents": [document.model_dump() for document in documents], "total": total}
        return Reply(answer, [Table(("Id", "Document", "Date", "Linked to"), rows)], more)

    def show(self, named: str) -> Reply:
        with self._workspace.perform(self._actor, Action("document", Right.READ, {"question": f"show {named}"})):
            bring_links_up_to_date(self._graph, self._workspace.progress)
            document = stored.find_document(self._graph, named)
            passages = stored.passages_of(self._graph, [document.id])[document.id]
            mentions = [one for one in stored.mentions_within(self._graph, [document.id]) if one.verdict != "rejected"]
        view: list[Block] = []
        for passage in passages:
            page = f", page {passage.page}" if passage.page else ""
            view.append(Tree(f"{document.id}.{passage.place}{page}", [passage.text]))
        lines = [line for one in mentions for line in (one.identity(), *one.conflicts())]
        view.append(Tree("Whom it names", lines or ["Nobody on the bank's books."]))
        dated = f"dated {document.date}" if document.date else "undated"
        source = f"imported by {document.imported_by} on {document.imported_at[:10]}"
        answer = " ".join([f"{quoted(document.name)} ({document.id}) is {dated}, and was {source}.", *document.gaps])
        parts = {"passages": [passage._asdict() for passage in passages], "mentions": _as_json(mentions)}
        return Reply(answer, view, {"document": document.model_dump(), **parts})

    def candidates(self, limit: int = MOST_LISTED) -> Reply:
        with self._workspace.perform(self._actor, Action("document", Right.READ, {"question": "candidates"})):
            bring_links_up_to_date(self._graph, self._workspace.progress)
            waiting = [
                mention for mention in stored.mentions_of(self._graph, None) if not (mention.is_link or mention.verdict)
            ]
        waiting.sort(key=lambda mention: BEARINGS.index(mention.bearing))
        view: list[Block] = [
            Tree(f"{mention.document_id} {mention.entity.id}", [mention.identity(), *mention.wording()])
            for mention in waiting[:limit]
        ]
        answer = "No candidate is waiting."
        if waiting:
            answer = (
                f"Shown: {len(view):,} of {count(len(waiting), 'candidate')}, those with adverse words first. "
                "Settle one with `kyc document confirm|reject DOCUMENT CUSTOMER REASON`."
            )
        return Reply(answer, view, {"candidates": _as_json(waiting[:limit]), "total": len(waiting)})

    def give_verdict(self, verdict: Verdict, named: str, party: str, reason: str) -> Reply:
        require_reason(reason)
        asked = {"verdict": f"{verdict} {party} in {named}", "reason": reason}
        with self._workspace.perform(self._actor, Action("review", Right.DECIDE, asked, writes=True)) as record:
            bring_links_up_to_date(self._graph, self._workspace.progress)
            document = stored.find_document(self._graph, named)
            subject = find_entity(self._graph, party, (*NAMED_LABELS, "Account"))
            if all(one.entity.key != subject.key for one in stored.mentions_within(self._graph, [document.id])):
                raise NotFound(
                    f"{quoted(document.name)} doesn't name {subject.title}. "
                    f"To file it under them, import it again with --about {subject.id}."
                )
            finding = f"The document {quoted(document.name)} {_SAYS[verdict].format(subject.title)}"
            content = f"{finding}: {reason[:MAX_REASON_CHARACTERS]}"
            memory = new_record(self._actor, content, None, [], self._workspace.embedder)
            memory |= {"kyc_mention": stored.mention_id(document.id, subject.key), "kyc_verdict": verdict}

            def write(run: Run) -> None:
                run(CREATE, memory=memory)
                link(run, memory["id"], {subject.label: [subject.id]})

            self._graph.transact(write)
            record.update(answer=finding, subject=str(subject.key))
        return Reply(f"{finding}. This is kept as the memory {memory['id']}.", more={"memory_id": memory["id"]})

    def remove(self, named: str) -> Reply:
        action = Action("document", Right.LOAD, {"question": f"remove {named}"}, writes=True)
        with one_load_at_a_time(self._workspace), self._workspace.perform(self._actor, action) as record:
            document = stored.find_document(self._graph, named)
            stored.delete_documents(self._graph, [document.id])
            answer = f"Removed {quoted(document.name)} ({document.id}). Notes and cases keep what they quoted of it."
            record.update(answer=answer)
        return Reply(answer)


def _as_json(mentions: list[Mention]) -> list[dict[str, Any]]:
    return [mention.model_dump() | {"is_link": mention.is_link, "bearing": mention.bearing} for mention in mentions]
