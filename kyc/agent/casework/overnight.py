"""The top of the queue, worked with nobody at the terminal. It reads, and writes briefs. It decides nothing."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

from kyc.agent.casework.briefs import Brief, Briefs, Run
from kyc.agent.casework.investigation import Investigation
from kyc.agent.casework.morning import data_mark
from kyc.agent.casework.opinion import Ground
from kyc.agent.conversation import Conversation, Turn
from kyc.agent.investigator import Investigator
from kyc.data.documents.links import bring_links_up_to_date
from kyc.domain.cases import SUBJECTS
from kyc.domain.explaining.proposal import NO_PROPOSAL
from kyc.domain.triage.alerts import Alert
from kyc.domain.triage.records import now
from kyc.errors import Refused
from kyc.files import exclusive
from kyc.text import count, listing
from kyc.tools.queue.gathering import Queue, gather
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.kept import Kept

MOST_FAILURES = 3  # in a row; the database or the model is down


@dataclass(frozen=True)
class Budget:
    """It is looked at between alerts, so the last one may overrun it."""

    minutes: float | None = None
    tokens: int | None = None

    def spent(self, seconds: float, tokens: int) -> str | None:
        if self.minutes is not None and seconds >= 60 * self.minutes:
            return f"It stopped at its budget of {self.minutes:g} minutes."
        if self.tokens is not None and tokens >= self.tokens:
            return f"It stopped at its budget of {count(self.tokens, 'token')}."
        return None


class NoScreen:
    def tool_started(self, number: int, name: str, arguments: dict[str, Any]) -> None: ...


class Overnight:
    def __init__(self, workspace: Workspace, actor: Actor) -> None:
        self._workspace = workspace
        # Without the right to decide, nothing is gathered into whichever case was left open.
        self._actor = actor.limited("unattended work", Right.READ)
        self._briefs = Briefs(workspace.folder)
        unused = Conversation(self._briefs.path("none.jsonl"))
        self._investigator = Investigator(workspace, self._actor, unused, NoScreen())

    def work(self, top: int, budget: Budget, again: bool = False) -> Run:
        """An alert whose brief still holds is passed over, so the same command takes up a run that was killed."""
        workspace = self._workspace
        with exclusive(workspace.folder.lock("overnight"), workspace.progress, "working the queue"):
            began, method = time.monotonic(), self._investigator.method()
            alerts, run = self._plan(top, method)
            self._briefs.save_run(run)
            held = set() if again else {brief.alert_id for brief in self._briefs.of_run(run) if brief.is_whole}
            if held:
                workspace.progress.say(f"Still up to date: {count(len(held), 'brief')}.")
            ending, tokens, failures = None, 0, 0
            for place, alert in enumerate(alerts, 1):
                if alert.id in held:
                    continue
                if ending := ending or budget.spent(time.monotonic() - began, tokens):
                    break
                brief = self._brief(alert, run.alerts[alert.id], method)
                self._briefs.save(brief)
                workspace.progress.say(f"{place} of {len(alerts)}: {alert.title}: {brief.proposed or NO_PROPOSAL}")
                tokens += brief.tokens
                failures = 0 if brief.is_whole else failures + 1
                if failures == MOST_FAILURES:
                    ending = f"It stopped after {failures} failures in a row. {' '.join(brief.notices[-1:])}"
            run.ending = ending or ""
            self._briefs.save_run(run)
        return run

    def _plan(self, top: int, method: str) -> tuple[list[Alert], Run]:
        workspace, graph = self._workspace, self._workspace.graph
        with workspace.perform(self._actor, Action("investigate", Right.READ, {"question": f"top {top}"})) as record:
            state = bring_links_up_to_date(graph, workspace.progress)
            if state.empty:
                raise Refused("The graph is empty, so there is no queue. Run `kyc generate` or `kyc import`.")
            if state.gaps:
                raise Refused(f"Nothing was investigated. {state.gaps[0]}")
            queue = gather(graph, workspace.thresholds, Kept(graph, workspace.folder), workspace.progress)
            alerts = [alert for alert in queue.alerts if alert.status in ("new", "taken")][:top]
            record.update(model=method, answer=[alert.id for alert in alerts])
        data = data_mark(workspace)
        shared = (method, data, workspace.thresholds)
        bases = {alert.id: _basis(queue, alert, shared) for alert in alerts}
        return alerts, Run(began=now(), alerts=bases, data=data, warnings=[*queue.found.gaps, *queue.warnings])

    def _brief(self, alert: Alert, basis: str, method: str) -> Brief:
        known = {"alert_id": alert.id, "subject": str(alert.key), "title": alert.title, "basis": basis}
        brief = Brief(**known, time=now(), method=method, is_whole=True)
        if alert.label not in SUBJECTS:
            why = f"{alert.title} doesn't bank here, so there is nothing to work up: {listing(alert.why)}."
            brief.proposal, brief.reasons = f"Proposed outcome for {alert.title}: {NO_PROPOSAL}.", [Ground(text=why)]
            return brief
        began = time.monotonic()
        path = self._briefs.path(f"{alert.id}.jsonl")
        path.unlink(missing_ok=True)
        self._investigator.conversation = Conversation(path)
        turn, investigation = self._investigator.investigate_alone(str(alert.key))
        brief.seconds = round(time.monotonic() - began, 1)
        return _filled(brief, turn, investigation)


def _filled(brief: Brief, turn: Turn, investigation: Investigation | None) -> Brief:
    assert turn.answer
    brief.tokens, brief.notices = turn.tokens, turn.answer.notices
    brief.results = [f"[{item.number}] {item.name}: {' '.join(item.headline.split())}" for item in turn.evidence]
    if not investigation:
        brief.is_whole = False
        brief.proposal = f"The investigation of {brief.title} failed, so nothing is proposed."
        brief.reasons = [Ground(text=turn.answer.text)]
        return brief
    brief.is_whole = investigation.is_whole
    brief.proposal, brief.reasons = investigation.opening, investigation.grounds
    brief.proposed, brief.by_rules = investigation.proposed, investigation.by_rules
    brief.sections = investigation.assessment.sections()
    brief.comment = turn.answer.comment
    return brief


def _basis(queue: Queue, alert: Alert, shared: tuple[object, ...]) -> str:
    return hashlib.sha256(repr((queue.records[alert.key].basis, alert.score, shared)).encode()).hexdigest()[:16]
