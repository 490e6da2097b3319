"""What an import tells the user, and the file of rows that it rejected."""

import csv
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from kyc.data.importing.options import Options
from kyc.errors import Refused
from kyc.files import touch_private
from kyc.text import count, for_spreadsheet, listing
from kyc.workspace.folder import Folder

REJECTS_SHOWN = 5  # in a dry run


@dataclass
class Report:
    file: str
    loaded: int = 0
    present: int = 0
    rejected: int = 0
    updated: int = 0  # among the loaded
    unbooked: Counter[str] = field(default_factory=Counter)  # rows that moved no money, by their status
    notes: list[str] = field(default_factory=list)

    @property
    def statuses(self) -> str:
        return listing((f"{rows:,} {status[:40]}" for status, rows in self.unbooked.most_common()), 6)

    def lines(self, dry_run: bool) -> list[str]:
        read = count(self.loaded + self.present + self.rejected + self.unbooked.total(), "row")
        loaded = f"{self.loaded:,} {'to load' if dry_run else 'loaded'}"
        if self.updated:
            loaded += f" ({self.updated:,} changed)"
        balance = f"{read} read = {loaded} + {self.present:,} already present + {self.rejected:,} rejected"
        if self.unbooked:
            balance += f" + {self.unbooked.total():,} that moved no money (status: {self.statuses})"
        return [f"{self.file}: {balance}.", *self.notes]


class Rejects:
    """The first bad row stops an import, unless the user has said to go on."""

    def __init__(
        self, report: Report, header: Sequence[str], folder: Folder, options: Options, hide: Callable[[str], str] = str
    ) -> None:
        self._report = report
        self._header = header
        self._folder = folder
        self._options = options
        self._hide = hide
        self._file: IO[str] | None = None
        self.first: str | None = None

    def add(self, line: int, cells: Sequence[str], problem: str) -> None:
        where = f"{self._report.file}, line {line}: {self._hide(problem)}."
        if not (self._options.skip_bad_rows or self._options.dry_run):
            raise Refused(f"{where} Nothing was loaded; mend it, or add --skip-bad-rows.")
        self.first = self.first or where
        self._report.rejected += 1
        if self._options.dry_run:
            if self._report.rejected <= REJECTS_SHOWN:
                self._report.notes.append(where)
            return
        if not self._file:
            path = touch_private(self._path())
            self._file = path.open("w", encoding="utf-8-sig", newline="")
            csv.writer(self._file).writerow(map(for_spreadsheet, ["rejected_line", "rejected_because", *self._header]))
            self._report.notes.append(f"The rejected rows are in {path}")
        csv.writer(self._file).writerow([line, *(for_spreadsheet(self._hide(cell)) for cell in (problem, *cells))])

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _path(self) -> Path:
        """Never an earlier import's: each month's file may have the same name."""
        folder = self._folder.subfolder("rejects")
        path = folder / f"{self._report.file}.rejects.csv"
        number = 1
        while path.exists():
            number += 1
            path = folder / f"{self._report.file}.{number}.rejects.csv"
        return path
