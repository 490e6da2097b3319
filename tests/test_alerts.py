"""The queue as a team works it."""

import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta

import pytest

from kyc.errors import Refused
from kyc.tools.queue.working import AlertWork
from kyc.workspace.actor import analyst

PAYMENTS = "id,timestamp,from_account,to_account,amount,currency,channel,from_name,to_name,to_country\n"
RING = PAYMENTS + "T1,2025-03-13,A1,A2,12000,USD,transfer,,,\nT2,2025-03-14,A2,A3,11900,USD,transfer,,,\n"
RING += "T3,2025-03-15,A3,A1,11800,USD,transfer,,,\n"


@pytest.fixture
def load(empty, kyc, tmp_path):
    def run(kind, content, *flags, code=0):
        path = tmp_path / f"{kind}.csv"
        path.write_text(content, encoding="utf-8")
        outcome = kyc("import", kind, path, *flags)
        assert outcome.code == code, outcome.err
        return outcome.out + outcome.err

    return run


@pytest.fixture
def ring(empty, load):
    load("customers", "id,name\nC1,Ann Lee\nC2,Bo Ray\nC3,Cy Moor\nC4,Di Fenn\n")
    load("accounts", "id,customer_id\nA1,C1\nA2,C2\nA3,C3\nA4,C4\nA5,C4\n")
    load("transactions", RING)
    return empty


@pytest.fixture
def queue(kyc):
    def listed(**arguments):
        alerts = kyc("tool", "list_alerts", {"limit": 10_000} | arguments).json["alerts"]
        return {alert["customer_id"] or alert["account_id"]: alert for alert in alerts}

    return listed


@pytest.fixture
def work(kyc, monkeypatch):
    def run(user, *words):
        monkeypatch.setenv("KYC_USER", user)
        outcome = kyc(*words)
        return outcome.out + outcome.err

    return run


def test_an_alert_is_a_record_that_is_taken_assigned_closed_and_audited(ring, kyc, queue, work):
    first = queue()["C1"]
    assert (first["status"], first["age_days"], first["amount"]) == ("new", 0, 12000)
    assert (first["first_day"], first["last_day"]) == ("2025-03-13", "2025-03-15")
    assert "is taken by Ana" in work("Ana", "alert", "take", first["id"])
    assert "is taken by Ana" in work("Ben", "alert", "take", "C1")
    assert "assign it to yourself" in work("Ben", "alert", "close", "C1", "explained", "a loan")
    work("Ben", "alert", "assign", "C2", "C3", "--to", "Ben")
    assert list(queue(owner="me")) == ["C2", "C3"] and list(queue(owner="ana")) == ["C1"]
    assert "needs a reason" in work("Ben", "alert", "close", "C2", "--outcome", "explained")
    assert "2 alerts are closed" in work("Ben", "alert", "close", "C2", "C3", "false", "positive", "a", "loan")
    assert list(queue()) == ["C1"]
    assert "closed as false positive, by Ben: a loan" in work("Ben", "alert", "show", "C3")
    assert "2 alerts are closed as false positive" in " ".join(kyc("audit", "show", "--last", 50).out.split())


def test_a_bulk_step_is_all_or_nothing(ring, queue, work):
    work("Ana", "alert", "take", "C2")
    assert "is taken by Ana" in work("Ben", "alert", "close", "C1", "C2", "explained", "a loan")
    assert [alert["status"] for alert in queue().values()] == ["new", "taken", "new"]


def test_analysts_who_ask_at_once_never_get_the_same_alert(ring, queue):
    queue()

    def take(user, named):
        try:
            return AlertWork(ring, analyst(user)).take(named).alerts[0].id
        except Refused:
            return None

    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(take, "abcd", [["C1"]] * 4)))) == 1
        assert len(set(pool.map(take, "ef", [[], []])) - {None}) == 2
    assert len({alert["owner"] for alert in queue().values()}) == 3


def test_a_new_finding_raises_a_customer_again_and_an_unrelated_payment_does_not(ring, load, queue, work):
    alert_id = queue()["C1"]["id"]
    work("Ana", "alert", "close", "C1", "explained", "a loan")
    work("Ana", "case", "open", "C2", "a ring")
    work("Ana", "case", "close", "C2", "--outcome", "explained", "--reason", "a loan")
    load("transactions", PAYMENTS + "T4,2025-06-01,A1,SHOP,12,USD,card,,,\nT5,2025-06-01,A2,SHOP,9,USD,card,,,\n")
    assert list(queue()) == ["C3"]
    load("transactions", PAYMENTS + "T6,2025-07-01,,A1,10500,USD,cash,,,\n")
    again = queue()["C1"]
    assert (again["id"], again["status"], again["owner"]) == (alert_id, "new", None)
    assert "large_cash" in again["kinds"] and "C2" not in queue()


