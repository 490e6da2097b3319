"""Which unfinished loads a file completes."""

import hashlib
from pathlib import Path

from kyc.data.importing.options import Options
from kyc.errors import UsageError
from kyc.graph.state import Load
from kyc.text import listing


def load_of(kind: str, path: Path, options: Options) -> Load:
    """The same for a file that has been moved, and another for the same file read as another kind, sheet or account."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(f"{kind} {options.sheet}{options.account or ''}".encode(errors="replace"))
    return Load(f"{path.absolute().parent.name}/{path.name}", digest.hexdigest()[:16])


def completed_by(load: Load, file_name: str, unfinished: list[str], in_place_of: str | None) -> list[str]:
    earlier = [Load.parse(stored) for stored in unfinished]
    titles = [other.title for other in earlier]
    if in_place_of and in_place_of not in titles:
        raise UsageError(f"--in-place-of takes an unfinished load, and those are: {listing(titles) or 'none'}.")
    completed = []
    for other in earlier:
        # An earlier release kept only the file's name.
        is_same = other.digest == load.digest if other.digest else other.title == file_name
        if is_same or other.title == in_place_of:
            completed.append(str(other))
    return completed
