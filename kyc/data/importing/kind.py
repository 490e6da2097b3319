"""What a kind of record means in the graph: how it is completed, recognised again, and written."""

from collections.abc import Iterable
from typing import Any

from kyc.data.history.writing import ImportLoader
from kyc.data.importing.options import Options
from kyc.graph.connection import Graph, Row
from kyc.workspace.folder import Folder


class Kind:
    """A record's `key` says when two are the same one. Its other values must then agree."""

    label = ""
    can_update = True
    fills_blanks = True  # a value that the graph lacks may be added to a known record
    lenient: tuple[str, ...] = ()  # fields in which another value is no bad row, as in a further column
    stored_query = ""

    def __init__(self, graph: Graph, folder: Folder, options: Options) -> None:
        self.graph = graph
        self.options = options

    def complete(self, record: Row) -> Row:
        return record

    def key(self, record: Row) -> tuple[str, ...]:
        return (record["id"],)

    def comparable(self, record: Row) -> Row:
        return record

    def supersedes(self, record: Row, stored: Row) -> bool:
        """Whether it may change the stored record without --update."""
        return False

    def accept(self, record: Row) -> None:
        """Take note of a record that will be loaded."""

    def stored(self, keys: list[tuple[str, ...]], resumed: str | None) -> dict[tuple[str, ...], Row]:
        """`resumed` names this file if its last load was cut short."""
        rows = self.graph.read(self.stored_query, keys=keys, resumed=resumed)
        return {tuple(row["key"]): row["stored"] for row in rows}

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        raise NotImplementedError

    def write_known(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        """The records that the graph has already. They must outlast the undoing of the import that brought them."""
        self.write(loader, batches)

    def notes(self) -> list[str]:
        return []


def differences(new: Row, old: Row, fills_blanks: bool) -> tuple[dict[str, tuple[Any, Any]], bool]:
    """The values that disagree, and whether the new record adds any."""
    names = new.keys() if fills_blanks else new.keys() | old.keys()
    unequal = {name: (old.get(name), new.get(name)) for name in names if old.get(name) != new.get(name)}
    changed = {name: pair for name, pair in sorted(unequal.items()) if pair[0] is not None or not fills_blanks}
    return changed, len(changed) < len(unequal)
