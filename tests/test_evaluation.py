import itertools
import json
import random
import re
from pathlib import Path

import pytest

from kyc.agent.evaluation.scoring import same_rows
from kyc.cli.evaluate import read_set
from tests.stand_ins import Calls, Fails

LOOK_UP = {"question": "Who is <customer>?", "tool": "get_customer_and_accounts"}
LOOK_UP["arguments"] = {"customer_id": "<customer>"}


@pytest.fixture
def evaluate(kyc, tmp_path):
    def run(labels, *flags):
        (tmp_path / "set.yaml").write_text(json.dumps(labels))
        return kyc("eval", tmp_path / "set.yaml", *flags)

    return run


def test_builtin_keeps_its_score_on_the_tuning_set(demo, kyc):
    (totals,) = kyc("eval", "tuning", "--sample", 60, "--json").json["totals"]
    assert totals["right_answer"] >= 0.75 * totals["questions"] and totals["wrong_answer"] <= 0.1 * totals["questions"]


def test_the_answer_is_scored_whichever_tool_gave_it(bank, evaluate):
    labels = [
        {"question": "How much did C2 receive?", "number": 12480.5},
        {"question": "How much did C2 send?", "number": 12480.5},
        {"question": "Who paid C2?", "ids": ["C1"]},
        {"question": "Who paid C3?", "gold": "MATCH (c:Customer {id: 'C1'}) RETURN c.id"},
        {"question": "Did C2 pay C1?", "none": True},
        {"question": "What did C2 get?", "tool": "summarize_activity", "arguments": {"entity_id": "C2"}},
        {"question": "Total blorps of C2", "number": 1},
    ]
    scores = evaluate(labels, "--json").json["scores"]
    assert [score["right_answer"] for score in scores] == [True, False, True, False, True, True, False]
    assert [score["wrong_answer"] for score in scores] == [False, True, False, True, False, False, False]


def test_a_run_of_the_first_format_still_compares(bank, evaluate, kyc, tmp_path):
    evaluate([LOOK_UP], "--output", tmp_path / "new.json")
    run = json.loads((tmp_path / "new.json").read_text()) | {"format": 1}
    for score in run["scores"]:
        del score["right_answer"], score["wrong_answer"]
    (tmp_path / "old.json").write_text(json.dumps(run))
    totals = kyc("eval", "--compare", tmp_path / "old.json", tmp_path / "new.json", "--json").json["totals"]
    assert [total["right_answer"] for total in totals] == [1, 1]


def test_every_gold_query_finds_rows(demo, call):
    labels = read_set("cypher")
    assert len(labels) == 60 and all(call(demo, "read_cypher", query=label.cypher).rows for label in labels)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([Calls(LOOK_UP["tool"], {"customer_id": "c1", "tx_limit": 3}), "[1.1]"], (1, 1, 1, 0, 0)),
        ([Calls(LOOK_UP["tool"], {"customer_id": "is"}), "Done."], (1, 0, 0, 0, 0)),
        ([Calls("find_customer_rings"), "She paid 999 USD."], (0, 0, 0, 1, 1)),
        (["Unclear: who"], (0, 0, 0, 0, 0)),
    ],
)
def test_each_measure(bank, evaluate, stand_in, script, expected):
    stand_in.as_openai(*script)
    (totals,) = evaluate([LOOK_UP], "--json").json["totals"]
    names = ("right_tool", "right_arguments", "right_result", "wrong_tool", "unsupported")
    assert tuple(totals[name] for name in names) == expected and totals["tokens"] == 10 * len(script)


def test_a_filter_that_wasnt_asked_for_is_a_wrong_argument(bank, evaluate, stand_in):
    stand_in.as_openai(Calls("find_customer_rings", {"customer_is_pep": True}), "Done.")
    (score,) = evaluate([{"question": "Rings?", "tool": "find_customer_rings"}], "--json").json["scores"]
    assert score["right_tool"] and not score["right_arguments"]


def test_two_runs_compare_on_their_rows(bank, evaluate, kyc, stand_in, tmp_path):
    label = {"question": "How many PEPs?", "cypher": "MATCH (c:Customer {is_pep: true}) RETURN count(c)"}
    stand_in.as_openai("MATCH (c:Customer) RETURN count(c)", "MATCH (c:Customer) WHERE c.is_pep RETURN 'x', count(*)")
    assert "Missed: How many PEPs?" in evaluate([label], "--output", tmp_path / "a.json").out
    second = evaluate([label], "--output", tmp_path / "b.json", "--compare", tmp_path / "a.json").out
    assert "Now right: How many PEPs?" in second and re.search(r"Right result +0 \(0%\) +1 \(100%\)", second)
    assert kyc("eval", "--compare", tmp_path / "a.json", tmp_path / "b.json").out == second


def test_an_evaluation_stores_nothing(bank, evaluate, kyc):
    kyc("case", "open", "C1")
    before = bank.graph.read("RETURN COUNT { () } + COUNT { ()-->() } AS n")
    note = {"question": "Note that C1 sold a car", "tool": "create_memory"}
    note["arguments"] = {"content": "*", "customer_ids": ["C1"]}
    assert evaluate([LOOK_UP, note], "--json").json["totals"][0]["right_result"] == 2
    assert evaluate([LOOK_UP | {"after": ["/case open C2"]}]).code == 2
    assert bank.graph.read("RETURN COUNT { () } + COUNT { ()-->() } AS n") == before


def test_an_outage_or_a_bad_label_gets_one_line_and_no_score(bank, evaluate, stand_in):
    for label, cause in (({"question": "x"}, "give each question a `tool`"), (LOOK_UP | {"tool": "x"}, "no tool x")):
        outcome = evaluate([label])
        assert outcome.code == 2 and cause in outcome.err and outcome.err.count("\n") == 1
    stand_in.as_openai(Fails(401))
    outcome = evaluate([LOOK_UP])
    assert (outcome.code, outcome.out) == (1, "") and "401" in outcome.err


def test_rows_match_as_trying_every_choice_of_columns_says():
    chance, matches = random.Random(1), 0
    for _ in range(500):
        rows, gold = (
            [{name: chance.randrange(2) for name in names} for _ in range(chance.choice((2, 3, 3)))]
            for names in ("abc", "xy")
        )
        wanted = sorted((row["x"], row["y"]) for row in gold)
        expected = any(sorted((r[a], r[b]) for r in rows) == wanted for a, b in itertools.product("abc", repeat=2))
        assert same_rows(rows, gold) == expected
        matches += expected
    assert matches > 50 and same_rows([{"c": {"id": "C1", "sum": 0.1 + 0.2}}], [{"id": "C1", "total": 0.3}])


def test_the_manuals_example_set_runs(demo, kyc, tmp_path):
    manual = (Path(__file__).parents[1] / "docs" / "evaluation.md").read_text(encoding="utf-8")
    lines = manual.partition("```yaml")[2].partition("```")[0].splitlines()
    (tmp_path / "set.yaml").write_text("\n".join(line for line in lines if "cypher:" not in line))
    assert kyc("eval", tmp_path / "set.yaml", "--json").json["totals"][0]["right_answer"] == 7
