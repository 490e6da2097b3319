"""A Word file's text: its body, tables and text boxes, and then its headers, footnotes and comments."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from kyc.data.documents.limits import MAX_MARKUP_BYTES
from kyc.domain.documents.passages import Document, Section
from kyc.errors import Refused

_BODY = re.compile(r"word/document\d*\.xml")
_BESIDE = re.compile(r"word/(?:header\d*|footer\d*|footnotes|endnotes|comments)\.xml")
_PAGE_BREAK = "\f"
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": _PAGE_BREAK}
# Struck-out text, the second copy of a text box, and a paragraph's settings, among which are tab stops.
_UNREAD = ("del", "moveFrom", "Fallback", "pPr")


def read(name: str, content: bytes) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            body, beside = _parts(name, archive)
    except (zipfile.BadZipFile, zlib.error, ParseError, DefusedXmlException, EOFError, RuntimeError):
        raise Refused(f"{name} is damaged, or is no Word file. Get another copy.") from None
    # Word notes where it last broke the pages. A file that another program wrote has no page numbers to give.
    pages = body.split(_PAGE_BREAK)
    sections = [Section(page, number if pages[1:] else None) for number, page in enumerate(pages, 1)]
    return Document(name, "", None, [*sections, Section("\n\n".join(dict.fromkeys(beside)))])


def _parts(name: str, archive: zipfile.ZipFile) -> tuple[str, list[str]]:
    bodies = [part for part in archive.infolist() if _BODY.fullmatch(part.filename)]
    others = [part for part in archive.infolist() if _BESIDE.fullmatch(part.filename)]
    if not bodies:
        raise Refused(f"{name} is an archive or a workbook, and no Word file. Unpack it, or save it as PDF.")
    if sum(part.file_size for part in (*bodies, *others)) > MAX_MARKUP_BYTES:
        raise Refused(f"{name} unpacks to more than the limit of {MAX_MARKUP_BYTES // 10**6} MB. Split it.")
    body, *beside = ["".join(_text(ElementTree.fromstring(archive.read(part)))) for part in (bodies[0], *others)]
    return body, beside


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> Iterator[str]:
    tag = _tag(element)
    if tag == "t":
        yield element.text or ""
    elif tag == "tr":
        cells = ["".join(_text(cell)) for cell in element if _tag(cell) in ("tc", "sdt")]
        if any(_PAGE_BREAK in cell for cell in cells):
            yield _PAGE_BREAK
        yield "| " + " | ".join(" ".join(cell.split()) for cell in cells) + "\n"
    elif tag not in _UNREAD:
        yield _MARKS.get(tag, "")
        for child in element:
            yield from _text(child)
        if tag in ("p", "tbl"):
            yield "\n\n"
