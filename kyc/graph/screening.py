"""The records that are screened, and analysts' verdicts on their hits."""

from collections.abc import Collection

from kyc.domain.parties import Party
from kyc.domain.screening.hits import CustomerHit, Verdict
from kyc.domain.screening.records import Facts, PartyRecord
from kyc.domain.screening.verdicts import Review
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY
from kyc.graph.vocabulary import main_label
from kyc.schemas import Key

_RECORD = f"""
RETURN labels(c) AS labels, {PARTY} AS party, c.kind AS kind, toString(c.birth_date) AS birth_date,
  c.country AS country, [] + coalesce(c.aliases, []) AS aliases,
  [(c)-[:HAS_DOCUMENT]->(d) WHERE d.value IS NOT NULL | d.value] AS identifiers
ORDER BY c.id
"""
EVERYONE = f"MATCH (c:Customer|Company|Owner){_RECORD}"
WITH_IDS = f"MATCH (c:Customer|Company|Owner) WHERE c.id IN $ids{_RECORD}"
REVIEWS = """
MATCH (r:KycReview) WHERE r.customer_id IN $ids
RETURN r.customer_id AS party_id, r.customer_label AS label,
  COUNT { (c:Customer|Company|Owner {id: r.customer_id}) } > 1 AS id_is_shared,
  r.entry_id AS entry_id, r.fingerprint AS fingerprint, r.verdict AS verdict, r.author AS author,
  left(toString(r.time), 10) AS day, r.reason AS reason
ORDER BY r.time
"""
ADD_REVIEW = "CREATE (r:KycReview) SET r = $review, r.time = datetime(), r.id = randomUUID(), r.kyc_source = 'review'"


def all_records(graph: Graph) -> list[PartyRecord]:
    return [_record(row) for row in graph.read(EVERYONE)]


def records_of(graph: Graph, keys: Collection[Key]) -> list[PartyRecord]:
    """A company that banks here answers to either of its labels."""
    wanted = set(keys)
    records = []
    for row in graph.read(WITH_IDS, ids=[key.id for key in keys]):
        if any(Key(label, row["party"]["id"]) in wanted for label in row["labels"]):
            records.append(_record(row))
    return records


def _record(row: Row) -> PartyRecord:
    facts = Facts(row["kind"], row["birth_date"], row["country"], sorted(row["identifiers"]))
    return PartyRecord(main_label(row["labels"]), Party(**row["party"]), facts, list(map(str, row["aliases"])))


def reviews_of(graph: Graph, party_ids: Collection[str]) -> list[Review]:
    """Oldest first."""
    return [Review(**row) for row in graph.read(REVIEWS, ids=list(party_ids))]


def add_review(graph: Graph, found: CustomerHit, verdict: Verdict, author: str, reason: str) -> None:
    party_id, entry_id = found.review_key
    review = {
        "customer_id": party_id,
        "customer_label": found.label,
        "entry_id": entry_id,
        "fingerprint": found.hit.fingerprint,
        "verdict": verdict,
        "reason": reason,
        "author": author,
    }
    graph.write(ADD_REVIEW, review=review)
