"""The small phrases from which documents are worded."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from typing import TypeVar

from kyc.domain.money import by_currency
from kyc.domain.payments import DAY, UNDATED, Entry, Payment
from kyc.domain.screening.countries import country_code
from kyc.text import count, listing

K = TypeVar("K", bound=Hashable)
P = TypeVar("P", bound=Payment)

GAP = "[to be completed:"
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
FLAGS = {
    "sanctioned": "marked as sanctioned in the institution's records",
    "watchlisted": "on the institution's internal watchlist",
    "PEP": "recorded as a politically exposed person (PEP)",
}


def gap(what: str) -> str:
    return f"{GAP} {what}]"


def total(payments: Iterable[Payment]) -> str:
    """One sum for each currency."""
    return listing(map(str, by_currency((payment.amount, payment.currency) for payment in payments)), 200)


def flow(payments: Sequence[Payment], noun: str = "payment") -> str:
    """ "3 payments totalling 70.00 USD"."""
    if len(payments) == 1:
        return f"one {noun} of {total(payments)}"
    return f"{count(len(payments), noun)} totalling {total(payments)}"


def days_of(payments: Iterable[Payment]) -> list[str]:
    return sorted({payment.day for payment in payments if payment.timestamp})


def span(payments: Iterable[Payment]) -> str:
    days = days_of(payments)
    if len(days) > 1:
        return f"from {days[0]} to {days[-1]}"
    return f"on {days[0] if days else UNDATED}"


def dollars(amount: float) -> str:
    """A threshold."""
    return f"${amount:,.2f}".removesuffix(".00")


def weight(payments: Iterable[Entry]) -> Decimal:
    return sum((payment.weight for payment in payments), Decimal(0))


def grouped(payments: Iterable[P], key: Callable[[P], K]) -> dict[K, list[P]]:
    """In the order met."""
    groups = defaultdict(list)
    for payment in payments:
        groups[key(payment)].append(payment)
    return dict(groups)


def largest_first(groups: Iterable[list[Entry]]) -> list[list[Entry]]:
    return sorted(groups, key=lambda group: -weight(group))


def month_of(payment: Payment) -> str:
    return payment.day[:7] if payment.timestamp else "undated"


def month_name(month: str) -> str:
    """ "2025-10" as "October 2025"."""
    year, _, number = month.partition("-")
    return f"{_MONTHS[int(number) - 1]} {year}" if number else month


def day_at(time: float) -> str:
    return str(date(1970, 1, 1) + timedelta(days=time // DAY))


def country_name(text: str) -> str:
    from babel import Locale

    name: str = Locale("en").territories.get(country_code(text) or "", text)
    return name


def stopped(text: str) -> str:
    return text if text.rstrip("”").endswith((".", "?", "!")) else f"{text}."
