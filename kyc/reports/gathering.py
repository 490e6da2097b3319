"""Reading a case, and the bank's data about its subject, into a file."""

from datetime import UTC, datetime

from kyc.errors import Refused
from kyc.graph.cases import evidence_of, facts_at_closing, notes_on_subject
from kyc.graph.partial import watching_loads
from kyc.reports.case_file import CaseFile
from kyc.reports.changes import changes_between
from kyc.reports.leads import connected
from kyc.schemas import Key
from kyc.tools.case_map import CaseArguments, get_case
from kyc.tools.casework.facts import facts_around, unpacked
from kyc.tools.core.calling import call_tool
from kyc.tools.core.supplies import Caller
from kyc.tools.work_up import WorkUp, work_up
from kyc.workspace import Workspace
from kyc.workspace.actions import Record
from kyc.workspace.institution import load_institution


def gather_file(workspace: Workspace, record: Record, named: str | None) -> CaseFile:
    graph = workspace.graph
    institution = load_institution(workspace.folder.home)
    with watching_loads(graph) as watch:
        shown = get_case.function(CaseArguments(case_id=named), graph, workspace.active_case)
        case = shown.case
        items = evidence_of(graph, case.id)
        subject = {"entity_id": str(case.subject.key)}
        fresh = call_tool(workspace, Caller(record.actor), work_up, subject, len(items) + 1, gather=False)
        record.update(tool_calls=[fresh.evidence])
        if not isinstance(fresh.result, WorkUp):
            raise Refused(f"No report was written. {fresh.evidence.headline}")
        now = facts_around(graph, fresh.result)
        # The work-up leads to the subject's counterparties and sharers, so searches on them belong to the case.
        latest = fresh.evidence.model_dump(mode="json")
        own = {case.subject.key, *(Key("Account", id) for id in now.accounts)}
        leads = [item for item in connected(graph, own, [*items, latest]) if item is not latest]
    kept = facts_at_closing(graph, case.id) if case.status == "closed" else None
    then = unpacked(kept) if kept else None
    changes = changes_between(then, now) if then else []
    if case.status == "closed" and case.new_activity and not then:
        changes.append("The subject's payments have changed since the decision.")
    on_subject = notes_on_subject(graph, case.id)
    return CaseFile(
        case=case,
        facts=then or now,
        is_as_decided=then is not None,
        changes=changes,
        notes=[memory for memory in shown.memories if memory.id in on_subject],
        leads=leads,
        strangers=len(items) - len(leads),
        gaps=watch.gaps,
        institution=institution,
        author=record.actor.user,
        today=datetime.now(UTC).date().isoformat(),
    )
