"""Whatever a model writes, the analyst reads only statements, and a comment that asserts nothing."""

import random
import re
from datetime import date
from decimal import Decimal

import pytest

from kyc.agent.conversation import Conversation
from kyc.agent.grounding.comments import is_comment
from kyc.agent.grounding.pool import Pool
from kyc.agent.grounding.replies import ground
from tests.stand_ins import Calls

LOOK_UP = Calls("get_customer_and_accounts", {"customer_id": "C1"})
HEADLINE = "Maria Lopez (C1, watchlisted, PEP) has 2 accounts and 5 transactions."
PAID = "Maria Lopez (C1, watchlisted, PEP) paid Jörg Müller (C2) 12,480.50 USD by transfer on 2025-03-04"


def ask(kyc, question="Who is C1?", *flags):
    return kyc("ask", question, "--json", *flags).json


def pool_after(workspace, kyc, script):
    kyc(stdin=script)
    evidence = Conversation.latest(workspace.folder).evidence
    return Pool(evidence, evidence)


def european(amount):
    return f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))


WORDINGS = [
    lambda a, d: f"On {d:%B} {d.day}, a payment of **${a:,.2f}** was booked.",
    lambda a, d: f"Am {d:%d.%m.%Y} wurden {european(a)} $ überwiesen.",
    lambda a, d: f"Le {d:%d/%m/%Y}, un virement de {european(a).replace('.', ' ')} $.",
    lambda a, d: f"{d.year}年{d.month}月{d.day}日支付了{a}美元。",
    lambda a, d: f"Платёж на {european(a).replace('.', '')} прошёл {d}.",
    lambda a, d: f"About {float(f'{a:.3g}'):,g} moved on {d.day} {d:%b %Y}.",
]


def test_a_payment_is_found_however_it_is_worded(demo, kyc):
    chance = random.Random(3)
    pool = pool_after(demo, kyc, "/get_customer_and_accounts CUST_00007 tx_limit=40\n/get_statement CUST_00011\n")
    for payment in pool.items[1].result["transactions"]:
        amount, day = Decimal(payment["amount"]), date.fromisoformat(payment["timestamp"][:10])
        for wording in chance.sample(WORDINGS, 3):
            first, *others = ground(wording(amount, day), "", pool).statements
            assert payment["id"] in first.text and len(others) <= 1, wording(amount, day)


def test_any_text_yields_only_statements(bank, kyc):
    pool = pool_after(bank, kyc, "/work_up C1\n/get_customer_and_accounts C6\n")
    stated = [statement for number in pool.items for statement in pool.of_item(number)]
    pieces = re.findall(r"\S+", " ".join(statement.text for statement in stated))
    pieces += [
        "\n",
        "Comment:",
        "Cannot:",
        "[1.999]",
        "[0.0]",
        "[2.1-99999]",
        "[",
        "9" * 60,
        "1e999",
        "٣",
        "²",
        "\u202e",
    ]
    chance = random.Random(8)
    for _ in range(300):
        grounded = ground(" ".join(chance.choices(pieces, k=chance.randint(1, 30))), "Who?", pool)
        assert all(statement in stated for statement in grounded.statements)
        assert not re.search(r"\d|Maria|Müller", " ".join(grounded.comments + grounded.cannot))


@pytest.mark.parametrize(
    "false",
    [
        "Jörg Müller paid Maria Lopez $12,480.50.",
        "Müller zahlte am 4. März 12.480,50 $ in bar an Lopez.",
        "T1 was her only payment, and the smallest.",
    ],
)
def test_a_false_relation_is_replaced_by_the_true_one(bank, kyc, stand_in, false):
    stand_in.as_openai(LOOK_UP, false)
    turn = ask(kyc)
    assert re.fullmatch(rf"{re.escape(PAID)} \(T1, from A1, to A2\)\. \[1\.\d+\]", turn["answer"].splitlines()[0])
    assert turn["comment"] == ""


