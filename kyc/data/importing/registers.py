"""Ownership from registers: BODS 0.4 statements and FollowTheMoney entities."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path
from typing import Any

from kyc.data.importing import values
from kyc.data.importing.sheet import Row
from kyc.data.json_lines import read_objects, well_formed
from kyc.errors import Refused
from kyc.text import count

CONTROL = {
    "appointmentOfBoard",
    "otherInfluenceOrControl",
    "seniorManagingOfficial",
    "controlViaCompanyRulesOrArticles",
}
CONTROL |= {"controlByLegalFramework", "settlor", "trustee", "protector", "nominator", "boardChair"}
COMPANIES = {"Company", "Organization", "LegalEntity", "PublicBody"}


class Register:
    """A file's parties, and a row for each stake between them. Stakes that have ended are rows too, marked so."""

    header: list[str] = []

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.parties: dict[str, dict[str, Any]] = {}
        self._stakes: dict[tuple[str, str], list[tuple[int, dict[str, Any]]]] = defaultdict(list)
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
        for id, (place, entry) in latest.items():
            with well_formed(path, place):
                (self._bods if is_bods else self._follow_the_money)(place, values.identifier(id), entry)
        self.notes = [
            f"{count(len(objects), 'statement' if is_bods else 'entity', None if is_bods else 'entities')} held "
            f"{count(len(self.parties), 'party', 'parties')} and {count(len(self._stakes), 'stake')}, of which "
            f"{sum(row.record['ended'] for row in self.rows()):,} have ended; {len(objects) - len(latest):,} were "
            f"superseded, and {self._undisclosed:,} named no owner."
        ]

    def mapping(self, whole: bool) -> list[str]:
        return []

    def rows(self) -> Iterator[Row]:
        for (owner, company), stakes in self._stakes.items():
            live = [stake for _, stake in stakes if not stake.get("ended")]
            record: dict[str, Any] = {"owner_id": owner, "company_id": company, "ended": not live}
            for stake in live:
                record |= {name: value for name, value in stake.items() if name not in record or value is True}
            if len(shares := [stake["share"] for stake in live if "share" in stake]) > 1:
                # One stake told twice, or several classes of share: a register seldom says which.
                record["share"] = min(low for low, _ in shares), min(100, sum(high for _, high in shares))
            yield Row(stakes[0][0], [owner, company], record)

    def _bods(self, place: int, id: str, statement: dict[str, Any]) -> None:
        details = statement["recordDetails"]
        if statement["recordType"] != "relationship":
            is_person = statement["recordType"] == "person"
            name = next((name.get("fullName") for name in details.get("names", [])), None) or details.get("name")
            self.parties[id] = {"id": id, "kind": "person" if is_person else "company", "name": name and str(name)}
            return
        owner, company = details.get("interestedParty"), details["subject"]
        if not (isinstance(owner, str) and isinstance(company, str)):
            self._undisclosed += 1
            return
        interests = [interest for interest in details.get("interests", []) if not _is_past(interest.get("endDate"))]
        ended = statement.get("recordStatus") == "closed" or bool(details.get("interests") and not interests)
        stake: dict[str, Any] = {"ended": ended, "control": False}
        for name, indirect in (("share", False), ("declared_indirect", True)):
            held = [
                i
                for i in interests
                if i.get("type") == "shareholding" and (i.get("directOrIndirect") == "indirect") == indirect
            ]
            if shares := [_bounds(interest["share"]) for interest in held if interest.get("share")]:
                low, high = (min(Fraction(100), sum(side, Fraction(0))) for side in zip(*shares, strict=True))
                stake[name] = str(low) if indirect else (low, high)
        votes = [_bounds(i["share"])[0] for i in interests if i.get("type") == "votingRights" and i.get("share")]
        roles = sorted({str(interest.get("type")) for interest in interests} - {"shareholding", "unknown", "None"})
        stake["control"] = bool(set(roles) & CONTROL) or any(vote > 50 for vote in votes)
        direct = [i for i in interests if i.get("directOrIndirect") != "indirect"]
        holds_shares = not interests or any(i.get("type") in ("shareholding", "unknown", None) for i in direct)
        stake |= ({"role": ", ".join(roles)} if roles else {}) | ({} if holds_shares else {"holds_shares": False})
        self._stakes[owner, company].append((place, stake))

    def _follow_the_money(self, place: int, id: str, entity: dict[str, Any]) -> None:
        schema, properties = entity["schema"], entity.get("properties", {})
        if schema == "Person" or schema in COMPANIES:
            name = str(entity.get("caption") or properties.get("name", [id])[0])
            sanctioned = {"sanctioned": True} if "sanction" in properties.get("topics", []) else {}
            self.parties[id] = {
                "id": id,
                "kind": "person" if schema == "Person" else "company",
                "name": name,
            } | sanctioned
        elif schema in ("Ownership", "Directorship"):
            ends = ("owner", "asset") if schema == "Ownership" else ("director", "organization")
            stake: dict[str, Any] = {
                "ended": any(map(_is_past, properties.get("endDate", []))),
                "holds_shares": schema == "Ownership",
            }
            stake["control"] = schema == "Directorship"
            if roles := properties.get("role"):
                stake["role"] = str(roles[0])
            if shares := properties.get("percentage"):
                stake["share"] = values.share(str(shares[0]).replace(",", "."), ".", 1)
            pairs = [(str(a), str(b)) for a in properties.get(ends[0], []) for b in properties.get(ends[1], [])]
            self._undisclosed += not pairs
            for pair in pairs:
                self._stakes[pair].append((place, stake))


def _is_past(day: str | None) -> bool:
    return bool(day and day <= datetime.now(UTC).date().isoformat())


def _bounds(share: dict[str, Any]) -> tuple[Fraction, Fraction]:
    low = share.get("exact", share.get("minimum", share.get("exclusiveMinimum", 0)))
    high = share.get("exact", share.get("maximum", share.get("exclusiveMaximum", 100)))
    return values.share(f"{low}-{high}", ".", 1)
