"""Payments as one account sees them: in or out, and with whom."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from kyc.domain.detection.records import Declared, Records
from kyc.domain.payments import Transfer

T = TypeVar("T")
HELD_TRANSFERS = 250_000


class Counterparty(NamedTuple):
    """Who is on the other side. A customer is one party, however many accounts they use."""

    kind: Literal["customer", "outside account", "cash"]
    id: str = ""


CASH = Counterparty("cash")


class Leg(NamedTuple):
    """A transfer as one account sees it. Sorts by time."""

    transfer: Transfer
    inward: bool
    party: Counterparty

    @property
    def time(self) -> int:
        return self.transfer.time


def transfers_of(legs: Iterable[Leg]) -> list[Transfer]:
    return [leg.transfer for leg in legs]


def parties_of(legs: Sequence[Leg]) -> set[Counterparty]:
    return {leg.party for leg in legs}


class Books:
    """The records, with what was read of them kept at hand. It notes whose payments are asked for."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.consulted: set[str] = set()
        self._holders: dict[str, list[str]] = {"": []}  # cash has no account
        self._parties = {"": CASH}
        self._accounts: dict[str, list[str]] = {}
        self._declared: dict[str, Declared] = {}
        self._transfers: dict[bool, dict[str, list[Transfer]]] = {True: {}, False: {}}  # in, and out
        self._worked_out: dict[Hashable, Any] = {}

    @cached_property
    def data_start(self) -> int:
        return self.records.data_start()

    @cached_property
    def country_levels(self) -> dict[str, str]:
        return self.records.country_levels()

    def read(self, accounts: Iterable[str], sides: Iterable[bool] = (True, False)) -> None:
        """Fetch these accounts' payments and their counterparties' holders, in a few round trips."""
        accounts = list(accounts)
        met = set(accounts)
        for inward in sides:
            book = self._transfers[inward]
            missing = [account for account in accounts if account not in book]
            found = self.records.received(missing) if inward else self.records.sent(missing)
            book.update(found)
            for transfers in found.values():
                met.update(transfer.source if inward else transfer.target for transfer in transfers)
        self.read_holders(met)

    def read_holders(self, accounts: Iterable[str]) -> None:
        missing = {account for account in accounts if account not in self._holders}
        found = self.records.holders_of(missing) if missing else {}
        for account in missing:
            holders = self._holders[account] = found.get(account, [])
            if holders:
                self._parties[account] = Counterparty("customer", holders[0])
            else:
                self._parties[account] = Counterparty("outside account", account)

    def read_declared(self, customers: Iterable[str]) -> None:
        missing = {customer for customer in customers if customer not in self._declared}
        if missing:
            self._declared.update(self.records.declared(missing))

    def forget_if_many(self) -> None:
        """Bound the memory of a sweep."""
        if sum(sum(map(len, book.values())) for book in self._transfers.values()) > HELD_TRANSFERS:
            self._transfers = {True: {}, False: {}}
            self._worked_out.clear()

    def once(self, account: str, name: Hashable, work: Callable[[], T]) -> T:
        """What follows from one account's payments, worked out once however many of its counterparties ask."""
        self.consulted.add(account)
        if (account, name) not in self._worked_out:
            self._worked_out[account, name] = work()
        found: T = self._worked_out[account, name]
        return found

    def holders(self, accounts: Sequence[str]) -> list[str]:
        """Whoever holds any of them, each once."""
        self.read_holders(accounts)
        return list(dict.fromkeys(holder for account in accounts for holder in self._holders[account]))

    def accounts_of(self, customer: str) -> list[str]:
        if customer not in self._accounts:
            self._accounts[customer] = self.records.accounts_of(customer)
        return self._accounts[customer]

    def holdings(self, account: str) -> list[list[str]]:
        """All the accounts of each of its holders. An outside account stands alone."""
        return [self.accounts_of(holder) for holder in self.holders([account])] or [[account]]

    def declared(self, account: str) -> dict[str, Declared]:
        holders = self.holders([account])
        self.read_declared(holders)
        return {holder: self._declared[holder] for holder in holders}

    def country_of(self, party: Counterparty) -> str | None:
        if party.kind != "customer":
            return None
        self.read_declared([party.id])
        return self._declared[party.id].country

    def party(self, account: str) -> Counterparty:
        if account not in self._parties:
            self.read_holders([account])
        return self._parties[account]

    def sent(self, account: str) -> list[Transfer]:
        return self._side(account, inward=False)

    def received(self, account: str) -> list[Transfer]:
        return self._side(account, inward=True)

    def _side(self, account: str, inward: bool) -> list[Transfer]:
        self.consulted.add(account)
        if account not in self._transfers[inward]:
            self.read([account], [inward])
        return self._transfers[inward][account]

    def cash(self, accounts: list[str], inward: bool) -> list[Transfer]:
        return sorted(transfer for account in accounts for transfer in self._side(account, inward) if transfer.cash)

    def legs(self, account: str, inward: bool) -> list[Leg]:
        """Payments with others: moves between one holder's accounts are left out."""

        def work() -> list[Leg]:
            transfers = self._side(account, inward)
            legs = (Leg(t, inward, self._parties[t.source if inward else t.target]) for t in transfers)
            own = self.party(account)
            return [leg for leg in legs if leg.party != own]

        return self.once(account, inward, work)

    def both_sides(self, account: str) -> tuple[list[Leg], list[Leg]]:
        return self.legs(account, inward=True), self.legs(account, inward=False)

    def one_offs(self, account: str) -> list[Transfer]:
        """The payments that are the only ones that it ever exchanged with another's account."""
        ins, outs = self.both_sides(account)
        others = [leg.transfer.source for leg in ins] + [leg.transfer.target for leg in outs]
        times_met = Counter(others)
        return [leg.transfer for leg, other in zip(ins + outs, others, strict=True) if other and times_met[other] == 1]
