"""The leads that code follows from a work-up, for each part of a case."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any, NamedTuple

from kyc.domain.payments import Payment
from kyc.domain.query.parts import Condition, Measure, Query, equals
from kyc.schemas import Key
from kyc.tools.casework.assessment import flagged_counterparties
from kyc.tools.detect import Report
from kyc.tools.owners import Owner
from kyc.tools.work_up import WorkUp

PASSAGES = 10
WHERE_THE_CASH_WENT = "where the cash went"
FUNDING_DAYS = 30  # before cash was taken out
FINDINGS_TRACED = 2
PEOPLE_FOLLOWED = 3


class Lead(NamedTuple):
    why: str
    tool: str
    arguments: dict[str, Any]


class Start(NamedTuple):
    work: WorkUp
    flags: Sequence[str]  # those that the bank's data has


def money_flow(start: Start) -> Iterator[Lead]:
    if start.flags:
        yield Lead("flagged counterparties", "query_records", flagged_counterparties(start.work.entity, start.flags))
    yield from _cash_leads(start.work)
    yield from _money_leads(start.work)
    yield from _ring_leads(start.work)


def identity_and_ownership(start: Start) -> Iterator[Lead]:
    yield from _sharer_leads(start.work)
    yield from _owner_leads(start.work)


def documents_and_media(start: Start) -> Iterator[Lead]:
    work = start.work
    yield Lead("earlier findings", "recall_memories", {"entity_ids": [str(work.entity.key)]})
    if work.documents and work.documents.mentions:
        yield Lead("their documents", "search_documents", {"entity_ids": [str(work.entity.key)], "limit": PASSAGES})
    if work.documents and (owners := [f"{owner.label}:{owner.id}" for owner in _owners(work)]):
        yield Lead("their owners' documents", "search_documents", {"entity_ids": owners, "limit": PASSAGES})


def review(start: Start) -> Iterator[Lead]:
    yield Lead("an innocent explanation", "weigh_alert", {"entity_id": str(start.work.entity.key)})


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
            why, way, days = WHERE_THE_CASH_WENT, "out", (first, last + span)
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
    findings = sorted(findings, key=lambda finding: not finding.is_conduct_of(work.entity))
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


def _owners(work: WorkUp) -> list[Owner]:
    owners = work.ownership.owners if work.ownership else []
    return [owner for owner in owners if owner.beneficial or owner.control][:PEOPLE_FOLLOWED]


def _owner_leads(work: WorkUp) -> Iterator[Lead]:
    for owner in _owners(work) if work.screening else ():
        yield Lead("an owner's screening", "screen_name", {"name": owner.id})
