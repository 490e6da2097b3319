"""Money that comes back to the account it left."""

from itertools import chain
from typing import Annotated

from pydantic import BaseModel, Field

from kyc.domain.detection import rings as rules
from kyc.domain.detection.ring_search import Cycle, RingSearch
from kyc.domain.money import NO_CURRENCY
from kyc.domain.parties import Party
from kyc.domain.payments import DAY, Payment
from kyc.domain.thresholds import RingRule, Thresholds
from kyc.graph.connection import Graph
from kyc.graph.records import GraphRecords
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import MAX_LIMIT, Cue, Id, Limit, Refers, at_most
from kyc.tools.core.definition import tool
from kyc.tools.core.period import InPeriod
from kyc.workspace.kept import Kept

NAMED_IN_FULL = 12
MAX_SEEDS = 1000  # with more accounts to start from, searching the snapshot is quicker


class RingArguments(InPeriod):
    max_number_rings: Annotated[Limit, Cue(r"\b(?:all|every)\b(?! right)", MAX_LIMIT)] = 100
    customer_in_watchlist: Annotated[bool, Cue(r"watch[ -]?list\w*", True)] = Field(
        False, description="True keeps rings with a watchlisted owner"
    )
    customer_is_pep: Annotated[bool, Cue(r"\bpeps?\b|politically[ -]exposed|\bpoliticians?", True)] = Field(
        False, description="True keeps rings with a politically exposed owner"
    )
    customer_id: Annotated[Id | None, Refers("Customer")] = None
    max_hops: Annotated[int | None, at_most("hop|step|leg|transfer|transaction|payment")] = Field(None, ge=2, le=30)
    window_days: Annotated[
        float | None, Cue(r"(?:within|inside|in under|in|window (?:to|of)) (\d+) days?|(\d+)[ -]?d(?:ays?)? window")
    ] = Field(None, gt=0, le=3660)


class Ring(BaseModel):
    account_ids: list[str]
    transaction_ids: list[str]
    customer_ids: list[str]
    customers: list[Party]
    owner_ids: list[list[str]]  # of each account in turn; none for an outside account
    transfers: list[Payment]
    days: float
    likely_refund: bool
    single_owner: bool
    amounts_compared: bool

    @property
    def caption(self) -> str:
        unit = "day" if self.days == 1 else "days"
        notes = [f"{len(self.transfers)} transfers in {self.days:g} {unit}"]
        if self.likely_refund:
            notes.append("likely a refund")
        if self.single_owner:
            notes.append("one owner's own accounts")
        if not self.amounts_compared:
            notes.append("amounts not compared: no exchange rate")
        return "; ".join(notes)

    def sentences(self, number: int) -> list[str]:
        """Its shape, then each transfer."""
        first, last = self.transfers[0], self.transfers[-1]
        through = f", through {listing(customer.title for customer in self.customers)}," if self.customers else ""
        sentences = [
            f"Ring {number}{through} has {self.caption}: "
            f"{first.money} left {first.from_account} on {first.day}, and {last.money} came back on {last.day}."
        ]
        holders = self._holders()
        return sentences + [f"In ring {number}: {payment.sentence(holders)}" for payment in self.transfers]

    def _holders(self) -> dict[str | None, str]:
        titles = {customer.id: customer.title for customer in self.customers}
        held = zip(self.account_ids, self.owner_ids, strict=True)
        return {account: listing(titles[owner] for owner in owners) for account, owners in held}

    def path(self, number: int) -> Tree:
        holders = self._holders()
        stops = []
        for account, payment in zip(self.account_ids, self.transfers, strict=True):
            holder = holders[account] or "(outside account)"
            stops.append(f"{account} {holder}\n  ↓ {payment.money}  {payment.when}  {payment.id}")
        return Tree(f"Ring {number}: {self.caption}", [*stops, f"back to {self.account_ids[0]}"])


