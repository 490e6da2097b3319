"""The parts of a synthetic bank. Ids are given out last, so that they say nothing of how a part came to be."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from kyc.domain.screening.entries import Entry

YEAR_START = datetime(2025, 1, 1, tzinfo=UTC)
DAYS = 365
HOUR = 3600
DAY = 24 * HOUR
MONTH_STARTS = [(date(YEAR_START.year, month, 1) - YEAR_START.date()).days for month in range(1, 13)]
OPENING_RATES = {"USD": 1.0, "EUR": 1.08, "GBP": 1.27, "CAD": 0.72}
TRANSFER_REFERENCES = ("Loan", "Loan repayment", "Gift", "Services", "Deposit", "Car", "Family", "Holiday", None, None)
BRANCHES = ("Central", "Harbor", "Northgate", "Riverside", "Airport", "Old Town", "Westfield", "University")


@dataclass(eq=False, slots=True)
class Identifier:
    kind: str
    properties: dict[str, Any]
    ips: tuple["Identifier", ...] = ()  # a device's
    id: str = ""


@dataclass(eq=False, slots=True)
class Account:
    owner: "Party | None"
    currency: str
    kind: str = "outside"
    opened_on: date | None = None
    name: str | None = None  # whom an outside account belongs to, as payments state it
    country: str | None = None  # of a foreign one
    opening_balance: float | None = None  # as the year begins
    id: str = ""


@dataclass(eq=False, slots=True)
class Party:
    name: str
    kind: str
    country: str
    banks_here: bool = True
    birth_date: date | None = None
    industry: str | None = None
    is_pep: bool = False
    on_watchlist: bool = False
    sanctioned: bool = False
    day_to_day: bool = False
    employer: "Party | None" = None
    accounts: list[Account] = field(default_factory=list)
    identifiers: list[Identifier] = field(default_factory=list)
    owners: list[tuple["Party", int, bool]] = field(default_factory=list)  # who, percent, control
    particulars: dict[str, Any] = field(default_factory=dict)
    id: str = ""

    def identifier(self, kind: str) -> Identifier:
        return next(identifier for identifier in self.identifiers if identifier.kind == kind)

    def share(self, shared: Identifier) -> None:
        """Use another's identifier in place of one's own."""
        self.identifiers = [own for own in self.identifiers if own.kind != shared.kind]
        self.identifiers.append(shared)


@dataclass(eq=False, slots=True)
class Payment:
    time: int  # seconds into the year
    source: Account | None
    target: Account | None
    cents: int
    currency: str
    channel: str
    reference: str | None
    branch: str | None = None


@dataclass
class Plant:
    """One entry of the truth file: a pattern, or with `twin` the innocent thing that resembles it."""

    kind: str
    payments: Sequence[Payment] = ()
    parties: Sequence[Party] = ()
    twin: str | None = None


class Bank:
    def __init__(self, size: int, seed: int) -> None:
        self.size = size
        self.seed = seed
        self.random = random.Random(seed)
        self.parties: list[Party] = []
        self.accounts: list[Account] = []
        self.orphans: list[Identifier] = []
        self.payments: list[Payment] = []
        self.plants: list[Plant] = []
        self.listed: list[Entry] = []
        self.rates = {currency: self._drifting(rate) for currency, rate in OPENING_RATES.items()}

    def _drifting(self, rate: float) -> list[float]:
        months = [rate]
        while len(months) < 12:
            months.append(1.0 if rate == 1 else round(months[-1] * self.random.uniform(0.985, 1.015), 4))
        return months

    def scaled(self, per_thousand: float, at_least: int = 1) -> int:
        return max(at_least, round(self.size * per_thousand / 1000))

    def open_account(self, owner: Party, currency: str, kind: str, day: int | None = None) -> Account:
        day = -self.random.randint(30, 15 * 365) if day is None else day
        opened = YEAR_START.date() + timedelta(days=day)
        if owner.birth_date:
            opened = max(opened, owner.birth_date + timedelta(days=18 * 366))
        account = Account(owner, currency, kind, opened)
        owner.accounts.append(account)
        self.accounts.append(account)
        return account

    def outside_account(self, name: str, currency: str = "USD") -> Account:
        self.accounts.append(Account(None, currency, name=name))
        return self.accounts[-1]

    def moment(self, day: int) -> int:
        """A waking hour of that day."""
        return day * DAY + self.random.randrange(7 * HOUR, 22 * HOUR)

    def pay(
        self,
        time: int,
        source: Account | None,
        target: Account | None,
        dollars: float,
        channel: str = "transfer",
        reference: str | None = None,
        currency: str | None = None,
        step: float = 0.01,
    ) -> Payment:
        """Book a payment worth about `dollars`, as a multiple of `step` in the paying account's currency."""
        currency = currency or next(account for account in (source, target) if account).currency
        # At the opening rate all year, so that a salary or a rent stays the same from month to month.
        steps = max(1, round(dollars / OPENING_RATES[currency] / step))
        cents = round(steps * step * 100)
        payment = Payment(time, source, target, cents, currency, channel, reference)
        self.payments.append(payment)
        return payment

    def transfer(self, time: int, source: Account, target: Account, dollars: float) -> Payment:
        """A one-off transfer. Planted and ordinary ones both come from here, so that they look alike."""
        invoice = target.kind == "business" or self.random.random() < 0.1
        reference = self.invoice() if invoice else self.random.choice(TRANSFER_REFERENCES)
        step = self.random.choice((0.01, 1, 10)) if dollars > 1000 else self.random.choice((0.01, 1))
        return self.pay(time, source, target, self._on_the_day(dollars, source, time), reference=reference, step=step)

    def cash(self, time: int, account: Account, dollars: float, paid_in: bool) -> Payment:
        source, target = (None, account) if paid_in else (account, None)
        payment = self.pay(time, source, target, self._on_the_day(dollars, account, time), "cash", step=10)
        payment.branch = self.random.choice(BRANCHES)
        return payment

    def _on_the_day(self, dollars: float, account: Account, time: int) -> float:
        """What `pay` must be given for the payment to be worth `dollars` at that month's rate."""
        month = bisect_right(MONTH_STARTS, time // DAY) - 1
        return dollars * OPENING_RATES[account.currency] / self.rates[account.currency][month]

    def invoice(self) -> str:
        return f"Invoice {self.random.randint(1000, 99999)}"

    def identifiers(self) -> list[Identifier]:
        found: list[Identifier] = []
        for party in self.parties:
            found += party.identifiers
        found += self.orphans
        ips: list[Identifier] = []
        for identifier in found:
            ips += identifier.ips
        return list(dict.fromkeys(found + ips))

    def assign_ids(self) -> None:
        prefixes = {"address": "ADDR", "device": "DEV", "card": "CARD", "document": "DOC"}
        groups: dict[str, list[Party | Account | Identifier]] = {"ACCT": list(self.accounts)}
        for party in self.parties:
            groups.setdefault("CUST" if party.banks_here else "COMP", []).append(party)
        for identifier in self.identifiers():
            groups.setdefault(prefixes.get(identifier.kind, identifier.kind.upper()), []).append(identifier)
        for prefix, members in groups.items():
            self.random.shuffle(members)
            for number, member in enumerate(members, 1):
                member.id = f"{prefix}_{number:05}"
        self.payments.sort(key=lambda payment: payment.time)

    def payment_ids(self) -> Iterator[tuple[str, Payment]]:
        """Made as they are read, since millions of them would take much memory."""
        return ((f"TXN_{number:06}", payment) for number, payment in enumerate(self.payments, 1))
