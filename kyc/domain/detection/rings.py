"""Weighing a ring: whether it is innocent on its face, and how it ranks."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from kyc.domain.detection.books import Books
from kyc.domain.detection.findings import Draft, ScorePart, duration, flow
from kyc.domain.detection.ring_search import Cycle
from kyc.domain.parties import Party
from kyc.domain.payments import DAY, ratio

Owners = Mapping[str, list[Party]]  # by account

FAST = 3 * DAY
MAX_RINGS = 20_000  # as findings
INCOMPLETE = "Some accounts pay each other so often that not every ring was listed."


def passes_through(cycle: Cycle, accounts: set[str]) -> bool:
    return any(transfer.source in accounts for transfer in cycle)


def accounts_in(cycles: Iterable[Cycle]) -> set[str]:
    accounts: set[str] = set()
    for cycle in cycles:
        accounts.update(transfer.source for transfer in cycle)
    return accounts


def owners_in(cycle: Cycle, owners: Owners) -> list[Party]:
    """Each once, in the ring's order."""
    found: dict[str, Party] = {}
    for transfer in cycle:
        for owner in owners.get(transfer.source, ()):
            found[owner.id] = owner
    return list(found.values())


def is_refund(cycle: Cycle) -> bool:
    return len(cycle) == 2 and (cycle[0].amount, cycle[0].currency) == (cycle[1].amount, cycle[1].currency)


def has_single_owner(cycle: Cycle, owners: Owners) -> bool:
    common = {owner.id for owner in owners.get(cycle[0].source, ())}
    for transfer in cycle[1:]:
        common &= {owner.id for owner in owners.get(transfer.source, ())}
    return bool(common)


def amounts_compared(cycle: Cycle) -> bool:
    return all(ratio(later, earlier) is not None for earlier, later in pairwise(cycle))


def _is_fast(cycle: Cycle) -> bool:
    return cycle[-1].time - cycle[0].time <= FAST


def rank(cycle: Cycle, owners: Owners) -> tuple[bool, bool, float, float, list[str]]:
    """Longer, faster and flagged rings are stronger; then larger ones; then ids, so that the order is stable."""
    strength = len(cycle)
    if _is_fast(cycle):
        strength += 1
    if any(owner.flags for owner in owners_in(cycle, owners)):
        strength += 2
    size = cycle[0].usd or 0
    return is_refund(cycle), has_single_owner(cycle, owners), -strength, -size, [t.id for t in cycle]


def ring_drafts(cycles: list[Cycle], are_all: bool, books: Books, gaps: list[str]) -> Iterator[Draft]:
    """Refunds and rings within one holder's accounts are no findings."""
    cycles = [cycle for cycle in cycles if not is_refund(cycle)]
    if not are_all or len(cycles) > MAX_RINGS:
        gaps.append(INCOMPLETE)
    longest = sorted(cycles, key=len, reverse=True)[:MAX_RINGS]
    books.read_holders(accounts_in(longest))
    for cycle in longest:
        if not set.intersection(*(set(books.holders([transfer.source])) for transfer in cycle)):
            yield _draft(cycle)


def _draft(cycle: Cycle) -> Draft:
    members = [transfer.source for transfer in cycle]
    signs = []
    if len(cycle) > 2:
        signs.append(ScorePart("its length", min(30, 5 * (len(cycle) - 2))))
    if _is_fast(cycle):
        signs.append(ScorePart("its speed", 15))
    text = f"{len(cycle)} transfers came back to {members[0]} in {duration(cycle)}"
    return flow("ring", text, cycle, members, signs, amounts_compared(cycle))
