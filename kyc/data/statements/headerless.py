"""Which column is which in a statement that has no header, from what its cells look like."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import permutations

from kyc.data.importing import values
from kyc.data.importing.bank_words import signs_of
from kyc.data.statements.balances import RunningBalance
from kyc.domain.accounts import as_iban
from kyc.domain.currencies import CODES

Rows = Sequence[Sequence[str]]


def guessed_columns(rows: Rows, width: int) -> dict[str, int]:
    """Only those that leave no doubt. Of two columns of figures, the balance is the one that the other explains."""
    table = [[*row, *[""] * (width - len(row))] for row in rows]
    columns = [[row[place] for row in table] for place in range(width)]
    found: dict[str, int] = {}
    figures = []
    for place, cells in enumerate(columns):
        filled = [cell for cell in cells if cell]
        if not filled:
            continue
        if all(map(values.looks_like_a_date, filled)):
            found.setdefault("timestamp", place)
        elif len(cells) > 1 and len(set(cells)) == 1 and re.fullmatch(r"\d{8,}", cells[0]):
            found.setdefault("account", place)
        elif all(map(values.looks_like_an_amount, filled)):
            if any(re.search(r"\d[.,]\d\d?\D*$|^\W*-", cell) for cell in filled):  # else it may be a cheque's number
                figures.append(place)
        elif set(filled) <= CODES:
            found.setdefault("currency", place)
        elif all(map(as_iban, filled)):
            found.setdefault("account" if len(set(cells)) == 1 and len(cells) > 1 else "counterparty_account", place)
        elif len(set(filled)) == 2 and signs_of(set(filled)):
            found.setdefault("direction", place)
    found |= _figures(columns, figures)
    texts = [place for place in range(width) if place not in found.values() and place not in figures]
    letters = {place: len(re.findall(r"[^\W\d]", "".join(columns[place]))) for place in texts}
    if any(letters.values()):
        found["reference"] = max(texts, key=letters.__getitem__)
    return found


def _figures(columns: Rows, places: list[int]) -> dict[str, int]:
    if len(places) == 1:
        return {"amount": places[0]}
    balances = {place: [_rough_number(cell) for cell in columns[place]] for place in places[:6]}
    amounts = {place: [number or Decimal(0) for number in numbers] for place, numbers in balances.items()}
    for amount, balance in permutations(amounts, 2):
        if all(columns[amount]) and _explains(amounts[amount], balances[balance]):
            return {"amount": amount, "balance": balance}
    readings = []
    for credit, debit, balance in permutations(amounts, 3):
        nets = [abs(paid_in) - abs(paid_out) for paid_in, paid_out in zip(amounts[credit], amounts[debit], strict=True)]
        if all(nets) and _explains(nets, balances[balance]):
            readings.append({"credit": credit, "debit": debit, "balance": balance})
    if readings:
        return readings[0] if len(readings) == 1 else {}
    for amount, before in permutations(amounts, 2):  # some give the balance before each row
        after = [balance + change for balance, change in zip(amounts[before], amounts[amount], strict=True)]
        if all(columns[amount]) and _explains(amounts[amount], [*after]):
            return {"amount": amount}
    return {}


def _rough_number(text: str) -> Decimal | None:
    mark = values.decimal_mark_shown(text)
    try:
        return values.signed_amount(text, mark if isinstance(mark, str) else ".").value
    except ValueError:
        return None


def _explains(amounts: list[Decimal], balances: list[Decimal | None]) -> bool:
    running = RunningBalance()
    for amount, balance in zip(amounts, balances, strict=True):
        running.take(0, amount, balance)
    return running.is_checked and running.rises_with_the_amounts
