"""A tidy table of transactions, with both accounts on each row."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import chain

from kyc.data.history.writing import ImportLoader
from kyc.data.importing import values
from kyc.data.importing.account_ids import AccountIds
from kyc.data.importing.bank_words import Channels
from kyc.data.importing.kind import Kind
from kyc.data.importing.languages import currency_named
from kyc.data.importing.options import Options
from kyc.data.importing.sheet import currency_of
from kyc.data.importing.totals import Totals
from kyc.data.loader import TransactionRecord
from kyc.domain.accounts import is_placeholder
from kyc.domain.money import plain
from kyc.domain.screening.countries import country_code
from kyc.graph.connection import Graph, Row
from kyc.text import count, fold
from kyc.workspace.folder import Folder

SIDES = {"from_account": "from_name", "to_account": "to_name"}
_COLUMNS = ("id", *SIDES, "timestamp", "amount", "currency", "channel", "reference")
_COMPARED = (*_COLUMNS, "branch")
# Ids that were made from a row's content are stored, so what goes into one must never change. That is why they take
# no account of a heading's currency, a column of time zones, or further words for cash.
_CASH_IN_MADE_IDS = {"cash", "cash deposit", "cash withdrawal", "cash in", "cash out", "atm"}


HAS_STATEMENTS = "RETURN EXISTS { (i:KycImport {kind: 'statement'}) WHERE i.status <> 'undone' } AS found"
FROM_STATEMENTS = """
MATCH (a:Account)-[:FROM|TO]-(t) WHERE a.id IN $accounts AND t.kyc_sightings IS NOT NULL
  AND date($first) <= date(t.timestamp) <= date($last)
RETURN count(DISTINCT t) AS payments
"""


def with_parties(record: Row) -> Row:
    """A placeholder is no name, and a country that can be told is given by its code."""
    for field in ("from_name", "to_name"):
        if field in record and is_placeholder(record[field]):
            del record[field]
    for field in ("from_country", "to_country"):
        if field in record:
            record[field] = country_code(record[field]) or record[field]
    return record


def _transaction(record: Row) -> TransactionRecord:
    return TransactionRecord(
        record["id"],
        record.get("from_account"),
        record.get("to_account"),
        record["timestamp"],
        Decimal(record["amount"]),
        record["currency"],
        record.get("channel"),
        record.get("reference"),
        {name: value for name, value in record.items() if name not in _COLUMNS},
    )


class Transactions(Kind):
    label = "Transaction"
    can_update = False
    fills_blanks = False
    stored_query = """
UNWIND $keys AS key
MATCH (t:Transaction {id: key[0]})
RETURN key, t {.id, .currency, .channel, .reference, .branch, amount: t.amount_exact,
  timestamp: t.timestamp.epochMillis,
  from_account: head([(t)<-[:FROM]-(a) | a.id]), to_account: head([(t)-[:TO]->(a) | a.id])} AS stored
"""

    def __init__(self, graph: Graph, folder: Folder, options: Options) -> None:
        super().__init__(graph, folder, options)
        self.heading_currency: str | None = None
        self._ids = AccountIds(graph)
        self._channels = Channels(options.channels, only_cash=True)
        self._repeats: Counter[int] = Counter()
        self._accounts: dict[str, str | None] = {}  # with the first name that each is given
        self._totals = Totals()
        self._defaulted = 0
        self._placeholders = 0

    def complete(self, record: Row) -> Row:
        amount, written = record["amount"]
        if record.keys().isdisjoint(SIDES):
            raise ValueError("it has neither a from_account nor a to_account")
        as_it_stands = record.get("currency") or (written and currency_named(written)) or self.options.currency
        currency = currency_of(record, written or self.heading_currency, self.options.currency)
        if not currency:
            self._defaulted += 1
        record["amount"] = plain(amount)
        record["currency"] = currency or self.options.currency
        for side in record.keys() & SIDES.keys():
            record[side] = self._ids.spelled(record[side])
        if "id" not in record:
            record["id"] = self._made_id(record | {"currency": as_it_stands})
        if "channel" in record:
            record["channel"] = self._channels.of(record["channel"])
        self._placeholders += self._drop_placeholders(record)
        return with_parties(record)

    def _drop_placeholders(self, record: Row) -> int:
        sides = [side for side in SIDES if record.get(side) and is_placeholder(record[side])]
        for side in sides:
            del record[side]
        return len(sides)

    def _made_id(self, record: Row) -> str:
        """From the row's content, so that the same payment gets the same id from any file. Twins are numbered."""
        time = record["timestamp"]
        if "timezone" in record and time.tzinfo is values.zone_named(record["timezone"]):
            time = time.replace(tzinfo=self.options.zone)
        content = self.comparable(record | {"timestamp": time})
        if channel := content.get("channel"):
            content["channel"] = "cash" if fold(channel) in _CASH_IN_MADE_IDS else channel.lower()
        text = repr(sorted(content.items())).encode("utf-8", "replace")
        digest = int.from_bytes(hashlib.sha256(text).digest()[:8])
        self._repeats[digest] += 1
        if self._repeats[digest] == 1:
            return f"TXN_{digest:016X}"
        return f"TXN_{digest:016X}_{self._repeats[digest]}"

    def comparable(self, record: Row) -> Row:
        compared = {name: record[name] for name in _COMPARED if name in record}
        compared["timestamp"] = int(record["timestamp"].timestamp() * 1000 + 0.0005)
        return compared

    def stored(self, keys: list[tuple[str, ...]], resumed: str | None) -> dict[tuple[str, ...], Row]:
        """As this release would have read them: an earlier one kept placeholders, and knew fewer words for cash."""
        found = super().stored(keys, resumed)
        channels = Channels(self.options.channels, only_cash=True)
        for record in found.values():
            self._drop_placeholders(record)
            record["channel"] = record["channel"] and channels.of(record["channel"])
        return found

    def accept(self, record: Row) -> None:
        for side, name in SIDES.items():
            if side in record and not self._accounts.get(record[side]):
                self._accounts[record[side]] = record.get(name)
        self._totals.add(record["timestamp"].date(), Decimal(record["amount"]), record["currency"])

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        loader.accounts(sorted(self._accounts.items()))
        loader.transactions(map(_transaction, chain.from_iterable(batches)))

    def write_known(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        records = chain.from_iterable(batches)
        loader.known_transactions((record["id"], record.get("from_name"), record.get("to_name")) for record in records)

    def notes(self) -> list[str]:
        if not self._totals:
            return []
        first, last = self._totals.span
        notes = [f"{count(len(self._accounts), 'account')}, from {first} to {last}: {self._totals}."]
        if self._defaulted:
            rows = count(self._defaulted, "row")
            notes.append(f"{rows} had no currency and took {self.options.currency}; --currency changes that.")
        if self._placeholders:
            notes.append(
                f"A placeholder such as NOTPROVIDED was taken for no account {count(self._placeholders, 'time')}."
            )
        if twins := self._from_statements():
            notes.append(
                f"Warning: statements have brought {count(twins, 'payment')} of these accounts and days, and a row "
                "that repeats one counts twice. To count it once, undo those statements and import them again."
            )
        return notes + self._channels.notes()

    def _from_statements(self) -> int:
        if not self.graph.read(HAS_STATEMENTS)[0]["found"]:
            return 0
        first, last = map(str, self._totals.span)
        return int(
            self.graph.read(FROM_STATEMENTS, accounts=list(self._accounts), first=first, last=last)[0]["payments"]
        )
