"""Private files that survive a crash, and locks between processes."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from kyc.errors import KycError
from kyc.progress import Progress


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


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file, readable by its owner alone, that takes the place of `path` in one step if the block ends well."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.{threading.get_ident()}")
    try:
        with _writing(path):
            with open(draft, "wb", opener=_private) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_private(path: Path, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as file:
        file.write(text.encode(encoding))


def require_room(folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise KycError(
            f"The disk that holds {folder} has {free / 10**6:,.1f} MB free, and this needs about "
            f"{needed / 10**6:,.0f} MB. Make room, and run it again."
        )


def touch_private(path: Path) -> Path:
    path.touch(mode=0o600)
    return path


def append_line(path: Path, line: str) -> None:
    """Add a line durably. After a crash in mid-line, the next one still starts on a line of its own."""
    with _writing(path), open(path, "a+b", opener=_private) as file:
        content = line.encode("utf-8", "backslashreplace") + b"\n"
        if file.tell() > 0:
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                content = b"\n" + content
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
