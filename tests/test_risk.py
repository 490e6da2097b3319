"""The customer's risk rating."""

import pytest

from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.risk.rating import next_review

CUSTOMERS = """id,name,kind,country,is_pep,on_watchlist,occupation,expected_monthly_turnover,last_review,risk_rating
C1,Ann Lee,person,AQ,yes,no,Casino manager,1000,2020-02-29,low
C2,Bo Ray,person,DE,no,no,Pharmacist,5000,2024-05-01,low
C3,Cy Moor,,,,,,,,
K1,Quill Ltd,company,DE,no,no,,,,
"""
FILES = {
    "customers": CUSTOMERS,
    "accounts": "id,customer_id,kind\nA1,C1,current\nA2,C2,current\n",
    "transactions": "id,date,from,to,amount,currency,channel\nT1,2025-03-13,,A1,20000,USD,cash\n"
    "T2,2025-03-14,X,A2,3000,USD,transfer\nT3,2025-03-15,A2,,100,USD,cash\n",
    "countries": "country,level\nAQ,high\n",
    "ownership": "owner,company,share\nH1,K1,60\nC1,K1,40\nK1,H1,10\nH2,H1,90\n",
}


@pytest.fixture
def filed(empty, kyc, tmp_path):
    for kind, content in FILES.items():
        (tmp_path / f"{kind}.csv").write_text(content, encoding="utf-8")
        assert kyc("import", kind, tmp_path / f"{kind}.csv").code == 0
    return empty


def counted(risk):
    return {factor.name: factor.points for factor in risk.factors if factor.points}


def test_a_rating_is_the_sum_of_its_factors(filed, call):
    risk = call(filed, "assess_risk", customer_id="C1")
    assert counted(risk) == {"PEP": 40, "line of business": 20, "country": 40, "cash": 15, "declared turnover": 15}
    assert (risk.rating, risk.score, risk.rating_on_file) == ("high", 130, "low")
    assert (risk.next_review, risk.is_overdue) == ("2021-02-28", True)
    assert counted(call(filed, "assess_risk", customer_id="K1")) == {"owners' flags": 40}
    assert call(filed, "work_up", entity_id="C1").risk == risk


def test_what_is_not_recorded_is_unknown_and_never_low(filed, call):
    known, blank = (call(filed, "assess_risk", customer_id=id) for id in ("C2", "C3"))
    assert (known.rating, known.could_reach, known.next_review) == ("low", "high", "2029-05-01")
    assert "not counted: sanctions, adverse media" in known.headline()
    assert (blank.rating, blank.next_review) == ("unknown", None)
    assert [factor.name for factor in blank.factors if factor.points is not None] == ["earlier decisions"]


def test_a_bank_sets_its_own_points(filed, call, kyc):
    policy = filed.folder.home / "risk.toml"
    policy.write_text('businesses = ["pharma"]\npoints.business = 25\nreview_years.medium = 2\n')
    risk = call(filed, "assess_risk", customer_id="C2")
    assert (risk.rating, risk.score, risk.next_review) == ("medium", 25, "2026-05-01")
    policy.write_text("points.peps = 1\n")
    assert "points.peps: Extra inputs" in kyc("tool", "assess_risk", {"customer_id": "C2"}).json["error"]


def test_a_review_date_that_cannot_be_read_gives_no_next_one():
    assert [next_review(last, "low", RiskPolicy()) for last in ("soon", "9999-01-01", None)] == [None] * 3


def test_the_whole_bank_is_rated_as_each_customer_is(demo, call):
    for descending in (True, False):
        shown = {"show": ["assessed_risk", "assessed_score"], "order_by": "assessed_score", "descending": descending}
        records = call(demo, "query_records", subject="customers", limit=400, **shown).rows
        for record in records[::40]:
            risk = call(demo, "assess_risk", customer_id=record["id"])
            assert (risk.rating, risk.score) == (record["assessed_risk"], record["assessed_score"])


def test_the_banks_own_rating_and_the_assessed_one_are_told_apart(filed, converse):
    own, assessed, top, one = converse(
        "How many high-risk customers are there?",
        "How many customers are assessed as high risk?",
        "Top 2 customers by assessed risk score",
        "How risky is Bo Ray?",
    )
    assert "assessed" not in str(own["tool_calls"]) and assessed["answer"].startswith("2 customers")
    assert [row["assessed_score"] for row in top["tool_calls"][0]["result"]["rows"]] == [130, 40]
    assert "Bo Ray (C2) is rated low risk" in one["answer"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which customer has the highest expected monthly turnover?", {"order_by": "expected_monthly_turnover"}),
        ("The 2 customers with the lowest assessed risk score", {"order_by": "assessed_score", "limit": 2}),
        ("Which assessed risk score has the most customers?", {"group_by": ["assessed_score"]}),
        ("What is the most common assessed risk score among customers?", {"group_by": ["assessed_score"]}),
    ],
)
def test_a_number_ranks_customers_unless_they_are_counted(filed, converse, question, expected):
    (turn,) = converse(question)
    assert expected.items() <= turn["tool_calls"][0]["arguments"].items()
