"""`kyc import statement`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from kyc.data.history.sightings import End as Whose
from kyc.data.history.sightings import Sighting
from kyc.data.history.writing import ImportLoader
from kyc.data.importing.account_ids import AccountIds
from kyc.data.importing.job import ImportJob
from kyc.data.importing.options import Options
from kyc.data.importing.report import Rejects
from kyc.data.importing.totals import Totals
from kyc.data.loader import TransactionRecord, batches
from kyc.data.statements.balances import Reconciliation
from kyc.data.statements.entries import BadRow, Entry, NotBooked, Side
from kyc.data.statements.formats import reader_of
from kyc.data.statements.matching import LONGEST_TRANSIT, Known, Match, Matcher, end_of
from kyc.data.statements.parties import Tidier
from kyc.data.statements.sorting import Group, Sorter, unpacked
from kyc.data.statements.table import StatementTable
from kyc.graph.connection import Graph, Row
from kyc.progress import Progress
from kyc.text import count
from kyc.workspace.folder import Folder

ACCOUNTS_SHOWN = 8
_FILLED = ("from_name", "to_name", "from_country", "to_country", "ultimate_from_name", "ultimate_to_name", "narrative")

_KNOWN = f"""
RETURN DISTINCT t.id AS id, toString(date(t.timestamp)) AS day, t.amount_exact AS amount, t.currency AS currency,
  head([(t)<-[:FROM]-(x) | x.id]) AS source, head([(t)-[:TO]->(x) | x.id]) AS target, t.kyc_sightings AS sightings,
  t.from_name AS from_name, t.to_name AS to_name,
  [name IN {list(_FILLED)} WHERE t[name] IS NULL] AS blanks
"""
_IN_SPAN = "t.amount_exact IS NOT NULL AND datetime($since) <= t.timestamp < datetime($until)"
# The payments of the statement's own accounts, and those that their counterparties' statements showed with one side.
OF_ACCOUNTS = f"""
UNWIND $accounts AS row
MATCH (a:Account {{id: row[0]}})
CALL (a) {{ MATCH (a)-[:FROM|TO]-(t) RETURN t }}
WITH row, t WHERE {_IN_SPAN} AND (row[1] OR (t.kyc_sightings IS NOT NULL AND COUNT {{ (t)-[:FROM|TO]-() }} = 1))
{_KNOWN}"""
# A message may name no account.
OF_MESSAGES = f"MATCH (t:Transaction) WHERE {_IN_SPAN} AND t.kyc_sightings IS NOT NULL AND NOT (t)<-[:FROM]-() {_KNOWN}"
ADD_SIGHTINGS = """
UNWIND $rows AS row
MATCH (t:Transaction {id: row.id})
OPTIONAL MATCH (source:Account {id: row.from_account})
OPTIONAL MATCH (target:Account {id: row.to_account})
WITH * WHERE NOT row.sighting IN coalesce(t.kyc_sightings, [])
SET t += row.values, t.kyc_sightings = coalesce(t.kyc_sightings, []) + row.sighting,
    t.kyc_imports = [number IN t.kyc_imports WHERE number <> row.number] + row.number
