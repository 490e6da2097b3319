"""Questions about the alerts as records: their ageing, each analyst's workload, and each rule's yield."""

import re
from typing import Any, get_args

from kyc.agent.reading.query.readings import Reading
from kyc.domain.cases import Outcome
from kyc.domain.query.parts import Condition, Measure, Query, equals

_TOPIC = re.compile(r"\b(?:alerts?|queue|backlog|workloads?|rules?|scenarios?)\b")
_EACH = r"(?:(?:broken down |grouped |split )?by|per|(?:for|of|from|with|in|does|has) (?:each|every)|each|across)"
_GROUPS = {
    "owner": rf"\b{_EACH} (?:owner|analyst|assignee|investigator|user|person|team member)(?:'?s)?\b|\bworkloads?\b",
    "rule": rf"\b(?:{_EACH}|which) (?:rule|scenario|detector)(?:'?s)?\b|\brules?(?:'s?)?(?= yield)",
    "status": rf"\b{_EACH} status\b",
    "outcome": rf"\b{_EACH} (?:outcome|disposition)\b|\boutcomes\b",
    "age_band": rf"\b{_EACH} age(?: band| bucket)?\b|\bage?ing(?: report)?\b|\bhow old\b|\bage distribution\b",
}
_YIELD = r"\byields?\b|\b(?:hit|conversion|escalation) rates?\b"
_AGE = r"\b(?:older than|(?:open (?:for )?)?(?:more than|longer than|over)) (\d{1,4}) (day|week)s?(?: old)?\b"
_IDLE = (
    "a all alert alerts an any are backlog be been can currently do does get give has have how in is it list me now of "
    "our please queue right s see show still team tell that the there to us was we were what whats which you"
)


class _Words:
    """Each phrase that is understood is struck out, so that what is left over shows."""

    def __init__(self, wording: str) -> None:
        self._text = wording.lower()

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.search(pattern, self._text)
        self._text = re.sub(pattern, " ", self._text, count=1)
        return found

    def left_over(self) -> list[str]:
        return [word for word in re.findall(r"\w+|\ufffc", self._text) if word not in _IDLE.split()]


def read_about_alerts(wording: str) -> Reading | None:
    """None for a question that asks nothing which the queue itself doesn't show."""
    if not _TOPIC.search(wording.lower()):
        return None
    words = _Words(wording)
    shape = _shape(words)
    where = _standing(words)
    if age := words.take(_AGE):
        where.append(Condition(field="age_days", op=">", value=int(age[1]) * (7 if age[2] == "week" else 1)))
    if not (shape or where):
        return None
    is_counted = words.take(r"\bhow many\b|\b(?:number|count)(?: of)?\b")
    if is_counted or "group_by" in shape:
        shape.setdefault("measures", [Measure()])
    is_of_decisions = "outcome" in shape.get("group_by", []) or len(shape.get("measures", [])) > 1
    if words.take(r"\b(?:open|outstanding)\b"):
        where.insert(0, equals("is_open", True))
    elif not any(one.field in ("status", "outcome") for one in where) and "status" not in shape.get("group_by", []):
        where.insert(0, equals("status", "closed") if is_of_decisions else equals("is_open", True))
    if shape.get("order_by") == "age_days" and "measures" in shape:
        return None
    return Reading("query_records", [Query(subject="alerts", where=where, **shape).written()], words.left_over())


def _standing(words: _Words) -> list[Condition]:
    for outcome in get_args(Outcome):
        if words.take(rf"\bclosed as (?:an? )?{outcome.lower()}[sd]?\b"):
            return [equals("outcome", outcome)]
    return [equals("status", status) for status in ("closed", "withdrawn") if words.take(rf"\b{status}\b")]


def _shape(words: _Words) -> dict[str, Any]:
    if oldest := words.take(r"\b(?:top )?(?:(\d{1,3}) )?oldest(?: (\d{1,3}))?\b"):
        return {"order_by": "age_days", "descending": True, "limit": int(oldest[1] or oldest[2] or 10) or 1}
    if words.take(r"\b(?:who|which analyst) has the most\b"):
        return {"group_by": ["owner"], "order_by": "measure", "descending": True}
    shape: dict[str, Any] = {}
    groups = [field for field, pattern in _GROUPS.items() if words.take(pattern)]
    if "owner" in groups:
        words.take(_GROUPS["owner"])  # "the workload of each analyst" says it twice
    if words.take(_YIELD):
        shape["measures"] = [Measure(function="average", field="escalated_percent"), Measure()]
    elif words.take(r"\b(?:average|mean) age\b"):
        shape["measures"] = [Measure(function="average", field="age_days")]
    if len(groups) > 2:
        return {}
    return shape | {"group_by": groups} if groups else shape
