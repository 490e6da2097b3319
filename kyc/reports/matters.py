"""What a case is about: its findings and dealings with listed parties, and the one amount that they come to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from kyc.domain.detection.findings import RULES, Kind
from kyc.domain.payments import DAY, Entry
from kyc.domain.screening.counterparties import CounterpartyHit
from kyc.domain.screening.hits import Hit
from kyc.reports.directory import Directory, End
from kyc.reports.phrases import grouped, month_of, weight
from kyc.tools.casework.facts import Facts
from kyc.tools.detect import Report

SAME_MONEY_DAYS = 14  # what leaves within this time of coming in, or the reverse, may be the same money

MatterKind = Kind | Literal["listed_subject", "listed_counterparty"]
TITLES: dict[MatterKind, str] = {
    "ring": "Funds moved in a circle",
    "stack": "Funds moved through layers of accounts",
    "bipartite": "Payments between two groups of accounts",
    "scatter_gather": "Funds split up and brought together again",
    "gather_scatter": "Funds pooled and dispersed",
    "structuring": "Cash structuring",
    "fan_in": "Funds collected from many parties",
    "fan_out": "Funds dispersed to many parties",
    "chain": "Funds passed along a chain",
    "dormant_reactivation": "Large sums in a dormant account",
    "pass_through": "Funds passed straight through",
    "shared_identity": "Identity details shared with other customers",
    "large_cash": "Cash above the reporting threshold",
    "profile_deviation": "Receipts far above the declared turnover",
    "high_risk_country": "Payments with a high-risk country",
    "listed_subject": "Sanctions: the subject",
    "listed_counterparty": "Sanctions: a counterparty",
}


@dataclass(eq=False)
class Matter:
    kind: MatterKind
    payments: list[Entry]  # in time order
    findings: list[Report] = field(default_factory=list)  # one; of a rule, all its days or months
    is_own: bool = True  # else the subject is only a counterparty in it
    is_certain: bool = True  # else it rests on a hit that nobody has confirmed
    is_background: bool = False  # turnover in months in which nothing else was found
    hits: list[Hit] = field(default_factory=list)
    named_on_payments: CounterpartyHit | None = None
    listed_party: End | None = None

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    @property
    def is_a_sequence(self) -> bool:
        return self.kind in ("ring", "chain")


def matters_in(facts: Facts, directory: Directory) -> list[Matter]:
    """The gravest first."""
    listed = [*_listed_subject(facts, directory), *_listed_on_payments(facts), *_listed_customers(facts, directory)]
    found = sorted(_of_findings(facts), key=lambda matter: (not matter.is_own, matter.kind in RULES))
    certain = [matter for matter in listed if matter.is_certain]
    matters = list(_with_background_apart(certain + found, facts, directory))
    return matters + [matter for matter in listed if not matter.is_certain]


def _with_background_apart(matters: list[Matter], facts: Facts, directory: Directory) -> Iterator[Matter]:
    """A house sold in January is no ground for reporting what happened in May."""
    others = (payment for matter in matters if matter.kind != "profile_deviation" for payment in matter.payments)
    months = {month_of(payment) for payment in others if directory.side(payment) in ("in", "out")}
    for matter in matters:
        if matter.kind != "profile_deviation" or not months:
            yield matter
            continue
        for is_background in (False, True):
            findings = [one for one in matter.findings if ((one.first_day or "")[:7] not in months) == is_background]
            if findings:
                payments = _payments_of(findings, facts)
                yield replace(matter, findings=findings, payments=payments, is_background=is_background)


def _with_ids(facts: Facts, ids: set[str]) -> list[Entry]:
    return [payment for payment in facts.payments if payment.id in ids]


def _payments_of(findings: list[Report], facts: Facts) -> list[Entry]:
    return _with_ids(facts, {id for finding in findings for id in finding.transaction_ids})


def _of_findings(facts: Facts) -> Iterator[Matter]:
    groups: dict[str, list[Report]] = {}
    for finding in facts.work.patterns.findings if facts.work.patterns else []:
        groups.setdefault(finding.kind if finding.is_of_a_rule else finding.id, []).append(finding)
    for findings in groups.values():
        findings.sort(key=lambda finding: (finding.first_day or "", finding.id))
        payments = _payments_of(findings, facts)
        yield Matter(findings[0].kind, payments, findings, findings[0].is_conduct_of(facts.work.entity))


def is_a_sanction(hit: Hit) -> bool:
    return hit.effect != "PEP" and hit.status != "cleared"


def _is_confirmed(hits: Sequence[Hit]) -> bool:
    return any(hit.status == "confirmed" for hit in hits)


def _listed_subject(facts: Facts, directory: Directory) -> Iterator[Matter]:
    """All that a listed party did is at issue, so the matter holds every payment."""
    work = facts.work
    hits = list(filter(is_a_sanction, work.screening.hits if work.screening else []))
    is_marked = bool(work.profile and work.profile.customer.sanctioned)
    is_blocked = bool(work.ownership and work.ownership.blocked)
    if hits or is_marked or is_blocked or (work.ownership and work.ownership.possibly_blocked):
        payments = [payment for payment in facts.payments if directory.side(payment) in ("in", "out")]
        yield Matter("listed_subject", payments, hits=hits, is_certain=is_marked or is_blocked or _is_confirmed(hits))


def _listed_on_payments(facts: Facts) -> Iterator[Matter]:
    screening = facts.work.counterparty_screening
    matters: dict[tuple[str, str | None], Matter] = {}
    for found, ids in zip(screening.hits if screening else [], facts.payments_of_hits, strict=False):
        if is_a_sanction(found.hit):
            fresh = Matter("listed_counterparty", _with_ids(facts, set(ids)), named_on_payments=found)
            matter = matters.setdefault((found.counterparty, found.counterparty_account), fresh)
            matter.hits.append(found.hit)
            matter.is_certain = _is_confirmed(matter.hits)
    yield from matters.values()


def _listed_customers(facts: Facts, directory: Directory) -> Iterator[Matter]:
    direct = [payment for payment in facts.payments if directory.side(payment) in ("in", "out")]
    for payments in grouped(direct, lambda payment: directory.other(payment).party).values():
        other = directory.other(payments[0])
        hits = list(filter(is_a_sanction, hits_on(other, facts)))
        is_marked = "sanctioned" in other.flags
        if hits or is_marked:
            is_certain = is_marked or _is_confirmed(hits)
            yield Matter("listed_counterparty", payments, is_certain=is_certain, hits=hits, listed_party=other)


def hits_on(end: End, facts: Facts) -> list[Hit]:
    holders = {holder.id for holder in end.holders}
    return [found.hit for found in facts.hits_of_others if found.customer.id in holders]


@dataclass
class Involved:
    """The subject's own payments in the matters, each once."""

    matters: list[Matter]
    payments: list[Entry]
    counted: list[Entry]  # those that make up the amount

    @property
    def has_uncounted(self) -> bool:
        return len(self.counted) < len(self.payments)


