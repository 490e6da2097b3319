"""A file as documents. Its format is told from its content, and for text from its name."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePath

from kyc.data.documents import mail, pdf, web_page, word
from kyc.data.documents.limits import MAX_BYTES, MAX_CHARACTERS
from kyc.domain.documents.figures import own_date
from kyc.domain.documents.passages import Document, Section
from kyc.errors import Refused

DEEPEST_ATTACHMENT = 3
LONGEST_TITLE = 120
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Outlook's messages, and Office's old and encrypted files
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*")
_HTML = re.compile(rb"(?i)\A(?:\xef\xbb\xbf)?\s*(?:<!--.*?-->\s*|<\?xml.*?>\s*)?<(?:!doctype html|html)")
_MAIL = re.compile(rb"(?im)\A(?:[\w-]+:.*\n(?:[ \t].*\n)*){0,60}?(?:mime-version|message-id|received):")
_NO_TEXT = re.compile("[\x00\ud800-\udfff]")


def read_file(path: Path, encoding: str | None = None) -> list[Document]:
    """The file's own document, and then those attached to it."""
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path.name} is larger than the limit of {MAX_BYTES // 10**6} MB. Split it, or save its text.")
    return list(read_content(path.name, path.read_bytes(), encoding))


def read_content(name: str, content: bytes, encoding: str | None = None, depth: int = 0) -> Iterator[Document]:
    document, attachments = _by_format(name, content, encoding)
    attached: list[Document] = []
    for own_name, own_content in attachments:
        try:
            if depth == DEEPEST_ATTACHMENT:
                raise Refused(f"{own_name} is attached too deeply. Save it, and import that.")
            if not own_content:  # as Outlook's file gives a message inside a message
                raise Refused(f"{name}: {own_name} is empty, or is a message. Save it, and import that.")
            attached += read_content(f"{name}: {own_name}", own_content, encoding, depth + 1)
        except Refused as refusal:
            document.gaps.append(f"An attachment was not read. {refusal}")
    yield finished(document)
    yield from attached


def _by_format(name: str, content: bytes, encoding: str | None) -> tuple[Document, list[mail.Attachment]]:
    suffix = PurePath(name).suffix.lower()
    head = content[:8192]
    if b"%PDF-" in head[:1024] or suffix == ".pdf":
        return pdf.read(name, content), []
    if head.startswith(_COMPOUND_FILE):
        return _from_compound_file(name, content)
    if head.startswith(b"PK\x03\x04") or suffix == ".docx":
        return word.read(name, content), []
    if head.startswith(_PICTURES):
        raise Refused(f"{name} is a picture, and holds no text. Run it through OCR, and import the result.")
    if head.startswith(b"{\\rtf"):
        raise Refused(f"{name} is in Rich Text Format. Save it as .docx, PDF or text.")
    if suffix in (".eml", ".mht", ".mhtml") or (suffix not in (".txt", ".md") and _MAIL.match(head)):
        return mail.read(name, content)
    if suffix in (".html", ".htm", ".xhtml") or _HTML.match(head):
        return web_page.read(name, content, encoding), []
    return _plain(name, content, encoding), []


def _from_compound_file(name: str, content: bytes) -> tuple[Document, list[mail.Attachment]]:
    if "EncryptedPackage".encode("utf-16-le") in content:
        raise Refused(f"{name} is encrypted. Save a copy without the password, and import that.")
    if "__substg1.0_".encode("utf-16-le") in content:
        return mail.read_outlook(name, content)
    raise Refused(f"{name} is in an old Office format, or is damaged. Save it as .docx or PDF.")


def _plain(name: str, content: bytes, encoding: str | None) -> Document:
    encoding = encoding or json.detect_encoding(content[:4])
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeError:
        raise Refused(f"{name} is not {encoding} text. Name its encoding, as in --encoding cp1252.") from None
    except LookupError:
        raise Refused(f"--encoding {encoding} is not known. Try cp1252, latin-1 or utf-16.") from None
    if "\0" in text.strip("\0"):
        raise Refused(f"{name} is no text, Markdown, HTML, PDF, Word file or e-mail. Save it as one of those.")
    pages = text.split("\f")
    if len(pages) == 1:
        return Document(name, "", None, [Section(text)])
    return Document(name, "", None, [Section(page, number) for number, page in enumerate(pages, 1)])


def finished(document: Document) -> Document:
    """Within the limits, and with the title and date that its text gives if its format gave none."""
    name = document.name
    sections = [one._replace(text=_NO_TEXT.sub("", one.text)) for one in document.sections]
    sections = [section for section in sections if re.search(r"\w", section.text)]
    if not sections:
        raise Refused(f"{name} holds no text. If it is a scan, run it through OCR, and import the result.")
    if sum(len(section.text) for section in sections) > MAX_CHARACTERS:
        raise Refused(f"{name} has more than the limit of {MAX_CHARACTERS:,} characters. Split it.")
    first_line = next(line for line in sections[0].text.splitlines() if re.search(r"\w", line))
    title = " ".join(_NO_TEXT.sub("", document.title or first_line).strip("#*| \t").split())[:LONGEST_TITLE]
    return Document(
        _NO_TEXT.sub("?", name),
        title,
        document.date or own_date(sections[0].text),
        sections,
        list(dict.fromkeys(document.gaps)),
    )
