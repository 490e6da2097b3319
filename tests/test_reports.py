"""A case's documents, on a bank that has every kind of finding."""

import csv
import html
import re
from collections import Counter
from decimal import Decimal
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import docx
import pytest

from benchmarks.filing import INSTITUTION
from benchmarks.report_bank import SUBJECTS, write_files
from kyc.domain.detection.findings import PRECEDENCE
from kyc.reports.matters import TITLES
from kyc.tools import all_tools
from tests import browser
from tests.banks import load, payment

SAR = "{www.fincen.gov/base}"
# Worked out by hand from the bank's payments.
AMOUNTS = {
    "RING": "50,000.00 USD",
    "CASH": "38,400.50 USD",
    "DRAW": "38,400.50 USD",
    "FANIN": "13,321.00 EUR",
    "HUB": "21,000.00 USD",
    "SPLIT": "32,000.00 USD",
    "PASS": "30,000.00 USD",
    "BIG": "13,000.00 USD",
    "PAYER": "3,750.00 USD",
    "BUSY": "362,671.00 USD",
}
PAYMENTS = """
MATCH (:Customer {id: $id})-[:OWNS]->(own)-[:FROM|TO]-(t:Transaction)
WITH DISTINCT t
RETURN t.id AS id, t.amount_exact AS amount, t.currency AS currency,
  EXISTS { (t)-[:TO]->()<-[:OWNS]-({id: $id}) } AS came, EXISTS { (t)<-[:FROM]-()<-[:OWNS]-({id: $id}) } AS left
"""


@pytest.fixture
def varied(empty, kyc, tmp_path):
    for kind, path in write_files(tmp_path).items():
        assert kyc("import", kind, path).code == 0
    return empty


@pytest.fixture
def report(kyc, tmp_path):
    """Writes these kinds of report on a customer's case, and gives the files by how their names end."""

    def write(customer, *kinds, more=()):
        folder = tmp_path / customer
        for kind in kinds:
            write.outcome = kyc("report", customer, "--kind", kind, "--output", folder, *more)
            assert write.outcome.code == 0, write.outcome.err
        return {re.sub("^CASE_[0-9A-F]+", "", path.name): path for path in folder.iterdir()}

    return write


def text_of(path):
    if path.suffix == ".docx":
        return " ".join(node.text or "" for node in docx.Document(path).element.body.iter("{*}t")).replace("  ", " ")
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".html":
        text = html.unescape(re.sub("<[^>]*>", " ", text.partition("</head>")[2]))
    return " ".join(text.split())


def sums(rows):
    totals = Counter()
    for row in rows:
        totals[row["currency"]] += Decimal(row["amount"])
    return " and ".join(f"{amount:,.2f} {currency}" for currency, amount in sorted(totals.items()))


def values(root, name):
    return [element.text for element in root.iter(SAR + name)]


def check_xml(path, narrative):
    """The rules that FinCEN's schema leaves unchecked. `benchmarks.filing` holds the files against the schema."""
    root = ElementTree.parse(path).getroot()
    numbers = [element.get("SeqNum") for element in root.iter() if len(element) and element is not root]
    assert None not in numbers and len(numbers) == len(set(numbers))
    assert {"35", "37", "30", "8", "34", "33"} <= set(values(root, "ActivityPartyTypeCode"))
    assert int(root.get("PartyCount")) == values(root, "ActivityPartyTypeCode").count("33")
    assert int(root.get("TotalAmount")) == sum(map(int, values(root, "TotalSuspiciousAmountText")))
    subtypes = values(root, "SuspiciousActivitySubtypeID")
    assert len(subtypes) == len(set(subtypes)) > 0
    blocks = values(root, "ActivityNarrativeText")
    assert len(blocks) <= 5 and max(map(len, blocks)) <= 4000 and "".join(blocks) == narrative.rstrip()
    return root


