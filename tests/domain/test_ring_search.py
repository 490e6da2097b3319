import random
from fractions import Fraction
from itertools import pairwise, permutations

import pytest

from kyc.domain.detection import ring_search, rings
from kyc.domain.parties import Party
from kyc.domain.snapshot import ring_sieve
from kyc.domain.snapshot.whole_sweep import search_rings
from kyc.domain.thresholds import RingRule
from tests.banks import payment
from tests.domain.records import ListRecords

RATES = {"USD": Fraction(1), "EUR": Fraction("1.25")}  # and none for CHF


def fits(chain, max_hops, window_days):
    def close(before, after):
        if before.currency != after.currency and not {before.currency, after.currency} <= RATES.keys():
            return True
        a, b = (Fraction(p.amount) * RATES.get(p.currency, 1) for p in (before, after))
        return a * Fraction(4, 5) <= b <= a * Fraction(6, 5)

    return (
        2 <= len(chain) <= max_hops
        and len({p.source for p in chain}) == len(chain)
        and (chain[-1].timestamp - chain[0].timestamp).total_seconds() <= window_days * 86400
        and all(a.timestamp <= b.timestamp and close(a, b) for a, b in pairwise(chain))
    )


def oracle(payments, max_hops, window_days):
    """Every closed walk without a repeated account, tested against the rule afterwards."""

    def walks(chain):
        if chain[-1].target == chain[0].source:
            yield chain
        elif all(chain[-1].target != p.source for p in chain):
            for p in payments:
                if p.source == chain[-1].target:
                    yield from walks([*chain, p])

    closed = (chain for first in payments for chain in walks([first]))
    return {frozenset(p.id for p in chain) for chain in closed if fits(chain, max_hops, window_days)}


def tangle(seed):
    """A few accounts, and payments among them whose amounts lie on and around the rule's limits."""
    chance = random.Random(seed)
    accounts = [f"A{n}" for n in range(chance.randint(4, 8))]
    payments = [
        payment(
            f"T{n}",
            chance.choice(accounts),
            chance.choice(accounts),
            chance.randrange((3, 20, 40)[seed % 3]),
            chance.choice((64, 80, 96, 100, 120, "79.99", "120.01", 144)),
            chance.choice(("USD", "USD", "USD", "EUR", "CHF")),
        )
        for n in range(34)
    ]
    return accounts, payments


def through(found, payments, accounts):
    touching = {p.id for p in payments if p.source in accounts}
    return {ring for ring in found if ring & touching}


def search(payments, filters=(), **rule):
    records, rule = ListRecords(payments, rates=RATES), RingRule(**rule)
    found = ring_search.RingSearch(rule, lambda cycle: all(rings.passes_through(cycle, own) for own in filters))
    if filters:
        found.around(records, filters[0])
    else:
        search_rings(records.snapshot(), found, rule)
    return found


def ids(cycle):
    return [transfer.id for transfer in cycle]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("busy", [2, 4, 40])
def test_search_equals_brute_force(seed, busy, monkeypatch):
    monkeypatch.setattr(ring_sieve, "BUSY", busy)
    monkeypatch.setattr(ring_sieve, "FIRSTS_AT_ONCE", 7)  # so that rings straddle the slices
    _, payments = tangle(seed)
    for hops, days in ((12, 14), (3, 5)):
        everything = oracle(payments, hops, days)
        for filters in ([], [{"A0", "A1", "A4"}], [{"A0", "A1"}, {"A1", "A2"}], [{"A3"}], [set()]):
            expected = everything
            for accounts in filters:
                expected = through(expected, payments, accounts)
            found = search(payments, filters, max_hops=hops, window_days=days)
            assert found.complete and len(found.rings) == len(expected)
            assert {frozenset(ids(cycle)) for cycle in found.rings} == expected
        assert everything or hops == 3


def test_twelve_transfers_are_a_ring_and_thirteen_are_not():
    payments = [payment(f"{n}-{i}", f"{n}A{i}", f"{n}A{(i + 1) % n}", i, 100) for n in (12, 13) for i in range(n)]
    (ring,) = search(payments).rings
    assert ids(ring) == [f"12-{i}" for i in range(12)]


def test_two_accounts_that_often_pay_each_other_give_each_pair_once():
    found = search([payment(f"T{n:03}", *("AB", "BA")[n % 2], n / 20, 100) for n in range(200)])
    assert (len(found.rings), found.complete) == (100 * 100, True)


def test_paths_that_lead_nowhere_dont_explode():
    layers = [payment(f"T{i}-{n}", f"A{i}", f"A{i + 1}", i, 100) for i in range(11) for n in range(12)]
    found = search([*layers, payment("LATE", "A11", "A0", 13, 5)])
    assert (found.rings, found.complete) == ([], True)


def test_a_clique_that_uses_up_the_steps_hides_no_other_ring(monkeypatch):
    monkeypatch.setattr(ring_search, "MAX_STEPS", 5000)
    clique = [payment(f"K{a}{b}", a, b, 0, 100) for a, b in permutations("ABCDEFGHIJK", 2)]
    found = search([*clique, payment("T1", "X", "Y", 50, 10), payment("T2", "Y", "X", 51, 9)])
    assert not found.complete and ["T1", "T2"] in map(ids, found.rings)


def test_the_order_of_rings():
    def pair(name, days, out, back):
        return [payment(name, f"{name}1", f"{name}2", 0, out), payment(f"{name}'", f"{name}2", f"{name}1", days, back)]

    payments = [
        *pair("refund", 1, 900, 900),
        *pair("own", 1, 900, 890),
        *pair("small", 9, 10, 9),
        *pair("large", 9, 100, 90),
        *pair("fast", 3, 10, 9),
        *pair("flagged", 9, 10, 9),
    ]
    owners = {"own1": [Party(id="C1")], "own2": [Party(id="C1")], "flagged2": [Party(id="C2", is_pep=True)]}
    ranked = sorted(search(payments).rings, key=lambda cycle: rings.rank(cycle, owners))
    assert [cycle[0].id for cycle in ranked] == ["flagged", "fast", "large", "small", "own", "refund"]
