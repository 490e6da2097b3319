"""Results of whole-graph work, kept in the workspace until the data or the thresholds change."""

import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from kyc.files import write_private
from kyc.graph.connection import Graph
from kyc.graph.journal import Touched, touched_between
from kyc.graph.state import read_state
from kyc.progress import Progress
from kyc.workspace.folder import Folder
from kyc.workspace.thresholds import load_thresholds

if TYPE_CHECKING:
    from kyc.workspace.kept_snapshot import Held

M = TypeVar("M", bound=BaseModel)
RULES_VERSION = 7  # raise it when the code that fills a kept result changes


class Kept:
    def __init__(self, graph: Graph, folder: Folder) -> None:
        self._graph = graph
        self._folder = folder

    def get(self, name: str, shape: type[M], compute: Callable[[], M], also: object = None) -> M:
        """The kept result, or else a fresh one. `also` is whatever else it depends on."""
        return self.revised(name, shape, lambda stale, touched: compute(), (also, load_thresholds(self._folder.home)))

    def revised(self, name: str, shape: type[M], revise: Callable[[M | None, Touched | None], M], also: object) -> M:
        """The same, where a result can be mended. `revise` gets the stale one, and what changed if that is known."""
        state = read_state(self._graph)
        if not state.contents or state.unfinished:  # a graph that the product didn't load has no revision to go by
            return revise(None, None)
        basis = hashlib.sha256(repr((also, RULES_VERSION)).encode()).hexdigest()
        marks = [basis, state.revision, str(state.party_counts), str(state.nodes - state.work)]
        path = self._folder.subfolder("kept") / f"{name}.json"
        stale, touched = None, None
        with suppress(OSError, ValueError):
            heading, _, content = path.read_text(encoding="utf-8").partition("\n")
            old_basis, old_revision, old_parties, _ = old_marks = heading.split("\t")
            if old_basis == basis:
                stale = shape.model_validate_json(content)
                if old_marks == marks:
                    return stale
                if old_revision != state.revision:
                    touched = touched_between(self._graph, old_revision, state.revision)
                if touched:
                    touched.parties |= old_parties != str(state.party_counts)
        result = revise(stale, touched)
        write_private(path, "\t".join(marks) + f"\n{result.model_dump_json()}")
        return result

    def snapshot(self, progress: Progress) -> AbstractContextManager["Held"]:
        from kyc.workspace.kept_snapshot import current_snapshot

        return current_snapshot(self._graph, self._folder.subfolder("kept") / "snapshot.npz", progress)

    def forget(self) -> None:
        """After an edit from outside the product, which may have made any of them stale."""
        for stale in self._folder.subfolder("kept").glob("[!.]*"):
            stale.unlink(missing_ok=True)
