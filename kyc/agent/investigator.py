"""A turn from start to end: recorded, answered, flagged by code, and audited however it ends."""

from collections.abc import Callable
from typing import Any

from kyc import prompts
from kyc.agent.answering import Answering
from kyc.agent.casework.investigation import Findings, Investigation, investigate
from kyc.agent.choice import Choice, choose_model
from kyc.agent.conversation import Answer, Conversation, Turn
from kyc.agent.grounding.arguments import strings_in
from kyc.agent.inquiry import Inquiry, Screen
from kyc.agent.reading.reader import Reader
from kyc.agent.reading.references import ORDINALS, find_reference
from kyc.domain.cases import SUBJECTS
from kyc.errors import KycError, Refused
from kyc.graph.entities import arguments_for
from kyc.graph.state import read_state
from kyc.models import ChatModel
from kyc.models.ollama import Ollama
from kyc.schemas import Subject
from kyc.tools import offered_tools
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.supplies import Caller, Earlier
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right

MAX_QUESTION_CHARACTERS = 20_000


class Investigator:
    def __init__(self, workspace: Workspace, actor: Actor, conversation: Conversation, screen: Screen) -> None:
        self.conversation = conversation
        self.choice: Choice | None = None
        self._workspace = workspace
        self._actor = actor
        self._screen = screen
        self._told = ""  # where data goes, as the analyst was last told
        self._reader: Reader | None = None

    def choose(self, before_demo: bool = False) -> Choice:
        """Settle the model, and say where data goes whenever that has changed.

        A default is weighed anew each time that data would leave for it: real data may have come since.
        """
        settings = self._workspace.settings
        is_settled = self.choice and (settings.model or not self.choice.is_hosted(settings))
        if not (self.choice and is_settled):
            self.choice = choose_model(settings, self._workspace.graph, before_demo)
        described = self.choice.describe(settings)
        if described != self._told:
            self._told = described
            self._workspace.progress.say(described)
        return self.choice

    def ask(self, question: str) -> Turn:
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise Refused(f"The question is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters.")
        return self._take_turn(question, lambda inquiry: self._answering(inquiry).answer())

    def command(self, line: str, tool: AnyTool, arguments: dict[str, Any]) -> Turn:
        """A slash command: no model, but the result joins the conversation."""

        def run(inquiry: Inquiry) -> str:
            inquiry.run(tool, arguments)
            return inquiry.headlines()

        return self.act(line, run)

    def act(self, line: str, work: Callable[[Inquiry], str | Answer]) -> Turn:
        """A command that is no tool. What it says is code's own."""

        def answer(inquiry: Inquiry) -> Answer:
            said = work(inquiry)
            return said if isinstance(said, Answer) else Answer(prose=said)

        return self._take_turn(line, answer)

    def investigate(self, inquiry: Inquiry, subject: str) -> Answer:
        return _answer_of(inquiry, self._investigation(inquiry, subject))

    def investigate_alone(self, subject: str) -> tuple[Turn, Investigation | None]:
        """As a turn of its own, for a caller that wants the investigation and not its text."""
        investigation = None

        def work(inquiry: Inquiry) -> Answer:
            nonlocal investigation
            investigation = self._investigation(inquiry, subject)
            return _answer_of(inquiry, investigation)

        return self._take_turn(f"/investigate {subject}", work), investigation

    def method(self) -> str:
        """How a case would be investigated now, in words."""
        settings = self._workspace.settings
        if settings.investigator != "playbooks":
            choice = self.choose()
            if choice.kind == "openai" or (choice.kind == "ollama" and Ollama(settings).card(choice.name).can_plan):
                return f"{'one agent' if settings.investigator == 'agent' else 'specialists'} on {choice}"
        return "the playbooks"

    def _investigation(self, inquiry: Inquiry, subject: str) -> Investigation | None:
        def consult(about: Subject, findings: Findings) -> str | None:
            if self._workspace.settings.investigator == "playbooks" or self.choose().kind == "builtin":
                return None
            return self._answering(inquiry).consult(about, findings)

        return investigate(inquiry, subject, consult)

    def pointed_at(self, words: str) -> str:
        """The id behind "first" or "her" in a command; anything else stays as typed."""
        phrase = f"the {words.lower()}" if words.lower() in (*ORDINALS, "top", "last") else words.lower()
        earlier = self.conversation.turns[:-1]
        # After a result about an account, "this" is the account, though the result names its holder too.
        subjects = [subject for turn in earlier[-1:] for item in turn.evidence for subject in item.subjects]
        labels = SUBJECTS[::-1] if subjects and subjects[0].label == "Account" else SUBJECTS
        reference = find_reference(phrase, earlier, labels, needed=True)
        if not reference or reference.span != (0, len(phrase)):
            return words
        if len(reference.subjects) != 1:
            raise Refused("Which customer do you mean? Give an id, or a name in quotation marks.")
        return arguments_for(self._workspace.graph, reference.subjects, SUBJECTS)[0]

    def _chat_model(self) -> ChatModel | None:
        return self.choose().chat_model(self._workspace.settings)

    def _answering(self, inquiry: Inquiry) -> Answering:
        choice = self.choose()
        if self._reader is None:
            self._reader = Reader(offered_tools(self._actor), self._workspace)
        return Answering(inquiry, choice, self._reader)

    def _take_turn(self, question: str, work: Callable[[Inquiry], Answer]) -> Turn:
        with self._workspace.perform(self._actor, Action("turn", Right.READ)) as record:
            record.update(conversation=self.conversation.id, turn=len(self.conversation.turns) + 1, question=question)
            turn = self.conversation.begin(question)
            caller = Caller(record.actor, Earlier(self.conversation.evidence), self._chat_model)
            inquiry = Inquiry(self._workspace, caller, self.conversation, self._screen)
            answer = Answer(prose="", notices=["Cancelled."], failed=True)
            try:
                answer = self._work_out(inquiry, work)
            finally:
                record.update(
                    model=str(self.choice) if inquiry.used_a_model or not question.startswith("/") else None,
                    prompt_version=prompts.version(),
                    tool_calls=turn.evidence,
                    answer=answer.text,
                    comment=answer.comment,
                    rejected=inquiry.rejected,
                )
                turn.tokens = record.tally.tokens.total()
                answer.withheld = sum(1 for text in inquiry.rejected if text["unsupported"])
                self.conversation.end(answer)
            if answer.failed:
                record.update(status="failed")
        if inquiry.gathered_into:
            self._workspace.progress.say(f"Gathered into {inquiry.gathered_into}.")
        return turn

    def _work_out(self, inquiry: Inquiry, work: Callable[[Inquiry], Answer]) -> Answer:
        try:
            answer = work(inquiry)
            if not inquiry.turn.evidence:  # a tool's result says this itself; a summary or a question back doesn't
                inquiry.notices += read_state(self._workspace.graph).gaps
            return _flagged(inquiry, answer)
        except Exception as error:
            if self._workspace.settings.debug and not isinstance(error, KycError):
                raise
            return _after_error(inquiry, error, self._workspace.faults.explain(error, "This turn"))


