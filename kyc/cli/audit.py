"""`kyc audit show|verify|export`."""

import json
import re
import sys
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import click

from kyc.cli.command import command
from kyc.cli.render import Display, call_line
from kyc.cli.replay import Step, as_yaml
from kyc.cli.terminal import console
from kyc.errors import KycError, UsageError
from kyc.files import write_private
from kyc.schemas import Block, Tree
from kyc.text import count
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.audit import AuditLog, Entry

SHOWN = 20


@command
@click.argument("action", type=click.Choice(["show", "verify", "export"]))
@click.option("--last", type=click.IntRange(1), metavar="N", help=f"only the last N entries (show: {SHOWN})")
@click.option("--head", metavar="HASH", help="verify: a head noted earlier, which must still be in the log")
@click.option("--bad", is_flag=True, help="export: the turns marked /bad, as replays")
@click.option("--output", type=Path, metavar="FILE", help="export: write here instead of to standard output")
def audit(
    workspace: Workspace, actor: Actor, action: str, last: int | None, head: str | None, bad: bool, output: Path | None
) -> int:
    """Read, verify or export the audit log."""
    log = workspace.audit
    actor.require(Right.READ)
    if action == "verify":
        return _verify(log, head)
    if action == "show":
        shown: list[Block] = list(_latest(log, last or SHOWN))
        Display(console()).blocks(shown or ["The audit log is empty."])
        return 0
    # Read first, so that the export doesn't end in the entry for itself.
    lines = [_bad_turns(log)] if bad else _json_lines(log, last)
    if not output:  # like `show`, this only reads the log, which may be evidence that must stay as it is
        workspace.check(actor, Action("export", Right.EXPORT))
        sys.stdout.writelines(lines)
        return 0
    asked = {"question": f"the audit log to {output}"}
    with workspace.perform(actor, Action("export", Right.EXPORT, asked, writes=True)):
        write_private(output, "".join(lines))
    return 0


def _latest(log: AuditLog, number: int) -> list[Tree]:
    """An intent is shown only if no outcome followed it, which means that the action is running or was killed."""
    concluded = {entry.get("intent") for entry in log.entries()}
    entries = (entry for entry in log.entries() if entry.get("entry") not in concluded)
    return [_shown(entry) for entry in _last(entries, number)]


def _json_lines(log: AuditLog, last: int | None) -> list[str]:
    return [f"{json.dumps(entry)}\n" for entry in _last(log.entries(), last)]


def _last(entries: Iterable[Entry], number: int | None) -> Iterable[Entry]:
    return deque(entries, maxlen=number) if number else entries


def _verify(log: AuditLog, noted_head: str | None) -> int:
    if noted_head and not re.fullmatch("[0-9a-f]{64}", noted_head):
        raise UsageError("--head takes a whole hash, of 64 characters.")
    verdict = log.verify()
    if verdict.altered:
        print(
            f"Entry {verdict.altered} is altered, missing or cut short. Those before it are intact, to {verdict.head}."
        )
        return 1
    if noted_head and not any(entry.get("hash") == noted_head for entry in log.entries()):
        print(f"No entry has the hash {noted_head}: the log was cut or replaced since that head was noted.")
        return 1
    torn = f" It records {count(verdict.torn, 'write')} cut short by a crash." if verdict.torn else ""
    print(f"The chain of {count(verdict.entries, 'entry', 'entries')} is intact.{torn}\nHead: {verdict.head}")
    return 0


def _shown(entry: Entry) -> Tree:
    """Rejected text is left to `export`, so that it never reaches an analyst's screen by chance."""
    lines = [f"{key.title()}: {entry[key]}" for key in ("question", "verdict", "reason") if entry.get(key)]
    for call in entry.get("tool_calls", []):
        lines.append(f"{call_line(call['name'], call['arguments'])}: {call['status']}")
    for approval in entry.get("approvals", []):
        decision = "Approved" if approval["approved"] else "Not approved"
        lines.append(f"{decision}: {approval['asked']}")
    if entry.get("answer"):
        lines.append(f"Answer: {entry['answer']}")
    if entry.get("comment"):
        lines.append(f"The model's comment: {entry['comment']}")
    if entry.get("rejected"):
        lines.append(f"Withheld: {count(len(entry['rejected']), 'text')}")
    if entry.get("status", "ok") != "ok":
        lines.append(f"Ended: {entry['status']}. {entry.get('error', '')}".strip())
    if entry.get("model"):
        lines.append(f"{entry['model']}, {entry['seconds']:g} s, {sum(entry['tokens'].values()):,} tokens")
    kind = entry.get("kind")
    if kind == "intent":
        kind = entry["action"]
        lines.append("Begun, with no outcome on record: it is still running, or was killed and may have taken effect.")
    return Tree(f"{entry.get('entry')}  {entry.get('time')}  {entry.get('user')}  {kind}", lines)


def _bad_turns(log: AuditLog) -> str:
    """Each conversation with a bad turn, up to the last such turn, since the earlier ones set its scene."""
    questions: dict[str, dict[int, str]] = {}
    reasons: dict[tuple[str, int], str | None] = {}
    for entry in log.entries():
        if entry["kind"] == "turn" and "question" in entry:
            questions.setdefault(entry["conversation"], {})[entry["turn"]] = entry["question"]
        elif entry["kind"] == "feedback":
            reasons[entry["conversation"], entry["turn"]] = entry["reason"] if entry["verdict"] == "bad" else None
    steps = []
    for conversation, turns in questions.items():
        last_bad = max((turn for turn in turns if reasons.get((conversation, turn))), default=0)
        replayed = [turn for turn in turns if turn <= last_bad]
        for turn in replayed:
            reason = reasons.get((conversation, turn))
            note = reason and f"Marked bad: {reason}"
            steps.append(Step(question=turns[turn], note=note, new_conversation=turn == replayed[0]))
    if not steps:
        raise KycError("No turn has been marked with /bad, so there is nothing to export.")
    return as_yaml(steps)
