"""The kinds of record that a table may hold, apart from payments."""

import re
from collections.abc import Iterable
from itertools import chain

from kyc.data.history.writing import ImportLoader
from kyc.data.importing import values
from kyc.data.importing.account_ids import AccountIds
from kyc.data.importing.decisions import Alerts, Outcomes
from kyc.data.importing.identifiers import CardKey, PhoneIds, identifier_node, masked
from kyc.data.importing.kind import Kind
from kyc.data.importing.options import Options
from kyc.data.importing.payments import Transactions
from kyc.domain.accounts import is_placeholder
from kyc.domain.money import plain
from kyc.domain.screening.countries import RISK_LEVELS, country_code
from kyc.graph.connection import Graph, Row
from kyc.graph.vocabulary import IDENTIFIERS
from kyc.text import fold, listing
from kyc.workspace.folder import Folder

PARTY_KINDS = {
    **dict.fromkeys(("person", "individual", "natural person", "private", "personal", "retail", "p", "i"), "person"),
    **dict.fromkeys(("company", "corporate", "corporation", "business", "entity", "legal entity", "c"), "company"),
    **dict.fromkeys(("privatperson", "particulier", "particular", "persona fisica", "personne physique"), "person"),
    **dict.fromkeys(("firma", "unternehmen", "entreprise", "societe", "empresa", "personne morale"), "company"),
    **dict.fromkeys(("organization", "organisation", "legal person", "legalentity", "trust", "partnership"), "company"),
}
_CONTROLLING = re.compile(
    r"(?!(?:no|not|non|without|former|ex)\b).*\b"
    r"(?:control|director|board|chair|trustee|settlor|protector|manag|ceo|officer|general partner|influence|psc)"
)

_LEVELS = {"standard": "medium", "normal": "medium", "moderate": "medium", "elevated": "high", "increased": "high"}
_LEVELS |= dict.fromkeys(("very high", "higher", "grey", "gray", "grey list", "increased monitoring"), "high")
_LEVELS |= dict.fromkeys(("black", "black list", "blacklist", "call for action", "banned", "sanctioned"), "prohibited")
_LEVELS |= {"l": "low", "m": "medium", "h": "high", "lower": "low", "very low": "low", "med": "medium"}


def _customers_exist(loader: ImportLoader, ids: Iterable[str]) -> None:
    loader.nodes("Customer", ({"id": id} for id in dict.fromkeys(ids)), counted=False)


class Customers(Kind):
    label = "Customer"
    name_is_split = False  # over columns of first and last names
    lenient = ("aliases", "company_name", "contact_name")
    stored_query = "UNWIND $keys AS key MATCH (c:Customer {id: key[0]}) RETURN key, properties(c) AS stored"

    def complete(self, record: Row) -> Row:
        if "kind" in record:
            if fold(record["kind"]) not in PARTY_KINDS:
                raise ValueError(f"the kind {record['kind'][:40]!r} must be person or company")
            record["kind"] = PARTY_KINDS[fold(record["kind"])]
        self._choose_name(record)
        if not record.get("aliases", True):
            del record["aliases"]
        return record

    def _choose_name(self, record: Row) -> None:
        """On a mixed sheet, the first and last names on a company's row are those of its contact."""
        person, company = record.pop("person_name", None), record.get("company_name")
        if company and not (record.keys() & {"name", "kind"} or person):
            record["kind"] = "company"
        own = record.get("name")
        if company and record.get("kind") == "company" and (self.name_is_split or not own):
            person, own = own or person, record.pop("company_name")
        if person and own and record.get("kind") == "company":
            record["contact_name"] = person
        if not (own or person):
            raise ValueError("it has no name, which is required")
        record["name"] = " ".join(str(own or person).split())

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        for batch in batches:
            rows = [record | {"kyc_source": loader.source} for record in batch]
            loader.nodes("Customer", (row for row in rows if row.get("kind") != "company"))
            loader.nodes("Customer:Company", (row for row in rows if row.get("kind") == "company"))


def _without_holder(account: Row) -> Row:
    return {name: value for name, value in account.items() if name != "customer_id"}


class Accounts(Kind):
    """Rows of one file may give an account several holders. Another holder from a later file is a change."""

    label = "Account"
    stored_query = """
UNWIND $keys AS key
MATCH (a:Account {id: key[0]})
WITH key, a, [(c)-[r:OWNS]->(a) WHERE c.id = key[1] OR coalesce(r.kyc_source <> $resumed, true) | c.id] AS holders
RETURN key, a {.*, customer_id: CASE WHEN key[1] IN holders THEN key[1] ELSE head(holders) END} AS stored
"""

    def __init__(self, graph: Graph, folder: Folder, options: Options) -> None:
        super().__init__(graph, folder, options)
        self._ids = AccountIds(graph)

    def complete(self, record: Row) -> Row:
        if is_placeholder(record["id"]) and not record["id"].isdigit():
            raise ValueError(f"{record['id'][:40]!r} is a placeholder, and no account")
        return record | {"id": self._ids.spelled(record["id"])}

    def key(self, record: Row) -> tuple[str, ...]:
        return record["id"], record["customer_id"]

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        for batch in batches:
            _customers_exist(loader, (record["customer_id"] for record in batch))
            loader.nodes("Account", map(_without_holder, batch))
            loader.links("Customer", "OWNS", "Account", ((record["customer_id"], record["id"], {}) for record in batch))


