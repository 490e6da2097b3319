"""Who owns a company: the 25% test for beneficial owners, and OFAC's 50% rule."""

from collections import defaultdict
from typing import Annotated

from pydantic import BaseModel, Field

from kyc.domain.ownership.caveats import Caveats
from kyc.domain.ownership.control import blocked, controllers
from kyc.domain.ownership.loops import covering_loops
from kyc.domain.ownership.shares import Share, in_percent, reckon
from kyc.domain.ownership.structure import Member, Stake
from kyc.domain.parties import Party
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.graph.lists import loaded_lists
from kyc.graph.ownership import read_structure
from kyc.schemas import Block, Key, Result, Subject, Table, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Id, Refers
from kyc.tools.core.definition import tool
from kyc.tools.screening.hits import Screener

MAX_DRAWN = 200  # stakes in the tree
RULES = (
    "A beneficial owner is a person with 25% or more, multiplied along each chain and added over chains. "
    "Blocking follows OFAC's 50% rule, from owners marked sanctioned and confirmed hits; the UK's rule differs."
)
LOOP_METHOD = (
    "Cross-holdings are worked out as integrated ownership: chains go round each loop without end, and their sum "
    "is found by solving a linear system."
)


class OwnerArguments(Arguments):
    company_id: Annotated[Id, Refers("Company", "Customer")]
    blocking_first: bool = Field(False, description="Open the answer with whether it is blocked")


def percent(low: float, high: float) -> str:
    if (low, high) == (0, 100):
        return "an unknown share"
    if high > low:
        return f"{round(low, 4):g}% to {round(high, 4):g}%"
    return f"{round(low, 4):g}%"


# Cases store these results and read them back, so a field that a release lacked needs a default.
class Owner(Party):
    label: str = ""
    is_company: bool
    is_customer: bool
    share: float  # percent; of a range, the least
    share_max: float
    share_exact: str
    share_along_chains: float | None = None  # `share` with no loop gone round, unless the chains are too many
    beneficial: bool
    possibly_beneficial: bool
    control: bool
    blocked: bool

    @property
    def standing(self) -> str:
        marks = {
            "beneficial": self.beneficial,
            "possibly beneficial": self.possibly_beneficial,
            "control": self.control,
            "blocked": self.blocked,
        }
        return ", ".join(mark for mark, holds in marks.items() if holds)


class Holding(BaseModel):
    owner_id: str
    owner_label: str = ""
    company_id: str
    company_label: str = ""
    share: float
    share_max: float
    note: str


class Ownership(Result):
    company: Party
    company_label: str = ""
    owners: list[Owner]
    holdings: list[Holding]
    blocked: bool
    possibly_blocked: bool  # if ranges and unknown shares are at their most
    unexplained_share: float
    loops: list[list[str]]  # not every loop, but every company that is in one
    is_exact: bool = True  # else shares are rounded to ten decimal places
    blocking_first: bool = False

    def headline(self) -> str:
        if not self.owners and self.blocked:
            return f"No owner of {self.company.title} is recorded, but it is sanctioned itself."
        if not self.owners:
            return f"No owner of {self.company.title} is recorded."
        beneficial = listing(f"{o.title} with {percent(o.share, o.share_max)}" for o in self.owners if o.beneficial)
        sentences = [f"Beneficial owners of {self.company.title}: {beneficial or 'none is shown to hold 25% or more'}."]
        in_control = [o.title for o in self.owners if o.control and not o.is_company and not o.beneficial]
        if in_control:
            sentences.append(f"With control: {listing(in_control)}.")
        if self.blocking_first:
            sentences.insert(0, f"On the owners recorded, {self.company.title} {self._state()} under OFAC's 50% rule.")
        else:
            sentences.append(f"On the owners recorded, it {self._state()} under OFAC's 50% rule.")
        if self.unexplained_share:
            sentences.append(f"Unexplained: {self.unexplained_share:g}%.")
        return " ".join(sentences)

    def _state(self) -> str:
        if self.blocked:
            return "is blocked"
        return "may be blocked" if self.possibly_blocked else "is not blocked"

    def details(self) -> list[str]:
        sentences = []
        for owner in self.owners:
            share = percent(owner.share, owner.share_max)
            standing = f"; this owner's standing: {owner.standing}" if owner.standing else ""
            sentences.append(f"{owner.title} holds {share} of {self.company.title} in all{standing}.")
        titles = self._titles()
        for holding in self.holdings:
            owner_title = titles[Key(holding.owner_label, holding.owner_id)]
            company = titles[Key(holding.company_label, holding.company_id)]
            share = percent(holding.share, holding.share_max)
            sentences.append(f"{owner_title} directly holds {share} of {company}{holding.note}.")
        return sentences

    def alarms(self) -> list[str]:
        return [self.headline()] if self.blocked or self.possibly_blocked else []

    def _titles(self) -> dict[Key, str]:
        titles = {Key(owner.label, owner.id): owner.title for owner in self.owners}
        return titles | {Key(self.company_label, self.company.id): self.company.title}

    def view(self) -> list[Block]:
        rows = [(owner.title, percent(owner.share, owner.share_max), owner.standing) for owner in self.owners]
        blocks: list[Block] = [self._tree(), Table(("Owner", "In all", "Standing"), rows)]
        if len(self.holdings) > MAX_DRAWN:
            blocks.insert(1, f"Drawn: the nearest {MAX_DRAWN} of {count(len(self.holdings), 'stake')}.")
        return blocks

    def _tree(self) -> Tree:
        """A company's owners are drawn once, where it is nearest to the root. Holdings come a layer at a time."""
        root = Key(self.company_label, self.company.id)
        titles = self._titles()
        held = {Key(holding.company_label, holding.company_id) for holding in self.holdings}
        branches: dict[Key, list[Tree | str]] = defaultdict(list)
        drawn = {root}
        for holding in self.holdings[:MAX_DRAWN]:
            owner = Key(holding.owner_label, holding.owner_id)
            line = f"{percent(holding.share, holding.share_max)} {titles[owner]}{holding.note}"
            is_repeat = owner in drawn and owner in held
            branch = f"{line}, drawn elsewhere" if is_repeat else Tree(line, branches[owner])
            branches[Key(holding.company_label, holding.company_id)].append(branch)
            drawn.add(owner)
        return Tree(self.company.title, branches[root])

    def subjects(self) -> list[Subject]:
        owners = [
            Subject(id=owner.id, label=owner.label, name=owner.name, traits=owner.flags, in_focus=owner.beneficial)
            for owner in self.owners[:200]
        ]
        return [*owners, Subject(id=self.company.id, label=self.company_label, name=self.company.name)]