def test_every_kind_is_told_and_each_total_is_the_graphs(varied, kyc, report):
    assert set().union(*(kinds for _, kinds in SUBJECTS.values())) == set(TITLES) > set(PRECEDENCE)
    for customer, (name, kinds) in SUBJECTS.items():
        kyc("case", "open", customer, "--reason", "a tip")
        files = report(customer, "case", "sar", "memo", "edd")
        texts = {ending: text_of(path) for ending, path in files.items()}
        narrative = files["-sar.txt"].read_text(encoding="utf-8")
        assert all(TITLES[kind] in texts[".html"] for kind in kinds), customer
        assert (name in narrative and "Electrician" in narrative) or customer == "FIRM"
        jargon = r"\b(?:score|strength|finding|shape|rule out|None)\b|" + "|".join(all_tools().keys() - {"calculate"})
        assert not re.search(jargon, narrative), customer

        stored = {row["id"]: row for row in varied.graph.read(PAYMENTS, id=customer)}
        came = sums(row for row in stored.values() if not row["left"])
        left = sums(row for row in stored.values() if not row["came"])
        for ending in texts.keys() - {"-sar.csv"}:
            assert came in texts[ending] and left in texts[ending], (customer, ending)
        rows = csv.DictReader(files["-sar.csv"].read_text(encoding="utf-8-sig").splitlines())
        counted = [stored[row["id"]] for row in rows if row["in_total"] == "yes"]
        assert sums(counted) == AMOUNTS.get(customer, sums(counted))
        root = check_xml(files["-sar.xml"], narrative)
        if counted:
            for ending in (".html", ".docx", "-sar.txt", "-sar.docx", "-memo.html", "-memo.docx"):
                times = texts[ending].count(f"The total amount involved is {sums(counted)}")
                is_a_namesakes_memo = customer == "LISTED" and "memo" in ending  # the match is unconfirmed
                assert times == (0 if is_a_namesakes_memo else 1), (customer, ending)
            worth = sum(Decimal(row["amount"]) * Decimal("1.1" if row["currency"] == "EUR" else 1) for row in counted)
            assert 0 <= int(root.get("TotalAmount")) - worth < 1


def test_a_narrative_says_who_where_whence_and_what_the_analyst_learned(varied, kyc, report):
    (varied.folder.home / "institution.toml").write_text(INSTITUTION)
    kyc(stdin="/case open DRAW a teller's tip\n/investigate\nNote that he refused to say what the cash is for\n")
    kyc("case", "close", "--outcome", "sar-recommended", "--reason", "no purpose was given")
    narrative = text_of(report("DRAW", "sar")["-sar.txt"])
    for fact in (
        *("Example Bank is filing", "1962-04-17", "US-P70000002", "12 Alder Street", "Central", "Harbor", "Old Town"),
        *("4 cash withdrawals totalling 38,400.50 USD", "40,000.00 USD from Aurelio Banks", "politically exposed"),
        *("$10,000", "a teller's tip", "refused to say", "no purpose was given", "Financial Crime Unit"),
    ):
        assert fact in narrative
    assert re.findall(r"\[(?:to be completed: )?(\w+ \w+)", narrative) == ["action taken"]


def test_a_narrative_claims_nothing_of_days_that_the_records_lack(empty, kyc, report):
    cash = [payment(f"K{n}", "A", None, 3 + n, 9500) for n in range(3)]
    load(empty.graph, [payment("FIRST", "X", "Y", 0, 5), *cash], [{"id": "C1", "name": "Ana"}], [("C1", "A")])
    kyc("case", "open", "C1", "--reason", "a tip")
    narrative = text_of(report("C1", "sar")["-sar.txt"])
    assert "when the records begin" in narrative and "30 days" not in narrative


def test_turnover_at_another_time_is_background_and_no_ground(varied, kyc, report):
    load(varied.graph, [payment("HOUSE", "ESCROW", "BIG-1", 10, 300_000)])
    kyc("case", "open", "BIG", "--reason", "a tip")
    files = report("BIG", "sar")
    reported, _, background = text_of(files["-sar.txt"]).partition("The following is background")
    assert "involved is 13,000.00 USD" in reported and "in July 2025" in reported
    assert "300,000.00 USD" in background and "300,000.00 USD" not in reported
    assert "HOUSE" not in text_of(files["-sar.csv"])


def test_a_memo_claims_no_search_that_had_nothing_to_go_by(empty, kyc, report):
    load(empty.graph, [payment("ONE", "A", "Y", 0, 5)], [{"id": "C1", "name": "Ana"}], [("C1", "A")])
    kyc("case", "open", "C1", "--reason", "a tip")
    searched, _, cautions = text_of(report("C1", "memo")["-memo.html"]).partition("What was not checked, and")
    assert "searched for: structuring" in searched and "high-risk" not in searched and "turnover" not in searched
    assert "no country list is loaded" in cautions and "no turnover is declared" in cautions


