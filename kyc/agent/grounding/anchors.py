"""The ids, figures, dates and words of a sentence, in forms that are the same in any language.

They only find statements. Nothing is judged true by them, so a loose reading costs relevance and never truth.
"""

import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

from kyc.agent.lexicon import with_digits
from kyc.data.importing.languages import month_number
from kyc.text import fold, stem

ROUNDING = Decimal("0.05")  # the furthest that a round figure may be from the true one
SAME_START = 6  # letters, which makes "transaction" and "transacción" one word

_CODE = re.compile(r"(?<![\w@])(?=[\w@./+-]*[^\W\d])(?=[\w@./+-]*[\d@])\w[\w@./+-]*\w|\+?\d+(?:[.-]\d+){3,}")
_NO_CODE = re.compile(r"(?i)[\d.]+(?:[km]|bn|st|nd|rd|th|er|e|-[^\W\d]+)|(?:usd|eur|gbp)[\d.]+|[\d-]{10}t\d\d")
_UNSPACED_SCRIPT = re.compile(r"[^\W\x00-\u2e7f年月]+")  # it would run on into an id
_EXPOSED_PERSON = re.compile(r"(?:person\w* )?(?:politi\w+ exp\w+|exp\w+ politi\w+)(?: person\w*)?")
_YEAR_FIRST = re.compile(r"(?<!\d)([12]\d{3})[-/年] ?(\d\d?)(?:[-/月] ?(\d\d?))?(?!\d)")
_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)[./-](\d\d?)[./-]([12]\d{3})(?!\d)")
_WITH_A_MONTH = re.compile(
    r"(?:(?<![\d.,])(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)? (?:of |de )?)?\b(?P<month>[^\W\d]{3,})\.?"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b(?![.,]\d))?(?:,? (?:of |del? )?(?P<year>[12]\d{3})\b(?![.,]\d))?"
)
_NUMBER = re.compile(r"(?P<digits>\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*) ?(?P<next>[^\W\d]+)?")


@dataclass(frozen=True)
class Term:
    """Any one of `keys` will do: 03/04/2025 is two days."""

    kind: Literal["code", "date", "word"]
    keys: frozenset[str]


@dataclass(frozen=True)
class Figure:
    """1.250 has two readings, and each may be a rounding."""

    readings: tuple[Decimal, ...]

    def nearness(self, actual: Decimal) -> float:
        """1 for the same figure, less for a rounding of it, and else 0."""
        if actual in self.readings:
            return 1
        for value in self.readings:
            step = Decimal(10) ** int(value.normalize().as_tuple().exponent)
            gap = abs(actual - value)
            is_small_count = value < 20 and step >= 1 and actual == int(actual)
            if gap < step and gap <= value * ROUNDING and not is_small_count:
                return 0.7 - float(gap / value)
        return 0


@dataclass
class Anchors:
    terms: list[Term]
    figures: list[Figure]


@dataclass
class Holdings:
    """What one statement holds."""

    keys: set[str]
    figures: set[Decimal]


