"""Dates, amounts and shares as they stand in running text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?:19|20)\d\d"
_DATE = re.compile(
    rf"\b(?:(?P<iso>{_YEAR}-\d\d-\d\d)"
    rf"|(?P<first>\d\d?)[./-](?P<second>\d\d?)[./-](?P<last>{_YEAR})"
    rf"|(?:(?P<before>\d\d?)(?:st|nd|rd|th)?[\s-](?:of\s)?)?(?P<month>{_MONTH})\.?"
    rf"(?:\s(?P<after>\d\d?)(?:st|nd|rd|th)?)?,?[\s-](?P<year>{_YEAR}))(?!\d)",
    re.IGNORECASE,
)
_NOT_ITS_DATE = re.compile(
    r"(?i)(?:born|birth|dob|d\.o\.b|incorporat|regist|since|expir|due|until|from|opened|founded|died)[^\n]{0,25}$"
)
_LABEL = re.compile(r"(?i)\b(?:dated?|date of \w+|issued|published|posted|sent|updated|made|produced)(?: on)?\W*$")
_IN_A_HEADING = re.compile(r"(?:.*[|·•–—,]|.* -|.*\d)?[\s*#_]*")  # as in "Leeds, " and "Notice 17 "
_ENDS_A_HEADING = re.compile(r"[\s*_]*(?:[|·•–—-].*|,? (?:at )?\d\d?[:.]\d\d.*)?")
_HEAD = 800  # characters in which a document gives its own date
_NUMBER = re.compile(
    r"(?:(?<![\w.,/-])|(?<=\b[A-Z]{3}))(?P<whole>\d{1,3}(?:[,.'\u00a0\u202f]\d{3})+|\d{1,12})(?:[.,](?P<cents>\d\d?))?"
    r"(?:\s?(?P<scale>k|m|million|thousand)\b)?(?![\w/%]|-\d)"
)
_MARK_BEFORE = re.compile(r"([$€£¥₹]|\b[A-Z]{3})\s?$")
_MARK_AFTER = re.compile(r"\s?([$€£¥₹]|[A-Z]{3}\b|(?:dollar|euro|pound|franc)s?\b)")
_DOLLARS = "USD CAD AUD NZD SGD HKD MXN"
_CURRENCIES = {"$": _DOLLARS, "dollar": _DOLLARS, "€": "EUR", "euro": "EUR", "£": "GBP", "pound": "GBP"}
_CURRENCIES |= {"¥": "JPY CNY", "₹": "INR", "franc": "CHF"}
_SCALES = {"k": 1000, "thousand": 1000, "m": 10**6, "million": 10**6}
_PERCENT = re.compile(r"(?<![\d.,])(\d{1,3}(?:[.,]\d+)?)\s?(?:%|per\s?cent)")


class WrittenDate(NamedTuple):
    start: int
    end: int
    text: str
    readings: list[str]  # as ISO days or months; 03/04/2025 has two


class WrittenAmount(NamedTuple):
    amount: Decimal
    mark: str  # a currency's code, sign or name; empty if it has none

    def may_be_in(self, currency: str) -> bool:
        return not self.mark or currency in _CURRENCIES.get(self.mark.lower().rstrip("s"), self.mark).split()


def dates_in(text: str) -> Iterator[WrittenDate]:
    for found in _DATE.finditer(text):
        if readings := _readings(found):
            yield WrittenDate(*found.span(), " ".join(found[0].split()), readings)


def _readings(found: re.Match[str]) -> list[str]:
    if found["iso"]:
        year, month, day = map(int, found["iso"].split("-"))
        return _days((year, month, day))
    if found["last"]:
        year, first, second = int(found["last"]), int(found["first"]), int(found["second"])
        return _days((year, second, first), (year, first, second))
    year, month = int(found["year"]), _MONTHS.index(found["month"][:3].casefold()) + 1
    written_day = found["before"] or found["after"]
    return _days((year, month, int(written_day))) if written_day else [f"{year}-{month:02}"]


def _days(*candidates: tuple[int, int, int]) -> list[str]:
    days = []
    for candidate in dict.fromkeys(candidates):
        with suppress(ValueError):
            days.append(date(*candidate).isoformat())
    return days


def only_day(written: WrittenDate) -> str | None:
    """None for a month, and for a date that can be read two ways."""
    first, *others = written.readings
    return first if len(first) == 10 and not others else None


def own_date(text: str) -> str | None:
    """The day that heads the text, labelled or set apart. One in the middle of a sentence is about something else."""
    head = text[:_HEAD]
    for written in dates_in(head):
        before = head[: written.start].rpartition("\n")[2]
        after = text[written.end :][:200].partition("\n")[0]
        is_set_apart = _IN_A_HEADING.fullmatch(before) and _ENDS_A_HEADING.fullmatch(after)
        if (is_set_apart or _LABEL.search(before)) and not _NOT_ITS_DATE.search(before):
            return only_day(written)
    return None


def amounts_in(text: str) -> set[WrittenAmount]:
    """Each number with a currency beside it, or with cents, as in a table."""
    amounts = set()
    for found in _NUMBER.finditer(text):
        before = _MARK_BEFORE.search(text[max(0, found.start() - 6) : found.start()])
        mark = before or _MARK_AFTER.match(text, found.end())
        if mark or len(found["cents"] or "") == 2:
            number = Decimal(f"{re.sub(r'[^0-9]', '', found['whole']) or 0}.{found['cents'] or 0}")
            amounts.add(WrittenAmount(number * _SCALES.get(found["scale"], 1), mark[1] if mark else ""))
    return amounts


def percentages_in(text: str) -> list[float]:
    return [float(number.replace(",", ".")) for number in _PERCENT.findall(text)]
