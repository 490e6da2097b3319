"""Payments in words: one by one, in groups, and where money came from or went."""

from collections.abc import Iterable, Iterator, Sequence

from kyc.domain.payments import DAY, Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import CASH, Directory, Side
from kyc.reports.phrases import country_name, flow, grouped, largest_first, span, total
from kyc.text import count, listing, quoted

NEARBY_DAYS = 30  # in which money may be the source or the use of a finding's
NAMED_NEARBY = 4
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
    return f"On {payment.day}, {text}{_reference(payment)}."


def one_by_one(payments: Sequence[Entry], directory: Directory) -> Iterator[str]:
    """The subject's money in, and out, are each one sentence, which doesn't name the subject again and again."""
    for side, own in grouped(payments, directory.side).items():
        if side not in _WAYS or len(own) == 1:
            yield from (one_payment(payment, directory) for payment in own)
        else:
            has_several = len({_own_account(payment, directory) for payment in own}) > 1
            yield _run(own, directory, [_item([payment], directory, has_several) for payment in own], "")


def in_groups(payments: Sequence[Entry], directory: Directory, most: int) -> Iterator[str]:
    """The subject's money by counterparty, and cash by branch. The smallest groups are summed up."""
    for side, own in grouped(payments, directory.side).items():
        if side not in _WAYS:
            whose = "between the subject's own accounts" if side == "own" else "between the other parties"
            yield f"The payments {whose} were {flow(own)}, {span(own)}."
            continue
        groups = largest_first(grouped(own, lambda one: (directory.other(one).party, one.branch)).values())
        items = [_item(group, directory, names_account=False) for group in groups[:most]]
        rest = [payment for group in groups[most:] for payment in group]
        if rest:
            items.append(f"and {flow(rest, 'further payment')}")
        yield _run(own, directory, items, ", largest first,")
        smallest, largest = (pick(own, key=lambda payment: payment.weight) for pick in (min, max))
        if smallest.money != largest.money:
            yield f"Single payments ranged from {smallest.money} to {largest.money}."


def _own_account(payment: Entry, directory: Directory) -> str | None:
    return payment.to_account if directory.side(payment) == "in" else payment.from_account


def _run(payments: Sequence[Entry], directory: Directory, items: list[str], order: str) -> str:
    noun, way = _WAYS[directory.side(payments[0])]
    own = accounts(_own_account(payment, directory) for payment in payments)
    return f"The {noun} {way} {own}{order} were: {'; '.join(items)}."


def _item(payments: Sequence[Entry], directory: Directory, names_account: bool) -> str:
    """Of the subject's payments in one direction with one party."""
    first = payments[0]
    other, is_in = directory.other(first), directory.side(first) == "in"
    text = total(payments)
    if other.party == CASH:
        text += " in cash"
    else:
        theirs = accounts(directory.other(payment).account for payment in payments)
        text += f" {'from' if is_in else 'to'} {_with_accounts(other.name, theirs)}{by_channels(payments)}"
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


def countries(payments: Sequence[Entry]) -> Iterator[str]:
    """As the payments state them."""
    origins = dict.fromkeys(country_name(one.from_country) for one in payments if one.from_country)
    destinations = dict.fromkeys(country_name(one.to_country) for one in payments if one.to_country)
    parts = []
    if origins:
        parts.append(f"{listing(origins)} as the origin")
    if destinations:
        parts.append(f"{listing(destinations)} as the destination")
    if parts:
        yield f"The payment records give {', and '.join(parts)}."


def both_ways(payments: Sequence[Entry], directory: Directory) -> str:
    """ "received 5.00 USD and paid out 4.00 USD, in 2 payments": the subject's own side of them."""
    sides = grouped(payments, directory.side)
    verbs: dict[Side, str] = {"in": "received {}", "out": "paid out {}", "own": "moved {} between own accounts"}
    parts = [verb.format(total(sides[side])) for side, verb in verbs.items() if side in sides]
    own = len(payments) - len(sides.get("others", []))
    return f"{listing(parts)} in {'one payment' if own == 1 else count(own, 'payment')}"


def nearby(file: CaseFile, payments: Sequence[Entry]) -> tuple[Side, list[Entry]] | None:
    """Where the subject's money only came in, what left from then on. Where it only left, what came in before."""
    sides = {file.directory.side(payment) for payment in payments} & {"in", "out"}
    times = [payment.order[0] for payment in payments if payment.timestamp]
    if len(sides) != 1 or not times:
        return None
    if sides == {"in"}:
        return "out", [one for one in file.payments("out") if times[0] <= one.order[0] <= times[-1] + NEARBY_DAYS * DAY]
    return "in", [one for one in file.payments("in") if times[0] - NEARBY_DAYS * DAY <= one.order[0] <= times[-1]]


def source_or_use(file: CaseFile, side: Side, payments: Sequence[Entry]) -> str:
    """It says what moved in those days, and not that it was the same money."""
    when = f"During this activity and in the {NEARBY_DAYS} days after it"
    if side == "in":
        when = f"In the {NEARBY_DAYS} days before this activity and during it"
    if not payments:
        return f"{when}, the records show no payment {'into' if side == 'in' else 'out of'} the subject's accounts."
    groups = largest_first(grouped(payments, lambda payment: file.directory.other(payment).party).values())
    items = [_item(group, file.directory, names_account=False) for group in groups[:NAMED_NEARBY]]
    rest = [payment for group in groups[NAMED_NEARBY:] for payment in group]
    if rest:
        items.append(f"and {flow(rest, 'further payment')}")
    verb = "received" if side == "in" else "paid out"
    if len(items) == 1:
        return f"{when}, {file.name} {verb} {items[0]}."
    return f"{when}, {file.name} {verb} {total(payments)}: {'; '.join(items)}."
