"""Reading one cell. Each function raises ValueError with the cause, in words for the user."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from kyc.data.importing.languages import currency_named, with_english_months
from kyc.domain.currencies import SHARED_SIGNS, currency_code

Order = Literal["dmy", "mdy"]


class Shown(Enum):
    """What a value proves about its column's conventions, where it names no one convention."""

    NOTHING = "any reading gives the same"
    EITHER = "it can be read in two ways"


NULLS = {"", "null", "n/a", "#n/a", "nan", "none", "\\n", "-", "nat"}
YES = {"true", "yes", "y", "t", "1", "1.0", "x", "ja", "oui", "si", "wahr"}
NO = {"false", "no", "n", "f", "0", "0.0", "nein", "non", "falsch"}
MAX_TEXT = 10_000
MAX_ID = 500
MAX_AMOUNT = Decimal(10) ** 18
MAX_PLACES = 18

_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)(?!\d)")
_DOTTED_TIME = re.compile(r"(?<=\d[ T])\d\d?\.\d\d(?!\d).*")
_PLAIN_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_PLAIN_SIGNED = re.compile(r"-?\d{1,17}(?:\.\d{1,17})?")
_FLAG_BESIDE = re.compile(r"(?<=[\d\s])\s?\(?(?:[CD][Rr]|D[Bb]|[CDSH])\.?\)?$|^(?:[CD]R)\s")
_AMOUNT = re.compile(r"([^\d(+.,−-]*?)\s*\+?([\d.,' \u00a0\u202f’]*\d(?:[eE][+-]?\d{1,3})?)\s*([^\d)-]*)")
_THOUSANDS = {".": r"[,' \u00a0\u202f’]", ",": r"[.' \u00a0\u202f’]"}  # by decimal mark
_DATE_SHAPE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?([-/.])\d\d?\1\d\d|20\d\d[01]\d[0-3]\d$"
    r"|\d\d?[-./ ]+(?:de )?[^\W\d]{3,}[-./ ]+(?:de )?\d\d|[^\W\d]{3,9}\.? \d\d?, ?\d{4}"
)
_AMOUNT_SHAPE = re.compile(r"(?:[^\w\s]|[A-Z]{3}|R\$| ){0,4}\d[\d.,'’\s]*(?:[^\w\s]|[A-Z]{3}|[CD]R?| ){0,4}")
_UNLIKE_DAYS = (datetime(2000, 1, 1), datetime(2004, 3, 2))  # noqa: DTZ001
_ZONES = {
    "EST": -5,
    "EDT": -4,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "CET": 1,
    "CEST": 2,
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "AKST": -9,
    "AKDT": -8,
    "HST": -10,
    "WET": 0,
    "WEST": 1,
    "MEZ": 1,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "BRT": -3,
    "JST": 9,
    "HKT": 8,
    "SGT": 8,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
}


def identifier(text: str) -> str:
    """As written, leading zeros and all, less the wrapping with which spreadsheets protect those zeros."""
    if text[0] == "'":
        text = re.sub(r"^'(?=\d)", "", text)
    elif text[0] == "=" and text.startswith('="') and text.endswith('"'):
        text = text[2:-1]
    if "+" in text and re.fullmatch(r"\d[.,]?\d*E\+\d+", text, re.IGNORECASE):
        raise ValueError("a spreadsheet has rounded this id; export the column as text")
    if len(text) > MAX_ID or "\0" in text:
        raise ValueError(f"an id is text of at most {MAX_ID} characters")
    return text


def free_text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise ValueError(f"it is over the limit of {MAX_TEXT:,} characters")
    return text.replace("\r\n", "\n").replace("\u00a0", " ").strip("\0")


def names(text: str) -> list[str]:
    """Parted at commas only between names of several words, since one stands in "Lopez, Maria"."""
    parts = []
    for part in re.split(r"[;|\n]| / ", free_text(text)):
        pieces = [" ".join(piece.split()) for piece in part.split(",")]
        parts.append(" ".join(part.split()))
        if len(pieces) > 1 and all(" " in piece for piece in pieces):
            parts += pieces  # beside the whole, which may be "Garcia Lopez, Ana Maria"
    return list(dict.fromkeys(part for part in parts if part.lower() not in NULLS))


def flag(text: str) -> bool:
    if text.lower() not in YES | NO:
        raise ValueError("use yes or no")
    return text.lower() in YES


@lru_cache(maxsize=1000)
def currency(text: str) -> str:
    if re.fullmatch("[A-Za-z]{3}", text):
        return currency_code(text) or text.upper()
    if code := currency_named(text):
        return code
    raise ValueError("this currency isn't known; use its three-letter code")


