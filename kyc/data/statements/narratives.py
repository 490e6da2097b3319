"""The parties within an entry's free text, which each country's banks structure in their own way."""

import re
from collections import defaultdict
from typing import NamedTuple

from kyc.data.statements import fields
from kyc.data.statements.entries import Side
from kyc.domain.accounts import is_placeholder

FULL_LINE = 65  # characters
_NUMBERED = re.compile(r"\d{3}([?~<>^])\d\d")
_GERMAN_CASH = ("082", "083")  # business transaction codes: paid in, and paid out
_SLASHED = re.compile(
    r"/(NAME|IBAN|BBAN|REMI|TRTP|CNTP|EREF|BIC|ADDR|MARF|CSID|PURP|ORDP|BENM|ULTC|ULTD|ULTB|ID|ISDT|RTRN|PREF|ACCW|SVCL)/"
)
_LABELLED = r"(?i)\b(?:naam|name|{})[:=] ?([^\n;]{{1,140}}?)(?=;| {{2}}|\n| [\w-]+[:=]| IBAN |$)"
_PAYER = re.compile(_LABELLED.format("od|b/o|bo1|org|orig|auftraggeber|absender|de|ordinante|ordenante"))
_PAYEE = re.compile(_LABELLED.format("dla|bnf|bn1|be1|bene|empfänger|pour|beneficiario"))
_ACCOUNT = re.compile(r"\b(?:IBAN(?: \w{1,20})?|RACH\.):\s{0,3}([A-Z]{2}\d\d[A-Z0-9]{11,30}|\d{26})\b")


class Narrative(NamedTuple):
    other: Side
    reference: str | None
    channel: str | None = None


def read_narrative(lines: list[str], is_credit: bool) -> Narrative:
    unwrapped = "".join(lines)
    if german := _NUMBERED.match(unwrapped):
        return _numbered(unwrapped, german[1])
    if _SLASHED.match(unwrapped.lstrip()):
        return _slashed(unwrapped, is_credit)
    text = unwrapped_text(lines)
    if ":" not in text and "=" not in text:
        return Narrative(Side(), fields.tidy(text))
    name, account = (_PAYER if is_credit else _PAYEE).search(text), _ACCOUNT.search(text)
    return Narrative(Side(account[1] if account else None, fields.tidy(name[1]) if name else None), fields.tidy(text))


def unwrapped_text(lines: list[str]) -> str:
    """A full line may end in the middle of a word."""
    return "".join(line if len(line) == FULL_LINE else f"{line}\n" for line in lines)


def whole_text(lines: list[str]) -> str:
    """Without the numbers of subfields, which may stand in the middle of a word too."""
    unwrapped = "".join(lines)
    if german := _NUMBERED.match(unwrapped):
        within_a_text = re.sub(rf"\{german[1]}(?:2[1-9]|33|6\d)", "", unwrapped)
        return re.sub(rf"\{german[1]}\d\d|(?=[A-Z]{{4}}\+)", " ", within_a_text)
    return unwrapped if _SLASHED.match(unwrapped.lstrip()) else unwrapped_text(lines)


def _numbered(text: str, separator: str) -> Narrative:
    """As in 166?00GUTSCHRIFT?20SVWZ+Rent?31DE…?32Name, which German and Polish banks write."""
    subfields: dict[int, str] = defaultdict(str)
    for number, value in re.findall(rf"\{separator}(\d\d)([^{re.escape(separator)}]*)", text):
        subfields[int(number)] += value
    purpose = "".join(subfields[number] for number in (*range(20, 30), *range(60, 64)))
    remittance = re.search(r"SVWZ\+(.*?)(?=[A-Z]{4}\+|$)", purpose)
    account = subfields[38].strip() or subfields[31].strip()
    bank = subfields[30].strip()
    if account.isdigit() and bank and not is_placeholder(account):  # unique only within its bank
        account = f"{bank}/{account}"
    return Narrative(
        Side(account or None, fields.tidy(subfields[32] + subfields[33])),
        fields.tidy(remittance[1] if remittance else purpose),
        "cash" if text[:3] in _GERMAN_CASH else fields.tidy(subfields[0]),
    )


def _slashed(text: str, is_credit: bool) -> Narrative:
    """As in /TRTP/SEPA OVERBOEKING/IBAN/NL…/NAME/Name/REMI/Rent, which Dutch banks write."""
    _, *parts = _SLASHED.split(text)
    holder_role, other_role = ("BENM", "ORDP") if is_credit else ("ORDP", "BENM")
    has_both = f"/{holder_role}/" in text and f"/{other_role}/" in text
    subfields: dict[str, str] = {}
    is_of_another_party = False
    for code, value in zip(parts[::2], parts[1::2], strict=True):
        if code in ("ORDP", "BENM") or code.startswith("ULT"):
            is_of_another_party = code.startswith("ULT") or (has_both and code == holder_role)
        if not (is_of_another_party and code in ("ORDP", "BENM", "NAME", "IBAN", "BBAN")):
            subfields.setdefault(code, value)
    account, _, name, *_ = [*subfields.get("CNTP", "").split("/"), "", ""]
    account = account or subfields.get("IBAN") or subfields.get("BBAN") or ""
    name = name or subfields.get("NAME") or subfields.get("ORDP") or subfields.get("BENM") or ""
    remittance = re.sub(r"^(?:USTD/|STRD/\w*)/", "", subfields.get("REMI", ""))
    return Narrative(
        Side(account.strip("/ ") or None, fields.tidy(name.strip("/"))),
        fields.tidy(remittance.strip("/")),
        fields.tidy(subfields.get("TRTP", "").strip("/")),
    )
