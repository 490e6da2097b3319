"""The files of each kind of report."""

import re
from dataclasses import dataclass, field

from kyc.reports.case_file import CaseFile
from kyc.reports.case_report import case_report, closing_memo
from kyc.reports.document import Block, Document, Heading, Text
from kyc.reports.edd import edd_review
from kyc.reports.page import as_html
from kyc.reports.sar.attachment import attachment
from kyc.reports.sar.batch_xml import batch_xml
from kyc.reports.sar.completed import NARRATIVE_TITLE
from kyc.reports.sar.narrative import HEADINGS, narrative
from kyc.reports.word import as_word


@dataclass
class Written:
    what: str
    files: dict[str, bytes]  # by name
    warnings: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # from the XML


def _stem(file: CaseFile) -> str:
    """A case that was imported may have any id."""
    return re.sub(r"[^\w-]", "_", file.case.id)


def report_and_draft(file: CaseFile) -> Written:
    written = _sar_texts(file, narrative(file))
    page = {f"{_stem(file)}.html": as_html(case_report(file)).encode()}
    return Written("the report, and a SAR draft with its attachment", page | written.files, written.warnings)


def in_both_formats(file: CaseFile, kind: str) -> Written:
    what, suffix, make = {
        "case": ("the case report", "", case_report),
        "memo": ("the closing memo", "-memo", closing_memo),
        "edd": ("the EDD review", "-edd", edd_review),
    }[kind]
    document, name = make(file), _stem(file) + suffix
    return Written(what, {f"{name}.html": as_html(document).encode(), f"{name}.docx": as_word(document)})


def sar(file: CaseFile, completed: str | None) -> Written:
    """With a narrative that a person has `completed`, only the XML and its attachment are written."""
    text = completed or narrative(file)
    written = _sar_texts(file, text)
    name = f"{_stem(file)}-sar"
    has_payments = any(matter.payments for matter in file.reported)
    xml, written.missing = batch_xml(file, text, f"{name}.csv" if has_payments else None)
    written.files[f"{name}.xml"] = xml.encode()
    if completed:
        del written.files[f"{name}.txt"]
        written.what = "the SAR's XML, with your narrative"
    else:
        written.files[f"{name}.docx"] = as_word(_narrative_document(file, text))
    return written


def _sar_texts(file: CaseFile, text: str) -> Written:
    spreadsheet, cut = attachment(file)
    name = f"{_stem(file)}-sar"
    files = {f"{name}.txt": text.encode(), f"{name}.csv": spreadsheet.encode("utf-8-sig")}  # the mark is for Excel
    return Written("a SAR draft", files, [cut] if cut else [])


def _narrative_document(file: CaseFile, text: str) -> Document:
    blocks: list[Block] = [Heading(line) if line in HEADINGS else Text(line) for line in text.splitlines()]
    return Document(NARRATIVE_TITLE, file.case.id, blocks)
