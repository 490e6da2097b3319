"""Records set aside on disk between their check and their load."""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Generic, TypeVar

from kyc.data.loader import BATCH

T = TypeVar("T")


class Spool(Generic[T]):
    """Its file has no name, so nothing else can write to it, and nothing is left of it after a kill."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._waiting: list[T] = []

    def add(self, record: T) -> None:
        self._waiting.append(record)
        if len(self._waiting) == BATCH:
            pickle.dump(self._waiting, self._file)
            self._waiting = []

    def batches(self) -> Iterator[list[T]]:
        end = self._file.seek(0, 2)
        self._file.seek(0)
        while self._file.tell() < end:
            yield pickle.load(self._file)
        if self._waiting:
            yield self._waiting

    def __iter__(self) -> Iterator[T]:
        for batch in self.batches():
            yield from batch

    def close(self) -> None:
        self._file.close()
