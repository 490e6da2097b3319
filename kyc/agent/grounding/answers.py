"""The answer to a turn, from what a model replied."""

from kyc.agent.conversation import Answer
from kyc.agent.grounding.pool import Pool
from kyc.agent.grounding.replies import Grounded, ground, in_words
from kyc.agent.inquiry import Inquiry
from kyc.text import count, listing
from kyc.tools.core.statements import Statement, one_line, result_of

CHOSE_NOTHING = "The model pointed at nothing in its results. These are they, and they may not answer the question."


class Reply:
    def __init__(self, text: str, inquiry: Inquiry) -> None:
        self._inquiry = inquiry
        self._pool = Pool(inquiry.conversation.evidence, inquiry.turn.evidence)
        self.grounded: Grounded = ground(text, inquiry.turn.question, self._pool)
        if self.grounded.has_prose:
            inquiry.withhold(text, self.grounded.dropped + self.grounded.dropped_comments)

    @property
    def is_idle(self) -> bool:
        """It searched for nothing, and neither pointed at an earlier statement nor declined."""
        grounded = self.grounded
        return not (self._inquiry.turn.evidence or grounded.is_cited or grounded.cannot or grounded.unclear)

    def answer(self) -> Answer:
        grounded, inquiry = self.grounded, self._inquiry
        evidence = inquiry.turn.evidence
        if evidence and not any(item.ok for item in evidence):  # an earlier "nothing found" must not stand for it
            return Answer(prose=inquiry.headlines())
        alarms = self._alarms()
        statements = [*grounded.statements, *(alarm for alarm in alarms if alarm not in grounded.statements)]
        answer = Answer(
            prose=in_words(statements, self._pool),
            notices=self._notices(),
            comment=" ".join(grounded.comments),
            cited=[statement.number for statement in statements],
        )
        if refusal := self._refusal():
            answer.prose = f"{refusal}\n{answer.prose}".strip()
            answer.declined = not any(item.ok and item.name.endswith("_memory") for item in evidence)
        elif evidence and not grounded.statements:
            answer.prose, answer.cited = inquiry.headlines(), None
            if len(alarms) < len(evidence):
                answer.notices = [CHOSE_NOTHING]
        return answer

    def _alarms(self) -> list[Statement]:
        statements = []
        for item in self._inquiry.turn.evidence:
            result = result_of(item)
            texts = [one_line(text) for text in result.alarms()] if result else []
            statements += [statement for statement in self._pool.of_item(item.number) if statement.text in texts]
        return statements

    def _refusal(self) -> str:
        grounded = self.grounded
        if grounded.unclear:
            words = listing(filter(None, grounded.unclear), last="or") or "that"
            return f"I'm not sure what you mean by {words}. Say more, or give an id."
        if grounded.cannot and not grounded.statements:
            words = listing(filter(None, grounded.cannot), last="or") or "it"
            return f"I can't answer that: the model found no way to get {words} from this data."
        return ""

    def _notices(self) -> list[str]:
        grounded = self.grounded
        notices = []
        if grounded.cannot and grounded.statements:
            words = listing(filter(None, grounded.cannot), last="or") or "part of the question"
            notices.append(f"Not answered: the model found no way to get {words} from this data.")
        if grounded.dropped:
            sentences = count(len(grounded.dropped), "sentence")
            notices.append(f"Withheld: {sentences} of the model's, with something that no result supports.")
        if grounded.surplus:
            notices.append(f"Left out for length: {count(grounded.surplus, 'statement')}. /evidence has them.")
        return notices
