"""The points and bands of the rating. They are defaults, not law: `risk.toml` in the workspace changes them."""

from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from kyc.domain.thresholds import Rule


class Points(Rule):
    sanctioned: NonNegativeInt = 100
    sanctions_hit: NonNegativeInt = 40  # open, or on a counterparty; a confirmed one counts as `sanctioned`
    pep: NonNegativeInt = 40
    watchlist: NonNegativeInt = 30
    business: NonNegativeInt = 20
    adverse_media: NonNegativeInt = 20
    opaque_ownership: NonNegativeInt = 20
    flagged_owner: NonNegativeInt = 40
    medium_country: NonNegativeInt = 10
    high_country: NonNegativeInt = 40
    prohibited_country: NonNegativeInt = 100
    payments_with_countries: NonNegativeInt = 20
    product: NonNegativeInt = 15
    cash: NonNegativeInt = 15
    remote_onboarding: NonNegativeInt = 5
    profile_deviation: NonNegativeInt = 15
    patterns: NonNegativeInt = 20
    escalated: NonNegativeInt = 40


class ReviewYears(Rule):
    """The longest gaps that the EU's AMLR (Art. 26) allows."""

    high: PositiveInt = Field(1, le=100)
    medium: PositiveInt = Field(5, le=100)
    low: PositiveInt = Field(5, le=100)


class RiskPolicy(Rule):
    points: Points = Points()
    medium_from: PositiveInt = 20
    high_from: PositiveInt = 40
    review_years: ReviewYears = ReviewYears()
    cash_percent: float = Field(25, gt=0, le=100)  # of the payments that a customer received, by number
    opaque_layers: PositiveInt = 4
    # Each is looked for at the start of a word, in the occupation or industry, the kind of account, and the channel.
    businesses: list[str] = [
        *("casino", "gambling", "betting", "money service", "money transfer", "remittance", "bureau de change"),
        *("currency exchange", "crypto", "virtual asset", "precious", "jewel", "art dealer", "antique", "arms"),
        *("weapons", "pawn", "scrap", "car dealer", "real estate", "estate agent", "company formation"),
    ]
    products: list[str] = ["private bank", "correspondent", "trade finance", "prepaid", "crypto", "pooled", "escrow"]
    remote_channels: list[str] = ["online", "remote", "mobile", "app", "web", "internet", "phone", "non face", "broker"]

    @model_validator(mode="after")
    def _has_its_bands_in_order(self) -> Self:
        if self.medium_from > self.high_from:
            raise ValueError("medium_from must not be above high_from")
        return self