def test_an_alert_that_changed_since_it_was_listed_is_not_closed_unseen(ring, load, queue, work):
    queue()
    load("transactions", PAYMENTS + "T6,2025-07-01,,A1,10500,USD,cash,,,\n")
    assert "has changed since" in work("Ana", "alert", "close", "C1", "explained", "a loan")


def test_four_eyes_takes_a_second_person_for_alerts_and_cases(ring, kyc, queue, work):
    work("Ana", "alert", "four-eyes", "on")
    assert "pending approval as explained" in work("Ana", "alert", "close", "C1", "explained", "a loan")
    assert "someone else must approve" in work("ANA", "alert", "approve", "C1")
    assert list(queue(status="pending approval")) == ["C1"]
    assert "closed as explained" in work("Ben", "alert", "approve", "C1")

    assert "is in CASE_" in work("Ana", "alert", "promote", "C2")
    closing = ("case", "close", "C2", "--outcome", "escalate", "--reason", "no answer")
    work("Ana", *closing)
    work("Ana", *closing)
    assert kyc("case", "show", "C2", "--json").json["cases"][0]["status"] == "pending review"
    assert "closed as escalate" in work("Ben", *closing)
    assert list(queue()) == ["C3"]


def test_a_sanctions_hit_is_never_closed_in_bulk(ring, load, queue, work):
    load("list", "id,schema,name,last_seen\nX1,Person,Ann Lee,2025-05-01\n")
    queue()
    assert "can only be closed by itself" in work("Ana", "alert", "close", "C1", "C2", "explained", "a loan")
    assert len(queue()) == 3


def test_another_systems_alerts_join_the_queue_and_leave_with_their_import(ring, kyc, load, queue, converse):
    old = datetime.now(UTC).date() - timedelta(days=45)
    rows = f"Alert ID,Client ID,IBAN,Scenario,Created,Transactions\nTM1,C4,,Velocity,{old},T1; T2\nTM2,,A4,Wire,,\n"
    assert "doesn't have 1 customer or account that the file names: C9" in load("alerts", rows + "TM3,C9,,,,\n")
    assert "= 0 loaded" in load("alerts", rows)
    alert = queue()["C4"]
    assert (alert["imported_ids"], alert["rule"], alert["amount"]) == (["TM1", "TM2"], "Velocity", 23900)
    (turn,) = converse("How many alerts are older than 30 days?")
    assert turn["answer"].startswith("1 alert ") and "C9" in queue()
    assert "neither a customer_id nor an account_id" in load("alerts", rows + "TM4,,,,,\n", code=1)
    for number in (4, 5):
        kyc("import", "--undo", number)
    assert list(queue()) == ["C1", "C2", "C3"]


def test_ageing_workload_and_yield_are_queries(ring, work, converse):
    work("Ana", "alert", "close", "C1", "escalate", "no answer")
    work("Ana", "alert", "close", "C2", "explained", "a loan")
    work("Ben", "alert", "take")
    turns = converse("Workload by analyst", "What is each rule's yield?", "Show the alert ageing")
    assert {turn["tool_calls"][0]["name"] for turn in turns} == {"query_records"}
    workload, of_rules, ageing = (turn["answer"] for turn in turns)
    assert "Ben: 1 alert" in workload and "0 to 9 days: 1 alert" in ageing
    assert "ring: average percent escalated 50, over 2 alerts" in of_rules


@pytest.mark.parametrize("question", ["Workload by analyst last month", "alerts by rule for C1", "alerts not closed"])
def test_a_question_about_alerts_is_not_answered_without_one_of_its_conditions(ring, converse, question):
    assert converse(question)[0]["tool_calls"] == []


def test_a_trial_shows_what_would_go_and_how_it_was_decided_and_saves_nothing(ring, kyc, queue, work):
    work("Ana", "alert", "close", "C1", "escalate", "no answer")
    trial = kyc("alert", "trial", "min_usd=50000", "--json").json
    assert [(one["alert"]["customer_id"], one["decided"]) for one in trial["removed"]] == [
        ("C1", "escalate"),
        ("C2", "not decided"),
        ("C3", "not decided"),
    ]
    assert trial["added"] == [] and list(queue()) == ["C2", "C3"]
    assert "fan_in.size: Extra inputs" in kyc("alert", "trial", "fan_in.size=3").err


def test_the_three_rules_compare_a_total_with_its_line(ring, load, queue):
    rows = ["K1,2025-05-01T09:00,,A4,6000,USD,cash,,,", "K2,2025-05-01T15:00,,A5,4000,USD,cash,,,"]
    load("transactions", PAYMENTS + "\n".join([*rows, "K3,2025-05-02,A4,X,50,USD,wire,,,AQ"]))
    assert "C4" not in queue()  # exactly 10,000 is not above it
    load("transactions", PAYMENTS + "K4,2025-05-01T16:00,,A5,0.01,USD,cash,,,")
    assert queue()["C4"]["kinds"] == ["large_cash"]
    load("countries", "country,level\nAQ,high\n")
    load("customers", "id,name,expected_monthly_turnover\nC4,Di Fenn,2000\n")
    assert set(queue()["C4"]["kinds"]) == {"large_cash", "high_risk_country", "profile_deviation"}


