"""Results of whole-graph work, kept in the workspace until the data or the thresholds change."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel

from kyc.graph.state import read_state
from kyc.tools.core.context import Context
from kyc.workspace import write_private

M = TypeVar("M", bound=BaseModel)
RULES_VERSION = 1  # raise it when the code that fills a kept result changes


def kept(
    context: Context, name: str, shape: type[M], compute: Callable[[], M], refresh: bool = False, also: object = None
) -> M:
    """A graph that the product didn't load has no revision to go by, so nothing is kept for it."""
    state = read_state(context.graph)
    if not state.contents or state.unfinished:
        return compute()
    marks = (also, RULES_VERSION, state.revision, state.nodes - state.work, state.owned_accounts, context.thresholds)
    key = hashlib.sha256(repr(marks).encode()).hexdigest()
    path = context.workspace.folder("kept") / f"{name}.json"
    for stale in path.parent.glob("*.json") if refresh else ():  # whatever made this one stale did the others too
        stale.unlink(missing_ok=True)
    with suppress(OSError, ValueError):
        stored_key, _, content = path.read_text(encoding="utf-8").partition("\n")
        if stored_key == key:
            return shape.model_validate_json(content)
    result = compute()
    write_private(path, f"{key}\n{result.model_dump_json()}")
    return result
