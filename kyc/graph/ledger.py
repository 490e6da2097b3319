"""Slices of the payments, read into Python for the searches that Cypher can't prune."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Any

from kyc.domain.money import NO_CURRENCY, RateHistory
from kyc.domain.payments import Payment, Transfer, millis
from kyc.graph.connection import Graph
from kyc.graph.timestamps import TIME, undated_warnings
from kyc.text import count

# Cypher that turns the transaction `t` into a Payment. Graphs that others built have no exact amounts.
PAYMENT = f"""t {{.id, .channel, .reference, .from_name, .to_name, timestamp: toString({TIME}),
  amount: coalesce(t.amount_exact, toString(t.amount)), currency: coalesce(t.currency, '{NO_CURRENCY}'),
  from_account: head([(t)<-[:FROM]-(source) | source.id]), to_account: head([(t)-[:TO]->(target) | target.id])}}"""

# Ids are matched with IN, not UNWIND: on a graph with no index, that is one scan instead of one for each id.
PAYMENTS = f"MATCH (t:Transaction) WHERE t.id IN $ids\nRETURN {PAYMENT} AS payment"


def transfer_row(time: str) -> str:
    """Cypher for a list in the order of `Transfer`'s fields. `usd` is left for Python to fill in."""
    texts = ", ".join(f"coalesce(toStringOrNull(t.{name}), '')" for name in ("branch", "from_country", "to_country"))
    return f"""[{time}.epochMillis, t.id, coalesce(source.id, ''), coalesce(target.id, ''), t.amount,
  coalesce(t.currency, '{NO_CURRENCY}'), t.channel = 'cash', null, {texts}, {time}.offsetSeconds * 1000]"""


# Rows come back as one list because the driver's cost is per record.
SENT = f"""
MATCH (source:Account) WHERE source.id IN $ids
MATCH (source)-[:FROM]->(t)
OPTIONAL MATCH (t)-[:TO]->(target)
WITH source, t, target, {TIME} AS time
RETURN source.id AS id, collect({transfer_row("time")}) AS transfers
"""
RECEIVED = f"""
MATCH (target:Account) WHERE target.id IN $ids
MATCH (t)-[:TO]->(target)
OPTIONAL MATCH (source)-[:FROM]->(t)
WITH source, t, target, {TIME} AS time
RETURN target.id AS id, collect({transfer_row("time")}) AS transfers
"""

# A comparison holds only within one type, so each branch can use the index if there is one.
EARLIEST = f"""
CALL () {{
  MATCH (t:Transaction) WHERE t.timestamp > datetime('-9999-01-01')
  RETURN t ORDER BY t.timestamp LIMIT 1
  UNION ALL
  MATCH (t:Transaction) WHERE t.timestamp > '' RETURN t
  UNION ALL
  MATCH (t:Transaction) WHERE t.timestamp > localdatetime('-9999-01-01') RETURN t
  UNION ALL
  MATCH (t:Transaction) WHERE t.timestamp > date('-9999-01-01') RETURN t
}}
WITH {TIME} AS moment WHERE moment IS NOT NULL
RETURN moment.epochMillis AS time ORDER BY time LIMIT 1
"""
RATES = "MATCH (r:Rate {currency: $currency}) RETURN r.date AS date, coalesce(r.rate_exact, toString(r.rate)) AS rate"


def data_start(graph: Graph) -> int:
    return next((row["time"] for row in graph.read(EARLIEST)), 0)


def gaps_of(undated: int, without_amount: int) -> list[str]:
    gaps = undated_warnings(undated)
    if without_amount:
        gaps.append(f"Left out: {count(without_amount, 'payment')} with no amount.")
    return gaps


class Ledger:
    """Reads accounts' payments as they are asked for, and keeps them for the length of one tool call."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._rates = {"USD": RateHistory([(-(2**62), Decimal(1))])}
        self._books: dict[str, dict[str, list[Transfer]]] = {SENT: {}, RECEIVED: {}}
        self._undated: set[str] = set()
        self._without_amount: set[str] = set()

    @property
    def gaps(self) -> list[str]:
        """What a result must say of the payments that were met so far and could not be used."""
        return gaps_of(len(self._undated), len(self._without_amount))

    def rates(self, currency: str) -> RateHistory:
        if currency not in self._rates:
            rows = self.graph.read(RATES, currency=currency)
            self._rates[currency] = RateHistory(
                (millis(date.fromisoformat(r["date"])), Decimal(r["rate"])) for r in rows
            )
        return self._rates[currency]

    def sent(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]:
        """Each account's payments out, in time order, without those to itself."""
        return self._read(SENT, accounts)

    def received(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]:
        return self._read(RECEIVED, accounts)

    def payments(self, ids: Iterable[str]) -> dict[str, Payment]:
        rows = self.graph.read(PAYMENTS, ids=list(set(ids)))
        return {row["payment"]["id"]: Payment(**row["payment"]) for row in rows}

    def _read(self, query: str, accounts: Iterable[str]) -> dict[str, list[Transfer]]:
        book = self._books[query]
        wanted = list(accounts)
        missing = [account for account in dict.fromkeys(wanted) if account not in book]
        if missing:
            rows = self.graph.read(query, ids=missing)
            book.update({account: [] for account in missing})
            book.update({row["id"]: self._transfers(row["transfers"]) for row in rows})
        return {account: book[account] for account in wanted}

    def _transfers(self, rows: list[list[Any]]) -> list[Transfer]:
        transfers = []
        for time, id, source, target, amount, currency, cash, _, *rest in rows:
            if source == target:
                continue
            if time is None:
                self._undated.add(id)
            elif amount is None:
                self._without_amount.add(id)
            else:
                rate = self.rates(currency).at(time)
                usd = None if rate is None else amount * rate
                transfers.append(Transfer(time, id, source, target, amount, currency, cash, usd, *rest))
        transfers.sort()
        return transfers
