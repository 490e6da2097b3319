"""`kyc generate`: build the synthetic bank and load it in place of the last one."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from decimal import Decimal
from operator import attrgetter
from typing import Any

from kyc.data.loader import Loader, TransactionRecord, loading, require_room
from kyc.data.replace import check_ids_are_free, check_replaceable, clear
from kyc.data.synthetic.bank import MONTH_STARTS, YEAR_START, Account, Bank, Identifier, Party, Payment
from kyc.data.synthetic.demo_list import invent_list
from kyc.data.synthetic.everyday import Everyday
from kyc.data.synthetic.particulars import add_particulars
from kyc.data.synthetic.people import People
from kyc.data.synthetic.plants import Planter
from kyc.domain.screening.entries import DEMO_LIST, SanctionsList
from kyc.errors import UsageError
from kyc.graph.connection import AURA_FREE_CUSTOMERS, Graph, Row
from kyc.graph.lists import store_list
from kyc.graph.state import update_state
from kyc.graph.vocabulary import GENERATED, IDENTIFIERS
from kyc.models import host_of
from kyc.progress import Progress

DEFAULT_CUSTOMERS = 8000
DEFAULT_SEED = 42
MIN_CUSTOMERS = 20  # fewer can't hold the longest ring
MAX_CUSTOMERS = 200_000  # the bank is built in memory

_by_id = attrgetter("id")
Links = dict[tuple[str, str, str], list[tuple[str, str, Row]]]


def build_bank(customers: int, seed: int) -> Bank:
    if not MIN_CUSTOMERS <= customers <= MAX_CUSTOMERS:
        raise UsageError(f"--customers must be between {MIN_CUSTOMERS} and {MAX_CUSTOMERS:,}.")
    bank = Bank(customers, seed)
    people = People(bank)
    people.populate()
    Everyday(bank, people).live()
    Planter(bank, people).plant()
    bank.assign_ids()
    bank.listed = invent_list(bank, people)
    add_particulars(bank)
    return bank


def generate(graph: Graph, progress: Progress, customers: int, seed: int, force: bool = False) -> Bank:
    check_replaceable(graph, force)
    with progress.task("Inventing a bank"):
        bank = build_bank(customers, seed)
    load_bank(graph, progress, bank)
    return bank


def load_bank(graph: Graph, progress: Progress, bank: Bank) -> None:
    transaction_ids = ({"id": id} for id, _ in bank.payment_ids())
    check_ids_are_free(graph, nodes_of(bank) | {"Transaction": transaction_ids})
    node_count = len(bank.payments)
    for rows in nodes_of(bank).values():
        node_count += sum(1 for _ in rows)
    links = links_of(bank)
    require_room(graph, node_count)
    if host_of(graph.address.uri).endswith(".neo4j.io") and bank.size > AURA_FREE_CUSTOMERS:
        progress.say(
            f"This bank is too large for Aura Free. If that is your tier, add --customers {AURA_FREE_CUSTOMERS}."
        )
    with loading(graph, GENERATED, "generated"):
        update_state(graph, seed=bank.seed, customers=bank.size, unfinished=[GENERATED], edited=False)
        clear(graph, progress)
        with progress.task("Loading the graph", node_count + sum(map(len, links.values()))) as advance:
            loader = Loader(graph, GENERATED, advance)
            for labels, rows in nodes_of(bank).items():
                loader.nodes(labels, rows)
            for (start, kind, end), pairs in links.items():
                loader.links(start, kind, end, sorted(pairs, key=lambda pair: pair[:2]))
            loader.transactions(transactions_of(bank))
        about = SanctionsList(name=DEMO_LIST, date="2025-12-31", date_is_published=True, entries=len(bank.listed))
        store_list(graph, about, bank.listed)
        update_state(graph, generated_nodes=node_count)


def truth(bank: Bank) -> list[dict[str, Any]]:
    """What was planted. It goes to a file on request, and never into the graph."""
    ids = {payment: id for id, payment in bank.payment_ids()}
    entries = []
    for plant in bank.plants:
        accounts: set[Account] = set()
        for payment in plant.payments:
            accounts.update(account for account in (payment.source, payment.target) if account)
        parties = {account.owner for account in accounts if account.owner}
        parties.update(plant.parties)
        transaction_ids = [ids[payment] for payment in plant.payments]
        entries.append(
            {
                "kind": plant.kind,
                "innocent": plant.twin is not None,
                "twin": plant.twin,
                "customer_ids": sorted(party.id for party in parties),
                "account_ids": sorted(account.id for account in accounts),
                "transaction_ids": sorted(transaction_ids, key=lambda id: (len(id), id)),
            }
        )
    return entries


def _labels(party: Party) -> str:
    if party.kind == "person":
        return "Customer"
    return "Customer:Company" if party.banks_here else "Company"


def _party(party: Party) -> Row:
    row: Row = {name: getattr(party, name) for name in ("id", "name", "kind", "country", "industry")}
    if party.banks_here:
        row |= {name: getattr(party, name) for name in ("is_pep", "on_watchlist", "sanctioned")}
        row["birth_date"] = party.birth_date and party.birth_date.isoformat()
    return row | party.particulars


def _account(account: Account) -> Row:
    return {
        "id": account.id,
        "currency": account.currency,
        "kind": account.kind,
        "name": account.name,
        "opening_balance": account.opening_balance,
        "opened_on": account.opened_on and str(account.opened_on),
    }


def _identifier(identifier: Identifier) -> Row:
    return {"id": identifier.id, **identifier.properties}


def _rates(bank: Bank) -> list[Row]:
    months = [str(YEAR_START.date() + timedelta(days=first)) for first in MONTH_STARTS]
    rows = []
    for currency, rates in bank.rates.items():
        if currency == "USD":
            continue
        for month, rate in zip(months, rates, strict=True):
            id = f"{currency} {month}"
            rows.append({"id": id, "currency": currency, "date": month, "rate": rate, "rate_exact": str(rate)})
    return rows


def nodes_of(bank: Bank) -> dict[str, Iterable[Row]]:
    """In id order, so that the order of storage gives nothing away either. Rows are made as they are read."""
    parties: dict[str, list[Party]] = {}
    identifiers: dict[str, list[Identifier]] = {}
    for party in sorted(bank.parties, key=_by_id):
        parties.setdefault(_labels(party), []).append(party)
    for identifier in sorted(bank.identifiers(), key=_by_id):
        identifiers.setdefault(IDENTIFIERS[identifier.kind].label, []).append(identifier)
    nodes: dict[str, Iterable[Row]] = {labels: map(_party, group) for labels, group in parties.items()}
    nodes["Account"] = map(_account, sorted(bank.accounts, key=_by_id))
    nodes |= {label: map(_identifier, group) for label, group in identifiers.items()}
    nodes["Rate"] = _rates(bank)
    return nodes


def links_of(bank: Bank) -> Links:
    links: Links = {}
    none: Row = {}  # one for all, to save memory

    def link(start: str, kind: str, end: str, start_id: str, end_id: str, **properties: Any) -> None:
        links.setdefault((start, kind, end), []).append((start_id, end_id, properties or none))

    for party in bank.parties:
        for account in party.accounts:
            link("Customer", "OWNS", "Account", party.id, account.id)
        for identifier in party.identifiers:
            label, relationship = IDENTIFIERS[identifier.kind]
            link("Customer", relationship, label, party.id, identifier.id)
        if party.employer:
            link("Customer", "EMPLOYED_BY", "Company", party.id, party.employer.id)
        for owner, share, control in party.owners:
            label = "Customer" if owner.banks_here else "Company"
            link(label, "HAS_STAKE_IN", "Company", owner.id, party.id, share=float(share), control=control)
    for device in bank.identifiers():
        for ip in device.ips:
            link("Device", "ASSOCIATED_WITH", "IP_Address", device.id, ip.id)
    return links


def transactions_of(bank: Bank) -> Iterator[TransactionRecord]:
    for id, payment in bank.payment_ids():
        yield TransactionRecord(
            id=id,
            source=payment.source.id if payment.source else None,
            target=payment.target.id if payment.target else None,
            timestamp=YEAR_START + timedelta(seconds=payment.time),
            amount=Decimal(payment.cents).scaleb(-2),
            currency=payment.currency,
            channel=payment.channel,
            reference=payment.reference,
            more=_further(payment),
        )


def _further(payment: Payment) -> Row:
    further: Row = {"branch": payment.branch} if payment.branch else {}
    for side, account in (("from", payment.source), ("to", payment.target)):
        if account and account.country:
            further |= {f"{side}_name": account.name, f"{side}_country": account.country}
    return further
