"""Reading the whole bank into a snapshot, or only some days' payments."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

from kyc.domain.payments import DAY, millis
from kyc.domain.snapshot.columns import Arrays, Glossary
from kyc.domain.snapshot.register import Register
from kyc.graph.connection import Graph
from kyc.graph.ledger import transfer_row
from kyc.graph.records import DECLARED, country_levels, declared_of, start_of_day
from kyc.graph.timestamps import DAY_NUMBER, TIME

PAGE = 20_000
UNINDEXED_PAGE = 200_000  # each such page costs a scan of every payment
READERS = 2

Rows = list[list[Any]]

# Where every time is a zoned DateTime, as in the product's own graphs, pages come from the index.
ALL_ZONED = """
MATCH (t:Transaction) WHERE t.timestamp > datetime('-9999-01-01')
WITH count(*) AS zoned
RETURN zoned = COUNT { (:Transaction) } AS all_zoned
"""
PAGE_END = """
MATCH (t:Transaction) WHERE t.timestamp >= datetime({epochMillis: $start})
RETURN t.timestamp.epochMillis AS time ORDER BY t.timestamp SKIP $page LIMIT 1
"""
_ENDS = "OPTIONAL MATCH (source)-[:FROM]->(t) OPTIONAL MATCH (t)-[:TO]->(target)"
BETWEEN = f"""
MATCH (t:Transaction) WHERE datetime({{epochMillis: $start}}) <= t.timestamp < datetime({{epochMillis: $end}})
WITH t, t.timestamp AS time
{_ENDS}
RETURN collect({transfer_row("time")}) AS transfers
"""

# Elsewhere, one scan counts each day's payments, and a page is a run of days.
DAYS = f"""
MATCH (t:Transaction)
WITH {DAY_NUMBER} AS day
RETURN day, count(*) AS payments ORDER BY day
"""
DURING = f"""
MATCH (t:Transaction)
WITH t, {TIME} AS time WHERE $start <= time.epochMillis < $end
{_ENDS}
RETURN collect({transfer_row("time")}) AS transfers
"""

CUSTOMERS = f"""
MATCH (c:Customer)
RETURN collect([c.id, c.name, c.is_pep, c.on_watchlist, c.sanctioned, {DECLARED}]) AS customers
"""
HOLDERS = "MATCH (c:Customer)-[:OWNS]->(a:Account) RETURN collect([a.id, c.id]) AS pairs"
OPENED = "MATCH (a:Account) WHERE a.opened_on IS NOT NULL RETURN collect([a.id, toStringOrNull(a.opened_on)]) AS pairs"
RATES = "MATCH (r:Rate) RETURN r.currency AS currency, r.date AS date, coalesce(r.rate_exact, toString(r.rate)) AS rate"

EARLIEST, LATEST = millis(date(1, 1, 1)) - DAY, millis(date(9999, 12, 31)) + 2 * DAY
_AMOUNT = 4


class Span(NamedTuple):
    start: int
    end: int  # the first moment that is not in it


class Page(NamedTuple):
    span: Span
    arrays: Arrays
    without_amount: int


class PageReader:
    """Neo4j reads the next pages while Python takes in the last."""

    def __init__(self, graph: Graph, glossary: Glossary) -> None:
        self._graph = graph
        self._glossary = glossary
        self.undated = 0

    def everything(self, start: int = EARLIEST) -> Iterator[Page]:
        if self._graph.read(ALL_ZONED)[0]["all_zoned"]:
            return self._pages(BETWEEN, self._indexed_spans([Span(start, LATEST)]))
        return self._pages(DURING, self._scanned_spans(start))

    def days(self, days: Iterable[int]) -> Iterator[Page]:
        """Only payments whose time is a zoned DateTime."""
        spans: list[Span] = []
        for day in sorted(days):
            start = spans.pop().start if spans and spans[-1].end == day * DAY else day * DAY
            spans.append(Span(start, (day + 1) * DAY))
        return self._pages(BETWEEN, self._indexed_spans(spans))

    def _indexed_spans(self, spans: list[Span]) -> Iterator[Span]:
        for start, end in spans:
            while end - start > DAY:
                found = self._graph.read(PAGE_END, start=start, page=PAGE)
                if not found or found[0]["time"] + 1 >= end:
                    break
                yield Span(start, found[0]["time"] + 1)
                start = found[0]["time"] + 1
            yield Span(start, end)

    def _scanned_spans(self, start: int) -> Iterator[Span]:
        held = 0
        for row in self._graph.read(DAYS):
            if row["day"] is None:
                self.undated = row["payments"]
                continue
            held += row["payments"]
            end = (row["day"] + 1) * DAY
            if held >= UNINDEXED_PAGE and end > start:
                yield Span(start, end)
                start, held = end, 0
        yield Span(start, LATEST)

    def _pages(self, query: str, spans: Iterator[Span]) -> Iterator[Page]:
        ahead: deque[tuple[Span, Future[Any]]] = deque()
        with ThreadPoolExecutor(READERS) as readers:
            for span in spans:
                read: Callable[[], Any] = partial(self._graph.read, query, start=span.start, end=span.end)
                ahead.append((span, readers.submit(copy_context().run, read)))
                if len(ahead) > READERS:
                    yield self._page(*ahead.popleft())
            while ahead:
                yield self._page(*ahead.popleft())

    def _page(self, span: Span, reading: Future[Any]) -> Page:
        rows: Rows = reading.result()[0]["transfers"]
        usable = [row for row in rows if row[_AMOUNT] is not None]
        page = Page(span, self._glossary.encode(usable), len(rows) - len(usable))
        rows.clear()  # the driver's objects hold it in a cycle, which is seldom collected
        return page


def read_register(graph: Graph) -> Register:
    register = Register(country_levels=country_levels(graph))
    for id, name, is_pep, on_watchlist, sanctioned, *declared in graph.read(CUSTOMERS)[0]["customers"]:
        register.customers[id] = (name, bool(is_pep), bool(on_watchlist), bool(sanctioned), *declared_of(*declared))
    for account, holder in sorted(graph.read(HOLDERS)[0]["pairs"]):
        if holder in register.customers:  # else a load is adding them
            register.holders.setdefault(account, []).append(holder)
    for account, text in graph.read(OPENED)[0]["pairs"]:
        opened = start_of_day(text)
        if opened is not None:
            register.opened[account] = opened
    for row in sorted(graph.read(RATES), key=lambda row: str(row["date"])):
        register.rates.setdefault(row["currency"], []).append(
            (millis(date.fromisoformat(row["date"])), Decimal(row["rate"]))
        )
    return register
