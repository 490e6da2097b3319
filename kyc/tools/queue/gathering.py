"""The queue as it stands now: its grounds gathered and ranked, and its records brought up to date."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from kyc.domain.screening.counterparties import CounterpartyHit
from kyc.domain.screening.hits import CustomerHit, Hit
from kyc.domain.thresholds import Thresholds
from kyc.domain.triage.alerts import Alert, ranked
from kyc.domain.triage.grounds import Grounds, LiveHit, Standing, Sweep, group
from kyc.domain.triage.reconciling import Reconciled, reconcile
from kyc.domain.triage.records import OPEN, AlertRecord
from kyc.errors import DatabaseError
from kyc.graph.alerts import Overtaken, current_alerts, store_alerts
from kyc.graph.cases import all_cases
from kyc.graph.connection import Graph
from kyc.graph.decisions import imported_alerts
from kyc.graph.lists import loaded_lists
from kyc.graph.orders import orders
from kyc.graph.records import GraphRecords
from kyc.graph.state import read_state
from kyc.progress import Progress
from kyc.schemas import Key
from kyc.tools.core.whole_sweep import sweep_graph
from kyc.tools.queue.training import chances_of
from kyc.tools.screening.hits import Screener
from kyc.workspace.kept import Kept

TRIES = 5  # when colleagues list the queue at the same moment


@dataclass
class Queue:
    found: Sweep
    grouped: dict[Key, Grounds] = field(default_factory=dict)
    alerts: list[Alert] = field(default_factory=list)  # the open ones, in the order to be worked
    records: dict[Key, AlertRecord] = field(default_factory=dict)
    revised: set[str] = field(default_factory=set)
    coverage: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def quiet(self) -> int:
        return sum(self.records[subject].status == "closed" for subject in self.grouped)


def gather(graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress, refresh: bool = False) -> Queue:
    queue = Queue(sweep_graph(graph, thresholds, kept, progress, refresh))
    hits = []
    if loaded_lists(graph):
        screener = Screener(graph)
        own, _ = screener.everyone(kept, progress)
        hits = live_hits([*own, *screener.every_counterparty_hit(kept, progress)])
        queue.coverage.append(screener.coverage)
        queue.warnings += screener.warnings
    else:
        queue.coverage.append("Not screened: no sanctions list is loaded.")
    queue.grouped = group(queue.found, GraphRecords(graph).sanctioned_customers(), hits, imported_alerts(graph))

    chances = {}
    order = next(iter(orders(graph)), None)
    if order:
        queue.coverage.append(order.sentence())
    if order and order.is_used:
        learned = chances_of(graph, order, queue.found, set(queue.grouped), thresholds, kept, progress)
        chances = learned.of
        queue.grouped |= {subject: Grounds(party) for subject, party in learned.raised}
    alerts = ranked(queue.grouped, queue.found.context, chances)

    reconciled = _reconcile(graph, alerts, queue)
    queue.records, queue.revised = reconciled.current, reconciled.revised
    queue.alerts = [_with_record(alert, queue.records[alert.key]) for alert in alerts]
    queue.alerts = [alert for alert in queue.alerts if alert.status in OPEN]
    return queue


def _reconcile(graph: Graph, alerts: list[Alert], queue: Queue) -> Reconciled:
    """Another's graph is never written to, and half a load would raise and withdraw alerts for nothing."""
    state = read_state(graph)
    for _ in range(TRIES):
        reconciled = reconcile(alerts, queue.grouped, current_alerts(graph), all_cases(graph))
        if not state.format or state.unfinished or not (reconciled.changed or reconciled.settled_cases):
            return reconciled
        try:
            with graph.recording():  # bookkeeping is no part of a tool's evidence
                store_alerts(graph, reconciled.changed, reconciled.settled_cases)
        except Overtaken:
            continue
        except DatabaseError as error:
            queue.warnings.append(f"The alerts' records were not brought up to date. {error}")
        return reconciled
    raise Overtaken("Colleagues keep changing the queue. Try again in a moment.")


def _with_record(alert: Alert, record: AlertRecord) -> Alert:
    kept = record.model_dump(include={"status", "owner", "raised_on", "case_id"})
    return alert.model_copy(update=kept | {"age_days": record.age_on(datetime.now(UTC).date())})


def live_hits(found_hits: list[CustomerHit]) -> list[LiveHit]:
    """The hits that nobody has cleared."""
    hits = []
    for found in found_hits:
        hit = found.hit
        if hit.status != "cleared":
            party = None if found.label == "Account" else found.customer
            marks = isinstance(found, CounterpartyHit), hit.effect == "PEP"
            hits.append(LiveHit(found.key, party, hit.id, hit.fingerprint, _standing(hit), *marks))
    return hits


def _standing(hit: Hit) -> Standing:
    if hit.status == "confirmed":
        return "confirmed"
    if hit.speaks_against:
        return "doubtful"
    return "supported" if hit.speaks_for else "open"
