"""The US Consolidated Screening List, which joins those of Commerce, State and the Treasury."""

import re
from datetime import UTC, datetime
from pathlib import Path

from kyc.data.json_lines import well_formed
from kyc.data.lists.published import Published, Records, entry_of, strong
from kyc.domain.screening.entries import Entry, EntryKind
from kyc.text import fold

_KINDS: dict[str, EntryKind] = {"individual": "person", "entity": "company", "vessel": "vessel", "aircraft": "vessel"}


def consolidated(path: Path, records: Records) -> Published:
    today = datetime.now(UTC).date().isoformat()
    entries = []
    for line, record in records:
        with well_formed(path, line):
            entries.append(_entry(line, record, today))
    return Published("US Consolidated Screening List", None, entries)


def _entry(line: int, record: dict[str, str], today: str) -> Entry:
    def values(*columns: str) -> list[str]:
        return [value for column in columns for value in record.get(column, "").split(";")]

    source, kind, end = record["source"], fold(record.get("type", "")), record.get("end_date", "")
    is_sdn = "(SDN)" in source and "Non-SDN" not in source
    has_ended = bool(re.fullmatch(r"\d{4}-\d\d-\d\d", end)) and end < today
    return entry_of(
        f"CSL-{record.get('_id') or record.get('entity_number') or line}",
        _KINDS.get(kind),
        strong([record["name"], *values("alt_names")]),
        "asset freeze" if is_sdn else "other restriction",
        measures=[source, f"ended on {end}" if has_ended else None],
        programmes=values("programs"),
        listed_on=[record.get("start_date")],
        births=values("dates_of_birth"),
        countries=values("citizenships", "nationalities", "vessel_flag"),
        identifiers=[record.get("call_sign"), *re.findall(r"\b(?=[\w/-]*\d{4})[\w/-]{6,}", record.get("ids", ""))],
    )
