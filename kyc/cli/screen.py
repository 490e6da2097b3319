"""`kyc screen`: every customer or a file of names against the lists, and analysts' verdicts on the hits."""

import csv
import sys
from pathlib import Path
from typing import Any

import click

from kyc.cli.command import command
from kyc.cli.render import Display
from kyc.cli.tables import reading_options, table_flags
from kyc.cli.terminal import console, print_json
from kyc.domain.screening.hits import Hit, Verdict
from kyc.errors import UsageError
from kyc.graph.state import read_state
from kyc.schemas import Table
from kyc.text import for_spreadsheet, printable
from kyc.tools.casework.verdicts import give_verdict
from kyc.tools.screening.batch import Batch, screen_many
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor

CSV_FIELDS = ["id", "name", "score", "matched_name", "weak_alias", "list_name", "list_date", "programmes"]
CSV_FIELDS += ["speaks_for", "speaks_against", "status"]
Pair = tuple[str, str]  # a customer, and an entry of a list


@command
@click.argument("file", required=False, type=Path)
@table_flags
@click.option("--format", "form", type=click.Choice(["table", "json", "csv"]), default="table")
@click.option("--json", "form", flag_value="json", help="the same as --format json")
@click.option("--csv", "form", flag_value="csv", help="the same as --format csv")
@click.option("--all", "with_cleared", is_flag=True, help="show cleared hits too")
@click.option("--confirm", nargs=2, metavar="CUSTOMER ENTRY", help="record that a hit is true")
@click.option("--clear", nargs=2, metavar="CUSTOMER ENTRY", help="record that a hit is false")
@click.option("--counterparty", metavar="NAME", help="whose hit a verdict is on, if not the customer's own")
@click.option("--reason", help="for --confirm and --clear")
def screen(
    workspace: Workspace,
    actor: Actor,
    file: Path | None,
    form: str,
    with_cleared: bool,
    confirm: Pair | None,
    clear: Pair | None,
    reason: str | None,
    counterparty: str | None,
    **reading: Any,
) -> int:
    """Screen every customer and counterparty, or a file of names, against the lists.

    FILE has a name column; kind, birth_date and country help.
    """
    if confirm and clear:
        raise UsageError("Give --confirm or --clear, not both.")
    if pair := confirm or clear:
        if not reason:
            raise UsageError("A verdict needs --reason.")
        verdict: Verdict = "confirmed" if confirm else "cleared"
        answer = give_verdict(workspace, actor, verdict, *pair, reason, counterparty)
        print(printable("\n".join([answer, *read_state(workspace.graph).gaps])))
        return 0
    options = reading_options(workspace.settings, "names", **reading)
    batch = screen_many(workspace, actor, file, options, with_cleared)
    if form == "json":
        _print_json(batch)
    elif form == "csv":
        _print_csv(batch)
    else:
        _print_table(batch)
    for line in (batch.summary, batch.coverage, *batch.warnings):
        workspace.progress.say(line)
    return 0


def _print_json(batch: Batch) -> None:
    hits = []
    for id, name, hit, label in batch.hits:
        hits.append({"subject_id": id, "subject_name": name, "subject_label": label, **hit.model_dump()})
    on_payments = [found.model_dump(mode="json") for found in batch.counterparty_hits]
    about = {"screened": batch.screened, "coverage": batch.coverage, "warnings": batch.warnings}
    print_json(about | {"hits": hits, "counterparty_hits": on_payments}, 2)


def _every_hit(batch: Batch) -> list[tuple[str, str, Hit]]:
    rows = [(id, f"{name}, as {hit.screened_as}" if hit.screened_as else name, hit) for id, name, hit, _ in batch.hits]
    return rows + [(f"counterparty of {one.customer.id}", one.counterparty, one.hit) for one in batch.counterparty_hits]


def _print_csv(batch: Batch) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["subject_id", "subject_name", *CSV_FIELDS])
    for id, name, hit in _every_hit(batch):
        values = [id, name, *(getattr(hit, field) for field in CSV_FIELDS)]
        writer.writerow(map(_cell, values))
    for gap in batch.gaps:  # the file travels without what was said on the screen
        writer.writerow(["", _cell(gap), *[""] * (len(CSV_FIELDS) - 1), "warning"])


def _cell(value: Any) -> str:
    return for_spreadsheet("; ".join(value) if isinstance(value, list) else str(value))


def _print_table(batch: Batch) -> None:
    rows = []
    for id, name, hit in _every_hit(batch):
        effect = [] if hit.effect == "asset freeze" else [hit.effect]
        remarks = "; ".join([hit.status, *effect, *hit.speaks_for, *hit.speaks_against])
        rows.append((f"{name} ({id})", f"{hit.matched_name} ({hit.id})", f"{hit.score:.2f}", remarks))
    Display(console()).blocks([Table(("Screened", "Listed as", "Score", "Remarks"), rows)])
