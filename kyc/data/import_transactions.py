"""`kyc import transactions`: the canonical columns, or the layout of IBM's AMLworld files."""

import csv
import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, tzinfo
from decimal import Decimal, InvalidOperation
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kyc.currencies import currency_code
from kyc.data.loader import Loader, TransactionRecord, batches, loading
from kyc.errors import Refused, UsageError
from kyc.graph.connection import Graph
from kyc.graph.state import read_state
from kyc.money import plain
from kyc.progress import Progress
from kyc.settings import Settings
from kyc.text import count

IBM_COLUMNS = {"amount_paid": "amount", "payment_currency": "currency", "payment_format": "channel"}
PRESENT = "MATCH (t:Transaction) WHERE t.id IN $ids RETURN collect(t.id) AS ids"


def import_transactions(graph: Graph, progress: Progress, settings: Settings, path: Path) -> list[str]:
    """Check the whole file, then load what isn't there yet. Returns the report's lines."""
    if read_state(graph).contents == "generated":
        raise Refused(
            "This graph is the synthetic bank, and real data must not mix into it. "
            "Import into another workspace: add --home FOLDER, or set KYC_HOME."
        )
    accounts: set[str] = set()
    total = 0
    for record in _records(path, settings):
        accounts.update(filter(None, (record.source, record.target)))
        total += 1
    loaded = 0

    def new_records() -> Iterator[TransactionRecord]:
        nonlocal loaded
        for batch in batches(_records(path, settings)):
            present = set(graph.read(PRESENT, ids=[record.id for record in batch])[0]["ids"])
            loaded += len(batch) - len(present)
            yield from (record for record in batch if record.id not in present)

    with loading(graph, path.name, "imported"), progress.task(f"Loading {path.name}", total + len(accounts)) as advance:
        loader = Loader(graph, path.name, advance)
        loader.nodes("Account", ({"id": id} for id in sorted(accounts)))
        loader.transactions(new_records())
    return [f"{path.name}: {count(total, 'row')} read, {loaded:,} loaded, {total - loaded:,} already present."]


def _records(path: Path, settings: Settings) -> Iterator[TransactionRecord]:
    try:
        zone = ZoneInfo(settings.timezone)
    except ZoneInfoNotFoundError:
        raise UsageError("KYC_TIMEZONE is not a known zone. Use one such as Europe/London.") from None
    repeats: Counter[str] = Counter()
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        header = ["_".join(name.lower().split()) for name in next(reader, [])]
        if header.count("account") == 2:
            sides = iter(("from_account", "to_account"))
            header = [next(sides) if name == "account" else IBM_COLUMNS.get(name, name) for name in header]
        for cells in filter(any, reader):
            try:
                record = _record(dict(zip(header, map(str.strip, cells), strict=True)), settings.currency, zone)
            except (KeyError, ValueError, InvalidOperation) as error:
                raise Refused(f"{path.name}, line {reader.line_num}: can't read {error}. Nothing was loaded.") from None
            if not record.id:
                digest = hashlib.sha256(repr([*record[1:4], plain(record.amount), *record[5:8]]).encode()).hexdigest()[
                    :14
                ]
                repeats[digest] += 1
                record = record._replace(id=f"TXN_{digest.upper()}_{repeats[digest]}")
            yield record


def _record(row: dict[str, str], default_currency: str, zone: tzinfo) -> TransactionRecord:
    moment = datetime.fromisoformat(row["timestamp"].replace("/", "-"))
    if not (currency := currency_code(row.get("currency") or default_currency)):
        raise ValueError(f"the currency {row['currency']!r}")
    return TransactionRecord(
        id=row.get("id", ""),
        source=row.get("from_account") or None,
        target=row.get("to_account") or None,
        timestamp=moment if moment.tzinfo else moment.replace(tzinfo=zone),
        amount=Decimal(row["amount"]),
        currency=currency,
        channel=row.get("channel", "").lower() or None,
        reference=row.get("reference") or None,
        more={},
    )
