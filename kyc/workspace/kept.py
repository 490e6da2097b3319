"""Results of whole-graph work, kept in the workspace until the data or the thresholds change."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel

from kyc.files import write_private
from kyc.graph.connection import Graph
from kyc.graph.state import read_state
from kyc.workspace.folder import Folder
from kyc.workspace.thresholds import load_thresholds

M = TypeVar("M", bound=BaseModel)
RULES_VERSION = 5  # raise it when the code that fills a kept result changes


class Kept:
    def __init__(self, graph: Graph, folder: Folder) -> None:
        self._graph = graph
        self._folder = folder

    def get(self, name: str, shape: type[M], compute: Callable[[], M], refresh: bool = False, also: object = None) -> M:
        """The kept result, or else a fresh one. `also` is whatever else it depends on."""
        state = read_state(self._graph)
        if not state.contents or state.unfinished:  # a graph that the product didn't load has no revision to go by
            return compute()
        thresholds = load_thresholds(self._folder.home)
        marks = (also, RULES_VERSION, state.revision, state.nodes - state.work, state.owned_accounts, thresholds)
        key = hashlib.sha256(repr(marks).encode()).hexdigest()
        path = self._folder.subfolder("kept") / f"{name}.json"
        if refresh:  # whatever made this one stale did the others too
            for stale in path.parent.glob("*.json"):
                stale.unlink(missing_ok=True)
        with suppress(OSError, ValueError):
            stored_key, _, content = path.read_text(encoding="utf-8").partition("\n")
            if stored_key == key:
                return shape.model_validate_json(content)
        result = compute()
        write_private(path, f"{key}\n{result.model_dump_json()}")
        return result
