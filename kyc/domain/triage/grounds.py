"""All that speaks against each subject: findings, screening hits, and another system's alerts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kyc.domain.cases import sanctions_on
from kyc.domain.detection.findings import Finding, Kind, ScorePart, stable_id
from kyc.domain.detection.weighing import Findings
from kyc.domain.money import Money
from kyc.domain.parties import Party
from kyc.schemas import Key

Standing = Literal["confirmed", "supported", "open", "doubtful"]

HIT_POINTS: dict[Standing, int] = {"confirmed": 150, "supported": 100, "open": 60, "doubtful": 25}
PEP_RECORD_POINTS = 10


class Context(BaseModel):
    """How findings and subjects look beside their own past and their peers."""

    routine: set[str] = set()  # findings that raise no alert
    of_findings: dict[str, list[ScorePart]] = {}
    of_subjects: dict[str, list[ScorePart]] = {}  # by "Label:id"


class Sweep(Findings):
    context: Context = Context()


class LiveHit(NamedTuple):
    """A screening hit that nobody has cleared."""

    subject: Key
    party: Party | None  # none for an account
    id: str
    fingerprint: str
    standing: Standing
    is_on_a_counterparty: bool = False
    is_only_a_pep: bool = False

    @property
    def part(self) -> ScorePart:
        points = HIT_POINTS[self.standing]
        if self.is_only_a_pep:
            points = min(points, PEP_RECORD_POINTS)
        what = "PEP record" if self.is_only_a_pep else "sanctions hit"
        whose = " on a counterparty" if self.is_on_a_counterparty else ""
        return ScorePart(f"{self.standing} {what} {self.id}{whose}", points)


class Extent(BaseModel):
    """When the payments behind an alert were made, and their value."""

    first_day: str | None = None
    last_day: str | None = None
    amount: float | None = None
    currency: str | None = None

    @property
    def span(self) -> str:
        if not self.first_day:
            return ""
        days = (
            f"on {self.first_day}" if self.first_day == self.last_day else f"from {self.first_day} to {self.last_day}"
        )
        if self.amount is None:
            return f"payments {days}"
        money = Money(amount=Decimal(f"{self.amount:.2f}"), currency=str(self.currency))
        return f"payments {days}, with a value of {money} in its largest finding"


class ImportedAlert(Extent):
    id: str
    subject: Key
    party: Party | None
    raised_on: str | None = None
    rule: str | None = None

    @property
    def mark(self) -> str:
        return f"alert {self.id}"


@dataclass
class Grounds:
    party: Party | None  # none for an outside account
    findings: list[Finding] = field(default_factory=list)  # strongest first
    hits: list[LiveHit] = field(default_factory=list)
    imported: list[ImportedAlert] = field(default_factory=list)

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys(finding.kind for finding in self.findings))

    @property
    def sanctions(self) -> list[str]:
        return sanctions_on(self.party, (hit.fingerprint for hit in self.hits if hit.standing == "confirmed"))

    @property
    def concerns_sanctions(self) -> bool:
        return bool(self.sanctions) or any(not hit.is_only_a_pep for hit in self.hits)

    @property
    def marks(self) -> set[str]:
        """What a decision made now would cover."""
        marks = {mark for finding in self.findings for mark in finding.marks}
        marks.update(alert.mark for alert in self.imported)
        return marks | screening_marks((hit.fingerprint for hit in self.hits), self.sanctions)

    @property
    def digest(self) -> str:
        ids = [finding.id for finding in self.findings] + [alert.mark for alert in self.imported]
        return stable_id("BASIS", *sorted(ids + [hit.fingerprint for hit in self.hits] + self.sanctions))


def screening_marks(fingerprints: Iterable[str], sanctions: Iterable[str]) -> set[str]:
    return {f"hit {fingerprint}" for fingerprint in fingerprints} | {f"sanction {ground}" for ground in sanctions}


def subjects_of(finding: Finding) -> list[Key]:
    """Each customer whose conduct it is. With none, each account."""
    if finding.principal_customers:
        return [Key("Customer", id) for id in finding.principal_customers]
    return [Key("Account", id) for id in finding.principal_accounts]


def group(
    found: Sweep, sanctioned: Iterable[Party] = (), hits: Iterable[LiveHit] = (), imported: Iterable[ImportedAlert] = ()
) -> dict[Key, Grounds]:
    grouped: dict[Key, Grounds] = {}

    def grounds(subject: Key, party: Party | None) -> Grounds:
        entry = grouped.setdefault(subject, Grounds(party))
        entry.party = party  # findings may have been kept for a while, so a later record of the party wins
        return entry

    for finding in found.findings:
        for subject in subjects_of(finding) if finding.id not in found.context.routine else ():
            party = found.customers[subject.id] if subject.label == "Customer" else None
            grounds(subject, party).findings.append(finding)
    for customer in sanctioned:
        grounds(Key("Customer", customer.id), customer)
    for hit in hits:
        grounds(hit.subject, hit.party).hits.append(hit)
    for alert in imported:
        grounds(alert.subject, alert.party).imported.append(alert)
    return grouped
