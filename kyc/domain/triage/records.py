"""An alert as a record, and the steps that people take with it."""

from datetime import UTC, date, datetime
from typing import Literal, Self

from pydantic import BaseModel

from kyc.domain.cases import MAX_REASON_CHARACTERS, Outcome, is_same_person
from kyc.domain.triage.grounds import Extent
from kyc.errors import Refused, UsageError
from kyc.schemas import Key

AlertStatus = Literal["new", "taken", "pending approval", "in a case", "closed", "withdrawn"]
UNDECIDED: tuple[AlertStatus, ...] = ("new", "taken", "pending approval")
OPEN: tuple[AlertStatus, ...] = (*UNDECIDED, "in a case")


class AlertStep(BaseModel):
    did: str
    by: str | None = None  # none for what follows from the data
    time: str
    reason: str = ""

    def __str__(self) -> str:
        by = f", by {self.by}" if self.by else ""
        reason = f": {self.reason}" if self.reason else ""
        return f"{self.time[:10]} {self.did}{by}{reason}"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class AlertRecord(Extent):
    """Each step returns a copy, so nothing changes unless the copy is stored."""

    id: str
    version: int = 0  # of the stored record that this was made from; 0 if there is none
    round: int = 1  # how often its subject has been raised
    is_past: bool = False  # an earlier round, under the id "{id}-{round}"
    label: str
    subject_id: str
    status: AlertStatus = "new"
    owner: str | None = None
    raised_on: str
    score: int = 0
    rule: str = ""
    basis: str = ""  # a digest of its grounds when they were last looked at
    outcome: Outcome | None = None  # while approval is pending, the one proposed
    decided_by: str | None = None
    closed_at: str | None = None
    case_id: str | None = None
    covers: list[str] = []  # the marks of all that was decided on, in this round and before
    proposed_cover: list[str] = []
    steps: list[AlertStep] = []

    @property
    def subject(self) -> Key:
        return Key(self.label, self.subject_id)

    @property
    def standing(self) -> str:
        if self.status == "closed":
            return f"closed as {self.outcome}"
        if self.status == "pending approval":
            return f"pending approval as {self.outcome}"
        if self.status == "in a case":
            return f"in {self.case_id}"
        return f"taken by {self.owner}" if self.status == "taken" else self.status

    def age_on(self, today: date) -> int:
        return max(0, (today - date.fromisoformat(self.raised_on)).days)

    def after(self, did: str, by: str | None, reason: str = "", **changes: object) -> Self:
        step = AlertStep(did=did, by=by, time=now(), reason=reason[:MAX_REASON_CHARACTERS])
        return self.model_copy(update={**changes, "steps": [*self.steps, step]})

    def taken(self, by: str) -> Self:
        self._require("new")
        return self.after("taken", by, status="taken", owner=by)

    def assigned(self, by: str, to: str) -> Self:
        self._require("new", "taken")
        return self.after(f"assigned to {to}", by, status="taken", owner=to)

    def released(self, by: str) -> Self:
        self._require("taken")
        self._require_no_other_owner(by)
        return self.after("released", by, status="new", owner=None)

    def proposed(self, by: str, outcome: Outcome, reason: str, marks: set[str]) -> Self:
        """`marks` are what is known now. What comes while approval is pending is not covered."""
        self._require_decidable(by, reason)
        changes = {"owner": by, "outcome": outcome, "decided_by": by, "proposed_cover": sorted(marks)}
        return self.after(f"proposed as {outcome}", by, reason, status="pending approval", **changes)

    def closed(self, by: str, outcome: Outcome, reason: str, marks: set[str]) -> Self:
        self._require_decidable(by, reason)
        decided = self.after(f"closed as {outcome}", by, reason, owner=by, outcome=outcome, decided_by=by)
        return decided.covering(marks, now())

    def approved(self, by: str, reason: str) -> Self:
        self._require("pending approval")
        if is_same_person(by, self.decided_by):
            raise Refused(f"You proposed closing {self.id}, so someone else must approve it.")
        return self.after(f"approved as {self.outcome}", by, reason).covering(set(self.proposed_cover), now())

    def rejected(self, by: str, reason: str) -> Self:
        self._require("pending approval")
        require_reason(reason)
        return self.undecided().after("sent back", by, reason, status="taken")

    def reopened(self, by: str, reason: str) -> Self:
        self._require("closed")
        require_reason(reason)
        if self.case_id:
            raise Refused(f"{self.id} was closed with its case. Reopen that: `kyc case open {self.case_id} REASON`.")
        return self.undecided().after("reopened", by, reason, status="taken", owner=by)

    def check_promotion(self, by: str) -> None:
        self._require("new", "taken")
        self._require_no_other_owner(by)

    def covering(self, marks: set[str], closed_at: str) -> Self:
        covers = sorted(marks.union(self.covers))
        changes = {"status": "closed", "closed_at": closed_at, "covers": covers, "proposed_cover": []}
        return self.model_copy(update=changes)

    def undecided(self) -> Self:
        return self.model_copy(update={"outcome": None, "decided_by": None, "closed_at": None, "proposed_cover": []})

    def _require(self, *statuses: AlertStatus) -> None:
        if self.status not in statuses:
            raise Refused(f"{self.id} is {self.standing}.")

    def _require_no_other_owner(self, by: str) -> None:
        if self.owner and not is_same_person(by, self.owner):
            raise Refused(f"{self.id} is taken by {self.owner}. To work it, assign it to yourself first.")

    def _require_decidable(self, by: str, reason: str) -> None:
        require_reason(reason)
        self._require("new", "taken")
        self._require_no_other_owner(by)


def require_reason(reason: str) -> None:
    if not reason.strip():
        raise UsageError("That step needs a reason.")
