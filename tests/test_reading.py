"""Questions in plain words, held to figures that can be worked out from the small bank by eye."""

import json
import re

import pytest

from benchmarks.answers import KINDS, SETS, labels_of
from kyc.agent.reading.reader import Reader
from kyc.tools import all_tools
from tests.banks import load

ANSWERS = {
    "How much did C1 receive?": "12,050.25 USD in 2 transactions received by Maria Lopez",
    "How much has C1 sent in total?": "640.10 EUR and 12,480.50 USD in 2 transactions sent by Maria Lopez",
    "Total cash in for C1": "300.00 USD in 1 transaction received by",
    "Total cash in 2025 for C1": "300.00 USD in 1 transaction of Maria",
    "How much did Maria Lopez pay Jörg Müller?": "12,480.50 USD in 1 transaction sent by Maria",
    "How much did Jörg Müller pay Maria Lopez?": "None: 0 transactions sent by Jörg",
    "How much was muller paid?": "12,480.50 USD in 1 transaction received by Jörg",
    "How much did Maria receive from C3?": "11,750.25 USD in 1 transaction received by Maria",
    "How many txns did C1 make or receive?": "5 transactions of Maria",
    "C1 credits excluding cash, total": "11,750.25 USD",
    "number of payments between 10k and 12k": "2 transactions of 10,000 to 12,000",
    "how many transactions between 4 and 7 March": "3 transactions from 2025-03-04 to 2025-03-07",
    "top 2 USD transactions": "The 2 largest of 6 transactions in USD: T1 of",
    "who paid Dana O'Neill?": "1 counterparty in transactions received by Dana O'Neill (C3), by total: Jörg Müller",
    "who did Dana O'Neill pay?": "1 counterparty in transactions sent by Dana O'Neill (C3), by total: Maria Lopez",
    "Which customers have no account?": "2 customers with no accounts: Sam Brown (C4) and",
    "how many PEPs are not on the watchlist": "None: 0 customers flagged PEP, not on the watchlist",
    "Is Jörg Müller on the watchlist?": "No: Jörg Müller (C2) is not among the customers on the watchlist",
    "who has the most accounts": "Maria Lopez (C1, watchlisted, PEP): 2 accounts",
    "who lives at 9 Mill Ln": "2 customers with addresses",
    "who received more, C2 or C3?": "Higher: Jörg Müller (C2), by 480.50 USD",
    "what share of C1's inflows is cash?": "2.49% by value (300.00 USD of 12,050.25 USD) and 50.00% by number",
    "total debits to A2": "12,000.00 USD in 1 transaction sent by",
    "how many payments were under 100 or over 12,000": "3 transactions",
    "How much did C1 pull in by cash?": "300.00 USD in 1 transaction received by",
    "Audit wants this by noon. How many customers are in Germany?": "1 customer in DE",
}


def test_the_answer_opens_with_what_was_asked_for(bank, kyc, tmp_path):
    script = tmp_path / "script.yaml"
    script.write_text(json.dumps([{"question": question, "new_conversation": True} for question in ANSWERS]))
    turns = kyc("replay", script, "--json").lines
    expected = {question: opening.replace(" and", "") for question, opening in ANSWERS.items()}
    given = {turn["question"]: turn["answer"].replace(" and", "").replace("; ", " ") for turn in turns}
    assert {question: given[question][: len(opening)] for question, opening in expected.items()} == expected
    assert all(turn["reading"] for turn in turns)


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("How much did C1 receive from casinos?", "“casinos”"),
        ("How many declined payments did C1 have?", "whether a payment failed"),
        ("How much will C1 send next month?", "a forecast"),
        ("What is the balance of A1?", "balances"),
        ("How much money does C1 have?", "no balances"),
        ("Which customers only use cash?", "“only”"),
        ("Total wires of C1", "no transaction has the channel “wires”"),
        ("Payments of C1 on 03/04/2025", "the day from the month"),
        ("Payments of C1 on 31 February", "doesn't exist"),
        ("Payments of C1 just under 10k", "how near"),
        ("C1's transactions excluding cash deposits", "can't leave out"),
        ("How much did he send?", "Which customer"),
        ("How much did Imogen Lopez send?", "no customer or account 'Imogen Lopez'"),
    ],
)
def test_what_cant_be_placed_is_named_and_nothing_is_answered(bank, converse, question, named):
    (turn,) = converse(question)
    assert named in turn["answer"] and all("error" in call["result"] for call in turn["tool_calls"])


