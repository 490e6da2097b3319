"""Ownership from registers: BODS 0.4 statements and FollowTheMoney entities."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

from kyc.data.importing import values
from kyc.data.importing.sheet import Row
from kyc.data.json_lines import read_objects, well_formed
from kyc.errors import Refused
from kyc.text import count

CONTROL = {
    "appointmentOfBoard",
    "boardChair",
    "controlByLegalFramework",
    "controlViaCompanyRulesOrArticles",
    "nominator",
    "otherInfluenceOrControl",
    "protector",
    "seniorManagingOfficial",
    "settlor",
    "trustee",
}
_UNKNOWN = ("unknownInterest", "unpublishedInterest")
_MAY_BE_SHARES = ("shareholding", "unknown", None, *_UNKNOWN)
_NAME_ORDER = {"legal": 0, "transliteration": 2, "translation": 2, "alternative": 3, "birth": 4, "former": 5}
COMPANIES = {"Company", "Organization", "LegalEntity", "PublicBody"}

Object = dict[str, Any]
Bounds = tuple[Fraction, Fraction]  # the least and the most, in percent


class Register:
    """A file's parties, and a row for each stake between them. Stakes that have ended are rows too, marked so."""

    header: list[str] = []

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.parties: dict[str, Object] = {}
        self._stakes: dict[tuple[str, str], list[tuple[int, Object]]] = defaultdict(list)
        self._undisclosed = 0
        objects = list(read_objects(path, encoding))
        is_bods = any("recordDetails" in entry for _, entry in objects)
        if not is_bods and not any("schema" in entry for _, entry in objects):
            raise Refused(
                f"{path.name} is neither BODS 0.4 nor FollowTheMoney. BODS before 0.4 must be converted first."
            )
        if is_bods:  # of each record, the latest statement holds
            objects.sort(key=lambda pair: str(pair[1].get("statementDate", "")))
        latest = {str(entry.get("recordId") or entry.get("id")): (place, entry) for place, entry in objects}
        read = self._bods if is_bods else self._follow_the_money
        for id, (place, entry) in latest.items():
            with well_formed(path, place):
                read(place, values.identifier(id), entry)
        source = count(len(objects), "statement") if is_bods else count(len(objects), "entity", "entities")
        self.notes = [self._summary(source, superseded=len(objects) - len(latest))]

    def _summary(self, source: str, superseded: int) -> str:
        held = f"{count(len(self.parties), 'party', 'parties')} and {count(len(self._stakes), 'stake')}"
        ended = sum(row.record["ended"] for row in self.rows())
        return (
            f"{source} held {held}, of which {ended:,} have ended; "
            f"{superseded:,} were superseded, and {self._undisclosed:,} named no owner."
        )

    def rows(self) -> Iterator[Row]:
        for (owner, company), stakes in self._stakes.items():
            live = [stake for _, stake in stakes if not stake.get("ended")]
            record = {"owner_id": owner, "company_id": company} | _merged(live)
            first_place, _ = stakes[0]
            yield Row(first_place, [owner, company], record)

    def _bods(self, place: int, id: str, statement: Object) -> None:
        details = statement["recordDetails"]
        if statement["recordType"] != "relationship":
            kind = "person" if statement["recordType"] == "person" else "company"
            names = _bods_names(details)
            self.parties[id] = {"id": id, "kind": kind, "name": next(iter(names), None), "aliases": names[1:] or None}
            return
        owner = details.get("interestedParty")
        company = details["subject"]
        if isinstance(owner, str) and isinstance(company, str):
            self._stakes[owner, company].append((place, _bods_stake(statement)))
        else:
            self._undisclosed += 1

    def _follow_the_money(self, place: int, id: str, entity: Object) -> None:
        schema = entity["schema"]
        properties = entity.get("properties", {})
        if schema == "Person" or schema in COMPANIES:
            name = str(entity.get("caption") or properties.get("name", [id])[0])
            self.parties[id] = {"id": id, "kind": "person" if schema == "Person" else "company", "name": name}
            others = [str(one) for field in ("name", "alias", "previousName") for one in properties.get(field, [])]
            self.parties[id]["aliases"] = [other for other in dict.fromkeys(others) if other != name] or None
            if "sanction" in properties.get("topics", []):
                self.parties[id]["sanctioned"] = True
        elif schema in ("Ownership", "Directorship"):
            holder, held = ("owner", "asset") if schema == "Ownership" else ("director", "organization")
            stake = _follow_the_money_stake(schema, properties)
            pairs = list(product(properties.get(holder, []), properties.get(held, [])))
            if not pairs:
                self._undisclosed += 1
            for owner, company in pairs:
                self._stakes[str(owner), str(company)].append((place, stake))


