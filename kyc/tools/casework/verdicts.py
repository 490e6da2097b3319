"""A person's verdict on a screening hit. No tool offers this to a model."""

from kyc.domain.screening.counterparties import CounterpartyHit
from kyc.domain.screening.hits import Verdict
from kyc.errors import NotFound
from kyc.graph.connection import Graph
from kyc.graph.entities import NAMED_LABELS, find_entity
from kyc.graph.partial import watching_loads
from kyc.schemas import Subject
from kyc.text import quoted
from kyc.tools.screening.hits import record_review
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right


def give_verdict(
    workspace: Workspace,
    actor: Actor,
    verdict: Verdict,
    customer: str,
    entry_id: str,
    reason: str,
    counterparty: str | None = None,
) -> str:
    asked = {"verdict": f"{verdict} {customer} on {entry_id}", "reason": reason}
    with (
        workspace.perform(actor, Action("review", Right.DECIDE, asked, writes=True)) as record,
        watching_loads(workspace.graph),
    ):
        party = _party_or_account(workspace.graph, customer)
        found, *_ = record_review(workspace.graph, actor.user, party, entry_id, verdict, reason, counterparty)
        record.update(verdict=f"{verdict} {party.id} on {found.review_key[1]}", subject=str(party.key))
    being = "is" if verdict == "confirmed" else "is not"
    who = found.customer.title
    if isinstance(found, CounterpartyHit):
        who = f"{quoted(found.counterparty)}, on the payments of {party.title},"
    return f"{verdict.title()}: {who} {being} {found.hit.sentence()}."


def _party_or_account(graph: Graph, given: str) -> Subject:
    """An account has hits too, on its counterparties."""
    try:
        return find_entity(graph, given, NAMED_LABELS)
    except NotFound:
        return find_entity(graph, given, (*NAMED_LABELS, "Account"))
