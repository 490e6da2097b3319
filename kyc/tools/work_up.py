"""One call that prepares a case."""

from collections.abc import Iterator
from typing import Annotated, Any

from kyc.errors import KycError
from kyc.graph.lists import loaded_lists
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import listing
from kyc.tools.activity import Activity, summarize_activity
from kyc.tools.core.arguments import Arguments, Id, Refers
from kyc.tools.core.context import Context
from kyc.tools.core.definition import A, R, Tool, tool
from kyc.tools.core.entities import by_id, entity, owners_of
from kyc.tools.customer import CustomerFile, get_customer_and_accounts
from kyc.tools.detect import Patterns, detect_patterns
from kyc.tools.owners import Ownership, find_owners
from kyc.tools.screen import Screening, screen_name
from kyc.tools.shared_identifiers import SharedIdentifiers, find_shared_identifiers

NEVER_CHECKED = ["Adverse media, and anything else outside this graph."]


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

    def parts(self) -> Iterator[Result]:
        return filter(
            None, (self.profile, self.activity, self.patterns, self.shared_identifiers, self.screening, self.ownership)
        )

    def headline(self) -> str:
        return "\n".join(part.headline() for part in self.parts())

    def details(self) -> list[str]:
        return [
            sentence for part in (self.patterns, self.profile, self.activity) if part for sentence in part.details()
        ]

    def view(self) -> list[Block]:
        return [
            *(self.profile.view() if self.profile else []),
            *(self.activity.tables("Total", "Channel", "Counterparty") if self.activity else []),
            *(block for part in (self.patterns, self.shared_identifiers) if part for block in part.view()),
            *(block for part in (self.screening, self.ownership) if part for block in part.view()),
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
def work_up(context: Context, arguments: WorkUpArguments) -> WorkUp:
    """Prepare a case in one call: profile, activity, patterns, shared identifiers, screening and owners."""
    subject = entity(context.graph, arguments.entity_id, ("Customer", "Account"))
    owners = owners_of(context.graph, [subject.id]).get(subject.id, []) if subject.label == "Account" else []
    customer_ids = [subject.id] if subject.label == "Customer" else [owner.id for owner in owners]
    failures = []

    def part(chosen: Tool[A, R], **given: Any) -> R | None:
        try:
            return chosen.function(context, chosen.parse(given))
        except KycError as error:  # the other parts are still worth having
            failures.append(f"{chosen.name} gave no result: {error}")
            return None

    profile = part(get_customer_and_accounts, customer_id=customer_ids[0], tx_limit=0) if customer_ids else None
    activity = part(summarize_activity, entity_id=arguments.entity_id, tx_limit=5)
    patterns = part(detect_patterns, entity_id=arguments.entity_id)
    shared = part(find_shared_identifiers, customer_ids=customer_ids) if customer_ids else None
    unscreened = [] if loaded_lists(context.graph) else ["Not screened: no sanctions list is loaded."]
    screening = part(screen_name, name=customer_ids[0]) if customer_ids and not unscreened else None
    is_company = customer_ids and by_id(context.graph, customer_ids[:1], ["Company"])
    ownership = part(find_owners, company_id=customer_ids[0]) if is_company else None
    joint = [f"Profile and screening of the other holders: {listing(customer_ids[1:])}."] * (len(customer_ids) > 1)
    unowned = [] if customer_ids else ["Profile, identifiers and screening: the account has no known customer."]
    return WorkUp(
        entity=subject,
        profile=profile,
        activity=activity,
        patterns=patterns,
        shared_identifiers=shared,
        screening=screening,
        ownership=ownership,
        not_checked=[*failures, *unscreened, *unowned, *joint, *NEVER_CHECKED],
        truncated=bool(failures or (patterns and patterns.truncated)),
        warnings=[
            *failures,
            *unscreened,
            *(
                warning
                for result in (activity, patterns, screening, ownership)
                if result
                for warning in result.warnings
            ),
        ],
        coverage=f"All activity in the graph. {patterns.coverage.partition('. ')[2] if patterns else ''}".strip(),
    )
