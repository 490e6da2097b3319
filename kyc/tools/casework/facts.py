"""All that the bank's data says of a case's subject at one moment. Closing a case keeps a copy."""

import base64
import zlib
from datetime import UTC, datetime
from typing import Literal

from pydantic import BaseModel

from kyc.domain.parties import Party
from kyc.domain.payments import Entry
from kyc.domain.screening.hits import CustomerHit
from kyc.graph.activity import account_names
from kyc.graph.case_facts import Address, RaisedAlert, Sharer, addresses_of, alert_on, data_end, entries_of, sharers
from kyc.graph.connection import Graph
from kyc.graph.entities import accounts_of, countries_of, owners_of
from kyc.graph.ledger import data_start
from kyc.graph.lists import loaded_lists
from kyc.graph.records import GraphRecords
from kyc.tools.screening.hits import Screener
from kyc.tools.work_up import WorkUp

MAX_UNPACKED_BYTES = 500_000_000  # two million payments; an export from elsewhere may hold anything


class Facts(BaseModel):
    """Closed cases store this, so a field that is added later needs a default."""

    format: Literal[1] = 1
    taken_at: str
    work: WorkUp
    accounts: list[str]  # the subject's
    payments: list[Entry]  # all of the subject's, and the other steps of the findings; in time order
    holders: dict[str, list[Party]]  # by account
    account_names: dict[str, str]  # of those with no known holder
    countries: dict[str, str]  # of the holders
    hits_of_others: list[CustomerHit]  # on the holders of the other accounts
    payments_of_hits: list[list[str]]  # for each of the work-up's hits on a counterparty
    addresses: list[Address]
    sharers: list[Sharer]
    alert: RaisedAlert | None
    data_start: int  # the times of the bank's first and last payments
    data_end: int | None
    has_country_list: bool

    def packed(self) -> str:
        return base64.b64encode(zlib.compress(self.model_dump_json().encode())).decode()


def unpacked(text: str) -> Facts | None:
    """None if it is damaged."""
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(text), MAX_UNPACKED_BYTES)
        return Facts.model_validate_json(content)
    except (ValueError, zlib.error):
        return None


def facts_around(graph: Graph, work: WorkUp) -> Facts:
    """`work` must be fresh: a stored one lacks the whole lists of payments of its hits."""
    accounts = accounts_of(graph, work.entity)
    findings = work.patterns.findings if work.patterns else []
    payments = entries_of(graph, accounts, {id for finding in findings for id in finding.transaction_ids})
    ends = {account for payment in payments for account in (payment.from_account, payment.to_account) if account}
    holders = owners_of(graph, ends.union(accounts))
    names = account_names(graph, sorted(ends - holders.keys()))
    customers = {party.id for parties in holders.values() for party in parties}
    others = set(customers)
    addresses = []
    if work.profile:
        others.discard(work.profile.customer.id)
        addresses = addresses_of(graph, work.profile.customer.id)
    counterparty_hits = work.counterparty_screening.hits if work.counterparty_screening else []
    return Facts(
        taken_at=datetime.now(UTC).isoformat(timespec="seconds"),
        work=work,
        accounts=accounts,
        payments=payments,
        holders=holders,
        account_names={account: name for account, name in names.items() if name},
        countries=countries_of(graph, sorted(customers)),
        hits_of_others=_live_hits(graph, sorted(others)),
        payments_of_hits=[found.every_payment_id for found in counterparty_hits],
        addresses=addresses,
        sharers=sharers(graph, [id for finding in findings if finding.identifier_ids for id in finding.customer_ids]),
        alert=alert_on(graph, work.entity.key),
        data_start=data_start(graph),
        data_end=data_end(graph),
        has_country_list=bool(GraphRecords(graph).country_levels()),
    )


def _live_hits(graph: Graph, customers: list[str]) -> list[CustomerHit]:
    if not (customers and loaded_lists(graph)):
        return []
    return [found for found in Screener(graph).customers(customers) if found.hit.status != "cleared"]
