"""Totals and traces."""

import random
from collections import Counter
from decimal import Decimal

import pytest

from tests.banks import load, payment


def sums(groups):
    return [(t.group, t.currency, str(t.amount_in), str(t.amount_out)) for t in groups]


def test_totals_are_exact_and_currencies_stay_apart(bank, call):
    result = call(bank, "summarize_activity", entity_id="Maria Lopez")
    assert sums(result.by_currency) == [("EUR", "EUR", "0", "640.1"), ("USD", "USD", "12050.25", "12480.5")]
    assert (result.in_usd, str(result.between_own_accounts[0]), result.total) == (None, "75.00 USD", 4)
    load(bank.graph, rates=[("2025-01-01", "EUR", "1.1"), ("2025-03-23", "EUR", "1.2"), ("2025-03-24", "EUR", "9")])
    assert call(bank, "summarize_activity", entity_id="C1").in_usd.amount_out == Decimal("12480.5") + Decimal("768.12")


def test_filters(bank, call):
    def ids(**filters):
        return call(bank, "summarize_activity", entity_id="A1", **filters).transaction_ids

    assert ids(since="2025-03-07", until="2025-03-21") == ["T3", "T4"] and ids(channel="CASH") == ["T4"]
    assert ids(min_amount="11750.25", max_amount=12000) == ["T3"] and ids(currency="euros") == ["T6"]
    assert ids(direction="in") == ["T3", "T4"]


def test_eight_places_add_up(empty, call):
    load(empty.graph, [payment(f"T{n}", "A", "B", n, "0.10000001", "BTC") for n in range(30)])
    assert call(empty, "summarize_activity", entity_id="B").by_currency[0].amount_in == Decimal("3.0000003")


@pytest.mark.parametrize(
    ("method", "forward", "backward"),
    [
        ("fifo", {"OUT1": 100}, {"IN1": 100, "IN2": 20}),
        ("lifo", {"OUT2": 30}, {"IN2": 120}),
        ("pro_rata", {"OUT1": 40, "OUT2": Decimal("36.67")}, {"IN1": 40, "IN2": 80}),
    ],
)
def test_each_method(empty, call, method, forward, backward):
    movements = [("IN1", None, "A", 100), ("IN2", None, "A", 200), ("OUT1", "A", None, 120), ("OUT2", "A", "X", 110)]
    load(
        empty.graph,
        [payment(id, a, b, day, n) for day, (id, a, b, n) in enumerate(movements)],
        [{"id": "C"}],
        [("C", "A")],
    )
    for start, direction, expected in (("IN1", "forward", forward), ("OUT1", "backward", backward)):
        trace = call(empty, "trace_funds", transaction_id=start, direction=direction, method=method)
        assert {hop.transaction.id: hop.amount for hop in trace.trails[0].hops} == expected
    assert {end.reason for end in trace.ends} == {"cash"} and "Opening balances" in trace.warnings[0]


@pytest.mark.parametrize("seed", range(4))
def test_traced_amounts_are_conserved_and_keep_to_time(empty, call, seed):
    chance = random.Random(seed)
    places = [*"ABCDE", None]
    payments = [
        payment(
            f"T{n}",
            *chance.sample(places, 2),
            chance.randrange(12),
            chance.randrange(1, 99999) / 100,
            chance.choice(("USD",) * 5 + ("EUR",)),
        )
        for n in range(45)
    ]
    load(empty.graph, payments, rates=[("2025-01-01", "EUR", "1.17")] * (seed % 2))
    for _ in range(18):
        start = {"transaction_id": chance.choice(payments).id} if chance.random() < 0.8 else {"account_id": "A"}
        way, method = chance.choice(("forward", "backward")), chance.choice(("fifo", "lifo", "pro_rata"))
        trace = call(empty, "trace_funds", **start, direction=way, method=method, max_branches=chance.choice((4, 40)))
        ends, used = Counter(), Counter()
        for end in trace.ends:
            assert end.amount > 0
            ends[end.currency] += end.amount
        assert ends == {traced.currency: traced.amount for traced in trace.traced}
        for hop in (hop for trail in trace.trails for hop in trail.walk()):
            assert hop.amount == sum(part.amount for part in (*hop.hops, *hop.ends))
            times = [(hop.transaction.timestamp, inner.transaction.timestamp) for inner in hop.hops]
            assert all(a <= b if way == "forward" else a >= b for a, b in times)
            if "transaction_id" in start and hop.currency == hop.transaction.currency:
                used[hop.transaction.id] += hop.amount
                assert used[hop.transaction.id] <= hop.transaction.amount + Decimal("0.1")  # cents of rounding
