"""What a reader must know before relying on a company's ownership figures."""

from collections import Counter
from collections.abc import Iterable

from kyc.domain.ownership.shares import BENEFICIAL, Reckoning, in_percent
from kyc.domain.ownership.structure import Structure
from kyc.domain.screening.hits import CustomerHit
from kyc.domain.screening.records import is_name
from kyc.schemas import Key
from kyc.text import listing


class Caveats:
    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._bearers = Counter(key.id for key in structure.members)
        self.lines: list[str] = []

    def of_the_arithmetic(self, reckoning: Reckoning, loops: list[list[Key]]) -> None:
        self._name("The recorded stakes add up to over 100% in", self._structure.overfull())
        self._name("So that their loop has a sum at all, stakes were scaled down to 100% in", reckoning.scaled)
        self._say("Cross-holdings were followed round these loops", [self._circle(loop) for loop in loops])
        self._name("No person stands behind these, which own each other entirely", reckoning.closed)

        changes, lifted, uncompared = [], [], []
        members = self._structure.members
        for key in sorted(reckoning.shares, key=lambda key: members[key].is_company):  # people first
            low, _, plain = reckoning.shares[key]
            if plain is None:
                uncompared.append(key)
            elif plain != low:
                changes.append(f"{self._called(key)} from {in_percent(plain):.6g}% to {in_percent(low):.6g}%")
                if plain < BENEFICIAL <= low and not members[key].is_company:
                    lifted.append(key)
        self._say("Against plain multiplication along chains, the loops change", changes)
        self._name("At 25% or more only because of the loops", lifted)
        self._name("The chains are too many to multiply out, but would as a rule give less for", uncompared)
        if not reckoning.is_exact:
            self.lines.append("The structure is too large for exact fractions: shares are rounded to ten places.")

    def of_the_records(self, reckoning: Reckoning) -> None:
        structure = self._structure
        places = {key: place for place, key in enumerate(reckoning.shares)}  # the largest are named first
        self._name("Some shares are ranges or unknown, and count at their least, in", structure.with_ranges())
        self._name("No owner is recorded for", sorted(structure.dead_ends(), key=places.__getitem__))
        self._name(
            "Counted as people, though they may be companies with owners of their own",
            sorted(structure.presumed_people(), key=places.__getitem__),
        )
        self._name("Not screened, for want of a name", [key for key in places if not self._has_name(key)])

    def of_the_screening(self, hits: list[CustomerHit] | None) -> None:
        if hits is None:
            self.lines.append("The owners were not screened: no sanctions list is loaded.")
            return
        if not self._has_name(self._structure.company):
            self.lines.append("The company itself was not screened, for want of a name.")
        still_open = {self._called(found.key) for found in hits if found.hit.status == "open"}
        self._say("Open screening hits, which block nothing until confirmed, are on", sorted(still_open))
        no_freeze = {self._called(one.key) for one in hits if one.hit.status == "confirmed" and not one.hit.blocks}
        self._say("Confirmed hits that are no asset freeze, and so block nothing, are on", sorted(no_freeze))

    def _has_name(self, key: Key) -> bool:
        return is_name(self._structure.members[key].party.name, key.id)

    def _called(self, key: Key) -> str:
        return key.id if self._bearers[key.id] == 1 else str(key)

    def _circle(self, loop: list[Key]) -> str:
        """Each holds the next."""
        names = [self._called(key) for key in (*reversed(loop), loop[-1])]
        if len(names) > 10:
            names[5:-2] = [f"{len(names) - 7:,} more"]
        return " → ".join(names)

    def _name(self, caveat: str, keys: Iterable[Key]) -> None:
        self._say(caveat, [self._called(key) for key in keys])

    def _say(self, caveat: str, items: list[str]) -> None:
        if items:
            self.lines.append(f"{caveat}: {listing(items, 5)}.")
