"""OFX and QFX statements. Many are SGML, or broken XML, so tags are read as they come."""

import html
import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from pathlib import Path

from kyc.data.importing import values
from kyc.data.importing.tables import MAX_LINE_CHARACTERS, open_text
from kyc.data.statements import fields
from kyc.data.statements.entries import Entry, Event, NotBooked, Reader, Side, reading
from kyc.errors import Refused

CHUNK = 1 << 16
MAX_FIELDS = 1000  # of one transaction
_TAG = re.compile(r"<!--.*?-->|<([/A-Za-z][\w.]*)\s*/?>((?:<!\[CDATA\[.*?\]\]>|[^<]|<(?![/!A-Za-z]))*)", re.DOTALL)
_TIME = re.compile(r"(\d{8})(\d{6}|\d{4})?(?:[.:]\d+)?\s*(?:\[\s*([+-]?\d+(?:\.\d+)?)?[^\]]*\])?")
_CHARSET = re.compile(rb"CHARSET: ?(1252|(?:ISO-)?8859-1)\b|encoding=[\"']([\w-]+)")
_OWN_ACCOUNTS = ("BANKACCTFROM", "CCACCTFROM", "INVACCTFROM")
_CHANNELS = {"ATM": "cash", "CASH": "cash", "POS": "card", "CHECK": "cheque", "XFER": "transfer", "FEE": "fee"}
_CHANNELS |= {"SRVCHG": "fee", "INT": "interest", "DIRECTDEBIT": "direct debit", "REPEATPMT": "standing order"}
_CHANNELS |= {"DIRECTDEP": "transfer"}
_ALWAYS_OUT = ("DEBIT", "CHECK", "FEE", "SRVCHG", "DIRECTDEBIT", "POS")


def declared_encoding(start: bytes) -> str | None:
    match = _CHARSET.search(start)
    if not match or start.startswith(b"\xef\xbb\xbf") or b"ENCODING:UTF-8" in start:
        return None
    return "cp1252" if match[1] else match[2].decode()


class Ofx(Reader):
    layout = "OFX"

    def __init__(self, path: Path, zone: tzinfo, encoding: str | None) -> None:
        super().__init__()
        self._path = path
        self._zone = zone
        self._encoding = encoding
        self._account: str | None = None
        self._currency: str | None = None

    def events(self) -> Iterator[Event]:
        """OFX gives no opening balance, so there is nothing to reconcile."""
        has_negative = has_unsigned_debit = False
        for number, transaction in enumerate(self._transactions(), 1):
            if transaction.get("TRNTYPE") == "HOLD" or "STMTTRNP" in transaction:
                yield NotBooked("pending")
                continue
            with reading(self._path, f"transaction {number}"):
                entry = self._entry(number, transaction)
            has_negative |= entry.amount < 0
            has_unsigned_debit |= entry.amount > 0 and transaction.get("TRNTYPE") in _ALWAYS_OUT
            yield entry
        if has_unsigned_debit and has_negative:
            self.notes.append("Warning: some debits have no minus sign, and were read as money given back.")
        elif has_unsigned_debit:
            raise Refused(f"{self._path.name} gives its debits no minus sign, against OFX's rules. Export it as CSV.")

    def _transactions(self) -> Iterator[dict[str, str]]:
        transaction: dict[str, str] | None = None
        in_own_account = is_closed = False
        for tag, value in self._tags():
            if tag in ("STMTTRN", "STMTTRNP", "/STMTTRN", "/STMTTRNP", "/BANKTRANLIST"):
                if transaction:
                    yield transaction
                transaction = None if tag.startswith("/") else {tag: ""}
            elif transaction is not None:
                if len(transaction) < MAX_FIELDS:
                    transaction.setdefault(tag, value)
            elif tag.lstrip("/") in _OWN_ACCOUNTS:
                in_own_account = not tag.startswith("/")
            elif tag == "ACCTID" and in_own_account:
                self._account = value
            elif tag == "CURDEF":
                self._currency = value
            elif tag == "INVTRAN":
                raise Refused(
                    f"{self._path.name} holds trades in securities, which are not read. Export its cash as CSV."
                )
            is_closed = tag == "/OFX" or (is_closed and tag != "OFX")
        if not is_closed:
            raise Refused(f"{self._path.name} ends before </OFX>, so it is cut short. Get it again.")

    def _tags(self) -> Iterator[tuple[str, str]]:
        """A chunk at a time, since a whole file may be one line."""
        with open_text(self._path, self._encoding) as file:
            text = ""
            while True:
                chunk = file.read(CHUNK)
                text += chunk
                end = _safe_end(text) if chunk else len(text)
                for match in _TAG.finditer(text, 0, end):
                    if match[1]:
                        yield match[1].upper(), _value(match[2])
                text = text[end:]
                if len(text) > MAX_LINE_CHARACTERS:
                    raise Refused(
                        f"{self._path.name} has a value over the limit of {MAX_LINE_CHARACTERS:,} characters."
                    )
                if not chunk:
                    return

    def _entry(self, number: int, transaction: dict[str, str]) -> Entry:
        if "CORRECTACTION" in transaction:
            raise ValueError("it corrects an earlier download, which can't be followed")
        # Under CURRENCY the amount is in that currency; under ORIGCURRENCY it has been converted already.
        currency = transaction.get("CURSYM") if "CURRENCY" in transaction else None
        name = fields.tidy(transaction.get("EXTDNAME") or transaction.get("NAME"))
        return Entry(
            line=number,
            time=self._time(transaction.get("DTPOSTED", "")),
            amount=_amount(transaction.get("TRNAMT", "")),
            currency=fields.currency(currency or self._currency),
            own=Side(self._account),
            other=Side(transaction.get("ACCTID") or None, name, transaction.get("COUNTRY") or None),
            reference=fields.tidy(transaction.get("MEMO")) or name,
            channel=_CHANNELS.get(transaction.get("TRNTYPE", "").upper()),
            bank_reference=fields.tidy(transaction.get("FITID")),
        )

    def _time(self, text: str) -> datetime:
        match = _TIME.fullmatch(text)
        if not match:
            raise ValueError(f"{text[:40]!r} is no date")
        day, clock, hours = match.groups()
        zone = timezone(timedelta(minutes=round(float(hours) * 60))) if hours else self._zone
        written = f"{day[:4]}-{day[4:6]}-{day[6:]}T{clock or '0000'}"
        return values.moment(written, "dmy", zone)


def _safe_end(text: str) -> int:
    """Where the last tag begins that is in no unfinished comment or quoted section."""
    end = len(text)
    for opener, closer in (("<!--", "-->"), ("<![CDATA[", "]]>")):
        start = text.find(opener, max(text.rfind(closer), 0))
        if start >= 0:
            end = min(end, start)
    openers = re.finditer(r"<[/A-Za-z]|<!--.*?-->|<!\[CDATA\[.*?\]\]>", text[:end], re.DOTALL)
    return max((match.start() for match in openers if match[0][1] != "!"), default=0)


def _value(text: str) -> str:
    text = text.strip()
    if text.startswith("<![CDATA["):
        return text.removeprefix("<![CDATA[").removesuffix("]]>").strip()
    return re.sub(r"&(?:amp|lt|gt|quot|apos|nbsp|#x?\w{1,6});", lambda entity: html.unescape(entity[0]), text)


def _amount(text: str) -> Decimal:
    """Some banks group thousands, against the rules."""
    text = text.replace(" ", "")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"{text!r} could be thousands or decimals")
    if "," in text and "." in text:
        text = text.replace("," if text.index(",") < text.index(".") else ".", "")
    return fields.number(text)
