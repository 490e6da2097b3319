"""A sanctions list, and its entries."""

import datetime
import hashlib
from typing import Literal

from pydantic import BaseModel

EntryKind = Literal["person", "company", "vessel"]
Effect = Literal["asset freeze", "other restriction", "PEP"]  # only the first blocks what its subject owns
STALE_DAYS = 30
CLOSED_LISTS = {"UK OFSI": "It closed on 2026-01-28; import the UK Sanctions List."}
DEMO_LIST = "Invented demo list"


class Alias(BaseModel):
    name: str
    weak: bool = False


class Entry(BaseModel):
    id: str
    name: str
    kind: EntryKind | None
    aliases: list[Alias] = []
    programmes: list[str] = []
    listed_on: str | None = None
    births: list[tuple[str, str]] = []  # each the earliest and latest day that it could be
    countries: list[str] = []
    identifiers: list[str] = []
    effect: Effect = "asset freeze"
    measures: list[str] = []  # in the list's own words
    other_numbers: list[str] = []  # those that stand in its remarks

    @property
    def fingerprint(self) -> str:
        """Stored with verdicts and cases, so the same entry must give the same one in every release."""
        recipe = self.model_dump_json(exclude_defaults=True, exclude={"effect", "measures", "other_numbers"})
        return hashlib.sha256(recipe.encode()).hexdigest()[:16]


class SanctionsList(BaseModel):
    name: str
    date: str
    date_is_published: bool  # else it is only the file's
    entries: int
    version: str = ""
    file: str = ""

    def age_warning(self, today: datetime.date) -> str | None:
        try:
            days = (today - datetime.date.fromisoformat(self.date)).days
        except ValueError:
            return None
        if days <= STALE_DAYS or self.name == DEMO_LIST:
            return None
        age = f"{days:,} days" if self.date_is_published else f"at least {days:,} days"
        return (
            f"{self.name} is {age} old, and lacks whoever was listed since. {CLOSED_LISTS.get(self.name, '')}".strip()
        )

    @property
    def title(self) -> str:
        if self.date_is_published:
            return f"{self.name} ({self.date})"
        return f"{self.name} (file of {self.date})"
