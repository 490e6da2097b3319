"""Money in and out of a set of accounts, totalled exactly."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kyc.domain.money import Amount
from kyc.domain.payments import UNDATED

Period = Literal["day", "week", "month", "quarter", "year"]


class Movement(NamedTuple):
    """A payment as its account holder sees it."""

    id: str
    day: str | None
    direction: Literal["in", "out", "own"]
    other: str | None  # the account on the other side, or else its name in quotation marks
    amount: Decimal
    currency: str
    channel: str | None
    usd: Decimal | None

    @property
    def weight(self) -> Decimal:
        """For putting movements in order of size, and for nothing that is shown."""
        return self.usd or self.amount


class Totals(BaseModel):
    """For one group, in one currency."""

    group: str
    name: str | None = None
    currency: str
    amount_in: Amount = Decimal(0)
    amount_out: Amount = Decimal(0)
    transactions_in: int = 0
    transactions_out: int = 0


def totals_by(movements: Iterable[Movement], group: Callable[[Movement], str]) -> list[Totals]:
    groups: dict[tuple[str, str], list[Movement]] = defaultdict(list)
    for movement in movements:
        groups[group(movement), movement.currency].append(movement)
    totals = []
    for name, currency in sorted(groups):
        members = groups[name, currency]
        paid_in = [movement.amount for movement in members if movement.direction == "in"]
        paid_out = [movement.amount for movement in members if movement.direction == "out"]
        entry = Totals(
            group=name,
            currency=currency,
            amount_in=sum(paid_in, Decimal(0)),
            amount_out=sum(paid_out, Decimal(0)),
            transactions_in=len(paid_in),
            transactions_out=len(paid_out),
        )
        totals.append(entry)
    return totals


def totals_in_usd(movements: list[Movement]) -> Totals | None:
    """None unless every movement has a rate."""
    converted = []
    for movement in movements:
        if movement.usd is None:
            return None
        converted.append(movement._replace(amount=movement.usd, currency="USD"))
    if not converted:
        return None
    (totals,) = totals_by(converted, lambda movement: "all, at dated rates")
    totals.amount_in = round(totals.amount_in, 2)
    totals.amount_out = round(totals.amount_out, 2)
    return totals


def counterparties_by_volume(movements: Iterable[Movement]) -> list[str]:
    volumes: dict[str, Decimal] = defaultdict(Decimal)
    for movement in movements:
        if movement.other:
            volumes[movement.other] += movement.weight
    return sorted(volumes, key=lambda account: (-volumes[account], account))


def period_of(day: str | None, period: Period) -> str:
    """Such as 2025-03, 2025-W09 or 2025-Q1."""
    if not day:
        return UNDATED
    if period == "week":
        year, week, _ = date.fromisoformat(day).isocalendar()
        return f"{year}-W{week:02}"
    if period == "quarter":
        quarter = (int(day[5:7]) + 2) // 3
        return f"{day[:4]}-Q{quarter}"
    length = {"day": 10, "month": 7, "year": 4}[period]
    return day[:length]
