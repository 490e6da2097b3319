"""Statements are read rightly, or refused with the cause. None of this needs a server."""

import random
from decimal import Decimal

import openpyxl
import pytest

from benchmarks.statement_files import WRITERS, invented_lines
from kyc.data import xml_files
from kyc.data.importing.options import Options
from kyc.data.lists.readers import read_list
from kyc.data.statements import ofx
from kyc.data.statements.balances import Reconciliation
from kyc.data.statements.entries import BadRow, Entry, NotBooked
from kyc.data.statements.formats import reader_of
from kyc.errors import Refused
from kyc.workspace.folder import Folder
from tests import list_files

IBAN = "NL91ABNA0417164300"


@pytest.fixture
def read(tmp_path):
    def run(content, name="statement", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        reader = reader_of(path, Options("USD", "UTC", **options), Folder(tmp_path / "home"))
        entries, reconciliation = [], Reconciliation()
        for event in reader.events():
            if isinstance(event, BadRow):
                raise Refused(event.problem)
            if not isinstance(event, NotBooked):
                reconciliation.take(event)
                entries += [event] if isinstance(event, Entry) else []
        return entries, " ".join(reader.notes + reconciliation.notes())

    return run


def written(form, lines):
    return "".join(WRITERS[form](IBAN, lines))


def as_the_holder_sees(entry):
    if entry.own.account == IBAN:
        return entry.time.date(), entry.amount, entry.currency, entry.other.name
    return entry.time.date(), -entry.amount, entry.currency, entry.own.name  # a message that pays the holder


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_each_format_gives_back_what_was_written(read, form, saved, monkeypatch):
    monkeypatch.setattr(ofx, "CHUNK", 37)
    lines = invented_lines(60)
    entries, notes = read(saved(written(form, lines)))
    assert list(map(as_the_holder_sees, entries)) == [(line.day, line.amount, "EUR", line.name) for line in lines]
    assert "Warning" not in notes and all(line.reference in e.reference for line, e in zip(lines, entries, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        'Date,Description,Money out,Money in\n13/03/2025,Rent,"1,250.50",\n14/03/2025,Pay,,80\n',
        "Date,Description,Debit,Credit\n13/03/2025,Rent,1250.50,0.00\n14/03/2025,Pay,,-80\n",
        'Date,Description,Amount\n03/13/2025,Rent,"($1,250.50)"\n03/14/2025,Pay,$80.00\n',
        "Date,Description,Amount\n2025-03-13,Rent,1250.50\n2025-03-14,Pay,80.00 CR\n",
        "Date,Description,Amount,Kind\n2025-03-13,Rent,1250.50,Withdrawal\n2025-03-14,Pay,80,Deposit\n",
        "Konto;123456789\nAnfangssaldo;2.000,00\n\nBuchungstag;Verwendungszweck;Umsatz;S/H\noffen;Miete;5,00;S\n"
        "13.03.2025;Miete;1.250,50;S\n14.03.2025;Lohn;80,00;H\n14.03.2025;Endsaldo;829,50;H\n",
        "Date;Libellé;Débit euros;Crédit euros;\n13 mars 2025;TOTAL;-1 250,50;;\n14 mars 2025;Paie;;80,00;\n"
        ";Total;1;2\n",
        "Fecha;Concepto;Importe;Saldo\n14/03/2025;Nómina;+80,00EUR;829,50\n13/03/2025;Alquiler;1.250,50-;749,50\n",
        "Data contabile;Descrizione;Importo;Segno\n13/03/2025;Affitto;1250,50;D\n14/03/2025;Paga;80,00;A\n",
        'Datum,Omschrijving,Af Bij,Bedrag (EUR)\n20250313,Huur,Af,"1250,50"\n20250314,Loon,Bij,"80,00"\n',
        "Data;Histórico;Valor\n12/03/2025;Saldo Anterior;9,00\n13/03/2025;Aluguel;1.250,50 D\n14/03/2025;Pix;80,00 C\n",
        "Date,Description,Amount,State\n2025-03-13,Rent,−1250.50,COMPLETED\n,Tea,-3,PENDING\n2025-03-14,Pay,80,\n",
        "13/03/2025,-1250.50,Rent,749.50\n14/03/2025,80.00,Pay,829.50\n",
        "03/13/2025,Rent,1250.50,,749.50\n03/14/2025,Pay,,80.00,829.50\n",
    ],
)
def test_tables_as_banks_export_them(read, content):
    entries, notes = read(content)
    found = sorted((str(entry.time.date()), entry.amount) for entry in entries)
    assert found == [("2025-03-13", Decimal("-1250.50")), ("2025-03-14", 80)] and "Warning" not in notes


def test_a_workbook_is_known_by_its_content(read, tmp_path):
    book = openpyxl.Workbook()
    for row in (["IBAN", IBAN], [], ["Date", "Payee", "Amount"], ["2025-03-13", "Ann Lee", -12.5]):
        book.active.append(row)
    book.save(tmp_path / "export")
    ((entry,), _) = read(None, "export")
    assert (entry.own.account, entry.other.name, entry.amount) == (IBAN, "Ann Lee", Decimal("-12.5"))


@pytest.mark.parametrize(("balance", "amounts"), [("48.50", ["-50", "-1.50"]), ("50.00", ["-50"])])
def test_the_balance_tells_whether_a_fee_is_in_the_amount(read, balance, amounts):
    entries, notes = read(f"Date,Amount,Fee,Balance\n2025-03-13,100,0,100\n2025-03-14,-50,1.50,{balance}\n")
    assert [entry.amount for entry in entries[1:]] == list(map(Decimal, amounts)) and "agrees" in notes


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Date,Amount,Balance\n2025-03-13,20,100\n2025-03-14,30,70\n", "no amount has a sign, yet the balance falls"),
        ("Date,Amount,Type\n2025-03-13,20,Card purchase\n2025-03-14,30,Salary\n", "'Card purchase'.*--positive"),
        ("Date,Description,Amount\n2025-03-13,Tea,3\n2025-03-14,PAYMENT - THANK YOU,-3\n", "card's statement"),
        ("Date,Amount,Direction\n2025-03-13,20,X\n2025-03-14,30,Y\n", "which of 'X' and 'Y' is money out"),
        ("Date,Description,Amount\n01/02/2025,Tea,-3\n", "--date-order"),
        ("Date,Description,Amount\n2025-03-13,Tea,-3\n,Cake,-4\n", "it is required"),
        ("Date,Debit,Credit\n2025-03-13,3,4\n", "both a debit and a credit"),
        ("Date,Amount,Type\n2025-03-13,-20,Debit\n2025-03-14,20,Debit\n", "which are reversals"),
        ("13/03/2025,5.00,Rent,7.25\n14/03/2025,1.00,Pay,99.10\n", "no header"),
        ("%PDF-1.7", "a PDF"),
        ("<html><table/></html>", "none of camt"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><BkToCstmrStmt>&b;</BkToCstmrStmt>', "DTD"),
        ("<BkToCstmrStmt>" + "<a>" * 10**5, "limit of 100 levels"),
        (":20:1\n:60F:C250101EUR1,\n:86:a\n" + "b\n" * 2000, "limit of 1000 lines"),
        ("<OFX><NAME>" + "a" * 2 * 10**6, "limit of 1,000,000 characters"),
    ],
    ids=lambda text: text[:25],
)
def test_what_is_in_doubt_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(Refused, match=cause):
        read(content)


