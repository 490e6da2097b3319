"""What other thresholds would add to the queue and take from it. Nothing is saved."""

from collections import Counter
from functools import partial

from pydantic import BaseModel

from kyc.domain.thresholds import Thresholds
from kyc.domain.triage.alerts import Alert, ranked
from kyc.domain.triage.grounds import Sweep, group
from kyc.domain.triage.order import latest_outcomes
from kyc.graph.decisions import decisions
from kyc.graph.records import GraphRecords
from kyc.schemas import Block, Table
from kyc.text import count, listing
from kyc.tools.core.whole_sweep import sweep_graph, sweep_snapshot
from kyc.workspace import Workspace
from kyc.workspace.kept import Kept

UNDECIDED = "not decided"
ROWS = 25  # of each table; the JSON has them all


class Moved(BaseModel):
    alert: Alert
    decided: str


class Trial(BaseModel):
    before: int
    after: int
    added: list[Moved]
    removed: list[Moved]
    warnings: list[str]

    def sentence(self) -> str:
        total = f"Patterns would raise {count(self.after, 'alert')}, where they now raise {self.before:,}."
        return " ".join([total, _tallied("Added", self.added), _tallied("Removed", self.removed)])

    def view(self) -> list[Block]:
        tables: list[Block] = []
        for heading, moved in (("Removed", self.removed), ("Added", self.added)):
            rows = [(one.alert.title, one.alert.rule, one.alert.score, one.decided) for one in moved[:ROWS]]
            tables.append(Table((heading, "Rule", "Score", "Decided"), rows))
            if len(moved) > ROWS:
                tables.append(f"…and {len(moved) - ROWS:,} more, which --json lists.")
        return tables


def _tallied(heading: str, moved: list[Moved]) -> str:
    if not moved:
        return f"{heading}: none."
    tally = Counter(one.decided for one in moved).most_common()
    return f"{heading}: {len(moved):,} ({listing(f'{number:,} {decided}' for decided, number in tally)})."


def try_thresholds(workspace: Workspace, tried: Thresholds) -> Trial:
    from kyc.domain.snapshot.whole_sweep import Workings

    graph, progress = workspace.graph, workspace.progress
    kept = Kept(graph, workspace.folder)
    before = _alerts(sweep_graph(graph, workspace.thresholds, kept, progress))
    with kept.snapshot(progress) as held:
        sharings = partial(GraphRecords(graph).sharings, tried.crowd)
        found = sweep_snapshot(held.snapshot, Workings(), tried, sharings, progress)
    after = _alerts(found)
    outcomes = latest_outcomes(decisions(graph))

    def only_in(these: dict[str, Alert], others: dict[str, Alert]) -> list[Moved]:
        moved = [Moved(alert=these[key], decided=outcomes.get(key, UNDECIDED)) for key in these if key not in others]
        return sorted(moved, key=lambda one: one.decided not in ("escalate", "SAR recommended"))

    added, removed = only_in(after, before), only_in(before, after)
    return Trial(before=len(before), after=len(after), added=added, removed=removed, warnings=found.gaps)


def _alerts(found: Sweep) -> dict[str, Alert]:
    return {str(alert.key): alert for alert in ranked(group(found), found.context, {})}
