"""A result cut to what an MCP client will pass to its model, in the same shape, with a way to the rest."""

import json
from typing import Any

from pydantic import BaseModel, Field

from kyc.errors import Refused

MAX_CHARACTERS = 24_000  # about 8,000 tokens
NOTE_CHARACTERS = 4000  # kept for the list of what was left out
MOST_CUTS_LISTED = 20
NEVER_CUT = 120  # characters: a list this short may be a pair, or a flag's only mention
DEEPEST = 12
_SIZES = (1000, 500, 200, 100, 50, 30, 20, 15, 10, 7, 5, 3, 2, 1, 0)


class Cut(BaseModel):
    path: str = Field(description="Keys and places from the top of the result, with / between")
    offset: int = Field(description="Of the first item, or character, that was left out")
    length: int


def size_of(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))


def bounded(value: Any, path: str = "", offset: int = 0) -> tuple[Any, list[Cut]]:
    """The value with as many items in each list as fit. `path` and `offset` say where in the result it stands."""
    if size_of(value) <= MAX_CHARACTERS:
        return value, []
    # Fewer whole records are of more use than many gutted ones, so the lists within them are cut last.
    plans = [(outer, _SIZES[0]) for outer in _SIZES[:-1]] + [(max(size, 1), size) for size in _SIZES]
    for outer, inner in plans:
        cutter = _Cutter(inner)
        cut = cutter.cut(value, path, outer, offset)
        if size_of(cut) <= MAX_CHARACTERS - NOTE_CHARACTERS:
            break
    return cut, cutter.cuts


class _Cutter:
    def __init__(self, inner: int) -> None:
        self.cuts: list[Cut] = []
        self._inner = inner

    def cut(self, value: Any, path: str, items: int, offset: int = 0, depth: int = 0) -> Any:
        if isinstance(value, dict):
            return {key: self.cut(part, _below(path, key), items, 0, depth) for key, part in value.items()}
        if isinstance(value, str):
            longest = 15 * max(items, 20) if depth else (MAX_CHARACTERS - NOTE_CHARACTERS) // 7
            return self._kept(value, longest, path, offset)
        if not isinstance(value, list) or (len(value) < NEVER_CUT and size_of(value) <= NEVER_CUT):
            return value
        if path == "warnings":  # they say what the result can't be trusted for
            items = max(items, MOST_CUTS_LISTED)
        kept = self._kept(value, items if depth < DEEPEST else 0, path, offset)
        return [
            self.cut(part, _below(path, str(place)), self._inner, 0, depth + 1)
            for place, part in enumerate(kept, offset)
        ]

    def _kept(self, value: Any, most: int, path: str, offset: int) -> Any:
        if len(value) > most:
            self.cuts.append(Cut(path=path, offset=offset + most, length=offset + len(value)))
        return value[:most]


def _below(path: str, key: str) -> str:
    escaped = key.replace("~", "~0").replace("/", "~1")  # as in a JSON Pointer
    return f"{path}/{escaped}" if path else escaped


def part_at(result: dict[str, Any], path: str, offset: int) -> Any:
    value: Any = result
    try:
        for key in path.strip("/").split("/"):
            key = key.replace("~1", "/").replace("~0", "~")
            value = value[int(key)] if isinstance(value, list) else value[key]
    except (KeyError, IndexError, ValueError, TypeError):
        raise Refused("The result has nothing at that path. Give one from its left_out.") from None
    return value[offset:] if isinstance(value, list | str) else value
