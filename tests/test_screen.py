"""One screen for a turn, and the ways to the rest."""

import csv
import re
import textwrap

import openpyxl
import pytest

from tests.banks import load, payment


def height(out):
    return sum(len(textwrap.wrap(line, 80)) or 1 for line in out.splitlines())


@pytest.fixture
def busy(empty):
    references = {0: "=1+1", 1: "007"}
    payments = [payment(f"T{n:03}", "A1", f"X{n}", n / 10, f"{n}.50", reference=references.get(n)) for n in range(130)]
    load(empty.graph, payments, [{"id": "C1", "name": "Maria Lopez"}], [("C1", "A1")])
    return empty


def test_ordinary_turns_fit_one_screen_and_open_with_the_answer(demo, kyc, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    openings = {
        "Show me five watchlisted customers in rings": "Found ",
        "Do any of them share an address?": "Of 5 customers",
        "Work up the one with the shared address": "",
        "List the bank's payments over 5k in March": "",
        "Statement of CUST_00001": "",
        "/investigate CUST_00001": "",
    }
    for question, opening in openings.items():
        out = kyc("ask", "-c", question).out
        reading, answer, *_ = out.splitlines()
        assert height(out) <= 38, out
        assert question.startswith("/") or (reading.startswith("Read as: ") and answer.startswith(opening)), out


def test_an_investigation_opens_with_its_conclusion_and_gives_no_false_comfort(demo, kyc, truth):
    member = next(plant for plant in truth if plant["kind"] == "ring" and plant["customer_ids"])["customer_ids"][0]
    turn = kyc("ask", f"/investigate {member}", "--json").json
    assert turn["answer"].startswith("Proposed outcome for ")
    assert re.search(r" gives concern on \d+ points?, and \d+ points are unknown", turn["answer"])
    against = turn["answer"].partition("What speaks against:")[2].partition("What is unknown:")[0]
    assert "flag" not in against and "screening" not in against and "no real screening" in turn["answer"]
    names = [call["name"] for call in turn["tool_calls"]]
    assert "query_records" in names and "detect_patterns" in names


def test_more_pages_through_every_row_once(busy, kyc):
    pages = [kyc("ask", "List the payments of C1").out]
    while "no more" not in pages[-1] and len(pages) < 20:
        pages.append(kyc("ask", "-c", "/more").out)
    assert re.findall(r"(?m)^T\d{3}", "".join(pages)) == [f"T{n:03}" for n in range(130)]
    assert max(map(height, pages)) <= 38


def test_an_export_is_whole_and_keeps_text_as_text(busy, kyc, tmp_path):
    kyc("ask", "List the payments of C1")
    for name in ("rows.csv", "rows.xlsx"):
        assert "Wrote 130 rows" in kyc("ask", "-c", f"/export {tmp_path / name}").out
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 130 and (rows[0]["reference"], rows[0]["amount"], rows[0]["payer_name"]) == (
        "'=1+1",
        "0.5",
        "Maria Lopez",
    )
    header, *cells = openpyxl.load_workbook(tmp_path / "rows.xlsx").worksheets[0].iter_rows()
    column = {cell.value: place for place, cell in enumerate(header)}
    assert [(row[column["reference"]].value, row[column["reference"]].data_type) for row in cells[:2]] == [
        ("=1+1", "s"),
        ("007", "s"),
    ]
    assert sum(row[column["amount"]].value for row in cells) == sum(n + 0.5 for n in range(130))
    assert "exists already" in kyc("ask", "-c", f"/export {tmp_path / 'rows.csv'}").out
    assert '"export"' in "".join(path.read_text() for path in busy.folder.home.rglob("audit*") if path.is_file())


def test_statements_cover_a_result_and_what_it_lacks(busy, kyc):
    kyc("ask", "List the payments of C1")
    first = kyc("tool", "read_evidence").json
    assert [one["number"] for one in first["statements"][:2]] == ["1.1", "1.2"] and first["total"] == 102
    assert "Listed: 100 of 130" in first["statements"][1]["text"] and first["pages"] == 5
    (found,) = kyc("tool", "read_evidence", {"contains": "T042"}).json["statements"]
    assert kyc("tool", "read_evidence", {"statements": [found["number"]]}).json["statements"] == [found]
    assert kyc("tool", "read_evidence", {"evidence": 2}).code == 1
