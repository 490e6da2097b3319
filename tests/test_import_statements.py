"""Statements in the graph: each payment once, with its parties, and their screening."""

import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

import pytest

from benchmarks.statement_files import WRITERS, Line, invented_lines
from kyc.data.lists.readers import read_list
from tests import list_files

A, B, C = "NL91ABNA0417164300", "DE89370400440532013000", "GB29NWBK60161331926819"
PAYMENTS = """MATCH (t:Transaction)
RETURN head([(t)<-[:FROM]-(a) | a.id]) AS source, head([(t)-[:TO]->(a) | a.id]) AS target, t.amount AS amount"""


@pytest.fixture
def load(empty, kyc, tmp_path):
    def run(kind, content, *flags, name="file.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        outcome = kyc("import", kind, tmp_path / name, *flags)
        assert outcome.code == 0, outcome.err
        return outcome.out

    return run


def payments(workspace):
    return Counter(tuple(row.values()) for row in workspace.graph.read(PAYMENTS))


def test_one_account_in_every_format_is_counted_once(empty, load):
    lines = invented_lines(12, names=3)
    wanted = Counter(
        (A, one.account, -float(one.amount)) if one.amount < 0 else (one.account, A, float(one.amount)) for one in lines
    )
    said = [load("statement", "".join(WRITERS[form](A, lines))) for form in ("ofx", *WRITERS)]
    assert "12 loaded" in said[0] and all("= 0 loaded + 12 already" in text for text in said[1:])
    assert payments(empty) == wanted  # OFX named no account, and a later file supplied them


def test_any_overlap_of_any_accounts_statements_gives_the_true_payments(empty, load, kyc):
    chance = random.Random(3)
    start = date(2025, 3, 1)
    true = [
        (start + timedelta(days=7 * chance.randrange(4)), *chance.sample([A, B, C], 2), chance.choice((5, 5, 70)))
        for _ in range(30)
    ]

    def statement(account, first, last):
        lines = []
        for number, (day, source, target, amount) in enumerate(true):
            if first <= (day - start).days <= last and account in (source, target):
                is_paid = account == target
                booked = day + timedelta(days=is_paid)
                lines.append(
                    Line(
                        booked,
                        Decimal(amount if is_paid else -amount),
                        "N",
                        source if is_paid else target,
                        "R",
                        f"I{number}",
                    )
                )
        return "".join(WRITERS[chance.choice(["csv", "camt", "mt940"])](account, sorted(lines)))

    files = [statement(account, *span) for account in (A, B, C) for span in ((0, 14), (7, 21))]
    chance.shuffle(files)
    for file in files:
        load("statement", file)
    wanted = Counter((source, target, amount) for _, source, target, amount in true)
    assert payments(empty) == wanted
    for number in (1, 2, 3):
        assert kyc("import", "--undo", number).code == 0
    for file in files[:3]:
        load("statement", file)
    assert payments(empty) == wanted


def test_equal_payments_to_two_parties_across_a_files_edge_are_two(empty, load):
    for name in ("Ann Lee", "Bo Ray"):
        load("statement", f"Date,Payee,Amount\n2025-03-13,{name},-12\n", "--account", "1")
    assert payments(empty) == {("1", None, 12): 2}


def test_a_link_stays_while_any_statement_of_that_account_shows_it(empty, load, kyc):
    load("statement", "Date,Amount\n2025-03-13,-12\n", "--account", A)
    for extra in ("", f"2025-03-20,{C},1\n"):
        load("statement", f"Date,Counterparty IBAN,Amount\n2025-03-14,{A},12\n{extra}", "--account", B)
    kyc("import", "--undo", "2")
    assert payments(empty) == {(A, B, 12): 1, (C, B, 1): 1}
    kyc("import", "--undo", "3")
    assert payments(empty) == {(A, None, 12): 1}


def test_a_made_id_is_the_one_that_earlier_releases_made(empty, load):
    load("transactions", "date,from,to,Amount (EUR),type,timezone\n2025-03-13,A,NOTPROVIDED,5,Bareinzahlung,CET\n")
    assert empty.graph.read("MATCH (t:Transaction) RETURN t.id, t.currency, t.channel") == [
        {"t.id": "TXN_5515B6710FB9321D", "t.currency": "EUR", "t.channel": "cash"}
    ]


def test_a_corrected_mapping_is_shown_and_remembered(empty, load, kyc, tmp_path):
    header = "Wann,Wer,Wieviel,Art\n"
    flags = ["--map", "timestamp=Wann", "--map", "amount=Wieviel", "--map", "counterparty=Wer", "--channel", "BX=cash"]
    first = load("statement", header + "2025-03-13,Ann,-5,BX\n", "--account", "1", *flags)
    assert "amount ← Wieviel" in first and "BX → cash" in first and "remembered" in first
    assert "Remembered" in load("statement", header + "2025-04-13,Bo,-6,BX\n", "--account", "1")
    assert empty.graph.read("MATCH (t:Transaction {channel: 'cash'}) RETURN count(t) AS n") == [{"n": 2}]
    assert "no column for" in kyc("import", "statement", tmp_path / "file.csv", "--account", "1", "--forget").err


def test_an_import_that_loads_nothing_fails(empty, kyc, tmp_path):
    for kind, content, cause in (
        ("statement", "Date,Amount,Status\n2025-03-13,-5,Pending\n", "no booked payment (status: 1 pending)"),
        ("transactions", "date,from,to,amount\n", "has no rows"),
        ("transactions", "date,from,to,amount\n2025-03-13,A,B,x\n", "Every row was rejected"),
        ("statement", "Date,Amount\n2025-03-13,-5\n", "--account"),
    ):
        (tmp_path / "a.csv").write_text(content)
        outcome = kyc("import", kind, tmp_path / "a.csv", "--skip-bad-rows")
        assert outcome.code == 1 and cause in outcome.err
    assert empty.graph.read("MATCH (n) RETURN n") == []


def test_a_tidy_table_has_one_id_for_an_iban_and_none_for_a_placeholder(empty, load, call):
    rows = [
        "2025-03-13,nl91 abna 0417 1643 00,NOTPROVIDED,¥5,Done,PST,Ann Lee",
        f"2025-03-14,{A},UNKNOWN,¥6,declined,,",
        f'2025-03-15,"000000" ,{A},¥7,,+02:00,',
    ]
    load("transactions", "date,from,to,amount,status,time zone,to_name\n" + "\n".join(rows), "--currency", "CNY")
    assert payments(empty) == {(A, None, 5): 1, (None, A, 7): 1}
    first, second = call(empty, "get_statement", entity_id="NL91 ABNA 0417 1643 00").rows
    assert (first.time, first.currency, first.counterparty) == ("2025-03-13T00:00:00-08:00", "CNY", "Ann Lee")
    assert second.time.endswith("+02:00")


def test_further_columns_answer_questions_straight_away(load, converse):
    today = date.today()  # noqa: DTZ011
    rows = [
        f'C1,Individual,Ann,Lee,,High,{today - timedelta(days=400)},"12,000",007,IR',
        f"C2,Company,Bo,Ray,Quill Ltd,High,{today - timedelta(days=30)},500,12,DE",
        f"C3,Individual,Cy,Fox,,Low,{today - timedelta(days=400)},,13,Germany",
    ]
    header = "id,type,First name,Last name,Company name,Risk Rating,Last review,Expected Turnover,KYC Desk,Country\n"
    said = load("customers", header + "\n".join(rows))
    assert "last_review (date), expected_turnover (number) and kyc_desk (text)" in said
    load("countries", "country,level\nIran,Call for action\nDE,low\n")
    overdue, large, risky, company = (
        turn["answer"]
        for turn in converse(
            "high-risk customers overdue for review",
            "Which customers have an expected turnover above 10,000?",
            "Which customers are in high-risk countries?",
            "Who is C2?",
        )
    )
    for answer in (overdue, large, risky):
        assert answer.startswith("1 customer") and "Ann Lee" in answer
    assert company.startswith("Quill Ltd")


STATEMENT = f"""Date,Name,Counterparty IBAN,Description,Amount,Currency
2025-03-13,MS ILSE DRAVOMIR 4 HAFENWEG HAMBURG,{B},Consulting,-900,EUR
2025-03-14,MS ILSE DRAVOMIR 4 HAFENWEG HAMBURG,{B},Consulting,-100,EUR
2025-03-15,Odile Brandvold,,Rent,-700,EUR
2025-03-16,Odile Brandvold,,Refund,20,EUR
2025-03-17,,,Fee,-1,EUR
"""


@pytest.fixture
def screened(empty, load):
    load("list", list_files.FILES["sdn.xml"], name="sdn.xml")
    load("customers", "id,name\nC1,Ann Lee\n")
    load("accounts", f"id,customer_id\n{A},C1\n")
    load("statement", STATEMENT, "--account", A)
    return empty


def test_a_party_with_only_a_name_is_a_counterparty(screened, converse):
    paid, got, abroad, top = (
        turn["answer"]
        for turn in converse(
            "How much did Ann Lee pay Odile Brandvold?",
            "How much did Odile Brandvold pay?",
            "How much did Ann Lee send to Germany?",
            "Who are Ann Lee's top 2 payees?",
        )
    )
    assert paid.startswith("700.00 EUR") and got.startswith("20.00 EUR") and abroad.startswith("1,000.00 EUR")
    assert "“Odile Brandvold”: 700.00 EUR" in top


def test_a_listed_counterparty_raises_an_alert_on_our_customer(screened, kyc, call, load):
    (alert,) = call(screened, "list_alerts").alerts
    assert alert.customer_id == "C1" and "OFAC-7 on a counterparty" in alert.reasons[0]
    work = call(screened, "work_up", entity_id="C1")
    assert "Ann Lee (C1) paid 1,000.00 EUR in 2 payments" in work.alarms()[0] and not work.screening.hits
    assert "Not screened, as no outside party is named: 1 payment." in work.warnings
    assert kyc("screen", "--json").json["counterparty_hits"][0]["payments"] == 2
    assert kyc("screen", "--clear", "C1", "OFAC-7", "--reason", "another woman").code == 0
    assert not call(screened, "list_alerts").alerts
    load("statement", "Date,Description,Amount\n2025-04-20,Gift for Ilse Dravomir,-5\n", "--account", A)
    (found,) = call(screened, "screen_counterparties", entity_id="C1").hits
    assert found.where == "reference"


def test_only_an_asset_freeze_blocks_and_an_alias_is_screened(empty, load, kyc, call):
    load("list", list_files.FILES["targets.csv"], name="targets.csv")
    load("customers", "id,name,kind,aka\nP,Marta Velderhoek,person,\nQ,Cy Fox,person,Foxy; Brennock Arms\n")
    load("ownership", "owner,company,share\nP,X,60\nQ,Y,60\n")
    for party, entry in (("P", "P1"), ("Q", "P2")):
        assert kyc("screen", "--confirm", party, entry, "--reason", "same").code == 0
    assert [call(empty, "find_owners", company_id=id).blocked for id in "XY"] == [False, True]
    found = call(empty, "screen_name", name="P")
    assert "a PEP record, no sanction" in found.headline() and "days old" in found.warnings[0]


def test_each_list_keeps_its_names_numbers_and_effects(tmp_path):
    found = {}
    for name, content in list_files.FILES.items():
        (tmp_path / name).write_text(content)
        published = read_list(tmp_path / name, None)
        found[name] = (
            published.date,
            [
                (
                    entry.name,
                    entry.kind,
                    entry.effect,
                    [(one.name, one.weak) for one in entry.aliases],
                    entry.identifiers,
                )
                for entry in published.entries
            ],
        )
    assert found["uk.csv"] == ("2026-03-10", [
        ("Pyotr TOLSTOBROV", "person", "asset freeze", [("Pyotr VARNAK", True)], []),
        ("GREY SKUA", "vessel", "other restriction", [], ["IMO9123457"]),
    ])  # fmt: skip
    assert found["sdn.xml"] == (
        "2026-04-02",
        [("DRAVOMIR, Ilse", "person", "asset freeze", [("ILKA", True)], ["K4471902"])],
    )
    assert found["csl.csv"][1] == [
        ("Quorvex Optics Ltd", None, "other restriction", [("Quorvex Lens", False), ("QV Optik", False)], []),
        ("ZAND, Omid", "person", "asset freeze", [], ["Z99230311"]),
    ]
    assert found["targets.csv"][1][0][2:4] == ("PEP", [("Velderhoek; Marta", False), ("M. Velderhoek", False)])
