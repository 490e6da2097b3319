"""Narrowing the bank down to the transfers that could lie on a ring, for the exact search to go through.

Chains are followed from many first transfers at once. They stop at a busy account, whose every payment would
otherwise be tried for each one that arrives; from there the way home is sought backward instead.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kyc.domain.payments import DAY, Transfer
from kyc.domain.snapshot.arrays import Grouped, Ints, Mask, distinct, marked
from kyc.domain.snapshot.columns import Columns
from kyc.domain.thresholds import RingRule

BUSY = 40  # payments in, or out, in one window
FIRSTS_AT_ONCE = 20_000
MOST_CHAINS = 3_000_000  # held at once; past that the accounts are so entangled that nothing can be ruled out


class Slice(NamedTuple):
    transfers: list[Transfer]  # in time order
    firsts: list[Transfer]


class _Chains(NamedTuple):
    """How far each has come from its first transfer. Both are rows."""

    first: Ints
    latest: Ints

    def where(self, mask: Mask) -> "_Chains":
        return _Chains(self.first[mask], self.latest[mask])


class _Entangled(Exception):
    pass


def slices(payments: Columns, rule: RingRule, since: int, until: int) -> Iterator[Slice]:
    """All that a ring which begins in this period could consist of."""
    start, end = np.searchsorted(payments.time, [since, until + 1]).tolist()
    for first in range(start, end, FIRSTS_AT_ONCE):
        found = _Period(payments, rule, first, min(first + FIRSTS_AT_ONCE, end)).narrowed()
        if found.firsts:
            yield found


class _Period:
    def __init__(self, payments: Columns, rule: RingRule, start: int, end: int) -> None:
        self._payments = payments
        self._rule = rule
        self._window = round(rule.window_days * DAY)
        self._source, self._target, self._time = payments.source, payments.target, payments.time
        lowest = int(np.searchsorted(payments.time, payments.time[start]))
        highest = int(np.searchsorted(payments.time, payments.time[end - 1] + self._window, side="right"))
        self._rows = self._between_two_way_accounts(lowest + np.flatnonzero(payments.links[lowest:highest]))
        self._sent = payments.grouped(self._source, self._rows)
        self._received = payments.grouped(self._target, self._rows)
        self._firsts = self._rows[(self._rows >= start) & (self._rows < end)]

    def _between_two_way_accounts(self, rows: Ints) -> Ints:
        """Every account on a ring both pays and is paid, which rules out shops and most employers."""
        size = len(self._payments.glossary.accounts)
        for _ in range(3):
            is_two_way = marked(self._source[rows], size) & marked(self._target[rows], size)
            rows = rows[is_two_way[self._source[rows]] & is_two_way[self._target[rows]]]
        return rows

    @cached_property
    def _is_busy(self) -> Mask:
        busy = []
        for book in (self._sent, self._received):
            time = self._time[book.rows]
            is_crowded = (book.keys[BUSY:] == book.keys[:-BUSY]) & (time[BUSY:] - time[:-BUSY] <= self._window)
            busy.append(book.keys[BUSY:][is_crowded])
        return marked(np.concatenate(busy), len(self._payments.glossary.accounts))

    def narrowed(self) -> Slice:
        firsts = self._firsts
        since, until = self._window_of(firsts)
        home = self._source[firsts]
        firsts = firsts[self._received.find(home, until) > self._received.find(home, since)]
        try:
            firsts, rows = self._viable(firsts)
        except _Entangled:
            rows = self._rows
        return Slice(sorted(self._payments.transfers(rows)), sorted(self._payments.transfers(firsts)))

    def _viable(self, firsts: Ints) -> tuple[Ints, Ints]:
        onward = self._follow(_Chains(firsts, firsts), forward=True)
        is_home = self._target[onward.latest] == self._source[onward.first]
        stopped = onward.where(~is_home & self._is_busy[self._target[onward.latest]])
        waiting = distinct(stopped.first)
        which, arrivals = self._near(self._received, self._source[waiting], *self._window_of(waiting))
        homeward = self._follow(_Chains(waiting[which], arrivals), forward=False)
        leaving = homeward.where(self._is_busy[self._source[homeward.latest]])
        bridges = self._bridges() if len(leaving.first) else leaving
        has_bridge = marked(self._source[bridges.first], len(self._is_busy))
        bridged = np.intersect1d(stopped.first[has_bridge[self._target[stopped.latest]]], leaving.first)
        viable = distinct(np.concatenate([onward.first[is_home], self._meeting(stopped, leaving), bridged]))
        rows = [chains.latest[np.isin(chains.first, viable)] for chains in (onward, homeward)]
        return viable, distinct(np.concatenate([*rows, bridges.latest if len(bridged) else bridged]))

    def _meeting(self, stopped: _Chains, leaving: _Chains) -> Ints:
        """The firsts of chains that arrive at a busy account from which a way home leads on."""
        firsts = distinct(stopped.first)
        ways = Grouped(np.searchsorted(firsts, leaving.first), leaving.latest, len(self._payments))
        since = self._payments.first_at(self._time[stopped.latest])
        which, later = self._near(ways, np.searchsorted(firsts, stopped.first), since, since * 0 + len(self._payments))
        earlier = stopped.latest[which]
        meets: Mask = (self._source[later] == self._target[earlier]) & self._follows(earlier, later)
        return stopped.first[which[meets]]

    def _bridges(self) -> _Chains:
        """The chains from one busy account to another."""
        if self._is_busy.sum() < 2:
            return _Chains(self._rows[:0], self._rows[:0])
        starts = self._rows[self._is_busy[self._source[self._rows]]]
        chains = self._follow(_Chains(starts, starts), forward=True)
        end = self._target[chains.latest]
        arrives = self._is_busy[end] & (end != self._source[chains.first])
        return chains.where(np.isin(chains.first, chains.first[arrives]))

    def _follow(self, chains: _Chains, forward: bool) -> _Chains:
        """These chains and all their continuations, each as far as home or a busy account."""
        size = len(self._payments)
        reached = distinct(chains.first * size + chains.latest)
        far_end = self._target if forward else self._source
        for _ in range(self._rule.max_hops - 1):
            account = far_end[chains.latest]
            chains = chains.where(~self._is_busy[account] & (account != self._source[chains.first]))
            if not len(chains.first):
                break
            further = self._step(chains, forward)
            fresh = np.setdiff1d(distinct(further.first * size + further.latest), reached, assume_unique=True)
            reached = np.concatenate([reached, fresh])
            if len(reached) > MOST_CHAINS:
                raise _Entangled
            chains = _Chains(*np.divmod(fresh, size))
        return _Chains(*np.divmod(reached, size))

    def _step(self, chains: _Chains, forward: bool) -> _Chains:
        since, until = self._window_of(chains.first)
        now = self._time[chains.latest]
        if forward:
            which, rows = self._near(self._sent, self._target[chains.latest], self._payments.first_at(now), until)
            fits = self._follows(chains.latest[which], rows)
        else:
            which, rows = self._near(self._received, self._source[chains.latest], since, self._payments.end_at(now))
            fits = self._follows(rows, chains.latest[which])
        return _Chains(chains.first[which], rows).where(fits)

    def _near(self, book: Grouped, keys: Ints, since: Ints, until: Ints) -> tuple[Ints, Ints]:
        if (book.find(keys, until) - book.find(keys, since)).sum() > MOST_CHAINS:
            raise _Entangled
        return book.between(keys, since, until)

    def _window_of(self, firsts: Ints) -> tuple[Ints, Ints]:
        time = self._time[firsts]
        return self._payments.first_at(time), self._payments.end_at(time + self._window)

    def _follows(self, earlier: Ints, later: Ints) -> Mask:
        return self._payments.follows(earlier, later, self._rule.min_percent, self._rule.max_percent)
