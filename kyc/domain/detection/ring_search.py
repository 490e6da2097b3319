"""The search for rings. Cypher can't prune a path on "no account twice", so it runs here, on a slice."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from kyc.domain.detection.records import Records
from kyc.domain.payments import DAY, Transfer, ratio
from kyc.domain.thresholds import RingRule

Cycle = tuple[Transfer, ...]

# A few accounts that all pay each other hold more rings than can be listed. The search then gives each first
# transfer a small allowance, so that the rest of the graph is still covered, and reports itself incomplete.
MAX_RINGS = 200_000
MAX_STEPS = 6_000_000
FRUGAL_STEPS = 300
ROUNDING = 1e-13  # so that exactly 80% passes although amounts are binary fractions here

_time = attrgetter("time")


class _OutOfSteps(Exception):
    pass


class RingSearch:
    """Finds each cycle that obeys the rule and is `wanted`. Run `among` or `around`, then read `rings`."""

    def __init__(self, rule: RingRule, wanted: Callable[[Cycle], bool] = lambda cycle: True) -> None:
        self._rule = rule
        self._wanted = wanted
        self._window = round(rule.window_days * DAY)
        self._low = rule.min_percent / 100 * (1 - ROUNDING)
        self._high = rule.max_percent / 100 * (1 + ROUNDING)
        self._steps_left = MAX_STEPS
        self._frugal = False
        self._sent: dict[str, list[Transfer]] = {}
        self._found: dict[Cycle, Cycle] = {}
        self.complete = True

    @property
    def rings(self) -> list[Cycle]:
        return list(self._found.values())

    def around(self, records: Records, accounts: Iterable[str]) -> None:
        """Search only what can share a ring with these accounts. Others may turn up too; `wanted` drops them."""
        accounts = list(accounts)
        onward = self._spread(records.sent, accounts, forward=True)
        backward = self._spread(records.received, accounts, forward=False)
        reached = sorted(onward | backward)
        self.among(reached, reached)

    def _spread(
        self, read: Callable[[Iterable[str]], dict[str, list[Transfer]]], accounts: list[str], forward: bool
    ) -> set[Transfer]:
        """The transfers that a chain which obeys the rule can reach from these accounts, in one direction."""
        far_end = attrgetter("target" if forward else "source")
        frontier: set[Transfer] = set()
        for transfers in read(accounts).values():
            frontier.update(t for t in transfers if t.source and t.target)
        reached = set(frontier)
        for _ in range(self._rule.max_hops - 1):
            unreached = {}
            for account, transfers in read({far_end(transfer) for transfer in frontier}).items():
                unreached[account] = [t for t in transfers if far_end(t) and t not in reached]
            further: set[Transfer] = set()
            for transfer in frontier:
                further.update(self._next_to(transfer, unreached[far_end(transfer)], forward))
            frontier = further
            reached |= frontier
        return reached

    def _next_to(self, transfer: Transfer, candidates: list[Transfer], forward: bool) -> list[Transfer]:
        if forward:
            later = _during(candidates, transfer.time, transfer.time + self._window)
            return [t for t in later if self._follows(transfer, t)]
        earlier = _during(candidates, transfer.time - self._window, transfer.time)
        return [t for t in earlier if self._follows(t, transfer)]

    def _follows(self, earlier: Transfer, later: Transfer) -> bool:
        share = ratio(later, earlier)
        return share is None or self._low <= share <= self._high

    def among(self, transfers: list[Transfer], firsts: list[Transfer]) -> None:
        """Search these transfers for the rings that begin with one of `firsts`. Both are in time order."""
        self._sent = defaultdict(list)
        arrivals: dict[str, list[int]] = defaultdict(list)
        for transfer in transfers:
            self._sent[transfer.source].append(transfer)
            arrivals[transfer.target].append(transfer.time)
        for first in firsts:
            # A ring ends with money back in the first account, so the last such arrival bounds it.
            times = arrivals.get(first.source, ())
            last = bisect_right(times, first.time + self._window)
            if last and times[last - 1] >= first.time:
                self._start_at(first, times[last - 1])

    def _start_at(self, first: Transfer, deadline: int) -> None:
        if self._frugal:
            self._steps_left = FRUGAL_STEPS
        try:
            successors, distance = self._ways_home(first, deadline)
            for cycle in self._walk([first], {first.source, first.target}, successors, distance):
                self._keep(cycle)
        except _OutOfSteps:
            self.complete = False
            if not self._frugal:
                self._frugal = True
                self._start_at(first, deadline)

    def _keep(self, cycle: Cycle) -> None:
        if self._wanted(cycle):
            # When all its times are equal, a ring fits from several starts. The first stands for them.
            is_instant = cycle[0].time == cycle[-1].time
            self._found.setdefault(tuple(sorted(cycle)) if is_instant else cycle, cycle)
            if self._frugal or len(self._found) >= MAX_RINGS:
                raise _OutOfSteps

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise _OutOfSteps

    def _ways_home(self, first: Transfer, deadline: int) -> tuple[dict[Transfer, list[Transfer]], dict[Transfer, int]]:
        """What can follow each transfer, and how few transfers lead from it back to the first account.

        Each transfer is visited once, so paths that lead nowhere cost little however many there are.
        """
        successors: dict[Transfer, list[Transfer]] = {}
        predecessors: dict[Transfer, list[Transfer]] = defaultdict(list)
        level = [first]
        for _ in range(self._rule.max_hops - 1):
            reached: dict[Transfer, None] = {}
            for transfer in level:
                near = _during(self._sent.get(transfer.target, []), transfer.time, deadline)
                if self._frugal:
                    near = near[: FRUGAL_STEPS // 10]
                self._spend(1 + len(near) // 8)
                successors[transfer] = [t for t in near if t.target != first.target and self._follows(transfer, t)]
                self._spend(len(successors[transfer]))
                for later in successors[transfer]:
                    predecessors[later].append(transfer)
                    reached[later] = None
            level = [t for t in reached if t not in successors and t.target != first.source]
            if not level:
                break
        return successors, _distances(predecessors, first.source)

    def _walk(
        self,
        path: list[Transfer],
        visited: set[str],
        successors: dict[Transfer, list[Transfer]],
        distance: dict[Transfer, int],
    ) -> Iterator[Cycle]:
        for transfer in successors.get(path[-1], ()):
            self._spend(1)
            if transfer not in distance or len(path) + 1 + distance[transfer] > self._rule.max_hops:
                continue
            if distance[transfer] == 0:
                yield (*path, transfer)
            elif transfer.target not in visited:
                yield from self._walk([*path, transfer], visited | {transfer.target}, successors, distance)


def _distances(predecessors: dict[Transfer, list[Transfer]], home: str) -> dict[Transfer, int]:
    """How few further transfers lead from each one into the home account."""
    queue = [transfer for transfer in predecessors if transfer.target == home]
    distance = dict.fromkeys(queue, 0)
    for transfer in queue:
        for earlier in predecessors.get(transfer, ()):
            if earlier not in distance:
                distance[earlier] = distance[transfer] + 1
                queue.append(earlier)
    return distance


def _during(transfers: list[Transfer], start: int, end: int) -> list[Transfer]:
    return transfers[bisect_left(transfers, start, key=_time) : bisect_right(transfers, end, key=_time)]