@pytest.mark.parametrize("form", ["csv", "camt", "mt940"])
def test_a_missing_entry_shows_in_the_balances(read, form):
    text = written(form, invented_lines(8))
    lost = [line for line in text.splitlines(keepends=True) if "//B4" not in line and "Invoice 4" not in line]
    assert "Warning" in read("".join(lost))[1]


@pytest.mark.parametrize("form", ["camt", "mt940", "bai2", "ofx", "pacs008"])
def test_a_file_that_is_cut_short_is_refused(read, form):
    text = written(form, invented_lines(20))
    for share in (0.3, 0.6, 0.9):
        with pytest.raises(Refused):
            read(text[: int(len(text) * share)])


def test_reversals_batches_and_the_turn_of_the_year(read):
    entries, _ = read(
        ":20:1\n:25:7\n:60F:C251231EUR9,\n:61:2512310102RC5,NTRFX\n:61:260102RD2,NMSCX\n:62F:C260102EUR6,\n"
    )
    assert [(str(entry.time.date()), entry.amount) for entry in entries] == [("2026-01-02", -5), ("2026-01-02", 2)]
    part = '<TxDtls><Amt Ccy="EUR">{}</Amt><RltdPties><Cdtr><Pty><Nm>{}</Nm></Pty></Cdtr></RltdPties></TxDtls>'
    batch = '<Ntry><Amt Ccy="EUR">{}</Amt><CdtDbtInd>DBIT</CdtDbtInd><Sts><Cd>{}</Cd></Sts><BookgDt><Dt>2025-03-13</Dt>'
    batch += f"</BookgDt><NtryDtls>{part.format(1, 'Ann')}{part.format(2, 'Bo')}</NtryDtls></Ntry>"
    body = batch.format(3, "BOOK") + batch.format(4, "BOOK") + batch.format(3, "PDNG")
    entries, _ = read(f"<BkToCstmrStmt><Stmt>{body}</Stmt></BkToCstmrStmt>")
    assert [(entry.amount, entry.other.name) for entry in entries] == [(-1, "Ann"), (-2, "Bo"), (-4, None)]
    assert entries[2].reference == "Ann; Bo"


