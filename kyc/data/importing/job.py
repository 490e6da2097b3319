"""An import from start to end. Every row is checked, against the graph too, before anything is written."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Protocol, TypeVar

from kyc.data.history.register import PARTYLESS_KINDS, PastImport, begin_import, past_imports, update_import
from kyc.data.history.undoing import relink_memories
from kyc.data.history.writing import ImportLoader
from kyc.data.importing.options import Options
from kyc.data.importing.report import Rejects, Report
from kyc.data.importing.resuming import completed_by, load_of
from kyc.data.importing.spool import Spool
from kyc.data.loader import loading, require_room
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.state import Load, read_state
from kyc.progress import Progress
from kyc.workspace.folder import Folder

LONGEST_USUAL_ROW = 2000  # bytes, as in XML


class _Closable(Protocol):
    def close(self) -> None: ...


T = TypeVar("T", bound=_Closable)


class ImportJob:
    rejects: Rejects

    def __init__(
        self, graph: Graph, folder: Folder, progress: Progress, kind: str, path: Path, options: Options
    ) -> None:
        self.graph = graph
        self.folder = folder
        self.kind_name = kind
        self.path = path
        self.options = options
        self.report = Report(path.name)
        self.further_records = 0  # to write, beside the rows
        self.has_additions = False  # to records that are counted as present
        self._progress = progress
        self._open = ExitStack()

    def check(self, compare: bool, is_resumed: bool) -> None:
        """Read the file, count its rows into the report, and set aside what `write` needs."""
        raise NotImplementedError

    def write(self, loader: ImportLoader) -> None:
        raise NotImplementedError

    def succeeded(self) -> None:
        """After an import that wasn't a dry run."""

    def spool(self) -> Spool[Any]:
        return self.closed_at_the_end(Spool(self.folder.home))

    def closed_at_the_end(self, resource: T) -> T:
        self._open.callback(resource.close)
        return resource

    def run(self, user: str, in_place_of: str | None = None) -> Report:
        """`in_place_of` names an unfinished load that this file completes, though it is not the same file."""
        state = read_state(self.graph)
        is_dry = self.options.dry_run
        if state.contents == "generated" and not is_dry:
            raise Refused(
                "This graph is the synthetic bank, and real data must not mix into it. "
                "Import into another workspace: add --home FOLDER, or set KYC_HOME."
            )
        load = load_of(self.kind_name, self.path, self.options)
        completed = completed_by(load, self.path.name, state.unfinished, in_place_of)
        if not is_dry:
            require_room(self.graph, self.path.stat().st_size // LONGEST_USUAL_ROW)  # before the spool fills it
        with self._open:
            with closing(self.rejects), self._progress.task(f"Checking {self.path.name}"):
                self.check(state.contents != "generated", bool(completed))
            self._require_something()
            if not is_dry:
                self._load(user, load, completed)
                self.succeeded()
        return self.report

    def _require_something(self) -> None:
        report = self.report
        if report.loaded or report.present or self.further_records or (report.rejected and self.options.dry_run):
            return
        if self.rejects.first:
            raise Refused(f"Every row was rejected, so nothing was loaded. The first is {self.rejects.first}")
        if report.unbooked:
            raise Refused(f"{report.file} has no booked payment (status: {report.statuses}), so nothing was loaded.")
        raise Refused(f"{report.file} has no rows, so nothing was loaded. Check that the export is whole.")

    def _load(self, user: str, load: Load, completed: list[str]) -> None:
        report = self.report
        earlier = [past for past in past_imports(self.graph) if past.status != "undone"]
        same_file = [past for past in earlier if Load.parse(past.load).digest == load.digest]
        if same_file and not (report.loaded or self.has_additions or completed):
            return
        require_room(self.graph, report.loaded + self.further_records)
        with (
            loading(self.graph, str(load), "imported", completed) as touched,
            self._progress.task(f"Loading {self.path.name}", report.loaded) as advance,
        ):
            number = self._number(user, load, same_file)
            touched.parties = self.kind_name not in PARTYLESS_KINDS
            touched.is_complete = True
            self.write(ImportLoader(self.graph, self.path.name, advance, number, touched))
            relink_memories(self.graph)
            for past in earlier:
                if past.load in completed:
                    update_import(self.graph, past.number, status="loaded")
            summary = report.lines(dry_run=False)[0].removeprefix(f"{report.file}: ")
            update_import(self.graph, number, status="loaded", summary=summary)
        report.notes.append(f"This is import {number}; `kyc import --undo {number}` takes it back.")

    def _number(self, user: str, load: Load, same_file: list[PastImport]) -> int:
        """An import that was killed goes on under its own number."""
        for past in same_file:
            if past.status == "unfinished":
                return past.number
        return begin_import(self.graph, user=user, kind=self.kind_name, file=self.path.name, load=str(load))
