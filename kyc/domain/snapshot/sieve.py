"""Ruling out, for many accounts at once, the detectors that can find nothing at each.

Every test here is one that a finding must pass. The detectors decide the rest, one account at a time.
"""

from collections import defaultdict
from functools import cached_property

import numpy as np

from kyc.domain.detection.blind_spots import Unrecorded
from kyc.domain.detection.findings import Kind
from kyc.domain.detection.habits import STEADY_WINDOWS
from kyc.domain.detection.pass_through import SLACK, STANDING
from kyc.domain.detection.rules import is_high_risk
from kyc.domain.money import NO_CURRENCY
from kyc.domain.payments import DAY, HOUR
from kyc.domain.snapshot.arrays import Grouped, Ints, Mask, distinct, marked, starts_of_runs
from kyc.domain.snapshot.columns import UNRECORDED
from kyc.domain.snapshot.sides import Side
from kyc.domain.snapshot.snapshot import Snapshot
from kyc.domain.thresholds import FanRule, Thresholds

LEEWAY = 0.999  # sums taken in another order differ in their last digits


class Sieve:
    def __init__(self, snapshot: Snapshot, thresholds: Thresholds, accounts: Mask) -> None:
        self._snapshot = snapshot
        self._payments = snapshot.payments
        self._rules = thresholds
        self._chosen = accounts.copy()
        self._chosen[0] = False
        self._size = len(accounts)

    def worth_trying(self) -> dict[str, set[Kind]]:
        rules = self._rules
        ins = Side(self._snapshot, self._chosen, inward=True)
        outs = Side(self._snapshot, self._chosen, inward=False)
        gathering = self._bursts(ins, rules.gather_scatter) & self._bursts(outs, rules.gather_scatter)
        masks: dict[Kind, Mask] = {
            "fan_in": self._bursts(ins, rules.fan_in),
            "fan_out": self._bursts(outs, rules.fan_out),
            "gather_scatter": gathering,
            "scatter_gather": self._bursts(outs, rules.scatter_gather),
            "pass_through": self._passing(ins, outs),
            "dormant_reactivation": self._waking(),
            "structuring": self._just_under(),
            "large_cash": self._much_cash(),
            "profile_deviation": self._above_declared(),
            "high_risk_country": self._with_risky_countries(),
        }
        kinds = defaultdict(set)
        for kind, mask in masks.items():
            for account in self._snapshot.names(np.flatnonzero(mask & self._chosen)):
                kinds[account].add(kind)
        return kinds

    def _at_either_end(self, rows: Mask) -> Mask:
        return _at_either_end(self._snapshot, rows)

    def _bursts(self, side: Side, rule: FanRule) -> Mask:
        window = rule.window_days * DAY
        accounts, lengths = side.episodes(window, rule.min_parties)
        return marked(accounts[lengths < STEADY_WINDOWS * window], self._size)

    def _passing(self, ins: Side, outs: Side) -> Mask:
        """Enough payments in, or a large one, each followed by payments out that it could have funded."""
        rule = self._rules.pass_through
        window = int(rule.window_hours * HOUR)
        first, end = ins.positions(outs.account, outs.time - window, outs.time)
        is_funded = outs.worth * LEEWAY <= SLACK * _sums(ins.worth, first, end) + 1
        follows_new_money = _sums(ins.is_novel(STANDING), first, end) > 0
        is_usable = is_funded & (end > first) & (outs.is_novel(STANDING) | follows_new_money)
        first, end = outs.positions(ins.account, ins.time, ins.time + window)
        left = _sums(outs.worth * is_usable, first, end)
        may_pass = (left > 0) & (left + 1 >= ins.worth * rule.min_percent / 100 * LEEWAY)
        often = np.bincount(ins.account[may_pass], minlength=self._size) >= rule.min_repeats
        return often | marked(ins.account[may_pass & (ins.worth >= rule.large_usd)], self._size)

    def _waking(self) -> Mask:
        payments, rule = self._payments, self._rules.dormant_reactivation
        sent = np.flatnonzero(self._chosen[payments.source] & payments.moves)
        received = np.flatnonzero(self._chosen[payments.target] & payments.moves)
        keys = np.concatenate([payments.source[sent], payments.target[received]])
        book = Grouped(keys, np.concatenate([sent, received]), len(payments))
        time = payments.time[book.rows]
        before = np.where(starts_of_runs(book.keys), self._snapshot.data_start(), np.roll(time, 1))
        first = np.flatnonzero(time - before >= rule.quiet_days * DAY)
        end = book.find(book.keys[first], payments.end_at(time[first] + int(rule.window_days * DAY)))
        moved = _sums(payments.worth[book.rows], first, end)
        return marked(book.keys[first[moved + 1 >= rule.min_usd * LEEWAY]], self._size)

    @cached_property
    def _is_cash(self) -> Mask:
        is_cash: Mask = self._payments.arrays["cash"] == 1
        return is_cash

    def _just_under(self) -> Mask:
        rule, worth = self._rules.structuring, self._payments.worth
        return self._at_either_end(self._is_cash & (worth >= rule.min_usd) & (worth <= rule.max_usd))

    def _much_cash(self) -> Mask:
        rows = np.flatnonzero(self._is_cash)
        days = self._local_times(rows) // DAY
        limit = np.full(self._size, self._rules.large_cash.above_usd)
        ends = (self._payments.source, self._payments.target)
        found = [self._above(end[rows], days, self._payments.worth[rows], limit) for end in ends]
        return found[0] | found[1] | (self._shared & self._at_either_end(self._is_cash))

    def _above_declared(self) -> Mask:
        payments, party = self._payments, self._snapshot.party
        rows = np.flatnonzero(self._declaring[payments.target] & (party[payments.source] != party[payments.target]))
        months = self._local_times(rows).astype("datetime64[ms]").astype("datetime64[M]").astype(np.int64)
        limit = np.full(self._size, self._rules.profile_deviation.min_usd)
        found = self._above(payments.target[rows], months, payments.worth[rows], limit)
        size = np.fmax(
            payments.amount[rows], payments.worth[rows]
        )  # the declared sum is compared with one or the other
        found &= self._above(payments.target[rows], months, size, self._declared * self._rules.profile_deviation.factor)
        return found | self._shared

    @cached_property
    def _declared(self) -> np.ndarray:
        """By account, what its first holder declared."""
        declared = np.full(self._size, np.nan)
        register = self._snapshot.register
        for account in register.with_siblings(set(self._snapshot.names(np.flatnonzero(self._chosen)))):
            if account in register.holders:
                declared[self._snapshot.accounts[account]] = register.declared(register.holders[account][0]).monthly
        return declared

    @cached_property
    def _declaring(self) -> Mask:
        declaring: Mask = ~np.isnan(self._declared)
        return declaring

    @cached_property
    def _shared(self) -> Mask:
        """The accounts of whoever has a joint one. Sums by first holder don't do for them."""
        register = self._snapshot.register
        joint = {account for account, holders in register.holders.items() if len(holders) > 1}
        return self._snapshot.mask_of(register.with_siblings(joint))

    def _local_times(self, rows: Ints) -> Ints:
        times: Ints = self._payments.time[rows] + self._payments.arrays["offset"][rows]
        return times

    def _above(self, accounts: Ints, periods: Ints, sizes: np.ndarray, limit: np.ndarray) -> Mask:
        """The accounts whose holder's total in some period reaches the account's limit."""
        party = self._snapshot.party
        keys, which = np.unique(periods * self._size + party[accounts], return_inverse=True)
        totals = np.bincount(which, sizes, minlength=len(keys))
        return marked(accounts[totals[which] >= limit[accounts] * LEEWAY], self._size)

    def _with_risky_countries(self) -> Mask:
        register, payments = self._snapshot.register, self._payments
        levels = register.country_levels
        if not levels:
            return np.zeros(self._size, bool)
        is_risky = np.zeros(len(payments.glossary.words), bool)
        rows = np.zeros(len(payments), bool)
        for column in (payments.arrays["from_country"], payments.arrays["to_country"]):
            for word in distinct(column.astype(np.int64)).tolist():
                is_risky[word] = is_high_risk(payments.glossary.words.texts[word], levels)
            rows |= is_risky[column]
        residents = self._snapshot.mask_of(
            account
            for account, holders in register.holders.items()
            if is_high_risk(register.declared(holders[0]).country, levels)
        )
        return self._at_either_end(rows | residents[payments.source] | residents[payments.target])


