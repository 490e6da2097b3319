"""The vectorised, incremental sweep against the plain one: every detector at every account, with nothing kept."""

import random
from datetime import timedelta, timezone
from decimal import Decimal

import pytest

from kyc.domain.detection import layering, rings
from kyc.domain.detection.books import Books
from kyc.domain.detection.examining import examine, unrecorded_at
from kyc.domain.detection.findings import PRECEDENCE
from kyc.domain.detection.records import Declared
from kyc.domain.detection.ring_search import RingSearch
from kyc.domain.detection.sweep import sweep_entity
from kyc.domain.detection.weighing import Weighing
from kyc.domain.parties import Party
from kyc.domain.payments import DAY, millis
from kyc.domain.snapshot import whole_sweep
from kyc.domain.snapshot.columns import Columns
from kyc.domain.snapshot.layers import joints
from kyc.domain.snapshot.whole_sweep import WholeSweep, Workings
from kyc.domain.thresholds import Thresholds
from kyc.progress import Progress
from kyc.schemas import Key
from tests.banks import payment
from tests.domain.records import ListRecords, sweep

ACCOUNTS = [f"A{n}" for n in range(45)]
LOOSE = Thresholds.model_validate(
    {"fan_in": {"min_parties": 3}, "dormant_reactivation": {"quiet_days": 30}, "chain": {"min_hops": 3}}
)


class RandomBank:
    """Payments in short spells among a few accounts, so that every shape arises by chance."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.made = 0
        self.payments = [one for _ in range(14) for one in self.spell()]
        self.facts = {}
        for _ in range(4):
            self.change_facts()

    def spell(self):
        chance = self.chance
        day, length = chance.randrange(300), chance.choice((1, 4, 12, 70))
        group = [*chance.sample(ACCOUNTS, chance.choice((4, 7, 12))), None]
        level = chance.choice((100, 3000, 9000))
        payers, payees = chance.choice([(group, group), (group[:2], group[2:]), (group[2:], group[:2])])
        for _ in range(chance.choice((5, 12, 25))):
            self.made += 1
            source, target = chance.choice(payers), chance.choice(payees)
            amount = level * chance.choice((0, 0.9, 1, 1, 1, 1.1, 4))
            when = day + chance.randrange(4 * length) / 4
            one = payment(f"T{self.made}", source, target, when, round(amount), chance.choice(["USD"] * 6 + ["EUR"]))
            more = {"to_country": "Iran"} if chance.random() < 0.03 else {"branch": chance.choice("xy")}
            if source or target:
                yield one._replace(more=more, timestamp=one.timestamp.astimezone(timezone(timedelta(hours=-8))))

    def change_facts(self):
        chance = self.chance
        for name, key, value in (
            *(("owners", chance.choice(ACCOUNTS), Party(id=f"C{chance.randrange(12)}")) for _ in range(4)),
            ("opened", chance.choice(ACCOUNTS), chance.randrange(-400, 200)),
            ("declared", f"C{chance.randrange(12)}", Declared("person", chance.choice(("US", "IR")), 4000)),
            ("levels", "IR", chance.choice(("high", "high", "high", "low"))),
            ("rates", "EUR", Decimal(chance.choice(("1.25", "1.25", "0.5")))),
            ("rates", "USD", 1),
        ):
            self.facts.setdefault(name, {})[key] = value

    def records(self):
        return ListRecords(self.payments, **self.facts)


def plain_sweep(records, thresholds):
    books = Books(records)
    accounts = records.account_facts(records.accounts)
    search = RingSearch(thresholds.ring)
    search.around(records, records.accounts)
    weighing = Weighing(books, thresholds, unrecorded_at(accounts, books, thresholds))
    weighing.add(rings.ring_drafts(sorted(search.rings), True, books, []))
    weighing.add_accounts([examine(account, books, thresholds, PRECEDENCE) for account in accounts])
    one_offs = Columns.of(sorted({t for account in records.accounts for t in books.one_offs(account)}))
    found = joints(one_offs, one_offs.one_offs, thresholds, with_short_chains=True)
    weighing.add(layering.layered(found, thresholds))
    return weighing.finish([], [])


def test_the_sieves_lose_no_finding_of_any_kind():
    kinds = set()
    for seed in range(40):
        records, thresholds = RandomBank(seed).records(), (Thresholds(), LOOSE)[seed % 2]
        found = sweep(records, thresholds)
        assert found == plain_sweep(records, thresholds), seed
        kinds.update(finding.kind for finding in found.findings)
    assert kinds >= set(PRECEDENCE) - {"shared_identity", "stack"}


@pytest.mark.parametrize("seed", range(15))
def test_looking_again_at_what_changed_equals_a_full_sweep(seed):
    bank = RandomBank(seed)
    snapshot, workings, thresholds = bank.records().snapshot(), Workings(), LOOSE
    for _ in range(10):
        found = WholeSweep(snapshot, workings, thresholds, Progress()).run(list)
        assert found == sweep(bank.records(), thresholds)
        workings = Workings.model_validate_json(workings.model_dump_json())

        step = bank.chance.choice(["add", "add", "add one", "undo", "undo one", "facts", "thresholds"])
        changed = []
        if step.startswith("add"):
            changed = list(bank.spell())[: 1 if "one" in step else None]
            bank.payments += changed
        elif step.startswith("undo"):
            changed = bank.chance.sample(bank.payments, 1 if "one" in step else 10)
            bank.payments = [one for one in bank.payments if one not in changed]
        elif step == "facts":
            bank.change_facts()
        else:
            thresholds = Thresholds() if thresholds == LOOSE else LOOSE
        days = {millis(one.timestamp) // DAY for one in changed}
        records = bank.records()
        fresh = snapshot.payments.glossary.encode([t for t in records.transfers if t.time // DAY in days])
        snapshot, change = snapshot.updated(days, [fresh], records.snapshot().register if step == "facts" else None)
        workings.pending.add(change)


def test_an_interrupted_sweep_goes_on_where_it_stopped(monkeypatch):
    records = RandomBank(3).records()
    expected = sweep(records, LOOSE)
    examined = []

    def stopping_at_every_fifth(account, *rest):
        examined.append(account.id)
        if not len(examined) % 5:
            raise KeyboardInterrupt
        return examine(account, *rest)

    monkeypatch.setattr(whole_sweep, "examine", stopping_at_every_fifth)
    workings, found, stops = Workings(), None, 0
    while not found and stops < len(ACCOUNTS):
        try:
            found = WholeSweep(records.snapshot(), workings, LOOSE, Progress()).run(list)
        except KeyboardInterrupt:
            stops += 1
    assert found == expected and stops > 3
    assert len(examined) == len(set(examined)) + stops


@pytest.mark.parametrize("seed", range(6))
def test_an_accounts_own_sweep_has_its_layered_shapes_and_rules(seed):
    records = RandomBank(seed).records()
    for finding in sweep(records, LOOSE).findings:
        if finding.is_of_a_rule or finding.kind in ("bipartite", "stack"):
            own = sweep_entity(records, LOOSE, Key("Account", finding.principal_accounts[0]))
            assert finding.id in [found.id for found in own.findings]
