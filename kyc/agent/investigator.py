"""A turn from start to end: recorded, answered, flagged by code, and audited however it ends."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from kyc import prompts
from kyc.agent import playbook
from kyc.agent.audit import audited
from kyc.agent.check.verdict import EvidenceCheck
from kyc.agent.choice import Choice, choose_model
from kyc.agent.conversation import Answer, Conversation, Evidence, Turn
from kyc.agent.inquiry import Inquiry, Screen
from kyc.agent.reading.reader import Reader
from kyc.agent.reading.references import ORDINALS, find_reference
from kyc.errors import KycError, Refused, first_line
from kyc.tools.core.context import Context
from kyc.tools.core.definition import AnyTool

MAX_QUESTION_CHARACTERS = 20_000
MEMORY_EVIDENCE = 5


class Investigator:
    def __init__(self, context: Context, conversation: Conversation, screen: Screen) -> None:
        self.context = context
        self.conversation = conversation
        self.choice: Choice | None = None
        self._screen = screen
        self._check = EvidenceCheck(context.graph)
        self._reader: Reader | None = None
        context.chat_model = lambda: self.choose().completer(context.settings)
        context.evidence_for = self._evidence_for

    def choose(self, before_demo: bool = False) -> Choice:
        """Settle the model, and say so. A hosted default is weighed anew each time, as real data may have come."""
        if self.choice is None or (self.choice.kind == "openai" and not self.context.settings.model):
            last, self.choice = self.choice, choose_model(self.context, before_demo)
            if self.choice != last:
                self._reader = None
                self.context.progress.say(self.choice.describe(self.context.settings))
        return self.choice

    def ask(self, question: str) -> Turn:
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise Refused(f"The question is longer than the limit of {MAX_QUESTION_CHARACTERS:,} characters.")
        return self._take_turn(question, self._answer)

    def command(self, line: str, tool: AnyTool, arguments: dict[str, Any]) -> Turn:
        """A slash command: no model, but the result joins the conversation."""

        def run(inquiry: Inquiry) -> str:
            inquiry.run(tool, arguments)
            return inquiry.own_words(inquiry.headlines())

        return self._take_turn(line, run)

    def act(self, line: str, work: Callable[[Inquiry], str]) -> Turn:
        """A command that is no tool. What it says is code's own."""
        return self._take_turn(line, lambda inquiry: inquiry.own_words(work(inquiry)))

    def investigate(self, inquiry: Inquiry, subject: str) -> str:
        def follow_further(leads: str) -> None:
            if self.choose().kind != "builtin":
                self._answer(inquiry, leads)

        return playbook.investigate(inquiry, subject, follow_further)

    def pointed_at(self, words: str) -> str:
        """The id behind "first" or "her" in a command; anything else stays as typed."""
        phrase = f"the {words.lower()}" if words.lower() in (*ORDINALS, "top", "last") else words.lower()
        reference = find_reference(phrase, self.conversation.turns[:-1], ("Customer", "Account"), needed=True)
        if not reference or reference.span != (0, len(phrase)):
            return words
        if len(reference.subjects) != 1:
            raise Refused("Which customer do you mean? Give an id, or a name in quotation marks.")
        return reference.subjects[0].id

    def _evidence_for(self, text: str, ids: Sequence[str]) -> list[dict[str, Any]]:
        """The items that the text cites, or else the latest that hold what it is about."""
        found = [item for item in self.conversation.evidence if item.ok and not item.name.endswith("_memory")]
        cited = [item for item in found if f"[{item.number}]" in text]
        about = [item for item in found if {subject.id for subject in item.subjects} & set(ids)]
        return [item.model_dump(mode="json") for item in cited or about[-MEMORY_EVIDENCE:]]

    def _answer(self, inquiry: Inquiry, leads: str | None = None) -> str:
        from kyc.agent import loop  # the Agents SDK takes two seconds to import

        choice = self.choose()
        self._reader = self._reader or Reader(self.context, needs_embedding=choice.kind == "builtin")
        return loop.answer(inquiry, choice, self._reader, leads)

    def _take_turn(self, question: str, work: Callable[[Inquiry], str]) -> Turn:
        turn = self.conversation.begin(question)
        inquiry = Inquiry(self.context, self.conversation, self._screen, self._check)
        answer = Answer(prose="", notices=["Cancelled."], failed=True)
        with audited(self.context, "turn") as entry:
            try:
                answer = _flagged(inquiry, work(inquiry))
            except Exception as error:
                if self.context.settings.debug and not isinstance(error, KycError):
                    raise
                line = str(error) if isinstance(error, KycError) else f"This turn broke: {first_line(repr(error))}."
                inquiry.notices.append(
                    line + ("" if turn.evidence or question.startswith("/") else " Nothing was searched.")
                )
                inquiry.refusal = None if inquiry.refusal == line else inquiry.refusal
                answer = _flagged(inquiry, inquiry.own_words(inquiry.headlines()))
                answer.failed |= not isinstance(error, Refused)
            finally:
                entry.update(
                    conversation=self.conversation.id,
                    turn=len(self.conversation.turns),
                    question=question,
                    model=None if question.startswith("/") else str(self.choice),
                    prompt_version=prompts.version(),
                    tool_calls=turn.evidence,
                    answer=answer.text,
                    rejected=inquiry.rejected,
                )
                answer.withheld = len(inquiry.rejected)
                self.conversation.end(answer)
        if inquiry.gathered_into:
            self.context.progress.say(f"Gathered into {inquiry.gathered_into}.")
        return turn


def _flagged(inquiry: Inquiry, prose: str) -> Answer:
    """The prose with its citations, and with what code knows about the results whatever the prose says."""
    evidence = inquiry.turn.evidence
    if (evidence or inquiry.refusal) and not any(item.ok for item in evidence):
        prose = inquiry.own_words(inquiry.headlines())  # there is nothing to word, and "all clear" must not stand
    own = inquiry.is_own(prose)
    notices = [caveat for item in evidence if item.ok or not own for caveat in item.caveats]
    notices += [inquiry.refusal] if inquiry.refusal and inquiry.refusal != prose else []
    if not own and not evidence:
        notices.append("No search was run for this answer.")
        cited = [item for item in inquiry.conversation.evidence if f"[{item.number}]" in prose]
        notices += [caveat for item in cited or _last_results(inquiry) for caveat in item.caveats]
    if not own and not re.search(r"\[\d+\]", prose):
        prose = f"{prose.strip()} {''.join(f'[{item.number}]' for item in evidence if item.ok)}"
    # A failure that the model then got past still shows above, but doesn't fail the turn.
    failed = bool(evidence) and evidence[-1].status == "failed"
    notices = list(dict.fromkeys([*notices, *inquiry.notices]))
    return Answer(prose=prose.strip(), notices=notices, failed=failed, awaiting=inquiry.awaiting)


def _last_results(inquiry: Inquiry) -> list[Evidence]:
    return next((turn.evidence for turn in reversed(inquiry.earlier) if turn.evidence), [])
