"""The queue: findings and screening hits grouped by whose they are, and scored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kyc.domain.cases import Case, sanctions_on
from kyc.domain.detection.findings import Finding, Kind, ScorePart, stable_id
from kyc.domain.detection.sweep import Findings
from kyc.domain.parties import Party
from kyc.schemas import Key, Subject
from kyc.text import count

Standing = Literal["confirmed", "supported", "open", "doubtful"]

FURTHER_KIND_POINTS = 10
FURTHER_FINDING_POINTS = 3
MOST_FURTHER_FINDINGS = 5
HIT_POINTS: dict[Standing, int] = {"confirmed": 150, "supported": 100, "open": 60, "doubtful": 25}
PEP_RECORD_POINTS = 10
FLAG_POINTS = {"sanctioned": 40, "watchlisted": 20, "PEP": 10}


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


@dataclass
class Grounds:
    """All that speaks against one subject."""

    party: Party | None  # none for an outside account
    findings: list[Finding] = field(default_factory=list)  # strongest first
    hits: list[LiveHit] = field(default_factory=list)

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys(finding.kind for finding in self.findings))


class Alert(BaseModel):
    id: str  # made from the subject alone, so it outlasts new findings
    label: str  # Customer or Account; for a screening hit, also a Company or an Owner that doesn't bank here
    customer_id: str | None
    account_id: str | None  # where the account has no known customer
    customer: Party | None
    score: int
    reasons: list[str]
    kinds: list[str]
    finding_ids: list[str]
    hit_ids: list[str]

    @property
    def title(self) -> str:
        return self.customer.title if self.customer else f"{self.account_id} (outside account)"

    def subject(self) -> Subject:
        if self.customer:
            return self.customer.subject().model_copy(update={"label": self.label})
        return Subject(id=str(self.account_id), label="Account")


def group(found: Findings, sanctioned: Iterable[Party], hits: Iterable[LiveHit]) -> dict[Key, Grounds]:
    """A finding goes to each customer whose conduct it is, or else to its first account."""
    grouped: dict[Key, Grounds] = {}

    def grounds(subject: Key, party: Party | None) -> Grounds:
        entry = grouped.setdefault(subject, Grounds(party))
        entry.party = party  # findings may have been kept for a while, so a later record of the party wins
        return entry

    for finding in found.findings:
        for id in finding.principal_customers:
            grounds(Key("Customer", id), found.customers[id]).findings.append(finding)
        if not finding.principal_customers:
            grounds(Key("Account", finding.principal_accounts[0]), None).findings.append(finding)
    for customer in sanctioned:
        grounds(Key("Customer", customer.id), customer)
    for hit in hits:
        grounds(hit.subject, hit.party).hits.append(hit)
    return grouped


def quieted(grouped: dict[Key, Grounds], cases: Sequence[Case]) -> set[Key]:
    """The subjects whose latest case has settled their alert. `cases` come latest first."""
    latest = {case.subject.key: case for case in reversed(cases)}
    quiet = set()
    for subject, case in latest.items():
        if subject not in grouped:
            continue
        hits = grouped[subject].hits
        confirmed = [hit.fingerprint for hit in hits if hit.standing == "confirmed"]
        if case.quiets([hit.fingerprint for hit in hits], sanctions_on(grouped[subject].party, confirmed)):
            quiet.add(subject)
    return quiet


def ranked(grouped: dict[Key, Grounds], quiet: set[Key], kinds: Sequence[Kind] = ()) -> list[Alert]:
    """The highest score first; ties keep the findings' order. With `kinds`, only alerts that hold one of them."""
    alerts = []
    for subject, grounds in grouped.items():
        is_wanted = not kinds or any(kind in kinds for kind in grounds.kinds)
        if is_wanted and subject not in quiet:
            alerts.append(_alert(subject, grounds))
    return sorted(alerts, key=lambda alert: -alert.score)


def score_parts(grounds: Grounds) -> Iterator[ScorePart]:
    kinds = grounds.kinds
    if kinds:
        yield ScorePart(kinds[0], grounds.findings[0].strength)
    for kind in kinds[1:]:
        yield ScorePart(kind, FURTHER_KIND_POINTS)
    for is_on_a_counterparty in (False, True):
        parts = [hit.part for hit in grounds.hits if hit.is_on_a_counterparty == is_on_a_counterparty]
        if parts:
            yield max(parts, key=lambda part: part.points)
    further = len(grounds.findings) - len(kinds)
    if further:
        yield ScorePart(count(further, "further finding"), FURTHER_FINDING_POINTS * min(further, MOST_FURTHER_FINDINGS))
    if grounds.party:
        for flag in grounds.party.flags:
            yield ScorePart(flag, FLAG_POINTS[flag])


def _alert(subject: Key, grounds: Grounds) -> Alert:
    parts = list(score_parts(grounds))
    return Alert(
        id=stable_id("ALERT", subject.label, subject.id),
        label=subject.label,
        customer_id=subject.id if grounds.party else None,
        account_id=None if grounds.party else subject.id,
        customer=grounds.party,
        score=sum(part.points for part in parts),
        reasons=[f"{part.reason} +{part.points}" for part in parts],
        kinds=list(grounds.kinds),
        finding_ids=[finding.id for finding in grounds.findings],
        hit_ids=list(dict.fromkeys(hit.id for hit in grounds.hits)),
    )
