"""One version of the queue's order: what it was trained on, how it did out of sample, and whether it is in use."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic import BaseModel

from kyc.domain.cases import Outcome
from kyc.domain.parties import Party
from kyc.domain.triage.alerts import Chance
from kyc.schemas import Key
from kyc.text import count

FEWEST_DECISIONS = 100
FEWEST_OF_EACH = 15
# "keep monitoring" says neither.
IS_SUSPICIOUS: dict[Outcome, bool] = {
    "false positive": False,
    "explained": False,
    "escalate": True,
    "SAR recommended": True,
}


class Decision(NamedTuple):
    time: str  # empty if it is not known
    subject: Key
    outcome: Outcome


def latest_outcomes(decisions: Iterable[Decision]) -> dict[str, Outcome]:
    """By "Label:id". Of two at one time, the graver stands."""
    in_order = sorted(decisions, key=lambda one: (one.time, IS_SUSPICIOUS.get(one.outcome, 0.5)))
    return {str(decision.subject): decision.outcome for decision in in_order}


def verdicts(decisions: Iterable[Decision]) -> dict[str, bool]:
    outcomes = latest_outcomes(decisions)
    return {subject: IS_SUSPICIOUS[outcome] for subject, outcome in outcomes.items() if outcome in IS_SUSPICIOUS}


class Order(BaseModel):
    version: int = 0
    trained_at: str = ""
    trained_by: str = ""
    decisions: int
    suspicious: int
    precision: float | None = None  # average precision, on decisions that were held out
    rules_precision: float | None = None
    is_used: bool = False
    digest: str = ""  # SHA-256 of the stored model

    @classmethod
    def of(cls, decided: Mapping[str, bool]) -> "Order":
        return cls(decisions=len(decided), suspicious=sum(decided.values()))

    @property
    def has_enough(self) -> bool:
        rarer = min(self.suspicious, self.decisions - self.suspicious)
        return self.decisions >= FEWEST_DECISIONS and rarer >= FEWEST_OF_EACH

    def sentence(self) -> str:
        basis = f"{count(self.decisions, 'decision')}, {self.suspicious:,} of them suspicious"
        if self.precision is None:
            need = f"{FEWEST_DECISIONS} decisions, with {FEWEST_OF_EACH} of each kind"
            return f"The queue keeps the rules' order: it has {basis}, and learning takes {need}."
        tested = (
            f"out of sample its average precision is {self.precision:.2f}, and the rules' {self.rules_precision:.2f}"
        )
        if not self.is_used:
            return f"The queue keeps the rules' order. A model of {basis}, is not clearly better: {tested}."
        return f"The queue is in learned order, version {self.version}, from {basis}: {tested}."


class Chances(BaseModel):
    of: dict[str, Chance] = {}  # by "Label:id"
    raised: list[tuple[Key, Party | None]] = []  # those whom no rule raises
