"""Who else uses a customer's address, device, card and the like."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

from kyc.domain.parties import Party
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY, parties
from kyc.graph.vocabulary import IDENTIFIERS
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Id, Many, Refers
from kyc.tools.core.definition import tool

Kind = Literal["address", "device", "ip", "card", "phone", "email", "document", "employer"]
KIND_OF_LABEL = {kind.label: name for name, kind in IDENTIFIERS.items()} | {"Company": "employer"}
NOUNS = {"ip": "IP address"}
LINKS_IN_HEADLINE = 3

# An IP address is reached through a device, or directly where the data has no devices.
USES = "|".join(kind.relationship for kind in IDENTIFIERS.values())
IDENTIFIERS_OF = f"""
UNWIND $ids AS id
MATCH (me:Customer {{id: id}})
CALL (me) {{
  MATCH (me)-[:{USES}|EMPLOYED_BY]->(thing) RETURN thing
  UNION
  MATCH (me)-[:USES_DEVICE]->()-[:ASSOCIATED_WITH]->(thing) RETURN thing
}}
WITH me, thing WHERE any(label IN labels(thing) WHERE label IN $labels)
CALL (me, thing) {{
  CALL (thing) {{
    MATCH (c:Customer)-[:{USES}|EMPLOYED_BY]->(thing) RETURN c
    UNION
    MATCH (c:Customer)-[:USES_DEVICE]->()-[:ASSOCIATED_WITH]->(thing) RETURN c
  }}
  WITH c WHERE c <> me
  RETURN collect(c) AS others
}}
RETURN me.id AS customer_id, thing.id AS id, labels(thing) AS labels,
  coalesce(thing.value, thing.name, thing.id) AS value, size(others) AS other_customers,
  size(others) + 1 AS customers,
  [c IN others[..$crowd] | {PARTY}] AS shared_with
