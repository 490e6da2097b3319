"""Rows of text from CSV, TSV, Excel and Parquet files, each with its line number."""

import csv
import glob
import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from kyc.data.importing import values
from kyc.errors import Refused, first_line

Line = tuple[int, list[str]]

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # rows
MAX_LINE_CHARACTERS = 1_000_000
MAX_WORKBOOK_BYTES = 200_000_000  # a sheet is read whole
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """UTF-8, or whichever Unicode form a byte-order mark announces. Anything else must be named."""
    with path.open("rb") as start:
        encoding = encoding or json.detect_encoding(start.read(4))
    try:
        with path.open(encoding=encoding, newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        value = error.object[max(0, error.start - 12) : error.end + 12]
        raise Refused(
            f"{path.name} is not {encoding} text: it holds {value!r}. Name its encoding, as in --encoding cp1252."
        ) from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise Refused(f"--encoding {encoding} is not known. Try cp1252, latin-1 or utf-16.") from None


def bounded_lines(file: TextIO, name: str) -> Iterator[str]:
    while line := file.readline(MAX_LINE_CHARACTERS):
        if len(line) == MAX_LINE_CHARACTERS:
            raise Refused(f"{name} has a line over the limit of {MAX_LINE_CHARACTERS:,} characters.")
        yield line


def _without_padding(lines: Iterator[str], delimiter: str) -> Iterator[str]:
    """Spaces and tabs between a closing quotation mark and the end of its cell."""
    blanks = " " if delimiter == "\t" else " \t"
    cell = re.compile(rf'("(?:[^"]++|"")*+")(?:[{blanks}]+(?=[{delimiter}\r\n]|$))?')
    for line in lines:
        yield cell.sub(r"\1", line) if '" ' in line or '"\t' in line else line


def is_workbook(path: Path) -> bool:
    """Some banks give the name .xls to text, and some systems drop a file's ending."""
    with path.open("rb") as file:
        start = file.read(2000)
    if path.suffix.lower() == ".xls":
        return start.startswith((b"\xd0\xcf", b"PK", b"\x09"))
    return path.suffix.lower() in WORKBOOKS or bool(re.match(rb"(?s)PK.*(?:\[Content_Types]|docProps/|xl/)", start))


def text_rows(path: Path, delimiter: str = ",", encoding: str | None = None, strict: bool = True) -> Iterator[Line]:
    """Strictly, since a lenient reader lets one unclosed quotation mark swallow the rows after it."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    with open_text(path, encoding) as file:
        lines = _without_padding(bounded_lines(file, path.name), delimiter)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for cells in reader:
                yield line, [cell.strip() for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            raise Refused(f"{path.name}, line {line}: a quotation mark is misplaced or unclosed ({error}).") from None


def _text(value: Any) -> str:
    """A typed cell, written the one way that needs no guessing."""
    if value is None:
        return ""
    if isinstance(value, float):
        return _float_text(value)
    if isinstance(value, datetime):
        return value.isoformat()
    return f"{value:f}" if isinstance(value, Decimal) else str(value).strip()


def _float_text(value: float) -> str:
    if math.isnan(value):
        return ""
    if abs(value) >= 1e15:  # digits are lost by now, and the exponent says so
        return repr(value)
    return f"{Decimal(f'{value:.15g}'):f}"


def _workbook(path: Path) -> Any:
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:  # by its content, whatever its name ends in
        return CalamineWorkbook.from_filelike(file)


def _sheet_rows(path: Path, sheet: str) -> Iterator[Line]:
    rows = _workbook(path).get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    for line, row in enumerate(rows, 1):
        yield line, [_text(cell) for cell in row]


def _parquet_rows(path: Path) -> Iterator[Line]:
    import duckdb

    with duckdb.connect(config={"autoinstall_known_extensions": False, "memory_limit": "400MB"}) as database:
        database.execute("SET TimeZone = 'UTC'")
        # As text, so that decimals stay exact and a zoned time keeps its zone.
        result = database.execute("SELECT COLUMNS(*)::VARCHAR FROM read_parquet(?)", [glob.escape(str(path))])
        yield 1, [column[0] for column in result.description]
        line = 1
        while rows := result.fetchmany(10_000):
            for row in rows:
                line += 1
                yield line, [_text(cell) for cell in row]


class _Candidate(NamedTuple):
    """A row that may be the header."""

    way: str  # of reading the file: a delimiter, or a sheet's name
    line: int
    cells: list[str]
    recognised: int


def _figures(cells: list[str]) -> int:
    return sum(values.looks_like_a_date(cell) or values.looks_like_an_amount(cell) for cell in cells[:100])


def _is_a_payment(cells: list[str]) -> bool:
    """A row with a date and an amount is no header, whatever words it has."""
    return any(map(values.looks_like_a_date, cells[:100])) and any(map(values.looks_like_an_amount, cells[:100]))


class Table:
    """A file's header and rows. `recognised` counts the cells of a row that are column names we want.

    A file with no header gets one of positions: #1, #2 and so on.
    """

    def __init__(
        self,
        path: Path,
        recognised: Callable[[list[str]], int],
        encoding: str | None,
        sheet: str | None,
        no_header: bool = False,
    ) -> None:
        self.path = path
        self.delimiter: str | None = None
        self._encoding = encoding
        self._is_workbook = is_workbook(path)
        with self._translated():
            candidates = list(self._candidates(recognised, sheet))
        if not candidates:
            raise Refused(f"{path.name} is empty.")
        best = max(candidates, key=lambda row: (row.recognised, len(row.cells) > 1, -row.line))
        self.header = best.cells
        self.header_line = best.line
        first_row = None if self._is_parquet else _first_without_header(candidates, best, no_header)
        if first_row:
            best = first_row
            width = max(len(row.cells) for row in candidates if row.way == best.way)
            self.header = [f"#{place + 1}" for place in range(width)]
            self.header_line = best.line - 1
        self.has_header = not first_row
        self._way = best.way
        self.preamble = [row.cells for row in candidates if row.way == best.way and row.line < best.line]
        if self._is_workbook:
            sheets = sorted({row.way for row in candidates if row.recognised == best.recognised})
            if len(sheets) > 1:
                raise Refused(f"{path.name} has several sheets that fit: {', '.join(sheets)}. Choose with --sheet.")
        elif not self._is_parquet:
            self.delimiter = best.way

    def _candidates(self, recognised: Callable[[list[str]], int], sheet: str | None) -> Iterator[_Candidate]:
        for way in self._ways(sheet):
            for line, cells in islice(self._read(way, strict=False), HEADER_WITHIN):
                if any(cells):
                    known = recognised(cells)
                    yield _Candidate(way, line, cells, 0 if known < 3 and _is_a_payment(cells) else known)

    @property
    def _is_parquet(self) -> bool:
        return self.path.suffix.lower() in (".parquet", ".pq")

    def _ways(self, sheet: str | None) -> list[str]:
        if not self._is_workbook:
            return [""] if self._is_parquet else list(DELIMITERS)
        if self.path.stat().st_size > MAX_WORKBOOK_BYTES:
            raise Refused(f"{self.path.name} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB. Save it as CSV.")
        return [sheet] if sheet else list(_workbook(self.path).sheet_names)

    def _read(self, way: str, strict: bool) -> Iterator[Line]:
        if self._is_workbook:
            return _sheet_rows(self.path, way)
        return _parquet_rows(self.path) if self._is_parquet else text_rows(self.path, way, self._encoding, strict)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        self.path.stat()
        try:
            yield
        except Exception as error:
            if type(error).__module__.strip("_").startswith(("duckdb", "python_calamine")):
                raise Refused(f"{self.path.name} can't be read: {first_line(error)}. Export it again.") from None
            raise

    def rows(self) -> Iterator[Line]:
        """Without empty rows, and without the header where it is repeated."""
        with self._translated():
            for line, cells in self._read(self._way, strict=True):
                if line > self.header_line and any(cells) and cells != self.header and cells != ["\x1a"]:
                    yield line, cells


def _first_without_header(candidates: list[_Candidate], best: _Candidate, no_header: bool) -> _Candidate | None:
    """The first row of data, if no header stands above it."""
    if no_header:
        return max(candidates, key=lambda row: (-row.line, _figures(row.cells), len(row.cells)))
    payments = [row for row in candidates if _is_a_payment(row.cells)]
    if best.recognised > 1 or not payments:
        return None
    most = max(_figures(row.cells) for row in payments)
    way = next(row.way for row in payments if _figures(row.cells) == most)
    first = next(row for row in payments if row.way == way)
    above = [row.cells for row in candidates if row.way == way and row.line < first.line]
    has_headings = any(sum(map(bool, cells)) >= sum(map(bool, first.cells)) and not _figures(cells) for cells in above)
    return None if has_headings else first
