"""The bank at one moment, and what differs from the moment before."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kyc.domain.detection.records import AccountFacts, Declared
from kyc.domain.parties import Party
from kyc.domain.payments import DAY, Transfer
from kyc.domain.snapshot.arrays import Grouped, Ints, Mask, distinct
from kyc.domain.snapshot.columns import Arrays, Columns, Glossary
from kyc.domain.snapshot.register import Register


@dataclass
class Change:
    accounts: set[str] = field(default_factory=set)  # whose payments or particulars differ
    days: set[int] = field(default_factory=set)  # since 1970, on which a payment differs
    of_parties: bool = False
    of_everything: bool = False

    def add(self, other: "Change") -> None:
        self.accounts |= other.accounts
        self.days |= other.days
        self.of_parties |= other.of_parties
        self.of_everything |= other.of_everything


class Snapshot:
    """It serves the detectors as `Records`."""

    def __init__(self, payments: Columns, register: Register, gaps: list[str]) -> None:
        self.payments = payments
        self.register = register
        self.gaps = gaps
        self.accounts = payments.glossary.accounts
        self._held = self.accounts.numbers(register.holders)  # which also numbers those with no payment

    @classmethod
    def of(cls, parts: list[Arrays], glossary: Glossary, register: Register, gaps: list[str]) -> "Snapshot":
        payments = Columns.joined(parts, glossary)
        payments.arrays["usd"] = _in_dollars(payments, register)
        return cls(payments, register, gaps)

    def updated(
        self, days: Collection[int], parts: list[Arrays], register: Register | None
    ) -> tuple["Snapshot", Change]:
        """With `parts` in place of all the payments of these days, and the register if it is new."""
        old = self.payments
        is_replaced = np.isin(old.time // DAY, list(days))
        fresh = Columns.joined(parts, old.glossary)
        change = Change(of_parties=register is not None)
        for transfer in _unpriced(old, np.flatnonzero(is_replaced)) ^ _unpriced(fresh, np.arange(len(fresh))):
            change.accounts.update((transfer.source, transfer.target))
            change.days.add(transfer.time // DAY)
        new = Snapshot.of([old.part(~is_replaced), fresh.arrays], old.glossary, register or self.register, self.gaps)
        if register:
            change.add(new._change_of_register(self.register))
        change.of_everything |= new.data_start() != self.data_start()  # which bears on every account's dormancy
        change.accounts.discard("")
        return new, change

    def _change_of_register(self, old: Register) -> Change:
        payments = self.payments
        accounts = self.register.accounts_changed_since(old)
        is_changed = self.mask_of(accounts)
        is_repriced = ~np.isclose(payments.arrays["usd"], _in_dollars(payments, old), 0, 0, equal_nan=True)
        rows = is_repriced | is_changed[payments.source] | is_changed[payments.target]
        accounts.update(self.names(distinct(np.concatenate([payments.source[rows], payments.target[rows]]))))
        days = set(distinct(payments.time[is_repriced] // DAY).tolist())
        return Change(accounts, days, of_everything=self.register.country_levels != old.country_levels)

    def mask_of(self, accounts: Iterable[str]) -> Mask:
        mask = np.zeros(len(self.accounts), bool)
        mask[[self.accounts[account] for account in accounts if account in self.accounts]] = True
        return mask

    def names(self, numbers: Ints) -> list[str]:
        return [self.accounts.texts[number] for number in numbers.tolist()]

    @cached_property
    def party(self) -> Ints:
        """By account, the number of one account that stands for all of its first holder's. As `Books.party`."""
        party = np.arange(len(self.accounts))
        standing: dict[str, int] = {}
        held = zip(self._held.tolist(), self.register.holders.values(), strict=True)
        party[self._held] = [standing.setdefault(holders[0], account) for account, holders in held]
        return party

    @cached_property
    def one_offs(self) -> Ints:
        """As `Columns.one_offs`, without those between one holder's accounts."""
        rows = self.payments.one_offs
        is_with_another: Mask = self.party[self.payments.source[rows]] != self.party[self.payments.target[rows]]
        return rows[is_with_another]

    @cached_property
    def _sent(self) -> Grouped:
        return self.payments.grouped(self.payments.source, np.flatnonzero(self.payments.moves))

    @cached_property
    def _received(self) -> Grouped:
        return self.payments.grouped(self.payments.target, np.flatnonzero(self.payments.moves))

    def data_start(self) -> int:
        return int(self.payments.time[0]) if len(self.payments) else 0

    def sent(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]:
        return {account: self._transfers(self._sent, account) for account in accounts}

    def received(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]:
        return {account: self._transfers(self._received, account) for account in accounts}

    def _transfers(self, book: Grouped, account: str) -> list[Transfer]:
        return sorted(self.payments.transfers(book.of(self.accounts.get(account, -1))))

    def account_facts(self, accounts: list[str]) -> list[AccountFacts]:
        facts = []
        for account in accounts:
            number = self.accounts.get(account, -1)
            payments = len(self._sent.of(number)) + len(self._received.of(number))
            facts.append(AccountFacts(account, self.register.opened.get(account), payments))
        return facts

    def holders_of(self, accounts: Iterable[str]) -> dict[str, list[str]]:
        return {account: self.register.holders[account] for account in accounts if account in self.register.holders}

    def accounts_of(self, customer: str) -> list[str]:
        return sorted(self.register.holdings.get(customer, []))

    def customers(self, ids: Iterable[str]) -> dict[str, Party]:
        return {id: self.register.party(id) for id in ids if id in self.register.customers}

    def declared(self, customers: Iterable[str]) -> dict[str, Declared]:
        return {id: self.register.declared(id) for id in customers}

    def country_levels(self) -> dict[str, str]:
        return self.register.country_levels


def _unpriced(payments: Columns, rows: Ints) -> set[Transfer]:
    return {transfer._replace(usd=None) for transfer in payments.transfers(rows)}


def _in_dollars(payments: Columns, register: Register) -> np.ndarray:
    """NaN without a rate. A rate holds from its time until the next one's."""
    words, currency = payments.glossary.words, payments.arrays["currency"]
    usd = np.where(currency == words.get("USD", -1), payments.amount, np.nan)
    for name, history in register.rates.items():
        if name in words and name != "USD":
            rows = np.flatnonzero(currency == words[name])
            rates = np.array([np.nan, *(float(rate) for _, rate in history)])
            latest = np.searchsorted([time for time, _ in history], payments.time[rows], side="right")
            usd[rows] = payments.amount[rows] * rates[latest]
    return usd