def plain(text: str) -> str:
    """Without the markup and invisible characters that could split a figure."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", text) if unicodedata.category(c) != "Cf")
    return re.sub(r"[*`]|\\(?=[_$])", "", visible).translate(str.maketrans("’‐‑", "'--"))


def anchors_of(sentence: str) -> Anchors:
    terms: list[Term] = []
    text = _take_codes(sentence, terms)
    text = _take_numeric_dates(text, terms)
    text = _take_named_dates(text, terms)
    words = _translated(fold(re.sub(r"'s\b|'", " ", text)))
    figures = [Figure(_readings(match)) for match in _NUMBER.finditer(with_digits(text))]
    figures += [Figure((Decimal(word),)) for word in words if word.isdigit()]
    terms += [Term("word", frozenset([key])) for key in map(word_key, words) if key]
    return Anchors(list(dict.fromkeys(terms)), list(dict.fromkeys(figures)))


def holdings_of(statement: str) -> Holdings:
    """Code wrote it, so its dates and figures have one form."""
    terms: list[Term] = []
    text = _take_codes(statement, terms)
    keys = {key for term in terms for key in term.keys}
    for year, month, day in _YEAR_FIRST.findall(text):
        keys.update(_day_key(y, month, d) for y in (year, None) for d in (day, None))
    text = _YEAR_FIRST.sub(r"\1 ", text)
    keys.update(filter(None, map(word_key, _translated(fold(re.sub(r"'s\b|'", " ", text))))))
    figures = {Decimal(digits.replace(",", "")) for digits in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)}
    return Holdings(keys, figures)


def word_key(word: str) -> str | None:
    if len(word) < 2 or any(character.isdigit() for character in word) or word in _glossary().idle:
        return None
    return stem(word)[:SAME_START]


def _take_codes(text: str, terms: list[Term]) -> str:
    def take(match: re.Match[str]) -> str:
        if _NO_CODE.fullmatch(match[0]) or re.fullmatch(r"\d{1,3}(\.\d{3})+", match[0]):
            return match[0]
        terms.append(Term("code", frozenset([match[0].casefold().lstrip("+")])))
        return " "

    return _CODE.sub(take, _UNSPACED_SCRIPT.sub(r" \g<0> ", text))


def _day_key(year: str | None, month: str | int, day: str | None) -> str:
    return f"{year or ''}/{int(month)}/{int(day) if day else ''}"


def _take_numeric_dates(text: str, terms: list[Term]) -> str:
    for year, month, day in _YEAR_FIRST.findall(text):
        terms.append(Term("date", frozenset([_day_key(year, month, day)])))
    text = _YEAR_FIRST.sub(" ", text)
    for first, second, year in _YEAR_LAST.findall(text):
        terms.append(Term("date", frozenset([_day_key(year, first, second), _day_key(year, second, first)])))
    return _YEAR_LAST.sub(" ", text)


def _take_named_dates(text: str, terms: list[Term]) -> str:
    position = 0
    while match := _WITH_A_MONTH.search(text, position):
        name, day = match["month"], match["day"] or match["day_after"]
        # "out", "ago" and "may" are months too, somewhere.
        is_telling = len(name) > 3 or match["year"] or (day and (name[0].isupper() or name == "mai"))
        month = month_number(name) if is_telling else None
        if not month:
            position = match.end("month")
            continue
        terms.append(Term("date", frozenset([_day_key(match["year"], month, day)])))
        text = f"{text[: match.start()]} {text[match.end() :]}"
        position = match.start()
    return text


def _readings(match: re.Match[str]) -> tuple[Decimal, ...]:
    digits = re.sub("[ ']", "", match["digits"])[:40]
    scale = _glossary().scales.get(fold(match["next"] or ""), 1)
    readings = []
    for thousands, point in (",.", ".,"):
        if re.fullmatch(rf"(?:\d+|\d{{1,3}}(?:[{thousands}]\d{{2,3}})*[{thousands}]\d{{3}})(?:[{point}]\d+)?", digits):
            readings.append(Decimal(digits.replace(thousands, "").replace(point, ".")) * scale)
    return tuple(dict.fromkeys(readings))


def _translated(folded: str) -> list[str]:
    """The words in English, as far as the glossary goes. A number that was spelled out comes as digits."""
    english = _glossary().english
    folded = _EXPOSED_PERSON.sub("pep", folded)
    words = []
    for word in folded.split():
        if not word.isdigit():
            words.append(english.get(word) or english.get(word.removesuffix("s")) or word)
    return words


@dataclass(frozen=True)
class _Glossary:
    english: dict[str, str]
    scales: dict[str, int]
    idle: frozenset[str]


@cache
def _glossary() -> _Glossary:
    listed = yaml.safe_load(Path(__file__).with_name("glossary.yaml").read_text(encoding="utf-8"))
    english = {word: str(meaning) for meaning, words in listed["words"].items() for word in fold(words).split()}
    scales = {word: scale for scale, words in listed["scales"].items() for word in fold(words).split()}
    return _Glossary(english, scales, frozenset(fold(listed["idle"]).split()))
