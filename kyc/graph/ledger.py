"""Slices of the payments, read into Python for the searches that Cypher can't prune."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from sys import intern
from typing import Any

from kyc.domain.money import NO_CURRENCY, RateHistory
from kyc.domain.payments import DAY, Payment, Transfer, millis
from kyc.graph.connection import Graph
from kyc.graph.timestamps import TIME, undated_warnings
from kyc.text import count

PAGE = 50_000
UNINDEXED_PAGE = 200_000  # each such page costs a scan of every payment

# Cypher that turns the transaction `t` into a Payment. Graphs that others built have no exact amounts.
PAYMENT = f"""t {{.id, .channel, .reference, .from_name, .to_name, timestamp: toString({TIME}),
  amount: coalesce(t.amount_exact, toString(t.amount)), currency: coalesce(t.currency, '{NO_CURRENCY}'),
  from_account: head([(t)<-[:FROM]-(source) | source.id]), to_account: head([(t)-[:TO]->(target) | target.id])}}"""

# Ids are matched with IN, not UNWIND: on a graph with no index, that is one scan instead of one for each id.
PAYMENTS = f"MATCH (t:Transaction) WHERE t.id IN $ids\nRETURN {PAYMENT} AS payment"

# Rows come back as one list because the driver's cost is per record.
_AFTER_TIME = "t.id, source.id, target.id, t.amount, t.currency, t.channel = 'cash'"
SENT = f"""
MATCH (source:Account) WHERE source.id IN $ids
MATCH (source)-[:FROM]->(t)
OPTIONAL MATCH (t)-[:TO]->(target)
RETURN source.id AS id, collect([({TIME}).epochMillis, {_AFTER_TIME}]) AS transfers
"""
RECEIVED = f"""
MATCH (target:Account) WHERE target.id IN $ids
MATCH (t)-[:TO]->(target)
OPTIONAL MATCH (source)-[:FROM]->(t)
RETURN target.id AS id, collect([({TIME}).epochMillis, {_AFTER_TIME}]) AS transfers
"""

# Where every time is a zoned DateTime, as in the product's own graphs, pages come from the index.
ALL_ZONED = """
MATCH (t:Transaction) WHERE t.timestamp > datetime('-9999-01-01')
WITH count(*) AS zoned
RETURN zoned = COUNT { (:Transaction) } AS all_zoned
"""
PAGE_END = """
MATCH (t:Transaction) WHERE t.timestamp > datetime($after)
RETURN toString(t.timestamp) AS time ORDER BY t.timestamp SKIP $page LIMIT 1
"""
BETWEEN = f"""
MATCH (t:Transaction) WHERE datetime($after) < t.timestamp <= datetime($until)
MATCH (source)-[:FROM]->(t)-[:TO]->(target) WHERE source <> target
RETURN collect([t.timestamp.epochMillis, {_AFTER_TIME}]) AS transfers
"""

# Elsewhere, one scan counts each day's payments, and a page is a run of days.
DAYS = f"""
MATCH (t:Transaction)
WITH t, toInteger(floor(({TIME}).epochMillis / {DAY}.0)) AS day
RETURN day, count(*) AS payments, collect(CASE WHEN day IS NULL THEN t.id END) AS undated ORDER BY day
"""
DURING = f"""
MATCH (t:Transaction)
WITH t, ({TIME}).epochMillis AS time WHERE $start <= time < $end
MATCH (source)-[:FROM]->(t)-[:TO]->(target) WHERE source <> target
RETURN collect([time, {_AFTER_TIME}]) AS transfers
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
        gaps = undated_warnings(len(self._undated))
        if self._without_amount:
            gaps.append(f"Left out: {count(len(self._without_amount), 'payment')} with no amount.")
        return gaps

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

    def pages(self) -> Iterator[list[Transfer]]:
        """Every transfer between two accounts, in time order, a page at a time."""
        if self.graph.read(ALL_ZONED)[0]["all_zoned"]:
            return self._indexed_pages()
        return self._scanned_pages()

    def _scanned_pages(self) -> Iterator[list[Transfer]]:
        days = self.graph.read(DAYS)
        self._undated.update(days[-1]["undated"])  # null sorts last
        dated = [row for row in days if row["day"] is not None]
        start = None
        held = 0
        for row in dated:
            if start is None:
                start = row["day"] * DAY
            held += row["payments"]
            if held >= UNINDEXED_PAGE or row is dated[-1]:
                end = (row["day"] + 1) * DAY
                yield self._transfers(self.graph.read(DURING, start=start, end=end)[0]["transfers"])
                start = end
                held = 0

    def _indexed_pages(self) -> Iterator[list[Transfer]]:
        """Neo4j reads one page ahead."""
        end = "9999-12-31T00:00Z"

        def page(after: str) -> tuple[str, list[list[Any]]]:
            until = next((row["time"] for row in self.graph.read(PAGE_END, after=after, page=PAGE)), end)
            return until, self.graph.read(BETWEEN, after=after, until=until)[0]["transfers"]

        until, rows = page("-9999-01-01T00:00Z")
        with ThreadPoolExecutor(1) as reader:
            while until != end:
                ahead = reader.submit(page, until)
                yield self._transfers(rows)
                until, rows = ahead.result()
        yield self._transfers(rows)

    def forget(self, keep: int) -> None:
        """Bound the memory of a sweep: past `keep` transfers, start afresh."""
        held = sum(sum(map(len, book.values())) for book in self._books.values())
        if held > keep:
            for book in self._books.values():
                book.clear()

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
        for time, id, source, target, amount, currency, cash in rows:
            if source == target:
                continue
            if time is None:
                self._undated.add(id)
            elif amount is None:
                self._without_amount.add(id)
            else:
                currency = intern(currency or NO_CURRENCY)
                rate = self.rates(currency).at(time)
                if rate is None:
                    usd = None
                elif rate == 1:
                    usd = amount  # the same object, which saves memory by the million
                else:
                    usd = amount * rate
                source, target = intern(source or ""), intern(target or "")
                transfers.append(Transfer(time, id, source, target, amount, currency, cash, usd))
        transfers.sort()
        return transfers
