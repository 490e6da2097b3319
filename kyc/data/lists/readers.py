"""Which publisher's list a file is."""

from collections.abc import Iterator
from pathlib import Path

from kyc.data import json_lines, xml_files
from kyc.data.importing.tables import DELIMITERS, Line, text_rows
from kyc.data.lists import ofac, open_sanctions, uk, un_and_eu, us_screening
from kyc.data.lists.births import birth_range
from kyc.data.lists.published import Published, records
from kyc.errors import Refused

MAX_XML_BYTES = 300_000_000
HEADER_WITHIN = 6  # lines


def read_list(path: Path, encoding: str | None) -> Published:
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return _xml(path)
    if suffix in json_lines.SUFFIXES:
        return open_sanctions.follow_the_money(path, encoding)
    for delimiter in DELIMITERS:  # a spreadsheet may have saved it with another
        if found := _table(path, delimiter, encoding):
            return found
    raise Refused(
        f"{path.name} is no list that kyc reads. As CSV it reads OFAC's sdn.csv and cons_prim.csv, the UK Sanctions "
        "List, the US Consolidated Screening List and OpenSanctions."
    )


def _xml(path: Path) -> Published:
    if path.stat().st_size > MAX_XML_BYTES:
        raise Refused(f"{path.name} is over the limit of {MAX_XML_BYTES // 10**6} MB for XML.")
    root = xml_files.whole(path)
    with json_lines.well_formed(path, "in the XML"):
        if root.tag == "CONSOLIDATED_LIST":
            return un_and_eu.un(root)
        if root.tag == "sdnList":
            return ofac.from_xml(path, root)
        if root.find("sanctionEntity") is not None:
            return un_and_eu.eu(root)
    raise Refused(
        f"{path.name} is not the XML of the UN, the EU or OFAC. For OFAC, use SDN.XML or CONSOLIDATED.XML, not the "
        "advanced or enhanced form; for the UK, use the CSV."
    )


def _table(path: Path, delimiter: str, encoding: str | None) -> Published | None:
    date = None
    for line, cells in text_rows(path, delimiter, encoding, strict=False):
        rows = records(path, _after(line, text_rows(path, delimiter, encoding)), cells)
        if {"Unique ID", "Name 6"} <= set(cells):
            return Published("UK Sanctions List", date, uk.sanctions_list(path, rows))
        if "Group ID" in cells:
            return Published("UK OFSI", date, uk.ofsi(path, rows))
        if {"id", "schema", "name"} <= set(cells):
            return open_sanctions.simple_csv(path, rows)
        if {"source", "name", "alt_names"} <= set(cells):
            return us_screening.consolidated(path, rows)
        if line >= HEADER_WITHIN:
            break
        date = date or next((first for first, _ in birth_range(" ".join(cells[:2]))), None)
    return None


def _after(header_line: int, rows: Iterator[Line]) -> Iterator[Line]:
    return (row for row in rows if row[0] > header_line)
