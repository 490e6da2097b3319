"""What another system has said of the bank's customers: its alerts, and how they were decided."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from itertools import chain
from typing import get_args

from kyc.data.history.writing import ImportLoader
from kyc.data.importing.account_ids import AccountIds
from kyc.data.importing.kind import Kind
from kyc.data.importing.options import Options
from kyc.domain.cases import Outcome
from kyc.graph.connection import Graph, Row
from kyc.text import count, fold, listing
from kyc.workspace.folder import Folder

# "Closed" and "true positive" are not here: banks mean different things by them.
_OTHER_WORDS: dict[Outcome, tuple[str, ...]] = {
    "false positive": ("fp", "false alert", "false alarm", "not suspicious", "no further action", "nfa"),
    "explained": ("legitimate", "justified"),
    "keep monitoring": ("monitor", "monitoring", "continue monitoring"),
    "escalate": ("escalated", "escalation"),
    "SAR recommended": ("sar", "str", "sar filed", "str filed", "file sar", "str recommended", "reported"),
}
_OUTCOMES = {fold(word): outcome for outcome, words in _OTHER_WORDS.items() for word in (outcome, *words)}

UNKNOWN = """
RETURN [id IN $customers WHERE NOT EXISTS { (:Customer {id: id}) }]
  + [id IN $accounts WHERE NOT EXISTS { (:Account {id: id}) }] AS ids
"""


class _AboutASubject(Kind):
    """It names its subject and has no link to it, so the subject may be imported before or after."""

    def __init__(self, graph: Graph, folder: Folder, options: Options) -> None:
        super().__init__(graph, folder, options)
        self.stored_query = (
            f"UNWIND $keys AS key MATCH (n:{self.label} {{id: key[0]}}) RETURN key, properties(n) AS stored"
        )
        self._ids = AccountIds(graph)
        self._customers: set[str] = set()
        self._accounts: set[str] = set()

    def complete(self, record: Row) -> Row:
        if "account_id" in record:
            record["account_id"] = self._ids.spelled(record["account_id"])
        elif "customer_id" not in record:
            raise ValueError("it has neither a customer_id nor an account_id")
        return record

    def accept(self, record: Row) -> None:
        if "customer_id" in record:
            self._customers.add(record["customer_id"])
        else:
            self._accounts.add(record["account_id"])

    def write(self, loader: ImportLoader, batches: Iterable[list[Row]]) -> None:
        loader.nodes(self.label, chain.from_iterable(batches))

    def notes(self) -> list[str]:
        unknown = self.graph.read(UNKNOWN, customers=sorted(self._customers), accounts=sorted(self._accounts))[0]["ids"]
        if not unknown:
            return []
        subjects = count(len(unknown), "customer or account", "customers or accounts")
        return [f"The graph doesn't have {subjects} that the file names: {listing(unknown, 5)}. Import them too."]


class Alerts(_AboutASubject):
    label = "KycImportedAlert"

    def complete(self, record: Row) -> Row:
        if "transaction_ids" in record:
            ids = re.findall(r"""[^\s,;|\[\]'"]+""", record["transaction_ids"])
            record["transaction_ids"] = ";".join(dict.fromkeys(ids))
        _require_past(record.get("raised_on"))
        return super().complete(record)


class Outcomes(_AboutASubject):
    """A subject may be decided on more than once. The latest decision counts."""

    label = "KycOutcome"

    def complete(self, record: Row) -> Row:
        record = super().complete(record)
        written = record["outcome"]
        if fold(written) not in _OUTCOMES:
            raise ValueError(f"the outcome {written[:40]!r} must be {listing(get_args(Outcome), last='or')}")
        record["outcome"] = _OUTCOMES[fold(written)]
        _require_past(record.get("date"))
        subject = f"Customer:{record['customer_id']}" if "customer_id" in record else f"Account:{record['account_id']}"
        return record | {"id": f"{subject} {record.get('date', 'undated')} {record['outcome']}"}

    def comparable(self, record: Row) -> Row:
        return {}  # the key says it all


def _require_past(day: str | None) -> None:
    """Such a date is most often a day and a month the wrong way round. A day's grace is for time zones."""
    if day and (date.fromisoformat(day) - datetime.now(UTC).date()).days > 1:
        raise ValueError(f"its date, {day}, is in the future")
