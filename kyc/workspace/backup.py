"""Backing up a whole workspace and restoring one, as actions. The database is at rest during both."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from pathlib import Path

from pydantic import BaseModel

from kyc.errors import Refused, UsageError
from kyc.files import exclusive, require_room, write_private
from kyc.workspace import Workspace, archive
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.archive import Manifest
from kyc.workspace.folder import MARKER, RESTORING, Folder

# Made again when needed, or no part of the data.
NOT_SAVED = (
    *("locks", "kept", "faults.log*", "replaced-*", ".unpacked", RESTORING),
    *("neo4j/conf", "neo4j/logs", "neo4j/run", "neo4j/server.json", "neo4j/java.args", "neo4j/console.log"),
)
# What the product keeps in a workspace. A restore sets these aside, and leaves the user's own files alone.
OURS = (
    *("audit.jsonl", "briefs", "card.key", "case", "conversations", "evaluations", "exports", "history", "kept"),
    *("neo4j", "drafts.txt", "institution.toml", "layouts", "rejects", "reports", "risk.toml", "thresholds.toml"),
)


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    set_aside: Path | None  # where what was here before now is


class _Swap(BaseModel):
    """How far a restore has come. It is kept in the marker file, so that a second run takes up from there."""

    aside: str
    is_cleared: bool = False  # all of the old workspace is aside, so whatever of ours is here came from the backup


def check_target(home: Path, target: Path) -> None:
    if not (home / MARKER).exists():
        raise Refused(f"There is no workspace at {home} to back up. Name one with --home.")
    if target.is_dir() or not target.parent.is_dir():
        raise UsageError(f"A backup can't be written to {target}. Name a file in a folder that exists.")


def back_up(workspace: Workspace, actor: Actor, target: Path, overwrite: bool = False) -> Manifest:
    home = workspace.settings.home
    check_target(home, target)
    action = Action("backup", Right.EXPORT, {"question": f"to {target.absolute()}"}, writes=True)
    with workspace.perform(actor, action) as record:
        if target.exists() and not (overwrite or record.actor.confirm(f"{target} exists. Replace it?")):
            raise Refused(f"{target} exists, and was left as it is. Name another file, or add --yes.")
        with _at_rest(workspace):
            paths = [path for path in _saved(home) if not archive.is_backup(path)]
            manifest = archive.pack(target, home, paths, record.fields["intent"])
        record.update(answer=f"{len(manifest.files):,} files", has_graph=manifest.has_graph)
    return manifest


def restore(workspace: Workspace, actor: Actor, backup: Path, replace: bool = False) -> Restored:
    """Nothing is deleted: what the backup replaces is moved to a folder inside the workspace."""
    home = workspace.settings.home
    action = Action("restore", Right.LOAD, {"question": f"from {backup.absolute()}"}, writes=True)
    workspace.check(actor, action)
    manifest, size = archive.verify(backup)  # first, so that a bad file leaves no trace
    has_data = (home / RESTORING).exists() or any(_holds_a_file(home / name) for name in OURS)
    workspace.folder = Folder(home, for_restore=True)
    with workspace.perform(actor, action) as record:
        question = f"Replace the workspace {home} with the backup of {manifest.made_at}?"
        if has_data and not (replace or record.actor.confirm(question)):
            raise Refused(
                f"{home} holds data, so nothing was restored. Add --yes, or name an empty folder with --home."
            )
        require_room(home, size)
        with _at_rest(workspace):
            head = workspace.audit.verify().head
            aside = _swap_in(backup, home, keep=has_data)
        # The log is now the backup's. It ends in that backup's intent, and this action's own is in the old log.
        workspace.audit.append(
            "backup", actor.user, intent=manifest.intent, status="ok", answer="Completed; restored from here."
        )
        record.update(intent=None, replaced_head=head, answer=f"The backup of {manifest.made_at}", set_aside=aside)
    return Restored(manifest, aside)


@contextmanager
def _at_rest(workspace: Workspace) -> Iterator[None]:
    """No load, no database and no new audit entry until the block ends. Other commands wait."""
    folder = workspace.folder
    workspace.close()
    with (
        exclusive(folder.lock("load"), workspace.progress, "loading the graph"),
        workspace.server.stopped(),
        exclusive(folder.lock("audit")),
    ):
        yield


def _saved(home: Path) -> Iterator[Path]:
    """Each folder comes before what it holds."""

    def is_wanted(path: Path) -> bool:
        name = path.relative_to(home).as_posix()
        return not any(fnmatchcase(name, pattern) for pattern in NOT_SAVED)

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(home, onerror=fail, followlinks=True):
        folders[:] = [name for name in folders if is_wanted(Path(parent, name))]
        for name in sorted(folders + files):
            path = Path(parent, name)
            if is_wanted(path) and (path.is_file() or path.is_dir()):
                yield path


def _holds_a_file(path: Path) -> bool:
    return path.is_file() or any(inner.is_file() for inner in path.rglob("*"))


def _swap_in(backup: Path, home: Path, keep: bool) -> Path | None:
    """Returns where the displaced files are, if they are to be kept."""
    unpacked = home / ".unpacked"
    shutil.rmtree(unpacked, ignore_errors=True)
    unpacked.mkdir(mode=0o700)
    try:
        archive.unpack(backup, unpacked)
        aside = _clear(home, scrap=unpacked / ".discarded")
        for name in (*OURS, MARKER):
            if (unpacked / name).exists():
                (unpacked / name).replace(home / name)
        _add_missing(unpacked, home)
        (home / RESTORING).unlink()
    finally:
        shutil.rmtree(unpacked, ignore_errors=True)
    if keep:
        return aside
    shutil.rmtree(aside)  # it holds only this action's own intent
    return None


def _clear(home: Path, scrap: Path) -> Path:
    """Move the old workspace aside, and return where to. The marker keeps a mixture of two from being opened."""
    marker = home / RESTORING
    swap = _Swap(aside=f"replaced-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}")
    if marker.exists():
        swap = _Swap.model_validate_json(marker.read_bytes())
    aside = home / swap.aside
    aside.mkdir(mode=0o700, exist_ok=True)
    write_private(marker, swap.model_dump_json())
    if not swap.is_cleared:
        shutil.copy(home / MARKER, aside)
    scrap.mkdir()
    for name in OURS:
        is_from_this_restore = swap.is_cleared or (aside / name).exists()
        if (home / name).exists():
            (home / name).rename((scrap if is_from_this_restore else aside) / name)
    shutil.rmtree(scrap)
    write_private(marker, _Swap(aside=swap.aside, is_cleared=True).model_dump_json())
    return aside


def _add_missing(source: Path, target: Path) -> None:
    """The user's own files come back where they are gone. One that is there may be newer, and stays."""
    for path in list(source.iterdir()):
        place = target / path.name
        if not place.exists():
            path.rename(place)
        elif path.is_dir() and place.is_dir():
            _add_missing(path, place)
