from itertools import combinations, permutations

import pytest

from kyc.domain.detection import ring_search
from kyc.graph import snapshots
from tests.banks import load, payment
from tests.domain.test_ring_search import oracle, tangle


def found(result):
    rings = [frozenset(ring.transaction_ids) for ring in result.rings]
    assert len(rings) == len(set(rings)) == result.total
    return set(rings)


@pytest.mark.parametrize("seed", range(2))
def test_search_through_the_graph_equals_brute_force(empty, call, monkeypatch, seed):
    monkeypatch.setattr(snapshots, "PAGE", 7)  # so that rings straddle pages
    accounts, payments = tangle(seed)
    customers = [{"id": f"C{n}", "name": "x", "on_watchlist": n in (0, 1), "is_pep": n in (1, 2)} for n in range(4)]
    owners = [(f"C{n % 4}", account) for n, account in enumerate(accounts[:-1])]
    load(empty.graph, payments, customers, owners, rates=[("2025-01-01", "EUR", "1.25")])

    def through(rings, *ids):
        touching = {p.id for p in payments for owner, account in owners if owner in ids and p.source == account}
        return {ring for ring in rings if ring & touching}

    for hops, days in ((12, 14), (3, 5)):
        everything = oracle(payments, hops, days)
        watchlisted = through(everything, "C0", "C1")
        for filters, expected in (
            ({}, everything),
            ({"customer_in_watchlist": False, "customer_is_pep": False}, everything),
            ({"customer_in_watchlist": True}, watchlisted),
            ({"customer_in_watchlist": True, "customer_is_pep": True}, through(watchlisted, "C1", "C2")),
            ({"customer_id": "C3"}, through(everything, "C3")),
        ):
            result = call(
                empty, "find_customer_rings", max_number_rings=10_000, max_hops=hops, window_days=days, **filters
            )
            assert found(result) == expected
    assert oracle(payments, 12, 14)


def test_refunds_come_last_and_a_cut_list_says_so(empty, call):
    refund = [payment("R1", "P", "Q", 0, 9000), payment("R2", "Q", "P", 1, 9000)]
    load(empty.graph, [*refund, payment("T1", "A", "B", 0, 10), payment("T2", "B", "A", 9, 9, "CHF")])
    first, last = call(empty, "find_customer_rings").rings
    assert (first.likely_refund, first.amounts_compared, last.likely_refund) == (False, False, True)
    cut = call(empty, "find_customer_rings", max_number_rings=1)
    assert (cut.total, cut.truncated, cut.rings) == (2, True, [first])
    assert "not compared" in cut.warnings[0]


def test_a_clique_is_reported_as_incomplete_and_hides_no_other_ring(empty, call, monkeypatch):
    monkeypatch.setattr(ring_search, "MAX_RINGS", 500)
    clique = [payment(f"K{a}{b}", a, b, 0, 100) for a, b in permutations("ABCDEFGHIJK", 2)]
    load(empty.graph, [*clique, payment("T1", "X", "Y", 50, 10), payment("T2", "Y", "X", 51, 9)])
    result = call(empty, "find_customer_rings", max_number_rings=10_000)
    assert result.truncated and not result.complete and "at least" in result.headline()
    assert ["T1", "T2"] in [ring.transaction_ids for ring in result.rings]
    assert all(a != b for a, b in combinations(result.rings[:50], 2))


def test_every_planted_ring_is_found_and_no_twin_passes_for_one(demo, call, truth):
    rings = {frozenset(r.transaction_ids): r for r in call(demo, "find_customer_rings", max_number_rings=10_000).rings}
    for plant in (plant for plant in truth if plant["kind"] == "ring"):
        ring = rings.get(frozenset(plant["transaction_ids"]))
        expected = {None: False, "refund": True}.get(plant["twin"])
        assert (ring and ring.likely_refund) is expected
    assert call(demo, "find_customer_rings", customer_in_watchlist=True).total >= 10
