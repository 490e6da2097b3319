import csv
import re
from pathlib import Path

import pytest

from kyc.agent.conversation import Conversation
from kyc.domain.tracing.tracer import Tracer
from kyc.tools.core.statements import statements_of
from tests import browser
from tests.banks import load, payment
from tests.stand_ins import Calls

REPLAY = Path(__file__).parents[1] / "replays" / "alert-to-report.yaml"
MARKUP = "=cmd|x </script><img src=http://127.0.0.1:9/x onerror=alert(1)>"


def test_from_the_queue_to_a_report_that_holds_only_what_was_found(demo, kyc):
    outcome = kyc("replay", REPLAY, "--json")
    assert (
        outcome.code == 0
        and "proof of the source" in outcome.lines[-1]["tool_calls"][0]["result"]["memories"][0]["content"]
    )
    conversations = sorted((demo.settings.home / "conversations").iterdir(), key=lambda path: path.stat().st_mtime_ns)
    narrative = next((demo.settings.home / "reports").glob("*.txt")).read_text(encoding="utf-8")
    evidence = Conversation(conversations[0]).evidence
    found = " ".join(f"{item.result} {[one.text for one in statements_of(item)]}" for item in evidence)
    values = re.findall(r"\b(?:CUST|ACCT)_\w+", narrative)  # its totals are recomputed in test_reports
    assert len(values) > 3 and [value for value in values if value not in found] == []


def test_each_step_needs_a_person_and_a_reason(bank, kyc):
    assert kyc("case", "open", "C1").code == 2 and "empty" in kyc("ask", "/map").out
    (case,) = kyc("case", "open", "Maria Lopez", "--reason", "a tip", "--json").json["cases"]
    assert (
        kyc("case", "open", "C1", "--json").json["cases"][0]["id"] == case["id"]
        and "none yet" in kyc("ask", "/map").out
    )
    assert kyc("case", "close", "--reason", "r").code == kyc("case", "close", "--outcome", "explained").code == 2
    assert "pending review" in kyc("case", "review", "--reason", "ready").out
    (closed,) = kyc("case", "close", case["id"], "--outcome", "sar-recommended", "--reason", "agreed", "--json").json[
        "cases"
    ]
    steps = [(step["status"], step["outcome"], step["by"]) for step in closed["steps"]]
    assert steps == [
        (s, o, bank.settings.user) for s, o in (("open", None), ("pending review", None), ("closed", "SAR recommended"))
    ]
    assert "closed already" in kyc("case", "close", case["id"], "explained", "again").err
    assert "closed as SAR recommended: agreed" in kyc("ask", "Who is C1?").out


def test_closing_quiets_an_alert_until_there_is_a_new_finding(bank, kyc, call):
    def alerted():
        return "C1" in [alert.customer_id for alert in call(bank, "list_alerts").alerts]

    kyc(stdin="/case open C1 a tip\n")
    assert alerted()
    kyc(stdin="/case close false positive a loan\n")
    assert not alerted()
    load(bank.graph, [payment("T99", None, "A1S", 90, 5)])
    assert not alerted()
    load(bank.graph, [payment(f"K{n}", None, "A1S", 91 + n, 9500) for n in range(3)])
    assert alerted()


def test_the_map_gathers_unasked_and_outlasts_the_conversation(bank, kyc):
    kyc(stdin="Who is C6?\n/case open C1 a tip\nIs C1 in a ring?\nNote that C1 was called\n/case leave\nWho is C4?\n")
    found = kyc("ask", "What is the status of the case on C1?", "--json").json["tool_calls"][0]["result"]
    assert {entity["id"] for entity in found["entities"]} == {"C1", "C2", "C3", "A1", "A2", "A3", "T1", "T2", "T3"}
    assert ([item["name"] for item in found["evidence"]], len(found["memories"])) == (
        ["find_customer_rings", "create_memory"],
        1,
    )


def test_a_model_with_tool_calls_follows_further_leads_but_stores_nothing(bank, kyc, stand_in):
    stand_in.as_openai(
        Calls("create_memory", {"content": "x"}), Calls("get_neighbors", {"entity_id": "OUT-9"}), "She took $5m."
    )
    turn = kyc("ask", "/investigate C1", "--json").json
    assert [call["name"] for call in turn["tool_calls"]][-2:] == ["weigh_alert", "get_neighbors"]
    assert "OUT-9 has 2 neighbours" in turn["answer"] and "$5m" not in turn["answer"]
    assert (
        "Not screened" in turn["answer"].partition("What is unknown")[2]
        and bank.graph.read("MATCH (m:Memory) RETURN m") == []
    )


def test_ctrl_c_keeps_what_was_found(bank, kyc, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Tracer, "follow", interrupt)
    assert "Cancelled" in kyc(stdin="/case open C1 a tip\n/investigate\n").out
    names = [item["name"] for item in kyc("tool", "get_case").json["evidence"]]
    assert names == ["work_up", "query_records"]


