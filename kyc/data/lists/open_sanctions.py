"""OpenSanctions' simple CSV, and FollowTheMoney lines. Not all of its targets are sanctioned."""

import csv
import re
from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

from kyc.data.json_lines import read_objects, well_formed
from kyc.data.lists.published import Published, Records, distinct, entry_of, strong, weak
from kyc.domain.screening.entries import Effect, Entry, EntryKind

SCHEMA_KINDS: dict[str, EntryKind | None] = {
    "Person": "person",
    "Vessel": "vessel",
    "Airplane": "vessel",
    "LegalEntity": None,
    "Company": "company",
    "Organization": "company",
    "PublicBody": "company",
}
# The simple CSV has no topics, so its datasets' titles have to tell.
_OF_PEPS = re.compile(
    r"(?i)\bpeps?\b|_peps?\b|politic|parliament|assembly|senate|congress|bundestag|legislat|deputies"
    r"|world leaders|mayors"
)
_OF_OTHER_RESTRICTIONS = re.compile(
    r"(?i)non-sdn|debar|exclu|wanted|interpol|export|entity list|denied|disqualif|enforcement|warning|visa|travel ban"
)


def _iso_day(text: str) -> str:
    """Empty for a date that a spreadsheet has rewritten, so that the file's own is shown."""
    return text[:10] if re.match(r"\d{4}-\d\d-\d\d", text) else ""


def _values(text: str) -> list[str]:
    """A value that holds a semicolon is quoted."""
    if '"' not in text:
        return text.split(";")
    return next(csv.reader([" ".join(text.split())], delimiter=";"))


def _effect_of_datasets(datasets: list[str]) -> Effect:
    others = [dataset for dataset in datasets if not _OF_PEPS.search(dataset)]
    if not others and datasets:
        return "PEP"
    return "other restriction" if others and all(map(_OF_OTHER_RESTRICTIONS.search, others)) else "asset freeze"


def _effect_of_topics(topics: list[str], has_a_sanction: bool) -> Effect:
    if "sanction" in topics or not topics:
        return "asset freeze"
    is_only_exposed = all(topic.startswith(("role.", "gov")) or topic == "poi" for topic in topics)
    return "PEP" if is_only_exposed and not has_a_sanction else "other restriction"


def simple_csv(path: Path, records: Records) -> Published:
    entries = []
    date = ""
    for line, record in records:
        with well_formed(path, line):
            values = defaultdict(list, {field: _values(text) for field, text in record.items()})
            date = max(date, _iso_day(record.get("last_seen", "")))
            entries.append(
                entry_of(
                    record["id"],
                    SCHEMA_KINDS.get(record["schema"]),
                    strong([record["name"], *values["aliases"]]),
                    _effect_of_datasets(values["dataset"]),
                    programmes=distinct(values["program_ids"]) or values["dataset"],
                    births=values["birth_date"],
                    countries=values["countries"],
                    identifiers=values["identifiers"],
                )
            )
    return Published(None, date, entries)


def follow_the_money(path: Path, encoding: str | None) -> Published:
    """Where the file marks its targets, the rest are only their associates, and are left out."""
    programmes: dict[str, list[str]] = defaultdict(list)
    subjects = []
    date = ""
    for place, entity in read_objects(path, encoding):
        with well_formed(path, place):
            properties = defaultdict(list, entity.get("properties", {}))
            date = max(date, _iso_day(entity.get("last_seen", "")))
            if entity["schema"] == "Sanction":
                for id in properties["entity"]:
                    programmes[id] += properties["program"] or properties["authority"]
            elif entity["schema"] in SCHEMA_KINDS and entity.get("target", True):
                subjects.append((place, entity, properties))
    entries = []
    for place, entity, properties in subjects:
        with well_formed(path, place):
            entries.append(_follow_the_money_entry(entity, properties, programmes[entity["id"]]))
    return Published(None, date, entries)


def _follow_the_money_entry(entity: dict[str, Any], properties: dict[str, list[str]], programmes: list[str]) -> Entry:
    def values(*fields: str) -> list[str]:
        return list(chain.from_iterable(properties[field] for field in fields))

    names = [entity.get("caption"), *properties["name"], *properties["alias"], *properties["previousName"]]
    return entry_of(
        entity["id"],
        SCHEMA_KINDS[entity["schema"]],
        strong(names) + weak(properties["weakAlias"]),
        _effect_of_topics(properties["topics"], bool(programmes)),
        programmes=programmes or properties["programId"] or properties["topics"],
        births=properties["birthDate"],
        countries=values("nationality", "citizenship", "country", "jurisdiction"),
        identifiers=values("passportNumber", "idNumber", "registrationNumber", "taxNumber", "innCode", "imoNumber"),
    )
