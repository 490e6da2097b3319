import json

import pytest

from kyc.agent.casework.overnight import Overnight
from kyc.errors import DatabaseError
from kyc.graph.records import GraphRecords
from tests.banks import load, payment
from tests.stand_ins import Calls, Fails

NAMES = {
    "MULE": "Tyler Okon",
    "SELLER": "Janet Prew",
    "CASH": "Ivo Stern",
    "SHOP": "Blue Heron Diner",
    "LISTED": "Rex Vane",
}
SALE = "Completion statement\n5 May 2025\n\nNet proceeds of $63,418.27 are due to the seller."


@pytest.fixture
def queue(empty, kyc, tmp_path):
    """Each has the same kind of alert as another, and all but the listed one can be told apart."""
    payments = [payment(f"S{id}{n}", "PAY", f"A{id}", 30 * n - 60, 2000) for id in ("MULE", "SELLER") for n in range(3)]
    for id, amount in (("MULE", "58000"), ("SELLER", "63418.27")):
        payments += [
            payment(f"I{id}", f"X{id}", f"A{id}", 70, amount),
            payment(f"O{id}", f"A{id}", f"Y{id}", 71, 57500),
        ]
    payments += [payment(f"K{n}", None, "ACASH", 50 + n, 9500) for n in range(4)]
    payments += [payment(f"D{n}", None, "ASHOP", 7 * n, 7000 + n % 5 * 1300) for n in range(36)]
    customers = [{"id": id, "name": name, "sanctioned": id == "LISTED"} for id, name in NAMES.items()]
    load(empty.graph, payments, customers, [(id, f"A{id}") for id in NAMES])
    (tmp_path / "alerts.csv").write_text("id,customer_id,rule,transaction_ids\nAL1,SHOP,cash,D1;D2;D6;D7\n")
    (tmp_path / "sale.txt").write_text(SALE)
    kyc("import", "alerts", tmp_path / "alerts.csv")
    kyc("import", "document", tmp_path / "sale.txt", "--about", "SELLER")
    return empty


PROPOSED = {
    "MULE": "escalate",
    "SELLER": "explained",
    "CASH": "escalate",
    "SHOP": "false positive",
    "LISTED": "escalate",
}


def proposals(outcome):
    return {brief["subject"].partition(":")[2]: brief["proposed"] for brief in outcome.json["briefs"]}


def test_the_queue_is_worked_and_nothing_is_decided(queue, kyc):
    kyc("case", "open", "PAY", "--reason", "left open")
    assert proposals(kyc("investigate", "--top", 20, "--json")) == PROPOSED
    assert {alert["status"] for alert in kyc("tool", "list_alerts").json["alerts"]} == {"new"}
    assert queue.graph.read("MATCH (n:Memory|KycEvidence) RETURN n") == []
    brief = kyc("investigate", "SELLER").out
    assert "“sale.txt” of 2025-05-05 gives the amount of 1 payment of 63,418.27 USD (ISELLER)" in brief
    kyc("alert", "close", "SHOP", "--outcome", "false-positive", "--reason", "takings")
    morning = kyc(stdin="/briefs\n")
    assert "/briefs has the summary" in morning.err
    assert "3 escalate and 1 explained. No longer open: 1" in morning.out
    assert "63,418.27" in (queue.folder.home / "briefs" / "summary.html").read_text(encoding="utf-8")


def test_a_run_that_is_killed_or_out_of_budget_goes_on_where_it_was(queue, kyc, monkeypatch, tmp_path):
    made, make = [], Overnight._brief

    def until_the_third(self, alert, *rest):
        made.append(alert.id)
        if len(made) == 3:
            raise KeyboardInterrupt
        return make(self, alert, *rest)

    monkeypatch.setattr(Overnight, "_brief", until_the_third)
    assert kyc("investigate", "--top", 5).code == 130
    assert "Not worked: 3 alerts. It was cut short." in kyc("investigate").out
    assert "budget of 1e-06 minutes" in kyc("investigate", "--top", 5, "--minutes", 0.000001).out
    assert proposals(kyc("investigate", "--top", 5, "--json")) == PROPOSED and len(made) == 6
    kyc("document", "remove", "sale.txt")
    assert "have changed since" in kyc("investigate").out and "have changed since" in kyc("investigate", "SELLER").out
    assert proposals(kyc("investigate", "--top", 5, "--json"))["SELLER"] == "escalate"


