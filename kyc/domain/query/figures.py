"""From Cypher's tallies to figures. Currencies are joined only at dated rates, and only if every amount has one."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from pydantic import BaseModel

from kyc.domain.money import NO_CURRENCY, Amount, Money, money, plain
from kyc.domain.query.parts import Function, Measure
from kyc.text import listing

Tally = dict[str, Any]  # a row of `Compiler.tallies`
CENT = Decimal("0.01")


class Figure(BaseModel):
    function: Function
    field: str | None = None
    value: int | Amount | str | None = None  # unless it is money
    amounts: list[Money] = []  # one for each currency
    usd: Amount | None = None  # at dated rates
    lacking: int = 0  # records without the field

    @property
    def is_mixed(self) -> bool:
        return len(self.amounts) > 1

    @property
    def is_in_usd(self) -> bool:
        return self.field == "amount_usd" and self.function != "distinct"

    def size(self, in_usd: bool) -> Decimal | str | None:
        """What it is compared by. None if it can't be."""
        if self.amounts:
            return self.usd if in_usd else self.amounts[0].amount
        return Decimal(self.value) if isinstance(self.value, int) else self.value

    def __str__(self) -> str:
        if self.is_mixed and self.usd is not None:
            return f"{money(self.usd, 'USD')} at dated rates ({listing(map(str, self.amounts))})"
        if self.amounts:
            return listing(map(str, self.amounts))
        if self.is_in_usd and isinstance(self.value, int | Decimal):
            return money(Decimal(self.value), "USD")
        if isinstance(self.value, int | Decimal):
            return f"{Decimal(plain(Decimal(self.value))):,f}"
        return self.value or "not recorded"


@dataclass
class Group:
    key: tuple[Any, ...] = ()
    records: int = 0
    own_moves: int = 0
    figures: dict[tuple[str, str | None], Figure] = field(default_factory=dict)

    def figure(self, measure: Measure) -> Figure:
        if measure.function == "count":
            return Figure(function="count", value=self.records)
        found = self.figures.get((measure.function, measure.field))
        if found:
            return found
        is_additive = measure.function in ("sum", "net", "distinct")
        return Figure(function=measure.function, field=measure.field, value=0 if is_additive else None)

    def take(self, tallies: list[Tally], measures: list[Measure], is_money: bool) -> None:
        """Take in what one statement says of this group."""
        self.records = sum(tally["records"] for tally in tallies)
        self.own_moves = sum(tally.get("own_moves", 0) for tally in tallies)
        if not self.records:
            return
        for place, measure in enumerate(measures):
            figure = _of_money(measure, tallies) if is_money else _of_other(measure, tallies[0], place)
            self.figures[measure.function, measure.field] = figure


def rounded(value: Decimal | float) -> Decimal:
    return Decimal(str(value)).quantize(CENT, ROUND_HALF_UP)


def need_rates(figures: list[Figure]) -> bool:
    """Whether these can be compared only in USD."""
    return len({amount.currency for figure in figures for amount in figure.amounts}) > 1


def _of_other(measure: Measure, tally: Tally, place: int) -> Figure:
    known = tally[f"known{place}"]
    value = tally[f"value{place}"]
    if not known and measure.function != "distinct":
        value = None
    elif isinstance(value, float):
        value = rounded(value)
    elif not isinstance(value, int):
        value = str(value)
    return Figure(function=measure.function, field=measure.field, value=value, lacking=tally["records"] - known)


def _of_money(measure: Measure, tallies: list[Tally]) -> Figure:
    lacking = sum(tally["records"] - tally["known"] for tally in tallies)
    tallies = [tally for tally in tallies if tally["known"]]
    by_currency = defaultdict(list)
    for tally in tallies:
        by_currency[tally["currency"] or NO_CURRENCY].append(tally)
    amounts = [
        Money(amount=_exact(measure.function, own), currency=currency) for currency, own in sorted(by_currency.items())
    ]
    figure = Figure(function=measure.function, field=measure.field, amounts=amounts, lacking=lacking)
    if list(by_currency) == ["USD"]:
        figure.usd = amounts[0].amount
    elif tallies and all(tally.get("converted") == tally["known"] for tally in tallies):
        figure.usd = _in_usd(measure.function, tallies)
    return figure


def _sign(tally: Tally) -> int:
    return {"in": 1, "out": -1, "own": 0}[tally["direction"]]


def _amounts(tally: Tally, aggregate: str) -> list[Decimal]:
    amounts = [Decimal(text) for text in tally.get("odd", [])]
    if tally[f"cents_{aggregate}"] is not None:
        amounts.append(Decimal(tally[f"cents_{aggregate}"]) / 100)
    return amounts


def _exact(function: Function, tallies: list[Tally]) -> Decimal:
    """Of one currency."""
    if function == "median":
        return Decimal(str(round(tallies[0]["median"], 8)))
    if function == "smallest":
        return min(amount for tally in tallies for amount in _amounts(tally, "min"))
    if function == "largest":
        return max(amount for tally in tallies for amount in _amounts(tally, "max"))
    total = Decimal(0)
    for tally in tallies:
        sign = _sign(tally) if function == "net" else 1
        total += sign * sum(_amounts(tally, "sum"))
    if function != "average":
        return total
    average = total / sum(tally["known"] for tally in tallies)
    return rounded(average) if average >= 1 else round(average, 8)


def _in_usd(function: Function, tallies: list[Tally]) -> Decimal | None:
    if function == "median":
        return None
    if function == "smallest":
        return rounded(min(tally["usd_min"] for tally in tallies))
    if function == "largest":
        return rounded(max(tally["usd_max"] for tally in tallies))
    if function == "net":
        return rounded(sum(_sign(tally) * tally["usd_sum"] for tally in tallies))
    total = sum(tally["usd_sum"] for tally in tallies)
    if function == "average":
        total /= sum(tally["known"] for tally in tallies)
    return rounded(total)