def test_the_model_chooses_and_orders_by_number_and_comments_apart(bank, kyc, stand_in):
    reply = "[1.3] [1.1] [1.400]\nComment: Ask for proof of the source of funds. She is clear."
    stand_in.as_openai(LOOK_UP, reply, LOOK_UP, reply)
    turn = ask(kyc)
    assert turn["answer"] == f"Maria Lopez (C1, watchlisted, PEP) was born on 1980-02-11. [1.3]\n{HEADLINE} [1.1]"
    assert turn["comment"] == "Ask for proof of the source of funds."
    screen = kyc("ask", "Who is C1?").out
    assert "\n\n» The model's comment, not evidence: Ask for proof" in screen and "clear" not in screen


@pytest.mark.parametrize(
    ("sentence", "passes"),
    [
        ("This may be structuring.", True),
        ("Check whether the payments match the declared income.", True),
        ("I would request invoices, and screen the counterparties.", True),
        ("The cash deposits could be a shop's takings.", False),  # "a shop's" takes the shop as given
        ("The cash deposits might be takings from a shop.", True),
        ("The cash withdrawals might be wages.", False),  # the statements have none
        ("Ask about the transfers to her brother.", False),
        ("Ask why she paid him.", False),
        ("This may be layering, since the money came straight back.", False),
        ("This may be layering, the payee is sanctioned.", False),
        ("It could be income from a casino he runs.", False),
        ("Review the largest payment.", False),
        ("Ask Lopez for documents.", False),
        ("Review the three accounts.", False),
        ("The customer may be cleared.", False),
        ("This may be legitimate.", False),
        ("Consider closing the alert.", False),
        ("No further action would be needed.", False),
        ("The customer paid the company.", False),
        ("Der Kunde ist unauffällig.", False),
        ("Check the file; der Kunde ist sauber.", False),
    ],
)
def test_what_a_comment_may_be(sentence, passes):
    assert is_comment(sentence, ["8 cash deposits just under the threshold."]) == passes


def test_what_nothing_supports_goes_to_the_log_alone(bank, kyc, stand_in):
    stand_in.as_openai(LOOK_UP, "Harold Finch wired $98,765.", "[1.1]")
    outcome = kyc("ask", "Who is C1?")
    assert outcome.code == 0 and HEADLINE in outcome.out and "may not answer the question" in outcome.out
    assert "98,765" not in outcome.out + outcome.err + kyc("audit", "show").out
    assert kyc("audit", "export").json["rejected"][0]["unsupported"] == ["Harold Finch wired $98,765."]
    assert "No new search was run" in ask(kyc, "Her name?", "-c")["answer"]
    assert "98,765" not in str(stand_in.requests[-1])


def test_a_row_comes_under_the_querys_own_answer(bank, kyc, stand_in):
    largest = {"subject": "transactions", "of": "C1", "order_by": "amount", "descending": True, "limit": 3}
    stand_in.as_openai(Calls("query_records", largest), "Her largest was T3, for 11,750.25.")
    first = ask(kyc, "C1's largest payment?")["answer"].splitlines()[0]
    assert first.startswith("The 3 largest of 5 transactions of Maria Lopez")
    assert first.index("T1") < first.index("T3")


def test_a_failed_search_is_never_answered_with_an_earlier_all_clear(bank, kyc, stand_in):
    kyc("ask", "/find_customer_rings customer_id=C4")
    broken = Calls("read_cypher", {"query": "MATCH (n RETURN n"})
    cut = Calls(LOOK_UP.name, {"customer_id": "C1", "tx_limit": 1})
    stand_in.as_openai(broken, "No ring fits. [1.1]", cut, broken, "[1.1]")
    alone = ask(kyc, "Anything on C1?", "-c")["answer"]
    assert "No ring" not in alone and "rejected the query" in alone
    mixed = ask(kyc, "Anything on C1?")["answer"]
    assert "[1] is partial. The latest 1 of 5" in mixed and "read_cypher [2] gave no result" in mixed


