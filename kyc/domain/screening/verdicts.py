"""How analysts' verdicts apply to the hits of today."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from kyc.domain.screening.hits import CustomerHit, Verdict


class Review(NamedTuple):
    party_id: str
    label: str | None  # older verdicts have none
    id_is_shared: bool  # by several of the graph's parties
    entry_id: str
    fingerprint: str
    verdict: Verdict
    author: str
    day: str
    reason: str

    def is_about(self, found: CustomerHit) -> bool:
        """For a hit with this review's id and entry: whether it is the same party's, and not a stranger's."""
        if not self.id_is_shared:
            return True  # whatever the label: an owner may since have turned out to be a company
        if self.label:
            return self.label == found.label
        return self.fingerprint == found.hit.fingerprint


def apply_reviews(hits: Iterable[CustomerHit], reviews: Iterable[Review]) -> None:
    """Give each hit the last of its reviews, which come oldest first.

    A cleared hit opens again when either record changes. A confirmed one stays so while it is a hit.
    """
    history: dict[tuple[str, str], list[Review]] = defaultdict(list)
    for review in reviews:
        history[review.party_id, review.entry_id].append(review)
    for found in hits:
        hit = found.hit
        own = [review for review in history[found.review_key] if review.is_about(found)]
        if not own:
            continue
        last = own[-1]
        hit.review = f"{last.verdict} by {last.author} on {last.day}: {last.reason}"
        if last.verdict == "confirmed" or last.fingerprint == hit.fingerprint:
            hit.status = last.verdict
        else:
            hit.status = "open"
            hit.review += " (a record has changed since)"
