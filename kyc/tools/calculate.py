"""Arithmetic on values that statements hold, so that a model never works out a figure itself."""

import re
from collections import Counter
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from kyc.domain.currencies import CODES
from kyc.domain.money import Amount, money, plain
from kyc.errors import Refused
from kyc.schemas import Result
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments
from kyc.tools.core.definition import tool
from kyc.tools.core.statements import find_statements
from kyc.tools.core.supplies import Earlier

Operation = Literal["sum", "average", "difference", "share", "ratio", "span"]
DATE = "date"
CENTS = Decimal("0.01")

# Digits in an id, a citation or someone's quoted words are no figures of ours.
_NO_FIGURE = re.compile(r"“[^”]*”|\[[\d.]+\]")
_VALUE = re.compile(
    r"(?<![\w.,/:-])(?:(?P<date>\d{4}-\d\d-\d\d)(?![\d-])"
    r"|(?P<number>-?\d+(?:,\d{3})*(?:\.\d+)?)(?![\w/:-]|[.,]\d)(?P<unit>%| [A-Z]{3}\b)?)"
)


class Cited(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    statement: str = Field(max_length=20, description="Its number, such as 3.2")
    value: str = Field(max_length=60, description="An amount, count, percentage or date, as it stands there")


class CalculationArguments(Arguments):
    operation: Operation
    values: Annotated[list[Cited], Field(min_length=2, max_length=100)]


class Value(NamedTuple):
    number: Decimal  # of a date, its ordinal
    unit: str  # a currency, "%", DATE, or "" for a count

    def __str__(self) -> str:
        if self.unit == DATE:
            return str(date.fromordinal(int(self.number)))
        if self.unit in CODES:
            return money(self.number, self.unit)
        return f"{Decimal(plain(self.number)):,f}{self.unit}"


class Calculation(Result):
    operation: Operation
    value: Amount
    unit: str
    sentence: str
    sources: list[str]  # the numbers of the statements

    def headline(self) -> str:
        return self.sentence


@tool("Add up the amounts in 3.2 and 4.1", "How many days lie between the dates in 2.4 and 2.9?", needs="nothing")
def calculate(arguments: CalculationArguments, earlier: Earlier) -> Calculation:
    """Work out a sum, average, difference, share, ratio or span of days from values in earlier statements.

    difference: the first less the second. share: the first as a percentage of the second. span: between two dates.
    """
    numbers = [cited.statement.strip("[]") for cited in arguments.values]
    texts = {statement.number: statement.text for statement in find_statements(earlier.evidence, numbers)}
    values = []
    for cited, number in zip(arguments.values, numbers, strict=True):
        values.append(_find(cited.value, number, texts[number]))
    for (number, value), times in Counter(zip(numbers, values, strict=True)).items():
        if times > _values_in(texts[number]).count(value):
            raise Refused(f"{value} is cited more often than it stands in [{number}].")
    _check(arguments.operation, values)
    terms = [f"{value} [{number}]" for value, number in zip(values, numbers, strict=True)]
    result, sentence = _work_out(arguments.operation, values, terms)
    items = {number.partition(".")[0] for number in numbers}
    return Calculation(
        operation=arguments.operation,
        value=result.number,
        unit=result.unit,
        sentence=sentence,
        sources=list(texts),
        warnings=[caveat for item in earlier.evidence if str(item.number) in items for caveat in item.caveats],
    )


def _values_in(text: str) -> list[Value]:
    values = []
    for match in _VALUE.finditer(_NO_FIGURE.sub(" ", text)):
        if match["number"]:
            unit = (match["unit"] or "").strip()
            values.append(Value(Decimal(match["number"].replace(",", "")), unit if unit in (*CODES, "%") else ""))
            continue
        try:
            values.append(Value(Decimal(date.fromisoformat(match["date"]).toordinal()), DATE))
        except ValueError:  # an id that looks like one
            continue
    return values


def _find(given: str, number: str, text: str) -> Value:
    wanted = _values_in(given)
    fitting = set()
    for value in _values_in(text) if len(wanted) == 1 else ():
        if value.number == wanted[0].number and wanted[0].unit in ("", value.unit):
            fitting.add(value)
    if not fitting:
        raise Refused(f"Statement [{number}] doesn't hold that value. Give it as it stands there.")
    if len(fitting) > 1 and wanted[0] not in fitting:
        raise Refused(f"Statement [{number}] holds {listing(sorted(map(str, fitting)))}. Say which.")
    return wanted[0] if wanted[0] in fitting else fitting.pop()


def _check(operation: Operation, values: list[Value]) -> None:
    units = {value.unit for value in values}
    if operation not in ("sum", "average") and len(values) != 2:
        raise Refused(f"A {operation} takes two values.")
    if (operation == "span") != (DATE in units):
        raise Refused("A span takes two dates, and the other operations take none.")
    is_per_item = operation == "ratio" and values[1].unit == ""
    if len(units) > 1 and not is_per_item:
        raise Refused(f"{listing(map(str, values), 4)} are not in one currency or unit. Query amount_usd to convert.")
    if operation in ("share", "ratio") and not values[1].number:
        raise Refused("Nothing can be divided by zero.")


def _work_out(operation: Operation, values: list[Value], terms: list[str]) -> tuple[Value, str]:
    first, second = values[:2]
    total = sum((value.number for value in values), Decimal(0))
    if operation == "sum":
        result = Value(total, first.unit)
        return result, f"{result} is the sum of {listing(terms, len(terms))}."
    if operation == "average":
        result = Value(_rounded(total / len(values)), first.unit)
        return result, f"{result} is the average of {listing(terms, len(terms))}."
    if operation == "difference":
        result = Value(first.number - second.number, first.unit)
        gap = Value(abs(result.number), " percentage points" if first.unit == "%" else first.unit)
        return result, f"{terms[0]} is {gap} {'less' if result.number < 0 else 'more'} than {terms[1]}."
    if operation == "share":
        result = Value(_rounded(100 * first.number / second.number), "%")
        return result, f"{terms[0]} is {result} of {terms[1]}."
    if operation == "ratio":
        result = Value(_rounded(first.number / second.number), "" if second.unit else first.unit)
        return result, f"{terms[0]} divided by {terms[1]} is {result}."
    days = abs(int(second.number - first.number))
    earliest, latest = terms if first.number <= second.number else terms[::-1]
    return Value(Decimal(days), "days"), f"It is {count(days, 'day')} from {earliest} to {latest}."


def _rounded(number: Decimal) -> Decimal:
    """To two places, but a small figure is never rounded to nothing."""
    return number.quantize(CENTS, ROUND_HALF_UP) if abs(number) >= 1 else Decimal(f"{number:.3g}")
