"""The reads that detection needs, as `kyc.domain.detection.records.Records` describes them."""

from collections.abc import Iterable
from datetime import date

from kyc.domain.detection.records import AccountFacts, Declared, Sharing
from kyc.domain.parties import Party
from kyc.domain.payments import millis
from kyc.domain.screening.countries import RISK_LEVELS
from kyc.graph import entities, ledger
from kyc.graph.connection import Graph
from kyc.graph.entities import PARTY
from kyc.graph.vocabulary import IDENTIFIERS
from kyc.schemas import Subject

ACCOUNT_FACTS = """
MATCH (a:Account) WHERE a.id IN $ids
RETURN a.id AS id, toStringOrNull(a.opened_on) AS opened, COUNT { (a)-[:FROM|TO]-() } AS payments
"""
HOLDERS = """
MATCH (c:Customer)-[:OWNS]->(a:Account) WHERE a.id IN $ids
RETURN collect([a.id, c.id]) AS pairs
"""
DECLARED = "CASE WHEN c:Company THEN 'company' ELSE c.kind END, c.country, c.expected_monthly_turnover"
DECLARED_BY = f"MATCH (c:Customer) WHERE c.id IN $ids RETURN collect([c.id, {DECLARED}]) AS customers"
COUNTRY_RISK = "MATCH (c:CountryRisk) RETURN c.country AS country, c.level AS level"
WATCHLISTED_ACCOUNTS = "MATCH (:Customer {on_watchlist: true})-[:OWNS]->(a:Account) RETURN collect(a.id) AS ids"
PEP_ACCOUNTS = "MATCH (:Customer {is_pep: true})-[:OWNS]->(a:Account) RETURN collect(a.id) AS ids"
SANCTIONED = f"MATCH (c:Customer {{sanctioned: true}}) RETURN {PARTY} AS party"

_KIND = {kind.label: name for name, kind in IDENTIFIERS.items()}
_USES = "|".join(kind.relationship for kind in IDENTIFIERS.values())
_USERS = f"""
CALL (thing) {{
  MATCH (c:Customer)-[:{_USES}]->(thing) RETURN c
  UNION
  MATCH (c:Customer)-[:USES_DEVICE]->()-[:ASSOCIATED_WITH]->(thing) RETURN c
}}
WITH thing, collect(c) AS users WHERE size(users) > 1
RETURN thing.id AS id, labels(thing) AS labels, size(users) AS size,
  CASE WHEN size(users) > $crowd THEN [] ELSE [c IN users | {PARTY}] END AS users
ORDER BY id, labels
"""
EVERYONES_SHARINGS = f"MATCH (thing:{'|'.join(_KIND)}){_USERS}"
CUSTOMERS_SHARINGS = f"""
MATCH (me:Customer) WHERE me.id IN $ids
MATCH (me)-[:{_USES}]->()-[:ASSOCIATED_WITH*0..1]->(thing)
WITH DISTINCT thing{_USERS}"""


class GraphRecords(ledger.Ledger):
    """The ledger, with the accounts, owners and identifiers around its payments."""

    def data_start(self) -> int:
        return ledger.data_start(self.graph)

    def account_facts(self, accounts: list[str]) -> list[AccountFacts]:
        rows = self.graph.read(ACCOUNT_FACTS, ids=accounts)
        return [AccountFacts(row["id"], start_of_day(row["opened"]), row["payments"]) for row in rows]

    def owners_of(self, accounts: Iterable[str]) -> dict[str, list[Party]]:
        return entities.owners_of(self.graph, accounts)

    def holders_of(self, accounts: Iterable[str]) -> dict[str, list[str]]:
        holders: dict[str, list[str]] = {}
        for account, holder in sorted(self.graph.read(HOLDERS, ids=list(accounts))[0]["pairs"]):
            holders.setdefault(account, []).append(holder)
        return holders

    def accounts_of(self, customer: str) -> list[str]:
        return entities.accounts_of(self.graph, Subject(id=customer, label="Customer"))

    def watchlisted_accounts(self) -> set[str]:
        return set(self.graph.read(WATCHLISTED_ACCOUNTS)[0]["ids"])

    def pep_accounts(self) -> set[str]:
        return set(self.graph.read(PEP_ACCOUNTS)[0]["ids"])

    def customers(self, ids: Iterable[str]) -> dict[str, Party]:
        return entities.parties(self.graph, ids)

    def sanctioned_customers(self) -> list[Party]:
        return [Party(**row["party"]) for row in self.graph.read(SANCTIONED)]

    def declared(self, customers: Iterable[str]) -> dict[str, Declared]:
        rows = self.graph.read(DECLARED_BY, ids=list(customers))[0]["customers"]
        return {id: declared_of(*values) for id, *values in rows}

    def country_levels(self) -> dict[str, str]:
        return country_levels(self.graph)

    def sharings(self, crowd: int, customers: list[str] | None = None) -> list[Sharing]:
        query = EVERYONES_SHARINGS if customers is None else CUSTOMERS_SHARINGS
        shared = []
        for row in self.graph.read(query, ids=customers, crowd=crowd):
            users = sorted((Party(**user) for user in row["users"]), key=lambda user: user.id)
            shared += [Sharing(row["id"], _KIND[name], row["size"], users) for name in row["labels"] if name in _KIND]
        return shared


def declared_of(kind: object, country: object, monthly: object) -> Declared:
    """A turnover that is text, such as a band, or that is zero declares no figure."""
    is_figure = isinstance(monthly, int | float) and not isinstance(monthly, bool) and monthly > 0
    return Declared(
        str(kind) if kind else None, str(country) if country else None, float(str(monthly)) if is_figure else None
    )


def country_levels(graph: Graph) -> dict[str, str]:
    rows = sorted(graph.read(COUNTRY_RISK), key=lambda row: RISK_LEVELS.index(row["level"]))
    return {row["country"]: row["level"] for row in rows}


def start_of_day(text: str | None) -> int | None:
    """A date that can't be read is as good as not recorded."""
    try:
        return millis(date.fromisoformat((text or "")[:10]))
    except ValueError:
        return None
