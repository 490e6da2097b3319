"""The sweep of the whole bank. It keeps its workings, and after a change looks again only at what that can affect."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from pydantic import BaseModel

from kyc.domain.detection import layering, rings
from kyc.domain.detection.books import Books
from kyc.domain.detection.examining import Examined, examine
from kyc.domain.detection.findings import Draft
from kyc.domain.detection.identity import Hub, hubs_among, shared_identity
from kyc.domain.detection.records import Sharing
from kyc.domain.detection.ring_search import Cycle, RingSearch
from kyc.domain.detection.weighing import Findings, Weighing
from kyc.domain.payments import DAY
from kyc.domain.snapshot.layers import joints
from kyc.domain.snapshot.ring_sieve import slices
from kyc.domain.snapshot.sieve import Sieve, unrecorded
from kyc.domain.snapshot.snapshot import Change, Snapshot
from kyc.domain.thresholds import RingRule, Thresholds
from kyc.progress import Progress

ALWAYS = (-(2**62), 2**62)
LEGS_AT_ONCE = 500_000  # which bounds the memory of the sieve
ACCOUNTS_AT_ONCE = 200


class Workings(BaseModel):
    """What the last sweep found, and what has changed since. It is whole after each step, so a sweep can be stopped."""

    thresholds: Thresholds | None = None
    pending: Change = Change()
    to_examine: set[str] = set()
    accounts: dict[str, Examined] = {}  # only those that showed something, or rest on others
    rings: list[Cycle] = []
    has_every_ring: bool = False
    identities: list[Draft] = []
    hubs: list[Hub] = []


def search_rings(
    snapshot: Snapshot, search: RingSearch, rule: RingRule, periods: Iterable[tuple[int, int]] = (ALWAYS,)
) -> None:
    """For those that begin in these periods."""
    for since, until in periods:
        for transfers, firsts in slices(snapshot.payments, rule, since, until):
            search.among(transfers, firsts)


class WholeSweep:
    def __init__(self, snapshot: Snapshot, workings: Workings, thresholds: Thresholds, progress: Progress) -> None:
        self._snapshot = snapshot
        self._workings = workings
        self._thresholds = thresholds
        self._progress = progress
        self._books = Books(snapshot)

    def run(self, sharings: Callable[[], list[Sharing]]) -> Findings:
        self._plan()
        with self._progress.task("Looking for rings and shared identities"):
            self._rings()
            self._identities(sharings)
        self._accounts()
        return self._weigh()

    def _plan(self) -> None:
        workings = self._workings
        if workings.pending.of_everything or workings.thresholds != self._thresholds:
            workings.accounts = {}
            workings.has_every_ring = False
            workings.to_examine = set(self._snapshot.accounts.texts[1:])
            workings.pending = Change(of_parties=True)
            workings.thresholds = self._thresholds
            return
        changed = workings.pending.accounts
        resting = {id for id, examined in workings.accounts.items() if not changed.isdisjoint(examined.consulted)}
        workings.to_examine |= self._snapshot.register.with_siblings(changed) | resting
        workings.pending.accounts = set()

    def _rings(self) -> None:
        workings, rule = self._workings, self._thresholds.ring
        periods = _periods(workings.pending.days, round(rule.window_days * DAY))
        if not workings.has_every_ring:
            periods = [ALWAYS]
        search = RingSearch(rule, lambda cycle: not rings.is_refund(cycle))
        search_rings(self._snapshot, search, rule, periods)
        kept = [ring for ring in workings.rings if not any(since <= ring[0].time <= until for since, until in periods)]
        workings.rings = sorted(kept + search.rings)
        workings.has_every_ring = search.complete
        workings.pending.days = set()

    def _identities(self, sharings: Callable[[], list[Sharing]]) -> None:
        workings = self._workings
        if workings.pending.of_parties:
            shared = sharings()
            workings.identities = list(shared_identity(shared, self._thresholds.shared_identity))
            workings.hubs = hubs_among(shared)
            workings.pending.of_parties = False

    def _accounts(self) -> None:
        workings = self._workings
        pending = workings.to_examine
        with self._progress.task("Examining accounts", len(pending)) as advance:
            for batch in self._batches(pending):
                kinds = Sieve(self._snapshot, self._thresholds, self._snapshot.mask_of(batch)).worth_trying()
                clear = [id for id in batch if id not in kinds]
                for id in clear:
                    workings.accounts.pop(id, None)
                pending.difference_update(clear)
                advance(len(clear))
                for number, account in enumerate(self._snapshot.account_facts(sorted(kinds))):
                    self._keep(examine(account, self._books, self._thresholds, kinds[account.id]))
                    pending.remove(account.id)
                    advance(1)
                    if not number % ACCOUNTS_AT_ONCE:
                        self._books.forget_if_many()
        pending.clear()

    def _batches(self, accounts: set[str]) -> Iterator[list[str]]:
        payments = self._snapshot.payments
        numbers = np.flatnonzero(self._snapshot.mask_of(accounts))
        size = len(self._snapshot.accounts)
        legs = np.bincount(payments.source, minlength=size) + np.bincount(payments.target, minlength=size)
        batch = np.cumsum(legs[numbers]) // LEGS_AT_ONCE
        for part in np.split(numbers, np.flatnonzero(np.diff(batch)) + 1):
            if len(part):
                yield self._snapshot.names(part)

    def _keep(self, examined: Examined) -> None:
        if examined.drafts or examined.consulted:
            self._workings.accounts[examined.account.id] = examined
        else:
            self._workings.accounts.pop(examined.account.id, None)

    def _weigh(self) -> Findings:
        workings, snapshot, thresholds = self._workings, self._snapshot, self._thresholds
        gaps: list[str] = []
        weighing = Weighing(self._books, thresholds, unrecorded(snapshot, thresholds))
        weighing.add(rings.ring_drafts(workings.rings, workings.has_every_ring, self._books, gaps))
        weighing.add(workings.identities)
        weighing.add_accounts(workings.accounts.values())
        weighing.add(layering.layered(joints(snapshot.payments, snapshot.one_offs, thresholds), thresholds))
        return weighing.finish(workings.hubs, gaps)


def _periods(days: set[int], window: int) -> list[tuple[int, int]]:
    """When a ring that has a payment on one of these days could begin."""
    periods: list[tuple[int, int]] = []
    for day in sorted(days):
        since, until = day * DAY - window, (day + 1) * DAY - 1
        if periods and since <= periods[-1][1] + 1:
            since = periods.pop()[0]
        periods.append((since, until))
    return periods