def _merged(live: list[Object]) -> Object:
    """One owner's stakes in one company, as one. The first to state a thing holds, but any may turn a flag on."""
    merged: Object = {"ended": not live}
    for stake in live:
        for name, value in stake.items():
            if name not in merged or value is True:
                merged[name] = value
    shares = [stake["share"] for stake in live if "share" in stake]
    if len(shares) > 1:
        # One stake told twice, or several classes of share: a register seldom says which.
        least = min(low for low, _ in shares)
        most = min(100, sum(high for _, high in shares))
        merged["share"] = (least, most)
    return merged


def _bods_names(details: Object) -> list[str]:
    """The current one first."""
    names = []
    for name in sorted(details.get("names", []), key=lambda name: _NAME_ORDER.get(name.get("type"), 1)):
        parts = (name.get(part) for part in ("givenName", "patronymicName", "familyName"))
        names.append(name.get("fullName") or " ".join(filter(None, parts)))
    names += [details.get("name"), *details.get("alternateNames", [])]
    return list(dict.fromkeys(str(name) for name in names if name))


def _is_more_than_half(interests: list[Object], type: str) -> bool:
    """An exclusive minimum of 50 is."""
    of_type = [interest.get("share") or {} for interest in interests if interest.get("type") == type]
    return any(share.get("exclusiveMinimum", 0) >= 50 for share in of_type)


def _bods_stake(statement: Object) -> Object:
    stated = statement["recordDetails"].get("interests", [])
    interests = [interest for interest in stated if not _is_past(interest.get("endDate"))]
    direct = [interest for interest in interests if interest.get("directOrIndirect") != "indirect"]
    indirect = [interest for interest in interests if interest.get("directOrIndirect") == "indirect"]
    roles = {str(interest.get("type")) for interest in interests} - {*_MAY_BE_SHARES, "None"}
    has_most_votes = any(low > 50 for low, _ in _shares(interests, "votingRights"))
    has_most_votes |= _is_more_than_half(interests, "votingRights") or _is_more_than_half(direct, "shareholding")
    stake: Object = {
        "ended": statement.get("recordStatus") == "closed" or bool(stated and not interests),
        "control": bool(roles & CONTROL) or has_most_votes,
    }
    if shares := _shares(direct, "shareholding"):
        stake["share"] = _total(shares)
    if shares := _shares(indirect, "shareholding"):
        least, _ = _total(shares)
        stake["declared_indirect"] = str(least)
    if roles:
        stake["role"] = ", ".join(sorted(roles))
    if any(interest.get("beneficialOwnershipOrControl") is True for interest in interests):
        stake["declared_beneficial"] = True
    if interests and not any(interest.get("type") in _MAY_BE_SHARES for interest in direct):
        stake["holds_shares"] = False
    elif any(interest.get("type") in _UNKNOWN for interest in direct):
        stake["holds_shares"] = True
    return stake


def _follow_the_money_stake(schema: str, properties: Object) -> Object:
    stake: Object = {
        "ended": any(map(_is_past, properties.get("endDate", []))),
        "holds_shares": schema == "Ownership",
        "control": schema == "Directorship",
    }
    if roles := properties.get("role"):
        stake["role"] = str(roles[0])
    if shares := properties.get("percentage"):
        stake["share"] = values.share(str(shares[0]).replace(",", "."), ".", 1)
    return stake


def _is_past(day: str | None) -> bool:
    return bool(day and day <= datetime.now(UTC).date().isoformat())


def _shares(interests: list[Object], type: str) -> list[Bounds]:
    of_type = [interest for interest in interests if interest.get("type") == type]
    return [_bounds(interest["share"]) for interest in of_type if interest.get("share")]


def _total(shares: list[Bounds]) -> Bounds:
    least = sum((low for low, _ in shares), Fraction(0))
    most = sum((high for _, high in shares), Fraction(0))
    return min(Fraction(100), least), min(Fraction(100), most)


def _bounds(share: Object) -> Bounds:
    low = share.get("exact", share.get("minimum", share.get("exclusiveMinimum", 0)))
    high = share.get("exact", share.get("maximum", share.get("exclusiveMaximum", 100)))
    return values.share(f"{low}-{high}", ".", 1)
