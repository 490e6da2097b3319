"""A customer's or account's statement: its payments in time order, with a running total."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from kyc.domain.money import NO_CURRENCY, Amount, Money, by_currency, money
from kyc.domain.query.figures import Group
from kyc.domain.query.parts import TOTAL, Condition, Query
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import accounts_of, entity
from kyc.graph.querying import Names, Runner, is_an_entity
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing, quoted
from kyc.tools.core.arguments import Arguments, Id, Limit, Refers, Slot
from kyc.tools.core.definition import tool
from kyc.tools.queries import caveats
from kyc.tools.queries.resolving import load_catalogue
from kyc.workspace.kept import Kept

OPENING_BALANCES = "MATCH (a:Account) WHERE a.id IN $ids RETURN a.opening_balance AS balance, a.currency AS currency"
_SIGNS = {"in": 1, "out": -1, "own": 0}
_FIELDS = ["id", "time", "amount", "currency", "channel", "reference", "direction", "counterparty"]


class StatementArguments(Arguments):
    entity_id: Annotated[Id, Refers("Customer", "Account")]
    since: Annotated[date | None, Slot.SINCE] = None
    until: Annotated[date | None, Slot.UNTIL] = None
    limit: Limit = 200
    offset: int = Field(0, ge=0, le=10**6)


class Entry(BaseModel):
    id: str
    time: str | None
    direction: str  # in, out, or own for a move between own accounts
    amount: Amount | None
    currency: str
    channel: str | None
    counterparty: str | None  # the name, or else the id
    counterparty_id: str | None
    reference: str | None
    running_total: Amount  # in minus out, in this currency, from the start of the period

    @property
    def shown_amount(self) -> str:
        if self.amount is None:
            return "not recorded"
        return {"in": "+", "out": "-", "own": ""}[self.direction] + money(self.amount, self.currency)

    @property
    def other_side(self) -> str:
        return "own account" if self.direction == "own" else self.counterparty or self.channel or "not stated"

    def sentence(self, holder: str) -> str:
        amount = "an unrecorded amount" if self.amount is None else money(self.amount, self.currency)
        other = self.counterparty or ("cash" if self.channel == "cash" else "an unstated account")
        if self.counterparty_id and self.counterparty_id not in other:
            other += f" ({self.counterparty_id})"
        ways = {
            "in": f"received {amount} from {other}",
            "out": f"paid {amount} to {other}",
            "own": f"moved {amount} between own accounts",
        }
        channel = f" by {self.channel}" if self.channel and self.channel != other else ""
        reference = f", with the reference {quoted(self.reference)}" if self.reference else ""
        return (
            f"{holder} {ways[self.direction]}{channel} on {(self.time or 'no date')[:10]} ({self.id}){reference}; "
            f"the running total is then {money(self.running_total, self.currency)}."
        )

    def cells(self) -> tuple[str, ...]:
        total = money(self.running_total, self.currency)
        return (self.time or "")[:10], self.id, self.other_side, self.reference or "", self.shown_amount, total


class Statement(Result):
    entity: Subject
    period: str
    rows: list[Entry]
    received: list[Money]
    sent: list[Money]
    opening_balances: list[Money] = []  # if the bank has given each account's, and the statement starts with the data
    closing_balances: list[Money] = []

    def headline(self) -> str:
        if not self.total:
            return f"No transaction of {self.entity.title} is recorded{self.period}."
        received = listing(map(str, self.received)) or "nothing"
        sent = listing(map(str, self.sent)) or "nothing"
        found = count(self.total, "transaction")
        text = f"{self.entity.title} has {found}{self.period}: {received} in, and {sent} out."
        if self.opening_balances:
            opening, closing = (listing(map(str, sums)) for sums in (self.opening_balances, self.closing_balances))
            text += f" From an opening balance of {opening}, that leaves {closing}."
        return text

    def details(self) -> list[str]:
        return [row.sentence(self.entity.title) for row in self.rows]

    def view(self) -> list[Block]:
        columns = ("Date", "Id", "Counterparty", "Reference", "Amount", "Running total")
        return [Table(columns, [row.cells() for row in self.rows])]

    def sheets(self) -> list[Table]:
        return [Table(list(Entry.model_fields), [[value for _, value in row] for row in self.rows])]

    def subjects(self) -> list[Subject]:
        return [self.entity, *(Subject(id=row.id, label="Transaction") for row in self.rows[:200])]


@tool(
    "Statement of CUST_00001",
    "Show the account statement for ACCT_00001 in March 2025",
    "Her transaction history with a running total",
)
def get_statement(arguments: StatementArguments, graph: Graph, kept: Kept) -> Statement:
    """List a customer's or account's payments in time order, with counterparties, references and a running total."""
    subject = entity(graph, arguments.entity_id, ("Customer", "Account"))
    catalogue = load_catalogue(graph, kept)
    runner = Runner(graph, catalogue)
    bounds = [(">=", "from", arguments.since), ("<=", "to", arguments.until)]
    where = [Condition.model_validate({"field": "date", "op": op, "value": str(day)}) for op, _, day in bounds if day]
    query = Query(subject="transactions", of=str(subject.key), where=where)
    tallied = runner.tally(query.model_copy(update={"group_by": ["direction"]}), [TOTAL])
    ways = {group.key[0]: group for group in tallied.groups}
    total = sum(group.records for group in ways.values())

    table = catalogue.tables["transactions"]
    fields = [name for name in _FIELDS if catalogue.is_recorded(table.fields[name])]
    rows = runner.page(query, fields, False, arguments.offset + arguments.limit)
    entries = _entries(graph, rows, arguments.offset)
    coverage = "The running total is in minus out for each currency, from zero. It is not the balance."
    if len(entries) < total:
        coverage = f"Listed: {len(entries):,} of {total:,}. {coverage}"
    received, sent = (ways.get(way, Group()).figure(TOTAL).amounts for way in ("in", "out"))
    opening = [] if arguments.since else _opening_balances(graph, subject)
    changes = [(one.amount, one.currency) for one in (*opening, *received)] + [
        (-one.amount, one.currency) for one in sent
    ]
    return Statement(
        entity=subject,
        period="".join(f" {word} {day}" for _, word, day in bounds if day),
        rows=entries,
        received=received,
        sent=sent,
        opening_balances=opening,
        closing_balances=by_currency(changes) if opening else [],
        total=total,
        truncated=len(entries) < total,
        coverage=coverage,
        warnings=caveats.of_the_values(query, catalogue) + caveats.of_the_tally(tallied),
    )


def _opening_balances(graph: Graph, subject: Subject) -> list[Money]:
    rows = graph.read(OPENING_BALANCES, ids=accounts_of(graph, subject))
    if not all(isinstance(row["balance"], int | float) and row["currency"] for row in rows):
        return []
    return by_currency((Decimal(str(row["balance"])), row["currency"]) for row in rows)


def _entries(graph: Graph, rows: list[Row], offset: int) -> list[Entry]:
    names = Names(graph)
    names.learn(row["counterparty"] for row in rows[offset:] if row["counterparty"])
    running: dict[str, Decimal] = defaultdict(Decimal)
    entries = []
    for place, row in enumerate(rows):
        currency = row.get("currency") or NO_CURRENCY
        running[currency] += _SIGNS[row["direction"]] * Decimal(row.get("amount") or 0)
        if place >= offset:
            values = {name: row.get(name) for name in _FIELDS}
            other = names.brief(row["counterparty"]) if row["counterparty"] else None
            has_id = other and is_an_entity(row["counterparty"])
            values.update(counterparty_id=row["counterparty"].partition(":")[2] if has_id else None)
            values.update(currency=currency, counterparty=other, running_total=running[currency])
            entries.append(Entry.model_validate(values))
    return entries
