"""An entry as it is stored: one spelling for each account, no placeholders, and a channel in plain words."""

from collections import Counter

from kyc.data.importing import values
from kyc.data.importing.account_ids import AccountIds
from kyc.data.importing.bank_words import Channels, describes_cash
from kyc.data.importing.options import Options
from kyc.data.statements.entries import Entry, Reader, Side
from kyc.domain.accounts import as_iban, is_placeholder
from kyc.domain.screening.countries import country_code
from kyc.errors import Refused
from kyc.text import count, listing

MOST_ACCOUNTS = 100_000  # whose statements one file holds


class Tidier:
    def __init__(self, reader: Reader, ids: AccountIds, options: Options, file: str) -> None:
        self._is_message = reader.is_message
        self._ids = ids
        self._options = options
        self._file = file
        self._channels = Channels(options.channels)
        self._given = ids.spelled(options.account.strip()) if options.account else None
        self._named: Counter[str] = Counter()  # the accounts that the file says it is of
        self._counts: Counter[str] = Counter()

    def observe(self, entry: Entry) -> None:
        """With --account, every entry must be seen before any is tidied."""
        if entry.own.account and not self._is_message:
            self._named[self._ids.spelled(entry.own.account)] += 1
            if len(self._named) > MOST_ACCOUNTS:
                raise Refused(f"{self._file} is past the limit of {MOST_ACCOUNTS:,} accounts. Export it in parts.")

    def tidied(self, entry: Entry) -> Entry | None:
        """None for an entry of an account that wasn't asked for."""
        own = _side(self._own_account(entry), entry.own)
        if self._given and own.account != self._given and not self._is_message:
            self._counts["others"] += 1
            return None
        account = self._ids.spelled(entry.other.account[: values.MAX_ID]) if entry.other.account else None
        if account and (account == own.account or is_placeholder(account)):
            account = None  # the same number is then one at another bank
        other = _side(account, entry.other)
        if not entry.currency:
            self._counts["defaulted"] += 1
        currency = entry.currency or self._options.currency
        return entry._replace(own=own, other=other, currency=currency, channel=self._channel(entry, other))

    def _own_account(self, entry: Entry) -> str | None:
        written = self._ids.spelled(entry.own.account[: values.MAX_ID]) if entry.own.account else None
        if self._is_message:
            if written and is_placeholder(written):
                self._counts["zeros"] += written.isdigit()
                return written if written.isdigit() else None
            is_the_payee = entry.other.account and self._ids.spelled(entry.other.account) == self._given
            return written or (None if is_the_payee else self._given)
        if not self._given:
            if not written:
                raise Refused(f"{self._file} doesn't say whose statement it is. Add --account ID.")
            return written
        if len(self._named) <= 1:
            return self._given
        if self._given not in self._named:
            raise Refused(f"{self._file} is of {listing(self._named, 5)}. Name one with --account, or leave that out.")
        return written or self._given

    def _channel(self, entry: Entry, other: Side) -> str | None:
        channel = self._channels.of(entry.channel) if entry.channel else None
        is_corrected = channel in self._options.channels.values()
        if other.account or is_corrected or channel == "fee":
            return channel
        return "cash" if describes_cash(entry.reference or "") or describes_cash(other.name or "") else channel

    def notes(self) -> list[str]:
        notes = self._channels.notes()
        if self._given and len(self._named) == 1 and self._given not in self._named:
            notes.append(f"The file names the account {next(iter(self._named))}, and was loaded as {self._given}.")
        if rows := self._counts["others"]:
            notes.append(f"Left out: {count(rows, 'row')} of other accounts than {self._given}.")
        if rows := self._counts["defaulted"]:
            notes.append(
                f"{count(rows, 'row')} had no currency and took {self._options.currency}; --currency changes that."
            )
        if rows := self._counts["zeros"]:
            notes.append(f"Warning: the payer's account is all zeros in {count(rows, 'payment')}, and is kept so.")
        return notes


def _side(account: str | None, written: Side) -> Side:
    name = written.name if written.name and not is_placeholder(written.name) else None
    country = written.country or (account[:2] if account and as_iban(account) else None)
    return Side(account, name, country and (country_code(country) or written.country))
