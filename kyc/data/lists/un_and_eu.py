"""The consolidated XML of the UN Security Council, and of the EU."""

import re
from xml.etree.ElementTree import Element

from kyc.data.lists.published import Published, entry_of, strong, weak
from kyc.domain.screening.entries import Entry


def un(root: Element) -> Published:
    subjects = [*root.iterfind("INDIVIDUALS/INDIVIDUAL"), *root.iterfind("ENTITIES/ENTITY")]
    return Published("UN Security Council", root.get("dateGenerated", "")[:10], list(map(_un, subjects)))


def eu(root: Element) -> Published:
    return Published("EU", root.get("generationDate", "")[:10], list(map(_eu, root.findall("sanctionEntity"))))


def _un(subject: Element) -> Entry:
    def texts(path: str) -> list[str | None]:
        return [element.text for element in subject.iterfind(path)]

    name = " ".join(subject.findtext(f"{part}_NAME") or "" for part in ("FIRST", "SECOND", "THIRD", "FOURTH"))
    names = strong([name, subject.findtext("NAME_ORIGINAL_SCRIPT")])
    for alias in subject.iterfind(f"{subject.tag}_ALIAS"):
        parts = (alias.findtext("ALIAS_NAME") or "").split(";")
        quality = (alias.findtext("QUALITY") or "").lower()
        names += weak(parts) if quality == "low" else strong(parts)
    births = []
    for born in subject.iterfind("INDIVIDUAL_DATE_OF_BIRTH"):
        fields = ("TYPE_OF_DATE", "DATE", "YEAR", "FROM_YEAR", "TO_YEAR")
        births.append(" ".join(born.findtext(field) or "" for field in fields))
    return entry_of(
        f"UN-{subject.findtext('REFERENCE_NUMBER') or subject.findtext('DATAID') or ''}".strip(),
        "person" if subject.tag == "INDIVIDUAL" else "company",
        names,
        programmes=texts("UN_LIST_TYPE"),
        listed_on=[text and text[:10] for text in texts("LISTED_ON")],
        births=births,
        countries=[*texts("NATIONALITY/VALUE"), *texts("*/COUNTRY")],
        identifiers=texts("INDIVIDUAL_DOCUMENT/NUMBER"),
        other_numbers=re.findall(r"IMO(?: [Nn]umber)?:? ?(\d{7})", subject.findtext("COMMENTS1") or ""),
    )


def _eu(subject: Element) -> Entry:
    def attributes(tag: str, name: str) -> list[str | None]:
        return [element.get(name) for element in subject.iterfind(tag)]

    names = [(alias.get("wholeName"), alias.get("strong") == "false") for alias in subject.iterfind("nameAlias")]
    births = [_eu_birth(born) for born in subject.iterfind("birthdate")]
    return entry_of(
        f"EU-{subject.attrib['logicalId']}",
        "person" if "person" in attributes("subjectType", "code") else "company",
        sorted(names, key=_strong_and_latin_first),
        programmes=attributes("regulation", "programme"),
        listed_on=[subject.get("designationDate")],
        births=births,
        countries=[code for code in attributes("*", "countryIso2Code") if code != "00"],
        identifiers=attributes("identification", "number"),
    )


def _eu_birth(born: Element) -> str:
    years = " ".join(born.get(field, "") for field in ("year", "yearRangeFrom", "yearRangeTo"))
    text = born.get("birthdate") or years
    return f"circa {text}" if born.get("circa") == "true" else text


def _strong_and_latin_first(name: tuple[str | None, bool]) -> tuple[bool, bool]:
    """The EU marks no name as the primary one."""
    text, is_weak = name
    return is_weak, not (text or "").isascii()
