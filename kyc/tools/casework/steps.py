"""What a person does with cases. No tool offers these steps to a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from kyc.domain.cases import SUBJECTS, Case, Outcome, Status, has_second_opinion, new_step, sanctions_on
from kyc.errors import KycError
from kyc.graph import cases
from kyc.graph.entities import find_entity, parties
from kyc.graph.lists import loaded_lists
from kyc.graph.partial import watching_loads
from kyc.graph.state import read_state
from kyc.schemas import Block, Table
from kyc.text import count
from kyc.tools.case_map import CaseArguments, get_case
from kyc.tools.casework.facts import facts_around
from kyc.tools.core.supplies import Caller
from kyc.tools.queue.gathering import gather
from kyc.tools.screening.hits import Screener
from kyc.tools.work_up import work_up
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.kept import Kept


@dataclass
class Reply:
    answer: str = ""
    cases: list[Case] = field(default_factory=list)
    view: list[Block] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Casework:
    """One person's steps. Each is an action of its own. A case left unnamed is the one being worked on."""

    def __init__(self, workspace: Workspace, actor: Actor) -> None:
        self._workspace = workspace
        self._graph = workspace.graph
        self._actor = actor

    def list(self) -> Reply:
        with self._action(Right.READ, "list") as reply:
            reply.cases = cases.all_cases(self._graph)
            rows = []
            for case in reply.cases:
                last = case.steps[-1]
                rows.append((case.id, case.about, case.standing, last.by, last.time[:10]))
            reply.view = [Table(("Case", "Subject", "Status", "By", "On"), rows)]
            reply.answer = f"The graph holds {count(len(rows), 'case')}."
        return reply

    def show(self, named: str | None) -> Reply:
        with self._action(Right.READ, "show", named) as reply:
            shown = get_case.function(CaseArguments(case_id=named), self._graph, self._workspace.active_case)
            reply.cases = [shown.case]
            reply.view = shown.view()
            reply.answer = shown.headline()
        return reply

    def open(self, named: str, reason: str) -> Reply:
        """Open a case on a customer or an account, join the one that is open on them, or reopen one by its id."""
        with self._action(Right.DECIDE, "open", named, reason) as reply:
            if cases.is_case_id(named):
                case = cases.find_case(self._graph, named)
                if case.status != "open":
                    case = self._add_step(case, "open", reason)
            else:
                case = self._join_or_create(named, reason)
            self._workspace.active_case.enter(case.id)
            reply.cases = [case]
            reply.answer = f"{case.sentence()} Results here are gathered into it until you close or leave it."
        return reply

    def review(self, named: str | None, reason: str) -> Reply:
        named = named or self._workspace.active_case.id()
        with self._action(Right.DECIDE, "review", named, reason) as reply:
            case = self._add_step(cases.find_case(self._graph, named), "pending review", reason)
            reply.cases = [case]
            reply.answer = case.sentence()
        return reply

    def close(self, named: str | None, outcome: Outcome, reason: str) -> Reply:
        named = named or self._workspace.active_case.id()
        with self._action(Right.DECIDE, "close", named, outcome, reason) as reply:
            case = cases.find_case(self._graph, named)
            if read_state(self._graph).four_eyes and not has_second_opinion(case, self._actor.user, outcome):
                case = self._add_step(case, "pending review", reason, outcome)
                reply.answer = f"{case.sentence()} Four eyes is on, so someone else must close it as {outcome}."
            else:
                case = self._add_step(case, "closed", reason, outcome)
                self._after_closing(case)
                reply.answer = case.sentence()
            reply.cases = [case]
        return reply

    def leave(self) -> Reply:
        """It needs no graph, so it starts no server."""
        answer = "Results are no longer gathered into a case. /case open takes it up again."
        with self._workspace.perform(self._actor, Action("case", Right.DECIDE, {"question": "leave"}, True)) as record:
            self._workspace.active_case.leave()
            record.update(answer=answer)
        return Reply(answer)

    @contextmanager
    def _action(self, right: Right, *words: str | None) -> Iterator[Reply]:
        question = " ".join(word for word in words if word)
        action = Action("case", right, {"question": question}, writes=right is Right.DECIDE)
        reply = Reply()
        with self._workspace.perform(self._actor, action) as record:
            with watching_loads(self._graph) as watch:
                yield reply
            reply.warnings = watch.gaps
            record.update(answer=reply.answer, warnings=reply.warnings)

    def _after_closing(self, case: Case) -> None:
        """The alert is closed now, since only now is it known what the decision covers."""
        workspace = self._workspace
        if workspace.active_case.id() == case.id:
            workspace.active_case.leave()
        try:
            gather(self._graph, workspace.thresholds, Kept(self._graph, workspace.folder), workspace.progress)
        except KycError as error:
            workspace.progress.say(f"The case's alert will be closed when the queue is next listed. {error}")

    def _join_or_create(self, named: str, reason: str) -> Case:
        subject = find_entity(self._graph, named, SUBJECTS).key
        live = cases.live_case_on(self._graph, subject)
        return live or cases.create_case(self._graph, subject, new_step(self._actor.user, "open", reason))

    def _add_step(self, case: Case, status: Status, reason: str, outcome: Outcome | None = None) -> Case:
        step = new_step(self._actor.user, status, reason, outcome)
        party = None
        hits = []
        if case.subject.label == "Customer":
            party = parties(self._graph, [case.subject.id]).get(case.subject.id)
        if loaded_lists(self._graph) and case.subject.label in ("Customer", "Account"):
            screener = Screener(self._graph)
            own = screener.customers([case.subject.id]) if party else []
            hits = [found.hit for found in [*own, *screener.counterparties_of(case.subject).hits]]
        sanctions = sanctions_on(party, [hit.fingerprint for hit in hits if hit.status == "confirmed"])
        facts = self._facts_to_keep(case) if status == "closed" else None
        return cases.add_step(self._graph, case.id, step, [hit.fingerprint for hit in hits], sanctions, facts)

    def _facts_to_keep(self, case: Case) -> str | None:
        """A search that fails must not stand in the way of a decision."""
        try:
            work = work_up.run(self._workspace, Caller(self._actor), {"entity_id": str(case.subject.key)})
            return facts_around(self._graph, work).packed()
        except KycError as error:
            self._workspace.progress.say(f"The evidence as it stands now could not be kept with the case. {error}")
            return None