def _about_the_use(identifier: Row) -> Row:
    """Further columns, which go on the relationship. Any of them might hold a card's number."""
    further = {name: value for name, value in identifier.items() if name not in ("customer_id", "id", "kind", "value")}
    return {name: masked(value) if isinstance(value, str) else value for name, value in further.items()}


class Identifiers(Kind):
    label = "Customer"
    stored_query = f"""
UNWIND $keys AS key
MATCH (:Customer {{id: key[0]}})-[r:{"|".join(kind.relationship for kind in IDENTIFIERS.values())}]->(n)
WHERE n.id = key[1]
RETURN key, properties(r) AS stored
"""

    def __init__(self, graph: Graph, folder: Folder, options: Options) -> None:
        super().__init__(graph, folder, options)
        self._card_key = CardKey(graph, folder)
        self._phones = PhoneIds(graph)

    def complete(self, record: Row) -> Row:
        return identifier_node(record["customer_id"], record["kind"], record["value"], self._card_key, self._phones)

    def key(self, record: Row) -> tuple[str, ...]:
        return record["customer_id"], record["id"]

    def comparable(self, record: Row) -> Row:
        return {}  # the key says it all

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        self._card_key.keep()
        for batch in batches:
            _customers_exist(loader, (record["customer_id"] for record in batch))
            for kind, (label, relationship) in IDENTIFIERS.items():
                own = [record for record in batch if record["kind"] == kind]
                loader.nodes(label, ({"id": record["id"], "value": record["value"]} for record in own))
                used = ((record["customer_id"], record["id"], _about_the_use(record)) for record in own)
                loader.links("Customer", relationship, label, used)


class Rates(Kind):
    label = "Rate"
    stored_query = "UNWIND $keys AS key MATCH (r:Rate {id: key[0]}) RETURN key, properties(r) AS stored"

    def complete(self, record: Row) -> Row:
        rate = record["rate"][0]
        if not rate or (record["currency"] == "USD" and rate != 1):
            raise ValueError("a rate is US dollars per unit: above 0, and 1 for USD")
        return record | {"id": f"{record['currency']} {record['date']}", "rate": float(rate), "rate_exact": plain(rate)}

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        loader.nodes("Rate", chain.from_iterable(batches))


class Ownership(Kind):
    """A stake that has ended is kept, marked `ended`, so that a later file can close what an earlier one opened."""

    label = "Company"
    stored_query = """
UNWIND $keys AS key
MATCH (owner)-[r:HAS_STAKE_IN]->(:Company {id: key[1]}) WHERE owner.id = key[0]
RETURN key, r {.*, owner_id: key[0], company_id: key[1]} AS stored
"""

    def complete(self, record: Row) -> Row:
        if bounds := record.pop("share", None):
            low, high = bounds
            record |= {"share_min": str(low), "share_max": str(high)}
            if low == high:
                record["share"] = float(low)
        control = record.get("control")
        if isinstance(control, str):
            if control.lower() in values.YES | values.NO:
                record["control"] = values.flag(control)
            else:
                record |= {"control": bool(_CONTROLLING.match(fold(control))), "role": control}
        return record

    def key(self, record: Row) -> tuple[str, ...]:
        return record["owner_id"], record["company_id"]

    def parties(self, loader: ImportLoader, parties: list[Row]) -> None:
        """A register never overrules what the bank has on record."""
        companies = (party for party in parties if party.get("kind") == "company")
        loader.nodes("Company", companies, counted=False, mode="fills")
        others = (party for party in parties if party.get("kind") != "company")
        loader.nodes("Owner", others, counted=False, mode="fills")

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        for batch in batches:
            owners = [{"id": id} for id in {record["owner_id"] for record in batch}]
            companies = [{"id": id, "kind": "company"} for id in {record["company_id"] for record in batch}]
            self.parties(loader, owners + companies)
            stakes = ((record["owner_id"], record["company_id"], _without_ends(record)) for record in batch)
            loader.links("Owner", "HAS_STAKE_IN", "Company", stakes, mode="replaces")

    def write_known(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        for batch in batches:
            stakes = ((record["owner_id"], record["company_id"], _without_ends(record)) for record in batch)
            loader.links("Owner", "HAS_STAKE_IN", "Company", stakes)


def _without_ends(stake: Row) -> Row:
    return {name: value for name, value in stake.items() if name not in ("owner_id", "company_id")}


class Countries(Kind):
    """Each source has one level for a country. A later date replaces it."""

    label = "CountryRisk"
    stored_query = "UNWIND $keys AS key MATCH (c:CountryRisk {id: key[0]}) RETURN key, properties(c) AS stored"

    def complete(self, record: Row) -> Row:
        code = country_code(record["country"])
        if not code:
            raise ValueError(f"{record['country'][:40]!r} is no country that is known; use its two-letter code")
        written = fold(record["level"]).removesuffix(" risk")
        level = _LEVELS.get(written, written)
        if level not in RISK_LEVELS:
            raise ValueError(f"the level {record['level'][:40]!r} must be {listing(RISK_LEVELS, last='or')}")
        return record | {"id": f"{code} {record.get('source', '')}".strip(), "country": code, "level": level}

    def supersedes(self, record: Row, stored: Row) -> bool:
        return bool(record.get("date", "") > stored.get("date", ""))

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        loader.nodes("CountryRisk", chain.from_iterable(batches))


KINDS: dict[str, type[Kind]] = {
    "transactions": Transactions,
    "customers": Customers,
    "accounts": Accounts,
    "identifiers": Identifiers,
    "ownership": Ownership,
    "rates": Rates,
    "countries": Countries,
    "alerts": Alerts,
    "outcomes": Outcomes,
}
