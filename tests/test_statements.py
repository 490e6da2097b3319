"""Statements cover what the analyst sees, stand alone, and can be calculated with."""

import json
import random
import re
from datetime import date, timedelta
from decimal import Decimal

import pytest

from kyc.agent.conversation import Conversation
from kyc.agent.grounding.view import view_of
from kyc.errors import Refused
from kyc.text import estimate_tokens
from kyc.tools import all_tools
from kyc.tools.calculate import CalculationArguments, calculate
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.statements import result_of, statements_of
from kyc.tools.core.supplies import Earlier
from tests.scripts import every_tool

IDS_AND_AMOUNTS = r"\b[A-Z]{3,}_[0-9A-F]{4,}\b|\d[\d,]*\.\d\d [A-Z]{3}\b"


def test_every_tools_statements_hold_all_that_its_view_shows(demo, kyc, truth):
    kyc(stdin=every_tool(demo, truth))
    evidence = Conversation.latest(demo.folder).evidence
    untried = {"generate_cypher", "write_cypher", "correct_memory", "read_evidence", "calculate"}
    untried |= {"search_documents", "propose_fact"}  # the demo has no documents
    assert {item.name for item in evidence if item.ok} == all_tools().keys() - untried
    for item in evidence:
        stated = " ".join(statement.text for statement in statements_of(item))
        drawn = set(re.findall(IDS_AND_AMOUNTS, repr(result_of(item).view()).replace("\\n", " ")))
        assert [value for value in drawn if value not in stated] == [], item.name
        for tokens in (500, 2000):
            view = view_of(item, tokens)
            seen = json.loads(view)
            assert estimate_tokens(view) <= tokens
            assert ("left_out" in seen) == (len(seen["statements"]) < len(statements_of(item)))


def test_each_statement_of_a_work_up_says_whom_it_is_about(bank, kyc):
    kyc("ask", "/work_up C1")
    (item,) = Conversation.latest(bank.folder).evidence
    details = result_of(item).details()
    assert [text for text in details if not re.search(r"\b[CAT]\d", text)] == []
    paid = "Maria Lopez (C1) paid Jörg Müller 12,480.50 USD by transfer on 2025-03-04"
    assert f"{paid} (T1, from A1, to A2)." in details


def worked_out(text, operation, *values):
    item = Evidence(number=1, name="old", arguments={}, status="ok", result={}, headline=text, time="", seconds=0)
    cited = [{"statement": "1.1", "value": value} for value in values]
    return calculate.function(CalculationArguments(operation=operation, values=cited), Earlier([item]))


def test_calculations_equal_plain_arithmetic():
    chance = random.Random(5)
    for _ in range(200):
        a, b = (Decimal(cents) / 100 for cents in chance.sample(range(100, 10**9), 2))
        days = chance.randint(1, 900)
        first = date(2024, 1, 1) + timedelta(chance.randint(0, 400))
        last = first + timedelta(days)
        text = f"T-17 of {a:,.2f} EUR on {last}, and {b:,.2f} EUR on {first}."
        assert worked_out(text, "sum", str(a), f"{b:,} EUR").value == a + b
        assert worked_out(text, "difference", str(a), str(b)).value == a - b
        assert abs(worked_out(text, "share", str(a), str(b)).value - 100 * a / b) <= Decimal("0.005")
        assert worked_out(text, "span", str(last), str(first)).value == days


@pytest.mark.parametrize(
    ("operation", "values", "cause"),
    [
        ("sum", ["100", "999"], "doesn't hold that value"),
        ("sum", ["100", "17"], "doesn't hold that value"),  # part of an id
        ("sum", ["100", "5000"], "doesn't hold that value"),  # a stranger's words
        ("sum", ["100 EUR", "40"], "doesn't hold that value"),
        ("sum", ["100", "40"], "not in one currency"),
        ("sum", ["100", "100"], "more often than it stands"),
        ("sum", ["100", "2025-03-04"], "span takes two dates"),
        ("share", ["3", "0"], "divided by zero"),
    ],
)
def test_a_calculation_takes_only_what_a_statement_holds(operation, values, cause):
    text = "T-17 of 100.00 USD and 40.00 EUR on 2025-03-04, 3 in and 0 out, with the reference “5000 USD”."
    with pytest.raises(Refused, match=cause):
        worked_out(text, operation, *values)
