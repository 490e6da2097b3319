"""MT103 customer credit transfers, one or many to a file."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path

from kyc.data.statements import fields
from kyc.data.statements.entries import Entry, Event, Reader, Side, reading
from kyc.data.statements.swift import END, HEADER, Field, fields_of
from kyc.text import count

_SETTLED = re.compile(r"(\d{6})([A-Z]{3})([\d,]+)")
_TYPE = re.compile(r"\{2:[IO](\d{3})")
_UETR = re.compile(r"\{121:([\w-]{36})\}")


class Mt103(Reader):
    layout = "MT103"
    is_message = True

    def __init__(self, path: Path, zone: tzinfo, encoding: str | None) -> None:
        super().__init__()
        self._path = path
        self._zone = zone
        self._encoding = encoding

    def events(self) -> Iterator[Event]:
        others = 0
        for envelope, message in self._messages():
            if _TYPE.findall(envelope)[-1:] not in ([], ["103"]):
                others += 1
                continue
            line = min(field.line for field in message.values())
            with reading(self._path, f"line {line}"):
                yield self._entry(line, envelope, message)
        if others:
            self.notes.append(f"Left out: {count(others, 'message')} of other types than MT103.")

    def _messages(self) -> Iterator[tuple[str, dict[str, Field]]]:
        envelope = ""
        message: dict[str, Field] = {}
        for field in fields_of(self._path, self._encoding):
            if message and (field.tag in (END, HEADER) or (field.tag == "20" and "20" in message)):
                yield envelope, message
                envelope, message = "", {}
            if field.tag == HEADER:
                envelope = (envelope + field.lines[0])[-2000:]
            elif field.tag != END:
                message.setdefault(field.tag, field)
        if message:
            yield envelope, message

    def _entry(self, line: int, envelope: str, message: dict[str, Field]) -> Entry:
        def text(tag: str) -> str | None:
            return fields.joined(*message[tag].lines) if tag in message else None

        settled = _SETTLED.fullmatch(text("32A") or "")
        if not settled:
            raise ValueError("field 32A, with the date, currency and amount, is missing or damaged")
        uetr = _UETR.search(envelope)
        return Entry(
            line=line,
            time=fields.short_date(settled[1], self._zone),
            amount=-fields.number(settled[3]),
            currency=settled[2],
            own=_party(message, "50"),
            other=_party(message, "59"),
            reference=text("70"),
            channel="wire",
            bank_reference=uetr[1] if uetr else text("20"),
        )


def _party(message: dict[str, Field], number: str) -> Side:
    """An account line, if any, and then a BIC (option A), numbered lines (F), or a name and an address."""
    field = next((field for tag, field in message.items() if tag.startswith(number)), None)
    if not field:
        raise ValueError(f"field {number}, which names a party, is missing")
    lines = [line.strip() for line in field.lines if line.strip()]
    account = lines.pop(0).strip("/ ") if lines and lines[0].startswith("/") else None
    if field.tag.endswith("A") or not lines:
        return Side(account)
    names = [line[2:] for line in lines if line.startswith("1/")]
    if not names:
        return Side(account, fields.tidy(lines[0]))
    country = next((line[2:4] for line in lines if re.match(r"3/[A-Z]{2}\b", line)), None)
    return Side(account, fields.tidy(" ".join(names)), country)