def test_closing_a_case_clears_no_match(varied, kyc, report):
    kyc("case", "open", "LISTED", "--reason", "a hit")
    kyc("case", "close", "--outcome", "false-positive", "--reason", "another man")
    memo = text_of(report("LISTED", "memo")["-memo.html"])
    assert "Closing the case did not clear it" in memo and "amount involved" not in memo


def test_a_review_gives_the_date_that_the_rating_on_file_sets(empty, kyc, report, tmp_path):
    (tmp_path / "people.csv").write_text("id,name,risk_rating,last_review,is_pep\nC1,Ana,High,2020-03-01,yes\n")
    kyc("import", "customers", tmp_path / "people.csv")
    (empty.folder.home / "risk.toml").write_text("medium_from = 1\nhigh_from = 99\n")
    kyc("case", "open", "C1", "--reason", "periodic")
    assert "rating on file, the next review is overdue since 2021-03-01" in text_of(report("C1", "edd")["-edd.html"])


def test_an_unreviewed_match_is_no_ground_beside_a_finding(varied, kyc, report):
    load(varied.graph, [payment(f"K{n}", None, "PAYER-1", 400 + n, 9500) for n in range(3)])
    kyc("case", "open", "PAYER", "--reason", "a tip")
    files = report("PAYER", "sar", "case")
    narrative = text_of(files["-sar.txt"])
    assert "whether the possible sanctions match of Zenith" in narrative and "sanctioned party" not in narrative
    assert "Zenith" not in text_of(files["-sar.csv"]) and "involved is 28,500.00 USD" in narrative
    assert "Sanctions: a counterparty, not confirmed" in text_of(files[".html"])


def test_what_the_institution_has_not_set_is_a_placeholder_and_is_listed(varied, kyc, report):
    kyc("case", "open", "CASH", "--reason", "a tip")
    xml = report("CASH", "sar")["-sar.xml"]
    settings = varied.folder.home / "institution.toml"
    assert "the institution's tin" in report.outcome.out and str(settings) in report.outcome.out
    assert "TO BE COMPLETED" in values(ElementTree.parse(xml).getroot(), "RawPartyFullName")
    report("CASH", "sar")  # with the template that was written
    place = 'street = "2 Quay"\ncity = "Norfolk"\nstate = "VA"\nzip = "23510"\ncountry = "us"\n'
    settings.write_text(
        INSTITUTION + "".join(f'[branches."{name}"]\n{place}' for name in ("Central", "Harbor", "Old Town"))
    )
    xml = report("CASH", "sar")["-sar.xml"]
    assert "TO BE COMPLETED" not in xml.read_text(encoding="utf-8") and str(settings) not in report.outcome.out
    assert values(ElementTree.parse(xml).getroot(), "SuspiciousActivitySubtypeID") == ["114", "807", "910"]
    settings.write_text('regulator = "Fed"')
    refused = kyc("report", "CASH", "--kind", "sar")
    assert refused.code == 2 and "regulator" in refused.err and refused.err.count("\n") == 1


def test_a_closed_case_shows_what_was_known_then_and_what_has_changed(varied, kyc, report, tmp_path):
    kyc("case", "open", "CASH", "--reason", "a tip")
    kyc("case", "close", "--outcome", "explained", "--reason", "a car was sold")
    assert "Changed since Nothing." in text_of(report("CASH", "memo")["-memo.html"])
    load(varied.graph, [payment(f"NEW{n}", None, "CASH-1", 400 + n, 9100) for n in range(3)])
    varied.graph.write("MATCH (c:Customer {id: 'CASH'}) SET c.is_pep = true")
    kyc("memory", "export", tmp_path / "work.jsonl")
    varied.graph.write("MATCH (c:Case) DETACH DELETE c")
    assert kyc("memory", "import", tmp_path / "work.jsonl").code == 0
    files = report("CASH", "case", "memo", "sar")
    for ending in (".html", "-memo.docx", "-sar.txt"):
        text = text_of(files[ending])
        assert "The total amount involved is 38,400.50 USD" in text and "a car was sold" in text
        assert "Found since, or changed: cash structuring" in text and "Flags on record: then none, now PEP" in text
        assert "3 further payments totalling 27,300.00 USD in" in text
    assert "[Not ready to file. The case was closed as explained.]" in text
    varied.graph.write("MATCH (c:Case) REMOVE c.kyc_facts")  # as release 994f6a7 left its cases
    memo = text_of(report("CASH", "memo")["-memo.html"])
    assert "were not kept, so this shows today's" in memo and "65,700.50 USD" in memo


