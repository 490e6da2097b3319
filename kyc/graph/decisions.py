"""What other systems and people have said of a subject: imported alerts and outcomes, and the team's own decisions."""

from typing import NamedTuple

from kyc.domain.parties import Party
from kyc.domain.triage.grounds import Extent, ImportedAlert
from kyc.domain.triage.order import Decision
from kyc.graph.cases import all_cases
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY
from kyc.graph.ledger import Ledger
from kyc.schemas import Key, Subject

# A record about an account is about its holders, whoever they are by now.
_ABOUT = f"""
  x.customer_id AS customer_id, x.account_id AS account_id,
  COLLECT {{
    MATCH (c:Customer {{id: x.customer_id}}) RETURN {PARTY} AS party
    UNION MATCH (c:Customer)-[:OWNS]->(:Account {{id: x.account_id}}) WHERE x.customer_id IS NULL
    RETURN {PARTY} AS party
  }} AS parties"""
IMPORTED_ALERTS = f"""
MATCH (x:KycImportedAlert) WHERE x.customer_id IS NOT NULL OR x.account_id IS NOT NULL
RETURN x.id AS id, x.raised_on AS raised_on, x.rule AS rule,
  coalesce(split(x.transaction_ids, ';'), []) AS payments,{_ABOUT}
ORDER BY raised_on, id
"""
IMPORTED_OUTCOMES = f"""
MATCH (x:KycOutcome) WHERE x.outcome IS NOT NULL
  AND ($ids IS NULL OR x.customer_id IN $ids OR x.account_id IN $ids)
RETURN coalesce(x.date, '') AS time, x.outcome AS outcome,{_ABOUT}
"""
CLOSED_ALERTS = """
MATCH (a:KycAlert {status: 'closed'}) WHERE a.case_id IS NULL AND ($ids IS NULL OR a.subject_id IN $ids)
RETURN a.closed_at AS time, a.outcome AS outcome, a.label AS label, a.subject_id AS id
"""
ALERTED_ELSEWHERE = """
MATCH (x:KycImportedAlert) WHERE x.customer_id = $customer OR (x.customer_id IS NULL AND x.account_id IN $accounts)
RETURN x.id AS id, x.rule AS rule, coalesce(split(x.transaction_ids, ';'), []) AS payments ORDER BY id
"""


class AlertedElsewhere(NamedTuple):
    id: str
    rule: str | None
    payments: list[str]


def alerted_elsewhere(graph: Graph, subject: Subject, accounts: list[str]) -> list[AlertedElsewhere]:
    customer = subject.id if subject.label == "Customer" else None
    return [AlertedElsewhere(**row) for row in graph.read(ALERTED_ELSEWHERE, customer=customer, accounts=accounts)]


def _subjects(row: Row) -> list[tuple[Key, Party | None]]:
    if row["parties"]:
        return [(Key("Customer", party["id"]), Party(**party)) for party in row["parties"]]
    if row["customer_id"]:
        return [(Key("Customer", row["customer_id"]), Party(id=row["customer_id"]))]
    return [(Key("Account", row["account_id"]), None)]


def imported_alerts(graph: Graph) -> list[ImportedAlert]:
    rows = graph.read(IMPORTED_ALERTS)
    payments = Ledger(graph).payments(id for row in rows for id in row["payments"]) if rows else {}
    alerts = []
    for row in rows:
        extent = Extent()
        own = [payments[id] for id in row["payments"] if id in payments]
        if own and len(own) == len(row["payments"]):
            extent = Extent(first_day=min(one.day for one in own), last_day=max(one.day for one in own))
            if len({one.currency for one in own}) == 1:
                extent.amount, extent.currency = float(sum(one.amount for one in own)), own[0].currency
        said = {"id": row["id"], "raised_on": row["raised_on"], "rule": row["rule"]}
        alerts += [ImportedAlert(subject=key, party=party, **said, **dict(extent)) for key, party in _subjects(row)]
    return alerts


def decisions(graph: Graph, ids: list[str] | None = None) -> list[Decision]:
    """On the customers and accounts with these ids, or on all."""
    found = []
    for row in graph.read(IMPORTED_OUTCOMES, ids=ids):
        found += [Decision(row["time"], key, row["outcome"]) for key, _ in _subjects(row)]
    for row in graph.read(CLOSED_ALERTS, ids=ids):
        found.append(Decision(row["time"], Key(row["label"], row["id"]), row["outcome"]))
    for case in all_cases(graph):
        if case.outcome and (ids is None or case.subject.id in ids):
            found.append(Decision(case.steps[-1].time, case.subject.key, case.outcome))
    return found
