"""A bank held in lists, for the tests of detection and tracing."""

from datetime import timedelta
from decimal import Decimal

from kyc.domain.detection.records import AccountFacts, Declared
from kyc.domain.money import RateHistory
from kyc.domain.payments import Payment, Transfer, millis
from kyc.domain.snapshot.columns import Glossary
from kyc.domain.snapshot.register import Register
from kyc.domain.snapshot.snapshot import Snapshot
from kyc.domain.snapshot.whole_sweep import WholeSweep, Workings
from kyc.domain.thresholds import Thresholds
from kyc.progress import Progress
from tests.banks import START


class ListRecords:
    """`payments` are as `tests.banks.payment` makes them. `owners` and `opened` (a day's number) are by account."""

    def __init__(self, payments, owners=(), opened=(), sharings=(), rates=(("USD", 1),), declared=(), levels=()):
        self.gaps = []
        self._payments = {p.id: p for p in payments}
        self._rates = dict(rates)
        self._owners = dict(owners)
        self._opened = {account: millis(START + timedelta(days=day)) for account, day in dict(opened).items()}
        self._sharings = list(sharings)
        self._declared = dict(declared)
        self._levels = dict(levels)
        self.transfers = sorted(_transfer(p, dict(rates)) for p in payments if p.source != p.target)
        self.accounts = sorted({t.source for t in self.transfers}.union(t.target for t in self.transfers) - {""})

    def data_start(self):
        return self.transfers[0].time if self.transfers else 0

    def sent(self, accounts):
        return {account: [t for t in self.transfers if t.source == account] for account in accounts}

    def received(self, accounts):
        return {account: [t for t in self.transfers if t.target == account] for account in accounts}

    def payments(self, ids):
        return {id: _whole(self._payments[id]) for id in ids}

    def rates(self, currency):
        return RateHistory([(0, Decimal(self._rates[currency]))])

    def account_facts(self, accounts):
        sent, received = self.sent(accounts), self.received(accounts)
        return [AccountFacts(id, self._opened.get(id), len(sent[id] + received[id])) for id in accounts]

    def owners_of(self, accounts):
        return {account: [self._owners[account]] for account in accounts if account in self._owners}

    def holders_of(self, accounts):
        return {account: [self._owners[account].id] for account in accounts if account in self._owners}

    def accounts_of(self, customer):
        return sorted(account for account, owner in self._owners.items() if owner.id == customer)

    def customers(self, ids):
        known = list(self._owners.values())
        for sharing in self._sharings:
            known += sharing.users
        return {party.id: party for party in known if party.id in ids}

    def declared(self, customers):
        return {id: self._declared.get(id, Declared()) for id in customers}

    def country_levels(self):
        return self._levels

    def snapshot(self):
        known = self.customers(
            {party.id for party in self._owners.values()}.union(*(s.user_ids for s in self._sharings))
        )
        register = Register(
            customers={
                id: (c.name, c.is_pep, c.on_watchlist, c.sanctioned, *self.declared([id])[id])
                for id, c in known.items()
            },
            holders=self.holders_of(self._owners),
            opened=self._opened,
            rates={currency: [(0, Decimal(float(rate)))] for currency, rate in self._rates.items()},
            country_levels=self._levels,
        )
        glossary = Glossary()
        return Snapshot.of([glossary.encode(self.transfers)], glossary, register, [])

    def sharings(self, crowd, customers=None):
        return [s for s in self._sharings if customers is None or set(customers) & set(s.user_ids)]


def _whole(payment):
    ends = {"from_account": payment.source, "to_account": payment.target}
    moment = payment.timestamp.isoformat()
    return Payment(id=payment.id, timestamp=moment, amount=payment.amount, currency=payment.currency, **ends)


def _transfer(payment, rates):
    amount = float(payment.amount)
    usd = amount * float(rates[payment.currency]) if payment.currency in rates else None
    cash = payment.channel == "cash" if payment.channel else None
    ends = payment.source or "", payment.target or ""
    texts = [payment.more.get(name, "") for name in ("branch", "from_country", "to_country")]
    offset = payment.timestamp.utcoffset() // timedelta(milliseconds=1)
    return Transfer(millis(payment.timestamp), payment.id, *ends, amount, payment.currency, cash, usd, *texts, offset)


def sweep(records, thresholds=None):
    run = WholeSweep(records.snapshot(), Workings(), thresholds or Thresholds(), Progress())
    return run.run(lambda: records.sharings(None))
