"""What banks' words for channels, statuses and directions mean."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from kyc.text import fold, listing

MOST_SHOWN = 20
_MACHINE = re.compile(r"\batm(?:\b|\d)|\bautomat \d")
_PURCHASE = re.compile(r"\b(?:pos|purchase|pagamento|payment|compra|transfer|rebate)")


@cache
def _file() -> dict[str, Any]:
    text = Path(__file__).with_name("bank_words.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, yaml.BaseLoader))


def _entries(text: str) -> list[str]:
    return [fold(entry) for entry in text.split(",")]


@cache
def section(name: str) -> dict[str, list[str]]:
    return {key: _entries(text) for key, text in _file()[name].items()}


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(_entries(_file()[name]))


@lru_cache(maxsize=1000)
def is_booked(status: str) -> bool | None:
    """None for a status that isn't known."""
    words = fold(status[:100])
    if words in _listed("booked"):
        return True
    if re.sub(r"^(?:not |non |nicht |un|in)", "", words) in _listed("booked"):
        return False
    # As in "Declined by issuer". "Pending review" and "held for review" may be said of money that has moved.
    is_unbooked = words in _listed("not_booked") or not _listed("never_booked").isdisjoint(words.split())
    return False if is_unbooked else None


def signs_of(flags: Collection[str]) -> dict[str, int] | None:
    """-1 or 1 for each of a column's values, if they are flags of direction and can be read in one way only."""
    if set(flags) <= {"+", "-"}:
        return {"+": 1, "-": -1}
    readings = []
    for out, inward in _file()["directions"]:
        signs = dict.fromkeys(_entries(out), -1) | dict.fromkeys(_entries(inward), 1)
        if all(fold(flag) in signs for flag in flags):
            readings.append({flag: signs[fold(flag)] for flag in flags})
    is_a_lone_a = set(map(fold, flags)) == {"a"}
    return readings[0] if readings and not is_a_lone_a else None


@lru_cache(maxsize=10_000)
def channel_named(written: str) -> str | None:
    words = fold(written)
    for channel, codes in section("channel_codes").items():
        if words in codes:
            return channel
    for channel, phrases in section("channels").items():
        if any(f" {phrase} " in f" {words} " for phrase in phrases):
            return channel
    return None


def describes_cash(description: str) -> bool:
    words = fold(description[:80])
    is_at_a_machine = _MACHINE.search(words) and not _PURCHASE.search(words)
    return bool(is_at_a_machine or _cash_pattern().search(words)) and channel_named(words) != "fee"


@cache
def _cash_pattern() -> re.Pattern[str]:
    """A phrase of one short word counts only at the start."""
    phrases = sorted(_listed("cash_descriptions"))
    anywhere = [phrase for phrase in phrases if len(phrase) > 8]
    return re.compile(rf"^(?:{'|'.join(phrases)})\b|\b(?:{'|'.join(anywhere)})\b")


class Channels:
    """A file's own words for its channels, and what each was taken for."""

    def __init__(self, corrections: Mapping[str, str], only_cash: bool = False) -> None:
        self._corrections = corrections
        self._only_cash = only_cash
        self._taken: dict[str, str] = {}
        self._uses: Counter[str] = Counter()

    def of(self, written: str) -> str:
        channel = self._taken.get(written) or self._meaning(written)
        if len(self._taken) < 1000 or written in self._taken:
            self._taken[written] = channel
            self._uses[written] += 1
        return channel

    def _meaning(self, written: str) -> str:
        if corrected := self._corrections.get(fold(written)):
            return corrected
        if self._only_cash:  # a tidy table's channels are the bank's own choice, so only what is surely cash is renamed
            return (
                "cash"
                if fold(written) in ("cash", "cash in", "cash out") or describes_cash(written)
                else written.lower()
            )
        return channel_named(written) or written.lower()

    def notes(self) -> list[str]:
        pairs = [f"{written[:40]} → {self._taken[written][:40]}" for written, _ in self._uses.most_common()]
        if all(written.lower() == channel for written, channel in self._taken.items()):
            return []
        return [f"Channels: {listing(pairs, MOST_SHOWN)}. --channel WORD=CHANNEL corrects one."]


class Statuses:
    """Counts the rows that moved no money, and those of which that isn't known."""

    def __init__(self) -> None:
        self.left_out: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()

    def counts(self, status: str) -> bool:
        booked = is_booked(status) if status else True
        if booked is False:
            self.left_out[status.lower()] += 1
        elif booked is None and (len(self._unknown) < 100 or status[:40] in self._unknown):
            self._unknown[status[:40]] += 1
        return booked is not False

    def notes(self) -> list[str]:
        if not self._unknown:
            return []
        statuses = listing((f"{status} ({rows:,})" for status, rows in self._unknown.most_common()), 8)
        return [f"Warning: rows with a status that isn't known were taken as booked: {statuses}."]
