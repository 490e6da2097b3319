"""What is screened: a name with what else is known of its bearer, and whether it is a name at all."""

import hashlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from kyc.domain.parties import Party
from kyc.schemas import Key

GENERATED_ID = re.compile(r"(?:CUST|COMP)_\d+", re.IGNORECASE)
_CODE = re.compile(r"\S*[\d_]\S*")


class Facts(NamedTuple):
    kind: str | None = None
    birth_date: str | None = None
    country: str | None = None
    identifiers: Sequence[str] = ()


class PartyRecord(NamedTuple):
    """A customer, company or owner, as the bank has them on record."""

    label: str
    party: Party
    facts: Facts
    aliases: Sequence[str] = ()

    @property
    def key(self) -> Key:
        return Key(self.label, self.party.id)

    @property
    def has_name(self) -> bool:
        return is_name(self.party.name, self.party.id)

    def fingerprint(self, entry_fingerprint: str) -> str:
        """Of this record and a list's entry together. Verdicts and cases store it, so its recipe must never change."""
        facts = (self.facts.kind, self.facts.birth_date, self.facts.country, sorted(self.facts.identifiers))
        recipe = repr((entry_fingerprint, self.party.name, facts))
        return hashlib.sha256(recipe.encode()).hexdigest()[:16]


def is_name(text: str | None, id: str | None = None) -> bool:
    """Whether there is anything to screen. A code in place of a name matches no list, which would read as clear.

    Some registers use the name as the id, so equalling the id rules out only what looks like a code.
    """
    if not text or not any(character.isalnum() for character in text):
        return False
    text = text.strip()
    if GENERATED_ID.fullmatch(text):
        return False
    is_the_id = id is not None and text.casefold() == id.casefold()
    return not (is_the_id and _CODE.fullmatch(text))