def test_a_payment_that_reads_like_a_balance_is_loaded_or_named(read):
    row = "2025-03-13,Tea,-3{}\n2025-03-14,New Balance,-120{}\n"
    assert len(read("Date,Description,Amount,Balance\n" + row.format(",200", ",80"))[0]) == 2
    assert "not loaded: line 3 (New Balance)" in read("Date,Description,Amount\n" + row.format("", ""))[1]


def test_the_original_amounts_currency_is_not_the_accounts(read):
    ((entry,), _) = read("Date,Amount,Transaction Amount,Transaction Currency\n2025-03-13,-20,3000,JPY\n")
    assert (entry.amount, entry.currency) == (-20, None)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("/ORDP//NAME/OUR FIRM/BENM//NAME/ANN LEE/REMI/x/ULTC/BO RAY/", "ANN LEE"),
        ("/CNTP/NL91ABNA0417164300/ABNANL2A/ANN LEE//REMI/USTD//x/ULTC//NAME/BO RAY/", "ANN LEE"),
        ("166?00SEPA?20SVWZ+x?21ABWE+BO R?22AY?32ANN ?33LEE", "ANN LEE"),
        ("x" * 60 + " BO R\nAY\n$10", None),
    ],
)
def test_field_86_gives_the_other_party_and_loses_no_name(read, text, name):
    ((entry,), _) = read(f":20:1\n:25:7\n:60F:C250101EUR9,\n:61:250102D5,NTRFX\n:86:{text}\n:62F:C250102EUR4,\n")
    assert entry.other.name == name and "BO RAY" in entry.more.get("narrative", entry.reference)


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.choice((1, 1, 2, 6))):
        start = chance.randrange(len(content))
        end = start + chance.choice((0, 1, 1, 3, 40))
        elsewhere = chance.randrange(len(content))
        odd = [b"", b"\n", b",", b"/", b"-", b'"', b"<", b":", b"9" * 30, b"\0", b"\xff", "٣²".encode(), b"00", b"e9"]
        content[start:end] = chance.choice([*odd, content[elsewhere : elsewhere + 25]])
    return bytes(content)


@pytest.mark.parametrize("form", WRITERS)
def test_a_damaged_statement_is_read_or_refused_but_never_a_crash(read, form):
    chance, content, refused = random.Random(form), written(form, invented_lines(3)).encode(), 0
    for _ in range(100 if form == "csv" else 300):
        try:
            entries, _ = read(damaged(content, chance))
        except Refused:
            refused += 1
        else:
            assert all(entry.amount.is_finite() and entry.time.tzinfo for entry in entries)
    assert refused


@pytest.mark.parametrize("name", list_files.FILES)
def test_a_damaged_list_is_read_or_refused_but_never_a_crash(tmp_path, name):
    chance, refused = random.Random(name), 0
    for _ in range(200):
        (tmp_path / name).write_bytes(damaged(list_files.FILES[name].encode(), chance))
        try:
            assert all(entry.name for entry in read_list(tmp_path / name, None).entries)
        except Refused:
            refused += 1
    assert refused


def test_xml_forgets_each_record(tmp_path, monkeypatch):
    monkeypatch.setattr(xml_files, "MAX_ELEMENTS", 10)
    (tmp_path / "a.xml").write_text("<a>" + "<b><c/></b>" * 50 + "</a>")
    assert len(list(xml_files.parts(tmp_path / "a.xml", {"b"}))) == 51
    with pytest.raises(Refused, match="10 elements"):
        xml_files.whole(tmp_path / "a.xml")
