"""What detection reads of a bank. `kyc.graph.records` supplies it from Neo4j, and a `Snapshot` from arrays."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from kyc.domain.parties import Party
from kyc.domain.payments import Transfer


class AccountFacts(NamedTuple):
    id: str
    opened: int | None  # none if no opening date is recorded
    payments: int


class Declared(NamedTuple):
    """What a customer's file says of them."""

    kind: str | None = None
    country: str | None = None
    monthly: float | None = None  # expected turnover


class Sharing(NamedTuple):
    """An identifier, such as a device or an address, that several customers use."""

    id: str
    kind: str
    size: int
    users: list[Party]  # in order of id; none for a hub

    @property
    def user_ids(self) -> list[str]:
        return [user.id for user in self.users]


class Records(Protocol):
    @property
    def gaps(self) -> list[str]:
        """What a result must say of the payments that were met so far and could not be used."""

    def data_start(self) -> int:
        """The time of the first payment."""

    def sent(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]:
        """Each account's payments out, in time order, without those to itself."""

    def received(self, accounts: Iterable[str]) -> dict[str, list[Transfer]]: ...

    def account_facts(self, accounts: list[str]) -> list[AccountFacts]: ...

    def holders_of(self, accounts: Iterable[str]) -> dict[str, list[str]]:
        """The customers' ids, in order. Outside accounts are absent."""

    def accounts_of(self, customer: str) -> list[str]: ...

    def customers(self, ids: Iterable[str]) -> dict[str, Party]: ...

    def declared(self, customers: Iterable[str]) -> dict[str, Declared]: ...

    def country_levels(self) -> dict[str, str]:
        """The highest level of risk that any source gives, by country code."""
