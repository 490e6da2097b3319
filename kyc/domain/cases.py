"""A case's life. Each step is a named person's, with a reason."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field

from kyc.domain.parties import Party
from kyc.errors import Refused, UsageError
from kyc.schemas import Subject
from kyc.text import fold, listing

Status = Literal["open", "pending review", "closed"]
Outcome = Literal["false positive", "explained", "keep monitoring", "escalate", "SAR recommended"]
SUBJECTS = ("Customer", "Account")
MAX_REASON_CHARACTERS = 2000

_SPELLINGS: dict[str, Outcome] = {fold(outcome): outcome for outcome in get_args(Outcome)}
_SPELLINGS["sar"] = "SAR recommended"


class Step(BaseModel):
    status: Status
    outcome: Outcome | None = None
    by: str
    time: str
    reason: str

    def __str__(self) -> str:
        standing = f"{self.status} as {self.outcome}" if self.outcome else self.status
        return f"{self.time[:10]} {standing}, by {self.by}: {self.reason}"


class Case(BaseModel):
    id: str
    subject: Subject
    status: Status
    outcome: Outcome | None
    steps: list[Step]
    new_activity: bool  # since the last step
    settled_hits: list[str]  # fingerprints of the screening hits that were known at the last step
    settled_sanctions: list[str] = []  # as `sanctions_on` gave them at the last step
    is_in_queue: bool = Field(False, exclude=True)  # the subject's alert has taken the last step into account

    @property
    def standing(self) -> str:
        return f"closed as {self.outcome}" if self.outcome else self.status

    @property
    def about(self) -> str:
        """An account is called one, since a customer may have the same id."""
        return f"account {self.subject.title}" if self.subject.label == "Account" else self.subject.title

    def sentence(self) -> str:
        return f"{self.id}, on {self.about}, is {self.standing}."

    def quiets(self, hit_fingerprints: Iterable[str], sanctions: Iterable[str]) -> bool:
        """Whether it is closed, and its subject has had no new payment, screening hit or sanction since."""
        if self.status != "closed" or self.new_activity:
            return False
        return set(hit_fingerprints) <= set(self.settled_hits) and set(sanctions) <= set(self.settled_sanctions)


def sanctions_on(party: Party | None, confirmed_hits: Iterable[str]) -> list[str]:
    """Each ground on which the party is known to be sanctioned: a confirmed hit's fingerprint, or the bank's flag."""
    sanctions = list(confirmed_hits)
    if party and party.sanctioned:
        sanctions.append("flag")
    return sanctions


def new_step(by: str, status: Status, reason: str, outcome: Outcome | None = None) -> Step:
    if not reason.strip():
        raise UsageError("Each step of a case needs a reason.")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return Step(status=status, outcome=outcome, by=by, time=now, reason=reason[:MAX_REASON_CHARACTERS])


def check_move(case_id: str, now: Status, step: Step) -> None:
    """A step must change the status or propose an outcome, and a closed case can only be reopened."""
    if (now == step.status and not step.outcome) or (now == "closed" and step.status != "open"):
        raise Refused(f"{case_id} is {now} already.")


def is_same_person(one: str, other: str | None) -> bool:
    return one.strip().casefold() == (other or "").strip().casefold()


def has_second_opinion(case: Case, by: str, outcome: Outcome) -> bool:
    """Whether someone else sent it for review, with this outcome or with none."""
    last = case.steps[-1]
    return last.status == "pending review" and last.outcome in (None, outcome) and not is_same_person(by, last.by)


def split_outcome(words: list[str]) -> tuple[Outcome, list[str]]:
    """The outcome with which the words begin, however it is spelled, and the rest."""
    for size in (2, 1):
        opening = fold(" ".join(words[:size]))
        if opening in _SPELLINGS:
            return _SPELLINGS[opening], words[size:]
    raise UsageError(f"Closing needs an outcome: {listing(get_args(Outcome), last='or')}.")
