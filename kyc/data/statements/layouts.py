"""What users have said about each layout of statement, so that next month's file needs no flags."""

import hashlib
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from kyc.data.importing.options import Options
from kyc.errors import Refused
from kyc.files import write_private
from kyc.text import fold
from kyc.workspace.folder import Folder

FORMAT = 1


class _Corrections(BaseModel):
    format: int = FORMAT
    maps: dict[str, str] = {}
    channels: dict[str, str] = {}
    drop: tuple[str, ...] = ()
    date_order: str | None = None
    decimal: str | None = None
    positive: str | None = None


class Layout:
    """Known by its headings."""

    def __init__(self, folder: Folder, header: list[str]) -> None:
        headings = "|".join(map(fold, header)).rstrip("|")
        self.name = hashlib.sha256(headings.encode("utf-8", "replace")).hexdigest()[:8]
        self._path = folder.home / "layouts" / f"{self.name}.json"
        self._folder = folder
        self.recalled: list[str] = []  # as flags

    def with_remembered(self, options: Options) -> Options:
        """What is said now overrules what was said before."""
        if options.forget or not self._path.exists():
            return options
        try:
            known = _Corrections.model_validate_json(self._path.read_bytes())
        except ValidationError:
            raise Refused(f"{self._path} is damaged. Add --forget to do without it.") from None
        if known.format > FORMAT:
            raise Refused(f"{self._path} was written by a newer kyc-agent. Upgrade, or add --forget.")
        self.recalled = _flags(known)
        return replace(
            options,
            maps=known.maps | options.maps,
            channels=known.channels | options.channels,
            drop=tuple(dict.fromkeys(known.drop + options.drop)),
            date_order=options.date_order or known.date_order,
            decimal=options.decimal or known.decimal,
            positive=options.positive or known.positive,
        )

    def remember(self, options: Options) -> bool:
        """Whether there was anything new to remember."""
        said = _Corrections(**{name: getattr(options, name) for name in _Corrections.model_fields if name != "format"})
        if not _flags(said):
            self._path.unlink(missing_ok=True)
            return False
        self._folder.subfolder("layouts")
        write_private(self._path, said.model_dump_json())
        return _flags(said) != self.recalled


def _flags(said: _Corrections) -> list[str]:
    flags = [f"--map {field}={column}" for field, column in said.maps.items()]
    flags += [f"--channel {word}={channel}" for word, channel in said.channels.items()]
    flags += [f"--drop {column}" for column in said.drop]
    single = {"--date-order": said.date_order, "--decimal": said.decimal, "--positive": said.positive}
    return flags + [f"{flag} {value}" for flag, value in single.items() if value]
