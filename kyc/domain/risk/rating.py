"""From the factors to a rating, and from that to the next review."""

from datetime import date
from typing import Literal, NamedTuple

from kyc.domain.risk.factors import Factor
from kyc.domain.risk.policy import RiskPolicy

Band = Literal["low", "medium", "high"]
Rating = Literal["low", "medium", "high", "unknown"]


class Rated(NamedTuple):
    rating: Rating
    score: int
    could_reach: Band  # if every unknown factor turned out at its worst


def rate(factors: list[Factor], policy: RiskPolicy) -> Rated:
    """Points raise a rating however little else is known. "Low" takes knowing at least half of the factors."""
    score = sum(factor.points or 0 for factor in factors)
    unknown = [factor for factor in factors if factor.points is None]
    band = _band(score, policy)
    worst = _band(score + sum(factor.most for factor in unknown), policy)
    is_blind = band == "low" and 2 * len(unknown) > len(factors)
    return Rated("unknown" if is_blind else band, score, worst)


def _band(score: int, policy: RiskPolicy) -> Band:
    if score >= policy.high_from:
        return "high"
    return "medium" if score >= policy.medium_from else "low"


def next_review(last_review: str | None, rating: Rating, policy: RiskPolicy) -> date | None:
    """None without a last review that can be read. An unknown rating is reviewed as often as a high one."""
    years: int = getattr(policy.review_years, "high" if rating == "unknown" else rating)
    try:
        last = date.fromisoformat((last_review or "")[:10])
        day = 28 if (last.month, last.day) == (2, 29) else last.day
        return date(last.year + years, last.month, day)
    except ValueError:
        return None