class Rings(Result):
    rings: list[Ring]
    thresholds: RingRule
    complete: bool  # if not, `total` is a lower bound
    period: str = ""
    asked_about: list[Party]
    focus_ids: list[str]  # the customers whom the filters asked for

    def headline(self) -> str:
        if not self.rings and not self.complete:
            return " ".join(["The search was incomplete, and found no ring.", *self.warnings])
        if not self.rings:
            whom = "".join(f" for {customer.title}" for customer in self.asked_about)
            return f"No ring{self.period} fits{whom}."
        at_least = "" if self.complete else "at least "
        text = f"Found {at_least}{count(self.total or 0, 'ring')}{self.period}"
        if len(self.rings) < (self.total or 0):
            text += f"; these are the first {len(self.rings):,}"
        text += "."
        refunds = sum(ring.likely_refund for ring in self.rings)
        if refunds:
            text += f" Of them, {refunds:,} may be refunds."
        customers = _customers_in(self.rings)
        flagged = [customers[id].title for id in self.focus_ids if customers[id].flags]
        if len(customers) <= NAMED_IN_FULL and customers:
            text += f" The owners of the accounts are {listing(customer.title for customer in customers.values())}."
        elif flagged:
            text += f" The owners include {listing(flagged, 10)}."
        return text

    def details(self) -> list[str]:
        sentences = []
        for number, ring in enumerate(self.rings, 1):
            sentences += ring.sentences(number)
        return sentences

    def view(self) -> list[Block]:
        return [ring.path(number) for number, ring in enumerate(self.rings, 1)]

    def subjects(self) -> list[Subject]:
        focus = set(self.focus_ids)
        found = [customer.subject() for customer in self.asked_about]
        for number, ring in enumerate(self.rings[:100], 1):
            place = f"ring {number}"
            found += [customer.subject(place, in_focus=customer.id in focus) for customer in ring.customers]
            found += [Subject(id=id, label="Account", traits=[place], in_focus=not focus) for id in ring.account_ids]
            found += [
                Subject(id=id, label="Transaction", traits=[place], in_focus=False) for id in ring.transaction_ids
            ]
        return found


def _customers_in(rings: list[Ring]) -> dict[str, Party]:
    customers: dict[str, Party] = {}
    for ring in rings:
        customers.update((customer.id, customer) for customer in ring.customers)
    return customers


@tool(
    "Show me five watchlisted customers involved in suspicious rings",
    "Find circular payments",
    "Are there any money loops?",
    "List all the rings",
    "Is CUST_00001 part of a ring?",
    "Which PEPs are in transaction cycles?",
    "Does any money come back to the account it started from?",
    "Look for round-tripping of funds",
    "Funds that return to their sender",
    "Rings of at most 4 hops within 7 days",
    "Who is sending money around in circles?",
    "Top 3 laundering rings",
    "Any circular flows involving them?",
)
def find_customer_rings(
    arguments: RingArguments, graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress
) -> Rings:
    """Find rings: chains of transfers that bring money back to the first account.

    Times never fall and each amount is close to the one before. Strongest first, likely refunds last.
    """
    changes = arguments.model_dump(include={"max_hops", "window_days"}, exclude_none=True)
    rule = thresholds.ring.model_copy(update=changes)
    records = GraphRecords(graph)
    filters = _filters(records, arguments)
    search, left_out = _search(records, rule, [accounts for _, accounts in filters], kept, progress)
    cycles = _in_period(records, search.rings, arguments)
    rings = _strongest(records, cycles, arguments.max_number_rings)

    gaps = left_out if search.complete else [rules.INCOMPLETE, *left_out]
    at_least = "at least " if gaps else ""
    scope = f"through {listing(name for name, _ in filters)}" if filters else "in the whole graph"
    asked_about = records.customers([arguments.customer_id]) if arguments.customer_id else {}
    return Rings(
        rings=rings,
        total=len(cycles),
        truncated=len(rings) < len(cycles) or bool(gaps),
        complete=not gaps,
        period=arguments.period,
        thresholds=rule,
        focus_ids=[id for id, customer in _customers_in(rings).items() if _asked_for(customer, arguments)],
        asked_about=list(asked_about.values()),
        warnings=gaps + _remarks_on_amounts(rings),
        coverage=(
            f"Listed: {len(rings):,} of {at_least}{len(cycles):,}. "
            f"Searched for rings of 2 to {rule.max_hops} transfers within {rule.window_days:g} days, each "
            f"{rule.min_percent:g}% to {rule.max_percent:g}% of the one before, {scope}{arguments.period}."
        ),
    )


