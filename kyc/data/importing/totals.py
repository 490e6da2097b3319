"""The sums by which a user can tell that their payments were read rightly."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from kyc.text import listing


class Totals:
    def __init__(self) -> None:
        self._sums: dict[str, Decimal] = defaultdict(Decimal)
        self._first = date.max
        self._last = date.min

    def __bool__(self) -> bool:
        return bool(self._sums)

    def add(self, day: date, amount: Decimal, currency: str) -> None:
        self._sums[currency] += amount
        self._first = min(self._first, day)
        self._last = max(self._last, day)

    @property
    def span(self) -> tuple[date, date]:
        return self._first, self._last

    def __str__(self) -> str:
        return listing((f"{total:,f} {currency}" for currency, total in sorted(self._sums.items())), 5)
