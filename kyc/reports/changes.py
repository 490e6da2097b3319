"""What has changed in a case's facts since it was decided."""

from collections.abc import Iterator

from kyc.domain.payments import Entry
from kyc.domain.screening.hits import Hit
from kyc.reports.directory import Directory
from kyc.reports.matters import TITLES
from kyc.reports.phrases import flow, grouped, span
from kyc.text import capitalised, count, listing
from kyc.tools.casework.facts import Facts
from kyc.tools.detect import Report
from kyc.tools.owners import percent


def changes_between(then: Facts, now: Facts) -> list[str]:
    return [*_of_hits(then, now), *_of_findings(then, now), *_of_payments(then, now), *_of_the_record(then, now)]


def _hits(facts: Facts) -> dict[tuple[str, str], Hit]:
    """By who was hit, and the entry."""
    work = facts.work
    hits = {("the subject", hit.id): hit for hit in (work.screening.hits if work.screening else [])}
    for named in work.counterparty_screening.hits if work.counterparty_screening else []:
        hits[f"the counterparty {named.shown}", named.hit.id] = named.hit
    for other in facts.hits_of_others:
        hits[f"the customer {other.customer.known_name or other.customer.id}", other.hit.id] = other.hit
    return hits


def _of_hits(then: Facts, now: Facts) -> Iterator[str]:
    if then.work.screening and not now.work.screening:
        yield "The subject could not be screened again, so whether its hits have changed is not known."
        return
    old, new = _hits(then), _hits(now)
    for key, hit in (old | new).items():
        match = f"match of {key[0]} with {hit.name} on {hit.list_name}"
        if key not in new:
            yield f"The {match} no longer stands: it was cleared, or a record has changed."
        elif key not in old:
            yield f"There is a new {match}, which is {'' if hit.status == 'confirmed' else 'not '}confirmed."
        elif old[key].status != hit.status:
            yield f"The {match} is now {hit.status}."


def _findings(facts: Facts) -> dict[str, Report]:
    return {finding.id: finding for finding in (facts.work.patterns.findings if facts.work.patterns else [])}


def _of_findings(then: Facts, now: Facts) -> Iterator[str]:
    if not now.work.patterns:
        yield "The payments could not be searched again, so whether the findings have changed is not known."
        return
    old, new = _findings(then), _findings(now)
    for opening, these, those in (("Found since, or changed", new, old), ("No longer found as it was", old, new)):
        for finding in (finding for id, finding in these.items() if id not in those):
            days = f", from {finding.first_day} to {finding.last_day}" if finding.first_day else ""
            yield f"{opening}: {TITLES[finding.kind].lower()}{days}."


def _own_payments(facts: Facts) -> dict[str, Entry]:
    """Without their worth in dollars, which a new rate would change."""
    directory = Directory({}, own=set(facts.accounts))
    own = (payment for payment in facts.payments if directory.side(payment) != "others")
    return {payment.id: payment.model_copy(update={"usd": None}) for payment in own}


def _of_payments(then: Facts, now: Facts) -> Iterator[str]:
    old, new = _own_payments(then), _own_payments(now)
    added = [payment for id, payment in new.items() if id not in old]
    for side, payments in grouped(added, Directory({}, own=set(now.accounts)).side).items():
        way = "between the subject's accounts" if side == "own" else side
        yield f"Recorded since: {flow(payments, 'further payment')} {way}, {span(payments)}."
    gone = [payment for id, payment in old.items() if id not in new]
    if gone:
        yield f"No longer in the records: {count(len(gone), 'payment')}, {span(gone)}."
    altered = [id for id in old if id in new and old[id] != new[id]]
    if altered:
        yield f"Corrected since: {count(len(altered), 'payment')} ({listing(altered, 5)})."


def _record(facts: Facts) -> dict[str, str]:
    work = facts.work
    record = {"accounts": listing(sorted(facts.accounts), 40)}
    if work.profile:
        customer = work.profile.customer
        record |= {"name": customer.name or "", "flags": listing(customer.flags)}
        for line in customer.lines():
            name, _, value = line.partition(": ")
            record[name.lower()] = value
    if work.documents:
        record["linked documents"] = listing(sorted(mention.document for mention in work.documents.links), 20)
    if work.ownership:
        owners = (f"{owner.title} with {percent(owner.share, owner.share_max)}" for owner in work.ownership.owners)
        record["owners"] = listing(owners, 20)
        record["blocking by ownership"] = "blocked" if work.ownership.blocked else "not blocked"
    return record


def _of_the_record(then: Facts, now: Facts) -> Iterator[str]:
    old, new = _record(then), _record(now)
    for name in old | new:
        if old.get(name, "") != new.get(name, ""):
            yield f"{capitalised(name)} on record: then {old.get(name) or 'none'}, now {new.get(name) or 'none'}."
