"""Customers who share what should be one person's."""

from collections import defaultdict
from collections.abc import Iterator

from pydantic import BaseModel

from kyc.domain.detection.findings import Draft, Finding, ScorePart, stable_id
from kyc.domain.detection.records import Sharing
from kyc.domain.parties import Party
from kyc.domain.thresholds import IdentityRule
from kyc.text import fold, listing

NOUNS = {"ip": "IP address"}


class Hub(BaseModel):
    """An identifier that is too widely shared to link anyone."""

    id: str
    kind: str
    customers: int


def hubs_among(shared: list[Sharing]) -> list[Hub]:
    return [Hub(id=sharing.id, kind=sharing.kind, customers=sharing.size) for sharing in shared if not sharing.users]


def shared_identity(shared: list[Sharing], rule: IdentityRule) -> Iterator[Draft]:
    customers: dict[str, Party] = {}
    held: dict[str, list[Sharing]] = defaultdict(list)
    for sharing in shared:
        for user in sharing.users:
            customers[user.id] = user
            held[user.id].append(sharing)

    taken_ids: set[str] = set()
    for ids in sorted(sorted(group) for group in _groups(shared, held, rule)):
        common = [sharing for sharing in held[ids[0]] if set(ids) <= set(sharing.user_ids)]
        if _is_household([customers[id] for id in ids], common, rule):
            continue
        draft = _draft(ids, common)
        if draft.finding.id in taken_ids:  # customers 1 and 2 with card 3, against customers 1 and 3 with card 2
            draft.finding.id = stable_id("FIND", draft.finding.id, *ids)
        taken_ids.add(draft.finding.id)
        yield draft


def _groups(shared: list[Sharing], held: dict[str, list[Sharing]], rule: IdentityRule) -> set[frozenset[str]]:
    """An address or an IP counts only together with the other. Any other identifier counts alone."""
    groups: set[frozenset[str]] = set()
    for sharing in shared:
        users = frozenset(sharing.user_ids)
        if sharing.kind == "address":
            groups.update(_on_one_ip(users, held))
        elif sharing.kind != "ip":
            needed = rule.min_document_sharers if sharing.kind == "document" else rule.min_sharers
            if len(users) >= needed:
                groups.add(users)
    return groups


def _on_one_ip(residents: frozenset[str], held: dict[str, list[Sharing]]) -> Iterator[frozenset[str]]:
    for resident in residents:
        for sharing in held[resident]:
            if sharing.kind == "ip":
                together = residents.intersection(sharing.user_ids)
                if len(together) > 1:
                    yield together


def _is_household(members: list[Party], common: list[Sharing], rule: IdentityRule) -> bool:
    kinds = {sharing.kind for sharing in common}
    if "address" not in kinds or "document" in kinds or len(members) > rule.max_household:
        return False
    family_names = {_family_name(member) for member in members}
    return len(family_names) == 1 and None not in family_names


def _family_name(party: Party) -> str | None:
    """Before the comma in "LOPEZ, Maria"; else the last word."""
    words = fold((party.known_name or "").partition(",")[0]).split()
    return words[-1] if words else None


def _draft(customer_ids: list[str], common: list[Sharing]) -> Draft:
    kinds = sorted({sharing.kind for sharing in common})
    identifier_ids = [sharing.id for sharing in common]
    signs = []
    if "document" in kinds:
        signs.append(ScorePart("an identity document", 25))
    if len(kinds) > 1:
        signs.append(ScorePart("several kinds of identifier", 10))
    finding = Finding(
        id=stable_id("FIND", "shared_identity", *sorted(identifier_ids + customer_ids)),
        kind="shared_identity",
        description=f"{len(customer_ids)} customers share: {listing(NOUNS.get(kind, kind) for kind in kinds)}",
        principal_accounts=[],
        principal_customers=customer_ids,
        account_ids=[],
        transaction_ids=[],
        identifier_ids=identifier_ids,
    )
    return Draft(finding).strengthen(*signs)
