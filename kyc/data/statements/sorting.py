"""A statement's entries and the graph's payments, brought together by amount on disk so that memory stays flat."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from operator import itemgetter

from kyc.data.statements.entries import Entry, Side
from kyc.data.statements.matching import Known
from kyc.domain.money import plain


class Group:
    """Those of one amount and currency, with the entries in the file's order."""

    def __init__(self, rows: Iterable[tuple[str, bool, bytes]]) -> None:
        self.entries: list[Entry] = []
        self._packed: dict[int, bytes] = {}
        known = {}
        for _, is_entry, item in rows:
            if is_entry:
                self.entries.append(unpacked(item))
                self._packed[id(self.entries[-1])] = item
            else:
                payment: Known = pickle.loads(item)
                known[payment.id] = payment
        self.known = sorted(known.values(), key=lambda payment: (payment.day, payment.id))

    def packed(self, entry: Entry) -> bytes:
        return self._packed[id(entry)]


def _packed(entry: Entry) -> bytes:
    """As plain tuples and text, which pickle several times faster than named ones, dates and decimals."""
    line, time, amount, currency, own, other, *rest = entry
    return pickle.dumps((line, time.isoformat(), str(amount), currency, tuple(own), tuple(other), rest))


def unpacked(item: bytes) -> Entry:
    line, time, amount, currency, own, other, rest = pickle.loads(item)
    return Entry(line, datetime.fromisoformat(time), Decimal(amount), currency, Side(*own), Side(*other), *rest)


class Sorter:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # a file with no name, which goes with the process
        self._database.execute("CREATE TABLE items (sum TEXT, is_entry INTEGER, item BLOB)")
        self._database.execute("CREATE TABLE accounts (id TEXT PRIMARY KEY, name TEXT)")

    def add_entries(self, entries: list[Entry]) -> None:
        rows = [(_sum(entry.amount, entry.currency), _packed(entry)) for entry in entries]
        self._database.executemany("INSERT INTO items VALUES (?, TRUE, ?)", rows)
        accounts = [(side.account, side.name) for entry in entries for side in (entry.own, entry.other) if side.account]
        keep_first_name = "ON CONFLICT (id) DO UPDATE SET name = coalesce(name, excluded.name)"
        self._database.executemany(f"INSERT INTO accounts VALUES (?, ?) {keep_first_name}", dict.fromkeys(accounts))

    def add_known(self, payments: Iterable[tuple[Decimal, str, Known]]) -> None:
        rows = ((_sum(amount, currency), pickle.dumps(known)) for amount, currency, known in payments)
        self._database.executemany("INSERT INTO items VALUES (?, FALSE, ?)", rows)

    def accounts(self) -> Iterator[tuple[str, str | None]]:
        """Each with the first name that it is given."""
        return self._database.execute("SELECT id, name FROM accounts ORDER BY id")

    def groups(self) -> Iterator[Group]:
        rows = self._database.execute("SELECT sum, is_entry, item FROM items ORDER BY sum, rowid")
        for _, alike in groupby(rows, itemgetter(0)):
            yield Group(alike)

    def close(self) -> None:
        self._database.close()


def _sum(amount: Decimal, currency: str | None) -> str:
    return f"{currency} {plain(abs(amount))}"
