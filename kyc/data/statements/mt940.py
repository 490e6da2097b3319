"""MT940 statements, and the MT942 and MT950 that share their fields."""

import re
from collections.abc import Iterator
from datetime import datetime, tzinfo
from pathlib import Path

from kyc.data.statements import fields
from kyc.data.statements.entries import Balance, End, Entry, Event, NotBooked, Reader, Side, reading
from kyc.data.statements.narratives import read_narrative, whole_text
from kyc.data.statements.swift import END, Field, fields_of
from kyc.domain.accounts import as_iban, is_placeholder
from kyc.domain.currencies import CODES
from kyc.errors import Refused

_BALANCE = re.compile(r"([CD]) ?\d{6} ?([A-Z]{3})? ?([\d,.]+)")
_ENTRY = re.compile(
    r"(?P<value_date>\d{6})(?P<booked>\d{4}| {4})? ?(?P<mark>[RE]?[CD])[A-Z]? ?(?P<amount>\d[\d,.]*)"
    r"(?:[A-Z](?P<type>[A-Z0-9 ]{3})(?P<references>.*))?"
)
_SIGNS = {"C": 1, "D": -1, "RC": -1, "RD": 1}
_TYPES = {"TRF": "transfer", "CHK": "cheque", "CHG": "fee", "COM": "fee", "INT": "interest", "DDT": "direct debit"}
_TYPES |= {"STO": "standing order"}


class Mt940(Reader):
    layout = "MT940"

    def __init__(self, path: Path, zone: tzinfo, encoding: str | None) -> None:
        super().__init__()
        self._path = path
        self._zone = zone
        self._encoding = encoding
        self._account: str | None = None
        self._currency: str | None = None
        self._is_open = False  # between an opening balance and its closing one

    def events(self) -> Iterator[Event]:
        waiting: list[Field] = []  # a :61: and the :86: fields that follow it
        for field in fields_of(self._path, self._encoding):
            if waiting and field.tag in ("86", "NS"):
                waiting.append(field)
                continue
            if waiting:
                yield self._entry(waiting)
            waiting = [field] if field.tag == "61" else []
            with reading(self._path, f"line {field.line}"):
                yield from self._frame(field)
        if waiting:
            yield self._entry(waiting)
        if self._is_open:
            raise Refused(f"{self._path.name} ends before its closing balance, so it is cut short. Get it again.")

    def _frame(self, field: Field) -> Iterator[Event]:
        """The fields around the entries."""
        text = field.lines[0].strip() if field.lines else ""
        if field.tag in ("25", "25P"):
            self._account, self._currency = _account_and_currency(text)
        elif field.tag == "34F":
            self._currency = fields.currency(text[:3])
        elif field.tag in ("60F", "60M", "62F", "62M"):
            match = _BALANCE.match(text)
            if not match:
                raise ValueError(f"{text[:40]!r} is no balance")
            self._is_open = field.tag.startswith("60")
            currency = match[2] or self._currency
            amount = fields.number(match[3]) * _SIGNS[match[1]]
            yield Balance("opening" if self._is_open else "closing", amount, currency)
            if self._is_open:
                self._currency = currency
            else:
                yield End(field.line, self._account)
        elif field.tag == "20" or (field.tag == END and not self._is_open):
            if self._is_open:
                raise ValueError("a statement begins before the last has its closing balance")
            yield End(field.line, self._account)

    def _entry(self, written: list[Field]) -> Entry | NotBooked:
        first, *rest = written
        with reading(self._path, f"line {first.line}"):
            match = _ENTRY.fullmatch(first.lines[0].rstrip())
            if not match:
                raise ValueError(f"{first.lines[0][:40]!r} is no statement line")
            if match["mark"] not in _SIGNS:
                return NotBooked("expected")
            lines = [line for field in rest for line in field.lines]
            details = read_narrative(lines, _SIGNS[match["mark"]] > 0)
            _, _, bank_reference = (match["references"] or "").partition("//")
            supplement = fields.joined(*first.lines[1:])
            other = details.other
            if supplement and not other.account:
                other = other._replace(account=as_iban(supplement))
            return Entry(
                line=first.line,
                time=self._booked(match["value_date"], (match["booked"] or "").strip()),
                amount=fields.number(match["amount"]) * _SIGNS[match["mark"]],
                currency=self._currency,
                own=Side(self._account),
                other=other,
                reference=details.reference or supplement,
                channel=details.channel or _TYPES.get(match["type"] or ""),
                bank_reference=None if is_placeholder(bank_reference) else fields.tidy(bank_reference),
                more=fields.narrative(details.reference or supplement, whole_text(lines), supplement),
            )

    def _booked(self, value_date: str, month_and_day: str) -> datetime:
        """The booking date has no year of its own, and may lie across New Year from the value date."""
        valued = fields.short_date(value_date, self._zone)
        if not month_and_day.strip("0"):
            return valued
        year = valued.year + round((valued.month - int(month_and_day[:2])) / 12)
        return fields.short_date(f"{year % 100:02}{month_and_day}", self._zone)


def _account_and_currency(text: str) -> tuple[str, str | None]:
    """Dutch banks put the currency after the IBAN."""
    iban, currency = text[:-3].strip(), text[-3:]
    if currency in CODES and as_iban(iban.lower()):
        return iban, currency
    return text, None