ORDER BY customer_id, id
"""


class SharedArguments(Arguments):
    customer_ids: Annotated[Many[Id], Refers("Customer")] = Field(min_length=1)
    kinds: Annotated[
        Many[Kind],
        Cue(r"\bips?\b(?: address(?:es)?)?", "ip"),
        Cue(r"\be-?mails?(?: address(?:es)?)?", "email"),
        Cue(
            r"\baddress(?:es)?|\bliv(?:es?|ing)\b|\bhousehold|\b(?:room|house|flat)mates?|\bresid\w+|\broof", "address"
        ),
        Cue(r"\bdev(?:ice)?s?\b|\blaptops?|\bcomputers?|\bhandsets?", "device"),
        Cue(r"\bcards?|payment methods?", "card"),
        Cue(r"\b(?:(?:tele)?(?:ph|f)ones?|tel\b|cell\b)(?: numbers?| no\b)?", "phone"),
        Cue(r"\bdoc(?:ument)?s?\b|\bpassports?", "document"),
        Cue(r"\bemployers?|\bco-?workers?|\bcolleagues?|\bworks? (?:at|for|with)|\bworkplace", "employer"),
    ] = Field([], description="All kinds if left out")


class Identifier(BaseModel):
    kind: Kind
    id: str
    value: str
    customers: int
    other_customers: int
    is_hub: bool  # so widely shared that it links nobody; its sharers aren't listed
    shared_with: list[Party]

    @property
    def caption(self) -> str:
        return f"{NOUNS.get(self.kind, self.kind)} {self.value} ({self.id})"

    @property
    def sharing(self) -> str:
        if self.is_hub:
            return f"used by {count(self.other_customers, 'other customer')}, too many to be a link"
        if not self.shared_with:
            return "not shared"
        return f"shared with {listing((party.title for party in self.shared_with), 20)}"

    def branch(self) -> Tree | str:
        if not self.shared_with:
            return f"{self.caption}: {self.sharing}"
        return Tree(f"{self.caption}: shared with", [party.title for party in self.shared_with])


class Holder(Party):
    identifiers: list[Identifier]

    @property
    def shared(self) -> list[Identifier]:
        return [identifier for identifier in self.identifiers if identifier.shared_with]

    @property
    def unshared(self) -> list[Identifier]:
        return [identifier for identifier in self.identifiers if not identifier.shared_with]

    def sentences(self, identifiers: list[Identifier]) -> list[str]:
        return [f"{self.title} has the {identifier.caption}, {identifier.sharing}." for identifier in identifiers]


class SharedIdentifiers(Result):
    customers: list[Holder]
    kinds: list[Kind]

    def headline(self) -> str:
        links = self._links()
        if not links:
            return self._why_no_links()
        sentences = []
        if len(self.customers) > 1:
            sharers = sum(1 for customer in self.customers if customer.shared)
            verb = "shares" if sharers == 1 else "share"
            sentences.append(f"Of {len(self.customers):,} customers, {sharers:,} {verb} with others.")
        sentences += links[:LINKS_IN_HEADLINE]
        if len(links) > LINKS_IN_HEADLINE:
            sentences.append("More are listed.")
        return " ".join(sentences)

    def _links(self) -> list[str]:
        sentences = []
        for customer in self.customers:
            sentences += customer.sentences(customer.shared)
        return sentences

    def _why_no_links(self) -> str:
        kinds = listing((NOUNS.get(kind, kind) for kind in self.kinds), last="or")
        titles = [customer.title for customer in self.customers]
        identifiers = []
        for customer in self.customers:
            identifiers += customer.identifiers
        if not identifiers:
            return f"No {kinds} is recorded for {listing(titles)}, so nothing was compared."
        text = f"No {kinds} links {listing(titles, 5, 'or')} to another customer"
        if any(identifier.is_hub for identifier in identifiers):
            text += ", apart from those used by too many to be a link"
        return f"{text}."

    def details(self) -> list[str]:
        sentences = self._links()
        for customer in self.customers:
            sentences += customer.sentences(customer.unshared)
        return sentences

    def view(self) -> list[Block]:
        trees: list[Block] = []
        for customer in self.customers:
            branches = [identifier.branch() for identifier in customer.identifiers]
            trees.append(Tree(customer.title, branches or ["none recorded"]))
        return trees

    def subjects(self) -> list[Subject]:
        asked_about = []
        others = []
        for customer in self.customers:
            traits = [f"shared {identifier.kind}" for identifier in customer.shared]
            asked_about.append(customer.subject(*traits))
            for identifier in customer.shared:
                trait = f"other shared {identifier.kind}"
                others += [party.subject(trait, in_focus=False) for party in identifier.shared_with]
        return asked_about + others


@tool(
    "For each of them, find their addresses and whether they are shared with other customers",
    "Who else lives at the address of CUST_00001?",
    "Do they share devices or IP addresses with anyone?",
    "Does CUST_00001 have any identifiers in common with other customers?",
    "Is anyone else using her card?",
    "Where do these customers live?",
    "Check those people for shared phones, emails or documents",
    "Who has the same employer as CUST_00001?",
    "Which devices does CUST_00001 log in from?",
    "Any overlap in contact details between them?",
    "Who shares an address with him?",
)
def find_shared_identifiers(arguments: SharedArguments, graph: Graph, thresholds: Thresholds) -> SharedIdentifiers:
    """List customers' addresses, devices, IPs, cards, phones, documents and small employers, and who shares each."""
    kinds = arguments.kinds or list(get_args(Kind))
    labels = [label for label, kind in KIND_OF_LABEL.items() if kind in kinds]
    customers = parties(graph, arguments.customer_ids)
    holders = {id: Holder(**dict(customer), identifiers=[]) for id, customer in customers.items()}
    crowd = max(thresholds.crowd, thresholds.small_employer)
    for row in graph.read(IDENTIFIERS_OF, ids=arguments.customer_ids, labels=labels, crowd=crowd):
        holders[row["customer_id"]].identifiers.append(_identifier(row, labels, thresholds))

    coverage = f"Checked: {listing(kinds)}. Sharers aren't listed above {thresholds.crowd}"
    if "employer" in kinds:
        coverage += f", or above {thresholds.small_employer} at an employer"
    return SharedIdentifiers(
        customers=list(holders.values()),
        kinds=kinds,
        total=sum(len(holder.shared) for holder in holders.values()),
        coverage=f"{coverage}.",
    )


def _identifier(row: Row, labels: list[str], thresholds: Thresholds) -> Identifier:
    kind = next(KIND_OF_LABEL[label] for label in row["labels"] if label in labels)
    most_sharers = thresholds.small_employer if kind == "employer" else thresholds.crowd
    is_hub = row["customers"] > most_sharers
    others = [] if is_hub else sorted(row["shared_with"], key=lambda party: party["id"])
    return Identifier.model_validate(row | {"kind": kind, "is_hub": is_hub, "shared_with": others})
