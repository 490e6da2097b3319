"""Who a customer is, their accounts and their latest payments."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kyc.domain.money import NO_CURRENCY
from kyc.domain.parties import Party
from kyc.domain.payments import Payment
from kyc.domain.thresholds import Thresholds
from kyc.graph.cases import cases_on
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY
from kyc.graph.ledger import PAYMENT
from kyc.graph.timestamps import TIME
from kyc.graph.vocabulary import is_bookkeeping
from kyc.schemas import Block, Key, Result, Subject, Table, Tree
from kyc.text import capitalised, count, listing, quoted
from kyc.tools.core.arguments import MAX_LIMIT, Arguments, Cue, Id, Refers, Slot
from kyc.tools.core.definition import tool
from kyc.tools.memories.neighbours import NEAR
from kyc.tools.memories.records import NOW, Memory, on_customer

MEMORIES = 5
MOST_FURTHER = 60  # properties

PROFILE = f"""
MATCH (c:Customer {{id: $id}})
CALL (c) {{
  MATCH (c)-[:OWNS]->(:Account)-[:FROM|TO]-(t)
  WITH DISTINCT t
  RETURN count(t) AS total, count({TIME}) AS dated
}}
RETURN {PARTY} AS party, c {{.kind, .country, .industry, birth_date: toString(c.birth_date)}} AS profile,
  properties(c) AS stored,
  COLLECT {{ MATCH (c)-[:LIVES_AT]->(a) RETURN coalesce(a.value, a.name, a.id) ORDER BY a.id }} AS addresses,
  COLLECT {{ MATCH (c)-[:EMPLOYED_BY]->(e) RETURN e {{.id, .name}} ORDER BY e.id }} AS employers,
  COLLECT {{
    MATCH (c)-[:OWNS]->(a:Account)
    RETURN a {{.id, .kind, .currency, opened_on: toString(a.opened_on),
              transactions_in: COUNT {{ (a)<-[:TO]-() }}, transactions_out: COUNT {{ (a)-[:FROM]->() }}}} ORDER BY a.id
  }} AS accounts,
  total, total - dated AS undated
"""

RECENT = f"""
MATCH (me:Customer {{id: $id}})-[:OWNS]->(:Account)-[:FROM|TO]-(t)
WITH DISTINCT me, t
WITH me, t, {TIME} AS time ORDER BY time IS NULL, time DESC, t.id DESC LIMIT $limit
OPTIONAL MATCH (t)-[:FROM|TO]-(other:Account) WHERE NOT (me)-[:OWNS]->(other)
WITH t, other, time ORDER BY time IS NULL, time DESC, t.id DESC
RETURN {PAYMENT} AS payment, nullIf(other.name, other.id) AS counterparty_name,
  COLLECT {{ MATCH (c:Customer)-[:OWNS]->(other) RETURN {PARTY} ORDER BY c.id }} AS counterparties
