"""Payments as one array, in time order. Accounts and words are numbers, and 0 stands for none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kyc.domain.payments import Transfer
from kyc.domain.snapshot.arrays import Floats, Grouped, Ints, Mask, starts_of_runs

Arrays = dict[str, NDArray[Any]]

TYPES = {
    "time": "i8", "source": "i8", "target": "i8", "amount": "f8", "currency": "i4", "cash": "i1", "usd": "f8",
    "branch": "i4", "from_country": "i4", "to_country": "i4", "offset": "i4", "id_start": "i8", "id_size": "i4",
}  # fmt: skip
UNRECORDED = -1  # in `cash`
_CASH = {1: True, 0: False, UNRECORDED: None}
_WORDS = ("currency", "branch", "from_country", "to_country")
ROUNDING = 1e-13  # so that exactly 80% passes although amounts are binary fractions here


class Numbering(dict[str, int]):
    """Gives each text that it is asked for the next number."""

    def __init__(self, texts: Sequence[str] = ("",)) -> None:
        super().__init__(zip(texts, range(len(texts)), strict=True))
        self.texts = list(texts)

    def __missing__(self, text: str) -> int:
        self[text] = len(self.texts)
        self.texts.append(text)
        return self[text]

    def numbers(self, texts: Iterable[str]) -> Ints:
        return np.fromiter(map(self.__getitem__, texts), np.int64)


@dataclass
class Glossary:
    """What the numbers stand for. It only grows, so earlier columns stay readable."""

    accounts: Numbering = field(default_factory=Numbering)
    words: Numbering = field(default_factory=Numbering)
    ids: bytearray = field(default_factory=bytearray)  # the payments', end to end

    def encode(self, rows: Sequence[Sequence[Any]]) -> Arrays:
        """From rows in the order of `Transfer`'s fields."""
        if not rows:
            return {name: np.zeros(0, kind) for name, kind in TYPES.items()}
        values: dict[str, Any] = dict(zip(Transfer._fields, zip(*rows, strict=True), strict=True))
        ids = [id.encode() for id in values["id"]]
        sizes = np.fromiter(map(len, ids), np.int64)
        values |= {"id_start": len(self.ids) + np.cumsum(sizes) - sizes, "id_size": sizes}
        self.ids += b"".join(ids)
        for name in ("source", "target"):
            values[name] = self.accounts.numbers(values[name])
        for name in _WORDS:
            values[name] = self.words.numbers(values[name])
        values["cash"] = [UNRECORDED if cash is None else cash for cash in values["cash"]]
        return {name: np.asarray(values[name], kind) for name, kind in TYPES.items()}


class Columns:
    def __init__(self, arrays: Arrays, glossary: Glossary) -> None:
        self.arrays = arrays
        self.glossary = glossary
        self.time: Ints = arrays["time"]
        self.source: Ints = arrays["source"]
        self.target: Ints = arrays["target"]
        self.amount: Floats = arrays["amount"]

    @classmethod
    def joined(cls, parts: list[Arrays], glossary: Glossary) -> "Columns":
        """The parts are emptied as it goes, to hold no payment twice."""
        parts = [glossary.encode([]), *parts]
        order = np.argsort(np.concatenate([part["time"] for part in parts]), kind="stable")
        return cls({name: np.concatenate([part.pop(name) for part in parts])[order] for name in TYPES}, glossary)

    @classmethod
    def of(cls, transfers: Sequence[Transfer]) -> "Columns":
        glossary = Glossary()
        return cls.joined([glossary.encode(transfers)], glossary)

    def __len__(self) -> int:
        return len(self.time)

    def part(self, rows: Ints | Mask) -> Arrays:
        return {name: array[rows] for name, array in self.arrays.items()}

    def transfers(self, rows: Ints) -> list[Transfer]:
        """In the order of the rows."""
        values: dict[str, Any] = {name: array[rows].tolist() for name, array in self.arrays.items()}
        ids = self.glossary.ids
        spans = zip(values["id_start"], values["id_size"], strict=True)
        values["id"] = [ids[start : start + size].decode() for start, size in spans]
        for name in ("source", "target"):
            values[name] = map(self.glossary.accounts.texts.__getitem__, values[name])
        for name in _WORDS:
            values[name] = map(self.glossary.words.texts.__getitem__, values[name])
        values["cash"] = map(_CASH.__getitem__, values["cash"])
        values["usd"] = [usd if usd == usd else None for usd in values["usd"]]  # NaN alone differs from itself
        return list(map(Transfer._make, zip(*(values[name] for name in Transfer._fields), strict=True)))

    @cached_property
    def worth(self) -> Floats:
        """As `findings.worth`."""
        usd = self.arrays["usd"]
        return np.where(np.isnan(usd), self.amount, usd)

    @cached_property
    def moves(self) -> Mask:
        """Not from an account to itself."""
        moves: Mask = self.source != self.target
        return moves

    @cached_property
    def links(self) -> Mask:
        """From one account to another."""
        links: Mask = self.moves & (self.source > 0) & (self.target > 0)
        return links

    @cached_property
    def one_offs(self) -> Ints:
        """The rows that are the only payment ever made between their two accounts, either way."""
        rows = np.flatnonzero(self.links)
        source, target = self.source[rows], self.target[rows]
        pairs = np.minimum(source, target) * len(self.glossary.accounts) + np.maximum(source, target)
        order = np.argsort(pairs)
        starts = starts_of_runs(pairs[order])
        is_alone = starts & np.append(starts[1:], True)
        return np.sort(rows[order[is_alone]])

    def grouped(self, keys: Ints, rows: Ints) -> Grouped:
        """`keys` is a whole column."""
        return Grouped(keys[rows], rows, len(self))

    def first_at(self, times: Ints) -> Ints:
        """The first row at or after each time."""
        return np.searchsorted(self.time, times)

    def end_at(self, times: Ints) -> Ints:
        """The first row after each time."""
        return np.searchsorted(self.time, times, side="right")

    def follows(self, earlier: Ints, later: Ints, min_percent: float, max_percent: float) -> Mask:
        """Whether each later amount is within these shares of the earlier, or can't be compared with it."""
        currency, usd = self.arrays["currency"], self.arrays["usd"]
        is_same = currency[earlier] == currency[later]
        top = np.where(is_same, self.amount[later], usd[later])
        bottom = np.where(is_same, self.amount[earlier], usd[earlier])
        too_little = top < bottom * min_percent / 100 * (1 - 10 * ROUNDING)
        too_much = top > bottom * max_percent / 100 * (1 + 10 * ROUNDING)
        fits: Mask = ~(too_little | too_much)
        return fits
