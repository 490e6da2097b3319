"""The results of one MCP session: bounded as they are sent, and kept whole so that the client can page."""

import threading
from collections import deque
from itertools import count
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from kyc.errors import Refused
from kyc.mcp.bounding import MOST_CUTS_LISTED, Cut, bounded, part_at
from kyc.tools.core.evidence import Evidence

KEPT_RESULTS = 20
READ_RESULT = "read_result"


class PageArguments(BaseModel):
    """Read what was left out of an earlier result. Give its evidence_number, and a path and offset from left_out."""

    model_config = ConfigDict(extra="forbid")

    evidence: int
    path: str = Field(max_length=2000)
    offset: int = Field(0, ge=0)


class Page(BaseModel):
    evidence: int
    value: Any
    left_out: list[Cut]


class Results:
    def __init__(self, whole: bool) -> None:
        self._whole = whole
        self._kept: deque[Evidence] = deque(maxlen=KEPT_RESULTS)
        self._numbers = count(1)
        self._lock = threading.Lock()

    def begin(self) -> tuple[int, list[Evidence]]:
        """The number for a new call, and the results so far."""
        with self._lock:
            return next(self._numbers), list(self._kept)

    def keep(self, item: Evidence) -> dict[str, Any]:
        """The result as it is to be sent."""
        with self._lock:
            self._kept.append(item)
        if not item.ok:
            return item.result
        result, cuts = (item.result, []) if self._whole else bounded(item.result)
        result = result | {"evidence_number": item.number}
        if cuts:
            note = f"Cut to fit one reply: {READ_RESULT} gives what left_out lists. In brief: {item.headline[:600]}"
            result.update(truncated=True, warnings=[*result["warnings"], note], left_out=_listed(cuts))
        return result

    def page(self, asked: PageArguments) -> dict[str, Any]:
        with self._lock:
            item = next((item for item in self._kept if item.number == asked.evidence and item.ok), None)
        if not item:
            raise Refused(f"Result {asked.evidence} is not among the last {KEPT_RESULTS}. Make that call again.")
        path = asked.path.strip("/")
        value, cuts = bounded(part_at(item.result, path, asked.offset), path, asked.offset)
        return {"evidence": item.number, "value": value, "left_out": _listed(cuts)}


def _listed(cuts: list[Cut]) -> list[dict[str, Any]]:
    """Past the limit, the outermost. Reading a part by itself shows the cuts within it."""
    outermost = sorted(cuts, key=lambda cut: cut.path.count("/"))
    return [cut.model_dump() for cut in outermost[:MOST_CUTS_LISTED]]
