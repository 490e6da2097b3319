"""Bringing the stored alerts into line with the findings and the cases as they are now."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from kyc.domain.cases import Case
from kyc.domain.triage.alerts import Alert
from kyc.domain.triage.grounds import Extent, Grounds
from kyc.domain.triage.records import OPEN, UNDECIDED, AlertRecord, now
from kyc.schemas import Key


@dataclass
class Reconciled:
    current: dict[Key, AlertRecord] = field(default_factory=dict)
    changed: list[AlertRecord] = field(default_factory=list)  # to be stored, with the rounds that have ended
    settled_cases: list[Case] = field(default_factory=list)  # whose closing has been taken into account here
    revised: set[str] = field(default_factory=set)  # alerts whose grounds differ from when they were last looked at


def reconcile(
    alerts: Iterable[Alert], grouped: Mapping[Key, Grounds], stored: Iterable[AlertRecord], cases: Sequence[Case]
) -> Reconciled:
    """`cases` come latest first."""
    result = Reconciled(settled_cases=[case for case in cases if case.status == "closed" and not case.is_in_queue])
    latest = {case.subject.key: case for case in reversed(cases)}
    records = {record.subject: record for record in stored}
    raised = {alert.key: alert for alert in alerts}
    for subject in raised | records:
        old, alert = records.get(subject), raised.get(subject)
        grounds = grouped.get(subject, Grounds(None))
        record = _with_closed_case(old, alert, grounds, latest.get(subject))
        if alert and (record is None or _is_raised_again(record, grounds, latest.get(subject))):
            result.changed += [_as_past(record)] if record else []
            record = _raised(alert, grounds, record)
        assert record
        record = _with_live_case(_with_grounds(record, alert, grounds), latest.get(subject))
        result.current[subject] = record
        if record != old:
            result.changed.append(record)
        if old and old.basis != record.basis:
            result.revised.add(record.id)
    return result


def _raised(alert: Alert, grounds: Grounds, earlier: AlertRecord | None) -> AlertRecord:
    covers = earlier.covers if earlier else []
    imported = [one.raised_on for one in grounds.imported if one.raised_on and one.mark not in covers]
    record = AlertRecord(
        id=alert.id,
        version=earlier.version if earlier else 0,
        round=earlier.round + 1 if earlier else 1,
        label=alert.key.label,
        subject_id=alert.key.id,
        raised_on=min([now()[:10], *imported]),
        covers=covers,
        steps=earlier.steps if earlier else [],
    )
    return _with_grounds(record, alert, grounds).after("raised again" if earlier else "raised", None)


def _as_past(record: AlertRecord) -> AlertRecord:
    changes = {"id": f"{record.id}-{record.round}", "version": 0, "is_past": True, "covers": [], "steps": []}
    return record.model_copy(update=changes)


def _is_raised_again(record: AlertRecord, grounds: Grounds, case: Case | None) -> bool:
    if record.status != "closed":
        return False
    if case and case.status != "closed":
        return case.id != record.case_id
    return not grounds.marks <= set(record.covers)


def _with_closed_case(
    record: AlertRecord | None, alert: Alert | None, grounds: Grounds, case: Case | None
) -> AlertRecord | None:
    """A closed case closes the alert. It covers today's grounds only if nothing has happened since it was closed."""
    if not case or case.status != "closed" or case.is_in_queue:
        return record
    is_unchanged = case.quiets([hit.fingerprint for hit in grounds.hits], grounds.sanctions)
    last = case.steps[-1]
    if any(one.raised_on is None or one.raised_on > last.time[:10] for one in grounds.imported):
        is_unchanged &= record is not None and record.basis == grounds.digest
    if record is None and alert and is_unchanged:
        record = _raised(alert, grounds, None).model_copy(update={"raised_on": case.steps[0].time[:10]})
    if record is None or (record.status == "closed" and not is_unchanged):
        return record
    if record.status not in OPEN and not alert:
        return record
    changes = {"outcome": case.outcome, "decided_by": last.by, "case_id": case.id, "owner": case.steps[0].by}
    decided = record.after(f"closed as {case.outcome} with {case.id}", last.by, last.reason, **changes)
    return decided.covering(grounds.marks if is_unchanged else set(), last.time)


def _with_grounds(record: AlertRecord, alert: Alert | None, grounds: Grounds) -> AlertRecord:
    if not alert:
        if record.status in UNDECIDED:
            return record.undecided().after("withdrawn, since its grounds are gone", None, status="withdrawn")
        return record
    if record.status == "closed":  # it stays as it was decided
        return record
    if record.status == "withdrawn":
        record = record.after("raised again", None, status="taken" if record.owner else "new")
    extent = {name: getattr(alert, name) for name in Extent.model_fields}
    return record.model_copy(update=extent | {"score": alert.score, "rule": alert.rule, "basis": grounds.digest})


def _with_live_case(record: AlertRecord, case: Case | None) -> AlertRecord:
    if not case or case.status == "closed" or (record.status, record.case_id) == ("in a case", case.id):
        return record
    if record.status not in OPEN and record.case_id != case.id:
        return record
    by = case.steps[0].by
    return record.undecided().after(f"promoted to {case.id}", by, status="in a case", case_id=case.id, owner=by)
