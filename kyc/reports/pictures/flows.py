"""Pictures of money: a box for each party with its accounts, and one arrow for all the payments between two."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field

from kyc.domain.money import by_currency
from kyc.domain.payments import Payment
from kyc.domain.tracing.trails import Hop, every_hop
from kyc.reports.directory import CASH, SUBJECT, Directory, End
from kyc.reports.phrases import days_of, grouped, total
from kyc.reports.pictures.drawing import draw, overflow
from kyc.reports.pictures.picture import MAX_ARROWS, Arrow, Box, Picture, Tone
from kyc.reports.pictures.shapes import Drawing
from kyc.text import capitalised, count, listing
from kyc.tools.trace import Trace

MAX_PAYMENTS_ON_HOVER = 20
ACCOUNTS_NAMED = 3
PARTIES_TRIED = (24, 16, 12, 9, 6, 4, 2)  # how many have a box of their own, until the picture fits a page
HOPS_TRIED = (40, 30, 22, 16, 12, 9, 7, 5, 3)


@dataclass
class _Place:
    """What one box stands for."""

    ends: list[End] = field(default_factory=list)
    within: list[Payment] = field(default_factory=list)  # between its own accounts


def flow_picture(
    payments: Sequence[Payment],
    directory: Directory,
    *,
    numbered: bool = False,
    start: tuple[str, End] | None = None,
    merged: Collection[Hashable] = (),
) -> Picture:
    """`start` is a word for the box where it all begins, and that end. The `merged` parties share a box by role."""
    payers = {directory.payer(payment).party for payment in payments}
    payees = {directory.payee(payment).party for payment in payments}
    places: dict[Hashable, _Place] = defaultdict(_Place)
    pairs: dict[tuple[Hashable, Hashable], list[tuple[int, Payment]]] = defaultdict(list)

    def place_of(end: End, far: End, is_payer: bool) -> Hashable:
        identity: Hashable = end.party
        if end.party in merged:
            identity = ("others", end.party in payers, end.party in payees)
        elif not end.account and (end.party == CASH or not end.name):  # it must not seem to link two parties
            identity = (end.party, far.party, is_payer)
        places[identity].ends.append(end)
        return identity

    start_identity = None
    for number, payment in enumerate(payments, 1):
        payer, payee = directory.payer(payment), directory.payee(payment)
        pair = place_of(payer, payee, is_payer=True), place_of(payee, payer, is_payer=False)
        if start and start_identity is None and start[1] in (payer, payee):
            start_identity = pair[0] if start[1] == payer else pair[1]
        if pair[0] == pair[1]:
            places[pair[0]].within.append(payment)
        else:
            pairs[pair].append((number, payment))

    picture = Picture(left_out=max(0, len(pairs) - MAX_ARROWS))
    for pair, steps in list(pairs.items())[:MAX_ARROWS]:
        picture.arrows.append(_arrow(pair, steps, numbered))
        for identity in pair:
            if identity not in picture.boxes:
                word = start[0] if start and identity == start_identity else None
                picture.boxes[identity] = _box(identity, places[identity], word)
    return picture


def _arrow(pair: tuple[Hashable, Hashable], steps: list[tuple[int, Payment]], numbered: bool) -> Arrow:
    payments = [payment for _, payment in steps]
    lines = [str(money) for money in by_currency((payment.amount, payment.currency) for payment in payments)]
    days = days_of(payments)
    distinct = len({payment.id for payment in payments})
    if distinct > 1:
        lines.append(f"in {count(distinct, 'payment')}")
    elif days:
        lines.append(days[0])
    if numbered:
        lines[-1] = f"({listing((str(number) for number, _ in steps), 3)}) {lines[-1]}"
    hover = [f"{payment.id}, {payment.when}, {payment.money}" for payment in payments[:MAX_PAYMENTS_ON_HOVER]]
    if len(payments) > len(hover):
        hover.append(f"and {len(payments) - len(hover):,} more")
    return Arrow(*pair, tuple(lines), "\n".join(hover))


def _box(identity: Hashable, place: _Place, start_word: str | None) -> Box:
    first = place.ends[0]
    parties = {end.party for end in place.ends}
    flags = list(dict.fromkeys(flag for end in place.ends for flag in end.flags))
    accounts = list(dict.fromkeys(end.account for end in place.ends if end.account))
    if len(parties) > 1:
        lines = [f"{len(parties):,} other parties"]
    else:
        lines = [first.name or ""] if accounts else [first.name or capitalised(first.short)]
        lines += accounts[:ACCOUNTS_NAMED]
        if len(accounts) > ACCOUNTS_NAMED:
            lines.append(f"and {count(len(accounts) - ACCOUNTS_NAMED, 'more account')}")
    if first.party == CASH:
        lines = ["Cash"]
    lines.append(", ".join(flags))
    if place.within:
        lines.append(f"among its accounts: {total(place.within)}")
    tone: Tone = "party" if first.holders and len(parties) == 1 else "other"
    if flags:
        tone = "flagged"
    if first.party == SUBJECT:
        tone = "subject"
    return Box(identity, tuple(filter(None, [start_word, *lines])), tone, is_start=bool(start_word))


def draw_payments(payments: Sequence[Payment], directory: Directory, in_sequence: bool = False) -> Drawing | None:
    """To fit a page, the smallest parties are drawn together. A sequence is numbered, and never merged."""
    if in_sequence:
        start = "START", directory.payer(payments[0])
        return draw(flow_picture(payments, directory, numbered=True, start=start))
    ends = _most_telling_first(payments, directory)
    drawn = None
    for kept in dict.fromkeys(min(len(ends), size) for size in PARTIES_TRIED):
        drawn = draw(flow_picture(payments, directory, merged={end.party for end in ends[kept:]}))
        if not drawn or overflow(drawn) <= 1:
            break
    return drawn


def _most_telling_first(payments: Sequence[Payment], directory: Directory) -> list[End]:
    sent = grouped(payments, lambda payment: directory.payer(payment).party)
    received = grouped(payments, lambda payment: directory.payee(payment).party)

    def rank(end: End) -> tuple[object, ...]:
        own = sent.get(end.party, []) + received.get(end.party, [])
        return end.party in (SUBJECT, CASH), bool(end.flags), sum(payment.amount for payment in own)

    return sorted(directory.ends(payments), key=rank, reverse=True)


def draw_trace(trace: Trace, directory: Directory, to_fit_a_page: bool) -> Drawing | None:
    """The amounts are the traced parts. Where it must be smaller, the smallest branches are left out."""
    hops = list(every_hop(trace.trails))
    if not hops:
        return None
    first = trace.trails[0].transaction
    start = ("START", directory.payer(first))
    if trace.direction == "backward":
        start = ("TRACED BACK FROM", directory.payee(first))
    largest = sorted(hops, key=lambda hop: -hop.amount)  # stable, so a hop comes before those that follow from it
    drawn = None
    for size in HOPS_TRIED if to_fit_a_page else (MAX_ARROWS,):
        picture = flow_picture([_traced_part(hop) for hop in largest[:size]], directory, start=start)
        picture.left_out = len(largest[size:])
        drawn = draw(picture)
        if not drawn or overflow(drawn) <= 1:
            break
    return drawn


def _traced_part(hop: Hop) -> Payment:
    return hop.transaction.model_copy(update={"amount": hop.amount, "currency": hop.currency})