def test_an_edited_draft_is_kept_and_can_go_into_the_xml(varied, kyc, report, tmp_path):
    kyc("case", "open", "FANIN", "--reason", "a tip")
    report("FANIN", "sar")
    kyc("tool", "create_memory", {"content": "a later note", "customer_ids": ["FANIN"]})
    files = report("FANIN", "sar")
    assert len(files) == 4  # a draft that nobody touched is simply replaced
    edited = docx.Document(files["-sar.docx"])
    edited.add_paragraph("The account was closed.")
    edited.save(files["-sar.docx"])
    report("FANIN", "sar", more=["--narrative", files["-sar.docx"]])
    narrative = "".join(values(ElementTree.parse(files["-sar.xml"]).getroot(), "ActivityNarrativeText"))
    assert narrative.startswith("Introduction") and narrative.endswith("The account was closed.")
    for number in range(2):
        files["-sar.txt"].write_text(f"edit {number}")
        kept = [text_of(path) for path in report("FANIN", "sar").values()]
    assert {"edit 0", "edit 1"} <= set(kept) and sum(text.endswith("The account was closed.") for text in kept) == 1

    longest = tmp_path / "longest.txt"
    longest.write_text("王<&" * 6666 + "é.", encoding="utf-8")
    check_xml(report("FANIN", "sar", more=["--narrative", longest])["-sar.xml"], longest.read_text(encoding="utf-8"))
    for content, cause in ((b"x" * 20_001, "20,001 characters"), (b"caf\xe9", "not UTF-8")):
        longest.write_bytes(content)
        assert cause in kyc("report", "FANIN", "--kind", "sar", "--narrative", longest).err


def test_a_narrative_that_would_be_too_long_keeps_its_ending_and_marks_each_cut(varied, kyc, report):
    kyc("case", "open", "BUSY", "--reason", "a tip")
    for number in range(12):
        kyc("tool", "create_memory", {"content": f"Call {number}: " + "talk " * 380, "customer_ids": ["BUSY"]})
    narrative = report("BUSY", "sar")["-sar.txt"].read_text(encoding="utf-8")
    assert len(narrative) <= 20_000 and "Supporting records" in narrative
    assert narrative.count("too long to fit") == narrative.count("“Call ") == 12


def test_each_citation_leads_to_its_rows_and_back(varied, kyc, report):
    kyc(stdin="/case open CASH a tip\n/investigate\n")
    page = report("CASH", "case")[".html"].read_text(encoding="utf-8")
    anchors = re.findall(r' id="([\w-]+)"', page)
    assert len(anchors) == len(set(anchors)) and set(re.findall(r'href="#([\w-]+)"', page)) <= set(anchors)
    exhibits = dict(re.findall(r'<section class="exhibit" id="item-(\d+)">(.*?)</section>', page, re.S))
    citations = re.findall(r'<a href="#item-(\d+)" id="(cite-\d+)"', page)
    assert len({number for number, _ in citations}) > 6
    assert all(f'href="#{anchor}"' in exhibits[number] for number, anchor in citations)
    behind = exhibits[re.search(r'amount involved is 38,400.50 USD[^<]*<a href="#item-(\d+)"', page)[1]]
    assert re.findall(r"([\d,.]+) USD", behind) == ["9,500.00", "9,800.50", "9,200.00", "9,900.00", "38,400.50"]
    assert re.search(r"there were 30 payments: 16 in .*, 13 out .* and 1 between the subject&#39;s own", page)


def test_owners_have_a_chart_and_a_table_that_adds_up(varied, kyc, report):
    kyc("case", "open", "FIRM", "--reason", "a tip")
    for path in (report("FIRM", "case")[".html"], report("FIRM", "edd")["-edd.docx"]):
        text = text_of(path)
        assert re.search(r"Stellan Krug \(BOSS\) person sanctioned[^%]* 56%", text)
        assert re.search(r"Aurelio Banks \(MINISTER\) person PEP[^%]* 20%", text)
        assert "with its owners 90% Unexplained 10%" in text


