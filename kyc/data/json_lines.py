"""Objects from a JSON array or from JSON Lines, each with its place in the file."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kyc.data.importing.tables import open_text
from kyc.errors import Refused, first_line

MAX_BYTES = 2_000_000_000
SUFFIXES = (".json", ".jsonl", ".ndjson", ".ijson")


@contextmanager
def well_formed(path: Path, place: int | str) -> Iterator[None]:
    """Whatever a wrongly shaped record makes its reader raise becomes one line."""
    try:
        yield
    except UnicodeDecodeError:
        raise
    except (KeyError, IndexError, TypeError, AttributeError, ValueError, ArithmeticError, RecursionError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else first_line(error, 100)
        raise Refused(f"{path.name}, record {place}, is not as published: {cause}. Nothing was loaded.") from None


def read_objects(path: Path, encoding: str | None = None) -> Iterator[tuple[int, dict[str, Any]]]:
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path.name} is over the limit of {MAX_BYTES // 10**9} GB for JSON. Split it.")
    with open_text(path, encoding) as file:
        is_array = file.read(1000).lstrip().startswith("[")
        file.seek(0)
        with well_formed(path, 1):
            entries: Iterable[Any] = json.load(file) if is_array else file
        for place, entry in enumerate(entries, 1):
            if is_array or entry.strip():
                with well_formed(path, place):
                    parsed = {**(entry if is_array else json.loads(entry))}
                yield place, parsed
