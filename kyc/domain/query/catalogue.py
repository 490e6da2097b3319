"""Each subject's fields and relations, once: their type, the words for them, and their Cypher."""

from collections.abc import Mapping
from dataclasses import replace

from kyc.domain.query.alerts import ALERTS
from kyc.domain.query.derived import ASSESSED, derived_fields
from kyc.domain.query.fields import IS_RECEIVED, IS_SENT, OTHER, SOURCE, TARGET, Field, Relation, Table, stored
from kyc.domain.query.profile import Profile
from kyc.errors import Refused
from kyc.text import listing


def _flag(name: str, words: str) -> Field:
    return Field("flag", f"coalesce({{n}}.{name}, false)", words, ("Customer", name))


_ID = Field("text", "{n}.id", "id")
_USES = "LIVES_AT|USES_DEVICE|USES_IP|HAS_METHOD|HAS_PHONE|HAS_EMAIL|HAS_DOCUMENT"
_PARTY_LABELS = "Customer|Company|Owner"
_OURS = "({n})-[:FROM|TO]-(x) WHERE x IN {own}"
_ACCOUNT = "'Account:' + x.id"
# An account stands for itself unless it has exactly one holder.
_PARTY = (
    f"CASE size([(x)<-[:OWNS]-(c) | c]) WHEN 1 THEN 'Customer:' + head([(x)<-[:OWNS]-(c) | c.id]) ELSE {_ACCOUNT} END"
)
_COUNTRY = "head([(x)<-[:OWNS]-(c) | c.country])"
_WHEN = ("Transaction", "timestamp")
_WHERE_FROM = ("Customer", "country")
_WEEKDAYS = "['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday']"

TRANSACTIONS = Table(
    "transaction",
    "transactions",
    "({n}:Transaction)",
    "Transaction",
    {
        "id": _ID,
        "amount": Field("money", "{n}.amount", "amount", ("Transaction", "amount")),
        "amount_usd": Field("number", "round({usd}, 2)", "value at dated rates", ("Transaction", "currency")),
        "currency": stored("Transaction", "currency", "text", "currency, ccy, denomination"),
        "channel": stored("Transaction", "channel", "text", "channel, rail, method, payment method, payment type"),
        "reference": Field(
            "text", "coalesce({n}.reference, '')", "reference, ref, narrative, description, memo, memo line, purpose, "
            "remittance information, payment reference", ("Transaction", "reference"),
        ),
        "time": Field("text", "toString({time})", "time, timestamp", _WHEN),
        "date": Field("day", "date({time})", "date, day", _WHEN),
        "week": Field("day", "date.truncate('week', {time})", "week", _WHEN),
        "month": Field("text", "left(toString(date({time})), 7)", "month, calendar month", _WHEN),
        "quarter": Field("text", "toString(({time}).year) + '-Q' + toString(({time}).quarter)", "quarter", _WHEN),
        "year": Field("text", "toString(({time}).year)", "year, calendar year", _WHEN),
        "weekday": Field("text", _WEEKDAYS + "[({time}).dayOfWeek - 1]", "day of the week, day of week", _WHEN),
        "hour": Field("number", "({time}).hour", "hour, hour of the day, time of day", _WHEN),
        "is_round": Field("flag", "{n}.amount % 100 = 0", "multiple of 100", ("Transaction", "amount")),
        "direction": Field(
            "text", f"CASE WHEN NOT {IS_SENT} THEN 'in' WHEN NOT {IS_RECEIVED} THEN 'out' ELSE 'own' END", "direction"
        ),
        "payer": Field("party", f"head([{SOURCE} | {_PARTY}])", "payer"),
        "payee": Field("party", f"head([{TARGET} | {_PARTY}])", "payee"),
        "counterparty": Field("party", f"head([{OTHER} | {_PARTY}])", "counterparty"),
        "from_account": Field("party", f"head([{SOURCE} | {_ACCOUNT}])", "paying account"),
        "to_account": Field("party", f"head([{TARGET} | {_ACCOUNT}])", "receiving account"),
        "counterparty_account": Field("party", f"head([{OTHER} | {_ACCOUNT}])", "counterparty account"),
        "own_account": Field("party", f"head([{_OURS} | {_ACCOUNT}])", "own account"),
        "payer_country": Field("text", f"head([{SOURCE} | {_COUNTRY}])", "payer's country", _WHERE_FROM),
        "payee_country": Field("text", f"head([{TARGET} | {_COUNTRY}])", "payee's country", _WHERE_FROM),
        "counterparty_country": Field("text", f"head([{OTHER} | {_COUNTRY}])", "counterparty's country", _WHERE_FROM),
    },
    {
        "payer": Relation("customers", "({n})<-[:FROM]-()<-[:OWNS]-({m})", "from"),
        "payee": Relation("customers", "({n})-[:TO]->()<-[:OWNS]-({m})", "to"),
        "party": Relation("customers", "({n})-[:FROM|TO]-()<-[:OWNS]-({m})", "from or to"),
        "counterparty": Relation(
            "customers", "({n})-[:FROM|TO]-({m}_account)<-[:OWNS]-({m})", "with", "NOT {m}_account IN {own}"
        ),
        "from_account": Relation("accounts", "({n})<-[:FROM]-({m})", "from"),
        "to_account": Relation("accounts", "({n})-[:TO]->({m})", "to"),
        "account": Relation("accounts", "({n})-[:FROM|TO]-({m})", "from or to"),
        "counterparty_account": Relation("accounts", "({n})-[:FROM|TO]-({m})", "with", "NOT {m} IN {own}"),
        "own_account": Relation("accounts", "({n})-[:FROM|TO]-({m})", "on", "{m} IN {own}"),
    },
    ("time", "amount", "currency", "channel", "payer", "payee", "from_account", "to_account", "reference"),
)  # fmt: skip

