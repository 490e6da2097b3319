"""The flags that say how to read a table, which `kyc import` and `kyc screen` share."""

from collections.abc import Callable
from typing import Any

import click

from kyc.data.importing.columns import parse_maps
from kyc.data.importing.options import Options
from kyc.errors import UsageError
from kyc.text import fold
from kyc.workspace.settings import Settings

_FLAGS = [
    click.option("--map", "maps", multiple=True, metavar="FIELD=COLUMN", help="COLUMN may be A+B, or #3"),
    click.option("--no-header", is_flag=True, help="the first line is a record"),
    click.option("--encoding", help="if not Unicode, such as cp1252"),
    click.option("--sheet", help="of a workbook"),
    click.option("--date-order", type=click.Choice(["dmy", "mdy"])),
]


def table_flags(function: Callable[..., int]) -> Callable[..., int]:
    for flag in reversed(_FLAGS):
        function = flag(function)
    return function


def reading_options(settings: Settings, kind: str, maps: tuple[str, ...], **given: Any) -> Options:
    columns = {} if kind == "list" else parse_maps(kind, list(maps))
    given["channels"] = dict(map(_channel, given.get("channels", ())))
    return Options(settings.currency, settings.timezone, columns, **given)


def _channel(entry: str) -> tuple[str, str]:
    word, _, channel = entry.rpartition("=")
    if not (fold(word) and channel.strip()):
        raise UsageError(f"--channel {entry} must be WORD=CHANNEL, as in --channel BAR=cash.")
    return fold(word), channel.strip().lower()
