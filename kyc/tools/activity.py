"""Money in and out, totalled exactly."""

from datetime import date
from decimal import Decimal
from heapq import nlargest
from typing import Annotated, Literal

from pydantic import Field, field_validator, model_validator

from kyc.domain.activity import Movement, Period, Totals, counterparties_by_volume, period_of, totals_by, totals_in_usd
from kyc.domain.currencies import currency_code
from kyc.domain.money import NO_CURRENCY, Money, by_currency, money
from kyc.domain.payments import Payment
from kyc.graph.activity import Filters, account_names, read_movements
from kyc.graph.connection import Graph
from kyc.graph.entities import accounts_of, entity
from kyc.graph.ledger import Ledger
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing
from kyc.tools.core.arguments import MAX_LIMIT, Arguments, Cue, Id, Refers, Slot
from kyc.tools.core.definition import tool

Direction = Literal["in", "out"]
COUNTERPARTIES = 15
_THEM = r"(?:\ufffc|(?:her|him|them|it|this|that)\b)"  # "who sent money to her" is about money in


class ActivityArguments(Arguments):
    entity_id: Annotated[Id, Refers("Customer", "Account")]
    counterparty_id: Annotated[Id | None, Refers("Customer", "Account")] = None
    period: Annotated[
        Period,
        Cue(r"\b(?:by|per|each) (day|week|month|quarter|year)\b|\b(week|month|quarter)[ -]on[ -]\w+"),
        Cue(r"\b(week|month|quarter|year)(?:ly|-wise)\b"),
        Cue(r"\bdaily\b", "day"),
    ] = "month"
    since: Annotated[date | None, Slot.SINCE] = None
    until: Annotated[date | None, Slot.UNTIL] = Field(None, description="Inclusive")
    min_amount: Annotated[Decimal | None, Slot.MIN_AMOUNT] = Field(None, ge=0, description="In `currency`, or else USD")
    max_amount: Annotated[Decimal | None, Slot.MAX_AMOUNT] = Field(None, ge=0)
    currency: Annotated[str | None, Slot.CURRENCY] = None
    direction: Annotated[
        Direction | None,
        Cue(
            r"\b(?:incoming|inbound|inflow|credit(?! card)|deposit|receipt)\w*|\bc[ao]me in(?:to)?\b(?! and out)", "in"
        ),
        Cue(rf"\breceiv\w*\b(?!(?: \w+){{0,3}} from {_THEM})|\bpa(?:y|id) in(?:to\b|(?= during| since|\W*$))", "in"),
        Cue(r"\b(?:outgoing|outbound|outflow|debit(?! card)|withdr[ae]w|spen[dt])\w*|\bleaving\b", "out"),
        Cue(rf"\bsen[dt]\b(?!(?:(?: \w+){{0,3}} to)? {_THEM})|\b(?:pa(?:y|id)|went) out\b", "out"),
        Cue(r"\b(?:enter\w*|arriv\w+|land\w+) (?:(?:in|to|into|on) )?(?=\ufffc|(?:the|his|her|this) account)", "in"),
        Cue(r"\b(?:took|taken?) out\b", "out"),
        Cue(
            r"(?:(?<=\bcash )|(?<=\bmoney )|(?<=\bwires ))(in|out)"
            r"(?= (?:for|on|since|during|by)\b|\W*$|\W+(?:\w+\W+)?(?:cash|money|wires) (?:in|out)\b)"
        ),
    ] = None
    # After `direction`, whose cues look at the words that these use up.
    channel: Annotated[str | None, Cue(r"(?<!by )\b(cash|wire|cheque|ach)s?\b"), Cue(r"\b(card)\b")] = None
    tx_limit: Annotated[int, Slot.COUNT] = Field(10, ge=0, le=MAX_LIMIT, description="How many of the largest to list")

    @field_validator("currency")
    @classmethod
    def _code(cls, currency: str) -> str:
        return currency_code(currency) or currency.upper()

    @model_validator(mode="after")
    def _in_order(self) -> "ActivityArguments":
        if self.since and self.until and self.since > self.until:
            raise ValueError("since is after until")
        if self.min_amount is not None and self.max_amount is not None and self.min_amount > self.max_amount:
            raise ValueError("min_amount is above max_amount")
        return self


