"""The columns that are no known field. Each becomes a property, of the one type that fits all of its values."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from functools import partial
from typing import Any

from kyc.data.importing import values
from kyc.data.importing.identifiers import masked
from kyc.errors import Refused
from kyc.graph.vocabulary import is_bookkeeping
from kyc.text import fold, listing

MAX_COLUMNS = 1000
REMEMBERED = 1000  # values of a column, which then needn't be tried again
# Properties that the product gives a meaning of its own.
RESERVED = frozenset(
    {"id", "name", "value", "kind", "line", "amount_exact", "rate_exact", "share_min", "share_max", "ended", "role"}
    | {"holds_shares", "declared_indirect", "declared_beneficial", "from_account", "to_account", "from_name", "to_name"}
    | {"from_country", "to_country", "date", "time", "direction", "payer", "payee", "counterparty", "narrative"}
)
_A_CODE = re.compile(r"(?:^|_)(?:id|number|no|nr|num|code|zip|postcode|phone|bank|iban|account|ref|reference|mcc|sic)$")
_OF_A_CARD = re.compile(r"card|karte|carte|tarjeta|carta|kaart|(?:^|_)pan(?:$|_)")
_FLAGS = {"yes": True, "y": True, "true": True, "ja": True, "oui": True}
_FLAGS |= {"no": False, "n": False, "false": False, "nein": False, "non": False}

Parser = Callable[[str], Any]


def property_name(heading: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200])
    return fold(spaced).replace(" ", "_")[:100]


def _flag(text: str) -> bool:
    if text.lower() not in _FLAGS:
        raise ValueError(text)
    return _FLAGS[text.lower()]


def _date(order: values.Order, text: str) -> str:
    if not values.looks_like_a_date(text) or text.isdigit():
        raise ValueError(text)
    moment = values.moment(text, order, UTC)
    return moment.isoformat().removesuffix("+00:00").removesuffix("T00:00:00")


class _Number:
    """A column of numbers may have one currency beside them."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self.unit: str | None = None

    def __call__(self, text: str) -> int | float:
        if len(text) > 40 or re.match(r"0\d|\+", text):  # a code or a phone
            raise ValueError(text)
        number, unit, flag = values.signed_amount(text, self._mark)
        self.unit = self.unit or unit
        if len(number.as_tuple().digits) > 15 or flag or (unit and unit != self.unit):
            raise ValueError(text)
        return int(number) if number == int(number) else float(number)


@dataclass
class _Column:
    place: int
    heading: str
    name: str
    readings: dict[str, Parser]  # those that every value so far allows
    tried: set[str] = field(default_factory=set)
    is_doubtful: bool = False  # two readings of one type have disagreed

    def narrow(self, text: str) -> None:
        if len(self.tried) < REMEMBERED:
            self.tried.add(text)
        read = {}
        for way, parse in self.readings.items():
            with suppress(ValueError, ArithmeticError):
                read[way] = parse(text)
        self.readings = {way: self.readings[way] for way in read}
        self.is_doubtful |= len(set(read.values())) > 1


class Further:
    def __init__(self, header: Sequence[str], places: Sequence[int], fields: Collection[str], file: str) -> None:
        if len(places) > MAX_COLUMNS:
            raise Refused(f"{file} is past the limit of {MAX_COLUMNS:,} further columns.")
        self._columns: list[_Column] = []
        self._parsers: list[tuple[int, str, Parser]] = []
        self._described: list[str] = []
        self._doubts: list[str] = []
        names = {*RESERVED, *fields}
        for place in places:
            name = property_name(header[place]) if not header[place].startswith("#") else ""
            name = name or f"column_{place + 1}"
            while name in names or is_bookkeeping(name):
                name = f"source_{name}"
            names.add(name)
            readings: dict[str, Parser] = {"flag": _flag, "dmy": partial(_date, "dmy"), "mdy": partial(_date, "mdy")}
            if not _A_CODE.search(name):
                readings |= {".": _Number("."), ",": _Number(",")}
            self._columns.append(_Column(place, header[place], name, readings))

    def rename(self, place: int, name: str) -> None:
        next(column for column in self._columns if column.place == place).name = name

    def settle(self, rows: Iterable[list[str]], mark: str, order: str | None) -> None:
        """`mark` and `order` are the file's, for a column that proves none of its own."""
        open_columns = list(self._columns)
        for cells in rows if open_columns else ():
            for column in open_columns:
                text = cells[column.place] if column.place < len(cells) else ""
                if text not in column.tried and text.lower() not in values.NULLS:
                    column.narrow(text)
                    if not column.readings:
                        open_columns = [other for other in open_columns if other is not column]
            if not open_columns:
                break
        for column in self._columns:
            if column.tried:
                self._choose(column, mark, order)

    def _choose(self, column: _Column, mark: str, order: str | None) -> None:
        ways = list(column.readings)
        if len(ways) > 1 and column.is_doubtful:
            ways = [way for way in ways if way in (mark, order)]
            if not ways:
                self._doubts.append(column.heading)
        parse: Parser = masked if _OF_A_CARD.search(column.name) else _text
        kind = "text"
        if ways:
            parse = column.readings[ways[0]]
            kind = {"flag": "yes or no", "dmy": "date", "mdy": "date"}.get(ways[0], "number")
        if isinstance(parse, _Number) and parse.unit:
            kind += f", in {parse.unit}"
        self._parsers.append((column.place, column.name, parse))
        self._described.append(f"{column.name} ({kind})")

    def of(self, cells: list[str]) -> dict[str, Any]:
        found = {}
        for place, name, parse in self._parsers:
            text = cells[place]
            if text and (len(text) > 4 or text.lower() not in values.NULLS):
                found[name] = parse(text)
        return found

    def notes(self) -> list[str]:
        notes = []
        if self._described:
            notes.append(f"Kept as properties: {listing(self._described, 50)}. --drop COLUMN leaves one out.")
        if self._doubts:
            notes.append(f"Kept as text, as day or month may come first: {listing(self._doubts)}. See --date-order.")
        return notes


def _text(text: str) -> str:
    return values.free_text(text[: values.MAX_TEXT])
