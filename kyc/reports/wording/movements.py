"""Payments in words: one by one, in groups, and where money came from or went."""

from collections.abc import Iterable, Iterator, Sequence

from kyc.domain.payments import DAY, Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import CASH, Directory, Side
from kyc.reports.phrases import country_name, flow, grouped, largest_first, month_of, span, total
from kyc.text import capitalised, count, listing, quoted

NEARBY_DAYS = 30  # in which money may be the source or the use of a finding's
NAMED_NEARBY = 4
LONGEST_REFERENCE = 140


def one_payment(payment: Entry, directory: Directory) -> str:
    payer, payee = directory.payer(payment), directory.payee(payment)
    if payer.party == CASH:
        text = f"{payment.money} in cash was paid into account {payee.account}{at_branches([payment])}"
    elif payee.party == CASH:
        text = f"{payment.money} in cash was taken out of account {payer.account}{at_branches([payment])}"
    else:
        text = f"{payer} paid {payment.money} to {payee}{by_channels([payment])}{at_branches([payment])}"
    if payment.reference:
        text += f", with the reference {quoted(payment.reference[:LONGEST_REFERENCE])}"
    return f"On {payment.day}, {text}."


def in_groups(payments: Sequence[Entry], directory: Directory, most: int) -> Iterator[str]:
    """By who paid whom; and by month, if that leaves only a few groups. The smallest are summed up."""
    pairs = grouped(payments, lambda payment: (directory.payer(payment).party, directory.payee(payment).party))
    groups = list(pairs.values())
    if len(groups) <= 2:
        groups = [month for group in groups for month in grouped(group, month_of).values()]
    groups = largest_first(groups)
    for group in sorted(groups[:most], key=lambda group: group[0].order):
        yield one_payment(group[0], directory) if len(group) == 1 else _one_group(group, directory)
    rest = [payment for group in groups[most:] for payment in group]
    if rest:
        yield f"There {'was' if len(rest) == 1 else 'were'} also {flow(rest, 'smaller payment')}, {span(rest)}."


def _one_group(payments: Sequence[Entry], directory: Directory) -> str:
    payer, payee = directory.payer(payments[0]), directory.payee(payments[0])
    sources, targets = accounts(one.from_account for one in payments), accounts(one.to_account for one in payments)
    if payer.party == CASH:
        text = f"{flow(payments, 'cash deposit')} were made into {targets}"
    elif payee.party == CASH:
        text = f"{flow(payments, 'cash withdrawal')} were made from {sources}"
    else:
        text = f"{_with_accounts(payer.name, sources)} made {flow(payments)} to {_with_accounts(payee.name, targets)}"
        text += by_channels(payments)
    return f"{capitalised(span(payments))}, {text}{at_branches(payments)}."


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
    return f"{listing(parts)}, in {count(own, 'payment')}"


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
    if side == "in":
        when, verb, way = f"In the {NEARBY_DAYS} days before this activity and during it", "received", "from"
    else:
        when, verb, way = f"During this activity and in the {NEARBY_DAYS} days after it", "made", "to"
    if not payments:
        return f"{when}, the records show no payment {'into' if side == 'in' else 'out of'} the accounts."
    groups = largest_first(grouped(payments, lambda payment: file.directory.other(payment).party).values())
    parts = []
    for group in groups[:NAMED_NEARBY]:
        other = file.directory.other(group[0])
        parts.append(f"{total(group)} {'in cash' if other.party == CASH else f'{way} {other}'} {span(group)}")
    rest = [payment for group in groups[NAMED_NEARBY:] for payment in group]
    if rest:
        parts.append(f"{total(rest)} {way} {count(len(groups) - NAMED_NEARBY, 'other party', 'other parties')}")
    return f"{when}, {file.name} {verb} {flow(payments)}: {'; '.join(parts)}."
