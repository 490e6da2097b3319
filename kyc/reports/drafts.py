"""Saving documents without losing what someone has changed in an earlier draft."""

import hashlib
from collections.abc import Mapping
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from kyc.files import append_line, replacing


def save_drafts(files: Mapping[Path, bytes], register: Path) -> list[str]:
    """Returns a line for each file that was set aside. `register` has the digests of all that was ever written."""
    ours = set(register.read_text(encoding="ascii", errors="replace").split()) if register.exists() else set()
    notices = []
    for path, content in files.items():
        digest = _digest(content)
        if path.exists() and _digest(path.read_bytes()) not in (ours | {digest}):
            notices.append(f"{path.name} was edited, so it is kept as {_set_aside(path).name}.")
        append_line(register, digest)
        with replacing(path) as file:
            file.write(content)
    return notices


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _set_aside(path: Path) -> Path:
    stamp = f"{datetime.now(UTC):%Y%m%d-%H%M%S}"
    names = (path.with_suffix(f".{stamp}{f'-{number}' if number > 1 else ''}{path.suffix}") for number in count(1))
    return path.rename(next(name for name in names if not name.exists()))