def cash_bank(chance):
    """Every account has a large day of cash. Only those that also pay many others are suspicious."""
    rows, bad = [], set()
    for number in range(240):
        account = f"N{number}"
        rows.append(
            f"K{number},2025-03-{chance.randint(13, 28)},,{account},{chance.randint(11_000, 30_000)},USD,cash,,,"
        )
        if number % 4 == 0:
            bad.add(account)
            rows += [f"P{number}-{n},2025-0{n + 4}-13,{account},SHOP{n},20,USD,card,,," for n in range(3)]
    return PAYMENTS + "\n".join(rows), bad


def test_outcomes_train_the_order_only_if_they_are_enough_and_better_than_the_rules(empty, kyc, load, queue):
    chance = random.Random(1)
    payments, bad = cash_bank(chance)
    load("transactions", payments)
    before = list(queue())

    def outcomes(accounts, is_bad):
        rows = [f"N{number},{'SAR filed' if is_bad(f'N{number}') else 'FP'}" for number in accounts]
        return load("outcomes", "\n".join(["account_id,disposition", *rows]))

    assert "learning takes 100 decisions" in outcomes(range(50), bad.__contains__)
    kyc("import", "--undo", "outcomes.csv")
    assert "is not clearly better" in outcomes(range(160), lambda _: chance.random() < 0.25)
    assert list(queue()) == before
    kyc("import", "--undo", "outcomes.csv")

    assert "learned order, version 5" in outcomes(range(160), bad.__contains__)
    learned = queue()
    assert set(learned) == set(before) and set(list(learned)[:60]) == bad
    assert learned["N200"]["chance"]["because"] and learned["N200"]["status"] == "new"
    assert "learned order, version 5" in " ".join(kyc("audit", "show", "--last", 20).out.split())

    empty.graph.write("MATCH (m:KycModel {id: 5}) SET m.model = m.model + ' '")
    assert "has been altered" in kyc("tool", "list_alerts", {"refresh": True}).json["error"]
    kyc("import", "--undo", "outcomes.csv")
    assert list(queue()) == before


def test_an_outcome_that_could_mean_either_is_refused(empty, load):
    assert "'closed' must be false positive" in load("outcomes", "customer_id,outcome\nC1,closed\n", code=1)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_queue_after_each_change_equals_that_of_a_full_sweep(ring, kyc, load, queue, seed):
    chance = random.Random(seed)
    accounts = ["A1", "A2", "A3", "A4", "A5", "X1", "X2", "X3"]
    names = ["", "", "Ivan Petrovsky", "Olga Verchenko", "Corner Shop"]
    load("list", "id,schema,name,last_seen\nX1,Person,Ivan Petrovsky,2025-05-01\n")
    imports = []

    def payments():
        day, rows = date(2025, 3, 1) + timedelta(days=chance.randrange(30)), []
        for _ in range(8):
            source, target = chance.sample(accounts, 2)
            name = chance.choice(names) if target.startswith("X") else ""
            moment = f"{day + timedelta(days=chance.randrange(2))}T{chance.randrange(24):02}:00:00+05:00"
            rows.append(
                f"R{chance.random()},{moment},{source},{target},{chance.choice([9000, 9500])},USD,wire,,{name},"
            )
        imports.append(load("transactions", PAYMENTS + "\n".join(rows)).split("--undo ")[1].split("`")[0])

    def undo():
        assert kyc("import", "--undo", imports.pop(chance.randrange(len(imports)))).code == 0

    def other_list():
        load("list", "id,schema,name,last_seen\nX2,Person,Olga Verchenko,2025-06-01\n")

    def other_thresholds():
        (ring.folder.home / "thresholds.toml").write_text("ring.window_days = 2\nfan_in.min_parties = 2\n")

    def state(refresh):
        alerts = queue(refresh=refresh)
        hits = kyc("tool", "screen_counterparties", {}).json["hits"]
        return alerts, hits, kyc("tool", "detect_patterns", {"limit": 10_000}).json["findings"]

    state(refresh=False)
    for change in (payments, payments, payments, undo, other_list, payments, other_thresholds, payments, undo):
        change()
        assert state(refresh=False) == state(refresh=True), change.__name__
    assert state(refresh=False)[2]


def test_regenerating_spares_alerts_that_were_worked(demo, kyc, work):
    work("Ana", "alert", "take")
    assert "1 alert that was worked" in kyc("generate").err
