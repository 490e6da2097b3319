"""The arithmetic of ownership, in exact fractions of 1."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from kyc.errors import Refused

HALF = Fraction(1, 2)
MAX_STEPS = 300_000  # chains through loops can't be summed in one pass, so their number is bounded

Range = tuple[Fraction, Fraction]


class Stake(NamedTuple):
    owner: str
    low: Fraction
    high: Fraction
    control: bool
    declared_indirect: Fraction  # a holding through others, as the register states it
    role: str | None = None


class Chains:
    """Multiplies along each chain and adds the chains. No chain passes through a company twice."""

    def __init__(self, holders: Mapping[str, Sequence[Stake]]) -> None:
        self._holders = holders
        self._settled: dict[str, dict[str, Range]] = {}
        self._steps = 0
        self.loops: dict[frozenset[str], list[str]] = {}

    def shares(self, company: str) -> dict[str, Range]:
        return self._shares([company])[0]

    def _shares(self, chain: list[str]) -> tuple[dict[str, Range], bool]:
        """Also whether a loop was met, in which case the answer holds for this chain alone."""
        if chain[-1] in self._settled:
            return self._settled[chain[-1]], False
        totals: dict[str, Range] = defaultdict(lambda: (Fraction(0), Fraction(0)))
        stakes, looped = self._holders.get(chain[-1], ()), False
        for stake in stakes:
            if stake.owner in chain:
                loop = chain[chain.index(stake.owner) :]
                self.loops.setdefault(frozenset(loop), loop)
                looped = True
                continue
            above, looped_above = self._shares([*chain, stake.owner])
            looped |= looped_above
            self._steps += looped_above * (1 + len(above))
            if self._steps > MAX_STEPS:
                raise Refused("These companies own each other in too many ways to add up, so no owner was worked out.")
            for owner, (low, high) in ((stake.owner, (Fraction(1), Fraction(1))), *above.items()):
                totals[owner] = totals[owner][0] + stake.low * low, totals[owner][1] + stake.high * high
        for stake in stakes:
            if stake.declared_indirect and stake.owner not in chain:
                # The declaration describes the same chains, so it is a floor and is never added to them.
                low = max(totals[stake.owner][0], stake.low + stake.declared_indirect)
                totals[stake.owner] = low, max(low, totals[stake.owner][1])
        if not looped:
            self._settled[chain[-1]] = dict(totals)
        return dict(totals), looped


def controllers(holders: Mapping[str, Sequence[Stake]], company: str) -> set[str]:
    """Those with control or a majority, of the company or of anything that has."""
    found, queue = set(), [company]
    for controlled in queue:
        for stake in holders.get(controlled, ()):
            if (stake.control or stake.low > HALF) and stake.owner not in found:
                found.add(stake.owner)
                queue.append(stake.owner)
    return found - {company}


def blocked(holders: Mapping[str, Sequence[Stake]], sanctioned: Iterable[str], at_most: bool = False) -> set[str]:
    """OFAC's 50% rule: never multiplied. With `at_most`, each range counts at its top."""
    found = set(sanctioned)
    while newly := {
        company
        for company, stakes in holders.items()
        if company not in found
        and sum(s.high + s.declared_indirect if at_most else s.low for s in stakes if s.owner in found) >= HALF
    }:
        found |= newly
    return found
