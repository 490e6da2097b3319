"""What each import said of a record, so that any of them can be taken back, in any order.

A record is what its claims add up to. `kyc_imports` numbers the imports that have a claim on it. While there is only
one, the record itself is that claim; after that they are spelled out in `kyc_claims`.
"""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

NO_IMPORT = 0  # for what was there before imports were numbered, or was written by other means
PARTY_LABELS = frozenset({"Customer", "Company", "Owner"})
_NOT_CLAIMED = ("id", "kyc_imports", "kyc_claims")

Values = dict[str, Any]
Mode = Literal["sets", "fills", "replaces"]


class Claim(NamedTuple):
    by: int
    labels: list[str]
    values: Values
    mode: Mode = "sets"  # "fills" gives only what is lacking, and "replaces" drops whatever it doesn't give


class Record(NamedTuple):
    """A node or a relationship."""

    labels: frozenset[str]
    values: Values


NEW = Record(frozenset(), {"kyc_imports": []})


def with_claim(record: Record, claim: Claim) -> Record:
    claims = _claims_on(record)
    if not claims or claims[-1] != claim:
        claims.append(claim)
    return _rewritten(record, claims, _applied(_claimed(record.values), claim))


def without_claims(record: Record, number: int) -> Record:
    """With no claim left, a record is bare, and its `kyc_imports` is empty."""
    claims = [claim for claim in _claims_on(record) if claim.by != number]
    return _rewritten(record, claims, _sum(claims))


def changes(old: Record, new: Record) -> Values:
    """For Cypher's `+=`, in which null removes a property."""
    names = old.values.keys() | new.values.keys()
    return {
        name: new.values.get(name) for name in names if _plain(old.values.get(name)) != _plain(new.values.get(name))
    }


def _claims_on(record: Record) -> list[Claim]:
    """With one more for whatever the record has that they don't explain."""
    numbers = record.values.get("kyc_imports", [NO_IMPORT])
    values = {name: _plain(value) for name, value in _claimed(record.values).items()}
    labels = sorted(record.labels & PARTY_LABELS)
    if "kyc_claims" not in record.values:
        return [Claim(number, labels, values) for number in numbers[:1]]
    claims = [Claim(*json.loads(stored)) for stored in record.values["kyc_claims"]]
    explained = _sum(claims)
    edited = {name: value for name, value in values.items() if explained.get(name) != value}
    return [*claims, Claim(NO_IMPORT, labels, edited)] if edited else claims


def _rewritten(record: Record, claims: list[Claim], values: Values) -> Record:
    numbers = list(dict.fromkeys(claim.by for claim in claims))
    values = values | {"kyc_imports": numbers}
    if len(numbers) > 1:
        values["kyc_claims"] = [json.dumps(claim, ensure_ascii=False) for claim in claims]
    if "id" in record.values:
        values["id"] = record.values["id"]
    if not claims and "kyc_source" in record.values:  # it still marks the node as the product's
        values["kyc_source"] = record.values["kyc_source"]
    labels = {label for claim in claims for label in claim.labels} or set(record.labels & PARTY_LABELS)
    if labels & {"Customer", "Company"}:
        labels.discard("Owner")
    return Record(frozenset(labels) | (record.labels - PARTY_LABELS), values)


def _sum(claims: Iterable[Claim]) -> Values:
    values: Values = {}
    for claim in claims:
        values = _applied(values, claim)
    return values


def _applied(values: Values, claim: Claim) -> Values:
    if claim.mode == "replaces":
        return dict(claim.values)
    return claim.values | values if claim.mode == "fills" else values | claim.values


def _claimed(values: Values) -> Values:
    return {name: value for name, value in values.items() if name not in _NOT_CLAIMED}


def _plain(value: Any) -> Any:
    """Other people's graphs hold dates and points, which JSON keeps only as text."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else str(value)
