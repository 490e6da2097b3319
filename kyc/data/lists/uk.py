"""The UK Sanctions List, and OFSI's consolidated list, which it replaced. Each has a row for every name and address."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from kyc.data.json_lines import well_formed
from kyc.data.lists.births import birth_range
from kyc.data.lists.published import Records, entry_of, strong
from kyc.domain.screening.entries import Entry, EntryKind

KINDS: dict[str, EntryKind] = {"Individual": "person", "Ship": "vessel"}
Rows = list[dict[str, str]]


def sanctions_list(path: Path, records: Records) -> list[Entry]:
    return _grouped(path, records, "Unique ID", _designation)


def ofsi(path: Path, records: Records) -> list[Entry]:
    return _grouped(path, records, "Group ID", _ofsi_entry)


def _grouped(path: Path, records: Records, key: str, read: Callable[[str, Rows], Entry]) -> list[Entry]:
    groups: dict[str, Rows] = defaultdict(list)
    for _, record in records:
        groups[record[key]].append(record)
    entries = []
    for id, rows in groups.items():
        with well_formed(path, id):
            entries.append(read(id, rows))
    return entries


def _designation(id: str, rows: Rows) -> Entry:
    def values(*columns: str) -> list[str]:
        return [value for row in rows for column in columns for value in row.get(column, "").split("|")]

    rows = sorted(rows, key=lambda row: row["Name type"].lower() != "primary name")
    names = []
    for row in rows:
        name = " ".join(row[f"Name {part}"] for part in range(1, 7))
        names.append((name, "low" in row.get("Alias strength", "").lower()))
    measures = values("Sanctions Imposed")
    is_frozen = not any(measures) or any("asset freeze" in measure.lower() for measure in measures)
    return entry_of(
        f"UK-{id}",
        KINDS.get(rows[0]["Designation Type"].title(), "company"),
        [*names, *strong(values("Name non-latin script"))],
        "asset freeze" if is_frozen else "other restriction",
        measures=measures,
        programmes=values("Regime Name"),
        listed_on=[first for text in values("Date Designated") for first, _ in birth_range(text)],
        births=values("D.O.B"),
        countries=values("Nationality(/ies)", "Address Country", "Current believed flag of ship"),
        identifiers=values(
            "Passport number", "National Identifier number", "Business registration number (s)", "IMO number"
        ),
    )


def _ofsi_entry(id: str, rows: Rows) -> Entry:
    rows = sorted(rows, key=lambda row: row["Alias Type"].lower() not in ("primary name", "prime alias"))
    names: list[tuple[str | None, bool]] = []
    listed_on = []
    countries = []
    identifiers = []
    for row in rows:
        name = " ".join(row[f"Name {part}"] for part in range(1, 7))
        names.append((name, "low" in row.get("Alias Quality", "").lower()))
        listed_on += [first for first, _ in birth_range(row["Listed On"])]
        for column in ("Nationality", "Country"):
            countries += re.split(r"\(\d\)", row[column])  # several are numbered: (1) Iran (2) Iraq
        identifiers += [row.get("Passport Number"), row.get("National Identification Number")]
    return entry_of(
        f"UK-{id}",
        KINDS.get(rows[0]["Group Type"], "company"),
        names + strong(row.get("Name Non-Latin Script") for row in rows),
        programmes=[row["Regime"] for row in rows],
        listed_on=listed_on,
        births=[row["DOB"] for row in rows],
        countries=countries,
        identifiers=identifiers,
    )
