"""The movements on a set of accounts."""

from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from kyc.domain.activity import Movement
from kyc.domain.money import NO_CURRENCY
from kyc.graph.connection import Graph
from kyc.graph.entities import owners_of
from kyc.graph.ledger import Ledger
from kyc.graph.timestamps import TIME, undated_warnings
from kyc.schemas import known_name
from kyc.text import count, listing, quoted

# A day is the day in the transaction's own time zone, as a statement would show it.
# A payment that lacks what a filter asks about passes it here, so that it can be counted as left out.
MOVEMENTS = f"""
MATCH (a:Account)-[:FROM|TO]-(t:Transaction) WHERE a.id IN $accounts
WITH DISTINCT t
WITH t, {TIME} AS time
WHERE coalesce(date(time) >= $since, true) AND coalesce(date(time) <= $until, true)
  AND coalesce(t.currency = $currency, true) AND coalesce(toLower(t.channel) = toLower($channel), true)
OPTIONAL MATCH (source)-[:FROM]->(t)
OPTIONAL MATCH (t)-[:TO]->(target)
RETURN collect([t.id, time.epochMillis, toString(date(time)), source.id, target.id,
  coalesce(t.amount_exact, toString(t.amount)), t.currency, t.channel, t.from_name, t.to_name]) AS rows
"""
ACCOUNT_NAMES = "MATCH (a:Account) WHERE a.id IN $ids RETURN a.id AS id, a.name AS name"


class Filters(NamedTuple):
    since: date | None
    until: date | None
    currency: str | None
    channel: str | None


def read_movements(ledger: Ledger, accounts: list[str], filters: Filters) -> tuple[list[Movement], list[str]]:
    """The movements, and what must be said of those on which a filter couldn't be tried."""
    own = set(accounts)
    movements = []
    undated = 0
    lacking = {"amount": 0, "currency": 0, "channel": 0}
    rows = ledger.graph.read(MOVEMENTS, accounts=accounts, **filters._asdict())[0]["rows"]
    for id, time, day, source, target, written, currency, channel, from_name, to_name in rows:
        if time is None and (filters.since or filters.until):
            undated += 1
        elif written is None:
            lacking["amount"] += 1
        elif currency is None and filters.currency:
            lacking["currency"] += 1
        elif channel is None and filters.channel:
            lacking["channel"] += 1
        else:
            amount = Decimal(written)
            currency = currency or NO_CURRENCY
            usd = amount if currency == "USD" else _converted(ledger, amount, currency, time)
            direction = _direction(source in own, target in own)
            other, name = (source, from_name) if direction == "in" else (target, to_name)
            if name and not other and channel != "cash":
                other = quoted(name)
            movements.append(Movement(id, day, direction, other, amount, currency, channel, usd))
    gaps = undated_warnings(undated)
    for fact, payments in lacking.items():
        if payments:
            gaps.append(f"Left out: {count(payments, 'payment')} whose {fact} is not recorded.")
    return movements, gaps


def _direction(is_from_own: bool, is_to_own: bool) -> Literal["in", "out", "own"]:
    if not is_from_own:
        return "in"
    return "own" if is_to_own else "out"


def _converted(ledger: Ledger, amount: Decimal, currency: str, time: int | None) -> Decimal | None:
    if time is None:
        return None
    rate = ledger.rates(currency).exact(time)
    return None if rate is None else amount * rate


def account_names(graph: Graph, accounts: list[str]) -> dict[str, str | None]:
    """Each account's holders with their flags, or else the name that the account itself has."""
    names = {row["id"]: known_name(row["id"], row["name"]) for row in graph.read(ACCOUNT_NAMES, ids=accounts)}
    for account, owners in owners_of(graph, accounts).items():
        names[account] = listing(", ".join([owner.name or owner.id, *owner.flags]) for owner in owners)
    return names
