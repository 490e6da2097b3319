"""Chains, bipartite blocks and stacks: shapes with no centre, put together from their joints."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, pairwise
from typing import TYPE_CHECKING, TypeVar

from kyc.domain.detection.books import Books
from kyc.domain.detection.findings import Draft, ScorePart, comparable, duration, flow, worth
from kyc.domain.payments import DAY, Transfer, ratio
from kyc.domain.thresholds import ChainRule, Thresholds

if TYPE_CHECKING:
    from kyc.domain.snapshot.layers import Joints

T = TypeVar("T", bound=Hashable)
Block = list[Transfer]  # in time order

LONGEST_CHAIN = 30
CLOSE = 0.1  # a hop within this share of the last passes it on almost whole
MOST_ACCOUNTS = 1000  # read around one entity
TOO_WIDE = "Chains and stacks were followed through the nearest accounts only."


def layered(joints: "Joints", thresholds: Thresholds) -> Iterator[Draft]:
    yield from _chains(joints.hops, thresholds.chain)
    blocks = _blocks(joints.squares)
    for layers in _stacks(blocks, thresholds.bipartite.window_days * DAY):
        if len(layers) > 1:
            yield _stack(layers)
        elif len(layers[0]) >= thresholds.bipartite.min_payments:
            yield _bipartite(layers[0])


def _connected(groups: Iterable[Iterable[T]]) -> list[set[T]]:
    """The groups, joined wherever they share a member."""
    home: dict[T, set[T]] = {}
    for group in groups:
        parts = sorted((home.setdefault(member, {member}) for member in group), key=len)
        largest = parts.pop()
        for part in parts:
            if part is not largest:
                largest |= part
                home.update(dict.fromkeys(part, largest))
    return list({id(part): part for part in home.values()}.values())


def _chains(hops: list[tuple[Transfer, Transfer]], rule: ChainRule) -> Iterator[Draft]:
    """The longest first, with no payment in two."""
    onward = defaultdict(list)
    for earlier, later in hops:
        onward[earlier].append(later)
    depth: dict[Transfer, int] = defaultdict(int)
    for _ in range(LONGEST_CHAIN):
        deeper = {earlier: 1 + max(depth[t] for t in further) for earlier, further in onward.items()}
        if all(depth[transfer] == found for transfer, found in deeper.items()):
            break
        depth.update(deeper)
    used: set[Transfer] = set()
    for first in sorted(onward, key=lambda transfer: (-depth[transfer], transfer)):
        chain, met = [first], {first.source, first.target}
        while free := [t for t in onward.get(chain[-1], ()) if t not in used and t.target not in met]:
            chain.append(max(free, key=depth.__getitem__))
            met.add(chain[-1].target)
        if first not in used and len(chain) >= rule.min_hops:
            used.update(chain)
            yield _chain(chain, rule)


def _chain(chain: list[Transfer], rule: ChainRule) -> Draft:
    signs = []
    if len(chain) > rule.min_hops:
        signs.append(ScorePart("its length", min(30, 5 * (len(chain) - rule.min_hops))))
    shares = [ratio(later, earlier) for earlier, later in pairwise(chain)]
    if all(share is not None and 1 - CLOSE <= share <= 1 for share in shares):
        signs.append(ScorePart("each passed on nearly all of it", 20))
    text = f"money went from {chain[0].source} to {chain[-1].target} in {len(chain)} transfers, in {duration(chain)}"
    return flow("chain", text, chain, [t.source for t in chain[1:]], signs, comparable(chain))


def _blocks(squares: list[tuple[Transfer, ...]]) -> list[Block]:
    """Squares that have a side in common, so that a block is close to complete. One corner is common by chance."""
    sides = ([frozenset(pair) for pair in combinations(square, 2)] for square in squares)
    return sorted(sorted(frozenset().union(*joined)) for joined in _connected(sides))


def _payers(block: Block) -> list[str]:
    return list(dict.fromkeys(transfer.source for transfer in block))


def _payees(block: Block) -> list[str]:
    return list(dict.fromkeys(transfer.target for transfer in block))


def _stacks(blocks: list[Block], window: float) -> list[list[Block]]:
    """Blocks of which one's payees, two or more, are the next one's payers. Any other block stands alone."""
    paying = defaultdict(list)
    for number, block in enumerate(blocks):
        for payer in _payers(block):
            paying[payer].append(number)
    links = [[number] for number in range(len(blocks))]
    for number, block in enumerate(blocks):
        following = [other for payee in _payees(block) for other in paying[payee]]
        for other in set(following):
            if following.count(other) > 1 and block[0].time <= blocks[other][0].time <= block[-1].time + window:
                links.append([number, other])
    return [[blocks[number] for number in sorted(numbers)] for numbers in _connected(links)]


def _bipartite(block: Block) -> Draft:
    payers, payees = _payers(block), _payees(block)
    signs = []
    if min(len(payers), len(payees)) > 2:
        signs.append(ScorePart("three or more on each side", 25))
    text = f"{len(payers)} parties each paid several of the same {len(payees)}, once only, in {duration(block)}"
    return flow("bipartite", text, block, dict.fromkeys(payers + payees), signs, comparable(block))


def _stack(layers: list[Block]) -> Draft:
    transfers = sorted(set().union(*layers))
    signs = [ScorePart("its layers", min(30, 10 * len(layers)))]
    first, last = (sum(map(worth, layer)) for layer in (layers[0], layers[-1]))
    if comparable(transfers) and last >= 0.8 * first:
        signs.append(ScorePart("most of it reached the last layer", 20))
    accounts = dict.fromkeys(_payers(transfers) + _payees(transfers))
    text = f"money went through {len(layers)} layers of payments among {len(accounts)} parties in {duration(transfers)}"
    return flow("stack", text, transfers, accounts, signs, comparable(transfers))


def joints_around(own: list[str], books: Books, thresholds: Thresholds, busy: int) -> tuple["Joints", bool]:
    """The joints of the shapes in which these accounts have a part, and whether they were followed to their ends."""
    from kyc.domain.snapshot.columns import Columns
    from kyc.domain.snapshot.layers import joints

    one_offs: dict[str, list[Transfer]] = {}
    too_busy: set[str] = set()

    def read(accounts: set[str]) -> None:
        facts = books.records.account_facts(sorted(accounts - one_offs.keys() - too_busy))
        too_busy.update(account.id for account in facts if account.payments > busy)
        wanted = [account.id for account in facts if account.id not in too_busy]
        books.read(wanted)
        one_offs.update((account, books.one_offs(account)) for account in wanted)

    def ends(transfers: Iterable[Transfer]) -> set[str]:
        return {account for transfer in transfers for account in (transfer.source, transfer.target)}

    reached = set(own)
    while True:
        read(reached)
        near = ends(transfer for account in reached for transfer in one_offs.get(account, ()))
        is_whole = len(near) <= MOST_ACCOUNTS
        if is_whole:
            read(near)
        known = {t for transfers in one_offs.values() for t in transfers if too_busy.isdisjoint((t.source, t.target))}
        payments = Columns.of(sorted(known))
        found = joints(payments, payments.one_offs, thresholds, with_short_chains=True)
        blocks = [set(block) for block in _blocks(found.squares)]
        # A chain concerns only those on it. Any block of a payer or payee that was reached may stack on theirs.
        parts = [ends(part) for part in _connected(found.hops) if not ends(part).isdisjoint(own)]
        parts += [ends(block) for block in blocks if len(ends(block) & reached) > 1 or ends(block) & set(own)]
        further = set().union(*parts) - reached
        if not (further and is_whole):
            return found, is_whole
        reached |= further
