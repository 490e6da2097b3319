"""The alert queue, most urgent first."""

from typing import Annotated

from kyc.domain.detection.alerts import Alert, LiveHit, Standing, group, quieted, ranked
from kyc.domain.screening.counterparties import CounterpartyHit
from kyc.domain.screening.hits import Hit
from kyc.domain.thresholds import Thresholds
from kyc.graph.cases import all_cases
from kyc.graph.connection import Graph
from kyc.graph.lists import loaded_lists
from kyc.graph.records import GraphRecords
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing
from kyc.tools.core.arguments import MAX_LIMIT, Arguments, Cue, Limit
from kyc.tools.core.definition import tool
from kyc.tools.core.whole_sweep import sweep_graph
from kyc.tools.detect import Kinds, Refresh
from kyc.tools.screening.hits import Screener
from kyc.workspace.kept import Kept


class AlertArguments(Arguments):
    limit: Annotated[Limit, Cue(r"\b(?:all|every)\b", MAX_LIMIT)] = 20
    kinds: Kinds = []
    refresh: Refresh = False


class Alerts(Result):
    alerts: list[Alert]

    def headline(self) -> str:
        if not self.alerts:
            return " ".join(["The queue has no alert.", *self.warnings])
        top = self.alerts[0]
        return f"The queue has {count(self.total or 0, 'alert')}. First is {top.title}, with a score of {top.score}."

    def details(self) -> list[str]:
        return [
            f"{alert.title} has the alert {alert.id}, with a score of {alert.score}: {listing(alert.reasons)}."
            for alert in self.alerts
        ]

    def view(self) -> list[Block]:
        rows = [(alert.id, alert.score, alert.title, "; ".join(alert.reasons)) for alert in self.alerts]
        return [Table(("Alert", "Score", "Who", "Why"), rows)]

    def subjects(self) -> list[Subject]:
        return [alert.subject() for alert in self.alerts[:200]]


@tool(
    "Show the alert queue",
    "What should I look at first today?",
    "List the top 10 alerts",
    "Who are our riskiest customers?",
    "Which cases have the highest priority?",
    "Rank the most suspicious customers",
    "What is waiting for triage?",
    "Any open alerts for structuring?",
    "My worklist",
)
def list_alerts(
    arguments: AlertArguments, graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress
) -> Alerts:
    """List the alert queue: findings grouped by customer and ranked, each score explained."""
    found = sweep_graph(graph, thresholds, kept, progress, arguments.refresh)
    hits: list[LiveHit] = []
    screening = "Not screened: no sanctions list is loaded."
    warnings = found.gaps + found.not_checked(arguments.kinds)
    if loaded_lists(graph):
        screener = Screener(graph)
        hits = _live_hits(screener, kept, progress)
        screening = screener.coverage
        warnings += screener.warnings
    grouped = group(found, GraphRecords(graph).sanctioned_customers(), hits)
    quiet = quieted(grouped, all_cases(graph))
    alerts = ranked(grouped, quiet, arguments.kinds)
    shown = alerts[: arguments.limit]

    coverage = f"Listed: {len(shown):,} of {len(alerts):,}, from a sweep of the whole graph for all nine patterns."
    coverage += f" {screening}"
    if quiet:
        coverage += f" Quiet because their case is closed: {len(quiet):,}."
    return Alerts(
        alerts=shown,
        total=len(alerts),
        truncated=len(shown) < len(alerts) or bool(found.gaps),
        warnings=warnings,
        coverage=coverage,
    )


def _live_hits(screener: Screener, kept: Kept, progress: Progress) -> list[LiveHit]:
    """The hits that nobody has cleared."""
    own, _ = screener.everyone(kept, progress)
    hits = []
    for found in [*own, *screener.every_counterparty(kept, progress).hits]:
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
