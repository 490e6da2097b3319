"""Reading back a narrative that a person has completed, as text or in Word."""

from pathlib import Path
from zipfile import BadZipFile

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn

from kyc.errors import UsageError
from kyc.reports.sar.narrative import MAX_CHARACTERS
from kyc.text import printable

NARRATIVE_TITLE = "SAR narrative (draft)"
MAX_FILE_BYTES = 5_000_000


def read_narrative(path: Path) -> str:
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UsageError(f"{path} is too large to be a narrative, which has at most {MAX_CHARACTERS:,} characters.")
    text = printable(_from_word(path) if path.suffix.lower() == ".docx" else _from_text(path)).strip()
    if not 0 < len(text) <= MAX_CHARACTERS:
        raise UsageError(f"{path} has {len(text):,} characters, and a narrative has 1 to {MAX_CHARACTERS:,}.")
    return text


def _from_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise UsageError(f"{path} is not UTF-8 text. Save it as that, or as a Word file (.docx).")
    return text


def _from_word(path: Path) -> str:
    try:
        word = docx.Document(str(path))
    except (OpcError, BadZipFile, KeyError, ValueError, SyntaxError):
        raise UsageError(f"{path} is not a Word file that can be read. Save it again, as .docx or as text.") from None
    body = word.element.body
    if word.tables or any(body.find(f".//{qn(tag)}") is not None for tag in ("w:ins", "w:del", "w:sdt")):
        raise UsageError(
            f"{path} has tables, form fields or tracked changes. Accept the changes, and keep only plain text."
        )
    return "\n\n".join(one.text for one in word.paragraphs if one.text.strip() and one.text != NARRATIVE_TITLE)