def overlap(one, other):
    return min(one[2], other[2]) - max(one[0], other[0]) > 1 and min(one[3], other[3]) - max(one[1], other[1]) > 1


def middle(part):
    left, top, right, bottom = part["box"]
    return complex(left + right, top + bottom) / 2


def check_legible(picture):
    parts = picture["boxes"] + picture["captions"]
    assert picture["letters"] >= 9.5 and len(picture["captions"]) == picture["arrows"]
    assert not any(overlap(one["box"], other["box"]) for one, other in combinations(parts, 2))
    for part in parts:
        assert all(part["box"][0] - 2 <= line[0] and line[2] <= part["box"][2] + 2 for line in part["lines"]), part[
            "text"
        ]


@pytest.mark.browser
def test_reports_read_on_a_desk_and_on_a_phone(varied, kyc, report, tmp_path):
    pictures = {}
    for customer in ("RING", "CASH", "FIRM", "BUSY"):
        kyc(stdin=f"/case open {customer} a tip\n/investigate\n")
        page = report(customer, "case")[".html"]
        desk, phone = (browser.measured(page, tmp_path, width) for width in (1280, 390))
        assert list(desk["terms"]) == ["Why the case exists", "What was found", "How much", "Decision"]
        assert desk["terms"]["Decision"][3] < 800 and desk["width"] <= 1280 and phone["width"] <= 390
        for picture in desk["pictures"] + phone["pictures"]:
            check_legible(picture)
        pictures[customer] = desk["pictures"]
    cash = pictures["CASH"][0]
    assert [box["text"] for box in cash["boxes"]] == ["Cash", "Dale Whitcombe CASH-1 CASH-2"]
    assert [caption["text"] for caption in cash["captions"]] == ["38,400.50 USD in 4 payments"]
    ring = pictures["RING"][0]
    assert [re.search(r"\((\d+)\) 2025-", one["text"])[1] for one in ring["captions"]] == [str(n) for n in range(1, 11)]
    assert any("Unexplained" in box["text"] for picture in pictures["FIRM"] for box in picture["boxes"])
    assert any("other parties" in box["text"] for picture in pictures["BUSY"] for box in picture["boxes"])


@pytest.mark.browser
@pytest.mark.parametrize(("paper", "width"), [("A4", 595), ("letter", 612)])
def test_a_report_prints(varied, kyc, report, tmp_path, paper, width):
    for customer in ("RING", "BUSY"):
        case = kyc("case", "open", customer, "--reason", "a tip", "--json").json["cases"][0]["id"]
        pages = browser.printed(report(customer, "case")[".html"], tmp_path, paper)
        texts = [page.get_textpage().get_text_range() for page in pages]
        for number, (page, text) in enumerate(zip(pages, texts, strict=True), 1):
            assert abs(page.get_width() - width) < 2 and case in text and f"Page {number} of {len(pages)}" in text
            assert not any(isinstance(part, browser.pypdfium2.PdfImage) for part in page.get_objects())
            assert "No. Date From To" in text or not re.search(r"^\d+ 2025-\d\d-\d\d", text, re.M)
        assert "START" in "".join(texts) or len(pages) > 10


@pytest.mark.browser
def test_a_trace_flows_one_way_and_a_ring_is_round(varied, kyc, tmp_path):
    def pictured(line):
        page = Path(kyc(stdin=f"{line}\n/graph\n").out.split()[-1])
        (picture,) = browser.measured(page, tmp_path, 1280)["pictures"]
        check_legible(picture)
        assert len(re.search("<h1>(.*)</h1>", page.read_text(encoding="utf-8"))[1]) < 40
        return picture["boxes"]

    start, *later = pictured("/trace_funds account_id=RING-1 since=2025-02-15 until=2025-02-20")
    steps = [box for number in range(5) for box in later if f"R{number}-1" in box["text"]]
    way = middle(steps[-1]) - middle(start)
    along = [((middle(box) - middle(start)) / way).real for box in (start, *steps)]
    assert start["start"] and len(steps) == 5
    assert all(before < after for before, after in pairwise(along))
    corners = [middle(box) for box in pictured("/find_customer_rings")]
    sides = [after - before for before, after in zip(corners, corners[1:] + corners[:1], strict=True)]
    assert len(corners) == 10
    assert all((after / before).imag >= 0 for before, after in zip(sides, sides[1:] + sides[:1], strict=True))
