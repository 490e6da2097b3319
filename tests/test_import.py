import csv
import hashlib
import io
from datetime import date, datetime
from decimal import Decimal
from itertools import product

import duckdb
import openpyxl
import pytest
from babel.dates import format_date

from kyc.data.importing import values
from kyc.data.importing.languages import LANGUAGES
from kyc.data.importing.options import Options
from kyc.data.importing.phones import dialled_digits
from kyc.data.importing.sheet import Sheet
from kyc.data.importing.templates import TEMPLATES
from kyc.data.loader import Loader
from kyc.errors import Refused

CLEAN = "id,timestamp,from_account,to_account,amount,currency\n007,2025-03-24T10:15:00,0042,B,12480.5,EUR\n"
RECORD = {"id": "007", "from_account": "0042", "to_account": "B"}


@pytest.fixture
def save(tmp_path):
    def write(content, name="file.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def read(path, kind="transactions", **options):
    return list(Sheet(path, kind, Options("USD", options.pop("timezone", "UTC"), **options)).rows())


def assert_reads_as_clean(path, **options):
    (row,) = read(path, **options)
    assert row.problem is None and RECORD.items() <= row.record.items()
    assert (row.record["timestamp"].timestamp(), row.record["amount"][0]) == (1742811300, Decimal("12480.5"))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(",", "\t"),
        'sep=;\nStatement, March\n\nTxn ID;Date;Time;Sender Account;RECEIVER;Amount;CCY\n\n="007";24.03.2025;10:15;0042;B;12.480,50;Euro\n;;;;;;\n',  # noqa: E501
        CLEAN.replace("12480.5", '"€12,480.50"'),
        CLEAN.replace("12480.5", "1.24805E+04"),
        CLEAN.replace("12480.5", "12'480.50 EUR"),
        CLEAN.replace("2025-03-24T10:15:00", "3/24/25 10:15 AM"),
        CLEAN.replace("2025-03-24T10:15:00", '"March 24, 2025 11:15 +01:00"'),
        CLEAN.replace("2025-03-24T10:15:00", "24-Mar-2025 10:15"),
        CLEAN.replace("2025-03-24T10:15:00", "24. März 2025 10:15"),
        CLEAN.replace("2025-03-24T10:15:00", "24 de marzo de 2025 10:15"),
        CLEAN.replace("2025-03-24T10:15:00", "24 марта 2025 г. 10:15"),
        CLEAN.replace("2025-03-24T10:15:00", "24-mrt.-2025 10:15"),
        CLEAN.replace("2025-03-24T10:15:00", "1742811300"),
        CLEAN.replace("T10:15:00", " 10.15"),
        CLEAN.replace("timestamp", "Posting Date,Time").replace("2025-03-24T10:15:00", "24.03.2025,10.15.00"),
        CLEAN.replace(",", " , ") + CLEAN.splitlines()[0],
    ],
)
def test_files_as_people_save_them(save, content):
    assert_reads_as_clean(save(content))