def involved_in(matters: Sequence[Matter], directory: Directory) -> Involved:
    """Within each stretch of activity only the larger of money in and money out counts, so that none counts twice."""
    chosen = _that_count(matters)
    payments: list[Entry] = []
    counted: list[Entry] = []
    for stretch in _stretches(chosen, directory):
        sides = grouped(stretch, directory.side)
        payments += stretch
        counted += max(sides.get("in", []), sides.get("out", []), key=weight)
    return Involved(chosen, payments, counted)


def _that_count(matters: Sequence[Matter]) -> list[Matter]:
    """A month's turnover holds the salary too, so it counts only where there is nothing else."""
    paid = [matter for matter in matters if matter.payments]
    return [matter for matter in paid if matter.kind != "profile_deviation"] or paid


def _stretches(matters: Sequence[Matter], directory: Directory) -> list[list[Entry]]:
    """Matters that overlap in time, or nearly, are one stretch."""
    groups = []
    for matter in matters:
        own = [payment for payment in matter.payments if directory.side(payment) in ("in", "out")]
        if matter.kind in RULES:  # each of its days or months stands by itself
            ids = [set(finding.transaction_ids) for finding in matter.findings]
            groups += [[payment for payment in own if payment.id in some] for some in ids]
        else:
            groups.append(own)
    stretches: list[dict[str, Entry]] = []
    end = float("-inf")
    for group in sorted(filter(None, groups), key=lambda group: group[0].order):
        if group[0].order[0] > end + SAME_MONEY_DAYS * DAY:
            stretches.append({})
        stretches[-1].update((payment.id, payment) for payment in group)
        end = max(end, group[-1].order[0])
    return [sorted(stretch.values(), key=lambda payment: payment.order) for stretch in stretches]
