"""One side of many accounts at once: `Books.legs`, `habits.novel` and `habits.episodes`, vectorised."""

import numpy as np

from kyc.domain.detection.habits import LIKE_SIZE
from kyc.domain.snapshot.arrays import Floats, Grouped, Ints, Mask, order_by, starts_of_runs
from kyc.domain.snapshot.snapshot import Snapshot


class Side:
    """The chosen accounts' payments in, or out, with others. They are sorted by account, then by time."""

    def __init__(self, snapshot: Snapshot, chosen: Mask, inward: bool) -> None:
        payments = self._payments = snapshot.payments
        own, other = (payments.target, payments.source) if inward else (payments.source, payments.target)
        rows = np.flatnonzero(chosen[own])
        self._book = payments.grouped(own, rows[snapshot.party[own[rows]] != snapshot.party[other[rows]]])
        self.account = self._book.keys
        self.time = payments.time[self._book.rows]
        self.worth = payments.worth[self._book.rows]
        self._party = snapshot.party[other[self._book.rows]]
        self._by_pair = order_by(self._party)  # then by account and time, as they were
        starts = starts_of_runs(self._party[self._by_pair], self.account[self._by_pair])
        self._pair = np.cumsum(starts, dtype=np.int64)
        self._novel: dict[float, Mask] = {}
        self._episodes: dict[tuple[float, int], tuple[Ints, Ints]] = {}

    def positions(self, accounts: Ints, since: Ints, until: Ints) -> tuple[Ints, Ints]:
        """The range of each account's legs in its period."""
        first = self._book.find(accounts, self._payments.first_at(since))
        return first, self._book.find(accounts, self._payments.end_at(until))

    def is_novel(self, window: float) -> Mask:
        if window not in self._novel:
            self._novel[window] = self._find_novel(int(window))
        return self._novel[window]

    def _find_novel(self, window: int) -> Mask:
        pair, time, worth = self._pair, self.time[self._by_pair], self.worth[self._by_pair]
        starts = np.flatnonzero(starts_of_runs(pair))
        first = starts[pair - 1]
        last = np.append(starts[1:], len(pair))[pair - 1] - 1
        has_before, has_after = time[first] < time - window, time[last] > time + window
        # A pair's first or last payment settles nearly every leg, and so few need the exact look.
        is_usual = has_before & (worth <= LIKE_SIZE * worth[first]) | has_after & (worth <= LIKE_SIZE * worth[last])
        is_novel = ~is_usual & ((worth > 0) | (time[last] - time[first] <= window))
        unsure = np.flatnonzero(is_novel & (has_before | has_after))
        if len(unsure):
            legs = np.flatnonzero(np.isin(pair, pair[unsure]))
            far = self._largest_far_away(legs, np.searchsorted(legs, unsure), window)
            is_novel[unsure] = worth[unsure] > LIKE_SIZE * far
        found = np.empty(len(pair), bool)
        found[self._by_pair] = is_novel
        return found

    def _largest_far_away(self, legs: Ints, asked: Ints, window: int) -> Floats:
        """For those asked about, the largest leg of the same pair that is more than a window away, or 0."""
        pair, places = self._pair[legs], self._by_pair[legs]
        worth, time = self.worth[places], self.time[places][asked]
        book = Grouped(pair, self._book.rows[places], len(self._payments))
        # Complex numbers are compared by their real part first, so the running maximum starts anew at each pair.
        so_far = np.maximum.accumulate(pair + 1j * worth)
        from_here = np.maximum.accumulate((-pair + 1j * worth)[::-1])[::-1]
        before = np.append(0, so_far)[book.find(pair[asked], self._payments.first_at(time - window))]
        after = np.append(from_here, 0)[book.find(pair[asked], self._payments.end_at(time + window))]
        earlier: Floats = before.imag * (before.real == pair[asked])
        later: Floats = after.imag * (after.real == -pair[asked])
        return np.maximum(earlier, later)

    def episodes(self, window: float, min_parties: int) -> tuple[Ints, Ints]:
        """The account and the duration of each episode of novel legs with that many parties, cash apart."""
        if (window, min_parties) not in self._episodes:
            self._episodes[window, min_parties] = self._find_episodes(int(window), min_parties)
        return self._episodes[window, min_parties]

    def _find_episodes(self, window: int, min_parties: int) -> tuple[Ints, Ints]:
        is_kept = self.is_novel(window) & (self._party > 0)
        account, time, party = self.account[is_kept], self.time[is_kept], self._party[is_kept]
        book = Grouped(account, self._book.rows[is_kept], len(self._payments))
        # A leg counts in the windows that end from itself on, until it falls out or its party comes again.
        counts_until = book.find(account, self._payments.end_at(time + window))
        by_pair = order_by(party)
        repeats = np.flatnonzero(~starts_of_runs(party[by_pair], account[by_pair]))
        earlier = by_pair[repeats - 1]
        counts_until[earlier] = np.minimum(counts_until[earlier], by_pair[repeats])
        parties = np.cumsum(1 - np.bincount(counts_until, minlength=len(account) + 1)[:-1])
        last = np.flatnonzero(parties >= min_parties)
        first = book.find(account[last], self._payments.first_at(time[last] - window))
        begins = first > np.append(-1, last[:-1])
        ends = np.roll(begins, -1)
        return account[first[begins]], time[last[ends]] - time[first[begins]]