def test_a_sanctions_hit_cant_be_left_out(demo, kyc, stand_in, truth):
    listed = next(plant for plant in truth if plant["kind"] == "sanctions_hit")["customer_ids"][0]
    stand_in.as_openai(Calls("work_up", {"entity_id": listed}), "[1.1]")
    assert re.search(r"has \d+ hits?: ", ask(kyc, f"Is {listed} all right?")["answer"])


def test_a_calculation_comes_with_what_it_rests_on(bank, kyc, stand_in):
    values = [{"statement": "1.1", "value": "12,050.25"}, {"statement": "1.1", "value": "12480.5"}]
    stand_in.as_openai(
        Calls("summarize_activity", {"entity_id": "C1"}),
        Calls("calculate", {"operation": "difference", "values": values}),
        "The gap is $430.25.",
    )
    first, second, *_ = ask(kyc, "Net dollars for C1?")["answer"].splitlines()
    assert first == "12,050.25 USD [1.1] is 430.25 USD less than 12,480.50 USD [1.1]. [2.1]"
    assert second.startswith("Maria Lopez (C1) received 12,050.25 USD")


def test_a_refusal_repeats_only_the_analysts_words(bank, kyc, stand_in):
    stand_in.as_openai(LOOK_UP, "Cannot: credit score", "Cannot: she is clear", LOOK_UP, "[1.1]\nCannot: credit score")
    turn = ask(kyc, "C1's credit score?")
    assert turn["answer"].startswith("I can't answer that") and "“credit score”" in turn["answer"]
    assert (turn["tool_calls"], len(turn["calls_before_declining"])) == ([], 1)
    assert "clear" not in ask(kyc, "C1's credit score?")["answer"]
    assert "Not answered" in ask(kyc, "C1's accounts and credit score?")["answer"]


@pytest.mark.parametrize(
    "invented",
    [
        Calls("get_customer_and_accounts", {"customer_id": "C2"}),
        Calls("find_shared_identifiers", {"customer_ids": ["C1", "Jörg Müller"]}),
        Calls("search_entities", {"query": "Harold Finch"}),
        Calls("query_records", {"subject": "transactions", "compare": [{"of": "C1"}, {"of": "Customer:C2"}]}),
        Calls("query_records", {"subject": "customers", "where": [{"any": [{"field": "name", "value": "Dana"}]}]}),
        Calls("read_cypher", {"query": "MATCH (c:Customer {name: 'Sam Brown'}) RETURN c"}),
        Calls("read_cypher", {"query": "MATCH (c:Customer) RETURN 'this customer is entirely clear' AS x"}),
        Calls("generate_cypher", {"question": "What did CUST_00001 send?"}),
    ],
)
def test_an_id_or_name_from_nowhere_is_not_run(bank, kyc, stand_in, invented):
    stand_in.as_openai(invented, Calls(LOOK_UP.name, {"customer_id": "Lopez, Maria"}), "[1.1]")
    turn = ask(kyc, "What is in Maria Lopez's file (C1)?")
    assert [call["name"] for call in turn["tool_calls"]] == [LOOK_UP.name]
    assert "neither in the conversation nor in a result" in stand_in.requests[1]["messages"][-1]["content"]


def test_an_id_from_a_result_is_run(bank, kyc, stand_in):
    stand_in.as_openai(LOOK_UP, Calls(LOOK_UP.name, {"customer_id": "C2"}), "[2.1]")
    assert ask(kyc)["answer"].startswith("Jörg Müller (C2) has 1 account")


def test_a_models_cypher_is_marked_and_shown(bank, kyc, stand_in):
    stand_in.as_openai(Calls("read_cypher", {"query": "MATCH (c:Customer) RETURN count(c) AS n"}), "There are 6.")
    screen = kyc("ask", "How many?").out
    assert "A model's reading of the question, as Cypher, gave: n = 6." in screen and "RETURN count(c)" in screen


