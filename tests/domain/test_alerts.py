import random

import pytest

from kyc.domain.cases import Case, new_step
from kyc.domain.detection.findings import Finding
from kyc.domain.parties import Party
from kyc.domain.triage.alerts import Chance, ranked
from kyc.domain.triage.grounds import LiveHit, Sweep, group
from kyc.domain.triage.reconciling import reconcile
from kyc.domain.triage.records import OPEN
from kyc.errors import Refused
from kyc.schemas import Key, Subject

CUSTOMER, ACCOUNT, COMPANY = Key("Customer", "17"), Key("Account", "17"), Key("Company", "17")


def finding(subject, kind="ring", strength=50, payments=()):
    is_customer = subject.label == "Customer"
    return Finding(
        id=f"{kind}-{strength}",
        kind=kind,
        description="",
        strength=strength,
        principal_accounts=["A" if is_customer else subject.id],
        principal_customers=[subject.id] if is_customer else [],
        account_ids=[],
        transaction_ids=payments,
    )


def hit(subject, standing="open", id="X1"):
    return LiveHit(subject, Party(id=subject.id), id, f"print of {id}", standing)


def case(subject, status="closed", new_activity=False, settled_hits=()):
    return Case(
        id="CASE_1",
        subject=Subject(id=subject.id, label=subject.label),
        status=status,
        outcome="explained" if status == "closed" else None,
        steps=[new_step("Ana", status, "a reason")],
        new_activity=new_activity,
        settled_hits=settled_hits,
    )


def grounds(findings=(), hits=(), sanctioned=()):
    customers = {id: Party(id=id) for one in findings for id in one.principal_customers}
    found = Sweep(findings=findings, customers=customers, hubs=[], notes=[], gaps=[], blind_spots=[])
    return group(found, sanctioned, hits), found.context


def queue(findings=(), hits=(), cases=(), sanctioned=(), chances=None):
    grouped, context = grounds(findings, hits, sanctioned)
    alerts = ranked(grouped, context, chances or {})
    records = reconcile(alerts, grouped, [], cases).current
    return [alert for alert in alerts if records[alert.key].status in OPEN]


def record_after(stored, findings, hits=()):
    grouped, context = grounds(findings, hits)
    return reconcile(ranked(grouped, context, {}), grouped, stored, []).current[CUSTOMER]


def subjects(alerts):
    return [alert.subject().key for alert in alerts]


def test_a_score_is_the_sum_of_its_stated_parts():
    findings = [finding(CUSTOMER, "ring", 80), *(finding(CUSTOMER, "fan_in", 60 - n) for n in range(7))]
    party = Party(id="17", sanctioned=True, is_pep=True)
    hits = [hit(CUSTOMER, "doubtful")._replace(party=party), hit(CUSTOMER, "supported", "X2")._replace(party=party)]
    (alert,) = queue(findings, hits)
    assert alert.reasons == [
        "ring +80",
        "fan_in +10",
        "6 further findings +15",
        "supported sanctions hit X2 +100",
        "sanctioned +40",
        "PEP +10",
    ]
    assert (alert.score, alert.hit_ids, len(alert.finding_ids)) == (255, ["X1", "X2"], 8)


def test_a_sanctioned_customer_is_an_alert():
    sanctioned = [Party(id="9", sanctioned=True)]
    assert [alert.score for alert in queue([finding(CUSTOMER, strength=30)], sanctioned=sanctioned)] == [40, 30]


def test_a_customer_an_account_and_a_company_with_one_id_are_three_alerts():
    alerts = queue([finding(CUSTOMER), finding(ACCOUNT)], [hit(COMPANY)])
    assert subjects(alerts) == [COMPANY, CUSTOMER, ACCOUNT]
    assert [alert.hit_ids for alert in alerts] == [["X1"], [], []] and len({alert.id for alert in alerts}) == 3


