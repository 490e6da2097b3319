"""One customer's risk rating, with every factor behind it."""

from datetime import UTC, datetime
from typing import Annotated, get_args

from pydantic import BaseModel

from kyc.domain.detection.sweep import sweep_entity
from kyc.domain.parties import Party
from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.risk.rating import Band, Rating, next_review, rate
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.graph.lists import loaded_lists
from kyc.graph.particulars import particulars_of
from kyc.graph.records import GraphRecords
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing, quoted
from kyc.tools.core.arguments import Arguments, Id, Refers
from kyc.tools.core.assessing import factors_of
from kyc.tools.core.definition import tool
from kyc.tools.screening.hits import Screener


class RiskArguments(Arguments):
    customer_id: Annotated[Id, Refers("Customer")]


class RiskFactor(BaseModel):
    group: str
    name: str
    points: int | None  # none if it is unknown
    most: int
    reason: str

    @property
    def shown(self) -> str:
        return "unknown" if self.points is None else f"{self.points:+}"


class Risk(Result):
    customer: Party
    rating: Rating
    score: int
    could_reach: Band
    factors: list[RiskFactor]
    rating_on_file: str | None  # the bank's own
    last_review: str | None
    next_review: str | None
    is_overdue: bool
    next_review_on_file: str | None = None  # at the bank's own rating, if that makes it sooner

    def headline(self) -> str:
        who = self.customer.title
        counted = [f"{factor.name} {factor.shown}" for factor in self.factors if factor.points]
        unknown = [factor.name for factor in self.factors if factor.points is None]
        text = f"{who} is rated {self.rating} risk, with {count(self.score, 'point')}"
        if self.rating == "unknown":
            text = f"The risk of {who} is unknown: too little is recorded to call it low"
        text += f" ({listing(counted, 20)})." if counted else "."
        if unknown:
            text += f" Unknown, and so not counted: {listing(unknown, 20)}."
        return text

    def details(self) -> list[str]:
        who = self.customer.title
        sentences = [self._review()]
        if self.rating_on_file:
            sentences.append(f"The bank's own rating on file for {who} is {quoted(self.rating_on_file)}.")
        if self.could_reach != self.rating:
            sentences.append(f"At their worst, the unknown factors would make {who} {self.could_reach} risk.")
        for factor in sorted(self.factors, key=lambda factor: -(factor.points or 0)):
            sentences.append(f"For {who}, the risk factor “{factor.name}” is {factor.shown}: {factor.reason}.")
        return sentences

    def _review(self) -> str:
        who = self.customer.title
        if not self.next_review:
            return f"No last review is recorded for {who}, so the next has no date."
        due = "was due" if self.is_overdue else "is due"
        text = f"At this rating, the next review of {who} {due} on {self.next_review}; "
        text += f"the last was on {self.last_review}."
        if self.next_review_on_file:
            text += f" At the bank's own rating, the date is {self.next_review_on_file}."
        return text

    def view(self) -> list[Block]:
        rows = [(factor.group, factor.name, factor.shown, factor.reason) for factor in self.factors]
        total = ("", "Total", str(self.score), self.rating)
        return [Table(("Group", "Risk factor", "Points", "Why"), [*rows, total]), self._review()]

    def subjects(self) -> list[Subject]:
        return [self.customer.subject()]


@tool(
    "Assess the risk of CUST_00001",
    "How risky is this customer?",
    "Give me a risk assessment for him",
    "Which risk factors does CUST_00001 have?",
    "When is her next review due?",
)
def assess_risk(
    arguments: RiskArguments, graph: Graph, thresholds: Thresholds, policy: RiskPolicy, progress: Progress
) -> Risk:
    """Rate a customer's risk as a sum of factors, say which are unknown, and give the next review date."""
    subject = entity(graph, arguments.customer_id, ("Customer",))
    (known,) = particulars_of(graph, [subject.id])
    found = sweep_entity(GraphRecords(graph), thresholds, subject.key)
    hits, warnings = None, list(found.gaps)
    if loaded_lists(graph):
        screener = Screener(graph)
        hits = [*screener.customers([subject.id]), *screener.counterparties_of(subject).hits]
        warnings += screener.warnings
    (factors,) = factors_of(graph, policy, [known], found, hits, progress)
    rated = rate(factors, policy)
    due = next_review(known.last_review, rated.rating, policy)
    own = next((band for band in get_args(Band) if band == (known.own_rating or "").lower()), rated.rating)
    due_on_file = next_review(known.last_review, own, policy)
    return Risk(
        customer=known.party,
        **rated._asdict(),
        factors=[RiskFactor(**factor._asdict()) for factor in factors],
        rating_on_file=known.own_rating,
        last_review=known.last_review and known.last_review[:10],
        next_review=str(due) if due else None,
        is_overdue=bool(due and due < datetime.now(UTC).date()),
        next_review_on_file=str(due_on_file) if due and due_on_file and due_on_file < due else None,
        warnings=warnings,
        coverage=f"The rating is medium from {policy.medium_from} points, and high from {policy.high_from}.",
    )
