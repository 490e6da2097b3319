"""Reading who holds a company, and who holds them, a layer at a time."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from kyc.domain.ownership.structure import Member, Stake, Structure
from kyc.domain.parties import Party
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY
from kyc.graph.vocabulary import main_label
from kyc.schemas import Key

MAX_LAYERS = 500
MAX_STAKES = 100_000

COMPANY = f"""
MATCH (c:Company|Customer {{id: $id}}) WHERE $label IN labels(c)
RETURN labels(c) AS labels, {PARTY} AS party, c.kind AS kind
"""
# Stakes come back as one list for each owner, because the driver's cost is per record.
STAKES = f"""
MATCH (company:Company) WHERE company.id IN $ids
MATCH (c)-[r:HAS_STAKE_IN]->(company) WHERE NOT coalesce(r.ended, false)
WITH c, r, company LIMIT $limit
WITH c, collect([company.id, properties(r)]) AS stakes
RETURN labels(c) AS labels, {PARTY} AS party, c.kind AS kind, stakes
ORDER BY c.id, labels
"""


def read_structure(graph: Graph, company: Key) -> Structure:
    """Parties go by their main label, so a company that banks here is a Customer."""
    company, member = _member(graph.read(COMPANY, id=company.id, label=company.label)[0])
    members = {company: member}
    holders: dict[Key, list[Stake]] = {}
    layer = {company.id: company} if member.is_company else {}  # among companies, an id is unique
    room = MAX_STAKES
    for _ in range(MAX_LAYERS):
        stored: dict[Key, list[tuple[Key, Row]]] = {layer[id]: [] for id in sorted(layer)}
        next_layer = {}
        for row in graph.read(STAKES, ids=list(layer), limit=room + 1):
            owner, member = _member(row)
            if member.is_company and owner not in members:
                next_layer[owner.id] = owner
            members[owner] = member
            for id, properties in row["stakes"]:
                stored[layer[id]].append((owner, properties))
            room -= len(row["stakes"])
        if room < 0:
            break
        holders |= {held: _stakes(held, rows) for held, rows in stored.items() if rows}
        if not next_layer:
            return Structure(company, holders, members)
        layer = next_layer
    raise Refused(
        f"The structure is past the limit of {MAX_LAYERS} layers or {MAX_STAKES:,} stakes, so it wasn't worked out."
    )


def _member(row: Row) -> tuple[Key, Member]:
    party = Party(**row["party"])
    return Key(main_label(row["labels"]), party.id), Member(party, "Company" in row["labels"], row["kind"])


def _stakes(company: Key, rows: list[tuple[Key, Row]]) -> list[Stake]:
    """Those with no single figure first, then the largest."""
    try:
        ordered = sorted(rows, key=lambda row: -float(row[1].get("share", "inf")))
        return [_stake(owner, stored) for owner, stored in ordered]
    except (ValueError, TypeError, ZeroDivisionError):
        raise Refused(f"A share of {company.id} is no number. Store it as a percentage, such as 25.") from None


def _stake(owner: Key, stored: Row) -> Stake:
    most = 100 if stored.get("holds_shares", True) else 0
    return Stake(
        owner=owner,
        low=_fraction(stored.get("share_min", stored.get("share", 0))),
        high=_fraction(stored.get("share_max", stored.get("share", most))),
        control=bool(stored.get("control")),
        declared_indirect=_fraction(stored.get("declared_indirect", 0)),
        role=stored.get("role"),
        declared_beneficial=bool(stored.get("declared_beneficial")),
    )


@lru_cache(maxsize=10_000)
def _fraction(percent: float | str) -> Fraction:
    """Through its text, so that 0.1 is a tenth and not the float nearest to it."""
    return Fraction(str(percent)) / 100


HELD = f"""
MATCH (owner:Customer|Company|Owner) WHERE owner.id IN $ids
MATCH (owner)-[r:HAS_STAKE_IN]->(c) WHERE NOT coalesce(r.ended, false)
WITH owner, r, c LIMIT $limit
RETURN labels(owner) AS owner_labels, owner.id AS owner_id, properties(r) AS stake,
  labels(c) AS labels, {PARTY} AS party, c.kind AS kind
ORDER BY c.id, owner_id
"""
SANCTIONED = f"""
MATCH (c:Customer|Company|Owner) WHERE c.sanctioned = true
RETURN labels(c) AS labels, {PARTY} AS party, c.kind AS kind ORDER BY c.id
"""
STAKEHOLDERS = """
MATCH (c)-[:HAS_STAKE_IN]->() WITH DISTINCT c ORDER BY c.id
RETURN collect([labels(c), c.id]) AS found
"""


def read_holdings(graph: Graph, owners: Iterable[Key]) -> tuple[dict[Key, list[Stake]], dict[Key, Member]]:
    """Every company below the owners, with those of its stakes that they or such companies hold."""
    seen = set(owners)
    layer = set(seen)
    stored: dict[Key, list[tuple[Key, Row]]] = defaultdict(list)
    members = {}
    room = MAX_STAKES
    while layer and room >= 0:
        rows = graph.read(HELD, ids=sorted(key.id for key in layer), limit=room + 1)
        room -= len(rows)
        for row in rows:
            owner = Key(main_label(row["owner_labels"]), row["owner_id"])
            if owner in layer:
                company, member = _member(row)
                members[company] = member
                stored[company].append((owner, row["stake"]))
        layer = members.keys() - seen
        seen |= layer
    if room < 0:
        raise Refused(f"The holdings are past the limit of {MAX_STAKES:,} stakes, so they weren't worked out.")
    return {company: _stakes(company, rows) for company, rows in stored.items()}, members


def marked_sanctioned(graph: Graph) -> dict[Key, Member]:
    return dict(map(_member, graph.read(SANCTIONED)))


def stakeholders(graph: Graph) -> list[Key]:
    return [Key(main_label(labels), id) for labels, id in graph.read(STAKEHOLDERS)[0]["found"]]
