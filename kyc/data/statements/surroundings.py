"""What stands around a statement's rows: its account, its currency, its balances and its totals."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from kyc.data.importing import values
from kyc.data.importing.bank_words import section
from kyc.domain.accounts import as_iban
from kyc.domain.currencies import CODES
from kyc.text import fold

# What may follow a label, as in "Balance as of 31/03/2026" or "Total money in".
_SMALL_WORDS = re.compile(
    r"\b(?:\d+|[a-z]{3}(?= \d{4})|as|of|at|on|for|the|period|am|vom|zum|per|au|du|le|al|a|del|de|em|op"
    r"|eur|gbp|usd|chf)\b"
)
_NAMES_THE_ACCOUNT = re.compile(
    r"(?i)iban|account(?! (?:name|balance|type))|konto\b|kontonummer|compte|cuenta|cont[oa]\b|rekening"
)
_AFTER_ITS_LABEL = re.compile(
    r"(?i)\b(?:account|a/c|\w*konto|kontonummer|compte|cuenta|conto|rekening|rekeningnummer|conta)\b"
    r"(?:(?!balance|name|\bentre\b|\bfrom\b)[^\d*£$€]){1,30}?"
    r"(?<![\w.-])((?=[\w ./-]{6})[A-Z]{0,4}\d(?:[\w./-]| (?=\d))*\w)(?![,.]\d)"
)
_LONG_NUMBER = re.compile(r"(?:^|\| )(\d{10,23})(?= \||$)")
_AN_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b")


@cache
def _labels() -> dict[str, str]:
    return {_bare(text): label for label, texts in section("labels").items() for text in texts}


def _bare(text: str) -> str:
    return "".join(_SMALL_WORDS.sub("", fold(text[:100])).split())


@lru_cache(maxsize=10_000)
def label_of(cell: str) -> str | None:
    """ "opening", "closing", "balance", "total" or "currency", if the whole cell is such a label."""
    return _labels().get(_bare(cell.partition(":")[0]))


def is_a_total(cell: str) -> bool:
    """Of a line with no date, on which a shop called Total can't be meant."""
    words = fold(cell[:80]).split()[:3]
    return any(word in section("labels")["total"] or word in section("labels")["balance"] for word in words)


def value_after(cells: Sequence[str], label: str) -> list[str]:
    """What follows the label in its row, in its own cell or in later ones."""
    for place, cell in enumerate(cells):
        if cell and label_of(cell) == label:
            return list(filter(None, [cell.partition(":")[2].strip(), *cells[place + 1 :]]))
    return []


def account_in(preamble: Sequence[Sequence[str]]) -> str | None:
    """The one IBAN or number that follows a word for an account, or else the only one that there is."""
    labelled = [cells for cells in preamble if _NAMES_THE_ACCOUNT.search(" ".join(cells)[:60])]
    lines = [re.sub(r'="([^"]*)"', r"\1", " | ".join(cells)[:500]) for cells in preamble]
    for found in (_ibans(labelled), _numbers(_AFTER_ITS_LABEL, lines), _ibans(preamble), _numbers(_LONG_NUMBER, lines)):
        if len(found) == 1:
            return found.pop()
    return None


def _ibans(rows: Sequence[Sequence[str]]) -> set[str]:
    written = (found for cells in rows for cell in cells for found in _AN_IBAN.findall(cell))
    return set(filter(None, map(as_iban, written)))


def _numbers(pattern: re.Pattern[str], lines: list[str]) -> set[str]:
    return {number for line in lines for number in pattern.findall(line) if not values.looks_like_a_date(number)}


def currency_in(preamble: Sequence[Sequence[str]]) -> str | None:
    for cells in preamble:
        for text in value_after(cells, "currency")[:1]:
            if (code := values.identifier(text[:20]).upper()) in CODES:
                return code
    # Or beside a balance.
    amounts = [cell for cells in preamble for cell in cells if values.looks_like_an_amount(cell)]
    units = {unit for cell in amounts for unit in re.findall(r"[A-Z]{3}|[€£]", cell) if unit in {*CODES, "€", "£"}}
    if not units:  # or among other words, where only the commonest codes can be told from them
        units = set(re.findall(r"\b(?:EUR|USD|GBP|CHF|BRL|MXN)\b", " ".join(" ".join(cells) for cells in preamble)))
    return units.pop() if len(units) == 1 else None
