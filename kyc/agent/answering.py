"""Who answers a question. A strong model plans; else the reader does, and a small model settles its doubts."""

from typing import TYPE_CHECKING

from kyc.agent import by_reading
from kyc.agent.casework.investigation import Findings
from kyc.agent.choice import Choice
from kyc.agent.conversation import Answer
from kyc.agent.grounding.answers import Reply
from kyc.agent.inquiry import Inquiry
from kyc.agent.providers.small import SmallModel
from kyc.agent.reading.reader import Reader
from kyc.models.ollama import ModelCard, Ollama
from kyc.schemas import Subject

if TYPE_CHECKING:
    from kyc.agent.loop import Loop

READ_INSTEAD = "The model searched for nothing, so the question was read without it."


class Answering:
    def __init__(self, inquiry: Inquiry, choice: Choice, reader: Reader) -> None:
        self._inquiry = inquiry
        self._choice = choice
        self._reader = reader
        self._ollama = Ollama(inquiry.workspace.settings)
        self._card = self._ollama.card(choice.name) if choice.kind == "ollama" else None

    def answer(self) -> Answer:
        if loop := self._loop():
            return self._grounded(Reply(loop.reply(), self._inquiry))
        plan = self._reader.plan(self._inquiry.turn.question, self._inquiry.earlier)
        if self._card:
            plan = SmallModel(self._inquiry, self._ollama, self._card).settle(plan)
        return Answer(prose=by_reading.follow(plan, self._inquiry, self._reader, has_model=bool(self._card)))

    def consult(self, subject: Subject, findings: Findings) -> str | None:
        """A strong model's reading of a case, if there is one."""
        loop = self._loop()
        if not loop:
            return None
        from kyc.agent.casework.team import Team

        team = Team(loop, subject, findings)
        return (
            team.specialists() if self._inquiry.workspace.settings.investigator == "specialists" else team.one_agent()
        )

    def _grounded(self, reply: Reply) -> Answer:
        """A model that answers from its own head is passed over wherever the reader can do better."""
        if not reply.is_idle:
            return reply.answer()
        inquiry = self._inquiry
        plan = self._reader.plan(inquiry.turn.question, inquiry.earlier)
        if plan.reply and (reply.grounded.statements or reply.grounded.comments):
            return reply.answer()
        if not plan.reply:
            inquiry.notices.append(READ_INSTEAD)
        return Answer(prose=by_reading.follow(plan, inquiry, self._reader, has_model=True))

    def _loop(self) -> "Loop | None":
        model: str | ModelCard
        if self._choice.kind == "openai":
            model = self._choice.name
        elif self._card and self._card.can_plan:
            model = self._card
        else:
            return None
        from kyc.agent.loop import Loop  # the Agents SDK takes two seconds to import

        return Loop(self._inquiry, model, self._reader.tools)
