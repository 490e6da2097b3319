"""Which entries are payments that the graph already has, from an earlier statement or from the other account's.

Only payments of one amount and currency can be the same, so the rules work on one such group at a time.
"""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from kyc.data.history.sightings import End, Sighting
from kyc.data.statements.entries import Entry, Reader
from kyc.text import fold

LONGEST_TRANSIT = 4  # days from the payer's booking to the payee's, over a long weekend
_OTHER: dict[End, End] = {"from": "to", "to": "from"}
MOST_TRIED = 200  # of one day's equal payments, for one whose name fits
_ANY = "*"


@dataclass
class Known:
    """A payment in the graph, or one that this import has decided to add."""

    id: str
    day: int
    accounts: dict[End, str | None]
    sightings: list[Sighting]
    blanks: list[str] = field(default_factory=list)  # the properties that it lacks
    names: dict[End, str | None] = field(default_factory=dict)
    taken: set[End] = field(default_factory=set)  # the ends that an entry of this file has been matched to


class Match(NamedTuple):
    entry: Entry
    payment: Known
    sighting: Sighting
    how: str  # "new", "repeated", "other layout" or "other account"


def end_of(entry: Entry) -> End:
    return "from" if entry.amount < 0 else "to"


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()[:16]


def _mark(entry: Entry, is_message: bool) -> str:
    """What tells the entry from the others of its amount, in files of its layout."""
    own = entry.own.account or entry.own.name
    if entry.bank_reference:
        payee = entry.other if is_message else None  # a sender may use its own reference twice
        return _digest(own, entry.time.date().isoformat(), entry.bank_reference, payee)
    words = f"{entry.other.name or ''}{entry.reference or ''}".casefold().split()
    return _digest(own, entry.time.replace(tzinfo=None).isoformat(), entry.other.account, "".join(words))


def _tail(account: str | None) -> str | None:
    """One format gives an IBAN where another gives the number that it ends in."""
    return account[-6:] if account else None


class _Shelves:
    """Payments filed under keys, each to be taken once for each of its ends."""

    def __init__(self, end: End) -> None:
        self._end = end
        self._shelves: dict[Hashable, deque[Known]] = defaultdict(deque)

    def file(self, key: Hashable, payment: Known) -> None:
        self._shelves[key].append(payment)

    def take(self, keys: list[Hashable], name: str | None) -> Known | None:
        """With a name, only a payment whose other party may have it."""
        for key in keys:
            shelf = self._shelves.get(key, deque())
            while shelf and self._end in shelf[0].taken:
                shelf.popleft()
            for payment in islice(shelf, MOST_TRIED):
                if self._end not in payment.taken and _may_be_one(name, payment.names.get(_OTHER[self._end])):
                    payment.taken.add(self._end)
                    return payment
        return None


def _may_be_one(name: str | None, other: str | None) -> bool:
    """Layouts cut and pad a name, but leave the start of some word of it."""
    starts, other_starts = ({word[:4] for word in fold(text or "").split()} for text in (name, other))
    return not (starts and other_starts) or not starts.isdisjoint(other_starts)


class Matcher:
    def __init__(self, reader: Reader, entries: Sequence[Entry], known: list[Known]) -> None:
        self._layout = reader.layout
        self._is_message = reader.is_message
        self._entries = entries
        self._known = known
        self._ids = {payment.id for payment in known}
        self._twins: Counter[str] = Counter()

    def matches(self) -> Iterator[Match]:
        """Payers' entries go first, so that a payee's in the same file finds their payments."""
        for end in _OTHER:
            waiting = [(entry, self._sighting(entry)) for entry in self._entries if end_of(entry) == end]
            if waiting and self._known:
                shelves = self._shelved(end)
                for how, lag in _rounds():
                    unmatched = []
                    for entry, sighting in waiting:
                        name = None if how == "repeated" or entry.other.account else entry.other.name
                        if payment := shelves.take(_keys(entry, sighting, how, lag), name):
                            yield Match(entry, payment, sighting, how)
                        else:
                            unmatched.append((entry, sighting))
                    waiting = unmatched
            for entry, sighting in waiting:
                yield Match(entry, self._added(entry, sighting), sighting, "new")

    def _sighting(self, entry: Entry) -> Sighting:
        """The import gets its number later."""
        return Sighting(0, end_of(entry), self._layout, entry.time.toordinal(), _mark(entry, self._is_message))

    def _shelved(self, end: End) -> _Shelves:
        shelves = _Shelves(end)
        for payment in self._known:
            own, other = payment.accounts[end], payment.accounts[_OTHER[end]]
            seen = [sighting for sighting in payment.sightings if sighting.end == end]
            for sighting in seen:
                shelves.file(("repeated", sighting.layout, sighting.mark), payment)
            if any(sighting.layout == self._layout for sighting in seen):
                continue  # a file of this layout had it, and would have worded it as this one does
            if payment.sightings and not seen:
                day = payment.sightings[0].day
                shelves.file(("other account", day, own, other), payment)
                shelves.file(("other account", day, own, _ANY), payment)
            elif own:
                day = seen[0].day if seen else payment.day
                shelves.file(("other layout", day, own, _tail(other)), payment)
                shelves.file(("other layout", day, own, _ANY), payment)
        return shelves

    def _added(self, entry: Entry, sighting: Sighting) -> Known:
        base = f"TXN_{_digest(sighting, f'{entry.amount.normalize():f}', entry.currency).upper()}"
        id = base
        while id in self._ids:
            self._twins[base] += 1
            id = f"{base}_{self._twins[base] + 1}"
        self._ids.add(id)
        accounts = {sighting.end: entry.own.account, _OTHER[sighting.end]: entry.other.account}
        payment = Known(id, entry.time.toordinal(), accounts, [sighting], taken={sighting.end})
        payment.names = {sighting.end: entry.own.name, _OTHER[sighting.end]: entry.other.name}
        self._known.append(payment)
        return payment


def _rounds() -> Iterator[tuple[str, int]]:
    """The surest kind of match first, so that a looser one can't take its payment."""
    yield "repeated", 0
    yield "other layout", 0
    for lag in range(LONGEST_TRANSIT + 1):
        yield "other account", lag


def _keys(entry: Entry, sighting: Sighting, how: str, lag: int) -> list[Hashable]:
    if how == "repeated":
        return [(how, sighting.layout, sighting.mark)]
    own, other = entry.own.account, entry.other.account
    day = sighting.day + (lag if sighting.end == "from" else -lag)
    if not own or (how == "other account" and entry.channel == "cash"):
        return []
    if not other:
        return [(how, day, own, _ANY)]
    if how == "other layout":
        return [(how, day, own, _tail(other)), (how, day, own, None)]
    # The other account's statement may not have named this one.
    return [(how, day, own, other), (how, day, None, other)]
