"""All that detection needs beside the payments: who holds which account, the rates, and the countries' risk."""

from collections import defaultdict
from decimal import Decimal
from functools import cached_property

from pydantic import BaseModel

from kyc.domain.detection.records import Declared
from kyc.domain.parties import Party

# Name, PEP, watchlisted, sanctioned; then as `Declared`. A plain tuple, since 100,000 are read at each look.
CustomerRow = tuple[str | None, bool, bool, bool, str | None, str | None, float | None]


class Register(BaseModel):
    customers: dict[str, CustomerRow] = {}
    holders: dict[str, list[str]] = {}  # by account, in order of id
    opened: dict[str, int] = {}
    rates: dict[str, list[tuple[int, Decimal]]] = {}  # US dollars per unit, in time order
    country_levels: dict[str, str] = {}  # by code

    @cached_property
    def holdings(self) -> dict[str, list[str]]:
        """Each customer's accounts."""
        holdings = defaultdict(list)
        for account, holders in self.holders.items():
            for holder in holders:
                holdings[holder].append(account)
        return dict(holdings)

    def party(self, id: str) -> Party:
        name, is_pep, on_watchlist, sanctioned, *_ = self.customers[id]
        return Party(id=id, name=name, is_pep=is_pep, on_watchlist=on_watchlist, sanctioned=sanctioned)

    def declared(self, id: str) -> Declared:
        return Declared(*self.customers[id][4:])

    def with_siblings(self, accounts: set[str]) -> set[str]:
        """And every other account of their holders."""
        found = set(accounts)
        for account in accounts:
            for holder in self.holders.get(account, ()):
                found.update(self.holdings[holder])
        return found

    def accounts_changed_since(self, old: "Register") -> set[str]:
        """Those whose holders, opening date or holders' particulars differ. Names and flags decide no finding."""
        changed = {account for account, _ in self.opened.items() ^ old.opened.items()}
        for account in self.holders.keys() | old.holders.keys():
            holders = self.holders.get(account, [])
            if holders != old.holders.get(account, []) or any(self._differs(old, holder) for holder in holders):
                changed.add(account)
        return self.with_siblings(changed) | old.with_siblings(changed)

    def _differs(self, old: "Register", customer: str) -> bool:
        return self.declared(customer) != old.declared(customer)
