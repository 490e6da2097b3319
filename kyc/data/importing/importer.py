"""The import of a table or a register: which of its rows are new, known, changed or bad."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kyc.data import json_lines
from kyc.data.history.writing import ImportLoader
from kyc.data.importing.identifiers import masked
from kyc.data.importing.job import ImportJob
from kyc.data.importing.kind import Kind, differences
from kyc.data.importing.kinds import KINDS, Customers, Ownership
from kyc.data.importing.options import Options
from kyc.data.importing.payments import Transactions
from kyc.data.importing.registers import Register
from kyc.data.importing.report import Rejects
from kyc.data.importing.sheet import Row, Sheet
from kyc.data.loader import batches
from kyc.graph.connection import Graph
from kyc.progress import Progress
from kyc.text import listing
from kyc.workspace.folder import Folder

Stored = dict[tuple[str, ...], dict[str, Any]]
_CONTACT = re.compile(r"(?i)address|e-?mail|phone|mobile|passport")


class Importer(ImportJob):
    def __init__(
        self, graph: Graph, folder: Folder, progress: Progress, kind: str, path: Path, options: Options
    ) -> None:
        super().__init__(graph, folder, progress, kind, path, options)
        self._kind: Kind = KINDS[kind](graph, folder, options)
        self._source: Register | Sheet
        if kind == "ownership" and path.suffix.lower() in json_lines.SUFFIXES:
            self._source = Register(path, options.encoding)
            self.further_records = len(self._source.parties)
        else:
            self._source = self._sheet()
        self.rejects = Rejects(
            self.report, self._source.header, folder, options, masked if kind == "identifiers" else str
        )
        self._seen: dict[int, int] = {}  # hashes of this file's keys and values, which take far less room than they do
        self._kept_old: Counter[str] = Counter()
        self._fresh = self.spool()
        self._known = self.spool()

    def _sheet(self) -> Sheet:
        sheet = Sheet(self.path, self.kind_name, self.options)
        if self.options.dry_run:
            self.report.notes += sheet.mapping()
        if isinstance(self._kind, Transactions):
            self._kind.heading_currency = sheet.currency_of_heading("amount")
        if isinstance(self._kind, Customers):
            self._kind.name_is_split = sheet.is_split("name")
        self.report.unbooked = sheet.statuses.left_out
        return sheet

    def check(self, compare: bool, is_resumed: bool) -> None:
        kind = self._kind
        compare = compare and self.graph.read(f"RETURN EXISTS {{ (:{kind.label}) }} AS any")[0]["any"]
        for rows in batches(map(self._completed, self._source.rows())):
            keys = {kind.key(row.record) for row in rows if not row.problem}
            stored = kind.stored(list(keys), self.path.name if is_resumed else None) if compare else {}
            for row in rows:
                if problem := row.problem or self._take(row, stored):
                    self.rejects.add(row.line, row.cells, problem)
        self.report.notes += [*self._source.notes, *kind.notes()]
        contacts = [name for name in self._source.header if _CONTACT.search(name)] if kind.label == "Customer" else []
        if contacts:
            self.report.notes.append(
                f"Warning: {listing(contacts)} is only shown on the profile. To search, match or report by it, "
                "import it as identifiers too; see `kyc import --template identifiers`."
            )
        if self._kept_old:
            columns = listing(f"{name} ({records:,})" for name, records in self._kept_old.most_common())
            self.report.notes.append(
                f"Warning: the graph has other values, which it keeps, for {columns}. See --update."
            )

    def write(self, loader: ImportLoader) -> None:
        if isinstance(self._kind, Ownership) and isinstance(self._source, Register):
            self._kind.parties(loader, list(self._source.parties.values()))
        self._kind.write(loader, self._fresh.batches())
        self._kind.write_known(loader.uncounted(), self._known.batches())

    def _completed(self, row: Row) -> Row:
        try:
            return row if row.problem else row._replace(record=self._kind.complete(row.record))
        except ValueError as error:
            return row._replace(problem=str(error))

    def _take(self, row: Row, stored: Stored) -> str | None:
        """Count the row and set it aside, or say what is wrong with it."""
        kind = self._kind
        key, values = kind.key(row.record), kind.comparable(row.record)
        further = dict(row.further)
        if kind.lenient:
            further |= {name: row.record.pop(name) for name in kind.lenient if name in row.record}
        content = hash(frozenset(values.items()))
        if (earlier := self._seen.get(hash(key))) is not None:
            if earlier != content:
                return f"{' '.join(key)} is earlier in this file with other values"
            self.report.present += 1
            return None
        self._seen[hash(key)] = content
        if key not in stored:
            self._add(row, further)
            return None
        return self._take_known(row, values, further, stored[key])

    def _take_known(self, row: Row, values: dict[str, Any], further: dict[str, Any], old: dict[str, Any]) -> str | None:
        kind = self._kind
        may_change = kind.can_update and (self.options.update or kind.supersedes(row.record, old))
        changed, adds = differences(values, old, kind.fills_blanks)
        if changed and not may_change:
            name, (was, now) = next(iter(changed.items()))
            said = "another timestamp" if name == "timestamp" else f"{name} {was!r}, not {now!r}"
            fix = "; --update would change it" if kind.can_update else ""
            return f"{kind.key(row.record)[0]} is in the graph with {said}{fix}"
        if kind.can_update:
            changed_further, adds_further = differences(further, old, fills_blanks=True)
            adds |= adds_further
            if may_change:
                changed |= changed_further
            else:
                self._kept_old.update(changed_further.keys())
                further = {name: value for name, value in further.items() if name not in changed_further}
        self.report.updated += bool(changed)
        if changed or adds:
            self._add(row, further)
        else:
            self.report.present += 1
            self._known.add(row.record | further)
        return None

    def _add(self, row: Row, further: Mapping[str, Any]) -> None:
        self.report.loaded += 1
        self._kind.accept(row.record)
        if not self.options.dry_run:
            self._fresh.add({**further, **row.record, "kyc_line": row.line})