def test_a_closed_case_quiets_only_its_own_subject():
    findings = [finding(CUSTOMER), finding(ACCOUNT)]
    assert subjects(queue(findings, cases=[case(ACCOUNT)])) == [CUSTOMER]
    assert subjects(queue(findings, cases=[case(CUSTOMER)])) == [ACCOUNT]
    assert subjects(queue(findings, [hit(CUSTOMER)], [case(ACCOUNT)])) == [CUSTOMER]


def test_a_case_of_an_earlier_release_covers_nothing_that_may_have_come_after_it():
    findings, settled = [finding(CUSTOMER)], case(CUSTOMER, settled_hits=["print of X1"])
    assert queue(findings, [hit(CUSTOMER)], [settled]) == []
    assert queue(findings, [hit(CUSTOMER, id="X2")], [settled])
    assert queue(findings, cases=[case(CUSTOMER, new_activity=True)])
    assert queue(findings, cases=[case(CUSTOMER, "open"), settled])


def test_a_sanction_that_comes_after_the_decision_brings_an_alert_back():
    findings, settled = [finding(CUSTOMER)], case(CUSTOMER, settled_hits=["print of X1"])
    flagged = [Party(id="17", sanctioned=True)]
    assert queue(findings, [hit(CUSTOMER, "confirmed")], [settled])
    assert queue(findings, cases=[settled], sanctioned=flagged)
    settled.settled_sanctions = ["print of X1", "flag"]
    assert queue(findings, [hit(CUSTOMER, "confirmed")], [settled]) == []
    assert queue(findings, cases=[settled], sanctioned=flagged) == []


def test_a_decision_covers_exactly_what_was_known_when_it_was_made():
    chance = random.Random(1)
    for _ in range(200):
        record, decided = None, set()
        for _ in range(6):
            payments = chance.sample("abcd", chance.randint(1, 3))
            entries = chance.sample("XY", chance.randint(0, 1))
            findings, hits = [finding(CUSTOMER, payments=payments)], [hit(CUSTOMER, id=id) for id in entries]
            was_closed = record and record.status == "closed"
            record = record_after([record] if record else [], findings, hits)
            assert (record.status == "closed") == bool(was_closed and {*payments, *entries} <= decided)
            if record.status == "new" and chance.random() < 0.6:
                record = record.closed("Ana", "explained", "why", grounds(findings, hits)[0][CUSTOMER].marks)
                decided |= {*payments, *entries}


def test_an_alert_whose_grounds_go_is_withdrawn_and_returns_to_its_owner():
    taken = record_after([], [finding(CUSTOMER)]).taken("Ana")
    withdrawn = record_after([taken], [])
    back = record_after([withdrawn], [finding(CUSTOMER)])
    assert (withdrawn.status, back.status, back.owner, back.id) == ("withdrawn", "taken", "Ana", taken.id)


def test_what_comes_while_approval_is_pending_is_not_covered():
    proposed = record_after([], [finding(CUSTOMER, payments=["a"])]).proposed("Ana", "explained", "why", {"payment a"})
    later = [finding(CUSTOMER, payments=["a", "b"])]
    with pytest.raises(Refused, match="someone else must approve"):
        proposed.approved(" ana", "")
    approved = record_after([proposed], later).approved("Ben", "")
    assert (approved.status, record_after([approved], later).status) == ("closed", "new")


def test_the_learned_order_moves_no_sanctions_hit_and_drops_nobody():
    first, second = Key("Customer", "1"), Key("Customer", "2")
    findings = [finding(first, strength=90), finding(second, strength=41), finding(CUSTOMER, strength=40)]
    shares = {first: 0.1, second: 0.9, CUSTOMER: 0}
    chances = {str(key): Chance(share=share, because=[]) for key, share in shares.items()}
    assert subjects(queue(findings, [hit(CUSTOMER)])) == [CUSTOMER, first, second]
    assert subjects(queue(findings, [hit(CUSTOMER)], chances=chances)) == [CUSTOMER, second, first]