"""


class CustomerArguments(Arguments):
    customer_id: Annotated[Id, Refers("Customer")]
    tx_limit: Annotated[
        int,
        Slot.COUNT,
        Cue(r"(?:last|latest|recent) (\d+) (?:transaction|payment|transfer|txn?)s?"),
        Cue(r"\b(?:all|every)(?: of)?(?: the| their| his| her| its)? (?:transaction|payment)s?", MAX_LIMIT),
    ] = Field(10, ge=0, le=MAX_LIMIT, description="How many of the latest transactions")


class Employer(BaseModel):
    id: str
    name: str | None


class Profile(Party):
    kind: str | None
    birth_date: str | None
    country: str | None
    industry: str | None
    addresses: list[str]
    employers: list[Employer]
    further: dict[str, str] = {}  # whatever else the bank has on record

    def sentences(self) -> list[str]:
        employers = [f"{employer.name} ({employer.id})" for employer in self.employers]
        facts = [
            ("was born on", self.birth_date),
            ("is recorded as a", self.kind),
            ("has the country", self.country),
            ("is in the industry", self.industry),
            ("has the address", "; ".join(self.addresses)),
            ("is employed by", "; ".join(employers)),
        ]
        facts += [(f"has as {name.replace('_', ' ')}", quoted(value)) for name, value in self.further.items()]
        return [f"{self.title} {verb} {value}." for verb, value in facts if value]

    def lines(self) -> list[str]:
        employers = [f"{employer.name} ({employer.id})" for employer in self.employers]
        facts = [
            ("Born", self.birth_date),
            ("Country", self.country),
            ("Industry", self.industry),
            ("Address", "; ".join(self.addresses)),
            ("Employer", "; ".join(employers)),
        ]
        facts += [(capitalised(name.replace("_", " ")), value) for name, value in self.further.items()]
        return [f"{name}: {value}" for name, value in facts if value]


class Account(BaseModel):
    id: str
    kind: str | None
    currency: str | None
    opened_on: str | None
    transactions_in: int
    transactions_out: int

    def sentence(self, holder: str) -> str:
        kind = f"{self.kind} account" if self.kind else "account"
        currency = f" in {self.currency}" if self.currency else ""
        opened = f", opened on {self.opened_on}" if self.opened_on else ""
        payments = f"{count(self.transactions_in, 'payment')} in and {self.transactions_out:,} out"
        return f"{holder} holds the {kind} {self.id}{currency}{opened}, with {payments}."

    def cells(self) -> tuple[str | int | None, ...]:
        return self.id, self.kind, self.currency, self.opened_on, self.transactions_in, self.transactions_out


class Movement(Payment):
    """A payment as the customer sees it."""

    direction: Literal["in", "out", "between own accounts"]
    counterparty_account: str | None
    counterparty_name: str | None  # of an outside account
    counterparties: list[Party]

    @property
    def other_side(self) -> str:
        if self.direction == "between own accounts":
            return f"{self.from_account} to {self.to_account}"
        if not self.counterparty_account:
            named = self.from_name if self.direction == "in" else self.to_name
            return "cash" if self.channel == "cash" else named or "an unstated account"
        outside = f"{self.counterparty_name or 'outside account'} ({self.counterparty_account})"
        return listing(party.title for party in self.counterparties) or outside

    def holders(self, customer: str) -> dict[str | None, str]:
        other = listing(party.title for party in self.counterparties) or self.counterparty_name or ""
        holders = {self.from_account: customer, self.to_account: customer, self.counterparty_account: other}
        return {account: title for account, title in holders.items() if account}

    def cells(self) -> tuple[object, ...]:
        way = "own" if self.direction == "between own accounts" else self.direction
        return self.id, self.day, way, self.money, self.other_side


class CustomerFile(Result):
    customer: Profile
    accounts: list[Account]
    transactions: list[Movement]
    memories: list[Memory] = []  # the latest
    memory_count: int = 0
    neighbours_with_memories: list[str] = []
    cases: list[str] = []

    def headline(self) -> str:
        if not self.accounts:
            return f"{self.customer.title} has no account, and so no transactions."
        accounts = count(len(self.accounts), "account")
        transactions = count(self.total or 0, "transaction")
        text = f"{self.customer.title} has {accounts} and {transactions}."
        if self.memory_count:
            text += f" On file: {count(self.memory_count, 'memory', 'memories')}."
        return text

    def details(self) -> list[str]:
        title = self.customer.title
        sentences = self.customer.sentences()
        sentences += [account.sentence(title) for account in self.accounts]
        sentences += [movement.sentence(movement.holders(title)) for movement in self.transactions]
        sentences += [memory.sentence() for memory in self.memories]
        return sentences + [f"On {title}: {line}." for line in self._on_file()]

    def view(self) -> list[Block]:
        accounts = [account.cells() for account in self.accounts]
        payments = [movement.cells() for movement in self.transactions]
        return [
            Tree(self.customer.title, self.customer.lines()),
            Table(("Account", "Kind", "Currency", "Opened", "In", "Out"), accounts),
            Table(("Transaction", "Date", "Way", "Amount", "Counterparty"), payments),
            *(memory.tree() for memory in self.memories),
            *(f"{line}." for line in self._on_file()),
        ]

    def _on_file(self) -> list[str]:
        lines = list(self.cases)
        if self.memory_count > len(self.memories):
            lines.append(f"recall_memories has all {self.memory_count:,} of their memories")
        if self.neighbours_with_memories:
            lines.append(f"There are also memories about their neighbours {listing(self.neighbours_with_memories, 5)}")
        return lines

    def subjects(self) -> list[Subject]:
        movements = self.transactions[:100]
        found = [self.customer.subject()]
        found += [Subject(id=memory.id, label="Memory") for memory in self.memories]
        found += [Subject(id=account.id, label="Account", traits=[account.kind or ""]) for account in self.accounts]
        found += [Subject(id=movement.id, label="Transaction", traits=[movement.direction]) for movement in movements]
        for movement in movements:
            found += [party.subject("counterparty", in_focus=False) for party in movement.counterparties]
        return found


@tool(
    "Show me the details of customer CUST_00001",
    "Who is CUST_00001?",
    "Tell me more about the one with the shared address",
    "What accounts does she have?",
    "Pull up the profile of CUST_00001",
    "Last 20 transactions of CUST_00001",
    "Is CUST_00001 a PEP or on the watchlist?",
    "Open the second one",
    "Tell me about her",
    "What are his most recent payments?",
    "Look up CUST_00001",
    "Is this client a politically exposed person?",
    "When was CUST_00001 born?",
    "Give me the KYC record and accounts for that customer",
    "CUST_00001",
)
def get_customer_and_accounts(arguments: CustomerArguments, graph: Graph, thresholds: Thresholds) -> CustomerFile:
    """Show one customer's profile, flags, accounts and latest payments in and out."""
    id = arguments.customer_id
    row = graph.read(PROFILE, id=id)[0]
    own = {account["id"] for account in row["accounts"]}
    movements = [_movement(recent, own) for recent in graph.read(RECENT, id=id, limit=arguments.tx_limit)]
    memories, memory_count = on_customer(graph, id, MEMORIES)
    near = graph.read(NEAR, ids=[id], crowd=thresholds.crowd, limit=50, **NOW)
    cases = cases_on(graph, Key("Customer", id))
    return CustomerFile(
        memories=memories,
        memory_count=memory_count,
        neighbours_with_memories=list(dict.fromkeys(entry["neighbour"] for entry in near)),
        cases=[f"{case.id} is {case.standing}: {case.steps[-1].reason}" for case in cases],
        customer=Profile(
            **row["party"],
            **row["profile"],
            addresses=row["addresses"],
            employers=row["employers"],
            further=_further(row["stored"]),
        ),
        accounts=row["accounts"],
        transactions=movements,
        total=row["total"],
        truncated=len(movements) < row["total"],
        coverage=f"The latest {len(movements):,} of {count(row['total'], 'transaction')}, in and out.",
        warnings=_unrecorded(row["undated"], movements),
    )


