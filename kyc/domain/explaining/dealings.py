"""A subject's payments from their own side: with whom, which way, and whether that is new."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from kyc.domain.money import by_currency
from kyc.domain.parties import Party
from kyc.domain.payments import DAY, Entry
from kyc.domain.thresholds import StructuringRule
from kyc.text import count, fold, listing, quoted

CASH = "cash"


@dataclass(frozen=True)
class Dealing:
    payment: Entry
    is_in: bool
    other: str  # the same for all dealings with one counterparty
    name: str | None
    party: Party | None  # if they bank here

    @property
    def id(self) -> str:
        return self.payment.id

    @property
    def weight(self) -> Decimal:
        return self.payment.weight

    @property
    def day(self) -> float:
        return self.payment.order[0] / DAY

    @property
    def month(self) -> str:
        return self.payment.day[:7]

    @property
    def title(self) -> str:
        if self.party:
            return self.party.title
        return quoted(self.name) if self.name else self.other


def dealings_of(payments: Iterable[Entry], own: Collection[str], holders: Mapping[str, list[Party]]) -> list[Dealing]:
    """Without moves between their own accounts, and the payments of others."""
    dealings = []
    for payment in payments:
        is_in = payment.to_account in own
        if is_in == (payment.from_account in own):
            continue
        account = payment.from_account if is_in else payment.to_account
        party = next(iter(holders.get(account or "", [])), None)
        name = party.name if party else payment.from_name if is_in else payment.to_name
        if payment.channel == CASH and not account:
            dealings.append(Dealing(payment, is_in, CASH, None, None))
        else:
            other = f"account {account}" if account else fold(name or "") or f"the unnamed party to {payment.id}"
            dealings.append(Dealing(payment, is_in, party.id if party else other, name, party))
    return dealings


def weight_of(dealings: Iterable[Dealing]) -> Decimal:
    return sum((dealing.weight for dealing in dealings), Decimal(0))


def in_words(dealings: Sequence[Dealing], noun: str = "payment") -> str:
    """ "3 payments of 27,300.00 USD in all (T1, T2 and T3)". Currencies stay apart, as do in and out."""
    came, went = [one for one in dealings if one.is_in], [one for one in dealings if not one.is_in]
    if came and went:
        totals = f", {_total(came)} in and {_total(went)} out"
    else:
        totals = f" of {_total(dealings)}{' in all' if dealings[1:] else ''}"
    return f"{count(len(dealings), noun)}{totals} ({listing((one.id for one in dealings), 3)})"


def _total(dealings: Sequence[Dealing]) -> str:
    return " plus ".join(map(str, by_currency((one.payment.amount, one.payment.currency) for one in dealings)))


def just_under_the_line(dealings: Iterable[Dealing], rule: StructuringRule) -> list[Dealing]:
    return [one for one in dealings if one.other == CASH and rule.min_usd <= one.weight <= rule.max_usd]


def whom(dealings: Iterable[Dealing]) -> str:
    return listing(dict.fromkeys(dealing.title for dealing in dealings), 3)
