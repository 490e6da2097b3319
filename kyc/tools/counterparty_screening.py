"""Sanctions screening of the other side of payments."""

from typing import Annotated

from pydantic import Field

from kyc.domain.screening.counterparties import CounterpartyHit
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count
from kyc.tools.core.arguments import Arguments, Id, Limit, Refers
from kyc.tools.core.definition import tool
from kyc.tools.screening.hits import Screener
from kyc.workspace.kept import Kept

IN_HEADLINE = 3


class CounterpartyArguments(Arguments):
    entity_id: Annotated[Id | None, Refers("Customer", "Account")] = Field(None, description="Or else the whole bank")
    limit: Limit = 100


class CounterpartyScreening(Result):
    entity: Subject | None
    names: int  # distinct ones that were screened
    hits: list[CounterpartyHit]
    cleared: int

    def headline(self) -> str:
        whose = f"the payments of {self.entity.title}" if self.entity else "the bank's payments"
        if not (self.names or self.hits):
            return f"No outside party is named on {whose}, so none was screened."
        if not self.hits:
            text = f"Of the {count(self.names, 'name')} on {whose}, none has an open hit on the lists loaded."
        else:
            text = f"The counterparties on {whose} have {count(self.total or 0, 'hit')}."
            text += "".join(f" {hit.sentence()}." for hit in self.hits[:IN_HEADLINE])
        return f"{text} Left out: {count(self.cleared, 'cleared hit')}." if self.cleared else text

    def details(self) -> list[str]:
        return [f"{hit.sentence()} ({', '.join(hit.payment_ids[-5:])})." for hit in self.hits]

    def alarms(self) -> list[str]:
        return [self.headline()] if self.hits else []

    def view(self) -> list[Block]:
        trees: list[Block] = []
        for found in self.hits:
            payments = f"Payments: {', '.join(found.payment_ids[-10:])}"
            trees.append(Tree(f"{found.whose}, with {found.shown}", [found.hit.tree(), payments]))
        return trees

    def subjects(self) -> list[Subject]:
        if self.entity:
            return [self.entity]
        return [hit.customer.subject().model_copy(update={"label": hit.label}) for hit in self.hits]


@tool(
    "Screen the counterparties of CUST_00001",
    "Do any counterparties have a sanctions hit?",
)
def screen_counterparties(
    arguments: CounterpartyArguments, graph: Graph, kept: Kept, progress: Progress
) -> CounterpartyScreening:
    """Screen the outside parties that payments name, for one customer or account or for the whole bank."""
    subject = entity(graph, arguments.entity_id, ("Customer", "Account")) if arguments.entity_id else None
    screener = Screener(graph)
    found = screener.counterparties_of(subject) if subject else screener.every_counterparty(kept, progress)
    hits = [one for one in found.hits if one.hit.status != "cleared"]
    coverage = f"{screener.coverage} Counterparties who are customers are screened as customers."
    if len(hits) > arguments.limit:
        coverage += f" Listed: the best {arguments.limit:,} hits."
    warnings = list(screener.warnings)
    if found.nameless:
        warnings.append(f"Not screened, as no outside party is named: {count(found.nameless, 'payment')}.")
    return CounterpartyScreening(
        entity=subject,
        names=found.names,
        hits=hits[: arguments.limit],
        cleared=len(found.hits) - len(hits),
        total=len(hits),
        truncated=len(hits) > arguments.limit,
        warnings=warnings,
        coverage=coverage,
    )