def decimal_mark_shown(text: str) -> str | Shown:
    """The decimal mark that this number proves. 1,234 could have either."""
    without_abbreviations = re.sub(r"^[^\d.,]+\.(?=\D)|(?<=\D)\.", "", text)
    digits = re.sub(r"[eE][+-]?\d+|[^\d.,]", "", without_abbreviations)
    marks: list[str] = re.findall("[.,]", digits)
    if not marks:
        return Shown.NOTHING
    if marks[0] != marks[-1]:
        return marks[-1]
    if len(marks) > 1:  # a mark that repeats groups thousands
        return "." if marks[0] == "," else ","
    whole, _, places = digits.partition(marks[0])
    could_be_thousands = len(places) == 3 and 1 <= len(whole) <= 3 and not whole.startswith("0")
    if could_be_thousands and not re.search(r"\d[eE' \u00a0\u202f][+-]?\d", text):
        return Shown.EITHER
    return marks[0]


def amount(text: str, mark: str) -> tuple[Decimal, str | None]:
    """The number, and the currency if one is written beside it."""
    unit = None
    if not (mark == "." and _PLAIN_NUMBER.fullmatch(text)):
        text, unit = _number_and_unit(text, mark)
    value = Decimal(text)
    if value >= MAX_AMOUNT or -int(value.as_tuple().exponent) > MAX_PLACES:
        raise ValueError(f"an amount is below 10^18, with at most {MAX_PLACES} places")
    return value, unit


class Signed(NamedTuple):
    value: Decimal
    unit: str | None
    flag: str | None  # such as CR, which stood beside it


def signed_amount(text: str, mark: str) -> Signed:
    """Negative with a minus before or behind it, or in brackets."""
    if mark == "." and _PLAIN_SIGNED.fullmatch(text):
        return Signed(Decimal(text), None, None)
    flag = None
    if flagged := _FLAG_BESIDE.search(text):
        flag = flagged[0].strip(" .()").upper()
        text = text.replace(flagged[0], "", 1).strip()
    text = re.sub(r"[−–—‐‑]", "-", text.removeprefix("'"))
    marks = len(re.findall(r"-(?!\d+$)|(?<![eE])-|\(.*\)", text))
    bare = re.sub(r"(?<![eE])[-+]|[()]", "", text).strip()
    if marks > 1 or text.count("(") != text.count(")") or re.search(r"\d\s*[-+()]\s*\d", text):
        raise ValueError("this is no number")
    value, unit = amount(bare, mark)
    return Signed(-value if marks else value, unit, flag)


def _number_and_unit(text: str, mark: str) -> tuple[str, str | None]:
    if re.search(r"^\D*[-−(]|-$", text):
        raise ValueError("an amount can't be negative; for one account's signed amounts, use `kyc import statement`")
    match = _AMOUNT.fullmatch(text)
    if not match:
        raise ValueError("this is no number")
    before, number, after = (part.strip() for part in match.groups())
    separator = _THOUSANDS[mark]
    grouped = rf"\d{{1,3}}(?:{separator}\d{{2,3}})*{separator}\d{{3}}"  # lakhs are grouped by two
    if not re.fullmatch(rf"(?:\d*|{grouped})(?:[{mark}]\d+)?(?:[eE].*)?", number):
        raise ValueError(f"this is no number with {mark!r} as its decimal mark; see --decimal")
    if any(unit and unit not in SHARED_SIGNS and not currency_named(unit) for unit in (before, after)):
        raise ValueError("only a currency may stand beside the number")
    return re.sub(separator, "", number).replace(mark, "."), after or before or None


def share(text: str, mark: str, scale: int) -> tuple[Fraction, Fraction]:
    """The least and the most, in percent: from 25, 25%, 1/3 or 25-50."""
    if match := re.fullmatch(r"(\d{1,9})/([1-9]\d{0,8})", text):
        bounds = [100 * Fraction(int(match[1]), int(match[2]))]
    else:
        if "%" in text:
            scale = 1
        parts = re.split(r"(?<=[\d%]) ?(?:-|–|to) ?", text, maxsplit=1)
        bounds = [scale * Fraction(amount(part.strip(" %"), mark)[0]) for part in parts]
    if not bounds[0] <= bounds[-1] <= 100:
        raise ValueError("a share is from 0 to 100 percent")
    return bounds[0], bounds[-1]