_BORN = "toString({n}.birth_date)"
_BIRTH = ("Customer", "birth_date")
_AGE = (
    f"date($today).year - toInteger(left({_BORN}, 4))"
    f" - CASE WHEN substring({_BORN}, 5, 5) > substring($today, 5) THEN 1 ELSE 0 END"
)
_IN_FORCE = "all(stake IN {m}_stakes WHERE NOT coalesce(stake.ended, false))"
# Loops of ownership make the chains countless, so each end is reached by its shortest chain alone.
_CHAIN = "ANY SHORTEST ({n})%s[{m}_stake:HAS_STAKE_IN WHERE NOT coalesce({m}_stake.ended, false)]%s+({m})"

CUSTOMERS = Table(
    "customer",
    "customers",
    "({n}:Customer)",
    "Customer",
    {
        "id": _ID,
        "name": stored("Customer", "name", "text", "name"),
        "kind": Field("text", "CASE WHEN {n}:Company THEN 'company' ELSE {n}.kind END", "kind, customer type"),
        "country": stored("Customer", "country", "text", "country, jurisdiction, country of residence, residence"),
        "birth_date": stored("Customer", "birth_date", "date", "date of birth, dob, birth date, birthday, birthdate"),
        "birth_year": Field("text", f"left({_BORN}, 4)", "year of birth, birth year", _BIRTH),
        "age": Field("number", _AGE, "age", _BIRTH),
        "is_pep": _flag("is_pep", "PEP"),
        "on_watchlist": _flag("on_watchlist", "on the watchlist"),
        "sanctioned": _flag("sanctioned", "marked sanctioned"),
    },
    {
        "transactions": Relation("transactions", "({n})-[:OWNS]->()-[:FROM|TO]-({m})", "with"),
        "accounts": Relation("accounts", "({n})-[:OWNS]->({m})", "with"),
        "identifiers": Relation("identifiers", f"({{n}})-[:{_USES}]->()-[:ASSOCIATED_WITH*0..1]->({{m}})", "with"),
        "employer": Relation("parties", "({n})-[:EMPLOYED_BY]->({m})", "employed by"),
        "employees": Relation("customers", "({n})<-[:EMPLOYED_BY]-({m})", "employing"),
        "owners": Relation("parties", "({n})<-[{m}_stakes:HAS_STAKE_IN*1]-({m})", "directly owned by", _IN_FORCE),
        "holdings": Relation("parties", "({n})-[{m}_stakes:HAS_STAKE_IN*1]->({m})", "with a stake in", _IN_FORCE),
        "all_owners": Relation("parties", _CHAIN % ("<-", "-"), "owned, directly or not, by", "{m} <> {n}"),
        "all_holdings": Relation("parties", _CHAIN % ("-", "->"), "with a stake, direct or not, in", "{m} <> {n}"),
        "cases": Relation("cases", "({n})<-[:CASE_OF]-({m})", "with"),
    },
    ("name", "kind", "country", "is_pep", "on_watchlist", "sanctioned"),
)

# Customers, and the companies and owners that don't bank here.
PARTIES = replace(CUSTOMERS, noun="party", plural="parties", pattern=f"({{n}}:{_PARTY_LABELS})")

_OPENED = ("Account", "opened_on")
ACCOUNTS = Table(
    "account",
    "accounts",
    "({n}:Account)",
    "Account",
    {
        "id": _ID,
        "currency": stored("Account", "currency", "text", "currency"),
        "kind": stored("Account", "kind", "text", "kind, account type"),
        "opened_on": stored("Account", "opened_on", "date", "opening date, open date, date opened"),
        "opened_month": Field("text", "left(toString({n}.opened_on), 7)", "month of opening", _OPENED),
        "opened_year": Field("text", "left(toString({n}.opened_on), 4)", "year of opening", _OPENED),
        "holder": Field("party", f"head([x IN [{{n}}] | {_PARTY}])", "holder"),
        "outside": Field("flag", "NOT EXISTS {{ ({n})<-[:OWNS]-() }}", "outside the bank"),
    },
    {
        "holders": Relation("customers", "({n})<-[:OWNS]-({m})", "held by"),
        "transactions": Relation("transactions", "({n})-[:FROM|TO]-({m})", "with"),
    },
    ("holder", "currency", "kind", "opened_on"),
)

