"""BAI2 cash management files."""

import re
from collections import deque
from collections.abc import Iterator
from datetime import datetime, tzinfo
from decimal import Decimal
from pathlib import Path

from kyc.data.importing.tables import bounded_lines, open_text
from kyc.data.statements import fields
from kyc.data.statements.entries import Balance, End, Entry, Event, NotBooked, Reader, Side, reading
from kyc.data.statements.narratives import read_narrative
from kyc.errors import Refused

MAX_CONTINUATIONS = 10_000
DELETION = "2"  # the status of a group that withdraws an earlier one
TEST_ONLY = "4"
_FUNDS_FIELDS = {"V": 2, "S": 3}  # that follow a funds type: a value date and time, or three amounts
_CHANNELS = {
    "ach": (142, 145, 165, 166, 169, 445, 447, 451, 455, 466, 469),
    "wire": (191, 195, 206, 208, 491, 495, 506, 508),
    "cheque": (174, 175, 474, 475),
    "cash": (295, 366, 367, 595, 666, 667),
    "interest": (354, 654),
    "fee": (661, 698),
}
_CHANNEL_OF = {code: channel for channel, codes in _CHANNELS.items() for code in codes}


class _Fields:
    """A record's fields, taken from the left. Those that it leaves off its end are empty."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = deque(line.rstrip().removesuffix("/") for line in lines)

    def __bool__(self) -> bool:
        return any(self._lines)

    def take(self) -> str:
        if not self._lines:
            return ""
        field, comma, self._lines[0] = self._lines[0].partition(",")
        if not comma:
            self._lines.popleft()
        return field.strip()

    def skip_funds(self) -> None:
        kind = self.take()
        following = 2 * int(self.take() or 0) if kind == "D" else _FUNDS_FIELDS.get(kind, 0)
        for _ in range(min(following, MAX_CONTINUATIONS)):
            self.take()

    def rest(self) -> str:
        return "\n".join(self._lines)


class Bai2(Reader):
    layout = "BAI2"

    def __init__(self, path: Path, zone: tzinfo, encoding: str | None) -> None:
        super().__init__()
        self._path = path
        self._zone = zone
        self._encoding = encoding
        self._day: datetime | None = None
        self._status = ""
        self._group_currency = self._currency = "USD"  # the format's own default
        self._account: str | None = None

    def events(self) -> Iterator[Event]:
        code = ""
        for line, code, record in self._records():
            with reading(self._path, f"line {line}"):
                if code == "02":
                    self._begin_group(record)
                elif code == "03":
                    yield from self._begin_account(record)
                elif code == "16":
                    yield self._entry(line, record)
                elif code == "49":
                    yield End(line, self._account)
                    self._account = None
                elif code not in ("01", "98", "99"):
                    raise ValueError(f"{code[:20]!r} is no record of BAI2")
        if code != "99":
            raise Refused(f"{self._path.name} ends before its 99 record, so it is cut short. Get it again.")

    def _records(self) -> Iterator[tuple[int, str, _Fields]]:
        """Each with its continuations."""
        start, code = 0, ""
        lines: list[str] = []
        for number, line in self._lines():
            is_record = re.match(r"\d\d,", line)
            if line.startswith("88,") or (code == "16" and not is_record):  # text may hold a line break
                lines.append(line.removeprefix("88,"))
                if len(lines) > MAX_CONTINUATIONS:
                    raise Refused(f"{self._path.name}, line {start}, is past the limit of {MAX_CONTINUATIONS:,} parts.")
                continue
            if start:
                yield start, code, _Fields(lines)
            code, _, rest = line.partition(",")
            start, lines = number, [rest]
        if start:
            yield start, code, _Fields(lines)

    def _lines(self) -> Iterator[tuple[int, str]]:
        with open_text(self._path, self._encoding) as file:
            for number, line in enumerate(bounded_lines(file, self._path.name), 1):
                # Several records may share a line.
                for part in re.split(r"(?<=/) *(?=(?:0[23]|16|49|88|98|99),)", line.strip(" \t\r\n\x1a")):
                    if part:
                        yield number, part

    def _begin_group(self, record: _Fields) -> None:
        _, _, self._status, day, _, currency = (record.take() for _ in range(6))
        self._day = fields.short_date(day, self._zone)
        self._group_currency = fields.currency(currency) or "USD"

    def _begin_account(self, record: _Fields) -> Iterator[Balance]:
        self._account = record.take()
        self._currency = fields.currency(record.take()) or self._group_currency
        while record:
            code, amount, _ = record.take(), record.take(), record.take()
            record.skip_funds()
            if code in ("010", "015") and amount and self._status not in (DELETION, TEST_ONLY):
                yield Balance("opening" if code == "010" else "closing", self._amount(amount), self._currency)

    def _entry(self, line: int, record: _Fields) -> Entry | NotBooked:
        if not (self._account and self._day):
            raise ValueError("a transaction stands outside any account")
        if self._status in (DELETION, TEST_ONLY):
            return NotBooked("withdrawn" if self._status == DELETION else "test only")
        code, amount = record.take(), record.take()
        if code == "890":
            return NotBooked("information only")
        sign = _sign(code)
        record.skip_funds()
        bank_reference, customer_reference = record.take(), record.take()
        text = record.rest()
        return Entry(
            line=line,
            time=self._day,
            amount=self._amount(amount or "0") * sign,
            currency=self._currency,
            own=Side(self._account),
            other=read_narrative(text.splitlines(), sign > 0).other,
            reference=fields.tidy(text) or fields.tidy(customer_reference),
            channel=_CHANNEL_OF.get(int(code)),
            bank_reference=fields.tidy(bank_reference.strip("0") and bank_reference),
        )

    def _amount(self, text: str) -> Decimal:
        """In the currency's smallest unit."""
        from babel.numbers import get_currency_precision

        if not re.fullmatch(r"[+-]?\d{1,18}", text):
            raise ValueError(f"{text[:40]!r} is no amount")
        return Decimal(text).scaleb(-get_currency_precision(self._currency))


def _sign(code: str) -> int:
    number = int(code) if re.fullmatch(r"\d{3}", code) else 0
    if 100 <= number <= 399 or 920 <= number <= 959:
        return 1
    if 400 <= number <= 699 or 960 <= number <= 999:
        return -1
    raise ValueError(f"the type code {code[:20]!r} is neither a credit nor a debit")
