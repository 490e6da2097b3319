"""The snapshot of the bank and the sweep's workings, kept in one file and brought up to date from the journal."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from kyc.domain.snapshot.columns import TYPES, Arrays, Columns, Glossary, Numbering
from kyc.domain.snapshot.register import Register
from kyc.domain.snapshot.snapshot import Snapshot
from kyc.domain.snapshot.whole_sweep import Workings
from kyc.files import replacing
from kyc.graph.connection import Graph
from kyc.graph.journal import touched_between
from kyc.graph.ledger import gaps_of
from kyc.graph.snapshots import EARLIEST, PageReader, read_register
from kyc.graph.state import State, read_state
from kyc.progress import Progress
from kyc.workspace.kept import RULES_VERSION


class _Stamp(BaseModel):
    """Of which graph it is a copy. The counts show most edits that were made from outside the product."""

    version: int = RULES_VERSION
    revision: str
    transactions: int
    others: tuple[int, int]
    undated: int = 0
    without_amount: int = 0
    unread_from: int | None = EARLIEST  # where reading was interrupted

    @classmethod
    def of(cls, state: State) -> "_Stamp":
        return cls(revision=state.revision, transactions=state.transactions, others=state.party_counts)


class _Texts(BaseModel):
    accounts: list[str]
    words: list[str]


@dataclass
class Held:
    stamp: _Stamp
    snapshot: Snapshot = field(default_factory=lambda: Snapshot.of([], Glossary(), Register(), []))
    workings: Workings = field(default_factory=Workings)
    needs_saving: bool = False


@contextmanager
def current_snapshot(graph: Graph, path: Path, progress: Progress) -> Iterator[Held]:
    """Whatever was read, and whatever the block adds to the workings, is kept even after Ctrl-C."""
    state = read_state(graph)
    may_keep = bool(state.contents) and not state.unfinished  # another's graph has no revision to go by
    held = _load(path) if may_keep else None
    if not (held and _catch_up(held, graph, state)):
        held = Held(_Stamp.of(state))
    try:
        if held.stamp.unread_from is not None:
            _read_the_rest(held, graph, progress)
        yield held
    finally:
        if may_keep and held.needs_saving:
            _save(held, path)


def _read_the_rest(held: Held, graph: Graph, progress: Progress) -> None:
    stamp, payments = held.stamp, held.snapshot.payments
    assert stamp.unread_from is not None
    held.needs_saving = False
    parts = [payments.arrays]
    reader = PageReader(graph, payments.glossary)
    register = None
    try:
        with progress.task("Reading the payments", stamp.transactions - len(payments)) as advance:
            for page in reader.everything(stamp.unread_from):
                parts.append(page.arrays)
                stamp.unread_from = page.span.end
                stamp.without_amount += page.without_amount
                advance(len(page.arrays["time"]))
            register = read_register(graph)
    finally:
        stamp.undated = reader.undated
        # Ctrl-C may have come between taking a page and noting it.
        parts = [part for part in parts if not len(part["time"]) or part["time"].max() < stamp.unread_from]
        gaps = gaps_of(stamp.undated, stamp.without_amount)
        held.snapshot = Snapshot.of(parts, payments.glossary, register or Register(), gaps)
        if register:
            stamp.unread_from = None
        held.needs_saving = True


def _catch_up(held: Held, graph: Graph, state: State) -> bool:
    """False if only reading everything can tell what has changed."""
    old, new = held.stamp, _Stamp.of(state)
    if (old.revision, old.transactions, old.others) == (new.revision, new.transactions, new.others):
        return True
    touched = touched_between(graph, old.revision, new.revision)
    if not touched or old.unread_from is not None:
        return False
    parts = [page.arrays for page in PageReader(graph, held.snapshot.payments.glossary).days(touched.days)]
    register = read_register(graph) if touched.parties or old.others != new.others else None
    snapshot, change = held.snapshot.updated(touched.days, parts, register)
    if new.transactions - len(snapshot.payments) != old.transactions - len(held.snapshot.payments):
        return False
    held.stamp = old.model_copy(update=new.model_dump(include={"revision", "transactions", "others"}))
    held.snapshot = snapshot
    held.workings.pending.add(change)
    held.needs_saving = True
    return True


def _save(held: Held, path: Path) -> None:
    payments = held.snapshot.payments
    glossary = payments.glossary
    texts = _Texts(accounts=glossary.accounts.texts, words=glossary.words.texts)
    models = {"stamp": held.stamp, "texts": texts, "register": held.snapshot.register, "workings": held.workings}
    arrays: Arrays = {name: np.frombuffer(model.model_dump_json().encode(), np.uint8) for name, model in models.items()}
    arrays["ids"] = np.frombuffer(bytes(glossary.ids), np.uint8)
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays, **payments.arrays)


def _load(path: Path) -> Held | None:
    """It is only a copy, so one that can't be read is made anew."""
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path, allow_pickle=False) as stored:
        stamp = _Stamp.model_validate_json(stored["stamp"].tobytes())
        if stamp.version != RULES_VERSION:
            return None
        texts = _Texts.model_validate_json(stored["texts"].tobytes())
        glossary = Glossary(Numbering(texts.accounts), Numbering(texts.words), bytearray(stored["ids"]))
        payments = Columns({name: stored[name] for name in TYPES}, glossary)
        register = Register.model_validate_json(stored["register"].tobytes())
        snapshot = Snapshot(payments, register, gaps_of(stamp.undated, stamp.without_amount))
        return Held(stamp, snapshot, Workings.model_validate_json(stored["workings"].tobytes()))
    return None