def _further(stored: Row) -> dict[str, str]:
    further: dict[str, str] = {}
    for name, value in sorted(stored.items()):
        if name in Profile.model_fields or is_bookkeeping(name) or len(further) == MOST_FURTHER:
            continue
        if isinstance(value, bool):
            value = "yes" if value else "no"
        further[name] = ("; ".join(map(str, value)) if isinstance(value, list) else str(value))[:300]
    return further


def _movement(row: Row, own_accounts: set[str]) -> Movement:
    payment = row.pop("payment")
    if payment["from_account"] not in own_accounts:
        side = {"direction": "in", "counterparty_account": payment["from_account"]}
    elif payment["to_account"] not in own_accounts:
        side = {"direction": "out", "counterparty_account": payment["to_account"]}
    else:
        side = {"direction": "between own accounts", "counterparty_account": None}
    return Movement.model_validate(payment | row | side)


def _unrecorded(undated: int, movements: list[Movement]) -> list[str]:
    warnings = []
    if undated:
        warnings.append(f"Listed as if oldest: {count(undated, 'payment')} whose time is missing or unreadable.")
    without_currency = sum(movement.currency == NO_CURRENCY for movement in movements)
    if without_currency:
        warnings.append(f"The currency is not recorded for {count(without_currency, 'listed payment')}.")
    return warnings