FOREACH (_ IN CASE WHEN source IS NULL THEN [] ELSE [1] END | MERGE (source)-[:FROM]->(t))
FOREACH (_ IN CASE WHEN target IS NULL THEN [] ELSE [1] END | MERGE (t)-[:TO]->(target))
"""


class StatementImporter(ImportJob):
    def __init__(self, graph: Graph, folder: Folder, progress: Progress, path: Path, options: Options) -> None:
        super().__init__(graph, folder, progress, "statement", path, options)
        self._reader = reader_of(path, options, folder)
        if isinstance(self._reader, StatementTable):
            options = self._reader.options
        self.rejects = Rejects(self.report, self._reader.header, folder, options)
        self._tidier = Tidier(self._reader, AccountIds(graph), options, path.name)
        self._sorter = self.closed_at_the_end(Sorter())
        self._totals: dict[str | None, dict[Whose, Totals]] = defaultdict(lambda: {"to": Totals(), "from": Totals()})
        self._all = Totals()
        self._matched: Counter[str] = Counter()
        self._fresh = self.spool()
        self._seen_again = self.spool()

    def check(self, compare: bool, is_resumed: bool) -> None:
        reconciliation = Reconciliation()
        entries: Iterable[Entry] = self._booked_entries(reconciliation)
        if self.options.account:  # it may name one of several, so all must be seen first
            spool = self.spool()
            for entry in entries:
                spool.add(entry)
            entries = spool
        for batch in batches(entries):
            self._sort(batch)
        if compare and self._all:
            self._sorter.add_known(self._known_payments())
        for group in self._sorter.groups():
            for match in Matcher(self._reader, group.entries, group.known).matches():
                self._take(match, group)
        self.report.notes += [*self._sums(), *self._reader.notes, *self._tidier.notes(), *reconciliation.notes()]
        self.report.notes += self._notes_on_matches()

    def _booked_entries(self, reconciliation: Reconciliation) -> Iterator[Entry]:
        for event in self._reader.events():
            if isinstance(event, BadRow):
                self.rejects.add(*event)
            elif isinstance(event, NotBooked):
                self.report.unbooked[event.status.lower().replace("pdng", "pending")] += 1
            elif not isinstance(event, Entry):
                reconciliation.take(event)
            elif event.amount:
                reconciliation.take(event)
                self._tidier.observe(event)
                yield event
            else:
                self.report.unbooked["zero"] += 1

    def _sort(self, batch: list[Entry]) -> None:
        entries = list(filter(None, map(self._tidier.tidied, batch)))
        for entry in entries:
            for totals in (self._totals[entry.own.account][end_of(entry)], self._all):
                totals.add(entry.time.date(), abs(entry.amount), str(entry.currency))
        self._sorter.add_entries(entries)

    def _known_payments(self) -> Iterator[tuple[Decimal, str, Known]]:
        first, last = self._all.span
        margin = timedelta(days=LONGEST_TRANSIT + 2)  # and for time zones
        span = {"since": str(first - margin), "until": str(last + margin)}
        for accounts in batches(self._sorter.accounts()):
            rows = [(id, id in self._totals) for id, _ in accounts]
            yield from map(_known, self.graph.stream(OF_ACCOUNTS, accounts=rows, **span))
        if None in self._totals:
            yield from map(_known, self.graph.stream(OF_MESSAGES, **span))

    def _take(self, match: Match, group: Group) -> None:
        self._matched[match.how] += 1
        entry, payment = match.entry, match.payment
        if match.how == "new":
            self.report.loaded += 1
            if len(group.entries) > 1:  # another of them may yet turn out to be this payment
                payment.blanks = sorted(set(_FILLED) - _stated(entry).keys())
            self._fresh.add((payment.id, group.packed(entry), tuple(match.sighting[1:])))
            return
        values = _stated(entry)
        self.report.present += 1
        fills = {name: value for name, value in values.items() if name in payment.blanks}
        for end, account in payment.accounts.items():
            if not account and f"{end}_account" in values:
                fills[f"{end}_account"] = payment.accounts[end] = values[f"{end}_account"]
        payment.blanks = [name for name in payment.blanks if name not in fills]
        self.has_additions |= bool(fills)
        self._seen_again.add((payment.id, fills, match.sighting._replace(filled=tuple(fills))))

    def write(self, loader: ImportLoader) -> None:
        loader.accounts(self._sorter.accounts())
        number = loader.number
        loader.transactions(_record(id, unpacked(entry), Sighting(number, *seen)) for id, entry, seen in self._fresh)
        rows = (_sighting_row(id, fills, seen._replace(by=loader.number)) for id, fills, seen in self._seen_again)
        loader.change_payments(ADD_SIGHTINGS, rows)

    def succeeded(self) -> None:
        said = len(self._reader.notes)
        self._reader.remember()
        self.report.notes += self._reader.notes[said:]

    def _sums(self) -> list[str]:
        if not self._all:
            return []
        first, last = self._all.span
        lines = [f"Read as {self._reader.title}, from {first} to {last}."]
        for account, totals in list(self._totals.items())[:ACCOUNTS_SHOWN]:
            whose = f"Account {account}" if account else "With no payer's account"
            lines.append(f"{whose}: {totals['to'] or 'nothing'} in, and {totals['from'] or 'nothing'} out.")
        if len(self._totals) > ACCOUNTS_SHOWN:
            lines.append(f"And {count(len(self._totals) - ACCOUNTS_SHOWN, 'further account')}.")
        return lines

    def _notes_on_matches(self) -> list[str]:
        notes = []
        if rows := self._matched["other account"]:
            notes.append(f"Counted once, as the other account's statement has them too: {count(rows, 'payment')}.")
        if rows := self._matched["other layout"]:
            notes.append(
                f"Counted once, as a file of another layout has the same day and amount: {count(rows, 'payment')}."
            )
        return notes


def _known(row: Row) -> tuple[Decimal, str, Known]:
    sightings = [Sighting.parse(stored) for stored in row["sightings"] or []]
    day = date.fromisoformat(row["day"]).toordinal()
    known = Known(row["id"], day, {"from": row["source"], "to": row["target"]}, sightings, row["blanks"])
    known.names = {"from": row["from_name"], "to": row["to_name"]}
    return Decimal(row["amount"]), row["currency"], known


def _parties(entry: Entry) -> dict[str, str]:
    """from_account, from_name, from_country and the same of the payee, as far as they are given."""
    sides: dict[str, Side] = {"from": entry.own, "to": entry.other}
    if entry.amount > 0:
        sides = {"from": entry.other, "to": entry.own}
    values = {}
    for end, side in sides.items():
        for field, value in zip(Side._fields, side, strict=True):
            if value:
                values[f"{end}_{field}"] = value
    return values


def _stated(entry: Entry) -> dict[str, str]:
    return _parties(entry) | {name: entry.more[name] for name in _FILLED if name in entry.more}


def _record(id: str, entry: Entry, sighting: Sighting) -> TransactionRecord:
    more: dict[str, Any] = {**entry.more, **_parties(entry), "kyc_line": entry.line, "kyc_sightings": [str(sighting)]}
    if entry.bank_reference:
        more["bank_reference"] = entry.bank_reference
    source, target = more.pop("from_account", None), more.pop("to_account", None)
    amount, currency = abs(entry.amount), str(entry.currency)
    return TransactionRecord(id, source, target, entry.time, amount, currency, entry.channel, entry.reference, more)


def _sighting_row(id: str, fills: dict[str, str], sighting: Sighting) -> Row:
    values = {name: value for name, value in fills.items() if name in _FILLED}
    return fills | {"id": id, "values": values, "sighting": str(sighting), "number": sighting.by}