def test_excel_and_parquet(tmp_path):
    book = openpyxl.Workbook()
    row = ["007", datetime.fromisoformat("2025-03-24T10:15"), "0042", "B", 12480.5, "EUR"]
    for cells in (["Export"], [], CLEAN.splitlines()[0].split(","), row):
        book.active.append(cells)
    book.create_sheet("Notes").append(["nothing"])
    book.save(tmp_path / "a.xlsx")
    assert_reads_as_clean(tmp_path / "a.xlsx")
    columns = (
        "'007' AS id, TIMESTAMPTZ '2025-03-24 11:15:00+01' AS timestamp, '0042' AS from_account, 'B' AS to_account"
    )
    duckdb.sql(f"SELECT {columns}, 12480.50::DECIMAL(9, 2) AS amount").write_parquet(str(tmp_path / "a.parquet"))
    assert_reads_as_clean(tmp_path / "a.parquet")
    for name in ("b.xlsx", "b.parquet"):
        (tmp_path / name).write_text(CLEAN)
        with pytest.raises(Refused, match="can't be read"):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message", "settled"),
    [
        (
            CLEAN.replace("2025-03-24T10:15:00", "03/04/2025"),
            "'03/04/2025' on line 2.*--date-order",
            {"date_order": "mdy"},
        ),
        (CLEAN.replace("12480.5", '"12,480"'), "'12,480' on line 2.*--decimal", {"decimal": "point"}),
        (CLEAN.replace(",", ";").replace("12480.5", "12.480"), "'12.480'.*--decimal", {"decimal": "comma"}),
        (CLEAN.replace("12480.5", "12.480 €"), "'12.480 €'.*--decimal", {"decimal": "comma"}),
        (CLEAN.replace("B", "Bé").encode("cp1252"), r"xe9.*--encoding", {"encoding": "cp1252"}),
        (CLEAN.replace("2025-03-24T10:15:00", "17"), "'17' on line 2.*--step", {"step": "hour"}),
        (CLEAN.replace("from_account", "who"), "no column for from_account.*--map", {"maps": {"from_account": "who"}}),
    ],
)
def test_what_is_ambiguous_is_asked_about(save, content, message, settled):
    with pytest.raises(Refused, match=message):
        read(save(content))
    assert [row.problem for row in read(save(content), **settled)] == [None]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("12480.5", bad) for bad in ("-5", "(5.00)", "NaN", "1e999", "12k", "1.2.3", "12,480.5", "")),
        *(("2025-03-24T10:15:00", bad) for bad in ("2025-02-30", "March 2025", "10:15", "24 Mar 2025 10:15 IST")),
        *(("2025-03-24T10:15:00", bad) for bad in ("24 listopada 2025", "März 2025", "30 février 2025")),
        ("0042", "8.00E+12"),
        ("EUR", "Doubloons"),
        ("80.5,EUR", ""),
    ],
)
def test_a_bad_cell_is_never_read_as_something_else(save, old, new):
    good, bad = read(save(CLEAN + CLEAN.splitlines()[1].replace(old, new)))
    assert good.problem is None and bad.problem and bad.line == 3


def test_a_later_row_settles_the_order_and_a_zone_applies(save):
    rows = read(save("date,from,to,amount\n03/04/2025,A,B,1\n25/04/2025,A,B,1\n"), timezone="Europe/London")
    assert rows[0].record["timestamp"].isoformat() == "2025-04-03T00:00:00+01:00"


def test_counts_reconcile_and_twins_stay_distinct(empty, kyc, save):
    path = save("timestamp,from_account,to_account,amount\n" + "2025-01-01,A,B,5\n" * 2 + "2025-01-02,A,,7\n")
    first = kyc("import", "transactions", path).out
    assert "3 rows read = 3 loaded + 0 already present + 0 rejected" in first and "took USD" in first and "UTC" in first
    assert "0 loaded + 3 already present" in kyc("import", "transactions", path).out
    stored = empty.graph.read("MATCH (t:Transaction) RETURN t.kyc_source AS file, t.kyc_line AS line ORDER BY line")
    assert stored == [{"file": "file.csv", "line": line} for line in (2, 3, 4)]


def test_a_bad_row_stops_everything_unless_skipped(empty, kyc, save):
    path = save(CLEAN + '8,2025-01-01,A,B,"=1+1",USD\n')
    stopped = kyc("import", "transactions", path)
    assert stopped.code == 1 and "line 3: column amount, '=1+1'" in stopped.err
    assert "amount ← amount" in kyc("import", "transactions", path, "--dry-run").out
    assert empty.graph.read("MATCH (n) RETURN n") == []
    assert "1 loaded + 0 already present + 1 rejected" in kyc("import", "transactions", path, "--skip-bad-rows").out
    rejects = (empty.settings.home / "rejects" / "file.csv.rejects.csv").read_text(encoding="utf-8-sig")
    assert [(row["rejected_line"], row["amount"]) for row in csv.DictReader(io.StringIO(rejects))] == [("3", "'=1+1")]


def test_an_id_that_returns_changed_is_reported(empty, kyc, save):
    kyc("import", "transactions", save(CLEAN))
    assert "0 loaded + 1 already" in kyc("import", "transactions", save(CLEAN.replace(".5", ".50"))).out
    assert (
        "amount '12480.5', not '9'"
        in kyc("import", "transactions", save(CLEAN.replace("12480.5", "9")), "--update").err
    )
    assert "earlier in this file" in kyc("import", "customers", save("id,name\nC,Ana\nC,Eva\n")).err
    kyc("import", "customers", save("id,name,pep\nC,Ana,no\n"))
    assert "is_pep False, not True" in kyc("import", "customers", save("id,name,pep\nC,Ana,Yes\n")).err
    assert "(1 changed)" in kyc("import", "customers", save("id,name,pep\nC,Ana,Yes\n"), "--update").out
    kyc("import", "accounts", save("id,customer_id\nA,C\nA,D\n"))
    assert "customer_id" in kyc("import", "accounts", save("id,customer_id\nA,E\n")).err


