"""The US Treasury's SDN and non-SDN lists, as CSV or as its classic XML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element

from kyc.data.importing.tables import text_rows
from kyc.data.json_lines import well_formed
from kyc.data.lists.published import Published, entry_of, strong, weak
from kyc.domain.screening.entries import Effect, Entry, EntryKind
from kyc.errors import Refused

SDN = "OFAC SDN"
NON_SDN = "OFAC non-SDN"
FILES = {
    SDN: {"sdn": "main", "alt": "alt", "add": "add", "sdn_comments": "comments"},
    NON_SDN: {"cons_prim": "main", "cons_alt": "alt", "cons_add": "add", "cons_comments": "comments"},
}
KINDS: dict[str, EntryKind] = {"individual": "person", "entity": "company", "": "company"}
_EFFECTS: dict[str, Effect] = {SDN: "asset freeze", NON_SDN: "other restriction"}
_NON_SDN_PROGRAMME = re.compile(r"NS-|CMIC|FSE-|CAPTA|561|SSI|UKRAINE-EO13662")
_NUMBER_IN_REMARKS = re.compile(
    r"(?:Address - \w+|ID|No\.?|Number|MMSI|BIC|Code|SSN|D\.N\.I\.|R\.F\.C\.|C\.U\.R\.P\."
    r"|C\.I\.F\.|N\.I\.[EF]\.|RFC|License|Document|Identification|Passport)"
    r"\s+((?=[\w./ -]{0,8}\d|\w{20})\w[\w./-]*(?: \d[\d./-]*)*\w)"
)
_NO_NUMBER = re.compile(r"(?i)gender|date|website|email|phone|information|risk|type|target|sanctions|order|directive")


def _rows(path: Path | None, width: int) -> Iterator[list[str]]:
    if not path:
        return
    for line, cells in text_rows(path, strict=False):
        if not any(cell.strip("\x1a") for cell in cells):  # blank, or the DOS end-of-file mark
            continue
        if len(cells) != width or not cells[0].isdigit():
            raise Refused(f"{path.name}, line {line}, is not as OFAC publishes it. Nothing was loaded.")
        yield ["" if cell == "-0-" else cell for cell in cells]


def _column(path: Path | None, width: int, column: int) -> dict[str, list[str]]:
    """One column of a file that adds to the main one, by the number of the entry."""
    values = defaultdict(list)
    for cells in _rows(path, width):
        values[cells[0]].append(cells[column])
    return values


def from_tables(title: str, files: dict[str, Path]) -> Published:
    """`files` are by their part: main, alt, add and comments."""
    aliases = _column(files.get("alt"), width=5, column=3)
    countries = _column(files.get("add"), width=6, column=4)
    comments = _column(files.get("comments"), width=2, column=1)
    entries = []
    for cells in _rows(files["main"], 12):
        number = cells[0]
        with well_formed(files["main"], number):
            entries.append(_entry(_EFFECTS[title], cells, aliases[number], countries[number], comments[number]))
    return Published(title, None, entries)


def _entry(effect: Effect, cells: list[str], aliases: list[str], countries: list[str], comments: list[str]) -> Entry:
    number, name, type, programmes, _, call_sign, *_, flag, _, remarks = cells
    remarks += "".join(comments)  # cut at 1,000 characters, and continued there
    weak_aliases = re.findall(r"\b[afn]\.k\.a\. ?'(.+?)'(?=[;.]|$)", remarks)
    nationalities = re.findall(r"\b(?:nationality|citizen) ([^;.]+)", remarks)
    numbers = re.findall(r"(?:Passport|No\.|Number|IMO|#) ?((?=[\w/-]*\d)[\w/-]{5,})", remarks)
    return entry_of(
        f"OFAC-{number}",
        KINDS.get(type.lower(), "vessel"),
        strong([name, *aliases]) + weak(weak_aliases),
        effect,
        programmes=re.split(r"\] ?\[", programmes.strip("[]")),
        births=re.findall(r"\bDOB ([^;]+)", remarks),
        countries=[*nationalities, *countries, flag],
        identifiers=[call_sign, *numbers],
        other_numbers=[number for number in _NUMBER_IN_REMARKS.findall(remarks) if number not in numbers],
    )


def from_xml(path: Path, root: Element) -> Published:
    subjects = root.findall("sdnEntry")
    stated = root.findtext("publshInformation/Record_Count")
    if stated and int(stated) > len(subjects):
        raise Refused(f"{path.name} announces {int(stated):,} entries and holds {len(subjects):,}. Download it again.")
    title = _title(path, subjects)
    published = root.findtext("publshInformation/Publish_Date")
    date = datetime.strptime(published, "%m/%d/%Y").date().isoformat() if published else None  # noqa: DTZ007
    return Published(title, date, [_xml_entry(_EFFECTS[title], subject) for subject in subjects])


def _title(path: Path, subjects: list[Element]) -> str:
    """Both lists have the same layout, and neither names itself."""
    if re.search(r"cons|non.?sdn", path.name.lower()):
        return NON_SDN
    programmes = [" ".join(one.text or "" for one in subject.iter("program")) for subject in subjects]
    is_mostly_non_sdn = 2 * sum(bool(_NON_SDN_PROGRAMME.search(text)) for text in programmes) > len(programmes)
    return NON_SDN if is_mostly_non_sdn and "sdn" not in path.name.lower() else SDN


def _name(element: Element) -> str:
    """As the CSV files write it."""
    return ", ".join(filter(None, [element.findtext("lastName"), element.findtext("firstName")]))


def _xml_entry(effect: Effect, subject: Element) -> Entry:
    def texts(*paths: str) -> list[str | None]:
        return [element.text for path in paths for element in subject.iterfind(path)]

    aliases = [(_name(alias), alias.findtext("category") == "weak") for alias in subject.iterfind("akaList/aka")]
    ids = [one for one in subject.iterfind("idList/id") if not _NO_NUMBER.search(one.findtext("idType") or "")]
    return entry_of(
        f"OFAC-{int(subject.findtext('uid') or '')}",
        KINDS.get((subject.findtext("sdnType") or "").lower(), "vessel"),
        [*strong([_name(subject)]), *aliases],
        effect,
        programmes=texts("programList/program"),
        births=texts("dateOfBirthList/*/dateOfBirth"),
        countries=texts(
            "nationalityList/*/country", "citizenshipList/*/country", "addressList/*/country", "*/vesselFlag"
        ),
        identifiers=[*texts("vesselInfo/callSign"), *(one.findtext("idNumber") for one in ids)],
    )