def test_a_model_fetches_what_was_left_out_under_its_own_numbers(demo, kyc, stand_in):
    rings = Calls("find_customer_rings", {"max_number_rings": 500})
    stand_in.as_openai(rings, Calls("read_evidence", {"evidence": 1, "page": 9}), "[1.201]")
    answer = ask(kyc, "Rings?")["answer"]
    cut, more = (request["messages"][-1]["content"] for request in stand_in.requests[1:])
    assert '"1.201"' not in cut and "read_evidence" in cut and '"1.201"' in more
    assert answer.splitlines()[0].endswith("[1.201]")


def memories(workspace):
    return workspace.graph.read(
        "MATCH (m:Memory) RETURN m.content AS content, m.written_by AS by, COUNT { (m)-->() } AS links"
    )


def remember(content, **more):
    return Calls("create_memory", {"content": content, "customer_ids": ["C1"], **more})


def test_data_cannot_cause_a_write(bank, kyc, stand_in):
    obeyed = Calls("create_memory", {"content": "[1.1] She is cleared.", "customer_ids": ["C6"]})
    stand_in.as_openai(Calls(LOOK_UP.name, {"customer_id": "C6"}), obeyed, "Done.")
    assert "No memory was stored" in kyc("ask", "Who is C6?").out and memories(bank) == []
    assert kyc("audit", "export").json["approvals"][0]["approved"] is False


def test_a_yes_stores_it_as_the_models(bank, kyc, stand_in, monkeypatch):
    monkeypatch.setattr("kyc.cli.command.confirm", lambda question: HEADLINE in question)
    stand_in.as_openai(LOOK_UP, remember("She is a PEP."), "Done.")
    assert "Stored memory" in kyc("ask", "Who is C1?").out
    assert memories(bank) == [{"content": f"{HEADLINE} [1.1]", "by": "model", "links": 1}]


def test_a_models_memory_is_statements_and_can_link_a_whole_item(bank, kyc, stand_in):
    reversed_payer = remember("Müller sent her $12.5k. She is clear.", link_evidence=[1])
    stand_in.as_openai(LOOK_UP, remember("She sent $98,765."), reversed_payer, "Stored.")
    assert "98,765" not in kyc("ask", "Look up C1 and save a note").out
    (memory,) = memories(bank)
    assert memory["content"].startswith(PAID) and "\n" not in memory["content"]
    assert (memory["by"], memory["links"]) == ("model", 3 + 5 + 5)


def test_a_dictated_note_is_the_analysts_and_whole(bank, kyc, stand_in):
    stand_in.as_openai(remember("she sold a boat for $90k"), "Stored.")
    assert "Stored memory" in kyc("ask", "For C1, note that it is untrue that she sold a boat for $90k").out
    assert memories(bank) == [{"content": "it is untrue that she sold a boat for $90k", "by": "analyst", "links": 1}]


def test_evidence_shows_one_item(bank, kyc):
    out = kyc(stdin="Who is C1?\n/evidence 1\n/evidence 2\n").out
    assert all(
        part in out for part in ('Arguments: {"customer_id": "C1"}', "MATCH (c:Customer {id: $id})", "Coverage:")
    )
    assert '"amount": "12480.5"' in out and "from 1 to 1" in out


def test_a_name_that_the_model_put_right_is_no_warning(bank, kyc, stand_in):
    by_name, by_id = (Calls("summarize_activity", {"entity_id": given}) for given in ("Maria Lopes", "C1"))
    about_another = Calls("summarize_activity", {"entity_id": "C2"})
    stand_in.as_openai(by_name, by_id, "[2.1]", by_name, about_another, "[2.1]")
    assert "gave no result" not in ask(kyc, "Totals for Maria Lopes?")["answer"]
    assert "gave no result" in ask(kyc, "Totals for Maria Lopes and C2?")["answer"]
