"""The reviewer's part: looking for an alert's innocent explanation, and proposing an outcome."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from kyc.domain.cases import Outcome
from kyc.domain.documents.mentions import Mention
from kyc.domain.explaining.accounting import Paper
from kyc.domain.explaining.dealings import Dealing, dealings_of
from kyc.domain.explaining.payments import PaymentReview
from kyc.domain.explaining.proposal import NO_PROPOSAL, Reason, propose
from kyc.domain.payments import Payment
from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.thresholds import Thresholds
from kyc.graph.case_facts import entries_of
from kyc.graph.connection import Graph
from kyc.graph.decisions import alerted_elsewhere
from kyc.graph.documents import documents_with, mentions_of, passages_of
from kyc.graph.entities import accounts_of, owners_of
from kyc.progress import Progress
from kyc.schemas import Block, Key, Result, Subject, Tree
from kyc.text import count, quoted
from kyc.tools.casework import standing
from kyc.tools.core.arguments import Arguments, Id, Refers
from kyc.tools.core.definition import tool
from kyc.tools.work_up import WorkUp, WorkUpArguments, work_up
from kyc.workspace.kept import Kept

MOST_PAYMENTS = 40  # that are listed
MOST_OWNERS = 10
TITLES = {"bar": "For a person to clear", "concern": "For concern", "innocent": "Against", "gap": "Not known"}


class WeighArguments(Arguments):
    entity_id: Annotated[Id, Refers("Customer", "Account")]


class Weighed(Result):
    entity: Subject
    proposed: Outcome | None
    reasons: list[Reason]
    other_alerts: list[str]  # another system's, each in a sentence
    payments: list[Payment]  # the largest of those that were alerted
    holders: dict[str, str]  # of their accounts

    def headline(self) -> str:
        return f"By the rules, the proposed outcome for {self.entity.title} is: {self.proposed or NO_PROPOSAL}."

    def details(self) -> list[str]:
        sentences = [f"{TITLES[reason.side]}, on {self.entity.id}: {reason.text}" for reason in self.reasons]
        holders: dict[str | None, str] = dict(self.holders.items())
        return [*sentences, *self.other_alerts, *(f"Alerted: {one.sentence(holders)}" for one in self.payments)]

    def view(self) -> list[Block]:
        sides = {title: [one.text for one in self.reasons if one.side == side] for side, title in TITLES.items()}
        trees: list[Block] = [Tree(title, lines) for title, lines in sides.items() if lines]
        return [*trees, *self.other_alerts, Payment.table(self.payments, "Alerted payments")]

    def subjects(self) -> list[Subject]:
        return [self.entity]


@tool(
    "Is there an innocent explanation for CUST_00001?",
    "What outcome would you propose for her?",
    "Weigh up the alert on CUST_00001",
)
def weigh_alert(
    arguments: WeighArguments, graph: Graph, thresholds: Thresholds, policy: RiskPolicy, kept: Kept, progress: Progress
) -> Weighed:
    """Set a subject's alerted payments beside their documents and habits, and propose an outcome."""
    work = work_up.function(WorkUpArguments(entity_id=arguments.entity_id), graph, thresholds, policy, kept, progress)
    subject = work.entity
    accounts = accounts_of(graph, subject)
    findings = [one for one in (work.patterns.findings if work.patterns else []) if one.is_conduct_of(subject)]
    elsewhere = alerted_elsewhere(graph, subject, accounts)
    ids = {id for finding in findings for id in finding.transaction_ids}
    ids.update(id for alert in elsewhere for id in alert.payments)

    entries = entries_of(graph, accounts, ids)
    holders = owners_of(graph, {end for one in entries for end in (one.from_account, one.to_account) if end})
    dealings = dealings_of(entries, set(accounts), holders)
    alerted = [dealing for dealing in dealings if dealing.id in ids]
    rest = [dealing for dealing in dealings if dealing.id not in ids]
    review = PaymentReview(
        alerted, rest, _papers(graph, work, alerted), standing.household_of(work), thresholds.structuring
    )
    unexplained = set() if review.explanation else {dealing.id for dealing in review.unexplained}
    mentions = [*(work.documents.mentions if work.documents else []), *_of_owners(graph, work)]
    reasons = [
        *standing.of_sanctions(work),
        *standing.of_documents(mentions, review.explaining_documents),
        *standing.of_sharing(work),
        *standing.of_shapes(findings, unexplained),
        *review.reasons(),
        *standing.of_gaps(work),
        *_missing(ids - {entry.id for entry in entries}, bool(alerted or findings)),
    ]
    largest = sorted(alerted, key=lambda dealing: -dealing.weight)[:MOST_PAYMENTS]
    listed = sorted((dealing.payment for dealing in largest), key=lambda payment: payment.order)
    ends = {end for payment in listed for end in (payment.from_account, payment.to_account)}
    return Weighed(
        entity=subject,
        proposed=propose(reasons, review.explanation),
        reasons=sorted(reasons, key=lambda reason: -reason.points),
        other_alerts=[
            f"Another system raised {alert.id} on {subject.title}, for {quoted(alert.rule or 'no stated rule')}."
            for alert in elsewhere
        ],
        payments=listed,
        holders={account: parties[0].title for account, parties in holders.items() if account in ends},
        total=len(alerted),
        warnings=work.warnings,
        coverage=f"Weighed {count(len(alerted), 'alerted payment')} beside {len(rest):,} others. It decides nothing.",
    )


def _papers(graph: Graph, work: WorkUp, alerted: Sequence[Dealing]) -> list[Paper]:
    """Candidates too: one that has the amounts and parties of their payments is hardly a namesake's."""
    mentions = [one for one in (work.documents.mentions if work.documents else []) if one.bearing != "namesake"]
    ids = [mention.document_id for mention in mentions if alerted]
    documents, passages = documents_with(graph, ids), passages_of(graph, ids)
    papers = []
    for mention in mentions:
        if mention.document_id in documents:
            text = "\n\n".join(passage.text for passage in passages[mention.document_id])
            is_filed = str(mention.entity.key) in documents[mention.document_id].filed_under
            papers.append(Paper(mention, text, is_filed))
    return papers


def _of_owners(graph: Graph, work: WorkUp) -> list[Mention]:
    if not (work.documents and work.ownership):
        return []
    owners = [owner for owner in work.ownership.owners if owner.beneficial or owner.control][:MOST_OWNERS]
    mentions = mentions_of(graph, [Key(owner.label, owner.id) for owner in owners])
    return [mention for mention in mentions if mention.verdict != "rejected"]


def _missing(absent: set[str], has_grounds: bool) -> Iterator[Reason]:
    if absent:
        yield Reason(side="gap", text=f"The graph lacks {count(len(absent), 'alerted payment')}.")
    elif not has_grounds:
        yield Reason(side="gap", text="No finding or alert names a payment of theirs, so none was weighed.")
