"""A company, and every stake in it and in its owners."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from kyc.domain.parties import Party
from kyc.schemas import Key


class Stake(NamedTuple):
    owner: Key
    low: Fraction
    high: Fraction  # above `low` if the share is a range, or unknown
    control: bool = False
    declared_indirect: Fraction = Fraction(0)  # a holding through others, as the register states it
    role: str | None = None
    declared_beneficial: bool = False  # by the register, whatever the share


Holders = Mapping[Key, Sequence[Stake]]  # the stakes in each company


class Member(NamedTuple):
    """A party in the structure."""

    party: Party
    is_company: bool
    kind: str | None


@dataclass(frozen=True)
class Structure:
    company: Key
    holders: Holders
    members: Mapping[Key, Member]  # the company too

    @property
    def owners(self) -> list[Key]:
        return [key for key in self.members if key != self.company]

    def overfull(self) -> list[Key]:
        """Companies whose stakes add up to more than the whole."""
        return [key for key, stakes in self.holders.items() if sum(stake.low for stake in stakes) > 1]

    def with_ranges(self) -> list[Key]:
        return [key for key, stakes in self.holders.items() if any(stake.low < stake.high for stake in stakes)]

    def dead_ends(self) -> list[Key]:
        """Companies among the owners of which no owner is recorded."""
        return [key for key in self.owners if self.members[key].is_company and key not in self.holders]

    def presumed_people(self) -> list[Key]:
        return [key for key in self.owners if not self.members[key].is_company and self.members[key].kind != "person"]
