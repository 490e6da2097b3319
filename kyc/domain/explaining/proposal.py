"""From what speaks for and against an alert to a proposed outcome. Nothing here closes anything."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from kyc.domain.cases import Outcome

# A bar is for a person to clear, and a gap is a check that didn't run. Either rules out proposing to close.
Side = Literal["concern", "innocent", "bar", "gap"]
GRAVE, SERIOUS, SLIGHT = 3, 2, 1
NO_PROPOSAL = "none; it needs a person"


class Reason(BaseModel):
    side: Side
    points: int = 0
    text: str


def may_close(reasons: Sequence[Reason]) -> bool:
    return not any(reason.side in ("bar", "gap") for reason in reasons)


def propose(reasons: Sequence[Reason], explanation: Outcome | None) -> Outcome | None:
    """`explanation` is the outcome that the payments allow, if they are accounted for."""
    concerns = [reason.points for reason in reasons if reason.side in ("concern", "bar")]
    balance = sum(concerns) - sum(reason.points for reason in reasons if reason.side == "innocent")
    if max(concerns, default=0) >= GRAVE:
        return "escalate"
    if explanation and max(concerns, default=0) < SERIOUS:
        return explanation if may_close(reasons) else None
    if balance >= GRAVE:
        return "escalate"
    if balance < 0 and not concerns and may_close(reasons):
        return "false positive"
    return None
