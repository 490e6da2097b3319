"""Telling an account's normal business from what is new for it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from kyc.domain.detection.books import CASH, Counterparty, Leg, parties_of
from kyc.domain.detection.findings import worth

LIKE_SIZE = 3  # an amount within this factor of another is at the same level
LIKE_CROWD = 0.6  # a window with this share of an episode's counterparties is at the same level
SMALLEST_CROWD = 3
RECURRENCES = 2  # other such windows that make it a habit
STEADY_WINDOWS = 4  # an episode that goes on for this many windows is itself the habit


def novel(legs: Sequence[Leg], window: float) -> list[Leg]:
    """Without the legs whose counterparty also appears, at a like size or larger, more than a window away."""
    by_party: dict[Counterparty, list[Leg]] = defaultdict(list)
    for leg in legs:
        by_party[leg.party].append(leg)
    fresh = []
    for own in by_party.values():
        if own[-1].time - own[0].time <= window:
            fresh += own
            continue
        times = [leg.time for leg in own]
        sizes = [worth(leg.transfer) for leg in own]
        largest_of_first = list(accumulate(sizes, max, initial=0.0))
        largest_of_last = list(accumulate(reversed(sizes), max, initial=0.0))
        for leg, time, size in zip(own, times, sizes, strict=True):
            long_before = bisect_left(times, time - window)
            long_after = len(own) - bisect_right(times, time + window)
            if size > LIKE_SIZE * max(largest_of_first[long_before], largest_of_last[long_after]):
                fresh.append(leg)
    return sorted(fresh)


class Tally:
    """The legs in a sliding window."""

    def __init__(self) -> None:
        self.items = 0
        self.senders: dict[Counterparty, int] = {}  # with how many legs each
        self.receivers: dict[Counterparty, int] = {}
        self.both = 0  # parties on both sides

    @property
    def parties(self) -> int:
        """One who is on both sides counts twice."""
        return len(self.senders) + len(self.receivers)

    def add(self, leg: Leg) -> None:
        side, other = self._sides(leg)
        self.items += 1
        held = side.get(leg.party, 0)
        side[leg.party] = held + 1
        if not held and leg.party in other:
            self.both += 1

    def remove(self, leg: Leg) -> None:
        side, other = self._sides(leg)
        self.items -= 1
        held = side.pop(leg.party)
        if held > 1:
            side[leg.party] = held - 1
        elif leg.party in other:
            self.both -= 1

    def _sides(self, leg: Leg) -> tuple[dict[Counterparty, int], dict[Counterparty, int]]:
        if leg.inward:
            return self.senders, self.receivers
        return self.receivers, self.senders


def episodes(legs: Sequence[Leg], window: float, qualifies: Callable[[Tally], bool]) -> list[list[Leg]]:
    """Windows that qualify, joined where they overlap, so that one occurrence is one episode."""
    ends = {span.first: span.last for span in _growing_spans(legs, window, qualifies)}
    return [list(legs[first : last + 1]) for first, last in ends.items()]


class _Span(NamedTuple):
    first: int
    last: int
    duration: int


def _growing_spans(legs: Iterable[Leg], window: float, qualifies: Callable[[Tally], bool]) -> Iterator[_Span]:
    """Each episode, again whenever it grows, so that a reader can stop as soon as it has seen enough."""
    seen: list[Leg] = []
    tally = Tally()
    first = 0
    span = None
    for last, leg in enumerate(legs):
        seen.append(leg)
        tally.add(leg)
        while leg.time - seen[first].time > window:
            tally.remove(seen[first])
            first += 1
        if qualifies(tally):
            start = span.first if span and first <= span.last else first
            span = _Span(start, last, leg.time - seen[start].time)
            yield span


def is_habit(episode: Sequence[Leg], history: Sequence[Leg], window: float) -> bool:
    """Whether the account deals with about as many parties, for sums of a like size, at other times too."""
    start, end = episode[0].time, episode[-1].time
    if end - start >= STEADY_WINDOWS * window:
        return True
    share_in_one_window = min(1, window / max(end - start, 1))
    crowd = max(SMALLEST_CROWD, LIKE_CROWD * len(parties_of(episode)) * share_in_one_window)
    size = median(worth(leg.transfer) for leg in episode) / LIKE_SIZE
    other_times = (leg for leg in history if not start <= leg.time <= end)
    like_legs = (leg for leg in other_times if leg.party != CASH and worth(leg.transfer) >= size)
    recurrences: dict[int, float] = {}
    for like in _growing_spans(like_legs, window, lambda tally: tally.parties >= crowd):
        recurrences[like.first] = 1 + like.duration // (2 * window)  # a long one counts as several
        if sum(recurrences.values()) >= RECURRENCES:
            return True
    return False
