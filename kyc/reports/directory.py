"""Who is at each end of a payment. All the accounts of one customer are one party."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kyc.domain.parties import Party
from kyc.domain.payments import Entry, Payment
from kyc.reports.phrases import country_name
from kyc.schemas import Key
from kyc.text import listing

Side = Literal["in", "out", "own", "others"]
SUBJECT = Key("Subject", "")
CASH = Key("Cash", "")


class End(NamedTuple):
    party: Key  # the same for all of its accounts
    name: str | None
    account: str | None = None
    holders: Sequence[Party] = ()
    match: str | None = None  # with a list

    @property
    def flags(self) -> list[str]:
        flags = [flag for holder in self.holders for flag in holder.flags]
        return list(dict.fromkeys(filter(None, [*flags, self.match])))

    @property
    def short(self) -> str:
        """The name, or else whatever there is."""
        if self.name:
            return self.name
        return f"account {self.account}" if self.account else "an unnamed party"

    def __str__(self) -> str:
        return f"{self.name} (account {self.account})" if self.name and self.account else self.short

    @property
    def cell(self) -> str:
        """For a table, with its flags."""
        marks = ", ".join(filter(None, [self.account, *self.flags]))
        return f"{self.name} ({marks})" if self.name and marks else marks or self.short


@dataclass
class Directory:
    holders: Mapping[str, Sequence[Party]]  # by account
    names: Mapping[str, str | None] = field(default_factory=dict)  # of accounts with no known holder
    own: Collection[str] = ()  # the subject's accounts
    matches: Mapping[Key, str] = field(default_factory=dict)  # by customer or account
    countries: Mapping[str, str] = field(default_factory=dict)  # by customer
    home: str | None = None  # the subject's country

    def payer(self, payment: Payment) -> End:
        return self._end(payment.from_account, payment.from_name, payment)

    def payee(self, payment: Payment) -> End:
        return self._end(payment.to_account, payment.to_name, payment)

    def other(self, payment: Payment) -> End:
        """The end that is not the subject's."""
        return self.payer(payment) if self.side(payment) == "in" else self.payee(payment)

    def far_country(self, payment: Entry) -> str | None:
        """Of the end that is not the subject's: as the payment states it, or else that of the customer there."""
        stated = payment.from_country if self.side(payment) == "in" else payment.to_country
        holders = self.other(payment).holders
        country = stated or (self.countries.get(holders[0].id) if holders else None)
        return country_name(country) if country else None

    def side(self, payment: Payment) -> Side:
        if payment.to_account in self.own:
            return "own" if payment.from_account in self.own else "in"
        return "out" if payment.from_account in self.own else "others"

    def of_account(self, account: str, name_on_payment: str | None = None) -> End:
        holders = self.holders.get(account, ())
        name = listing(holder.known_name or f"customer {holder.id}" for holder in holders)
        party = Key("Customer", holders[0].id) if holders else Key("Account", account)
        if account in self.own:
            party = SUBJECT
        keys = [Key("Account", account), *(Key("Customer", holder.id) for holder in holders)]
        match = next((self.matches[key] for key in keys if key in self.matches), None)
        return End(party, name or name_on_payment or self.names.get(account), account, holders, match)

    def ends(self, payments: Iterable[Payment]) -> list[End]:
        """Each party once, in the order met."""
        found: dict[Key, End] = {}
        for payment in payments:
            for end in (self.payer(payment), self.payee(payment)):
                found.setdefault(end.party, end)
        return list(found.values())

    def _end(self, account: str | None, name: str | None, payment: Payment) -> End:
        if account:
            return self.of_account(account, name)
        if payment.channel == "cash":
            return End(CASH, "cash")
        return End(Key("Name", name or ""), name)
