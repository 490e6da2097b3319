"""A PDF's text, page by page, with whatever was typed into its form."""

from contextlib import closing
from typing import Any

from kyc.data.documents.limits import MAX_CHARACTERS, MAX_PAGES
from kyc.domain.documents.passages import Document, Section
from kyc.errors import Refused
from kyc.text import listing


def read(name: str, content: bytes) -> Document:
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as file:
            sections = _pages(name, file)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise Refused(f"{name} is encrypted. Save a copy without the password, and import that.") from None
        raise Refused(f"{name} is damaged, or is no PDF. Get another copy.") from None
    document = Document(name, "", None, sections)
    if blank := [str(section.page) for section in sections if not section.text.strip()]:
        document.gaps.append(f"{name} has no text on page {listing(blank)}, which may be scanned.")
    return document


def _pages(name: str, file: Any) -> list[Section]:
    if len(file) > MAX_PAGES:
        raise Refused(f"{name} has more than the limit of {MAX_PAGES:,} pages. Split it.")
    file.init_forms()
    sections, size = [], 0
    for place in range(len(file)):
        if file.formenv:  # a field's value is text only once it is part of the page
            with closing(file[place]) as page:
                page.flatten()
        with closing(file[place]) as page, closing(page.get_textpage()) as text:
            written = text.get_text_bounded()
        # PDFium puts \x02 for a hyphen at the end of a line.
        sections.append(Section(written.replace("\r\n", "\n").replace("\x02", "-"), place + 1))
        size += len(written)
        if size > MAX_CHARACTERS:  # it is refused, so the rest needn't be read
            break
    return sections
