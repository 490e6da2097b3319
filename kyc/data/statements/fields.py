"""Amounts, dates and text as banks' own formats write them. Each raises ValueError with the cause."""

import calendar
import re
from datetime import datetime, tzinfo
from decimal import Decimal

from kyc.data.importing import values

_NUMBER = re.compile(r"[+-]?(?:\d{1,18}(?:\.\d{0,18})?|\.\d{1,18})", re.ASCII)


def number(text: str | None) -> Decimal:
    """With a point or a comma for its decimals, and no grouping."""
    plain = (text or "").strip().replace(",", ".")
    if not _NUMBER.fullmatch(plain):
        raise ValueError(f"{(text or '')[:40]!r} is no amount")
    return Decimal(plain)


def currency(text: str | None) -> str | None:
    if text and not re.fullmatch("[A-Za-z]{3}", text):
        raise ValueError(f"{text[:40]!r} is no currency")
    return text.upper() if text else None


def short_date(text: str, zone: tzinfo) -> datetime:
    """YYMMDD. Banks that count every month as 30 days write 30 February, which is taken for its last day."""
    if not re.fullmatch(r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])", text):
        raise ValueError(f"{text[:40]!r} is no date")
    year, month, day = int(text[:2]), int(text[2:4]), int(text[4:])
    year += 1900 if year >= 80 else 2000
    if month == 2 and day <= 30:
        day = min(day, calendar.monthrange(year, month)[1])
    return datetime(year, month, day, tzinfo=zone)


def tidy(text: str | None) -> str | None:
    """On one line, and within the limit for text."""
    if not text:
        return None
    return " ".join(text.replace("\0", " ").split())[: values.MAX_TEXT] or None


def joined(*texts: str | None) -> str | None:
    return tidy(" ".join(dict.fromkeys(filter(None, texts))))


def narrative(reference: str | None, *texts: str | None) -> dict[str, str]:
    """All of an entry's free text, where that is more than its reference. Any of it may hold a listed name."""
    whole = joined(*texts)
    return {"narrative": whole} if whole and whole != tidy(reference) else {}
