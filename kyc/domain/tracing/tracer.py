"""Following money forward to where it went, or back to where it came from."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from heapq import heappop, heappush
from typing import NamedTuple, Protocol

from kyc.domain.money import Money, RateHistory, by_currency
from kyc.domain.parties import Party
from kyc.domain.payments import Payment, Transfer
from kyc.domain.tracing.allocation import Method, Part, Pot
from kyc.domain.tracing.trails import Hop

SAME_TIME = "Some payments have the very same time, so their order is a guess: credits were put first."
STARTS_EMPTY = "Opening balances are not counted, so each account is taken to start empty."
CONVERTED = "Other currencies were matched through their dated rates."
KEPT_APART = "Where there is no exchange rate, money was not followed into another currency."


class Accounts(Protocol):
    """What tracing reads of a bank."""

    def sent(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]: ...

    def received(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]: ...

    def payments(self, ids: Iterable[str]) -> dict[str, Payment]: ...

    def rates(self, currency: str) -> RateHistory: ...

    def owners_of(self, accounts: Iterable[str]) -> dict[str, list[Party]]: ...


@dataclass(frozen=True)
class Rules:
    forward: bool
    method: Method
    max_hops: int
    max_branches: int
    stops_outside: bool  # at an account that is no customer's, since only part of its activity is known


class _Lead(NamedTuple):
    """A hop that is yet to be followed. Sorts with the largest amount first."""

    negated_amount: float
    number: int
    hop: Hop
    transfer: Transfer
    path: tuple[str, ...]  # the payments so far, this one included


class Tracer:
    """Follows the largest amounts first, so that what the branch limit cuts is the small change."""

    def __init__(self, accounts: Accounts, rules: Rules) -> None:
        self._accounts = accounts
        self._rules = rules
        self._pots: dict[str, Pot] = {}
        self._leads: list[_Lead] = []
        self._branches = 0
        self.assumptions: list[str] = []

    def follow(self, starts: list[Transfer]) -> tuple[list[Hop], list[Money]]:
        """The trails of as many of these payments as the branch limit allows, and the total of the rest."""
        largest = sorted(starts, key=lambda transfer: (-(transfer.usd or transfer.amount), transfer))
        room = max(1, self._rules.max_branches // 3)  # the other branches are for following them
        payments = self._accounts.payments(transfer.id for transfer in largest)
        trails = []
        for transfer in sorted(largest[:room]):
            payment = payments[transfer.id]
            trails.append(self._open(Part(transfer, payment.amount), payment, payment.currency, ()))
        while self._leads:
            self._extend(heappop(self._leads))
        unfollowed = by_currency((payments[transfer.id].amount, transfer.currency) for transfer in largest[room:])
        return trails, unfollowed

    def _open(self, part: Part, payment: Payment, currency: str, path: tuple[str, ...]) -> Hop:
        transfer = part.transfer
        account = transfer.target if self._rules.forward else transfer.source
        hop = Hop(transaction=payment, amount=part.size, currency=currency, account_id=account or None)
        self._branches += 1
        heappush(self._leads, _Lead(-float(part.size), self._branches, hop, transfer, (*path, transfer.id)))
        return hop

    def _extend(self, lead: _Lead) -> None:
        """Account for all of the hop's amount, in further hops and in ends."""
        hop = lead.hop
        account = hop.account_id
        if not account:
            hop.end("cash" if lead.transfer.cash else "outside account", hop.amount)
            return
        hop.owners = self._accounts.owners_of([account]).get(account, [])
        if self._rules.stops_outside and not hop.owners:
            hop.end("outside account", hop.amount)
            return
        parts = self._split(hop, self._pot(account), lead.transfer)
        if len(lead.path) >= self._rules.max_hops:
            hop.end("hop limit", _total(parts))
        else:
            self._branch(lead, [part for part in parts if part.transfer.id not in lead.path])
            hop.end("tie in time", _total(part for part in parts if part.transfer.id in lead.path))
        hop.end("still held" if self._rules.forward else "opening balance", hop.amount - _total(parts))

    def _branch(self, lead: _Lead, parts: list[Part]) -> None:
        largest = sorted(parts, key=lambda part: (-part.size, part.transfer))
        room = self._rules.max_branches - self._branches
        payments = self._accounts.payments(part.transfer.id for part in largest[:room])
        for part in sorted(largest[:room]):
            lead.hop.hops.append(self._open(part, payments[part.transfer.id], lead.hop.currency, lead.path))
        lead.hop.end("branch limit", _total(largest[room:]))

    def _pot(self, account: str) -> Pot:
        if account not in self._pots:
            transfers = self._accounts.received([account])[account] + self._accounts.sent([account])[account]
            self._pots[account] = Pot(account, transfers, self._accounts.rates)
        return self._pots[account]

    def _split(self, hop: Hop, pot: Pot, transfer: Transfer) -> list[Part]:
        """The hop's amount, split without losing a cent: each part is the step between two rounded running totals."""
        unit = _smallest_unit(hop)
        parts = []
        fraction_so_far = Decimal(0)
        given = Decimal(0)
        for other, fraction in pot.fractions(transfer, self._rules.method):
            fraction_so_far += fraction
            due = min(hop.amount, (hop.amount * fraction_so_far).quantize(unit))
            if due > given:
                parts.append(Part(other, due - given))
                given = due
        if any(part.transfer.time == transfer.time for part in parts):
            self._assume(SAME_TIME)
        self._assume(STARTS_EMPTY)
        if pot.converted:
            self._assume(CONVERTED)
        if pot.kept_apart:
            self._assume(KEPT_APART)
        return parts

    def _assume(self, assumption: str) -> None:
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)


def _total(parts: Iterable[Part]) -> Decimal:
    return sum((part.size for part in parts), Decimal(0))


def _smallest_unit(hop: Hop) -> Decimal:
    if hop.currency in ("BTC", "ETH"):
        return Decimal("1e-8")
    places = max(2, -int(hop.amount.as_tuple().exponent))
    return Decimal(10) ** -places
