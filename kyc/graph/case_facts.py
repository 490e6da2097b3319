"""What a case's documents need beyond the work-up: every payment whole, addresses in parts, and the alert."""

from pydantic import BaseModel

from kyc.domain.payments import Entry
from kyc.graph.connection import Graph, Row
from kyc.graph.ledger import PAYMENT, Ledger
from kyc.schemas import Key

_ENTRIES = f"""
RETURN collect([{PAYMENT}, {{branch: toStringOrNull(t.branch),
  from_country: toStringOrNull(t.from_country), to_country: toStringOrNull(t.to_country)}}]) AS rows
"""
OF_ACCOUNTS = f"""
MATCH (a:Account)-[:FROM|TO]-(t:Transaction) WHERE a.id IN $ids AND t.amount IS NOT NULL
WITH DISTINCT t {_ENTRIES}
"""
BY_ID = f"MATCH (t:Transaction) WHERE t.id IN $ids AND t.amount IS NOT NULL {_ENTRIES}"
ADDRESSES = """
MATCH (:Customer {id: $id})-[:LIVES_AT]->(a)
RETURN toString(coalesce(a.value, a.name, a.id)) AS text, toStringOrNull(a.city) AS city,
  toStringOrNull(a.state) AS state, toStringOrNull(coalesce(a.zip, a.postcode)) AS zip,
  toStringOrNull(a.country) AS country
ORDER BY a.id
"""
SHARERS = """
MATCH (c:Customer) WHERE c.id IN $ids
RETURN c.id AS id, toStringOrNull(c.birth_date) AS birth_date,
  [(c)-[:LIVES_AT]->(a) | toString(coalesce(a.value, a.name, a.id))] AS addresses,
  [(c)-[:OWNS]->(a:Account) | a.id] AS accounts
ORDER BY id
"""
# Only zoned times, which the index can order. A graph with others has no known end.
LATEST = """
MATCH (t:Transaction) WHERE t.timestamp > datetime('-9999-01-01')
RETURN t.timestamp.epochMillis AS time ORDER BY t.timestamp DESC LIMIT 1
"""
ALERT = """
MATCH (a:KycAlert {label: $label, subject_id: $id}) WHERE NOT a.is_past AND a.status <> 'withdrawn'
RETURN a.id AS id, a.rule AS rule, a.raised_on AS raised_on
"""


class Address(BaseModel):
    text: str
    city: str | None = None
    state: str | None = None
    zip: str | None = None
    country: str | None = None


class Sharer(BaseModel):
    """Another customer with the subject's identity details."""

    id: str
    birth_date: str | None
    addresses: list[str]
    accounts: list[str]


class RaisedAlert(BaseModel):
    id: str
    rule: str
    raised_on: str


def entries_of(graph: Graph, accounts: list[str], further_ids: set[str]) -> list[Entry]:
    """The payments of these accounts, and those with these ids, in time order."""
    rows = graph.read(OF_ACCOUNTS, ids=accounts)[0]["rows"]
    missing = further_ids - {payment["id"] for payment, _ in rows}
    if missing:
        rows += graph.read(BY_ID, ids=list(missing))[0]["rows"]
    ledger = Ledger(graph)
    return sorted((_priced(ledger, payment | places) for payment, places in rows), key=lambda entry: entry.order)


def _priced(ledger: Ledger, row: Row) -> Entry:
    entry = Entry(**row)
    if entry.currency == "USD":
        entry.usd = entry.amount
    elif entry.timestamp:
        rate = ledger.rates(entry.currency).exact(int(entry.order[0]))
        entry.usd = None if rate is None else entry.amount * rate
    return entry


def addresses_of(graph: Graph, customer: str) -> list[Address]:
    return [Address(**row) for row in graph.read(ADDRESSES, id=customer)]


def sharers(graph: Graph, customers: list[str]) -> list[Sharer]:
    return [Sharer(**row) for row in graph.read(SHARERS, ids=customers)]


def data_end(graph: Graph) -> int | None:
    return next((row["time"] for row in graph.read(LATEST)), None)


def alert_on(graph: Graph, subject: Key) -> RaisedAlert | None:
    return next((RaisedAlert(**row) for row in graph.read(ALERT, label=subject.label, id=subject.id)), None)
