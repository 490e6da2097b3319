"""Payments in words: one by one, in groups, and where money came from or went."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kyc.domain.money import NO_CURRENCY, money
from kyc.domain.payments import DAY, Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import CASH, SUBJECT, Directory, Side
from kyc.reports.matters import Matter
from kyc.reports.phrases import day_at, flow, grouped, largest_first, span, total
from kyc.text import count, listing, quoted

NEARBY_DAYS = 30  # in which money may be the source or the use of a finding's
NAMED_NEARBY = 4
PARTIES_NAMED = 15
LONGEST_REFERENCE = 140
_WAYS: dict[Side, tuple[str, str]] = {"in": ("credits", "to"), "out": ("debits", "from")}


def one_payment(payment: Entry, directory: Directory) -> str:
    payer, payee = directory.payer(payment), directory.payee(payment)
    if payer.party == CASH:
        text = f"{payment.money} in cash was paid into account {payee.account}{at_branches([payment])}"
    elif payee.party == CASH:
        text = f"{payment.money} in cash was taken out of account {payer.account}{at_branches([payment])}"
    else:
        text = f"{payer} paid {payment.money} to {payee}{by_channels([payment])}{at_branches([payment])}"
        if abroad := _abroad([payment], directory):
            text += f" ({'from' if directory.side(payment) == 'in' else 'to'} {abroad})"
    return f"On {payment.day}, {text}{_reference(payment)}."


def one_by_one(payments: Sequence[Entry], directory: Directory) -> Iterator[str]:
    """The subject's money in, and out, are each one sentence, which doesn't name the subject again and again."""
    for side, own in grouped(payments, directory.side).items():
        if side not in _WAYS or len(own) == 1:
            yield from (one_payment(payment, directory) for payment in own)
        else:
            has_several = len({_own_account(payment, directory) for payment in own}) > 1
            yield _run(own, directory, [_item([payment], directory, has_several) for payment in own])


def in_groups(payments: Sequence[Entry], directory: Directory, most: int) -> Iterator[str]:
    """The subject's money by counterparty, and cash by branch. The smallest groups are summed up."""
    for side, own in grouped(payments, directory.side).items():
        if len(own) == 1:
            yield one_payment(own[0], directory)
            continue
        if side not in _WAYS:
            yield from _between(own, directory, "the subject's own accounts" if side == "own" else "the other parties")
            continue
        groups = grouped(own, lambda one: (directory.other(one).party, one.branch)).values()
        yield _run(own, directory, _items(groups, directory, most))
        smallest, largest = (pick(own, key=lambda payment: payment.weight) for pick in (min, max))
        if smallest.money != largest.money:
            yield f"Single payments ranged from {smallest.money} to {largest.money}."


def _between(payments: Sequence[Entry], directory: Directory, whom: str) -> Iterator[str]:
    yield f"Between {whom} there were {flow(payments)}, {span(payments)}."
    others = [str(end) for end in directory.ends(payments) if end.party != SUBJECT]
    if others:
        yield f"Those parties are {listing(others, PARTIES_NAMED)}."


def _items(groups: Iterable[list[Entry]], directory: Directory, most: int) -> list[str]:
    """The largest groups in the order in which they began, and the rest as one."""
    ordered = largest_first(groups)
    named = sorted(ordered[:most], key=lambda group: group[0].order)
    items = [_item(group, directory, names_account=False) for group in named]
    rest = [payment for group in ordered[most:] for payment in group]
    if rest:
        items.append(f"and {flow(rest, 'further payment')}")
    return items


def _abroad(payments: Sequence[Entry], directory: Directory) -> str:
    """The other side's countries, if all are known and they aren't just the subject's own."""
    if directory.side(payments[0]) not in _WAYS:
        return ""
    found = dict.fromkeys(map(directory.far_country, payments))
    return "" if None in found or list(found) == [directory.home] else listing(map(str, found))


def _own_account(payment: Entry, directory: Directory) -> str | None:
    return payment.to_account if directory.side(payment) == "in" else payment.from_account


def _run(payments: Sequence[Entry], directory: Directory, items: list[str]) -> str:
    noun, way = _WAYS[directory.side(payments[0])]
    own = accounts(_own_account(payment, directory) for payment in payments)
    return f"The {noun} {way} {own} were: {'; '.join(items)}."