def unrecorded(snapshot: Snapshot, thresholds: Thresholds) -> Unrecorded:
    """What `examining.unrecorded_at` would add up to over every account."""
    payments = snapshot.payments
    no_currency = payments.arrays["currency"] == payments.glossary.words.get(NO_CURRENCY, -1)
    return Unrecorded(
        channel=int(_at_either_end(snapshot, payments.arrays["cash"] == UNRECORDED).sum()),
        currency=int(_at_either_end(snapshot, no_currency).sum()),
        earlier_history=_count_large_beginnings(snapshot, thresholds),
    )


def _count_large_beginnings(snapshot: Snapshot, thresholds: Thresholds) -> int:
    payments, rule = snapshot.payments, thresholds.dormant_reactivation
    rows = np.flatnonzero(payments.moves)
    time, worth = payments.time[rows], payments.worth[rows]
    ends = payments.source[rows], payments.target[rows]
    began = np.full(len(snapshot.accounts), 2**62)
    for accounts in ends:
        np.minimum.at(began, accounts, time)
    is_large = np.zeros(len(began), bool)
    for accounts in ends:
        is_early = time <= began[accounts] + rule.window_days * DAY
        is_large |= np.bincount(accounts[is_early], worth[is_early], minlength=len(began)) >= rule.min_usd
    long_enough = rule.quiet_days * DAY
    found = 0
    for number in np.flatnonzero(is_large & (began < 2**62)).tolist():
        opened = snapshot.register.opened.get(snapshot.accounts.texts[number])
        if opened is None:
            found += number > 0
        elif began[number] - opened >= long_enough > began[number] - max(snapshot.data_start(), opened):
            found += 1
    return found


def _at_either_end(snapshot: Snapshot, rows: Mask) -> Mask:
    payments = snapshot.payments
    rows = rows & payments.moves
    found = marked(np.concatenate([payments.source[rows], payments.target[rows]]), len(snapshot.accounts))
    found[0] = False
    return found


def _sums(values: np.ndarray, first: Ints, end: Ints) -> np.ndarray:
    """Of each range. The running total is in the widest type, since one vast payment would blur all after it."""
    running = np.concatenate([[0], np.cumsum(values, dtype=np.longdouble)])
    sums: np.ndarray = (running[end] - running[first]).astype(float)
    return sums