def _search(
    records: GraphRecords, rule: RingRule, filters: list[set[str]], kept: Kept, progress: Progress
) -> tuple[RingSearch, list[str]]:
    """The rings that pass through an account of each filter, and what had to be left out."""
    search = RingSearch(rule, lambda cycle: all(rules.passes_through(cycle, accounts) for accounts in filters))
    seeds = min(filters, key=len, default=None)
    if seeds is not None and len(seeds) <= MAX_SEEDS:
        search.around(records, seeds)
        return search, records.gaps
    from kyc.domain.snapshot.whole_sweep import search_rings

    with kept.snapshot(progress) as held:
        search_rings(held.snapshot, search, rule)
    return search, held.snapshot.gaps


def _in_period(records: GraphRecords, cycles: list[Cycle], arguments: RingArguments) -> list[Cycle]:
    if not arguments.period:
        return cycles
    payments = records.payments(transfer.id for transfer in chain.from_iterable(cycles))
    return [cycle for cycle in cycles if any(arguments.holds(payments[transfer.id].day) for transfer in cycle)]


def _filters(records: GraphRecords, arguments: RingArguments) -> list[tuple[str, set[str]]]:
    """Each filter's name, and the accounts of which a ring must pass through one."""
    filters = []
    if arguments.customer_id:
        filters.append((arguments.customer_id, set(records.accounts_of(arguments.customer_id))))
    if arguments.customer_in_watchlist:
        filters.append(("a watchlisted customer", records.watchlisted_accounts()))
    if arguments.customer_is_pep:
        filters.append(("a PEP", records.pep_accounts()))
    return filters


def _asked_for(customer: Party, arguments: RingArguments) -> bool:
    if not arguments.customer_in_watchlist and not arguments.customer_is_pep:
        return arguments.customer_id in (None, customer.id)
    if arguments.customer_in_watchlist and customer.on_watchlist:
        return True
    return arguments.customer_is_pep and customer.is_pep


def _strongest(records: GraphRecords, cycles: list[Cycle], limit: int) -> list[Ring]:
    owners = records.owners_of(rules.accounts_in(cycles))
    shown = sorted(cycles, key=lambda cycle: rules.rank(cycle, owners))[:limit]
    payments = records.payments(transfer.id for transfer in chain.from_iterable(shown))
    return [_describe(cycle, owners, payments) for cycle in shown]


def _describe(cycle: Cycle, owners: rules.Owners, payments: dict[str, Payment]) -> Ring:
    customers = rules.owners_in(cycle, owners)
    owner_ids = []
    for transfer in cycle:
        owner_ids.append([owner.id for owner in owners.get(transfer.source, [])])
    return Ring(
        account_ids=[transfer.source for transfer in cycle],
        transaction_ids=[transfer.id for transfer in cycle],
        customer_ids=[customer.id for customer in customers],
        customers=customers,
        owner_ids=owner_ids,
        transfers=[payments[transfer.id] for transfer in cycle],
        days=round((cycle[-1].time - cycle[0].time) / DAY, 1),
        likely_refund=rules.is_refund(cycle),
        single_owner=rules.has_single_owner(cycle, owners),
        amounts_compared=rules.amounts_compared(cycle),
    )


def _remarks_on_amounts(rings: list[Ring]) -> list[str]:
    remarks = []
    if not all(ring.amounts_compared for ring in rings):
        remarks.append("Amounts in different currencies were not compared where the graph has no exchange rate.")
    payments = chain.from_iterable(ring.transfers for ring in rings)
    if any(payment.currency == NO_CURRENCY for payment in payments):
        remarks.append("Where the currency is not recorded, amounts were compared with each other at face value.")
    return remarks
