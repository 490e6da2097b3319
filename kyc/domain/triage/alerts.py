"""An alert as the queue shows it: its score, each part of it, and its place in the order."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta

from pydantic import BaseModel

from kyc.domain.detection.findings import Finding, ScorePart, stable_id
from kyc.domain.parties import Party
from kyc.domain.payments import DAY
from kyc.domain.triage.grounds import Context, Extent, Grounds
from kyc.schemas import Key, Subject
from kyc.text import count

FURTHER_KIND_POINTS = 10
FURTHER_FINDING_POINTS = 3
MOST_FURTHER_FINDINGS = 5
IMPORTED_POINTS = 60
FLAG_POINTS = {"sanctioned": 40, "watchlisted": 20, "PEP": 10}
LEARNED_RULE = "learned order"
_EPOCH = date(1970, 1, 1)


class Chance(BaseModel):
    """What the learned order makes of a subject."""

    share: float  # of those like it that were decided as suspicious
    because: list[str]

    def __str__(self) -> str:
        why = f" (most of all for {'; '.join(self.because)})" if self.because else ""
        return f"past decisions suggest a {self.share:.0%} chance of escalation{why}"


class Alert(Extent):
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
    # Conversations and cases hold alerts of earlier releases, so each further field has a default.
    imported_ids: list[str] = []
    rule: str = ""  # the one that counts most
    chance: Chance | None = None
    status: str = "new"
    owner: str | None = None
    raised_on: str | None = None
    age_days: int | None = None
    case_id: str | None = None

    @property
    def key(self) -> Key:
        return Key(self.label, str(self.customer_id or self.account_id))

    @property
    def title(self) -> str:
        return self.customer.title if self.customer else f"{self.account_id} (outside account)"

    @property
    def why(self) -> list[str]:
        return [str(self.chance), *self.reasons] if self.chance else self.reasons

    def subject(self) -> Subject:
        if self.customer:
            return self.customer.subject().model_copy(update={"label": self.label})
        return Subject(id=str(self.account_id), label="Account")


def alert_id(subject: Key) -> str:
    return stable_id("ALERT", subject.label, subject.id)


def ranked(grouped: Mapping[Key, Grounds], context: Context, chances: Mapping[str, Chance]) -> list[Alert]:
    """The highest score first; ties keep the findings' order. `chances` reorder only what rests on patterns."""
    alerts = [_alert(subject, grounds, context) for subject, grounds in grouped.items()]
    alerts.sort(key=lambda alert: -alert.score)
    places = []
    for place, alert in enumerate(alerts):
        if str(alert.key) in chances and not grouped[alert.key].concerns_sanctions:
            alert.chance = chances[str(alert.key)]
            places.append(place)
    likeliest = sorted((alerts[place] for place in places), key=lambda alert: -chances[str(alert.key)].share)
    for place, alert in zip(places, likeliest, strict=True):
        alerts[place] = alert
    return alerts


def _leading(grounds: Grounds, context: Context) -> Finding:
    def weight(finding: Finding) -> int:
        return finding.strength + sum(part.points for part in context.of_findings.get(finding.id, ()))

    return max(grounds.findings, key=weight)


def pattern_parts(subject: Key, grounds: Grounds, context: Context) -> Iterator[ScorePart]:
    if not grounds.findings:
        return
    leading = _leading(grounds, context)
    yield ScorePart(leading.kind, leading.strength)
    yield from context.of_findings.get(leading.id, ())
    kinds = grounds.kinds
    yield from (ScorePart(kind, FURTHER_KIND_POINTS) for kind in kinds if kind != leading.kind)
    if further := len(grounds.findings) - len(kinds):
        yield ScorePart(count(further, "further finding"), FURTHER_FINDING_POINTS * min(further, MOST_FURTHER_FINDINGS))
    yield from context.of_subjects.get(str(subject), ())


def _hit_parts(grounds: Grounds) -> Iterator[ScorePart]:
    for is_on_a_counterparty in (False, True):
        parts = [hit.part for hit in grounds.hits if hit.is_on_a_counterparty == is_on_a_counterparty]
        if parts:
            yield max(parts, key=lambda part: part.points)


def _other_parts(grounds: Grounds) -> Iterator[ScorePart]:
    for number, alert in enumerate(grounds.imported[: 1 + MOST_FURTHER_FINDINGS]):
        rule = f" ({alert.rule})" if alert.rule else ""
        yield ScorePart(f"imported alert {alert.id}{rule}", FURTHER_FINDING_POINTS if number else IMPORTED_POINTS)
    for flag in grounds.party.flags if grounds.party else ():
        yield ScorePart(flag, FLAG_POINTS[flag])


def _rule(grounds: Grounds, context: Context) -> str:
    if grounds.concerns_sanctions:
        return "sanctions"
    if grounds.imported:
        return grounds.imported[0].rule or "imported"
    if grounds.findings:
        return _leading(grounds, context).kind
    return "PEP record" if grounds.hits else LEARNED_RULE


def _day(time: int | None) -> str | None:
    return None if time is None else str(_EPOCH + timedelta(days=time // DAY))


def _extent(grounds: Grounds) -> Extent:
    """The period holds them all. The amount is the largest one's, since they may have payments in common."""
    extents: list[Extent] = list(grounds.imported)
    for found in grounds.findings:
        amount = found.value if found.value_currency else None
        first, last = _day(found.first_time), _day(found.last_time)
        extents.append(Extent(first_day=first, last_day=last, amount=amount, currency=found.value_currency))
    largest = max(extents, key=lambda extent: extent.amount or 0, default=Extent())
    days = [day for extent in extents for day in (extent.first_day, extent.last_day) if day]
    first, last = min(days, default=None), max(days, default=None)
    return Extent(first_day=first, last_day=last, amount=largest.amount, currency=largest.currency)


def _alert(subject: Key, grounds: Grounds, context: Context) -> Alert:
    parts = [*pattern_parts(subject, grounds, context), *_hit_parts(grounds), *_other_parts(grounds)]
    return Alert(
        id=alert_id(subject),
        label=subject.label,
        customer_id=subject.id if grounds.party else None,
        account_id=None if grounds.party else subject.id,
        customer=grounds.party,
        score=sum(part.points for part in parts),
        reasons=[f"{part.reason} {part.points:+}" for part in parts],
        kinds=list(grounds.kinds),
        finding_ids=[finding.id for finding in grounds.findings],
        hit_ids=list(dict.fromkeys(hit.id for hit in grounds.hits)),
        imported_ids=[alert.id for alert in grounds.imported],
        rule=_rule(grounds, context),
        **dict(_extent(grounds)),
    )
