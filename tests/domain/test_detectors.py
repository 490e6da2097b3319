import random
from itertools import combinations

import pytest

from kyc.domain.detection.books import Books, Counterparty, Leg
from kyc.domain.detection.habits import LIKE_SIZE, episodes, novel
from kyc.domain.detection.records import Sharing
from kyc.domain.detection.sweep import sweep_entity
from kyc.domain.money import NO_CURRENCY
from kyc.domain.parties import Party
from kyc.domain.payments import Transfer
from kyc.domain.thresholds import Thresholds
from kyc.schemas import Key
from tests.banks import payment
from tests.domain.records import ListRecords, sweep


def series(*movements):
    return [payment(f"T{n}", *movement) for n, movement in enumerate(movements)]


MONTHS = range(0, 360, 30)
CASES = {
    "five senders": (series(*((f"S{n}", "H", n * 3.5, 500) for n in range(5))), ["fan_in"]),
    "five senders, a day too slow": (series(*((f"S{n}", "H", n * 3.75, 500) for n in range(5))), []),
    "a long run is one finding": (series(*(("H", f"R{n}", n, 500) for n in range(20))), ["fan_out"]),
    "payroll": (series(*(("H", f"R{n}", day, 2000) for day in MONTHS for n in range(8))), []),
    "a shop": (series(*((f"S{day}", "H", day, 30) for day in range(200))), []),
    "gather and scatter": (
        series(*((f"S{n}", "H", n, 900) for n in range(5)), *(("H", f"R{n}", 8 + n, 1400) for n in range(3))),
        ["gather_scatter"],
    ),
    "scatter and gather": (
        series(*(move for n in range(6) for move in (("S", f"M{n}", n, 20_000), (f"M{n}", "K", n + 1, 19_500)))),
        ["scatter_gather"],
    ),
    "contractors": (
        series(*(m for d in MONTHS for n in range(3) for m in (("S", f"M{n}", d, 900), (f"M{n}", "K", d + 1, 880)))),
        [],
    ),
    "exactly on the line": (series(*((None, "A", day, 10_000) for day in (0, 3, 7))), ["structuring"]),
    "over the line": (series(*((None, "A", day, "10000.01") for day in (0, 3, 7))), ["large_cash"] * 3),
    "in and out are apart": (series((None, "A", 0, 9000), (None, "A", 1, 9000), ("A", None, 6, 9000)), []),
    "takings": (series(*((None, "A", day, 9000) for day in range(0, 200, 2))), []),
    "once and large": (series(("S", "A", 0, 50_000), ("A", "R", 3, 45_000)), ["pass_through"]),
    "once and small": (series(("S", "A", 0, 500), ("A", "R", 1, 490)), []),
    "again and again": (
        series(*(m for n in range(3) for m in ((f"S{n}", "A", 20 * n, 500), ("A", f"R{n}", 20 * n + 1, 490)))),
        ["pass_through"],
    ),
    "salary, then rent": (series(*(m for d in MONTHS for m in (("E", "A", d, 2000), ("A", "L", d + 1, 1900)))), []),
    "waking": (
        series((None, "A", 0, 20), ("S", "A", 180, 12_000), ("A", "R", 190, 11_000)),
        ["dormant_reactivation"],
    ),
    "a gap that the data doesn't cover": (series(("S", "A", 0, 50_000)), []),
    "a refund": (series(("A", "B", 0, 80), ("B", "A", 2, 80)), []),
    "a ring hides no other pass": (
        series(("A", "B", 0, 5e4), ("B", "C", 1, 49e3), ("C", "A", 2, 48e3), ("S", "B", 30, 3e4), ("B", "R", 31, 29e3)),
        ["ring", "pass_through"],
    ),
    "a ring isn't also its hops": (
        series(("A", "B", 0, 50_000), ("B", "C", 1, 49_000), ("C", "A", 2, 48_000)),
        ["ring"],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_each_rule_and_its_twin(name):
    payments, kinds = CASES[name]
    assert [finding.kind for finding in sweep(ListRecords(payments)).findings] == kinds


@pytest.mark.parametrize(
    ("name", "description", "signs"),
    [
        ("five senders", "H was paid by 5 parties in 14 days", []),
        (
            "a long run is one finding",
            "H paid 20 parties in 19 days",
            ["twice as many counterparties as the threshold (+10)"],
        ),
        (
            "gather and scatter",
            "H was paid by 5 parties and paid 3 in 10 days",
            ["the money came in before it went out (+20)", "80% to 110% of it went out again (+25)"],
        ),
        (
            "scatter and gather",
            "S paid 6 intermediaries who all paid K, in 6 days",
            ["each forwarded after receiving (+20)", "each forwarded most of it (+25)"],
        ),
        ("exactly on the line", "3 cash deposits just under the reporting threshold in 7 days", []),
        ("once and large", "money left A within 72 hours of coming in, once", ["the sum is large (+10)"]),
        (
            "again and again",
            "money left A within 72 hours of coming in, 3 times in 41 days",
            ["it happened repeatedly (+15)"],
        ),
        ("waking", "A moved large sums after 180 quiet days", ["it left again (+30)"]),
        ("a ring isn't also its hops", "3 transfers came back to A in 2 days", ["its length (+5)", "its speed (+15)"]),
    ],
)
def test_a_finding_says_what_it_is_and_why_it_is_strong(name, description, signs):
    (finding,) = sweep(ListRecords(CASES[name][0])).findings
    assert (finding.description, finding.reasons) == (description, ["it has the shape (+40)", *signs])
    assert finding.strength == 40 + sum(int(sign.partition("+")[2][:-1]) for sign in signs)


def test_a_fan_is_stronger_if_it_is_unlike_the_accounts_past():
    (finding,) = sweep(ListRecords([payment("OLD", "E", "H", -60, 100), *CASES["five senders"][0]])).findings
    assert finding.reasons[1:] == ["the counterparties are new to it (+15)", "far above its own history (+20)"]


def test_cash_is_added_over_an_owners_accounts_and_branches():
    cash = [payment(f"K{n}", f"A{n % 2}", None, n, 9500)._replace(more={"branch": n}) for n in range(4)]
    owner = Party(id="C", on_watchlist=True)
    (finding,) = sweep(ListRecords(cash, {"A0": owner, "A1": owner})).findings
    assert finding.description.startswith("4 cash withdrawals") and finding.principal_customers == ["C"]
    assert finding.reasons[1:] == [
        "several accounts (+20)",
        "several branches (+15)",
        "more items than the threshold (+10)",
        "a flagged customer (+15)",
    ]
    assert sweep(ListRecords(cash)).findings == []


def test_a_ring_within_one_owners_accounts_is_no_finding():
    owners = dict.fromkeys("ABC", Party(id="C1"))
    assert sweep(ListRecords(CASES["a ring isn't also its hops"][0], owners)).findings == []


def test_a_credit_that_stays_is_no_waking_if_its_payer_does_this_all_year():
    sale = [payment("OLD", None, "A", 0, 20), payment("SALE", "ESCROW", "A", 400, 200_000)]
    (finding,) = sweep(ListRecords(sale)).findings
    assert finding.reasons[1:] == ["quiet for over a year (+10)"]
    others = [payment(f"T{n}", "ESCROW", f"R{n}", 60 * n, 150_000) for n in range(7)]
    assert sweep(ListRecords(sale + others)).findings == []


def test_a_first_payment_wakes_an_account_only_if_it_is_known_to_be_old():
    large = payment("LARGE", None, "A", 200, 50_000)._replace(channel="cheque")
    payments = [payment("FIRST", None, "B", 0, 5), large]
    (finding,) = sweep(ListRecords(payments, opened={"A": -900})).findings
    assert "after at least 200 quiet days" in finding.description
    new = sweep(ListRecords(payments, opened={"A": 190}))
    unknown = sweep(ListRecords(payments))
    assert (new.findings, new.notes, unknown.findings) == ([], [], [])
    assert "inconclusive for 1 account" in unknown.notes[0]


def test_without_an_opening_date_a_pass_says_so():
    payments = CASES["once and large"][0]
    dated = sweep(ListRecords(payments, opened={"A": -10}))
    assert "the account is new (+25)" in dated.findings[0].reasons and dated.not_checked() == []
    (text,) = sweep(ListRecords(payments)).not_checked(["pass_through"])
    assert "1 account: the opening date is not recorded" in text


def test_without_a_channel_structuring_is_not_checked():
    found = sweep(ListRecords([p._replace(channel=None) for p in CASES["exactly on the line"][0]]))
    assert found.findings == [] and found.not_checked(["ring"]) == []
    assert found.not_checked(["structuring"])[0].startswith("Structuring could not be checked")


def test_a_missing_currency_is_not_taken_for_dollars():
    found = sweep(ListRecords([p._replace(currency=NO_CURRENCY) for p in CASES["waking"][0]]))
    assert [finding.amounts_compared for finding in found.findings] == [False]
    assert "currency is not recorded" in found.not_checked()[0]


def test_a_customer_and_an_outside_account_with_one_id_are_two_parties():
    books = Books(ListRecords(series(("17", "H", 0, 5), ("A", "H", 1, 5), (None, "H", 2, 5)), {"A": Party(id="17")}))
    assert len({leg.party for leg in books.legs("H", inward=True)}) == 3


def identities(*shared, names=()):
    """Each of `shared` is a kind, the identifier's id, and its users' one-character ids."""
    names = dict(names)
    sharings = [
        Sharing(id, kind, len(users), [Party(id=user, name=names.get(user)) for user in users])
        for kind, id, users in shared
    ]
    return sweep(ListRecords([], sharings=sharings)).findings


@pytest.mark.parametrize(
    ("shared", "groups"),
    [
        ([("document", "D", "ab")], ["ab"]),
        ([("device", "D", "ab")], []),
        ([("device", "D", "abc"), ("phone", "P", "abc")], ["abc"]),
        ([("address", "H", "abc")], []),
        ([("ip", "I", "abc")], []),
        ([("address", "H", "abc"), ("ip", "I", "bcd")], ["bc"]),
    ],
)
def test_which_sharing_is_a_shared_identity(shared, groups):
    assert ["".join(finding.customer_ids) for finding in identities(*shared)] == groups


def test_a_family_at_one_address_is_a_household_unless_it_shares_a_document():
    home = [("address", "H", "ab"), ("ip", "I", "ab")]
    family = {"a": "LÓPEZ, Maria", "b": "Juan Lopez"}
    assert identities(*home, names=family) == []
    (finding,) = identities(*home, ("document", "D", "ab"), names=family)
    assert (finding.description, finding.strength) == ("2 customers share: address, document and IP address", 75)


def test_names_that_repeat_the_ids_make_no_family():
    users = [Party(id=id, name=id) for id in ("1-UK", "2-UK")]
    home = [Sharing("H", "address", 2, users), Sharing("I", "ip", 2, users)]
    assert len(sweep(ListRecords([], sharings=home)).findings) == 1


def test_customers_and_documents_with_the_same_numbers_give_separate_findings():
    found = identities(("document", "3", "12"), ("document", "2", "13"))
    assert sorted(finding.customer_ids for finding in found) == [["1", "2"], ["1", "3"]]
    assert found[0].id != found[1].id


@pytest.mark.parametrize("name", [name for name, (_, kinds) in CASES.items() if kinds])
def test_a_principals_own_sweep_finds_what_the_whole_sweep_does(name):
    records = ListRecords(CASES[name][0])
    for finding in sweep(records).findings:
        for account in finding.principal_accounts:
            own = sweep_entity(records, Thresholds(), Key("Account", account))
            assert finding.id in [found.id for found in own.findings]


def random_legs(seed):
    chance = random.Random(seed)
    legs = []
    for n in range(40):
        transfer = Transfer(chance.randrange(100), f"T{n}", "A", "B", chance.choice((1, 3, 4, 10, 40)), "USD")
        legs.append(Leg(transfer, chance.random() < 0.5, Counterparty("customer", chance.choice("abcdefgh"))))
    return sorted(legs)


@pytest.mark.parametrize("seed", range(20))
def test_novel_legs_equal_brute_force(seed):
    legs = random_legs(seed)

    def is_usual(leg):
        far = [other for other in legs if other.party == leg.party and abs(other.time - leg.time) > 30]
        return any(leg.transfer.amount <= LIKE_SIZE * other.transfer.amount for other in far)

    assert novel(legs, 30) == [leg for leg in legs if not is_usual(leg)]


@pytest.mark.parametrize("seed", range(20))
def test_episodes_hold_every_leg_of_a_window_that_qualifies_once(seed):
    legs = random_legs(seed)
    expected = set()
    for first, last in combinations(range(len(legs)), 2):
        window = legs[first : last + 1]
        on_both_sides = {x.party for x in window if x.inward} & {x.party for x in window if not x.inward}
        if window[-1].time - window[0].time <= 12 and len(on_both_sides) >= 2:
            expected.update(window)
    found = episodes(legs, 12, lambda tally: tally.both >= 2)
    assert [leg for episode in found for leg in episode] == sorted(expected)


def test_two_sleepers_woken_by_one_payment_are_both_named_in_whichever_order_they_are_met():
    records = ListRecords([payment("OLD", "A", "B", 0, 5), payment("BIG", "A", "B", 300, 20_000)])
    (first,) = sweep(records).findings
    records.accounts.reverse()
    assert sweep(records).findings == [first] and first.principal_accounts == ["A", "B"]
