"""`kyc alert` and `/alert`."""

from contextlib import suppress
from typing import Any

import click

from kyc.cli.command import command, json_flag
from kyc.cli.render import Display
from kyc.cli.terminal import console, print_json
from kyc.domain.cases import split_outcome
from kyc.errors import KycError, NotFound, UsageError
from kyc.graph.connection import Graph
from kyc.graph.entities import NAMED_LABELS, resolve_ids
from kyc.graph.orders import orders
from kyc.schemas import Table
from kyc.text import printable
from kyc.tools.alerts import list_alerts
from kyc.tools.core.calling import call_tool
from kyc.tools.core.supplies import Caller
from kyc.tools.queue.training import train
from kyc.tools.queue.trial import try_thresholds
from kyc.tools.queue.working import BY_RULE, AlertWork, Reply, is_alert_id
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.thresholds import with_changes

STEPS = ["show", "take", "assign", "release", "close", "approve", "reject", "reopen", "promote"]
ACTIONS = ["list", *STEPS, "four-eyes", "train", "versions", "trial"]
USAGE = (
    "Use: list [mine], show ALERT, take [ALERT…], assign ALERT… to USER, release ALERT…, close ALERT… OUTCOME REASON, "
    "approve ALERT…, reject ALERT… REASON, reopen ALERT… REASON, promote ALERT, four-eyes on|off, train, versions, "
    "or trial SETTING=VALUE…"
)


def alert_step(workspace: Workspace, actor: Actor, action: str, words: list[str]) -> Reply:
    """Carry out one `alert` command, other than `list`."""
    if action in STEPS:
        return _step(AlertWork(workspace, actor), action, *_names_and_rest(workspace.graph, words))
    if action == "four-eyes" and words in ([], ["on"], ["off"]):
        return AlertWork(workspace, actor).four_eyes(words == ["on"] if words else None)
    if action == "train" and not words:
        order = train(workspace, actor)
        return Reply(order.sentence(), more={"order": order.model_dump()})
    if action == "versions" and not words:
        return _versions(workspace, actor)
    if action == "trial" and words:
        return _trial(workspace, actor, words)
    raise UsageError(USAGE)


def _names_and_rest(graph: Graph, words: list[str]) -> tuple[list[str], list[str]]:
    """A subject's id names an alert only where no alert's id does, so that a reason can begin with any word."""
    by_id = bool(words) and is_alert_id(words[0])
    size = 0
    while size < len(words) and (is_alert_id(words[size]) or words[size].startswith(BY_RULE) or not by_id):
        if size and not by_id and not _is_a_subject(graph, words[size]):
            break
        size += 1
    return words[:size], words[size:]


def _is_a_subject(graph: Graph, word: str) -> bool:
    with suppress(NotFound):
        return is_alert_id(word) or bool(resolve_ids(graph, [word], (*NAMED_LABELS, "Account")))
    return False


def _step(work: AlertWork, action: str, named: list[str], rest: list[str]) -> Reply:
    reason = " ".join(rest)
    if action == "take":
        return work.take([*named, *rest])
    if action == "show" and named:
        return work.show(" ".join([*named, *rest]))
    if action == "promote" and len(named) == 1:
        return work.promote(named[0], reason)
    if action == "assign" and named and rest[:1] == ["to"] and rest[1:]:
        return work.assign(named, " ".join(rest[1:]))
    if action == "release" and named:
        return work.release([*named, *rest])
    if action == "close" and named:
        outcome, rest = split_outcome(rest)
        return work.close(named, outcome, " ".join(rest))
    if action in ("approve", "reject", "reopen") and named:
        return {"approve": work.approve, "reject": work.reject, "reopen": work.reopen}[action](named, reason)
    raise UsageError(USAGE)


def list_arguments(actor: Actor, words: list[str]) -> dict[str, Any]:
    if words not in ([], ["mine"]):
        raise UsageError(USAGE)
    return {"owner": actor.user} if words else {}


def _versions(workspace: Workspace, actor: Actor) -> Reply:
    with workspace.perform(actor, Action("alert", Right.READ, {"question": "versions"})):
        found = orders(workspace.graph)
    rows = [(one.version, one.trained_at[:10], one.trained_by, one.sentence()) for one in found]
    answer = found[0].sentence() if found else "The queue is in the rules' order. No other has been trained."
    table = Table(("Version", "On", "By", "Result"), rows)
    return Reply(answer, view=[table], more={"versions": [one.model_dump() for one in found]})


def _trial(workspace: Workspace, actor: Actor, changes: list[str]) -> Reply:
    with workspace.perform(actor, Action("alert", Right.READ, {"question": " ".join(["trial", *changes])})) as record:
        trial = try_thresholds(workspace, with_changes(workspace.thresholds, changes))
        record.update(answer=trial.sentence())
    saving = f"Nothing was saved. To keep it, set the same in {workspace.folder.home / 'thresholds.toml'}."
    return Reply(" ".join([trial.sentence(), *trial.warnings, saving]), view=trial.view(), more=trial.model_dump())


def _listed(workspace: Workspace, actor: Actor, arguments: dict[str, Any]) -> Reply:
    call = call_tool(workspace, Caller(actor), list_alerts, arguments)
    if not call.result:
        raise KycError(call.evidence.headline)
    lines = [call.result.headline(), *call.result.warnings, call.result.coverage]
    return Reply("\n".join(dict.fromkeys(lines)), view=call.result.view(), more=call.evidence.result)


@command
@click.argument("action", type=click.Choice(ACTIONS), metavar="ACTION")
@click.argument("words", nargs=-1, metavar="[ALERT]...")
@click.option("--to", metavar="USER", help="for assign")
@click.option("--outcome", help="false-positive, explained, keep-monitoring, escalate or sar-recommended")
@click.option("--reason")
@click.option("--limit", type=int, help="for list")
@json_flag
def alert(workspace: Workspace, actor: Actor, action: str, words: tuple[str, ...], as_json: bool, **flags: Any) -> int:
    """Work the alert queue.

    \b
    list [mine]          show ALERT            take [ALERT...]
    assign ALERT... --to USER                  release ALERT...
    close ALERT... --outcome OUTCOME --reason REASON
    approve ALERT...     reject ALERT...       reopen ALERT...
    promote ALERT        four-eyes [on|off]
    train                versions              trial SETTING=VALUE...

    ALERT is an alert's id, its customer or account, or rule=RULE for that rule's new alerts.
    """
    given = [word.strip() for word in words]
    if action == "list":
        reply = _listed(workspace, actor, list_arguments(actor, given) | {"limit": flags["limit"]})
    elif action in STEPS and (flags["to"] or flags["outcome"] or (flags["reason"] and action != "close")):
        rest = ["to", flags["to"]] if flags["to"] else [*filter(None, (flags["outcome"], flags["reason"]))]
        reply = _step(AlertWork(workspace, actor), action, given, rest)
    else:
        reply = alert_step(workspace, actor, action, [*given, *filter(None, [flags["reason"]])])
    Display(console(stderr=as_json)).blocks(reply.view)
    if as_json:
        records = [record.model_dump(exclude={"basis", "covers", "proposed_cover"}) for record in reply.alerts]
        print_json({"answer": reply.answer, "alerts": records, **reply.more}, indent=2)
    else:
        print(printable(reply.answer))
    return 0