def order_shown(text: str) -> Order | Shown:
    """The order of day and month that this date proves."""
    match = _NUMERIC_DATE.search(text)
    if not match or _YEAR_FIRST.search(text):
        return Shown.NOTHING
    first, second = int(match[1]), int(match[3])
    if first == second:
        return Shown.NOTHING
    if first > 12:
        return "dmy"
    return "mdy" if second > 12 else Shown.EITHER


def moment(text: str, order: Order, zone: tzinfo) -> datetime:
    if ":" not in text:  # or 14.30 would be read as 0.3 seconds past two
        text = _DOTTED_TIME.sub(lambda clock: clock[0].replace(".", ":"), text)
    looks_iso = text[4:5] == "-" or len(text) == 8
    try:
        parsed = datetime.fromisoformat(text) if looks_iso else _written(text, order)
    except ValueError:
        parsed = _written(text, order)
    if not 1800 <= parsed.year <= 2200:
        raise ValueError("the year is out of range")
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)


def day(text: str, order: Order) -> str:
    return moment(text, order, UTC).date().isoformat()


def birth_date(text: str, order: Order) -> str:
    """A year alone is kept as it is."""
    born = text if re.fullmatch(r"(?:18|19|20)\d\d(?:-0[1-9]|-1[0-2])?", text) else day(text, order)
    if born > datetime.now(UTC).date().isoformat():
        raise ValueError("a birth date can't be in the future")
    return born


def _written(text: str, order: Order) -> datetime:
    if re.fullmatch(r"\d{10}(?:\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if re.fullmatch(r"\d{13}", text):
        return datetime.fromtimestamp(float(text) / 1000, UTC)
    try:
        if rewritten := _with_iso_date(text, order):
            text = rewritten
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        one, other = _readings(text[:100])
    except (ValueError, OverflowError) as error:
        raise ValueError(f"this is no date and time that can be read{_hint(text)}") from error
    if one != other or re.search(r"(?:GMT|UTC) ?[+-]", text):  # dateutil reads GMT+2 as two hours behind
        raise ValueError("the date isn't whole, or its zone is unclear; write it as 2025-03-04T10:00+02:00")
    is_short_year = one.year > datetime.now(UTC).year and str(one.year) not in text
    return one.replace(year=one.year - 100) if is_short_year else one


def _with_iso_date(text: str, order: Order) -> str | None:
    """A date in figures is rewritten by us, since dateutil would swap day and month rather than fail."""
    if match := _YEAR_FIRST.search(text):
        year, month, number = map(int, match.groups())
    elif match := _NUMERIC_DATE.search(text):
        year = _whole_year(int(match[4]))
        number, month = int(match[1]), int(match[3])
        if order == "mdy":
            number, month = month, number
    else:
        return None
    return f"{date(year, month, number)}{text[match.end() :]} {text[: match.start()]}".strip()


def _whole_year(year: int) -> int:
    """Two digits mean the latest such year that has begun."""
    if year > 99:
        return year
    return 2000 + year if year <= datetime.now(UTC).year % 100 else 1900 + year


def _readings(text: str) -> list[datetime]:
    """Parsed against two defaults, so that a missing day, month or year shows instead of being filled in."""
    from dateutil import parser

    def parsed(english: str) -> list[datetime]:
        return [parser.parse(english, default=default, tzinfos=_zone) for default in _UNLIKE_DAYS]

    try:
        return parsed(text)
    except ValueError:
        return parsed(with_english_months(text))


def _hint(text: str) -> str:
    if _NUMERIC_DATE.match(text):
        return "; see --date-order"
    return "; format the column as dates" if text.isdigit() else ""


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if not name:
        return None
    if name not in _ZONES:
        raise ValueError(name)
    return timezone(timedelta(hours=_ZONES[name]))


@lru_cache(maxsize=1000)
def zone_named(text: str) -> tzinfo:
    """From a column of time zones. CST, IST and BST each name several."""
    if text.upper() in _ZONES:
        return timezone(timedelta(hours=_ZONES[text.upper()]))
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([+-])(1[0-4]|0?\d):?([0-5]\d)?", text):
        sign = 1 if offset[1] == "+" else -1
        return timezone(sign * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(text)
    raise ValueError("this time zone is unknown or has several meanings; write it as Europe/London or +01:00")


def looks_like_a_date(text: str) -> bool:
    return bool(_DATE_SHAPE.match(text))


def looks_like_an_amount(text: str) -> bool:
    return bool(_AMOUNT_SHAPE.fullmatch(text)) and not looks_like_a_date(text)