class Activity(Result):
    entity: Subject
    filters: str
    direction: Direction | None = None
    by_currency: list[Totals]
    by_period: list[Totals]
    by_channel: list[Totals]
    by_counterparty: list[Totals]  # the largest
    counterparties: int
    in_usd: Totals | None  # only if every payment has a rate
    between_own_accounts: list[Money]
    transactions: list[Payment]  # the largest
    transaction_ids: list[str]

    def headline(self) -> str:
        if not self.by_currency and self.truncated:
            return f"What {self.entity.title} paid or received{self.filters} can't be told from what is recorded."
        if not self.by_currency:
            return f"{self.entity.title} has no payment to or from others{self.filters}."
        sides = []
        if self.direction != "out":
            received = [(t.amount_in, t.currency, t.transactions_in) for t in self.by_currency]
            sides.append(f"received {_side(received)}")
        if self.direction != "in":
            paid = [(t.amount_out, t.currency, t.transactions_out) for t in self.by_currency]
            sides.append(f"paid out {_side(paid)}")
        return f"{self.entity.title} {' and '.join(sides)}{self.filters}."

    def details(self) -> list[str]:
        sentences = self._sentences_of_totals()
        sentences += [self._flow(totals, f"In {totals.group}") for totals in self.by_period]
        sentences += [payment.sentence(self._holders(payment)) for payment in self.transactions]
        if self.between_own_accounts:
            moved = listing(map(str, self.between_own_accounts))
            sentences.append(
                f"{self.entity.title} moved {moved} between own accounts{self.filters}; it is in no total."
            )
        return sentences

    def _sentences_of_totals(self) -> list[str]:
        sentences = [self._flow(totals, f"With the counterparty {_label(totals)}") for totals in self.by_counterparty]
        sentences += [self._flow(totals, f"By {totals.group}") for totals in self.by_channel]
        if len(self.by_currency) > 1:
            sentences += [self._flow(totals, f"In {totals.currency}") for totals in self.by_currency]
            if self.in_usd:
                sentences.append(self._flow(self.in_usd, "In all currencies, at dated rates"))
        return sentences

    def _flow(self, totals: Totals, scope: str) -> str:
        ways = []
        if totals.transactions_in:
            ways.append(f"received {_side([(totals.amount_in, totals.currency, totals.transactions_in)])}")
        if totals.transactions_out:
            ways.append(f"paid out {_side([(totals.amount_out, totals.currency, totals.transactions_out)])}")
        return f"{scope}, {self.entity.title} {listing(ways)}{self.filters}."

    def _holders(self, payment: Payment) -> dict[str | None, str]:
        """Those of its ends that the totals name. The other end of a counterparty's payment is the entity's."""
        ends = (payment.from_account, payment.to_account)
        others = {totals.group: totals.name or "" for totals in self.by_counterparty if totals.group in ends}
        if self.entity.label != "Customer" or not (others or None in ends):
            return dict(others.items())
        return {end: others.get(end, self.entity.title) for end in ends if end}

    def tables(self, *names: str) -> list[Block]:
        overall = list(self.by_currency)
        if self.in_usd and len(overall) > 1:
            overall.append(self.in_usd)
        groups = {
            "Total": overall,
            "Period": self.by_period,
            "Channel": self.by_channel,
            "Counterparty": self.by_counterparty,
        }
        return [Table((name, "In", "#", "Out", "#"), list(map(_row, groups[name]))) for name in names]

    def view(self) -> list[Block]:
        blocks = self.tables("Total", "Period", "Channel", "Counterparty")
        blocks.append(Payment.table(self.transactions, "Largest transactions"))
        if self.between_own_accounts:
            blocks.append(f"Between own accounts, and in no total: {listing(map(str, self.between_own_accounts))}.")
        return blocks

    def subjects(self) -> list[Subject]:
        subjects = [self.entity]
        subjects += [Subject(id=payment.id, label="Transaction") for payment in self.transactions[:100]]
        for totals in self.by_counterparty:
            if not totals.group.startswith("“"):
                subjects.append(Subject(id=totals.group, label="Account", traits=["counterparty"], in_focus=False))
        return subjects


def _side(totals: list[tuple[Decimal, str, int]]) -> str:
    """Words one direction, from each currency's amount and number of payments."""
    amounts = [money(amount, currency) for amount, currency, payments in totals if payments]
    if not amounts:
        return "nothing"
    number = sum(payments for _, _, payments in totals)
    return f"{listing(amounts)} in {count(number, 'payment')}"


def _label(totals: Totals) -> str:
    return f"{totals.name} ({totals.group})" if totals.name else totals.group


def _row(totals: Totals) -> list[str | int]:
    row: list[str | int] = [_label(totals)]
    for amount, payments in ((totals.amount_in, totals.transactions_in), (totals.amount_out, totals.transactions_out)):
        row += [money(amount, totals.currency), payments] if payments else ["", ""]
    return row


