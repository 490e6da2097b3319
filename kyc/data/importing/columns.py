"""Which column of a file is which field."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from kyc.errors import Refused, UsageError
from kyc.text import fold, listing

Type = Literal["id", "text", "moment", "day", "birth", "amount", "share", "currency", "flag"]


class Field(NamedTuple):
    type: Type
    names: str  # other headings for it, the likeliest first
    required: bool = False


def _account(sides: str, more: str) -> Field:
    forms = "{0}_account {0}_account_id {0}_account_number {0}_acct {0}_iban account_{0} {0}_node_id {0}_id {0}"
    return Field("id", " ".join([*(form.format(side) for form in forms.split() for side in sides.split()), more]))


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
    },
    "customers": {
        "id": Field("id", "customer_id client_id cust_id customer_number customer_no party_id", True),
        "name": Field("text", "full_name customer_name client_name legal_name", True),
        "kind": Field("text", "customer_type entity_type party_type type"),
        "birth_date": Field("birth", "date_of_birth dob born birthday"),
        "country": Field("text", "country_code nationality country_of_residence"),
        "is_pep": Field("flag", "pep pep_flag pep_status politically_exposed"),
        "on_watchlist": Field("flag", "watchlist watchlisted is_watchlisted watchlist_flag"),
        "sanctioned": Field("flag", "is_sanctioned sanctions sanctions_flag"),
    },
    "accounts": {
        "id": Field("id", "account_id account_number account_no acct_id iban account", True),
        "customer_id": Field("id", "client_id cust_id owner_id holder_id customer owner", True),
        "currency": Field("currency", "currency_code account_currency ccy"),
        "opened_on": Field("day", "open_date opened opening_date date_opened opened_at"),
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
    "names": {  # for `kyc screen`
        "name": Field("text", "full_name customer_name client_name legal_name", True),
        "id": Field("id", "customer_id client_id reference"),
        "kind": Field("text", "customer_type entity_type type schema"),
        "birth_date": Field("birth", "date_of_birth dob born"),
        "country": Field("text", "nationality country_code"),
    },
}  # fmt: skip
# Fields that are often split over several columns.
_DATES = ("transactiondate", "bookingdate", "txndate", "postingdate", "date", "valuedate")
PAIRS: dict[str, list[tuple[str, ...]]] = {
    "timestamp": [
        (date, time) for date in _DATES for time in (date.replace("date", "time"), "time", "transactiontime")
    ],
    "name": [
        (first, *middle, last)
        for middle in (["middlename"], [])
        for first in ("firstname", "givenname")
        for last in ("lastname", "familyname", "surname")
    ],
}


def _key(heading: str) -> str:
    return fold(heading).removesuffix(" y n").replace(" ", "")


def parse_maps(kind: str, maps: list[str]) -> dict[str, str]:
    pairs = {field.strip(): column.strip() for field, _, column in (entry.partition("=") for entry in maps)}
    if unknown := [entry for entry in maps if "=" not in entry or entry.partition("=")[0].strip() not in FIELDS[kind]]:
        raise UsageError(
            f"--map {unknown[0]} must be FIELD=COLUMN, with FIELD one of {listing(FIELDS[kind], last='or')}."
        )
    return pairs


class Columns:
    def __init__(self, kind: str, maps: Mapping[str, str]) -> None:
        self._kind = kind
        self._maps = maps
        self._headings = {name: [_key(n) for n in (name, *field.names.split())] for name, field in FIELDS[kind].items()}
        mapped = (part for column in maps.values() for part in (column, *column.replace(",", "+").split("+")))
        paired = (part for name in FIELDS[kind] for pair in PAIRS.get(name, ()) for part in pair)
        self._known = {*(key for keys in self._headings.values() for key in keys), *map(_key, mapped), *paired} - {""}

    def recognised(self, cells: list[str]) -> int:
        return len({_key(cell[:100]) for cell in cells[:2000]} & self._known)

    def locate(self, header: list[str], file: str) -> dict[str, list[int]]:
        """For each field that the file has, its column, or the columns to be joined."""
        keys = [_key(heading) for heading in header]
        if (
            keys.count("account") == 2 and self._kind == "transactions"
        ):  # IBM's layout: From Bank, Account, To Bank, Account
            keys[keys.index("account")] = "fromaccount"
            keys[keys.index("account")] = "toaccount"
        found = {name: self._mapped(column, keys, header, file) for name, column in self._maps.items() if column}
        for name in (name for name in FIELDS[self._kind] if name not in self._maps):
            free = [key if not any(i in used for used in found.values()) else "" for i, key in enumerate(keys)]
            single = next((key for key in self._headings[name] if key in free), None)
            pair = next((pair for pair in PAIRS.get(name, ()) if set(pair) <= set(free)), None)
            if pair and (single is None or single in pair):
                found[name] = [free.index(key) for key in pair]
            elif single and free.count(single) > 1:
                raise Refused(
                    f"{file} has two columns for {name}. Choose by position, as in --map "
                    f"{name}=#{free.index(single) + 1}."
                )
            elif single:
                found[name] = [free.index(single)]
        missing = [name for name, field in FIELDS[self._kind].items() if field.required and name not in found]
        if self._kind == "transactions":  # one side alone is far likelier a heading we didn't know than all cash
            sides = {"from_account", "to_account"}
            unused = len(set(keys) - {""}) > sum(map(len, found.values()))
            absent = sides - found.keys() - self._maps.keys()
            missing += sorted(absent) if unused or not sides & found.keys() else []
        if missing:
            raise Refused(
                f"{file} has no column for {listing(missing)}; it has "
                f"{listing(filter(None, (h[:40] for h in header)), 15)}. "
                f"Name one with --map {missing[0]}=COLUMN."
            )
        return {name: found[name] for name in FIELDS[self._kind] if name in found}

    def _mapped(self, column: str, keys: list[str], header: list[str], file: str) -> list[int]:
        positions = {f"#{index + 1}": index for index in range(len(keys))}
        parts = [column] if column in header else column.replace(",", "+").split("+")
        if unknown := [part for part in parts if part not in positions and _key(part) not in keys]:
            raise Refused(f"{file} has no column {unknown[0]!r}; it has {listing(filter(None, header), 15)}.")
        return [positions[part] if part in positions else keys.index(_key(part)) for part in parts]
