"""A turn from start to end: recorded, answered, flagged by code, and audited however it ends."""

import re
from collections.abc import Callable
from typing import Any

from kyc import prompts
from kyc.agent.audit import audited
from kyc.agent.check.verdict import EvidenceCheck
from kyc.agent.choice import Choice, choose_model
from kyc.agent.conversation import Answer, Conversation, Evidence, Turn
from kyc.agent.inquiry import GaveUp, Inquiry, Screen
from kyc.agent.reading.reader import Reader
from kyc.errors import KycError, Refused, first_line
from kyc.tools.core.context import Context
from kyc.tools.core.definition import AnyTool

MAX_QUESTION_CHARACTERS = 20_000


class Investigator:
    def __init__(self, context: Context, conversation: Conversation, screen: Screen) -> None:
        self.context = context
        self.conversation = conversation
        self.choice: Choice | None = None
        self._screen = screen
        self._check = EvidenceCheck(context.graph)
        self._reader: Reader | None = None
        context.chat_model = lambda: self.choose().completer(context.settings)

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

    def _answer(self, inquiry: Inquiry) -> str:
        from kyc.agent import loop  # the Agents SDK takes two seconds to import

        choice = self.choose()
        self._reader = self._reader or Reader(self.context, needs_embedding=choice.kind == "builtin")
        return loop.answer(inquiry, choice, self._reader)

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
                inquiry.notices.append(line + ("" if turn.evidence else " Nothing was searched."))
                inquiry.refusal = None if inquiry.refusal == line else inquiry.refusal
                answer = _flagged(inquiry, inquiry.own_words(inquiry.headlines()))
                answer.failed |= not isinstance(error, GaveUp)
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
                    tokens=inquiry.tokens,
                )
                self.conversation.end(answer)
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
