"""The private folder that holds one database, its conversations and its audit log."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kyc.errors import KycError
from kyc.progress import Progress

FORMAT = 1


class Workspace:
    def __init__(self, home: Path) -> None:
        self.home = home
        marker = home / "workspace.json"
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not marker.exists():
                if not any(home.iterdir()):  # a folder that holds other things keeps its owner's permissions
                    home.chmod(0o700)
                write_private(marker, json.dumps({"format": FORMAT}))
            found = json.loads(marker.read_text(encoding="utf-8"))["format"]
        except (OSError, ValueError, KeyError) as error:
            raise KycError(f"Can't use {home} as a workspace ({error}). Choose another with --home.") from error
        if found > FORMAT:
            raise KycError(f"The workspace {home} was written by a newer kyc-agent. Upgrade to open it.")

    def folder(self, name: str) -> Path:
        path = self.home / name
        path.mkdir(mode=0o700, exist_ok=True)
        return path

    def lock(self, name: str) -> Path:
        return self.folder("locks") / f"{name}.lock"


@contextmanager
def exclusive(path: Path, progress: Progress | None = None, doing: str = "") -> Iterator[None]:
    """Hold a lock against other processes. The system frees it when its holder dies, so it can't go stale."""
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        if progress:
            progress.say(f"Waiting for another kyc command to finish {doing}…")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KycError(f"Can't write {path}: {error.strerror}. Check that folder and its free space.") from error


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, readable by its owner alone."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with _writing(path):
            with open(draft, "w", encoding="utf-8", newline="", opener=_private) as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def touch_private(path: Path) -> Path:
    path.touch(mode=0o600)
    return path


def append_line(path: Path, line: str) -> None:
    """Add a line durably. After a crash in mid-line, the next one still starts on a line of its own."""
    with _writing(path), open(path, "a+b", opener=_private) as file:
        torn = file.tell() > 0 and (file.seek(-1, os.SEEK_END), file.read(1))[1] != b"\n"
        file.write(b"\n" * torn + line.encode("utf-8", "backslashreplace") + b"\n")
        file.flush()
        os.fsync(file.fileno())
