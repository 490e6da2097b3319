"""The fields of each kind of table, and the headings that they go by."""

from collections.abc import Iterator
from itertools import product
from typing import Literal, NamedTuple

from kyc.data.importing.bank_words import section

Type = Literal[
    "id", "text", "names", "moment", "day", "birth", "amount", "signed", "share", "currency", "flag", "further"
]  # fmt: skip


class Field(NamedTuple):
    type: Type
    names: str  # other headings for it, the likeliest first
    required: bool = False
    unless: tuple[str, ...] = ()  # fields, any of which makes a required one optional


def _account(sides: str, more: str) -> Field:
    forms = "{0}_account {0}_account_id {0}_account_number {0}_acct {0}_iban account_{0} {0}_node_id {0}_id {0}"
    names = [form.format(side) for form, side in product(forms.split(), sides.split())]
    return Field("id", " ".join([*names, more]))


def _party(sides: str, what: str) -> Field:
    return Field("text", " ".join(f"{side}_{what}" for side in sides.split()))


_PAYERS = "from sender source payer originator debtor remitter"
_PAYEES = "to receiver target payee beneficiary creditor recipient"
MINOR = ("from_name", "to_name", "from_country", "to_country", "status", "company_name")  # of two, the first will do
_FURTHER = Field("further", "")  # typed like any further column, and named here so that --map can give it one
_SUBJECT = {
    "customer_id": Field(
        "id", "client_id cust_id customer_number customer_no party_id customer", True, ("account_id",)
    ),
    "account_id": Field("id", "account_number account_no acct_id iban account"),
}

FIELDS: dict[str, dict[str, Field]] = {
    "transactions": {
        "id": Field("id", "transaction_id txn_id tx_id tran_id trans_id payment_id"),
        "timestamp": Field(
            "moment",
            "datetime transaction_timestamp transaction_datetime booked_at created_at transaction_date booking_date "
            "tran_timestamp txn_date posting_date date value_date transaction_time time step",
            True,
        ),
        "from_account": _account("from sender source payer originator debtor", "debit_account name_orig orig_acct"),
        "to_account": _account("to receiver target payee beneficiary creditor recipient", "credit_account name_dest"),
        "amount": Field("amount", "amount_paid transaction_amount txn_amount tx_amount amt base_amt value sum", True),
        "currency": Field("currency", "payment_currency currency_code transaction_currency ccy curr"),
        "channel": Field("text", "payment_format payment_type payment_method transaction_type tx_type method type"),
        "reference": Field("text", "payment_reference description memo narrative remittance_information details ref"),
        "branch": Field("text", "branch_id branch_name"),
        "from_name": _party(_PAYERS, "name"),
        "to_name": _party(_PAYEES, "name"),
        "from_country": _party(_PAYERS, "country"),
        "to_country": _party(_PAYEES, "country"),
        "status": Field("text", "transaction_status payment_status booking_status state statut estado stato"),
        "timezone": Field("text", "tz utc_offset zeitzone fuseau_horaire zona_horaria tijdzone"),
    },
    "customers": {
        "id": Field("id", "customer_id client_id cust_id customer_number customer_no party_id", True),
        "name": Field("text", "full_name customer_name client_name legal_name", True, ("company_name",)),
        "person_name": Field("text", ""),
        "company_name": Field(
            "text", "business_name organisation_name organization_name entity_name legal_entity_name registered_name "
            "corporate_name firm_name company organisation organization firma firmenname raison_sociale razon_social "
            "ragione_sociale bedrijfsnaam",
        ),
        "aliases": Field(
            "names", "alias aka also_known_as known_as other_names other_name alternate_names alternate_name "
            "alternative_names alternative_name former_name former_names previous_name previous_names maiden_name "
            "trading_as trading_name trade_name dba dba_name doing_business_as ta",
        ),
        "kind": Field("text", "customer_type entity_type party_type client_type type"),
        "birth_date": Field("birth", "date_of_birth dob born birthday"),
        "country": Field("text", "country_code nationality country_of_residence"),
        "is_pep": Field("flag", "pep pep_flag pep_status politically_exposed"),
        "on_watchlist": Field("flag", "watchlist watchlisted is_watchlisted watchlist_flag"),
        "sanctioned": Field("flag", "is_sanctioned sanctions sanctions_flag"),
        **dict.fromkeys(("occupation", "risk_rating", "expected_monthly_turnover", "last_review"), _FURTHER),
    },
    "accounts": {
        "id": Field("id", "account_id account_number account_no acct_id iban account", True),
        "customer_id": Field("id", "client_id cust_id owner_id holder_id customer owner", True),
        "currency": Field("currency", "currency_code account_currency ccy"),
        "opened_on": Field("day", "open_date opened opening_date date_opened opened_at"),
        "opening_balance": _FURTHER,
    },
    "identifiers": {
        "customer_id": Field("id", "client_id cust_id customer", True),
        "kind": Field("text", "identifier_type identifier_kind type", True),
        "value": Field("text", "identifier_value identifier", True),
    },
    "ownership": {
        "owner_id": Field("id", "shareholder_id parent_id holder_id owner shareholder", True),
        "company_id": Field("id", "subsidiary_id entity_id company", True),
        "share": Field("share", "share_percent percent percentage ownership_percent stake shareholding shares_held "
            "ownership"),
        "control": Field("text", "has_control controls is_controller"),
    },
    "rates": {
        "date": Field("day", "rate_date as_of effective_date day", True),
        "currency": Field("currency", "currency_code ccy", True),
        "rate": Field("amount", "usd_rate usd_per_unit rate_usd exchange_rate fx_rate", True),
    },
    "countries": {
        "country": Field("text", "country_code country_name jurisdiction iso_code iso code name", True),
        "level": Field("text", "risk_level risk risk_rating rating country_risk category", True),
        "source": Field("text", "list authority"),
        "date": Field("day", "as_of effective_date listed_on updated"),
    },
    "alerts": {
        "id": Field("id", "alert_id alert_number alert_no alert_ref alert_reference alert", True),
        **_SUBJECT,
        "raised_on": Field("day", "alert_date raised raised_at date_raised created_on created_at created_date "
            "date_created created generated_on date"),
        "rule": Field("text", "rule_name scenario scenario_name alert_type typology rule_id type"),
        "transaction_ids": Field("text", "transactions transaction_id txn_ids payment_ids related_transactions"),
    },
    "outcomes": {
        **_SUBJECT,
        "outcome": Field("text", "disposition decision resolution result verdict closure_reason", True),
        "date": Field("day", "decided_on decision_date closed_on closed_at closed_date date_closed closure_date "
            "disposition_date"),
    },
    "names": {  # for `kyc screen`
        "name": Field("text", "full_name customer_name client_name legal_name", True),
        "id": Field("id", "customer_id client_id reference"),
        "kind": Field("text", "customer_type entity_type type schema"),
        "birth_date": Field("birth", "date_of_birth dob born"),
        "country": Field("text", "nationality country_code"),
    },
}  # fmt: skip


