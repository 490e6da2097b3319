"""OFAC's 50% rule, across the bank."""

from kyc.domain.ownership.control import blocked
from kyc.domain.parties import Party
from kyc.graph.connection import Graph
from kyc.graph.lists import loaded_lists
from kyc.graph.ownership import marked_sanctioned, read_holdings, stakeholders
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments
from kyc.tools.core.definition import tool
from kyc.tools.screening.hits import Screener


class Blocked(Party):
    label: str


class BlockedCompanies(Result):
    companies: list[Blocked]
    possibly: list[Blocked]  # if ranges and unknown shares are at their most

    def headline(self) -> str:
        text = "No company is blocked through its recorded owners under OFAC's 50% rule."
        if self.companies:
            found = count(len(self.companies), "company is", "companies are")
            text = f"{found} blocked through owners under OFAC's 50% rule: {listing(c.title for c in self.companies)}."
        if self.possibly:
            text += f" Possibly blocked, as a share is a range or unknown: {listing(c.title for c in self.possibly)}."
        return text

    def details(self) -> list[str]:
        sentences = [f"{one.title} is blocked through its owners under OFAC's 50% rule." for one in self.companies]
        return sentences + [f"{one.title} may be blocked, as a share is a range or unknown." for one in self.possibly]

    def view(self) -> list[Block]:
        rows = [(company.title, "blocked") for company in self.companies]
        rows += [(company.title, "possibly blocked") for company in self.possibly]
        return [Table(("Company", "Standing"), rows)]

    def subjects(self) -> list[Subject]:
        return [Subject(id=one.id, label=one.label, name=one.name) for one in self.companies + self.possibly]


@tool("Which companies are blocked under the OFAC 50% rule?")
def find_blocked_companies(arguments: Arguments, graph: Graph) -> BlockedCompanies:
    """List the companies of which sanctioned owners hold half or more, without being sanctioned themselves."""
    sanctioned = set(marked_sanctioned(graph))
    warnings = []
    if loaded_lists(graph):
        hits = Screener(graph).parties(stakeholders(graph))
        sanctioned |= {found.key for found in hits if found.hit.blocks}
        undecided = {found.key for found in hits if found.hit.status != "confirmed"} - sanctioned
        if undecided:
            warnings.append(f"Screening hits on {count(len(undecided), 'owner')} are not confirmed, and block nothing.")
    else:
        warnings.append("No sanctions list is loaded, so only owners whom the bank marks sanctioned count.")
    holders, members = read_holdings(graph, sanctioned)
    surely = blocked(holders, sanctioned)
    at_most = blocked(holders, sanctioned, at_most=True)
    companies = {key: Blocked(**dict(member.party), label=key.label) for key, member in members.items()}
    return BlockedCompanies(
        companies=[companies[key] for key in sorted(surely - sanctioned)],
        possibly=[companies[key] for key in sorted(at_most - surely)],
        total=len(surely - sanctioned),
        warnings=warnings,
        coverage="Blocking starts from owners marked sanctioned and confirmed hits. The UK's rule differs.",
    )
