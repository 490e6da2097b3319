"""Birth dates as lists give them: a day, a month, a year, "circa", or a range."""

import calendar
import re
from datetime import date

CIRCA_YEARS = 2
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_DATE = re.compile(
    r"(?P<iso_year>\d{4})-(?P<iso_month>\d\d)(?:-(?P<iso_day>\d\d))?(?!\d)"
    rf"|(?:(?:(?P<day>\d\d?)[ /-])?(?P<month>\d\d(?=/)|{'|'.join(_MONTHS)})[a-z]*[ /-])?(?P<year>\d{{4}})"
)


def birth_range(text: str) -> list[tuple[str, str]]:
    """One range, or none if the text holds no date. A day or month of 00 is unknown."""
    days: list[date] = []
    for match in _DATE.finditer(text.lower()):
        days += _first_and_last_day(match)
    if not days:
        return []
    if re.search("circa|approx", text.lower()):
        return [(f"{min(days).year - CIRCA_YEARS}-01-01", f"{max(days).year + CIRCA_YEARS}-12-31")]
    return [(str(min(days)), str(max(days)))]


def _first_and_last_day(match: re.Match[str]) -> list[date]:
    """A month or a day that is missing or impossible widens the date to its year or month."""
    year = int(match["iso_year"] or match["year"])
    if not 1800 < year < 2200:
        return []
    written = match["iso_month"] or match["month"] or "0"
    month = int(written) if written.isdigit() else _MONTHS.index(written) + 1
    if not 1 <= month <= 12:
        return [date(year, 1, 1), date(year, 12, 31)]
    day = int(match["iso_day"] or match["day"] or 0)
    _, last = calendar.monthrange(year, month)
    if not 1 <= day <= last:
        return [date(year, month, 1), date(year, month, last)]
    return [date(year, month, day)]
