import io
import zipfile

import pytest

from kyc.data.documents import reading
from kyc.data.documents.reading import read_content, read_file
from kyc.errors import Refused
from tests.document_files import mail, pdf, word

SAID = "Jörg sold the car for 9,500 EUR."
PAGE = f"<html><nav>Arrests</nav><script>x()</script><article><p>{SAID}</article><aside>Arrests</aside></html>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", SAID.encode()),
        ("a.txt", f"{SAID}\r\n".encode("utf-8-sig")),
        ("a.txt", SAID.encode("utf-16")),
        ("a.txt", f"PKO: Bank\nReceived: today\nSource: {SAID}".encode()),
        ("a.eml", f"Content-Type: text/plain; charset=unknown-8bit\n\n{SAID}".encode()),
        ("a.md", f"# Note\n\n{SAID}".encode()),
        ("a.html", PAGE.encode()),
        ("a", PAGE.replace("<html>", '<html><meta charset="windows-1252">').encode("cp1252")),
        ("a.html", ("<div>" * 200 + SAID).encode()),
        ("a.pdf", pdf(SAID)),
        ("misnamed.txt", pdf(SAID)),
        ("form.pdf", pdf("Source of funds:", field=SAID)),
        ("a.docx", word(SAID)),
        ("a.docx", word("Form", row=("Source", SAID))),
        ("a.docx", word("Form", footer=SAID)),
        ("a.eml", mail(SAID)),
        ("a.eml", mail(f"<p>{SAID}</p>", "html")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_gives_its_text(name, content):
    (document,) = read_content(name, content)
    text = "\n".join(passage.text for passage in document.passages)
    assert text.count(SAID) == 1 and "Arrests" not in text and "x()" not in text


def test_passages_keep_their_page_and_date():
    (document,) = read_content("a.pdf", pdf("Date: 4 March 2025\nFirst.", "", "Third."))
    assert [(one.page, one.date) for one in document.passages] == [(1, "2025-03-04"), (3, "2025-03-04")]
    assert document.gaps == ["a.pdf has no text on page 2, which may be scanned."]


def test_a_quoted_message_and_an_attachment_stand_by_themselves():
    body = "Here it is.\n\nOn Mon, 3 Feb 2025 at 09:00, Bank <kyc@example.org> wrote:\n> Where is it from?\n"
    letter, bill = read_content("a.eml", mail(body, bill_pdf=pdf(SAID), scan_png=b"\x89PNG..."))
    assert [passage.date for passage in letter.passages] == ["2025-03-04", "2025-02-03"]
    assert (letter.title, bill.name, bill.passages[0].text) == ("The car", "a.eml: bill.pdf", SAID)
    assert "scan.png is a picture" in letter.gaps[0]


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
BAD = {
    "scan.pdf": (pdf("", ""), "OCR"),
    "locked.pdf": (pdf(SAID, password="x"), "encrypted"),
    "cut.pdf": (pdf(SAID)[:300], "damaged"),
    "cut.docx": (word(SAID)[:3000], "damaged"),
    "locked.docx": (OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    "old.doc": (OFFICE, "old Office format"),
    "cut.msg": (OFFICE + "__substg1.0_".encode("utf-16-le"), "damaged"),
    "bomb.docx": (zipped("word/document.xml", " " * 31_000_000), "limit of 30 MB"),
    "deep.docx": (zipped("word/document.xml", "<a>" * 5000 + "</a>" * 5000), "damaged"),
    "entity.docx": (zipped("word/document.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "damaged"),
    "book.xlsx": (zipped("xl/workbook.xml", ""), "no Word file"),
    "locked.eml": (b"Content-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
    "empty.txt": (b"", "no text"),
    "latin.txt": (SAID.encode("cp1252"), "--encoding cp1252"),
    "long.txt": (b"word " * 1_100_000, "limit of 5,000,000 characters"),
    "program": (b"ELF and so\0\0\0on", "is no text"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_file_that_cannot_be_read_gets_one_line_with_its_cause(name):
    content, cause = BAD[name]
    with pytest.raises(Refused, match=cause) as refusal:
        list(read_content(name, content))
    assert str(refusal.value).startswith(name) and "\n" not in str(refusal.value)


def test_an_oversized_file_is_not_opened(tmp_path):
    with (tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(reading.MAX_BYTES + 1)
    with pytest.raises(Refused, match="limit of 100 MB"):
        read_file(tmp_path / "huge.pdf")
