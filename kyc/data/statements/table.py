"""One account's statement as CSV or Excel."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from kyc.data.importing.options import Options
from kyc.data.importing.sheet import Row, currency_of
from kyc.data.importing.values import Signed
from kyc.data.statements import fields, surroundings
from kyc.data.statements.balances import RunningBalance
from kyc.data.statements.entries import BadRow, Balance, End, Entry, Event, NotBooked, Reader, Side
from kyc.data.statements.narratives import read_narrative
from kyc.data.statements.sheet import AMOUNTS, StatementSheet
from kyc.domain.accounts import as_iban
from kyc.text import listing
from kyc.workspace.folder import Folder

MOST_WARNINGS = 5


class StatementTable(Reader):
    def __init__(self, path: Path, options: Options, folder: Folder) -> None:
        super().__init__()
        self._sheet = sheet = StatementSheet(path, options, folder)
        self.options = sheet.options
        self.layout = sheet.layout.name
        self.header = sheet.header
        self._directions, self._stated = sheet.survey()
        self._account = surroundings.account_in(sheet.preamble)
        self._heading_currency = sheet.currency_of_heading(*AMOUNTS)
        self._usual_currency = sheet.currency_of_heading("balance") or surroundings.currency_in(sheet.preamble)
        self._running: dict[tuple[str | None, str | None], RunningBalance] = defaultdict(RunningBalance)
        self._amounts_are_net = False
        if sheet.has("fee"):
            self._amounts_are_net = self._fees_are_in_the_amounts()
        self.notes.append(f"Columns: {listing(sheet.mapping(), 30)}. --map FIELD=COLUMN corrects one.")
        if sheet.layout.recalled:
            self.notes.append(f"Remembered for these headings: {' '.join(sheet.layout.recalled)}. --forget drops that.")

    @property
    def title(self) -> str:
        return "a table" if self._sheet.has_header else "a table with no header"

    def remember(self) -> None:
        """Without a header, one bank's file can't be told from another's."""
        if self._sheet.has_header and self._sheet.layout.remember(self.options):
            self.notes.append("Your corrections are remembered for statements with these headings.")

    def events(self) -> Iterator[Event]:
        line = 0
        for row in self._sheet.rows():
            line = row.line
            try:
                if row.problem:
                    raise ValueError(row.problem)
                entries = self._entries(row)
            except ValueError as error:
                yield BadRow(row.line, row.cells, str(error))
            else:
                yield from entries
        for status, rows in self._sheet.statuses.left_out.items():
            yield from (NotBooked(status) for _ in range(rows))
        for which in ("opening", "closing"):
            if which in self._stated and len(self._running) == 1:
                yield Balance(which, _balance(self._stated[which]), None)
        yield End(line, self._account)
        self._conclude()

    def _conclude(self) -> None:
        checked = [running for running in self._running.values() if running.is_checked]
        self._directions.refuse_if_doubtful(any(running.falls_at_some_row for running in checked))
        warnings = list(filter(None, (running.warning() for running in checked)))
        self.notes += [*self._sheet.notes, *warnings[:MOST_WARNINGS]]
        if checked and not warnings:
            self.notes.append("The running balance agrees with every row.")
        elif self._directions.is_assumed:
            self.notes.append("Warning: no amount has a sign, so all were read as money in. See --positive.")

    def _fees_are_in_the_amounts(self) -> bool:
        """Some banks take the fee off the balance beside the amount, and others only show what the amount includes."""
        running: dict[object, RunningBalance] = defaultdict(RunningBalance)
        for row in self._sheet.trial_rows():
            record = row.record
            if "balance" in record and record.keys() & AMOUNTS:
                try:
                    amount = self._directions.amount_of(record).value
                except ValueError:
                    continue
                running[record.get("currency")].take(row.line, amount, _balance(record["balance"]))
        checked = [one for one in running.values() if one.is_checked]
        if not checked:
            return self._sheet.amount_is_net
        return all(one.rises_with_the_amounts for one in checked)

    def _entries(self, row: Row) -> list[Entry]:
        """Two, where a fee was taken beside the payment."""
        record = row.record
        amount = self._directions.amount_of(record)
        own, other = self._sides(record, is_credit=amount.value > 0)
        texts = list(filter(None, [record.get("reference"), *self._sheet.spare_references(row.cells)]))
        reference = next(iter(texts), None)
        if reference and not any(other):
            other = read_narrative([reference], amount.value > 0).other
        entry = Entry(
            line=row.line,
            time=record["timestamp"],
            amount=amount.value,
            currency=self._currency(record, amount.unit),
            own=own,
            other=other,
            reference=fields.tidy(reference),
            channel=record.get("channel"),
            bank_reference=record.get("bank_reference"),
            more={**row.further, **fields.narrative(reference, *texts)},
        )
        fee = self._fee(record)
        balance = _balance(record["balance"]) if "balance" in record else None
        self._running[own.account, entry.currency].take(row.line, amount.value + fee, balance)
        if not fee:
            return [entry]
        reference = fields.joined("Fee on", other.name or entry.reference)
        return [entry, entry._replace(amount=fee, other=Side(), reference=reference, channel="fee", more={})]

    def _fee(self, record: dict[str, Any]) -> Decimal:
        if "fee" not in record or self._amounts_are_net:
            return Decimal(0)
        fee: Decimal = record["fee"].value
        return fee if self._sheet.fees_are_signed else -fee

    def _currency(self, record: dict[str, Any], written: str | None) -> str | None:
        usual = self.options.currency
        if self._heading_currency:  # a column of currencies is then that of the original amount
            return currency_of({}, written or self._heading_currency, usual)
        return currency_of(record, written, usual) or currency_of({}, self._usual_currency, usual)

    def _sides(self, record: dict[str, Any], is_credit: bool) -> tuple[Side, Side]:
        far, near = ("from", "to") if is_credit else ("to", "from")
        has_both_names = self._sheet.has("from_name") and self._sheet.has("to_name")
        has_both_accounts = self._sheet.has("from_account") and self._sheet.has("to_account")
        # A lone "Payee" column names the other side whichever way the money went.
        name = record.get("counterparty") or record.get(f"{far}_name")
        name = name or (None if has_both_names else record.get(f"{near}_name"))
        account = record.get("counterparty_account") or record.get(f"{far}_account")
        account = account or (None if has_both_accounts else record.get(f"{near}_account"))
        own = record.get("account") or self._account or (record.get(f"{near}_account") if has_both_accounts else None)
        if account and own and (as_iban(account) or account) == (as_iban(own) or own):
            account = None
        return Side(own), Side(account, fields.tidy(name), record.get("counterparty_country"))


def _balance(written: Signed) -> Decimal:
    return -abs(written.value) if written.flag in ("DR", "DB", "D", "S") else written.value
