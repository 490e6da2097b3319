"""A small model's one job: where the reader is unsure, to choose among its readings, or none."""

import json
from contextlib import suppress

from kyc.agent.inquiry import Inquiry
from kyc.agent.reading.plans import Plan
from kyc.errors import ModelError
from kyc.models.ollama import ModelCard, Ollama
from kyc.prompts import render
from kyc.text import listing, quoted

QUESTION_CHARACTERS = 600
REPLY_TOKENS = 20


class SmallModel:
    def __init__(self, inquiry: Inquiry, ollama: Ollama, card: ModelCard) -> None:
        self._inquiry = inquiry
        self._ollama = ollama
        self._card = card

    def settle(self, plan: Plan) -> Plan:
        """The reading that it chooses, or else the reader's own question back."""
        if not plan.are_rivals or len(plan.offers) < 2:
            return plan
        try:
            chosen = self._choose(plan.offers)
            # Small models favour a place in the list. A choice counts only if it survives the reverse order.
            if not chosen or chosen is not self._choose(plan.offers[::-1]):
                return plan
        except ModelError as error:
            self._inquiry.notices.append(f"The model couldn't choose among them. {error}")
            return plan
        others = listing(quoted(offer.reading) for offer in plan.offers if offer is not chosen)
        self._inquiry.notices.append(f"The model chose this reading of the question, over {others}.")
        return chosen

    def _choose(self, offers: list[Plan]) -> Plan | None:
        by_number = {str(number): offer for number, offer in enumerate(offers, 1)}
        schema = {"type": "object", "properties": {"reading": {"enum": [*by_number, "none"]}}, "required": ["reading"]}
        asked = render(
            "choose_reading",
            earlier=[turn.question[:QUESTION_CHARACTERS] for turn in self._inquiry.earlier[-1:]],
            question=self._inquiry.turn.question[:QUESTION_CHARACTERS],
            readings=[offer.reading for offer in offers],
        )
        # The first message never changes, so that Ollama reads it only once.
        messages = [{"role": "system", "content": render("chooser")}, {"role": "user", "content": asked}]
        reply = self._ollama.chat(self._card, messages, REPLY_TOKENS, schema=schema)
        self._inquiry.spend(reply.input_tokens, reply.output_tokens)
        if reply.cut or not reply.text.strip():
            raise ModelError(f"Its reply was {'cut off' if reply.cut else 'empty'}.")
        with suppress(ValueError, KeyError, TypeError):
            return by_number[str(json.loads(reply.text)["reading"])]
        return None
