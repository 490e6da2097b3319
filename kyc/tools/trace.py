"""Following money forward to where it went, or back to where it came from."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Annotated, Literal

from pydantic import Field, model_validator

from kyc.domain.money import Money, by_currency, money
from kyc.domain.parties import Party
from kyc.domain.payments import DAY, Payment, Transfer, millis
from kyc.domain.tracing.allocation import Method
from kyc.domain.tracing.tracer import Rules, Tracer
from kyc.domain.tracing.trails import End, Hop, every_hop, merged
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.entities import owners_of
from kyc.graph.ledger import Ledger
from kyc.graph.records import GraphRecords
from kyc.graph.state import read_state
from kyc.schemas import ASKED_ABOUT, Block, Result, Subject, Table, Tree
from kyc.text import listing
from kyc.tools.core.arguments import STEPS, Arguments, Cue, Id, Refers, Slot, at_most
from kyc.tools.core.definition import tool

METHODS = {"fifo": "first in, first out", "lifo": "last in, first out", "pro_rata": "pro rata"}


class TraceArguments(Arguments):
    needs_one_entity = True
    transaction_id: Annotated[Id | None, Refers("Transaction")] = None
    account_id: Annotated[Id | None, Refers("Account")] = Field(None, description="Its payments out, or backward, in")
    direction: Annotated[
        Literal["forward", "backward"],
        Cue(
            r"(?<!go )\bback(?:wards?)?\b|\b(?:comes?|came|coming|get|got)\b.*\bfrom\b|\bfrom where\b|\bsource\b|"
            r"\borigin(?:at\w+|s)?\b|\bupstream|\bfunded|\bprovenance|\bpaid for\b|\bfed\b",
            "backward",
        ),
        Cue(r"\bforwards?\b(?= instead|\W*$)", "forward"),
    ] = "forward"
    method: Annotated[
        Method,
        Cue(r"\b(fifo|lifo)\b"),
        Cue(r"\blast[ -]in\b(?:,?[ -]first[ -]out)?|\b(?:newest|latest) (?:\w+ )?first", "lifo"),
        Cue(r"\bfirst[ -]in,?[ -]first[ -]out|\boldest (?:\w+ )?first", "fifo"),
        Cue(r"pro[ _-]?rata|proportional\w*", "pro_rata"),
    ] = "fifo"
    max_hops: Annotated[int, at_most(STEPS)] = Field(6, ge=1, le=30)
    max_branches: Annotated[int, at_most("branch(?:es)?")] = Field(60, ge=1, le=2000)
    since: Annotated[date | None, Slot.SINCE] = Field(None, description="With account_id: which payments to start from")
    until: Annotated[date | None, Slot.UNTIL] = None

    @model_validator(mode="after")
    def _one_start(self) -> "TraceArguments":
        if bool(self.transaction_id) == bool(self.account_id):
            raise ValueError("give one transaction or one account to start from")
        return self


class Trace(Result):
    start_id: str
    start_holders: list[Party] = []  # of the account from which it started
    direction: Literal["forward", "backward"]
    method: Method
    traced: list[Money]
    trails: list[Hop]
    ends: list[End]  # they add up to `traced`

    def headline(self) -> str:
        if not self.traced:
            return f"{self.start_id} has no payment {'out' if self.direction == 'forward' else 'in'} to trace."
        amounts: dict[str, list[tuple[Decimal, str]]] = defaultdict(list)
        for end in self.ends:
            amounts[end.reason].append((end.amount, end.currency))
        ends = []
        for reason, parts in amounts.items():
            ends.append(f"{listing(map(str, by_currency(parts)))} {reason}")
        start = f"{listing(map(str, self.traced))} {self.direction} from {self.start_id}"
        return f"Traced {start}, assuming {METHODS[self.method]}. The trails end as: {'; '.join(ends)}."

    def details(self) -> list[str]:
        hops = list(every_hop(self.trails))
        holders: dict[str | None, str] = {hop.account_id: listing(one.title for one in hop.owners) for hop in hops}
        traced = f"Of the money traced {self.direction} from {self.start_id}"
        sentences = []
        for end in self.ends:
            place = f" at {end.account_id}" if end.account_id else ""
            if holder := holders.get(end.account_id):
                place += f" of {holder}"
            sentences.append(f"{traced}, {end} ends{place}: {end.reason}.")
        for hop in hops:
            payment = hop.transaction.sentence(holders)
            sentences.append(f"{traced}, {money(hop.amount, hop.currency)} is in this payment: {payment}")
        return sentences

    def view(self) -> list[Block]:
        ends = Table(("Trail ends", "At", "Amount"), [(end.reason, end.account_id, str(end)) for end in self.ends])
        arrow = "→" if self.direction == "forward" else "←"
        trees = [_tree(trail, arrow) for trail in self.trails]
        return [*trees, ends]

    def subjects(self) -> list[Subject]:
        payments = []
        accounts = []
        owners = []
        for hop in islice(every_hop(self.trails), 200):
            id = hop.transaction.id
            payments.append(Subject(id=id, label="Transaction", in_focus=id == self.start_id))
            if hop.account_id:
                accounts.append(Subject(id=hop.account_id, label="Account", in_focus=False))
            owners += [owner.subject() for owner in hop.owners]
        return payments + accounts + owners + [holder.subject(ASKED_ABOUT) for holder in self.start_holders]


def _tree(hop: Hop, arrow: str) -> Tree:
    payment = hop.transaction
    traced = money(hop.amount, hop.currency)
    branches: list[Tree | str] = [_tree(inner, arrow) for inner in hop.hops]
    if hop.account_id:
        place = f"{hop.account_id} {listing(owner.title for owner in hop.owners)}".strip()
        branches += [f"{end}: {end.reason}" for end in hop.ends]
    else:
        place = "cash" if payment.channel == "cash" else _unrecorded(payment)
    label = f"{traced} {arrow} {place}\n  {payment.id} {payment.when}"
    if traced != payment.money:
        label += f", of {payment.money}"
    return Tree(label, branches)


@tool(
    "Where did the money from TXN_000001 go?",
    "Trace TXN_000001 forward",
    "Where did the funds in ACCT_00001 come from?",
    "What is the source of funds for this payment?",
    "Follow the money out of ACCT_00001",
    "Trace it backward using LIFO",
    "Where does that transfer end up?",
    "Where did her money go next?",
    "Track the funds of CUST_00001 downstream, pro rata",
    "What funded TXN_000001?",
)
def trace_funds(arguments: TraceArguments, graph: Graph) -> Trace:
    """Trace money forward or backward from a transaction or an account, by FIFO, LIFO or pro rata."""
    records = GraphRecords(graph)
    rules = Rules(
        forward=arguments.direction == "forward",
        method=arguments.method,
        max_hops=arguments.max_hops,
        max_branches=arguments.max_branches,
        stops_outside=read_state(graph).owned_accounts > 0,  # in a graph with no customers, every account is outside
    )
    tracer = Tracer(records, rules)
    trails, unfollowed = tracer.follow(_starts(records, arguments))

    ends = [End(**dict(rest), reason="branch limit", account_id=arguments.account_id) for rest in unfollowed]
    for hop in every_hop(trails):
        ends += hop.ends
    limits = sorted({end.reason for end in ends if end.reason.endswith("limit")})
    coverage = f"Up to {arguments.max_hops} hops and {arguments.max_branches} branches, the largest first."
    if limits:
        coverage += f" Some trails stop at the {listing(limits)}."
    holders = owners_of(graph, filter(None, [arguments.account_id]))
    starts: list[Hop | Money] = [*trails, *unfollowed]
    return Trace(
        start_id=str(arguments.transaction_id or arguments.account_id),
        start_holders=[party for parties in holders.values() for party in parties],
        direction=arguments.direction,
        method=arguments.method,
        traced=by_currency((start.amount, start.currency) for start in starts),
        trails=trails,
        ends=merged(ends),
        truncated=bool(limits or records.gaps),
        warnings=tracer.assumptions + records.gaps,
        coverage=coverage,
    )


def _starts(ledger: Ledger, arguments: TraceArguments) -> list[Transfer]:
    if arguments.transaction_id:
        return [_transfer(ledger, arguments.transaction_id)]
    account = str(arguments.account_id)
    start = millis(arguments.since or date.min)
    end = millis(arguments.until or date.max) + DAY
    read = ledger.sent if arguments.direction == "forward" else ledger.received
    return [transfer for transfer in read([account])[account] if start <= transfer.time < end]


def _transfer(ledger: Ledger, id: str) -> Transfer:
    payment = ledger.payments([id])[id]
    if payment.from_account == payment.to_account:
        raise Refused(f"{id} is from an account to itself, so it moves no money to trace.")
    if not payment.timestamp:
        raise Refused(f"{id} has no readable time, so what came before or after it can't be told.")
    account = str(payment.from_account or payment.to_account)
    read = ledger.sent if payment.from_account else ledger.received
    return next(transfer for transfer in read([account])[account] if transfer.id == id)


def _unrecorded(payment: Payment) -> str:
    name = payment.to_name if payment.from_account else payment.from_name
    return f"{name}, with no account recorded" if name else "an unrecorded account"
