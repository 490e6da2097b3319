"""What a detector reports."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from pydantic import BaseModel

from kyc.domain.payments import DAY, Transfer

# In order of precedence: a shape that is mostly part of an earlier one is not reported again.
Kind = Literal[
    "ring", "stack", "bipartite", "scatter_gather", "gather_scatter", "structuring", "fan_in", "fan_out", "chain",
    "dormant_reactivation", "pass_through", "shared_identity", "large_cash", "profile_deviation", "high_risk_country",
]  # fmt: skip
PRECEDENCE: tuple[Kind, ...] = get_args(Kind)
# These compare a total with a line, and are reported whatever shape their payments also have.
RULES: tuple[Kind, ...] = ("large_cash", "profile_deviation", "high_risk_country")

INNOCENT: dict[Kind, str] = {
    "ring": "A refund, or a loan that was repaid.",
    "scatter_gather": "Contractors who share a supplier.",
    "gather_scatter": "A marketplace, or someone who collects for a group.",
    "structuring": "A shop's takings, or work that is paid for in cash.",
    "fan_in": "A shop, a landlord, or a collection for a gift.",
    "fan_out": "Payroll, or an estate being shared out.",
    "dormant_reactivation": "The sale of a house, or an inheritance.",
    "pass_through": "A salary followed by the rent, or a loan spent at once.",
    "shared_identity": "A household, or one person recorded twice.",
    "stack": "Subcontractors who share their clients and their suppliers.",
    "bipartite": "Guests who give to the same few people, or customers of the same few traders.",
    "chain": "A chain of house sales, or like sums that meet by chance.",
    "large_cash": "A shop's takings, or a car bought or sold for cash. It may need a cash report all the same.",
    "profile_deviation": "The sale of a house, an inheritance, or a profile that is out of date.",
    "high_risk_country": "Money for a family, or ordinary trade.",
}
INNOCENT_WITHDRAWALS = "Wages or suppliers that are paid in cash, or a purchase paid in instalments."
BASE_STRENGTH = 40  # for having the shape at all
MAX_STRENGTH = 100


class ScorePart(NamedTuple):
    reason: str
    points: int


class Finding(BaseModel):
    id: str
    kind: Kind
    description: str
    strength: int = BASE_STRENGTH
    reasons: list[str] = [f"it has the shape (+{BASE_STRENGTH})"]
    principal_accounts: list[str]  # whose conduct it is, as against their counterparties
    principal_customers: list[str] = []
    account_ids: list[str]
    transaction_ids: list[str]
    customer_ids: list[str] = []
    identifier_ids: list[str] = []
    amounts_compared: bool = True
    also_fits: list[Kind] = []
    occurrence: str | None = None  # of a total over a day or a month: what it stays, however many payments join it
    value: float = 0  # in dollars where there is a rate; money passed along is counted once
    value_currency: str | None = None  # none if some have a rate and others not
    first_time: int | None = None
    last_time: int | None = None

    @property
    def is_of_a_rule(self) -> bool:
        return self.kind in RULES

    @property
    def marks(self) -> list[str]:
        """What a decision on it covers. If all of them were decided on, it is nothing new."""
        if self.occurrence:
            return [self.occurrence]
        if self.is_of_a_rule:
            return [f"{self.kind} {id}" for id in self.transaction_ids]
        return [f"payment {id}" for id in self.transaction_ids] or [self.id]


@dataclass
class Draft:
    """A finding with the transfers behind it, until the sweep has weighed it against the others."""

    finding: Finding
    transfers: list[Transfer] = field(default_factory=list)

    @property
    def value(self) -> float:
        return self.finding.value

    def copy(self) -> "Draft":
        return Draft(self.finding.model_copy(update={"reasons": list(self.finding.reasons)}), self.transfers)

    def strengthen(self, *signs: ScorePart) -> "Draft":
        for sign in signs:
            self.finding.strength = min(MAX_STRENGTH, self.finding.strength + sign.points)
            self.finding.reasons.append(f"{sign.reason} (+{sign.points})")
        return self


def flow(
    kind: Kind,
    description: str,
    transfers: Sequence[Transfer],
    principals: Iterable[str],
    signs: Iterable[ScorePart],
    compared: bool,
) -> Draft:
    """The draft of a pattern in payments. `signs` are what makes it stronger than its shape alone."""
    ids = [transfer.id for transfer in transfers]
    ends: list[str] = []
    for transfer in transfers:
        ends += (transfer.source, transfer.target)
    finding = Finding(
        id=stable_id("FIND", kind, *sorted(ids)),
        kind=kind,
        description=description,
        principal_accounts=list(principals),
        account_ids=[account for account in dict.fromkeys(ends) if account],
        transaction_ids=ids,
        amounts_compared=compared,
        value=round(_value(transfers), 2),
        value_currency=_currency_of_worth(transfers),
        first_time=transfers[0].time,
        last_time=transfers[-1].time,
    )
    return Draft(finding, list(transfers)).strengthen(*signs)


def _value(transfers: Sequence[Transfer]) -> float:
    """Money passed along is counted once: the largest sum that any one account sent or received."""
    sent: dict[str, float] = defaultdict(float)
    received: dict[str, float] = defaultdict(float)
    for transfer in transfers:
        sent[transfer.source] += worth(transfer)
        received[transfer.target] += worth(transfer)
    return max([*sent.values(), *received.values()], default=0)


def _currency_of_worth(transfers: Sequence[Transfer]) -> str | None:
    currencies = {transfer.currency if transfer.usd is None else "USD" for transfer in transfers}
    return currencies.pop() if len(currencies) == 1 else None


def worth(transfer: Transfer) -> float:
    """In dollars; without a rate, at face value, which serves for ordering but never for a figure."""
    return transfer.amount if transfer.usd is None else transfer.usd


def comparable(transfers: Sequence[Transfer]) -> bool:
    return len({t.currency for t in transfers}) <= 1 or in_dollars(transfers)


def in_dollars(transfers: Sequence[Transfer]) -> bool:
    """Whether they can be held against a threshold in dollars."""
    return all(transfer.usd is not None for transfer in transfers)


def duration(transfers: Sequence[Transfer]) -> str:
    days = round((transfers[-1].time - transfers[0].time) / DAY, 1)
    return "1 day" if days == 1 else f"{days:g} days"


def stable_id(prefix: str, *parts: str) -> str:
    digest = hashlib.sha256("\0".join(parts).encode()).hexdigest()
    return f"{prefix}_{digest[:10].upper()}"
