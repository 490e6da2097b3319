"""A model's proposal on a case: one of the outcomes, and the statements that it points at as its reasons."""

import re
from typing import NamedTuple

from pydantic import BaseModel

from kyc.agent.grounding.pool import Pool
from kyc.agent.grounding.replies import ground
from kyc.agent.inquiry import Inquiry
from kyc.domain.cases import Outcome

MOST_REASONS = 8
OUTCOMES: dict[str, Outcome | None] = {
    "escalate": "escalate",
    "explained": "explained",
    "false positive": "false positive",
    "none": None,
}
_OUTCOME = re.compile(rf"(?im)^\W*outcome\W+({'|'.join(OUTCOMES)})\W*$")


class Ground(BaseModel):
    text: str
    cites: str | None = None  # the number of a result or of a statement

    def __str__(self) -> str:
        return f"{self.text} [{self.cites}]" if self.cites else self.text


class Opinion(NamedTuple):
    outcome: Outcome | None
    grounds: list[Ground]
    comment: str

    @property
    def closes(self) -> bool:
        return self.outcome not in ("escalate", None)


def read_opinion(reply: str, inquiry: Inquiry) -> Opinion | None:
    """None unless it names one outcome, and points at some statement by its number."""
    named = {found.lower() for found in _OUTCOME.findall(reply)}
    grounded = ground(_OUTCOME.sub("", reply), "", Pool(inquiry.turn.evidence, inquiry.turn.evidence))
    if grounded.has_prose:
        inquiry.withhold(reply, grounded.dropped + grounded.dropped_comments)
    if len(named) != 1 or not grounded.is_cited:
        inquiry.notices.append("The model gave no outcome with reasons, so the proposal is the rules'.")
        return None
    grounds = [Ground(text=one.text, cites=one.number) for one in grounded.statements[:MOST_REASONS]]
    return Opinion(OUTCOMES[named.pop()], grounds, " ".join(grounded.comments))
