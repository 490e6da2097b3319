"""Birth dates as lists give them: a day, a month, a year, "circa", or a range."""

import calendar
import re
from datetime import date

CIRCA_YEARS = 2
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_DATE = re.compile(
    r"(?P<y>\d{4})-(?P<m>\d\d)(?:-(?P<d>\d\d))?(?!\d)"
    rf"|(?:(?:(?P<d2>\d\d?)[ /])?(?P<m2>\d\d(?=/)|{'|'.join(_MONTHS)})[a-z]*[ /])?(?P<y2>\d{{4}})"
)


def birth_range(text: str) -> list[tuple[str, str]]:
    """One range, or none if the text holds no date. A day or month of 00 is unknown."""
    days: list[date] = []
    for match in _DATE.finditer(text.lower()):
        year, named = int(match["y"] or match["y2"]), match["m"] or match["m2"] or "0"
        month, day = int(named) if named.isdigit() else _MONTHS.index(named) + 1, int(match["d"] or match["d2"] or 0)
        if 1800 < year < 2200:
            month = month if month <= 12 else 0
            last = calendar.monthrange(year, month or 12)[1]
            day = day if month and day <= last else 0
            days += [date(year, month or 1, day or 1), date(year, month or 12, day or last)]
    if not days:
        return []
    if re.search("circa|approx", text.lower()):
        return [(f"{min(days).year - CIRCA_YEARS}-01-01", f"{max(days).year + CIRCA_YEARS}-12-31")]
    return [(str(min(days)), str(max(days)))]
