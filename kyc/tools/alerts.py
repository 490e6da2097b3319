"""The alert queue, most urgent first."""

from typing import Annotated, Literal

from pydantic import Field

from kyc.domain.cases import is_same_person
from kyc.domain.thresholds import Thresholds
from kyc.domain.triage.alerts import Alert
from kyc.graph.connection import Graph
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing
from kyc.tools.core.arguments import MAX_LIMIT, Arguments, Cue, Id, Limit
from kyc.tools.core.definition import tool
from kyc.tools.detect import Kinds, Refresh
from kyc.tools.queue.gathering import gather
from kyc.workspace.actor import Actor
from kyc.workspace.kept import Kept

ME = "me"


class AlertArguments(Arguments):
    limit: Annotated[Limit, Cue(r"\b(?:all|every)\b", MAX_LIMIT)] = 20
    kinds: Kinds = []
    refresh: Refresh = False
    owner: Annotated[
        Id | None, Cue(r"\b(?:assigned to|taken by|owned by) me\b|\bi(?: have|'ve)? (?:taken|took)\b", ME)
    ] = Field(None, description=f'Only those of this user, or of "{ME}"')
    status: Annotated[
        Literal["new", "taken", "pending approval", "in a case"] | None,
        Cue(r"\bun(?:assigned|claimed|owned)\b", "new"),
        Cue(r"\b(?:pending|awaiting|waiting for|needs?|needing) approval\b", "pending approval"),
    ] = None


class Alerts(Result):
    alerts: list[Alert]
    among: str = ""  # how the queue was narrowed, as in " owned by Ana"

    def headline(self) -> str:
        if not self.alerts:
            return " ".join([f"The queue has no alert{self.among}.", *self.warnings])
        top = self.alerts[0]
        alerts = count(self.total or 0, "alert")
        return f"The queue has {alerts}{self.among}. First is {top.title}, with a score of {top.score}."

    def details(self) -> list[str]:
        sentences = []
        for alert in self.alerts:
            sentence = f"{alert.title} has the alert {alert.id}, with a score of {alert.score}"
            sentences.append(f"{sentence}: {listing(alert.why)}.")
        for alert in self.alerts:
            if alert.raised_on:
                span = f" It concerns {alert.span}." if alert.span else ""
                sentences.append(
                    f"{alert.id}, on {alert.title}, is {_status(alert)}, raised on {alert.raised_on}.{span}"
                )
        return sentences

    def view(self) -> list[Block]:
        rows = []
        for alert in self.alerts:
            standing = f"{_status(alert)}, {count(alert.age_days, 'day')} old" if alert.age_days else _status(alert)
            notes = [] if standing == "new" else [standing]
            rows.append((alert.id, alert.score, alert.title, "; ".join([*alert.why, *notes])))
        return [Table(("Alert", "Score", "Who", "Why"), rows)]

    def subjects(self) -> list[Subject]:
        return [alert.subject() for alert in self.alerts[:200]]


def _status(alert: Alert) -> str:
    if alert.status == "taken":
        return f"taken by {alert.owner}"
    return f"in {alert.case_id}" if alert.status == "in a case" else alert.status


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
    arguments: AlertArguments, graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress, actor: Actor
) -> Alerts:
    """List the open alerts in the order to be worked: findings grouped by customer, each rank explained."""
    queue = gather(graph, thresholds, kept, progress, arguments.refresh)
    alerts, among = queue.alerts, ""
    if arguments.kinds:
        alerts = [alert for alert in alerts if not set(arguments.kinds).isdisjoint(alert.kinds)]
    if arguments.status:
        alerts = [alert for alert in alerts if alert.status == arguments.status]
        among += f" with the status “{arguments.status}”"
    if arguments.owner:
        owner = actor.user if arguments.owner == ME else arguments.owner
        alerts = [alert for alert in alerts if is_same_person(owner, alert.owner)]
        among += f" owned by {owner}"
    shown = alerts[: arguments.limit]

    coverage = [f"Listed: {len(shown):,} of {len(alerts):,}, from a sweep of the whole graph for every pattern."]
    coverage += queue.coverage
    if queue.quiet:
        coverage.append(f"Quiet because their alert or case is closed: {queue.quiet:,}.")
    if routine := len(queue.found.context.routine):
        coverage.append(f"No alert is raised for {count(routine, 'small payment')} that went straight back.")
    return Alerts(
        alerts=shown,
        among=among,
        total=len(alerts),
        truncated=len(shown) < len(alerts) or bool(queue.found.gaps),
        warnings=queue.found.gaps + queue.found.not_checked(arguments.kinds) + queue.warnings,
        coverage=" ".join(coverage),
    )
