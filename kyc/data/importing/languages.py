"""The names of months and currencies in other languages, from the Unicode CLDR. Loaded only when English fails."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from kyc.domain.currencies import CODES, currency_code
from kyc.text import fold

if TYPE_CHECKING:
    from babel import Locale

LANGUAGES = "en bg cs da de de_AT el es fi fr hr hu id it nb nl pl pt pt_PT ro ru sk sv tr uk"
_BETWEEN_PARTS = {"de", "del", "г", "р"}  # as in "4 de marzo de 2025" and "4 марта 2025 г."
_ENGLISH = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_WORD = re.compile(r"([^\W\d_]+)\.?")


@lru_cache(maxsize=1000)
def currency_named(text: str) -> str | None:
    """The code for a code, a symbol, or a name that means one currency only."""
    return currency_code(text) or _currencies().get(fold(text))


def with_english_months(text: str) -> str:
    """A name that is one month in one language and another in the next, such as listopad, is left as it is."""

    def translated(word: re.Match[str]) -> str:
        name = fold(word[1])
        return " " if name in _BETWEEN_PARTS else _months().get(name, word[0])

    return _WORD.sub(translated, text)


def month_number(name: str) -> int | None:
    english = _months().get(fold(name))
    return _ENGLISH.index(english) + 1 if english else None


def _locales() -> list["Locale"]:
    from babel import Locale

    return [Locale.parse(language) for language in LANGUAGES.split()]


@cache
def _months() -> dict[str, str]:
    names = []
    for locale in _locales():
        for number, name in _month_names(locale):
            names.append((name, _ENGLISH[number - 1]))
    return _unambiguous(names)


def _month_names(locale: "Locale") -> Iterator[tuple[int, str]]:
    for context in ("format", "stand-alone"):  # many languages inflect a month within a date
        for width in ("wide", "abbreviated"):
            yield from locale.months[context][width].items()


@cache
def _currencies() -> dict[str, str]:
    from babel.numbers import get_currency_name

    names = []
    for locale in _locales():
        for code in CODES:
            for amount in (None, 1, 2, 5):  # its title, and the plural forms
                names.append((get_currency_name(code, amount, locale), code))
    return _unambiguous(names)


def _unambiguous(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    meanings = defaultdict(set)
    for name, meaning in names:
        meanings[fold(name)].add(meaning)
    return {name: found.pop() for name, found in meanings.items() if len(found) == 1}
