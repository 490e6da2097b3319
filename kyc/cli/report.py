"""`kyc report`."""

from pathlib import Path

import click

from kyc.cli.command import command
from kyc.reports.writing import KINDS, write_report
from kyc.text import printable
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor


@command
@click.argument("case", required=False)
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="The report and a SAR draft by default")
@click.option("--narrative", type=Path, metavar="FILE", help="Your completed narrative, to put in the SAR's XML")
@click.option("--output", type=Path, metavar="FOLDER", help="reports/ in the workspace by default")
def report(
    workspace: Workspace, actor: Actor, case: str | None, kind: str | None, narrative: Path | None, output: Path | None
) -> int:
    """Write a case's report, SAR draft, closing memo or EDD review."""
    print(printable(write_report(workspace, actor, case, output, kind, narrative)))
    return 0
