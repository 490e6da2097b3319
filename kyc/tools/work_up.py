"""One call that prepares a case."""

from collections.abc import Iterator
from typing import Annotated, Any

from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.thresholds import Thresholds
from kyc.errors import KycError
from kyc.graph.connection import Graph
from kyc.graph.entities import entity, owners_of
from kyc.graph.lists import loaded_lists
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import listing
from kyc.tools.activity import Activity, summarize_activity
from kyc.tools.core.arguments import Arguments, Id, Refers
from kyc.tools.core.definition import A, R, Tool, tool
from kyc.tools.counterparty_screening import CounterpartyScreening, screen_counterparties
from kyc.tools.customer import CustomerFile, get_customer_and_accounts
from kyc.tools.detect import Patterns, detect_patterns
from kyc.tools.documents.dossier import Dossier, dossier_on, media_gap
from kyc.tools.owners import Ownership, find_owners
from kyc.tools.risk import Risk, assess_risk
from kyc.tools.screen import Screening, screen_name
from kyc.tools.shared_identifiers import SharedIdentifiers, find_shared_identifiers
from kyc.workspace.kept import Kept

NO_MEDIA = "Adverse media, and anything else outside this graph."
NOTHING_ELSE = "Anything else outside this graph."

IS_COMPANY = "MATCH (c:Customer:Company {id: $id}) RETURN c.id AS id"


class WorkUpArguments(Arguments):
    entity_id: Annotated[Id, Refers("Customer", "Account")]


class WorkUp(Result):
    entity: Subject
    profile: CustomerFile | None
    activity: Activity | None
    patterns: Patterns | None
    shared_identifiers: SharedIdentifiers | None
    screening: Screening | None
    ownership: Ownership | None
    not_checked: list[str]
    counterparty_screening: CounterpartyScreening | None = None
    risk: Risk | None = None
    documents: Dossier | None = None  # none if there is no document at all

    def parts(self) -> Iterator[Result]:
        screenings = (self.screening, self.counterparty_screening)
        found = (self.profile, self.activity, self.patterns, self.shared_identifiers)
        return filter(None, (*found, *screenings, self.ownership, self.documents, self.risk))

    def headline(self) -> str:
        return "\n".join(part.headline() for part in self.parts())

    def details(self) -> list[str]:
        sentences = []
        screenings = (self.screening, self.counterparty_screening)
        for part in (*screenings, self.patterns, self.profile, self.ownership, self.shared_identifiers, self.documents):
            sentences += part.details() if part else []
        sentences += [f"Not checked for {self.entity.title}: {gap}" for gap in self.not_checked]
        for later in (self.activity, self.risk):
            sentences += later.details() if later else []
        return sentences

    def alarms(self) -> list[str]:
        return [alarm for part in self.parts() for alarm in part.alarms()]

    def view(self) -> list[Block]:
        return [
            *(self.profile.view() if self.profile else []),
            *(self.activity.tables("Total", "Channel", "Counterparty") if self.activity else []),
            *(block for part in (self.patterns, self.shared_identifiers) if part for block in part.view()),
            *(
                block
                for part in (self.screening, self.counterparty_screening, self.ownership, self.documents, self.risk)
                if part
                for block in part.view()
            ),
            Tree("Not checked", self.not_checked),
        ]

    def subjects(self) -> list[Subject]:
        return [self.entity, *(subject for part in self.parts() for subject in part.subjects())]


@tool(
    "Work up CUST_00001",
    "Prepare the case on this customer",
    "Investigate CUST_00001",
    "Give me the full picture on her",
    "Run a complete due diligence review of CUST_00001",
    "Everything we know about ACCT_00001",
    "Do a deep dive on the first one",
    "Why was CUST_00001 alerted?",
    "Open the top alert",
    "Build a dossier and risk assessment for him",
)
def work_up(
    arguments: WorkUpArguments, graph: Graph, thresholds: Thresholds, policy: RiskPolicy, kept: Kept, progress: Progress
) -> WorkUp:
    """Prepare a case in one call: profile, activity, patterns, identifiers, screening, owners, documents, risk."""
    subject = entity(graph, arguments.entity_id, ("Customer", "Account"))
    holders = _holders(graph, subject)
    key = str(subject.key)
    failures: list[str] = []

    def attempt(part: Tool[A, R], given: dict[str, Any], *supplies: Any) -> R | None:
        try:
            return part.function(part.parse(given), *supplies)
        except KycError as error:  # the other parts are still worth having
            failures.append(f"{part.name} gave no result: {error}")
            return None

    has_lists = bool(loaded_lists(graph))
    profile = shared = screening = ownership = risk = None
    activity = attempt(summarize_activity, {"entity_id": key, "tx_limit": 5}, graph)
    patterns = attempt(detect_patterns, {"entity_id": key}, graph, thresholds, kept, progress)
    counterparties = attempt(screen_counterparties, {"entity_id": key}, graph, kept, progress) if has_lists else None
    if holders:
        customer = holders[0]
        profile = attempt(get_customer_and_accounts, {"customer_id": customer, "tx_limit": 0}, graph, thresholds)
        shared = attempt(find_shared_identifiers, {"customer_ids": holders}, graph, thresholds)
        risk = attempt(assess_risk, {"customer_id": customer}, graph, thresholds, policy, progress)
        if has_lists:
            screening = attempt(screen_name, {"name": f"Customer:{customer}"}, graph)
        if graph.read(IS_COMPANY, id=customer):
            ownership = attempt(find_owners, {"company_id": customer}, graph)

    documents = None
    try:
        documents = dossier_on(graph, progress, subject)
    except KycError as error:
        failures.append(f"The documents gave no result: {error}")
    search = documents.media_search if documents else None

    unchecked = list(failures)
    if gap := media_gap(search):
        unchecked.append(gap)
    if not has_lists:
        unchecked.append("Not screened: no sanctions list is loaded.")
    warnings = list(unchecked)
    for result in (activity, patterns, screening, counterparties, ownership, documents):
        if result:
            warnings += [warning for warning in result.warnings if warning not in warnings]
    if not holders:
        unchecked.append("Profile, identifiers and screening: the account has no known customer.")
    if len(holders) > 1:
        unchecked.append(f"Profile and screening of the other holders: {listing(holders[1:])}.")
    coverage = "All activity in the graph."
    if patterns:
        coverage += f" {patterns.coverage.partition('. ')[2]}"
    return WorkUp(
        entity=subject,
        profile=profile,
        activity=activity,
        patterns=patterns,
        shared_identifiers=shared,
        screening=screening,
        counterparty_screening=counterparties,
        ownership=ownership,
        risk=risk,
        documents=documents,
        not_checked=[*unchecked, NOTHING_ELSE if search else NO_MEDIA],
        truncated=bool(failures or (patterns and patterns.truncated)),
        warnings=warnings,
        coverage=coverage,
    )


def _holders(graph: Graph, subject: Subject) -> list[str]:
    """The customer, or the customers who hold the account."""
    if subject.label == "Customer":
        return [subject.id]
    return [owner.id for owner in owners_of(graph, [subject.id]).get(subject.id, [])]