_STATEMENT_TYPES: dict[str, Type] = {"timestamp": "moment", "currency": "currency"}
_STATEMENT_TYPES |= dict.fromkeys(("amount", "debit", "credit", "fee", "balance"), "signed")
_STATEMENT_TYPES |= dict.fromkeys(("account", "counterparty_account", "from_account", "to_account"), "id")


def fields_of(kind: str) -> dict[str, Field]:
    if kind != "statement":
        return FIELDS[kind]
    fields = {}
    for name, headings in section("headings").items():
        names = " ".join(heading.replace(" ", "_") for heading in headings)
        fields[name] = Field(_STATEMENT_TYPES.get(name, "text"), names, required=name == "timestamp")
    return fields


def _dates_with_times() -> Iterator[tuple[str, ...]]:
    for date in ("transactiondate", "bookingdate", "txndate", "postingdate", "date", "valuedate"):
        for time in (date.replace("date", "time"), "time", "transactiontime"):
            yield date, time


_FIRST_NAMES = ("firstname", "givenname", "forename", "firstnames", "givennames", "forenames", "vorname", "voornaam")
_LAST_NAMES = ("lastname", "familyname", "surname", "nachname", "achternaam")
_NAME_PARTS = [*product(_FIRST_NAMES, ["middlename"], _LAST_NAMES), *product(_FIRST_NAMES, _LAST_NAMES)]
# Fields that are often split over several columns, the likeliest way first.
SPLIT: dict[str, list[tuple[str, ...]]] = {
    "timestamp": list(_dates_with_times()),
    "name": [*_NAME_PARTS],
    "person_name": [*_NAME_PARTS],  # beside a column of names that may be filled for companies alone
}