def test_the_templates_load_the_same_in_any_order(empty, kyc, save):
    def snapshot():
        unsourced = "{.*, kyc_source: null, kyc_imports: null, kyc_claims: null}"
        nodes = f"MATCH (n:!(KycState|KycImport|KycModel)) RETURN labels(n) AS l, n {unsourced} AS p ORDER BY n.id"
        links = f"MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, r {unsourced} ORDER BY a.id, b.id, type(r)"
        return [(sorted(row["l"]), row["p"]) for row in empty.graph.read(nodes)], empty.graph.read(links)

    graphs = []
    for kinds in (list(TEMPLATES), list(TEMPLATES)[::-1]):
        empty.graph.write("MATCH (n) DETACH DELETE n")
        paths = {kind: save(kyc("import", "--template", kind).out, f"{kind}.csv") for kind in kinds}
        assert all(" + 0 already present + 0 rejected" in kyc("import", kind, paths[kind]).out for kind in kinds)
        assert all("= 0 loaded" in kyc("import", kind, paths[kind]).out for kind in kinds)
        graphs.append(snapshot())
    assert graphs[0] == graphs[1]
    assert kyc("tool", "work_up", {"entity_id": "C2"}).json["ownership"]["owners"][0]["name"] == "Maria Example"


def test_a_killed_import_is_flagged_and_finishes_when_rerun(empty, kyc, save, monkeypatch):
    path, write = save("timestamp,from,to,amount\n" + "2025-01-01,A,B,5\n" * 10), Loader.transactions

    def dies(loader, records):
        write(loader, list(records)[:4])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Loader, "transactions", dies)
        assert kyc("import", "transactions", path).code == 130
    assert "file.csv is incomplete" in kyc("tool", "find_customer_rings").json["warnings"][0]
    assert "6 loaded + 4 already present" in kyc("import", "transactions", path).out
    assert kyc("tool", "find_customer_rings").json["warnings"] == []


def test_cards_are_masked_yet_match(empty, kyc, save, call):
    cards = ["4111 1111 1111 1111", "4111-1111-1111-1111", "5500 0000 0000 1111", "Visa ****1111", "Visa ****1111"]
    cards += ["4111  1111  1111  1111", "4111–1111/1111 1111", "4111111111111111.0", "Visa 4111111111111111 12/27"]
    rows = (
        "".join(f"C{n},card,{card}\n" for n, card in enumerate(cards))
        + "C9,phone,000 0000\nC9,wallet,4111111111111111\n"
    )
    kyc("import", "identifiers", save(f"customer_id,kind,value\n{rows}"), "--skip-bad-rows")
    found = call(empty, "find_shared_identifiers", customer_ids=["C0", "C2", "C3"]).customers
    assert [[party.id for party in c.identifiers[0].shared_with] for c in found] == [
        ["C1", "C5", "C6", "C7", "C8"],
        [],
        [],
    ]
    kept = (
        str(empty.graph.read("MATCH (n) RETURN properties(n)"))
        + next(empty.settings.home.rglob("*.rejects.csv")).read_text()
    )
    assert "****1111" in kept and not any(digits in kept for digits in ("4111 ", "4111-1", "4111–", "411111"))


def test_ibms_layout_and_no_label_is_kept(empty, kyc, save):
    header = (
        "Timestamp,From Bank,Account,To Bank,Account,Amount Received,Receiving Currency,Amount Paid,Payment Currency"
    )
    kyc(
        "import",
        "transactions",
        save(f"{header},Payment Format,Is Laundering\n2022/09/01 00:20,01,8A,2,9B,9,Euro,1.5E-05,Bitcoin,Cash,1\n"),
    )
    (t,) = empty.graph.read("MATCH (:Account {id: '8A'})-->(t)-->(:Account {id: '9B'}) RETURN properties(t) AS t")
    assert (t["t"]["amount_exact"], t["t"]["currency"], t["t"]["channel"]) == ("0.000015", "BTC", "cash")
    assert "launder" not in str(t).lower()


def test_real_data_never_mixes_into_the_synthetic_bank(demo, kyc, save):
    outcome = kyc("import", "transactions", save(CLEAN))
    assert outcome.code == 1 and "--home" in outcome.err