def test_an_offered_reading_runs_by_its_number(bank, converse):
    _, asked, picked, _, told = converse(
        "Who is C2?", "When was Sam Brown born?", "2", "date of birth of Sam Brown", "the one born in 1990"
    )
    assert "1. Sam Brown (C4, born 1990-01-01)" in asked["answer"] and asked["tool_calls"] == []
    assert "1961-06-30" in picked["answer"] and "(C4), date of birth 1990-01-01" in told["answer"]


def test_a_follow_up_edits_the_last_query(bank, converse):
    expected = {
        "How much did C1 receive in March?": "12,050.25 USD",
        "only cash": "300.00 USD",
        "and in April?": "None: 0 transactions received by Maria Lopez (C1, watchlisted, PEP), by cash, in April 2025",
        "How much did C1 pay C2?": "12,480.50 USD",
        "and the other way round?": "None: 0 transactions received by Maria",
        "total sent by C2": "12,000.00 USD",
        "same for Dana": "11,750.25 USD",
        "who to?": "1 counterparty",
        "list the customers with an account": "4 customers",
        "how much did the second one receive?": "12,480.50 USD",
        "how many transactions does he have?": "2 transactions of Jörg",
    }
    turns = converse(*expected)
    assert [turn["answer"][: len(opening)] for turn, opening in zip(turns, expected.values(), strict=True)] == list(
        expected.values()
    )


def test_a_follow_up_to_a_declined_question_is_not_run_on_the_whole_bank(bank, converse):
    assert converse("Total blorps of C1", "only cash")[1]["tool_calls"] == []


def test_a_relative_date_says_what_it_counts_from(bank, converse):
    (turn,) = converse("How many transactions were there last week?")
    assert "“last week” counts from 2025-03-24" in turn["reading"] and turn["answer"].startswith("3 transactions")


def test_a_column_of_the_banks_own_is_understood(bank, converse):
    load(bank.graph, customers=[{"id": "C2", "risk_rating": "high"}, {"id": "C3", "risk_rating": "low"}])
    (turn,) = converse("Which customers are high risk?")
    assert turn["answer"].startswith("1 customer with the risk rating high: Jörg Müller")
    assert "Left out: 4 customers for which what was asked about is not recorded." in turn["answer"]


def test_each_tools_examples_are_read_as_that_tool_or_a_query(bank):
    reader = Reader(all_tools(), bank)
    ids = {"CUST_00001": "C1", "CUST_00002": "C2", "ACCT_00001": "A1", "ACCT_00002": "A2", "TXN_000001": "T1"}
    misread = {}
    for name, tool in all_tools().items():
        for example in tool.examples if tool.writes == "nothing" and name not in ("read_evidence", "calculate") else ():
            question = re.sub(r"(?:CUST|ACCT|TXN)_\d+", lambda match: ids[match[0]], example)
            plan = reader.plan(question, [])
            is_asked_back = plan.reply and plan.reply.startswith("Which ")
            is_asked_back = is_asked_back and (" she " in question or not re.search(r"\b[CAT]\d", question))
            is_read = plan.calls and plan.tool in (name, "query_records", "get_customer_and_accounts")
            if not (is_read or is_asked_back or "COMP_" in example or name == "generate_cypher"):
                misread[question] = plan.reply or plan.tool
    assert misread == {}


def test_a_set_that_the_reader_was_tuned_on_keeps_its_score(empty, kyc, tmp_path):
    for kind in KINDS:
        assert kyc("import", kind, SETS / "c" / "bank" / f"{kind}.csv").code == 0
    (tmp_path / "set.yaml").write_text(json.dumps(labels_of("c")[::2]))
    (totals,) = kyc("eval", tmp_path / "set.yaml", "--json").json["totals"]
    assert totals["right_answer"] >= 0.93 * totals["questions"] and totals["wrong_answer"] <= 0.03 * totals["questions"]


def test_a_word_that_only_looks_like_one_of_ours_is_asked_about(bank, kyc, tmp_path):
    questions = [
        "How much VAT did C1 send?",
        "How much did C1 receive from retirees?",
        "Show the payments of C1 held for review",
        "How many times did C1 log in during March?",
        "How much has C1 taken out in notes and coins?",
    ]
    script = tmp_path / "script.yaml"
    script.write_text(json.dumps([{"question": question, "new_conversation": True} for question in questions]))
    assert [turn["question"] for turn in kyc("replay", script, "--json").lines if turn["tool_calls"]] == []
