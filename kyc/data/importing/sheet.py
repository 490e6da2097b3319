"""A table read as records: its columns found, its conventions settled, and each cell parsed."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, cast

from kyc.data.importing import values
from kyc.data.importing.bank_words import Statuses
from kyc.data.importing.columns import Columns, currency_in
from kyc.data.importing.further import Further
from kyc.data.importing.languages import currency_named
from kyc.data.importing.options import Options
from kyc.data.importing.tables import Line, Table
from kyc.data.importing.values import Shown
from kyc.domain.currencies import SHARED_SIGNS
from kyc.errors import Refused, UsageError
from kyc.text import count

STEPS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_A_LABEL = re.compile(r"(?i)^is[ _]?laundering$|^laundering[ _]?type$")  # a benchmark's answers stay out of the graph
_STEP_NUMBER = re.compile(r"\d{1,7}(?:\.\d+)?")
_SIMPLE_PARSERS: dict[str, Callable[[str], Any]] = {
    "id": values.identifier,
    "text": values.free_text,
    "currency": values.currency,
    "flag": values.flag,
    "names": values.names,
}


class Row(NamedTuple):
    line: int
    cells: list[str]
    record: dict[str, Any]
    problem: str | None = None
    further: Mapping[str, Any] = {}


class Cell(NamedTuple):
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.text!r} on line {self.line}"


class Sheet:
    def __init__(self, path: Path, kind: str, options: Options) -> None:
        self._name = path.name
        self._kind = kind
        self._table = Table(
            path, Columns(kind, options.maps).recognised, options.encoding, options.sheet, _lacks_header(path, options)
        )
        self.header = self._table.header
        self._options = options = self._settled_options(options)
        self.notes: list[str] = []
        self.statuses = Statuses()
        columns = Columns(kind, options.maps)
        self._fields = columns.fields
        self._located = self._locate(columns)
        self._headings = {name: self._heading(places) for name, places in self._located.items()}
        self._has_zoneless_times = False
        self._row_zone: tzinfo | None = None
        self._mark = "," if self._table.delimiter == ";" else "."  # until an amount proves otherwise
        self._order = options.date_order
        self._parsers = [
            (name, places, self._parser(name)) for name, places in self._located.items() if self._is_parsed(name)
        ]
        self._further = self._further_columns(columns.left_out(self.header, options.drop, path.name))

    def _settled_options(self, options: Options) -> Options:
        """Once the header is known."""
        return options

    def _locate(self, columns: Columns) -> dict[str, list[int]]:
        return columns.locate(self.header, self._name)

    def _data_rows(self) -> Iterator[Line]:
        return self._table.rows()

    def _heading(self, places: list[int]) -> str:
        return " + ".join(self.header[place] for place in places)

    def _is_parsed(self, name: str) -> bool:
        return self._fields[name].type != "further"

    def _further_columns(self, left_out: set[int]) -> Further:
        named = {places[0]: name for name, places in self._located.items() if self._fields[name].type == "further"}
        used = set(chain.from_iterable(self._located.values())) - named.keys()
        places = []
        for place, heading in enumerate(self.header):
            if heading and place not in used and self._kind != "names":
                if place in left_out or _A_LABEL.search(heading):
                    self.notes.append(f"Not imported: {heading[:40]}.")
                else:
                    places.append(place)
        further = Further(self.header, places, self._fields, self._name)
        for place in named.keys() & places:
            further.rename(place, named[place])
        further.settle((cells for _, cells in self._data_rows()), self._options.decimal_mark or self._mark, self._order)
        self.notes += further.notes()
        return further

    def mapping(self) -> list[str]:
        """Where each field comes from."""
        return [f"{name} ← {heading}" for name, heading in self._headings.items()]

    def is_split(self, name: str) -> bool:
        return len(self._located.get(name, ())) > 1

    def currency_of_heading(self, *names: str) -> str | None:
        """The code or sign in the heading of the first of these fields that has one."""
        return next(filter(None, (currency_in(self._headings.get(name, "")) for name in names)), None)

    def rows(self) -> Iterator[Row]:
        """Those that moved no money are counted in `statuses`, and left out."""
        width = len(self.header)
        # A row may stop short of optional text; stopping sooner, it may have been cut in the middle of a number.
        least = max(max(places) for name, places in self._located.items() if self._must_be_reached(name))
        for line, cells in self._data_rows():
            if not self.statuses.counts(self._status(cells)):
                continue
            if len(cells) != width:
                if any(cells[width:]) or len(cells) <= least:
                    yield Row(line, cells, {}, f"it has {count(len(cells), 'cell')} where the header has {width}")
                    continue
                cells += [""] * (width - len(cells))
            yield self._parse(line, cells)
        self.notes += self.statuses.notes()
        if self._has_zoneless_times:
            self.notes.append(f"Times without a zone were read as {self._options.timezone}; --timezone changes that.")

    def _status(self, cells: list[str]) -> str:
        places = self._located.get("status")
        return cells[places[0]] if places and places[0] < len(cells) else ""

    def _must_be_reached(self, name: str) -> bool:
        field = self._fields[name]
        return field.required or field.type not in ("text", "names", "further") or name == "company_name"

    def _parse(self, line: int, cells: list[str]) -> Row:
        record: dict[str, Any] = {}
        name = text = "timezone"
        try:
            if name in self._located:
                text = cells[self._located[name][0]]
                self._row_zone = values.zone_named(text) if text else None
            for name, places, parse in self._parsers:
                text = cells[places[0]] if len(places) == 1 else self._joined(name, [cells[place] for place in places])
                field = self._fields[name]
                is_null = len(text) <= 4 and text.lower() in values.NULLS
                if not is_null or (text and field.required and name == "name"):  # Nan and Null are names too
                    record[name] = parse(text)
                elif field.required and not field.unless:
                    raise ValueError("it is required")
        except ValueError as error:
            return Row(line, cells, {}, f"column {self._headings[name]}, {text[:40]!r}: {error}")
        return Row(line, cells, record, None, self._further.of(cells))

    def _joined(self, name: str, texts: list[str]) -> str:
        return (";" if self._fields[name].type == "names" else " ").join(filter(None, texts))

    def _cells(self, *types: str) -> Iterator[Cell]:
        """The values of every column of these types, for as long as the caller reads on."""
        places = [places[0] for name, places in self._located.items() if self._fields[name].type in types]
        for line, cells in self._data_rows():
            for place in places:
                if place < len(cells) and cells[place]:
                    yield Cell(line, cells[place][:100])

    def _parser(self, name: str) -> Callable[[str], Any]:
        kind = self._fields[name].type
        if kind in ("amount", "signed", "share"):
            mark = self._mark = self._decimal_mark
            if kind == "signed":
                return lambda text: values.signed_amount(text, mark)
            if kind == "amount":
                return lambda text: values.amount(text, mark)
            scale = self._share_scale(mark)
            return lambda text: values.share(text, mark, scale)
        if kind == "moment":
            return self._steps(name) or self._moments()
        if kind in ("day", "birth"):
            order = self._date_order()
            read = values.day if kind == "day" else values.birth_date
            return lambda text: read(text, order)
        return _SIMPLE_PARSERS[kind]

    @cached_property
    def _decimal_mark(self) -> str:
        if self._options.decimal_mark:
            return self._options.decimal_mark
        mark, doubtful = _first_proof(self._cells("amount", "signed", "share"), values.decimal_mark_shown)
        # In a file of commas or typed cells, a bare 1.234 is the plain form. Anything else needs a word from the user.
        if doubtful and not (re.fullmatch(r"-?[\d.]+", doubtful.text) and self._table.delimiter in (",", None)):
            raise Refused(
                f"{self._name}: {doubtful} could be thousands or decimals. Add --decimal point or --decimal comma."
            )
        return mark or "."

    def _share_scale(self, mark: str) -> int:
        if self._options.shares:
            return 100 if self._options.shares == "fraction" else 1
        bare = [cell for cell in self._cells("share") if re.fullmatch(r"[\d.,]+", cell.text)]
        at_most_one = rf"0?[{mark}]\d+|[01]|1[{mark}]0+"
        if bare and all(re.fullmatch(at_most_one, cell.text) for cell in bare):
            raise Refused(
                f"{self._name}: no share is above 1, as in {bare[0]}. Add --shares percent or --shares fraction."
            )
        return 1

    def _date_order(self) -> values.Order:
        order = self._options.date_order
        if not order:
            order, doubtful = _first_proof(self._cells("moment", "day", "birth"), values.order_shown)
            if doubtful:
                order = self._order_in_doubt(doubtful)
        self._order = order
        return cast(values.Order, order or "dmy")

    def _order_in_doubt(self, doubtful: Cell) -> str:
        raise Refused(
            f"{self._name}: {doubtful} could be day or month first. Add --date-order dmy or --date-order mdy."
        )

    def _moments(self) -> Callable[[str], datetime]:
        zone = self._options.zone
        first = next((text for _, text in self._cells("moment")), "")
        # A column that starts in ISO form isn't searched for proof of an order; a stray 03/04/2025 in it is a bad row.
        is_iso = bool(re.match(r"\d{4}[-/.]", first)) and not self._options.date_order
        order = "dmy" if is_iso else self._date_order()

        def read(text: str) -> datetime:
            if is_iso and not text[:4].isdigit() and values.order_shown(text) is not Shown.NOTHING:
                raise ValueError("it is written unlike the first row; add --date-order dmy or mdy")
            parsed = values.moment(text, order, self._row_zone or zone)
            if parsed.tzinfo is zone:
                self._has_zoneless_times = True
            return parsed

        return read

    def _steps(self, name: str) -> Callable[[str], datetime] | None:
        """Simulators count time in steps. The user gives the unit; if they only mapped the column, it is days."""
        line, first = next(self._cells("moment"), (0, ""))
        if not (self._options.step or _STEP_NUMBER.fullmatch(first)):
            return None
        if not (self._options.step or name in self._options.maps):
            raise Refused(
                f"{self._name}: {first!r} on line {line} is a number, not a time. For step numbers add --step hour or "
                "--step day; for a spreadsheet's day numbers, --step day --start 1899-12-30."
            )
        unit = self._options.step or "day"
        try:
            start = values.moment(self._options.start or "2000-01-01", "dmy", self._options.zone).astimezone(UTC)
        except ValueError:
            raise UsageError("--start must be a date such as 2025-01-01.") from None
        self.notes.append(f"Times were read as {unit}s from {start:%Y-%m-%d}; --step and --start change that.")

        def read(text: str) -> datetime:
            if _STEP_NUMBER.fullmatch(text):
                seconds = round(float(text) * STEPS[unit])
                if seconds <= 10**10:
                    return start + timedelta(seconds=seconds)
            raise ValueError("this is no step number")

        return read


def _first_proof(cells: Iterator[Cell], shown: Callable[[str], str | Shown]) -> tuple[str | None, Cell | None]:
    """The convention that the first telling cell proves, or else a cell that leaves it open."""
    doubtful = None
    for cell in cells:
        proof = shown(cell.text)
        if isinstance(proof, str):
            return proof, None
        if proof is Shown.EITHER and not doubtful:
            doubtful = cell
    return None, doubtful


def _lacks_header(path: Path, options: Options) -> bool:
    """Where every column is given by position, a first line with figures in such a column is a record."""
    columns = [column for column in options.maps.values() if column]
    if options.no_header or not columns or not all(re.fullmatch(r"#\d+", column) for column in columns):
        return options.no_header
    first = next(Table(path, len, options.encoding, options.sheet, no_header=True).rows())[1]
    named = [first[place] for column in columns if (place := int(column[1:]) - 1) < len(first)]
    is_full = len(named) == len(columns) and sum(map(bool, first)) > 1
    return is_full and any(re.search(r"\d\d|^\w\d$|^\d", cell) for cell in named)


def currency_of(record: dict[str, Any], written: str | None, usual: str) -> str | None:
    """The row's currency, from its column or from beside the amount. If both are given they must agree.

    A sign that several currencies share gives way to the column, or else to the `usual` currency.
    """
    stated: str | None = record.get("currency")
    if not written:
        return stated
    if (stated or usual) in SHARED_SIGNS.get(written, ()):
        return stated or usual
    beside = currency_named(written)
    if not beside:
        raise ValueError(f"{written} is the sign of several currencies; name one with --currency")
    if stated and stated != beside:
        raise ValueError(f"the amount is in {beside}, but the currency column says {stated}; see --map currency=")
    return stated or beside
