"""`kyc audit show|verify|export`."""

import json
import re
from argparse import Namespace
from collections import deque
from collections.abc import Iterable
from pathlib import Path

from kyc.agent.audit import AuditLog, Entry
from kyc.cli.render import Display, call_line
from kyc.cli.replay import Step, as_yaml
from kyc.cli.terminal import console
from kyc.errors import KycError, UsageError
from kyc.schemas import Tree
from kyc.text import count
from kyc.tools.core.context import Context
from kyc.workspace import write_private


def audit(context: Context, options: Namespace) -> int:
    log = AuditLog(context.workspace, context.settings)
    if options.last is not None and options.last < 1:
        raise UsageError("--last must be 1 or more.")
    if options.action == "verify":
        return _verify(log, options.head)
    if options.action == "show":
        entries = deque(map(_shown, log.entries()), maxlen=options.last or 20)
        Display(console()).blocks([*entries] or ["The audit log is empty."])
        return 0
    exported = [_bad_turns(log)] if options.bad else (f"{json.dumps(e)}\n" for e in _last(log.entries(), options.last))
    if options.output:
        write_private(Path(options.output), "".join(exported))
    else:
        for text in exported:
            print(text, end="")
    return 0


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
    lines += [f"{call_line(c['name'], c['arguments'])}: {c['status']}" for c in entry.get("tool_calls", [])]
    lines += [f"{'Approved' if a['approved'] else 'Not approved'}: {a['asked']}" for a in entry.get("approvals", [])]
    lines += [f"Answer: {entry['answer']}"] if entry.get("answer") else []
    lines += [f"Withheld: {count(len(entry['rejected']), 'text')}"] if entry.get("rejected") else []
    lines += (
        [f"{entry['model']}, {entry['seconds']:g} s, {sum(entry['tokens'].values()):,} tokens"]
        if entry.get("model")
        else []
    )
    return Tree(f"{entry.get('entry')}  {entry.get('time')}  {entry.get('user')}  {entry.get('kind')}", lines)


def _bad_turns(log: AuditLog) -> str:
    """Each conversation with a bad turn, up to the last such turn, since the earlier ones set its scene."""
    questions: dict[str, dict[int, str]] = {}
    reasons: dict[tuple[str, int], str | None] = {}
    for entry in log.entries():
        if entry["kind"] == "turn":
            questions.setdefault(entry["conversation"], {})[entry["turn"]] = entry["question"]
        elif entry["kind"] == "feedback":
            reasons[entry["conversation"], entry["turn"]] = entry["reason"] if entry["verdict"] == "bad" else None
    steps = []
    for conversation, turns in questions.items():
        last = max((turn for turn in turns if reasons.get((conversation, turn))), default=0)
        for place, turn in enumerate(turn for turn in turns if turn <= last):
            reason = reasons.get((conversation, turn))
            steps.append(
                Step(question=turns[turn], note=reason and f"Marked bad: {reason}", new_conversation=not place)
            )
    if not steps:
        raise KycError("No turn has been marked with /bad, so there is nothing to export.")
    return as_yaml(steps)
