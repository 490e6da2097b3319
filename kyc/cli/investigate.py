"""`kyc investigate` and `/briefs`."""

from collections.abc import Iterator

import click

from kyc.agent.casework.briefs import Brief, Briefs
from kyc.agent.casework.morning import CHANGED, morning_of
from kyc.agent.casework.overnight import Budget, Overnight
from kyc.agent.casework.summary_page import write_page
from kyc.cli.command import command, json_flag
from kyc.cli.flags import remember_setting
from kyc.cli.render import COMMENT, print_reply
from kyc.domain.triage.alerts import alert_id
from kyc.errors import NotFound, UsageError
from kyc.graph.entities import NAMED_LABELS, find_entity
from kyc.schemas import Reply
from kyc.tools.queue.working import is_alert_id
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right


def summary(workspace: Workspace, actor: Actor) -> Reply:
    with workspace.perform(actor, Action("investigate", Right.READ, {"question": "summary"})) as record:
        morning = morning_of(workspace)
        path = write_page(Briefs(workspace.folder), morning)
        record.update(answer=morning.headline())
    where = f"`kyc investigate CUSTOMER` shows one brief, and {path} has them all."
    briefs = [brief.model_dump(exclude={"basis"}) for brief in morning.in_order()]
    more = {"briefs": briefs, "warnings": morning.warnings, "page": str(path)}
    return Reply("\n".join([morning.headline(), *morning.warnings, where]), [morning.table()], more)


def one_brief(workspace: Workspace, actor: Actor, named: str) -> Reply:
    with workspace.perform(actor, Action("investigate", Right.READ, {"question": f"brief {named}"})):
        id = named.upper()
        if not (is_alert_id(named) and named.isidentifier()):
            id = alert_id(find_entity(workspace.graph, named, (*NAMED_LABELS, "Account")).key)
        brief = Briefs(workspace.folder).get(id)
        if not brief:
            raise NotFound(f'There is no brief on {named[:60]}. For one now, run `kyc ask "/investigate CUSTOMER"`.')
        morning = morning_of(workspace)
    lines = [brief.proposal, *(f"- {reason}" for reason in brief.reasons)]
    if morning.is_stale or morning.run.alerts.get(id) != brief.basis:
        lines.append(f"! {CHANGED}")
    made = f"Made for {id} on {brief.time[:10]}, by {brief.method}. The summary's page has the numbered results."
    lines += [*_sections(brief), "", made]
    return Reply("\n".join(lines), [], {"briefs": [brief.model_dump(exclude={"basis"})]})


def _sections(brief: Brief) -> Iterator[str]:
    for name, lines in brief.sections.items():
        yield from ("", f"{name}:", *(f"- {line}" for line in lines))
    yield from (f"! {notice}" for notice in brief.notices)
    if brief.comment:
        yield f"{COMMENT} {brief.comment}"


@command
@click.argument("named", nargs=-1, metavar="[ALERT|CUSTOMER]")
@click.option("--top", type=click.IntRange(1, 10_000), metavar="N", help="work the first N open alerts")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), metavar="M", help="begin no alert after this long")
@click.option("--tokens", type=click.IntRange(1), metavar="T", help="begin no alert after a model has used this many")
@click.option(
    "--investigator",
    type=click.Choice(["playbooks", "agent", "specialists"]),
    callback=remember_setting,
    expose_value=False,
    help="how a strong model takes part",
)
@click.option("--again", is_flag=True, help="also redo the briefs that are up to date")
@json_flag
def investigate(
    workspace: Workspace,
    actor: Actor,
    named: tuple[str, ...],
    top: int | None,
    minutes: float | None,
    tokens: int | None,
    again: bool,
    as_json: bool,
) -> int:
    """Work the top of the queue unattended, and propose an outcome for each alert. It decides nothing.

    Without --top, show the last run's summary, or one brief.
    """
    if (named and top) or (not top and (minutes or tokens or again)):
        raise UsageError("Give --top N to work the queue, or else only the alert or customer whose brief to show.")
    if named:
        return print_reply(one_brief(workspace, actor, " ".join(named)), as_json)
    if top:
        Overnight(workspace, actor).work(top, Budget(minutes, tokens), again)
    reply = summary(workspace, actor)
    print_reply(reply, as_json)
    return 1 if top and not all(brief["is_whole"] for brief in reply.more["briefs"]) else 0
