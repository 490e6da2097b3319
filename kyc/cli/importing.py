"""`kyc import`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from kyc.cli.command import command
from kyc.cli.flags import remember_setting
from kyc.cli.tables import reading_options, table_flags
from kyc.data.history.register import find_import, past_imports
from kyc.data.importing.templates import TEMPLATES
from kyc.data.loads import import_sanctions, import_table, undo_import
from kyc.errors import KycError, UsageError
from kyc.graph.state import read_state
from kyc.text import printable
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor

KINDS = [
    "transactions",
    "customers",
    "accounts",
    "identifiers",
    "ownership",
    "rates",
    "countries",
    "alerts",
    "outcomes",
]


@command
@click.argument("kind", required=False, type=click.Choice([*KINDS, "statement", "list", "document"]), metavar="KIND")
@click.argument("files", nargs=-1, type=Path, metavar="FILE...")
@table_flags
@click.option("--list", "lists_past", is_flag=True, help="list past imports")
@click.option("--undo", metavar="IMPORT", help="take one back, by its number or its file's name")
@click.option("--account", metavar="ID", help="whose statement it is")
@click.option("--about", multiple=True, metavar="ID", help="under whom documents are filed")
@click.option("--positive", type=click.Choice(["in", "out"]), help="what a statement's amounts without a sign are")
@click.option("--channel", "channels", multiple=True, metavar="WORD=CHANNEL", help="such as BAR=cash")
@click.option("--drop", multiple=True, metavar="COLUMN", help="a column that is not to be kept")
@click.option("--forget", is_flag=True, help="drop what was remembered for a statement's headings")
@click.option("--template", type=click.Choice(KINDS), metavar="KIND", help="print a sample file")
@click.option("--dry-run", is_flag=True, help="show the mapping and a profile, and write nothing")
@click.option("--skip-bad-rows", is_flag=True, help="load the rest, and write the rejects to a file")
@click.option("--update", is_flag=True, help="accept changed values for known records")
@click.option("--currency", callback=remember_setting, expose_value=False, help="for rows that state none")
@click.option(
    "--timezone", callback=remember_setting, expose_value=False, help="for times that state none, such as Europe/London"
)
@click.option("--decimal", type=click.Choice(["point", "comma", ".", ","]), metavar="point|comma")
@click.option("--shares", type=click.Choice(["percent", "fraction"]))
@click.option("--step", type=click.Choice(["second", "minute", "hour", "day", "week"]), help="times are step numbers")
@click.option("--start", metavar="DATE", help="the time of step 0")
@click.option("--list-name", metavar="NAME", help="for an OpenSanctions file; its file name by default")
@click.option("--in-place-of", metavar="NAME", help="an unfinished load that this file completes, though it differs")
def import_files(
    workspace: Workspace,
    actor: Actor,
    kind: str | None,
    files: tuple[Path, ...],
    template: str | None,
    lists_past: bool,
    undo: str | None,
    list_name: str | None,
    in_place_of: str | None,
    about: tuple[str, ...],
    **reading: Any,
) -> int:
    """Load your own data.

    KIND is statement, transactions, customers, accounts, identifiers, ownership, rates, countries, alerts, outcomes,
    list or document.
    FILE is CSV, TSV, Excel or Parquet, or a bank's statement, a register or a list as it is issued. A document is
    text, Markdown, HTML, PDF, Word or e-mail, or a folder of those.
    """
    if template:
        print(TEMPLATES[template])
        return 0
    if (lists_past or undo) and (kind or (lists_past and undo)):
        raise UsageError("--list and --undo each stand alone, with no kind or file.")
    if lists_past:
        _print_past_imports(workspace)
        return 0
    if undo:
        if reading["dry_run"]:
            raise UsageError("--undo has no dry run. `kyc import --list` shows what each import loaded.")
        is_of_outcomes = _is_of_outcomes(workspace, undo)
        print(printable("\n".join(undo_import(workspace, actor, undo))), flush=True)
        if is_of_outcomes:
            _train(workspace, actor)
        return 0
    if reading["account"] and kind != "statement":
        raise UsageError("--account is for `kyc import statement`.")
    if about and kind != "document":
        raise UsageError("--about is for `kyc import document`.")
    if not (kind and files):
        raise UsageError("Name a kind and a file, as in `kyc import transactions payments.csv`.")
    for path in files:
        path.stat()  # a missing file is named before any is loaded
    if kind == "document":
        return _import_documents(workspace, actor, files, about, reading["encoding"], reading["dry_run"])
    options = reading_options(workspace.settings, kind, **reading)
    if kind == "list":
        for line in import_sanctions(workspace, actor, list(files), list_name, options):
            print(printable(line), flush=True)
    else:
        for path in files:
            lines = import_table(workspace, actor, kind, path, options, in_place_of if path == files[-1] else None)
            print(printable("\n".join(lines)), flush=True)
    if kind == "outcomes" and not options.dry_run:
        _train(workspace, actor)
    for gap in read_state(workspace.graph).gaps:
        workspace.progress.say(
            f"{gap} If that file has changed or is gone, import its successor with --in-place-of NAME."
        )
    return 0


def _import_documents(
    workspace: Workspace,
    actor: Actor,
    files: tuple[Path, ...],
    about: tuple[str, ...],
    encoding: str | None,
    dry_run: bool,
) -> int:
    from kyc.data.documents.importer import import_documents

    outcome = import_documents(workspace, actor, files, about, encoding, dry_run)
    for line in outcome.lines:
        print(printable(line), flush=True)
    for line in (*outcome.gaps, *outcome.refusals):
        workspace.progress.say(line)
    return 1 if outcome.refusals else 0


def _is_of_outcomes(workspace: Workspace, given: str) -> bool:
    with suppress(KycError):  # the undo says so itself, on record
        return find_import(workspace.graph, given).kind == "outcomes"
    return False


def _train(workspace: Workspace, actor: Actor) -> None:
    from kyc.tools.queue.training import train

    print(printable(train(workspace, actor).sentence()))


def _print_past_imports(workspace: Workspace) -> None:
    imports = past_imports(workspace.graph)
    if not imports:
        print("No import is on record. Those of releases that kept no list can't be undone.")
    for past in imports:
        when = past.time.replace("T", " ")
        state = "" if past.status == "loaded" else f", {past.status}"
        print(printable(f"{past.number}  {past.kind} {past.file}, on {when} UTC by {past.user}{state}. {past.summary}"))
