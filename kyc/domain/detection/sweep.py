"""The findings around one customer or account, from the few accounts that bear on them."""

from typing import Protocol

from kyc.domain.detection import fans, layering, rings
from kyc.domain.detection.books import Books
from kyc.domain.detection.examining import FANS, Examined, examine, unrecorded_at
from kyc.domain.detection.findings import PRECEDENCE, Finding
from kyc.domain.detection.habits import novel
from kyc.domain.detection.identity import hubs_among, shared_identity
from kyc.domain.detection.records import Records, Sharing
from kyc.domain.detection.ring_search import RingSearch
from kyc.domain.detection.weighing import Findings, Weighing
from kyc.domain.payments import DAY
from kyc.domain.thresholds import Thresholds
from kyc.schemas import Key
from kyc.text import listing

BUSY = 20_000  # payments; a counterparty with more isn't examined
MAX_COUNTERPARTIES = 1000


class LiveRecords(Records, Protocol):
    def sharings(self, crowd: int, customers: list[str] | None = None) -> list[Sharing]:
        """What these customers, or else all, share with others. With more than `crowd` users, it is a hub."""


def sweep_entity(records: LiveRecords, thresholds: Thresholds, subject: Key) -> Findings:
    """The findings in which a customer or an account has any part."""
    books = Books(records)
    if subject.label == "Customer":
        customers = [subject.id]
        accounts = books.accounts_of(subject.id)
    else:
        accounts = [subject.id]
        customers = books.holders(accounts)
    own = [account for account in records.account_facts(accounts) if account.payments] if accounts else []
    books.read(account.id for account in own)
    weighing = Weighing(books, thresholds, unrecorded_at(own, books, thresholds))
    gaps: list[str] = []
    if own:
        search = RingSearch(thresholds.ring, lambda cycle: rings.passes_through(cycle, set(accounts)))
        search.around(records, accounts)
        weighing.add(rings.ring_drafts(search.rings, search.complete, books, gaps))
        examined = [examine(account, books, thresholds, PRECEDENCE) for account in own]
        weighing.add_accounts(examined + _examine_counterparties(accounts, books, thresholds, gaps))
        joints, is_whole = layering.joints_around(accounts, books, thresholds, BUSY)
        weighing.add(layering.layered(joints, thresholds))
        if not is_whole:
            gaps.append(layering.TOO_WIDE)
    shared = records.sharings(thresholds.crowd, customers)
    weighing.add(shared_identity(shared, thresholds.shared_identity))
    found = weighing.finish(hubs_among(shared), gaps)
    found.findings = [finding for finding in found.findings if _involves(finding, accounts, customers)]
    return found


def _examine_counterparties(own: list[str], books: Books, thresholds: Thresholds, gaps: list[str]) -> list[Examined]:
    """Look for the shapes that are centred elsewhere, and in which these accounts may have a part."""
    near = _counterparties(own, books, thresholds)
    accounts = books.records.account_facts(near[:MAX_COUNTERPARTIES])
    busy = [account.id for account in accounts if account.payments > BUSY]
    if busy:
        gaps.append(f"Patterns centred on the very busy counterparty {listing(busy)} were not looked for.")
    further = len(near) - MAX_COUNTERPARTIES
    if further > 0:
        gaps.append(f"Patterns centred on {further:,} further counterparties were not looked for.")
    accounts = [account for account in accounts if account.payments <= BUSY]
    books.read(account.id for account in accounts)
    return [examine(account, books, thresholds, FANS) for account in accounts]


def _counterparties(accounts: list[str], books: Books, rules: Thresholds) -> list[str]:
    """The accounts at which a shape with these in it could be centred."""
    fan_rules = (rules.fan_in, rules.fan_out, rules.gather_scatter, rules.scatter_gather)
    window = max(rule.window_days for rule in fan_rules) * DAY
    near: set[str] = set()
    for account in accounts:
        ins, outs = books.both_sides(account)
        near.update(leg.transfer.source for leg in novel(ins, window))
        near.update(leg.transfer.target for leg in novel(outs, window))
        for burst in fans.bursts(ins, rules.scatter_gather):  # this may be a sink, whose source is two steps back
            start, end = burst[0].time - window, burst[-1].time + window
            for transfers in books.records.received({leg.transfer.source for leg in burst}).values():
                near.update(transfer.source for transfer in transfers if start <= transfer.time <= end)
    return sorted(near - {"", *accounts})


def _involves(finding: Finding, accounts: list[str], customers: list[str]) -> bool:
    """A rule's finding is about its own side alone: a salary doesn't involve the employer in it."""
    if finding.is_of_a_rule:
        return not set(accounts).isdisjoint(finding.principal_accounts)
    if finding.account_ids:
        return not set(accounts).isdisjoint(finding.account_ids)
    return not set(customers).isdisjoint(finding.customer_ids)