def _item(payments: Sequence[Entry], directory: Directory, names_account: bool) -> str:
    """Of the subject's payments in one direction with one party."""
    first = payments[0]
    other, is_in = directory.other(first), directory.side(first) == "in"
    text = total(payments)
    if other.party == CASH:
        text += f"{_worth(first) if len(payments) == 1 else ''} in cash"
    else:
        theirs = accounts(directory.other(payment).account for payment in payments)
        text += f" {'from' if is_in else 'to'} {_with_accounts(other.name, theirs)}"
        if abroad := _abroad(payments, directory):
            text += f" in {abroad}"
        text += by_channels(payments)
    text += at_branches(payments)
    if len(payments) > 1:
        return f"{text}, in {count(len(payments), 'payment')} {span(payments)}"
    text += f" {span(payments)}"
    if names_account:
        text += f", {'into' if is_in else 'from'} {_own_account(first, directory)}"
    return text + _reference(first)


def _reference(payment: Entry) -> str:
    if not payment.reference:
        return ""
    cut = "…" if len(payment.reference) > LONGEST_REFERENCE else ""
    return f", with the reference {quoted(payment.reference[:LONGEST_REFERENCE] + cut)}"


def _worth(payment: Entry) -> str:
    """The thresholds for cash are in dollars."""
    if payment.usd is None or payment.currency in ("USD", NO_CURRENCY):
        return ""
    return f" (worth {money(round(payment.usd, 2), 'USD')})"


def _with_accounts(name: str | None, own_accounts: str) -> str:
    if name and own_accounts:
        return f"{name} ({own_accounts})"
    return name or own_accounts or "an unnamed party"


def accounts(ids: Iterable[str | None]) -> str:
    distinct = [id for id in dict.fromkeys(ids) if id]
    if not distinct:
        return ""
    return f"{'account' if len(distinct) == 1 else 'accounts'} {listing(distinct, 8)}"


def branches_of(payments: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(payment.branch for payment in payments if payment.branch))


def at_branches(payments: Sequence[Entry]) -> str:
    branches = branches_of(payments)
    if not branches:
        return ""
    return f" at the {listing(branches)} {'branch' if len(branches) == 1 else 'branches'}"


def by_channels(payments: Sequence[Entry]) -> str:
    channels = dict.fromkeys(payment.channel for payment in payments)
    if None in channels:
        return ""
    return f" by {listing(('ACH' if channel == 'ach' else str(channel) for channel in channels), 4)}"


def both_ways(payments: Sequence[Entry], directory: Directory) -> str:
    """ "received 5.00 USD and paid out 4.00 USD, in 2 payments": the subject's own side of them."""
    sides = grouped(payments, directory.side)
    verbs: dict[Side, str] = {"in": "received {}", "out": "paid out {}", "own": "moved {} between own accounts"}
    parts = [verb.format(total(sides[side])) for side, verb in verbs.items() if side in sides]
    own = len(payments) - len(sides.get("others", []))
    if len(parts) > 1:
        return f"{listing(parts)} ({count(own, 'payment')} in all)"
    return f"{listing(parts)} in {'one payment' if own == 1 else count(own, 'payment')}"


class Nearby(NamedTuple):
    side: Side
    payments: list[Entry]
    period: str


def nearby(file: CaseFile, matter: Matter, payments: Sequence[Entry]) -> Nearby | None:
    """Where the subject's money only came in, what left from then on. Where it only left, what came in before."""
    if not matter.findings or matter.kind == "profile_deviation":  # everyday money has no one source or use
        return None
    own = [payment for payment in payments if file.directory.side(payment) in _WAYS and payment.timestamp]
    sides = set(map(file.directory.side, own))
    if len(sides) != 1:
        return None
    start, end = own[0].order[0], own[-1].order[0]
    first, last = file.facts.data_start, file.facts.data_end
    if sides == {"in"}:
        side: Side = "out"
        end += NEARBY_DAYS * DAY
        period = f"From {own[0].day} until {day_at(end)}, {NEARBY_DAYS} days after these payments"
        if last is not None and last < end:
            period = f"From {own[0].day} until {day_at(last)}, when the records end"
    else:
        side = "in"
        start -= NEARBY_DAYS * DAY
        period = f"From {day_at(start)}, {NEARBY_DAYS} days before these payments, until {own[-1].day}"
        if start < first:
            period = f"From {day_at(first)}, when the records begin, until {own[-1].day}"
    return Nearby(side, [payment for payment in file.payments(side) if start <= payment.order[0] <= end], period)


def source_or_use(file: CaseFile, around: Nearby) -> str:
    """It says what moved in those days, and not that it was the same money."""
    side, payments, period = around
    if not payments:
        return f"{period}, the records show no payment {'into' if side == 'in' else 'out of'} the subject's accounts."
    groups = grouped(payments, lambda payment: file.directory.other(payment).party).values()
    items = _items(groups, file.directory, NAMED_NEARBY)
    verb = "received" if side == "in" else "paid out"
    if len(items) == 1:
        return f"{period}, {file.name} {verb} {items[0]}."
    return f"{period}, {file.name} {verb} {total(payments)}: {'; '.join(items)}."
