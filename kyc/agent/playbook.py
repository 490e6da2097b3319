"""`/investigate`: the leads that code follows from a work-up, whichever model is in use."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from kyc.agent.inquiry import Inquiry
from kyc.domain.payments import Payment
from kyc.domain.query.parts import Condition, Measure, Query, equals
from kyc.errors import KycError
from kyc.schemas import Key
from kyc.text import count
from kyc.tools import all_tools
from kyc.tools.casework.assessment import FLAGS, assess, flagged_counterparties, is_principal
from kyc.tools.detect import Report
from kyc.tools.queries.resolving import load_catalogue
from kyc.tools.work_up import WorkUp
from kyc.workspace.kept import Kept

MAX_LEADS = 14
FUNDING_DAYS = 30  # before cash was taken out
FINDINGS_TRACED = 2
PEOPLE_FOLLOWED = 3


class Lead(NamedTuple):
    why: str
    tool: str
    arguments: dict[str, Any]


def leads(work: WorkUp, flags: Sequence[str]) -> Iterator[Lead]:
    yield Lead("earlier findings", "recall_memories", {"entity_ids": [str(work.entity.key)]})
    if flags:
        yield Lead("flagged counterparties", "query_records", flagged_counterparties(work.entity, flags))
    yield from _cash_leads(work)
    yield from _money_leads(work)
    yield from _ring_leads(work)
    yield from _sharer_leads(work)
    yield from _owner_leads(work)


def _findings(work: WorkUp, kind: str) -> list[Report]:
    return [finding for finding in (work.patterns.findings if work.patterns else []) if finding.kind == kind]


def _cash_leads(work: WorkUp) -> Iterator[Lead]:
    """Who paid in before the cash was taken out, or who was paid after it came in."""
    for finding in _findings(work, "structuring")[:FINDINGS_TRACED]:
        if not (finding.first_day and finding.last_day):
            continue
        first, last = date.fromisoformat(finding.first_day), date.fromisoformat(finding.last_day)
        span = timedelta(days=FUNDING_DAYS)
        if finding.transactions[0].from_account in finding.principal_accounts:
            why, way, days = "where the cash came from", "in", (first - span, last)
        else:
            why, way, days = "where the cash went", "out", (first, last + span)
        where = [equals("direction", way), Condition(field="date", op="between", value=list(map(str, days)))]
        measures = [Measure(function="sum", field="amount")]
        query = Query(
            subject="transactions", of=str(work.entity.key), where=where, group_by=["counterparty"], measures=measures
        )
        yield Lead(why, "query_records", query.written())


def _ring_leads(work: WorkUp) -> Iterator[Lead]:
    members = [party for finding in _findings(work, "ring") for party in finding.customers]
    flagged_first = sorted(members, key=lambda party: not party.flags)
    ids = dict.fromkeys(party.id for party in flagged_first if Key("Customer", party.id) != work.entity.key)
    for id in list(ids)[:PEOPLE_FOLLOWED]:
        yield Lead("another in the ring", "detect_patterns", {"entity_id": f"Customer:{id}"})


def _money_leads(work: WorkUp) -> Iterator[Lead]:
    own = {account.id for account in work.profile.accounts} if work.profile else {work.entity.id}
    for payments in _payments_to_trace(work):
        received = [payment for payment in payments if payment.to_account in own]
        sent = [payment for payment in payments if payment.from_account in own]
        if received:
            yield _trace_largest("source of funds", received, "backward")
        if sent:
            yield _trace_largest("where it went", sent, "forward")


def _payments_to_trace(work: WorkUp) -> list[list[Payment]]:
    """Those of each of the first findings, the subject's own first; or without findings, the subject's activity."""
    findings = work.patterns.findings if work.patterns else []
    findings = sorted(findings, key=lambda finding: not is_principal(finding, work.entity))
    groups = [finding.transactions for finding in findings if finding.transactions]
    if groups:
        return groups[:FINDINGS_TRACED]
    return [work.activity.transactions] if work.activity else []


def _trace_largest(why: str, payments: list[Payment], direction: str) -> Lead:
    largest = max(payments, key=lambda payment: payment.amount)
    return Lead(why, "trace_funds", {"transaction_id": largest.id, "direction": direction, "max_branches": 25})


def _sharer_leads(work: WorkUp) -> Iterator[Lead]:
    if not work.shared_identifiers:
        return
    sharers = []
    for holder in work.shared_identifiers.customers:
        for identifier in holder.shared:
            sharers += identifier.shared_with
    flagged_first = sorted(sharers, key=lambda party: not party.flags)
    ids = list(dict.fromkeys(party.id for party in flagged_first))
    for id in ids[:PEOPLE_FOLLOWED]:
        yield Lead("someone with a shared identifier", "detect_patterns", {"entity_id": f"Customer:{id}"})


def _owner_leads(work: WorkUp) -> Iterator[Lead]:
    if not work.ownership or not work.screening:
        return
    owners = [owner for owner in work.ownership.owners if owner.beneficial or owner.control]
    for owner in owners[:PEOPLE_FOLLOWED]:
        yield Lead("an owner's screening", "screen_name", {"name": owner.id})


def investigate(inquiry: Inquiry, subject: str, follow_further: Callable[[str], None]) -> str:
    tools = all_tools()
    first = inquiry.run(tools["work_up"], {"entity_id": subject})
    if not first.ok:
        return inquiry.headlines()
    work = WorkUp.model_validate(first.result)
    inquiry.following_leads = True
    workspace = inquiry.workspace
    profile = load_catalogue(workspace.graph, Kept(workspace.graph, workspace.folder)).profile
    flags = [flag for flag in FLAGS if flag in profile.properties.get("Customer", {})]
    found = list(leads(work, flags))
    plan = found[:MAX_LEADS]
    with inquiry.workspace.progress.task(f"Following {count(len(plan), 'lead')}"):
        for lead in plan:
            inquiry.run(tools[lead.tool], lead.arguments)
    try:
        follow_further(inquiry.headlines())
    except KycError as error:  # the playbook's findings stand without the model
        inquiry.notices.append(f"The model followed no further lead. {error}")
    assessment = assess(work.entity, [item.model_dump(mode="json") for item in inquiry.turn.evidence])
    if not flags:
        assessment.unknown.append("Whether any counterparty is flagged: the data holds no flags.")
    if len(found) > len(plan):
        assessment.unknown.append(f"{len(found) - len(plan)} further leads were past the limit.")
    if any(lead.why == "where the cash went" for lead in plan):
        assessment.unknown.append("Where the deposited cash came from: no record shows it, so ask the customer.")
    return assessment.text(work.entity)
