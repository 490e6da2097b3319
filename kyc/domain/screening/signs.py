"""What speaks for a hit, or against it. What either side lacks does neither."""

from collections.abc import Iterator
from typing import NamedTuple

from kyc.domain.screening.countries import country_code
from kyc.domain.screening.entries import Entry
from kyc.domain.screening.records import Facts
from kyc.text import fold, listing


class Sign(NamedTuple):
    is_for: bool
    text: str


def signs(entry: Entry, facts: Facts, weak_alias: bool) -> Iterator[Sign]:
    if facts.birth_date and entry.births:
        yield _birth(entry.births, facts.birth_date)
    if facts.country and entry.countries:
        yield from _country(entry.countries, facts.country)
    listed_numbers = {_compact(number) for number in (*entry.identifiers, *entry.other_numbers)}
    for number in facts.identifiers:
        if _compact(number) in listed_numbers:
            yield Sign(True, f"the identifier {number} is listed")
    if weak_alias:
        yield Sign(False, "the alias is a weak one")
    if facts.kind and entry.kind and entry.kind != facts.kind:
        yield Sign(False, f"the entry is for a {entry.kind}")


def _birth(births: list[tuple[str, str]], birth_date: str) -> Sign:
    known = len(birth_date)  # a year, a month or a day
    spans = [first if first == last else f"{first} to {last}" for first, last in births]
    listed = listing(spans, 3, "or")
    if any(first[:known] <= birth_date <= last[:known] for first, last in births):
        return Sign(True, f"the birth date fits the listed {listed}")
    return Sign(False, f"the birth date differs from the listed {listed}")


def _country(countries: list[str], country: str) -> Iterator[Sign]:
    code = country_code(country)
    if not code:
        return
    codes = [country_code(name) for name in countries]
    if code in codes:
        yield Sign(True, f"the country is among the listed {listing(countries, 4)}")
    elif None not in codes:  # a listed country that isn't recognised might be this one
        yield Sign(False, f"the country is not among the listed {listing(countries, 4)}")


def _compact(number: str) -> str:
    return fold(number).replace(" ", "")
