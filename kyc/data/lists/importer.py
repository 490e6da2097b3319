"""`kyc import list`: tell which list each file is, and put it in place of its last version."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from kyc.data import json_lines
from kyc.data.history.register import begin_import
from kyc.data.lists import ofac
from kyc.data.lists.published import Published
from kyc.data.lists.readers import read_list
from kyc.domain.screening.entries import Effect, Entry, SanctionsList
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.lists import entries_of, loaded_lists, store_list
from kyc.text import count, listing

FEW = 5  # delistings that need no confirming, however small the list
_NO_FREEZE: dict[Effect, str] = {"other restriction": "under other restrictions", "PEP": "listed only as PEPs"}
SUFFIXES = (".csv", ".xml", *json_lines.SUFFIXES)


def _files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        inside = sorted(file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES)
        if not inside:
            raise Refused(f"{path} holds no CSV, XML or JSON file.")
        yield from inside


def _ofac_files(title: str, files: list[Path]) -> dict[str, Path]:
    """Most of OFAC's aliases are in the files beside the main one, so those are read even if they weren't named."""
    parts = ofac.FILES[title]

    def part_of(path: Path) -> str | None:
        return parts.get(path.stem.lower()) if path.suffix.lower() == ".csv" else None

    given = [path for path in files if part_of(path)]
    found: dict[str, Path] = {}
    for path in chain(given, *(sorted(folder.iterdir()) for folder in {path.parent for path in given})):
        if part := part_of(path):
            found.setdefault(part, path)
    if given and not {"main", "alt"} <= found.keys():
        main, aliases, *_ = parts
        raise Refused(
            f"OFAC's list needs both {main}.csv and {aliases}.csv, which holds its aliases. Put them in one folder."
        )
    return found


def _read_files(files: list[Path], encoding: str | None) -> list[tuple[Path, Published]]:
    """OFAC's CSV files make one list together, and each other file is a list of its own."""
    tables = {title: _ofac_files(title, files) for title in ofac.FILES}
    taken = {path for parts in tables.values() for path in parts.values()}
    others = [(path, read_list(path, encoding)) for path in files if path not in taken]
    read = []
    for title, parts in tables.items():
        if parts and title not in [published.name for _, published in others]:  # the XML has a date, and weak aliases
            read.append((parts["main"], ofac.from_tables(title, parts)))
    return read + others


def read_lists(
    paths: list[Path], name: str | None = None, encoding: str | None = None
) -> list[tuple[SanctionsList, list[Entry]]]:
    lists: list[tuple[SanctionsList, list[Entry]]] = []
    for path, (title, date, entries) in _read_files(list(_files(paths)), encoding):
        if not entries:
            raise Refused(f"{path.name} lists nobody, so it was not loaded in place of anything.")
        saved = datetime.fromtimestamp(path.stat().st_mtime, UTC).date().isoformat()
        title = title or name or f"OpenSanctions {path.name}"
        if any(other.name == title for other, _ in lists):
            raise Refused(f"Two of the files would both be {title}. Import each on its own, with --list-name NAME.")
        about = SanctionsList(
            name=title, date=date or saved, date_is_published=bool(date), entries=len(entries), file=path.name
        )
        lists.append((about, entries))
    return lists


def _check_supersedes(graph: Graph, old: SanctionsList, new: SanctionsList, entries: list[Entry]) -> None:
    if old.date_is_published and new.date_is_published and new.date < old.date:
        raise Refused(f"{new.title} is older than the loaded {old.title}. Add --update to go back to it.")
    old_ids = {entry.id for entry in entries_of(graph, old)}
    lost = len(old_ids - {entry.id for entry in entries})
    if lost > max(FEW, old.entries / 2):
        raise Refused(
            f"This file lacks {lost:,} of the {old.entries:,} entries of {old.title}, so it may be cut short or "
            "another list. Add --update to replace that, or --list-name NAME to keep both."
        )


def import_lists(
    graph: Graph, lists: list[tuple[SanctionsList, list[Entry]]], user: str, dry_run: bool, update: bool
) -> Iterator[str]:
    """Every list is checked before any is stored."""
    loaded = {about.name: about for about in loaded_lists(graph)}
    for about, entries in lists:
        if about.name in loaded and not update:
            _check_supersedes(graph, loaded[about.name], about, entries)
    for about, entries in lists:
        old = loaded.get(about.name)
        aliases = count(sum(len(entry.aliases) for entry in entries), "alias", "aliases")
        summary = f"{count(len(entries), 'entry', 'entries')} with {aliases} {'to load' if dry_run else 'loaded'}"
        if old:
            summary += f", in place of {count(old.entries, 'entry', 'entries')} of {old.date}"
        summary += f".{_other_effects(entries)}"
        if not dry_run:
            version = store_list(graph, about, entries).version
            replaced = old.model_dump_json() if old else None
            facts = {"kind": "list", "file": about.file, "status": "loaded", "summary": summary}
            begin_import(graph, user=user, list_version=version, replaced_list=replaced, **facts)
        yield " ".join(filter(None, [f"{about.title}: {summary}", about.age_warning(datetime.now(UTC).date())]))


def _other_effects(entries: list[Entry]) -> str:
    effects = Counter(entry.effect for entry in entries)
    others = [f"{effects[effect]:,} {words}" for effect, words in _NO_FREEZE.items() if effects[effect]]
    return f" No asset freeze: {listing(others)}." if others else ""
