"""A statement's table as rows: which columns it has, and which of its lines are entries."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kyc.data.importing import values
from kyc.data.importing.bank_words import is_booked, signs_of
from kyc.data.importing.columns import Columns, currency_in
from kyc.data.importing.options import Options
from kyc.data.importing.sheet import Cell, Row, Sheet
from kyc.data.importing.tables import Line
from kyc.data.statements import surroundings
from kyc.data.statements.directions import Directions, Sample
from kyc.data.statements.headerless import guessed_columns
from kyc.data.statements.layouts import Layout
from kyc.domain.currencies import CODES
from kyc.text import fold, listing
from kyc.workspace.folder import Folder

SAMPLE_ROWS = 500
_SAMPLED = ("amount", "debit", "credit", "direction", "channel", "reference")
_OF_A_CARD = re.compile(r"^card ?(?:member|holder|no|number)")
AMOUNTS = ("amount", "debit", "credit")
_MAY_BE_A_LABEL = re.compile(r"balance|forward|sald|s a l d|sold|kontostand|bestand|total")
_DIGIT = re.compile(r"\d")
# Headings that only banks in countries which put the day first have.
_DAY_FIRST = re.compile(r"^(?:buchung|datum|fecha|data|libelle|montant|bedrag|betrag|sort code|paid in|paid out)")


class StatementSheet(Sheet):
    def __init__(self, path: Path, options: Options, folder: Folder) -> None:
        self._folder = folder
        self._flags_are_named = False
        self._spare_references: list[int] = []
        self._passed_over: list[str] = []
        super().__init__(path, "statement", options)

    @property
    def options(self) -> Options:
        return self._options

    @property
    def preamble(self) -> list[list[str]]:
        return self._table.preamble

    @property
    def has_header(self) -> bool:
        return self._table.has_header

    def has(self, field: str) -> bool:
        return field in self._located

    @property
    def amount_is_net(self) -> bool:
        return fold(self._headings.get("amount", "")).startswith("net")

    @cached_property
    def fees_are_signed(self) -> bool:
        """With a minus, so that a fee without one is given back."""
        fees = [fee for cells in self._sample if re.search("[1-9]", fee := self._cell(cells, "fee"))]
        return 2 * sum(bool(re.search("[-−(]", fee)) for fee in fees) > len(fees)

    def trial_rows(self) -> Iterator[Row]:
        """The booked rows that can be read, with nothing counted."""
        for line, cells in self._data_rows():
            if len(cells) >= len(self.header) and is_booked(self._status(cells)) is not False:
                yield self._parse(line, cells)

    def _settled_options(self, options: Options) -> Options:
        self._sample = [cells for _, cells in islice(self._table.rows(), SAMPLE_ROWS)]
        self.layout = Layout(self._folder, self.header)
        if self.has_header:
            return self.layout.with_remembered(options)
        rows = [cells for cells in self._sample if any(map(values.looks_like_a_date, cells))]
        guessed = guessed_columns(rows, len(self.header))
        maps = {field: f"#{place + 1}" for field, place in guessed.items()}
        maps = {field: column for field, column in maps.items() if column not in options.maps.values()}
        if options.maps.keys() & AMOUNTS:
            maps = {field: column for field, column in maps.items() if field not in AMOUNTS}
        return replace(options, maps=maps | options.maps)

    def _locate(self, columns: Columns) -> dict[str, list[int]]:
        """Some headings mean one thing at one bank and another at the next, so their cells decide."""
        header = [self._plainer(place, heading) for place, heading in enumerate(self.header)]
        self._plain_header = header
        located = columns.locate(header, self._name)
        self._flags_are_named = "direction" in located
        for field in [field for field in located if field not in self._options.maps]:
            if not self._fits(field, located):
                del located[field]
        if "time" in located:
            located["timestamp"] = [*located["timestamp"], *located.pop("time")]
        free = set(range(len(header))) - set(chain.from_iterable(located.values()))
        if "reference" in located and "reference" not in self._options.maps:
            first = located["reference"][0]
            located["reference"] += [
                place for place in sorted(free) if _unnumbered(header[place]) == _unnumbered(header[first])
            ]
            free -= set(located["reference"])
            self._spare_references = columns.all_for("reference", header, free)
        if "amount" in located and "direction" not in {*located, *self._options.maps}:
            for place in [*sorted(free), *located.get("channel", [])]:
                if self._values(place) and signs_of(self._values(place)):
                    located["direction"] = [place]
                    break
        if "direction" in located and located["direction"] == located.get("channel"):
            del located["channel"]
        return located

    def _plainer(self, place: int, heading: str) -> str:
        """The heading by which the column is looked up. One that is in --map stays as it is."""
        words, held = fold(heading), self._values(place)
        if heading in self._options.maps.values() or not self.has_header:
            return heading
        if words == "valuta":
            return "currency" if held and held <= CODES else "value date"
        if heading.strip("$€£ ") in CODES and held and all(map(values.looks_like_an_amount, held)):
            return f"amount ({heading.strip('$€£ ')})"
        if _unnumbered(heading) == "description":
            return "description"
        return heading

    def currency_of_heading(self, *names: str) -> str | None:
        headings = (self._plain_header[self._located[name][0]] for name in names if name in self._located)
        return next(filter(None, map(currency_in, headings)), None)

    def spare_references(self, cells: list[str]) -> list[str]:
        """From the other columns that may describe a row."""
        return [cells[place] for place in self._spare_references if cells[place]]

    def _values(self, place: int) -> set[str]:
        rows = (cells for cells in self._sample if place < len(cells) and any(map(values.looks_like_a_date, cells)))
        return {cells[place] for cells in rows} - {""}

    def _fits(self, field: str, located: dict[str, list[int]]) -> bool:
        held = self._values(located[field][0])
        if field == "amount":  # beside a debit and a credit, it is only their sum or the original amount
            return not {"debit", "credit"} <= located.keys()
        if field in ("debit", "credit", "fee", "balance"):
            has_both = {"debit", "credit"} <= located.keys()
            stands_alone = field in ("debit", "credit") and not has_both and "amount" in located
            return not stands_alone and all(re.search(r"\d", cell) or len(cell) < 5 for cell in held)
        # "Transaction currency" belongs to "Transaction amount", which may not be the amount.
        if field == "currency" and "currency" in fold(self._heading(located[field])):
            own_amount = fold(self._heading(located[field])).replace("currency", "amount")
            amounts = [fold(self._heading(located[name])) for name in AMOUNTS if name in located]
            return own_amount == "amount" or own_amount in amounts or own_amount not in map(fold, self.header)
        if field == "time":
            dates = self._values(located["timestamp"][0])
            return all(re.match(r"\d\d?[:.]\d\d", cell) for cell in held) and not any(":" in cell for cell in dates)
        if field == "status":
            return (
                not held
                or any(is_booked(cell) is not None for cell in held)
                or "status" in fold(self._heading(located[field]))
            )
        if field in ("account", "counterparty_account"):  # not a name, or a mere last four digits
            return all(len(re.findall(r"\d", cell)) > 4 or field != "account" for cell in held)
        return True

    def _cell(self, cells: list[str], field: str) -> str:
        places = self._located.get(field)
        if not places or places[0] >= len(cells):
            return ""
        text = cells[places[0]]
        return "" if len(text) <= 4 and text.lower() in values.NULLS else text

    def _status(self, cells: list[str]) -> str:
        """An entry that isn't booked yet may say so in place of its date."""
        date = self._cell(cells, "timestamp")
        if date[:1].isalpha() and is_booked(date) is False:
            return date
        status = self._cell(cells, "status")
        # With a balance beside it, it was booked, and another row gives the money back.
        return "" if fold(status) in ("reversed", "returned") and self._cell(cells, "balance") else status

    def _role(self, cells: list[str]) -> str | None:
        """What a line is if it is no entry: "opening", "closing" or "other"."""
        is_dated = _DIGIT.search(self._cell(cells, "timestamp"))
        has_amount = any(self._cell(cells, field).strip("0.,") for field in AMOUNTS)
        if is_dated and has_amount and not _MAY_BE_A_LABEL.search("\n".join(cells).lower()):
            return None
        if is_dated and has_amount and self._moves_money(cells):
            return None
        labels = {surroundings.label_of(cell) for cell in cells if cell}
        if role := next((label for label in ("opening", "closing") if label in labels), None):
            return role
        if "balance" in labels and (not is_dated or surroundings.label_of(self._cell(cells, "reference")) == "balance"):
            return "other"
        if not is_dated and (not has_amount or any(map(surroundings.is_a_total, cells))):
            return "other"
        date = self._cell(cells, "timestamp")
        is_a_remark = not has_amount and re.search(r"[^\W\d]{3}", date) and not values.looks_like_a_date(date)
        if surroundings.is_a_total(date) or is_a_remark:
            return "other"
        has_no_figure = not any(self._cell(cells, field) for field in AMOUNTS)
        return "other" if has_no_figure and len(cells) >= len(self.header) and self._cell(cells, "balance") else None

    def _moves_money(self, cells: list[str]) -> bool:
        """Of a row that reads like a balance: a shop or a payer may write that too."""
        parties = ("counterparty", "counterparty_account", "from_name", "to_name", "from_account", "to_account")
        figures = {re.sub(r"\D", "", self._cell(cells, field)) for field in AMOUNTS}
        balance = re.sub(r"\D", "", self._cell(cells, "balance"))
        return any(self._cell(cells, field) for field in parties) or bool(balance and balance not in figures)

    def _data_rows(self) -> Iterator[Line]:
        for line, cells in self._table.rows():
            if not self._role(cells):
                yield line, cells

    def survey(self) -> tuple[Directions, dict[str, values.Signed]]:
        """One look at every line: for how directions are marked, and for the opening and closing balances."""
        stated: dict[str, list[values.Signed | None]] = {"opening": [], "closing": []}

        def samples() -> Iterator[Sample]:
            for cells in self.preamble:
                self._note_balance(cells, stated)
            for line, cells in self._table.rows():
                if role := self._role(cells):
                    self._note_passed_over(line, cells)
                    if role in stated and len(stated[role]) < 2:
                        self._note_balance(cells, stated)
                elif is_booked(self._status(cells)) is not False:
                    yield Sample(*(self._cell(cells, field) for field in _SAMPLED))

        is_of_a_card = any(_OF_A_CARD.match(fold(heading)) for heading in self.header) and not self.has("balance")
        directions = Directions(samples(), self._flags_are_named, is_of_a_card, self._options.positive, self._name)
        if self._passed_over:
            self.notes.append(f"Taken for balances or totals, and not loaded: {listing(self._passed_over, 6)}.")
        # With one for each page or day, which of them frame the whole can't be told.
        balances = {which: found[0] for which, found in stated.items() if len(set(found)) == 1 and found[0]}
        return directions, balances

    def _note_passed_over(self, line: int, cells: list[str]) -> None:
        if any(self._cell(cells, field).strip("0.,") for field in AMOUNTS):
            label = next((cell for cell in cells if re.search(r"[^\W\d]{3}", cell)), "")
            self._passed_over.append(f"line {line} ({label[:30]})")

    def _note_balance(self, cells: list[str], stated: dict[str, list[values.Signed | None]]) -> None:
        for which, found in stated.items():
            after = surroundings.value_after(cells, which)
            if figures := [cell for cell in after if values.looks_like_an_amount(cell)]:
                try:
                    found.append(values.signed_amount(figures[-1], self._decimal_mark))
                except ValueError:
                    found.append(None)

    def _parser(self, name: str) -> Callable[[str], Any]:
        """A bank may write its balances with another decimal mark than its amounts."""
        if name == "balance" and not self._options.decimal:
            marks = {values.decimal_mark_shown(cell) for cell in self._values(self._located[name][0])} & {".", ","}
            if len(marks) == 1:
                return partial(values.signed_amount, mark=str(marks.pop()))
        return super()._parser(name)

    def _must_be_reached(self, name: str) -> bool:
        return name in ("timestamp", "amount") or (name in AMOUNTS and self._located[name] == self._first_amount)

    @property
    def _first_amount(self) -> list[int]:
        return min(self._located[field] for field in AMOUNTS if field in self._located)

    def _order_in_doubt(self, doubtful: Cell) -> str:
        around = [cell for cells in chain(self.preamble, self._sample) for cell in cells if len(cell) < 60]
        dates = [found for cell in around for found in re.findall(r"\b\d\d?[/.-]\d\d?[/.-]\d{4}\b", cell)]
        proofs = {proof for proof in map(values.order_shown, dates) if isinstance(proof, str)}
        if len(proofs) == 1:
            return str(proofs.pop())
        if "." in doubtful.text[:3] or any(_DAY_FIRST.match(fold(heading)) for heading in self.header):
            self.notes.append("Dates were read with the day first; --date-order changes that.")
            return "dmy"
        return super()._order_in_doubt(doubtful)


def _unnumbered(heading: str) -> str:
    return fold(heading).rstrip("0123456789 ") or heading
