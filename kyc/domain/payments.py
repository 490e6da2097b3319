"""A payment in two forms: whole and exact for showing, and light for searching."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from pydantic import BaseModel

from kyc.domain.money import Amount, money
from kyc.schemas import Table
from kyc.text import capitalised, quoted

HOUR = 3_600_000  # times here are milliseconds since 1970
DAY = 24 * HOUR
UNDATED = "an unknown date"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Payment(BaseModel):
    id: str
    timestamp: str | None  # none if the graph holds no readable time
    from_account: str | None
    to_account: str | None
    amount: Amount
    currency: str
    channel: str | None = None
    reference: str | None = None
    from_name: str | None = None  # as the payment names them
    to_name: str | None = None

    @staticmethod
    def table(payments: Sequence["Payment"], title: str = "") -> Table:
        rows = [
            (p.id, p.day, p.money, p.from_account or p.from_name or p.channel, p.to_account or p.to_name or p.channel)
            for p in payments
        ]
        return Table(("Transaction", "Date", "Amount", "From", "To"), rows, title)

    @property
    def money(self) -> str:
        return money(self.amount, self.currency)

    @property
    def day(self) -> str:
        return self.timestamp[:10] if self.timestamp else UNDATED

    @property
    def when(self) -> str:
        return self.timestamp[:16].replace("T", " ") if self.timestamp else UNDATED

    def sentence(self, holders: Mapping[str | None, str] | None = None) -> str:
        """Who paid whom. `holders` gives, by account, the title of whoever is known to hold it."""
        holders = holders or {}
        payer = holders.get(self.from_account) or _account(self.from_account, self.from_name)
        payee = holders.get(self.to_account) or _account(self.to_account, self.to_name)
        if self.channel == "cash" and not self.from_account:
            text = f"{payee} received a cash deposit of {self.money}"
        elif self.channel == "cash" and not self.to_account:
            text = f"{payer} made a cash withdrawal of {self.money}"
        else:
            text = f"{payer} paid {payee} {self.money}" + (f" by {self.channel}" if self.channel else "")
        marks = [self.id]
        for way, account in (("from", self.from_account), ("to", self.to_account)):
            if holders.get(account):
                marks.append(f"{way} {account}")
        text += f" on {self.day} ({', '.join(marks)})"
        if self.reference:
            text += f", with the reference {quoted(self.reference)}"
        if text.startswith(("account ", "an unstated ")):
            text = capitalised(text)
        return f"{text}."

    @property
    def order(self) -> tuple[float, str]:
        """Sorts by time, then id, with the undated last."""
        if not self.timestamp:
            return float("inf"), self.id
        without_region = self.timestamp.partition("[")[0]
        return millis(datetime.fromisoformat(without_region)), self.id


class Entry(Payment):
    """A payment with all that a report says of it."""

    branch: str | None = None
    from_country: str | None = None
    to_country: str | None = None
    usd: Amount | None = None  # at the rate of its day

    @property
    def weight(self) -> Amount:
        """In dollars; without a rate, at face value, which serves for ordering but never for a figure."""
        return self.amount if self.usd is None else self.usd


def _account(id: str | None, name: str | None) -> str:
    if name:
        return f"{quoted(name)} (account {id})" if id else quoted(name)
    return f"account {id}" if id else "an unstated account"


class Transfer(NamedTuple):
    """A payment, light enough to search. Sorts by time, then id. Figures shown come from `Payment`."""

    time: int
    id: str
    source: str  # "" for cash paid in
    target: str  # "" for cash taken out
    amount: float
    currency: str
    cash: bool | None = False  # none if the channel is not recorded
    usd: float | None = None  # none without a rate
    branch: str = ""
    from_country: str = ""  # as the payment states it
    to_country: str = ""
    offset: int = 0  # of its time zone from UTC


def millis(moment: date | datetime) -> int:
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def ratio(later: Transfer, earlier: Transfer) -> float | None:
    """One amount as a share of another, or none if their currencies can't be compared."""
    if later.currency == earlier.currency:
        top, bottom = later.amount, earlier.amount
    elif later.usd is None or earlier.usd is None:
        return None
    else:
        top, bottom = later.usd, earlier.usd
    if bottom:
        return top / bottom
    return float("inf") if top else 1.0
