"""What a person does with alerts. No tool offers these steps to a model."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from kyc.domain.cases import SUBJECTS, Outcome
from kyc.domain.triage.records import AlertRecord, require_reason
from kyc.errors import NotFound, Refused, UsageError
from kyc.graph.alerts import Overtaken, set_four_eyes, store_alerts
from kyc.graph.entities import NAMED_LABELS, find_entity
from kyc.graph.state import prepare, read_state
from kyc.schemas import Block, Tree
from kyc.text import count, listing
from kyc.tools.casework.steps import Casework
from kyc.tools.queue.gathering import TRIES, Queue, gather
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.kept import Kept

BY_RULE = "rule="


@dataclass
class Reply:
    answer: str = ""
    alerts: list[AlertRecord] = field(default_factory=list)
    view: list[Block] = field(default_factory=list)
    more: dict[str, Any] = field(default_factory=dict)  # for the JSON


def is_alert_id(word: str) -> bool:
    return word.upper().startswith("ALERT_")


class AlertWork:
    """One person's steps. An alert is named by its id or its subject; "rule=ring" names that rule's new ones."""

    def __init__(self, workspace: Workspace, actor: Actor) -> None:
        self._workspace = workspace
        self._graph = workspace.graph
        self._actor = actor
        self._user = actor.user

    def show(self, named: str) -> Reply:
        with self._action(Right.READ, "show", named) as reply:
            queue = self._queue()
            record = self._find(queue, named)
            lines = [f"Raised on {record.raised_on}, with a score of {record.score}, for {record.rule}"]
            lines += [record.span] if record.span else []
            lines += [why for alert in queue.alerts if alert.id == record.id for why in alert.why]
            reply.view = [Tree(record.id, lines), Tree("History", list(map(str, record.steps)))]
            self._say(reply, queue, [record])
        return reply

    def take(self, named: Sequence[str]) -> Reply:
        """With none named, the first that nobody has."""
        for _ in range(0 if named else TRIES):
            try:
                return self._change(["take"], [], lambda record, _: record.taken(self._user))
            except Overtaken:
                continue
        return self._change(["take"], named, lambda record, _: record.taken(self._user))

    def assign(self, named: Sequence[str], to: str) -> Reply:
        return self._change(["assign to", to], named, lambda record, _: record.assigned(self._user, to))

    def release(self, named: Sequence[str]) -> Reply:
        return self._change(["release"], named, lambda record, _: record.released(self._user))

    def close(self, named: Sequence[str], outcome: Outcome, reason: str) -> Reply:
        require_reason(reason)
        step = AlertRecord.proposed if read_state(self._graph).four_eyes else AlertRecord.closed

        def close_one(record: AlertRecord, queue: Queue) -> AlertRecord:
            grounds = queue.grouped.get(record.subject)
            closed = step(record, self._user, outcome, reason, grounds.marks if grounds else set())
            if record.id in queue.revised:
                raise Refused(f"{record.id} has changed since the queue was last listed. Look at it, then close it.")
            if grounds and grounds.concerns_sanctions and _is_in_bulk(named):
                raise Refused(f"{record.id} concerns sanctions, so it can only be closed by itself. Nothing was done.")
            return closed

        return self._change(["close as", outcome, f"({reason})"], named, close_one)

    def approve(self, named: Sequence[str], reason: str) -> Reply:
        return self._change(["approve", reason], named, lambda record, _: record.approved(self._user, reason))

    def reject(self, named: Sequence[str], reason: str) -> Reply:
        return self._change(["reject", reason], named, lambda record, _: record.rejected(self._user, reason))

    def reopen(self, named: Sequence[str], reason: str) -> Reply:
        return self._change(["reopen", reason], named, lambda record, _: record.reopened(self._user, reason))

    def promote(self, named: str, reason: str) -> Reply:
        with self._action(Right.DECIDE, "promote", named, reason) as reply:
            record = self._find(self._queue_to_change(), named)
            record.check_promotion(self._user)
            if record.label not in SUBJECTS:
                raise Refused(f"{record.subject_id} doesn't bank here, and a case is on a customer or an account.")
            reason = reason or f"Promoted from {record.id}, raised for {record.rule}."
            opened = Casework(self._workspace, self._actor).open(str(record.subject), reason)
            reply.alerts = [self._queue().records[record.subject]]
            reply.answer = f"{record.id} is {reply.alerts[0].standing}. {opened.answer}"
        return reply

    def four_eyes(self, is_on: bool | None) -> Reply:
        """None only asks."""
        words = {None: "", True: "on", False: "off"}[is_on]
        with self._action(Right.READ if is_on is None else Right.DECIDE, "four-eyes", words) as reply:
            if is_on is not None:
                prepare(self._graph)
                set_four_eyes(self._graph, is_on)
            reply.answer = "Four eyes is off: one person can close an alert or a case."
            if read_state(self._graph).four_eyes:
                reply.answer = "Four eyes is on: closing an alert or a case takes a second person."
        return reply

    def _change(
        self, words: list[str], named: Sequence[str], step: Callable[[AlertRecord, Queue], AlertRecord]
    ) -> Reply:
        with self._action(Right.DECIDE, *words, *named) as reply:
            queue = self._queue_to_change()
            changed = [step(record, queue) for record in self._meant(queue, named)]
            question = f"{' '.join(words).capitalize()}: {count(len(changed), 'alert')}. Go on?"
            if any(word.startswith(BY_RULE) for word in named) and not self._actor.confirm(question):
                raise Refused("Nothing was done. Without a terminal, give the alerts' ids.")
            store_alerts(self._graph, changed)
            self._say(reply, queue, changed)
        return reply

    def _meant(self, queue: Queue, named: Sequence[str]) -> list[AlertRecord]:
        new = [alert for alert in queue.alerts if alert.status == "new"]
        found = [] if named else [queue.records[alert.key] for alert in new[:1]]
        for word in named:
            if word.startswith(BY_RULE):
                rule = word.removeprefix(BY_RULE).casefold()
                found += [queue.records[alert.key] for alert in new if alert.rule.casefold() == rule]
            else:
                found.append(self._find(queue, word))
        if not found:
            rules = listing(sorted({alert.rule for alert in new}), 20)
            raise NotFound(f"No new alert has that rule. They have {rules}." if new else "No alert is new.")
        return list({record.id: record for record in found}.values())

    def _find(self, queue: Queue, named: str) -> AlertRecord:
        if not named:
            raise UsageError("Name an alert, by its id or by its customer or account.")
        if is_alert_id(named):
            record = next((record for record in queue.records.values() if record.id == named.upper()), None)
        else:
            record = queue.records.get(find_entity(self._graph, named, (*NAMED_LABELS, "Account")).key)
        if not record:
            raise NotFound(f"There is no alert {named!r}, nor one about it. `kyc alert list` shows them.")
        return record

    def _queue(self) -> Queue:
        workspace = self._workspace
        return gather(self._graph, workspace.thresholds, Kept(self._graph, workspace.folder), workspace.progress)

    def _queue_to_change(self) -> Queue:
        for gap in prepare(self._graph).gaps:
            raise Refused(f"Nothing was done. {gap}")
        return self._queue()

    def _say(self, reply: Reply, queue: Queue, records: list[AlertRecord]) -> None:
        first = records[0]
        reply.alerts = records
        if len(records) > 1:
            reply.answer = f"{len(records):,} alerts are {first.standing}: {listing(one.id for one in records)}."
            return
        grounds = queue.grouped.get(first.subject)
        who = grounds.party.title if grounds and grounds.party else first.subject_id
        reply.answer = f"{first.id}, on {who}, is {first.standing}."

    @contextmanager
    def _action(self, right: Right, *words: str) -> Iterator[Reply]:
        action = Action("alert", right, {"question": " ".join(filter(None, words))}, writes=right is Right.DECIDE)
        reply = Reply()
        with self._workspace.perform(self._actor, action) as record:
            yield reply
            record.update(answer=reply.answer, alerts=[alert.id for alert in reply.alerts])


def _is_in_bulk(named: Sequence[str]) -> bool:
    return len(named) > 1 or named[0].startswith(BY_RULE)