def _answer_of(inquiry: Inquiry, investigation: Investigation | None) -> Answer:
    if not investigation:
        return Answer(prose=inquiry.headlines())
    return Answer(prose=investigation.text(), comment=investigation.opinion.comment if investigation.opinion else "")


def _after_error(inquiry: Inquiry, error: Exception, explanation: str) -> Answer:
    """The results so far, in their own words, and what went wrong."""
    if inquiry.refusal == explanation:
        inquiry.refusal = None
    if inquiry.turn.evidence or inquiry.turn.question.startswith("/"):
        inquiry.notices.append(explanation)
    else:
        inquiry.notices.append(f"{explanation} Nothing was searched.")
    answer = _flagged(inquiry, Answer(prose=inquiry.headlines()))
    if not isinstance(error, Refused):
        answer.failed = True
    return answer


def _flagged(inquiry: Inquiry, answer: Answer) -> Answer:
    """The answer with what code knows about its results, whichever statements were chosen."""
    evidence = inquiry.turn.evidence
    notices = _caveats(inquiry, answer) + answer.notices + inquiry.notices
    answer.notices = list(dict.fromkeys(notices))
    answer.prose = answer.prose.strip()
    # A failure that the model then got past still shows among the notices, but doesn't fail the turn.
    answer.failed = bool(evidence) and evidence[-1].status == "failed"
    answer.awaiting = inquiry.awaiting
    return answer


def _was_put_right(item: Evidence, this_turn: list[Evidence], cited: set[str]) -> bool:
    """A call that was asked "Do you mean…?", and was then made again about someone whom that question named."""
    if item.status != "refused":
        return False
    for later in this_turn:
        is_a_retry = later.number > item.number and later.name == item.name and str(later.number) in cited
        if is_a_retry and any(f"({value})" in item.headline for value in strings_in(later.arguments)):
            return True
    return False


def _caveats(inquiry: Inquiry, answer: Answer) -> list[str]:
    cited = {number.partition(".")[0] for number in answer.cited or []}
    caveats = []
    for item in inquiry.conversation.evidence:
        is_fresh = any(item is own for own in inquiry.turn.evidence)
        is_named = not item.ok and answer.cited is None  # among the headlines
        if _was_put_right(item, inquiry.turn.evidence, cited):
            continue
        if str(item.number) in cited or (is_fresh and not is_named):
            caveats += [line for line in item.caveats if line not in answer.prose]
    if inquiry.refusal:
        caveats.append(inquiry.refusal)
    if answer.cited and not inquiry.turn.evidence:
        caveats.append("No new search was run for this answer.")
    return caveats