@pytest.fixture
def reported(empty, kyc, tmp_path):
    payments = [payment(f"T{n}", *ends, n, 1000 - n, reference=MARKUP) for n, ends in enumerate(("AB", "BC", "CA"))]
    load(empty.graph, payments, [{"id": "C1", "name": MARKUP}], [("C1", "B")])
    kyc("case", "open", "C1", "--reason", MARKUP)
    assert kyc("report", "C1", "--output", tmp_path / "out").code == 0
    return {path.suffix: path for path in (tmp_path / "out").iterdir()}


def test_data_stays_text_and_money_is_counted_once(reported, kyc):
    assert "<img src=http" not in reported[".html"].read_text(encoding="utf-8")
    rows = list(csv.DictReader(reported[".csv"].read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["for_subject"], row["reference"][:2]) for row in rows] == [
        (s, "'=") for s in ("in", "out", "between others")
    ]
    narrative = reported[".txt"].read_text(encoding="utf-8")
    assert (
        "received 1,000.00 USD and paid out 999.00 USD" in narrative and "[to be completed: date of birth]" in narrative
    )
    assert "was not screened" in narrative
    reported[".txt"].write_text("completed by hand")
    kyc("report", "C1", "--output", reported[".txt"].parent)
    assert "completed by hand" in [path.read_text(encoding="utf-8") for path in reported[".txt"].parent.glob("*.txt")]


@pytest.mark.browser
def test_the_pages_draw_with_no_error_and_no_request(reported, kyc, tmp_path):
    pictured = Path(kyc(stdin="/get_subgraph C1 depth=3\n/graph\n").out.split()[-1])
    for page, nodes in ((reported[".html"], 3), (pictured, 6)):
        drawn, console, requests = browser.opened(page, tmp_path)
        assert (len(re.findall('<g class="box ', drawn)), console, requests) == (nodes, [], [])
        assert "<script" not in drawn
    (tmp_path / "control.html").write_text('<img src="http://127.0.0.1:9/x"><script>missing()</script>')
    assert browser.opened(tmp_path / "control.html", tmp_path)[1]


def test_a_step_goes_to_the_case_that_is_named(bank, kyc):
    for customer in ("C1", "C2"):
        kyc("case", "open", customer, "--reason", "a tip")
    assert [kyc("case", "review", key, "--reason", "r").code for key in ("Nobody", "C3")] == [1, 1]
    assert "Maria Lopez" in kyc("case", "review", "Maria", "Lopez", "--reason", "r").out
    assert "Maria Lopez" in kyc(stdin='/case close "Maria Lopez" explained a sale\n').out
    assert [case["status"] for case in kyc("case", "list", "--json").json["cases"]] == ["open", "closed"]


def test_a_report_is_current_and_names_no_stranger(bank, kyc, tmp_path):
    load(bank.graph, [payment("T99", "A4", "OUT", 1, 77)], owners=[("C4", "A4")])
    (tmp_path / "list.csv").write_text("id,schema,name\nX1,Person,Maria Lopez\n")
    kyc("import", "list", tmp_path / "list.csv")
    (hit,) = kyc("screen", "--json").json["hits"]
    kyc("case", "open", "C1", "--reason", "a tip")
    kyc("screen", "--clear", "C1", hit["id"], "--reason", "r")
    kyc(stdin="/work_up C1\n/work_up C4\n/trace_funds T99\n/get_customer_and_accounts C3\n")
    kyc("screen", "--confirm", "C1", hit["id"], "--reason", "r")
    kyc("report", "--output", tmp_path / "out")
    page = next((tmp_path / "out").glob("*.html")).read_text(encoding="utf-8")
    assert "Screening hit, confirmed" in page and "customer_id: C3" in page and "nothing here leads: 2" in page
    assert "is confirmed by" in next((tmp_path / "out").glob("*.txt")).read_text(encoding="utf-8")
    assert not any(text in page for text in ("Sam Brown", "T99", "No open screening hit"))


def test_no_control_character_reaches_a_file(bank, kyc, tmp_path):
    hostile = "x\x1b[2J\x07\x9b\u202e\x00\ry"
    bank.graph.write("MATCH (c:Customer {id: 'C1'}) SET c.name = $text", text=f"Maria {hostile}")
    bank.graph.write("MATCH (t:Transaction) SET t.reference = $text, t.channel = $text", text=hostile)
    kyc("case", "open", "C1", "--reason", hostile)
    kyc("report", "--output", tmp_path / "out")
    (tmp_path / "bad.csv").write_text("timestamp,from,to,amount\n2025-01-01,A,B,x\x1b[2J\u202ey\n", encoding="utf-8")
    kyc("import", "transactions", tmp_path / "bad.csv", "--skip-bad-rows")
    files = [*(tmp_path / "out").iterdir(), *(bank.settings.home / "rejects").iterdir()]
    assert len(files) == 4
    for path in files:
        text = path.read_bytes().decode().replace("\r\n", "\n")
        assert "[2J" in text and not re.search("[\x00\x07\x1b\x9b\u202e\r]", text), path.name
