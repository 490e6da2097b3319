"""Who deals with whom, and how often. A party is one holder's accounts, under the number of `Snapshot.party`."""

from functools import cached_property

import numpy as np

from kyc.domain.snapshot.arrays import Floats, Ints, Mask, starts_of_runs
from kyc.domain.snapshot.snapshot import Snapshot
from kyc.schemas import Key

BUSY_PERCENTILE = 90


class Dealings:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.size = len(snapshot.accounts)
        payments = snapshot.payments
        self.payer: Ints = snapshot.party[payments.source]
        self.payee: Ints = snapshot.party[payments.target]
        self.is_between: Mask = (self.payer != self.payee) & (self.payer > 0) & (self.payee > 0)
        pairs = np.sort(self._pair(self.payer[self.is_between], self.payee[self.is_between]))
        starts = np.flatnonzero(starts_of_runs(pairs))
        self._pairs = pairs[starts]
        self._times = np.diff(starts, append=len(pairs))

    def _pair(self, one: Ints, other: Ints) -> Ints:
        pairs: Ints = np.minimum(one, other) * self.size + np.maximum(one, other)
        return pairs

    def times(self, one: Ints, other: Ints) -> Ints:
        """How many payments each two parties made to each other."""
        pairs = self._pair(one, other)
        places = np.searchsorted(self._pairs, pairs)
        return np.where(np.append(self._pairs, -1)[places] == pairs, np.append(self._times, 0)[places], 0)

    def over_partners(self, values: Floats | Mask | None = None, only_once: bool = False) -> Floats:
        """For each party, the sum of its counterparties' values, or their number."""
        low, high = np.divmod(self._pairs[self._times == 1] if only_once else self._pairs, self.size)
        weights = np.ones(self.size) if values is None else values
        sums = np.bincount(low, weights[high], self.size) + np.bincount(high, weights[low], self.size)
        return sums.astype(np.float64)

    @cached_property
    def strangers(self) -> Floats:
        """The counterparties with which each party dealt only once."""
        return self.over_partners(only_once=True)

    @cached_property
    def busy_strangers(self) -> Floats:
        """Those of them that deal once with many themselves, as mules do with each other."""
        return self.over_partners(self.strangers > percentile(self.strangers[self.turnover > 0]), only_once=True)

    @cached_property
    def turnover(self) -> Floats:
        """In and out together, without moves between a party's own accounts."""
        worth = self.snapshot.payments.worth * (self.payer != self.payee)
        turnover = np.bincount(self.payer, worth, self.size) + np.bincount(self.payee, worth, self.size)
        turnover[0] = 0
        return turnover.astype(np.float64)

    def parties(self, accounts: list[str]) -> Ints:
        numbers = [self.snapshot.accounts.get(account, 0) for account in accounts]
        parties: Ints = self.snapshot.party[np.array(numbers, np.int64)]
        return parties

    def party_of(self, subject: Key) -> int:
        """0 for one with no account. A joint holder goes by the party that moves most."""
        accounts = [subject.id] if subject.label == "Account" else self.snapshot.register.holdings.get(subject.id, [])
        return int(max(self.parties(accounts), key=self.turnover.__getitem__, default=0))


def percentile(values: Floats) -> float:
    return float(np.percentile(values, BUSY_PERCENTILE)) if len(values) else 0
