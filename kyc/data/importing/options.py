"""What the user has said about how to read a file."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kyc.errors import UsageError


@dataclass(frozen=True)
class Options:
    currency: str
    timezone: str
    maps: dict[str, str] = field(default_factory=dict)
    encoding: str | None = None
    sheet: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    shares: str | None = None
    step: str | None = None
    start: str | None = None
    skip_bad_rows: bool = False
    update: bool = False
    dry_run: bool = False
    no_header: bool = False
    drop: tuple[str, ...] = ()
    channels: dict[str, str] = field(default_factory=dict)  # by the file's own word, folded
    account: str | None = None
    positive: str | None = None  # "in" or "out": what a statement's amounts without a sign are
    forget: bool = False  # what was remembered of a statement's layout

    @property
    def decimal_mark(self) -> str | None:
        return {"point": ".", "comma": ","}.get(self.decimal or "", self.decimal)

    @property
    def zone(self) -> ZoneInfo:
        try:
            return ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise UsageError(f"{self.timezone!r} is no time zone. Use one such as Europe/London.") from None