@tool(
    "Who are the beneficial owners of COMP_00001?",
    "Who ultimately owns this company?",
    "Show the ownership structure of CUST_00001",
    "UBOs of CUST_00001",
    "Is COMP_00001 blocked under the OFAC 50 percent rule?",
    "Who are its shareholders, and who controls it?",
    "Who is behind that firm?",
    "Who owns COMP_00001?",
)
def find_owners(arguments: OwnerArguments, graph: Graph) -> Ownership:
    """Draw a company's owners, find those with 25% or more, and apply OFAC's 50% rule."""
    structure = read_structure(graph, entity(graph, arguments.company_id, ("Company", "Customer")).key)
    company, holders, members = structure.company, structure.holders, structure.members
    if members[company].kind == "person":
        raise Refused(f"{members[company].party.title} is a person, and so has no owners.")
    reckoning = reckon(holders, company)
    loops = covering_loops({key: [stake.owner for stake in stakes] for key, stakes in holders.items()}, company)
    in_control = controllers(holders, company)

    hits = Screener(graph).parties(list(members)) if loaded_lists(graph) else None
    sanctioned = {key for key, member in members.items() if member.party.sanctioned}
    sanctioned |= {found.key for found in hits or () if found.hit.blocks}
    surely_blocked = blocked(holders, sanctioned)

    declared = {stake.owner for stake in holders.get(company, ()) if stake.declared_beneficial}
    owners = [
        _owner(key, members[key], share, key in in_control, key in surely_blocked, key in declared)
        for key, share in reckoning.shares.items()
    ]
    holdings = []
    for held, stakes in holders.items():
        holdings += [_holding(held, stake) for stake in stakes]
    explained = sum(share.low for key, share in reckoning.shares.items() if not members[key].is_company)
    caveats = Caveats(structure)
    caveats.of_the_arithmetic(reckoning, loops)
    caveats.of_the_records(reckoning)
    caveats.of_the_screening(hits)
    return Ownership(
        company=members[company].party,
        company_label=company.label,
        owners=owners,
        holdings=holdings,
        blocked=company in surely_blocked,
        possibly_blocked=company in blocked(holders, sanctioned, at_most=True) - surely_blocked,
        unexplained_share=round(float(100 * max(0, 1 - explained)), 4),
        loops=[[key.id for key in loop] for loop in loops],
        is_exact=reckoning.is_exact,
        blocking_first=arguments.blocking_first,
        total=len(owners),
        warnings=caveats.lines,
        coverage=f"{RULES} {LOOP_METHOD}" if loops else RULES,
    )


def _owner(key: Key, member: Member, share: Share, in_control: bool, is_blocked: bool, is_declared: bool) -> Owner:
    return Owner(
        **dict(member.party),
        label=key.label,
        is_company=member.is_company,
        is_customer=key.label == "Customer",
        share=in_percent(share.low),
        share_max=in_percent(share.high),
        share_exact=str(100 * share.low),
        share_along_chains=None if share.along_chains is None else in_percent(share.along_chains),
        beneficial=(share.is_beneficial or is_declared) and not member.is_company,
        possibly_beneficial=share.may_be_beneficial and not (member.is_company or is_declared),
        control=in_control,
        blocked=is_blocked,
    )


def _holding(company: Key, stake: Stake) -> Holding:
    notes = []
    if stake.control:
        notes.append("control")
    if stake.role:
        notes.append(str(stake.role))
    if stake.declared_beneficial:
        notes.append("declared a beneficial owner")
    if stake.declared_indirect:
        notes.append(f"declares {in_percent(stake.declared_indirect):g}% held indirectly")
    return Holding(
        owner_id=stake.owner.id,
        owner_label=stake.owner.label,
        company_id=company.id,
        company_label=company.label,
        share=in_percent(stake.low),
        share_max=in_percent(stake.high),
        note=f" [{'; '.join(notes)}]" if notes else "",
    )