def test_names_birth_dates_and_flags_as_people_write_them(save):
    rows = "".join(f"C,Ana,Eva,Roth,{born},Y\n" for born in ("04-Mar-65", "1965-13", "2190-01-01"))
    good, *bad = read(save(f"id,First name,Middle name,Surname,DOB,Sanctioned (Y/N)\n{rows}"), "customers")
    assert good.record == {"id": "C", "name": "Ana Eva Roth", "birth_date": "1965-03-04", "sanctioned": True}
    assert all(row.problem for row in bad)


def test_the_report_totals_what_was_loaded_and_names_what_was_not(empty, kyc, save):
    rows = ["1,2025-01-01,A,B,10,x", "2,2025-01-01,A,B,20,x", "1,2025-01-01,A,B,10,x", "2,2025-01-01,A,Z,999,x"]
    said = kyc("import", "transactions", save("id,date,from,to,amount,Risk\n" + "\n".join(rows)), "--skip-bad-rows").out
    assert "2 accounts" in said and ": 30 USD" in said and "Kept as properties: risk (text)" in said


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_a_month_in_another_language_is_read_rightly_or_refused(language):
    refused = set()
    for month, pattern in product(range(1, 13), ("d MMMM y", "d MMM y")):
        day = date(2025, month, 4)
        try:
            assert values.day(format_date(day, pattern, language), "mdy") == day.isoformat()
        except ValueError:
            refused.add(format_date(day, pattern, language))
    assert not refused or language in ("cs", "hr", "pl")  # these share names for different months


@pytest.mark.parametrize(
    ("name", "code"),
    [("Schweizer Franken", "CHF"), ("francs suisses", "CHF"), ("US-Dollar", "USD"), ("евро", "EUR"), ("Yen", "JPY")],
)
def test_a_currency_in_another_language(save, name, code):
    assert read(save(CLEAN.replace("EUR", name)))[0].record["currency"] == code


@pytest.mark.parametrize(
    ("number", "digits"),
    [
        *((number, "442079460018") for number in ("+44 20 7946 0018", "+44 (0)20 7946 0018", "0044 020 7946 0018")),
        ("+٤٤ ٢٠ ٧٩٤٦ ٠٠١٨", "442079460018"),
        ("+44 020 7946 0018 ext. 12", "44207946001812"),
        ("+39 02 3661 8300", "390236618300"),
        ("020 7946 0018", "02079460018"),
        ("+999 12", "99912"),
    ],
)
def test_phone_numbers_match_by_their_countrys_plan(number, digits):
    assert dialled_digits(number) == digits


def test_a_phone_that_an_earlier_version_imported_keeps_its_id(empty, kyc, save):
    def id_of(digits):
        return f"PHONE_{hashlib.sha256(digits.encode()).hexdigest()[:16].upper()}"

    earlier = {"+44 020 7946 0018": id_of("4402079460018"), "+44 (0)20 7946 0019": id_of("442079460019")}
    empty.graph.write("CREATE (c:Customer {id: 'C1'})")
    for number, id in earlier.items():
        link = "MATCH (c:Customer) CREATE (c)-[:HAS_PHONE]->(:Phone {id: $id, value: $value})"
        empty.graph.write(link, id=id, value=number)
    rows = [f"{customer},phone,{number}" for customer, number in product(("C1", "C2"), earlier)]
    rows.append("C3,phone,+44 020 7946 0019")
    said = kyc("import", "identifiers", save("customer_id,kind,value\n" + "\n".join(rows))).out
    assert "3 loaded + 2 already present" in said
    users = empty.graph.read("MATCH (c)-->(p:Phone) RETURN p.id AS id, count(c) AS users ORDER BY users")
    assert [(row["id"], row["users"]) for row in users] == list(zip(earlier.values(), (2, 3), strict=True))


def test_files_of_one_name_each_keep_their_rejects(empty, kyc, tmp_path):
    for month in ("jan", "feb"):
        (tmp_path / month).mkdir()
        (tmp_path / month / "t.csv").write_text(f"date,from,to,amount\n2025-01-01,A,B,1\nx,A,B,lost in {month}\n")
    kyc("import", "transactions", tmp_path / "jan" / "t.csv", tmp_path / "feb" / "t.csv", "--skip-bad-rows")
    kept = "".join(path.read_text() for path in (empty.settings.home / "rejects").iterdir())
    assert "lost in jan" in kept and "lost in feb" in kept