@tool(
    "How much money went in and out for CUST_00001?",
    "Summarise the activity on ACCT_00001 by month",
    "What did she spend in March 2025?",
    "Who are his main counterparties?",
    "Total cash deposits of CUST_00001",
    "Show her payments over 5,000 dollars since June",
    "How much did CUST_00001 receive?",
    "Break down the turnover of this account by channel and currency",
    "What are the largest transactions of CUST_00001?",
    "Who does CUST_00001 pay, and who pays him?",
    "Who did she send money to?",
    "How much did CUST_00001 pay CUST_00002?",
    "Inflows and outflows per quarter",
    "Did she pay 90,000 dollars to anyone?",
)
def summarize_activity(arguments: ActivityArguments, graph: Graph) -> Activity:
    """Total a customer's or account's money in and out by period, channel, currency and counterparty."""
    ledger = Ledger(graph)
    subject = entity(graph, arguments.entity_id, ("Customer", "Account"))
    filters = Filters(arguments.since, arguments.until, arguments.currency, arguments.channel)
    movements, gaps = read_movements(ledger, accounts_of(graph, subject), filters)
    if arguments.direction:
        movements = [movement for movement in movements if movement.direction == arguments.direction]
    other = None
    if arguments.counterparty_id:
        other = entity(graph, arguments.counterparty_id, ("Customer", "Account"))
        theirs = set(accounts_of(graph, other))
        movements = [movement for movement in movements if movement.other in theirs]
    warnings = _at_face_value(movements, arguments)
    movements = [movement for movement in movements if _is_within_bounds(movement, arguments)]
    own = [movement for movement in movements if movement.direction == "own"]
    movements = [movement for movement in movements if movement.direction != "own"]
    if any(movement.currency == NO_CURRENCY for movement in movements):
        warnings.append("Amounts whose currency is not recorded are added up as if they were all in one.")

    largest = nlargest(arguments.tx_limit, movements, key=lambda movement: (movement.weight, movement.id))
    payments = ledger.payments(movement.id for movement in largest)
    counterparties = counterparties_by_volume(movements)
    described = _describe_filters(arguments, other)
    return Activity(
        entity=subject,
        filters=described,
        direction=arguments.direction,
        by_currency=totals_by(movements, lambda movement: movement.currency),
        by_period=totals_by(movements, lambda movement: period_of(movement.day, arguments.period)),
        by_channel=totals_by(movements, lambda movement: movement.channel or "not stated"),
        by_counterparty=_by_counterparty(graph, movements, counterparties[:COUNTERPARTIES]),
        counterparties=len(counterparties),
        in_usd=totals_in_usd(movements),
        between_own_accounts=by_currency((movement.amount, movement.currency) for movement in own),
        transactions=[payments[movement.id] for movement in largest],
        transaction_ids=sorted(movement.id for movement in movements)[:MAX_LIMIT],
        total=len(movements),
        truncated=bool(gaps),
        warnings=warnings + gaps,
        coverage=_coverage(len(movements), described, len(largest), len(counterparties)),
    )


def _is_within_bounds(movement: Movement, arguments: ActivityArguments) -> bool:
    amount = movement.amount if arguments.currency else movement.weight
    if arguments.min_amount is not None and amount < arguments.min_amount:
        return False
    return arguments.max_amount is None or amount <= arguments.max_amount


def _at_face_value(movements: list[Movement], arguments: ActivityArguments) -> list[str]:
    has_bounds = arguments.min_amount or arguments.max_amount is not None
    unrated = sorted({movement.currency for movement in movements if movement.usd is None})
    if arguments.currency or not has_bounds or not unrated:
        return []
    names = ["an unrecorded currency" if code == NO_CURRENCY else code for code in unrated]
    return [f"There is no exchange rate for {listing(names)}: those amounts were filtered at face value."]


def _by_counterparty(graph: Graph, movements: list[Movement], accounts: list[str]) -> list[Totals]:
    names = account_names(graph, accounts)
    wanted = set(accounts)
    theirs = [movement for movement in movements if movement.other in wanted]
    totals = totals_by(theirs, lambda movement: str(movement.other))
    for entry in totals:
        entry.name = names.get(entry.group)
    return sorted(totals, key=lambda entry: accounts.index(entry.group))


def _coverage(payments: int, filters: str, listed: int, counterparties: int) -> str:
    parties = f"{min(counterparties, COUNTERPARTIES)} of {count(counterparties, 'counterparty', 'counterparties')}"
    coverage = f"The totals cover all {count(payments, 'payment')}{filters}."
    coverage += f" Listed: the largest {listed:,}, and {parties}."
    if payments > MAX_LIMIT:
        coverage += f" The ids of only {MAX_LIMIT:,} are given."
    return coverage


def _describe_filters(arguments: ActivityArguments, other: Subject | None) -> str:
    unit = arguments.currency or "USD"
    parts = []
    if other:
        parts.append(f"with {other.title} only")
    if arguments.since:
        parts.append(f"from {arguments.since}")
    if arguments.until:
        parts.append(f"to {arguments.until}")
    if arguments.min_amount is not None:
        parts.append(f"at least {money(arguments.min_amount, unit)}")
    if arguments.max_amount is not None:
        parts.append(f"at most {money(arguments.max_amount, unit)}")
    if arguments.currency:
        parts.append(f"{arguments.currency} only")
    if arguments.channel:
        parts.append(f"{arguments.channel} only")
    if arguments.direction:
        parts.append(f"money {arguments.direction} only")
    return f" ({', '.join(parts)})" if parts else ""
