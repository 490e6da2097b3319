"""What a bank's data holds, as far as queries and the reading of questions depend on it."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

Kind = Literal["text", "number", "flag", "date"]


class Property(BaseModel):
    kind: Kind
    values: list[str] = []  # all of them, if they are few


class Profile(BaseModel):
    properties: dict[str, dict[str, Property]] = {}  # by label, then by name
    first_day: date | None = None
    last_day: date | None = None
    all_zoned: bool = False  # every timestamp is a zoned DateTime, so the index serves
    all_in_cents: bool = False  # every amount is a whole number of hundredths that a float holds exactly
    has_undenominated: bool = False  # some payment has no currency
    reference_words: list[str] = []  # the commonest
    party_names: list[str] = []  # the commonest that payments give to outside parties
    country_risk: dict[str, str] = {}  # the highest level, by code and by each spelling that customers have
    rates: dict[str, list[tuple[date, float]]] = {}  # US dollars per unit, in date order

    def values(self, label: str, name: str) -> list[str]:
        found = self.properties.get(label, {}).get(name)
        return found.values if found else []

    @property
    def has_payment_countries(self) -> bool:
        return not self.properties.get("Transaction", {}).keys().isdisjoint(["from_country", "to_country"])

    @property
    def currencies(self) -> list[str]:
        return self.values("Transaction", "currency")

    @property
    def has_one_currency(self) -> bool:
        return len(self.currencies) + self.has_undenominated <= 1
