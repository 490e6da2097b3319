"""What every statement's reader yields, whatever its format."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NamedTuple

from kyc.errors import Refused, first_line


class Side(NamedTuple):
    """A party, as the payment names them."""

    account: str | None = None
    name: str | None = None
    country: str | None = None


class Entry(NamedTuple):
    """A booked payment, seen from the account that the statement is of."""

    line: int  # in XML and OFX, its number in the file
    time: datetime
    amount: Decimal  # negative for money out
    currency: str | None
    own: Side
    other: Side
    reference: str | None = None
    channel: str | None = None  # in the bank's own words
    bank_reference: str | None = None  # by which the bank tells it from every other entry
    more: Mapping[str, Any] = {}


class NotBooked(NamedTuple):
    status: str


class Balance(NamedTuple):
    which: Literal["opening", "closing"]
    amount: Decimal
    currency: str | None


class End(NamedTuple):
    """Of one account's statement. A file may hold many."""

    line: int
    account: str | None


class BadRow(NamedTuple):
    line: int
    cells: list[str]
    problem: str


Event = Entry | NotBooked | Balance | End | BadRow


class Reader:
    """`layout` is the same for files that would word one entry in the same way."""

    layout = ""
    is_message = False  # a payment's own message, and no account's view of it
    header: list[str] = []

    def __init__(self) -> None:
        self.notes: list[str] = []

    @property
    def title(self) -> str:
        return self.layout

    def remember(self) -> None:
        """Keep the user's corrections for the next file of this layout."""

    def events(self) -> Iterator[Event]:
        raise NotImplementedError


@contextmanager
def reading(path: Path, place: str) -> Iterator[None]:
    """A bank's own format has no bad rows to skip: one wrong field casts doubt on the whole file."""
    try:
        yield
    except UnicodeDecodeError:
        raise
    except (ValueError, ArithmeticError) as error:
        raise Refused(f"{path.name}, {place}: {first_line(error, 150)}. Nothing was loaded; get it again.") from None