IDENTIFIER_LABELS = {
    "address": "Address",
    "device": "Device",
    "ip": "IP_Address",
    "card": "Payment_Method",
    "phone": "Phone",
    "email": "Email",
    "document": "Document",
}
_KIND = " ".join(f"WHEN {{n}}:{label} THEN '{kind}'" for kind, label in IDENTIFIER_LABELS.items())
IDENTIFIERS = Table(
    "identifier",
    "identifiers",
    f"({{n}}:{'|'.join(IDENTIFIER_LABELS.values())})",
    "Identifier",
    {
        "id": _ID,
        "kind": Field("text", f"CASE {_KIND} END", "kind"),
        "value": Field("text", "coalesce({n}.value, {n}.name, {n}.id)", "value"),
    },
    {"holders": Relation("customers", f"({{n}})<-[:ASSOCIATED_WITH*0..1]-()<-[:{_USES}]-({{m}})", "used by")},
    ("kind", "value"),
)


def _end(end: str, words: str) -> Field:
    node = f"{end}({{n}})"
    label = f"head([label IN ['Customer', 'Company', 'Owner'] WHERE label IN labels({node})])"
    return Field("party", f"{label} + ':' + {node}.id", words)


STAKES = Table(
    "stake",
    "stakes",
    "()-[{n}:HAS_STAKE_IN WHERE NOT coalesce({n}.ended, false)]->()",
    "Stake",
    {
        "id": Field("text", "startNode({n}).id + ' in ' + endNode({n}).id", "id"),
        "owner": _end("startNode", "owner"),
        "company": _end("endNode", "company"),
        "share": Field("number", "{n}.share", "percentage"),
        "control": Field("flag", "coalesce({n}.control, false)", "with control"),
    },
    {
        "owner": Relation("parties", "({m})-[{n}]->()", "held by"),
        "company": Relation("parties", "()-[{n}]->({m})", "in"),
    },
    ("owner", "company", "share", "control"),
)

CASES = Table(
    "case",
    "cases",
    "({n}:Case)",
    "Case",
    {
        "id": _ID,
        "status": Field("text", "{n}.status", "status"),
        "outcome": Field("text", "coalesce({n}.outcome, '')", "outcome"),
        "opened_on": Field("date", "toString(date({n}.created_at))", "opening date"),
        "subject": Field("party", "head([({n})-[:CASE_OF]->(x) | head(labels(x)) + ':' + x.id])", "subject"),
    },
    {"customer": Relation("customers", "({n})-[:CASE_OF]->({m})", "on")},
    ("subject", "status", "outcome", "opened_on"),
)

TABLES = {
    table.plural: table for table in (TRANSACTIONS, CUSTOMERS, PARTIES, ACCOUNTS, IDENTIFIERS, STAKES, CASES, ALERTS)
}
_COVERED = {
    "timestamp",
    "amount_exact",
    "from_name",
    "to_name",
    "from_country",
    "to_country",
}  # by fields of other names


class Catalogue:
    """The tables, with whatever further properties this bank's records have."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.ratings: Mapping[str, tuple[str, int]] = {}  # and scores, by customer; filled if a query names them
        self.tables = {name: self._with_further_fields(table) for name, table in TABLES.items()}

    def _with_further_fields(self, table: Table) -> Table:
        fields = dict(table.fields)
        for name, found in self.profile.properties.get(table.label, {}).items():
            if name not in fields and name not in _COVERED:
                fields[name] = stored(table.label, name, found.kind, name.replace("_", " "))
        return replace(table, fields=fields | derived_fields(table.label, fields, self.profile))

    def field(self, subject: str, name: str) -> Field:
        table = self.tables[subject]
        if name not in table.fields:
            raise Refused(f"{name!r} is not recorded for {table.plural}. Their fields are {listing(table.fields, 40)}.")
        found = table.fields[name]
        if not self.is_recorded(found):
            raise Refused(f"No {table.noun}'s {found.caption} is recorded in this data, so I can't answer that.")
        return found

    def is_recorded(self, found: Field) -> bool:
        if not found.needs:
            return True
        label, name = found.needs
        held = self.profile.properties.get(label)
        return not held or name in held  # with no such records at all, a search rightly finds none

    def relation(self, subject: str, name: str) -> Relation:
        table = self.tables[subject]
        if name not in table.relations:
            raise Refused(f"{table.plural.capitalize()} have no {name!r}. They have {listing(table.relations, 40)}.")
        return table.relations[name]

    def values(self, subject: str, name: str) -> list[str]:
        """All the values of a field that has few."""
        field = self.tables[subject].fields[name]
        if field == ASSESSED["assessed_risk"]:
            return ["high", "medium", "low", "unknown"]
        needs = field.needs
        return self.profile.values(*needs) if needs and needs[1] == name else []
