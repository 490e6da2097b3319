"""What every publisher's reader gives, and the steps that they share."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kyc.data.lists.births import birth_range
from kyc.domain.screening.entries import Alias, Effect, Entry, EntryKind
from kyc.errors import Refused

Records = Iterator[tuple[int, dict[str, str]]]


class Published(NamedTuple):
    name: str | None
    date: str | None  # if the file states one
    entries: list[Entry]


def distinct(texts: Iterable[str | None]) -> list[str]:
    tidied = [" ".join(text.split()) for text in texts if text]
    return list(dict.fromkeys(text for text in tidied if text))


def strong(names: Iterable[str | None]) -> list[tuple[str | None, bool]]:
    return [(name, False) for name in names]


def weak(names: Iterable[str | None]) -> list[tuple[str | None, bool]]:
    return [(name, True) for name in names]


def entry_of(
    id: str,
    kind: EntryKind | None,
    names: Iterable[tuple[str | None, bool]],
    effect: Effect = "asset freeze",
    **lists: Iterable[str | None],
) -> Entry:
    """`names` are (name, weak), the primary one first."""
    is_only_weak: dict[str, bool] = {}
    for name, is_weak in names:
        for tidy in distinct([name]):
            is_only_weak[tidy] = is_only_weak.get(tidy, True) and is_weak
    if not is_only_weak:
        raise ValueError(f"{id} has no name")
    primary, *others = is_only_weak
    tidied = {field: distinct(texts) for field, texts in lists.items()}
    births = []
    for text in tidied.pop("births", []):
        births += birth_range(text)
    return Entry(
        id=id,
        name=primary,
        kind=kind,
        effect=effect,
        aliases=[Alias(name=name, weak=is_only_weak[name]) for name in others],
        births=births,
        listed_on=min(tidied.pop("listed_on", []), default=None),
        **tidied,
    )


def records(path: Path, rows: Iterator[tuple[int, list[str]]], header: list[str]) -> Records:
    for line, cells in rows:
        if any(cells):
            if len(cells) != len(header):
                raise Refused(f"{path.name}, line {line}, is cut short or has too many cells. Nothing was loaded.")
            yield line, dict(zip(header, cells, strict=True))