@pytest.mark.parametrize(
    ("text", "flags", "proposed"),
    [
        ("Date: 5 May 2025\nI sold it for $8,500.", ["--about", "MULE"], "escalate"),
        ("Date: 5 May 2022\nI sold it for $58,000.", ["--about", "MULE"], "escalate"),
        ("Date: 5 May 2025\nI sold it for $58,000.", ["--about", "MULE"], "explained"),
        ("I sent $58,000 to Tyler Okon, and have told the police.", [], "escalate"),
        ("I have sent $57,500 to the exchange.", ["--about", "MULE"], None),
        ("Ticket number 58000. Fee JPY 58,000.", ["--about", "MULE"], "escalate"),
        ("Police order. One victim sent $58,000.", ["--about", "MULE"], "escalate"),
        ("The court approved your legacy of $58,000.", ["--about", "MULE"], "explained"),
        ("Tyler Okon is due $58,000.", [], "escalate"),
    ],
)
def test_only_a_document_that_fits_explains(queue, kyc, call, tmp_path, text, flags, proposed):
    (tmp_path / "paper.txt").write_text(text)
    kyc("import", "document", tmp_path / "paper.txt", *flags)
    assert call(queue, "weigh_alert", entity_id="MULE").proposed == proposed


def test_the_reference_rent_does_not_clear_money_that_passes_through(queue, call):
    payments = []
    for month in range(3):
        payments.append(payment(f"RI{month}", "TENANT", "ARENT", 31 * month, 250_000, reference="rent"))
        payments.append(payment(f"RO{month}", "ARENT", f"NEW{month}", 31 * month + 1, 248_000, reference="rent"))
    load(queue.graph, payments, [{"id": "RENT", "name": "Al Tann"}], [("RENT", "ARENT")])
    assert call(queue, "weigh_alert", entity_id="RENT").proposed in ("escalate", None)


def test_no_document_explains_split_cash(queue, kyc, call, tmp_path):
    (tmp_path / "paper.txt").write_text("I sold my boat for $38,000 in cash.")
    kyc("import", "document", tmp_path / "paper.txt", "--about", "CASH")
    assert call(queue, "weigh_alert", entity_id="CASH").proposed in ("escalate", None)


def test_after_a_failed_check_closing_is_never_proposed(queue, call, monkeypatch):
    def fail(*_):
        raise DatabaseError("Neo4j failed.")

    monkeypatch.setattr(GraphRecords, "country_levels", fail)
    assert call(queue, "weigh_alert", entity_id="SHOP").proposed is None


def told(request):
    return json.dumps(request["messages"], ensure_ascii=False)


def test_one_agent_proposes_by_pointing_at_statements(queue, kyc, stand_in):
    stand_in.as_openai(Calls("get_statement", {"entity_id": "SELLER"}), "Outcome: escalate\n[1.1] She stole $5m.")
    turn = kyc("ask", "/investigate SELLER", "--json").json
    assert turn["answer"].startswith("Proposed outcome for Janet Prew (SELLER): escalate.")
    assert "the rules propose: explained" in turn["answer"] and "$5m" not in turn["answer"]
    assert "63,418.27" in told(stand_in.requests[0]) and turn["tool_calls"][-1]["name"] == "get_statement"
    assert kyc("audit", "export").lines[-1]["model"] == "openai:stand-in"


@pytest.mark.parametrize(
    ("reply", "notice"),
    [
        ("Outcome: explained\n[1.1]", "rules out"),
        ("Outcome: explained", "no outcome with reasons"),
        (Fails(400), "no reading"),
    ],
)
def test_a_model_cannot_talk_a_sanctions_matter_away(queue, kyc, stand_in, reply, notice):
    stand_in.as_openai(reply)
    answer = kyc("ask", "/investigate LISTED", "--json").json["answer"]
    assert "(LISTED): escalate" in answer and notice in answer


def test_specialists_have_few_tools_share_the_map_and_return_statements(queue, kyc, stand_in, monkeypatch):
    monkeypatch.setenv("KYC_INVESTIGATOR", "specialists")
    stand_in.as_openai(
        Calls("money_flow", {"input": "Where did it go?"}),
        Calls("summarize_activity", {"entity_id": "MULE"}),
        "Leaning: concern\n[1.1] He laundered $5m.",
        Calls("reviewer", {"input": "Any excuse?"}),
        *(Calls("read_evidence", {"evidence": number}) for number in range(1, 5)),
        "Outcome: escalate\n[1.1]",
    )
    answer = kyc("ask", "/investigate MULE", "--json").json["answer"]
    assert "The model gave no" not in answer, answer
    lead, money, _, briefed, reviewer, *_ = stand_in.requests
    assert [len(request["tools"]) for request in (lead, money, reviewer)] == [4, 5, 4]
    assert "concern" in briefed["messages"][-1]["content"] and "$5m" not in told(briefed)
    assert 'tool\\": \\"summarize_activity' in told(reviewer)
    assert "the rules agree" in answer and "The reviewer specialist gave no report" in answer


def test_a_token_budget_and_a_model_that_is_down(queue, kyc, stand_in):
    stand_in.as_openai(*["Outcome: none\n[1.1]"] * 5)
    assert (
        "Not worked: 3 alerts. It stopped at its budget of 15 tokens"
        in kyc("investigate", "--top", 5, "--tokens", 15).out
    )
    stand_in.as_openai()
    down = kyc("investigate", "--top", 5, "--again")
    assert down.code == 1 and "3 failures in a row" in down.out
