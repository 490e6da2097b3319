"""The shapes that tools return, and the blocks from which the terminal draws them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, PlainSerializer

from kyc.money import money, plain

# In JSON an amount is a string of digits, since a JSON number can't be trusted to stay exact.
Amount = Annotated[Decimal, PlainSerializer(plain, return_type=str, when_used="json")]


@dataclass
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""


@dataclass
class Tree:
    label: str
    branches: Sequence["Tree | str"] = field(default_factory=list)


@dataclass
class Code:
    text: str


Block = Table | Tree | Code | str


class Subject(BaseModel):
    """Something in a result that a later question may point at."""

    id: str
    label: str
    name: str | None = None
    traits: list[str] = []  # what "the one with…" can go on to say
    in_focus: bool = True  # whether "them" means it

    @property
    def title(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


class Result(BaseModel):
    """Every result says what it covers, so that a partial search can't pass for a complete one."""

    coverage: str = ""
    total: int | None = None
    truncated: bool = False
    warnings: list[str] = []

    def headline(self) -> str:
        """The answer in a sentence or two."""
        raise NotImplementedError

    def details(self) -> list[str]:
        """Further sentences, the most telling first. Summaries and small models draw on these."""
        return []

    def view(self) -> list[Block]:
        return []

    def subjects(self) -> list[Subject]:
        return []


class Party(BaseModel):
    id: str
    name: str | None = None
    is_pep: bool = False
    on_watchlist: bool = False
    sanctioned: bool = False

    @property
    def flags(self) -> list[str]:
        named = {"sanctioned": self.sanctioned, "watchlisted": self.on_watchlist, "PEP": self.is_pep}
        return [name for name, is_set in named.items() if is_set]

    @property
    def title(self) -> str:
        tag = ", ".join([self.id, *self.flags])
        return f"{self.name} ({tag})" if self.name else tag

    def subject(self, *traits: str, in_focus: bool = True) -> Subject:
        return Subject(id=self.id, label="Customer", name=self.name, traits=[*self.flags, *traits], in_focus=in_focus)


class Money(BaseModel):
    amount: Amount
    currency: str

    def __str__(self) -> str:
        return money(self.amount, self.currency)


def by_currency(amounts: Iterable[tuple[Decimal, str]]) -> list[Money]:
    """Exact totals, one a currency."""
    totals: dict[str, Decimal] = {}
    for amount, currency in amounts:
        totals[currency] = totals.get(currency, Decimal(0)) + amount
    return [Money(amount=total, currency=currency) for currency, total in sorted(totals.items())]


class Payment(BaseModel):
    id: str
    timestamp: str
    from_account: str | None
    to_account: str | None
    amount: Amount
    currency: str
    channel: str | None = None
    reference: str | None = None

    @staticmethod
    def table(payments: Sequence["Payment"], title: str = "") -> Table:
        rows = [(p.id, p.day, p.money, p.from_account or p.channel, p.to_account or p.channel) for p in payments]
        return Table(("Transaction", "Date", "Amount", "From", "To"), rows, title)

    @property
    def money(self) -> str:
        return money(self.amount, self.currency)

    @property
    def day(self) -> str:
        return self.timestamp[:10]

    @property
    def when(self) -> str:
        return self.timestamp[:16].replace("T", " ")
