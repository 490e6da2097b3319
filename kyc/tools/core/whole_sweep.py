"""The sweep of the whole graph, on which patterns, alerts and networks all draw."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from kyc.domain.detection.records import Sharing
from kyc.domain.thresholds import Thresholds
from kyc.domain.triage.grounds import Sweep
from kyc.graph.connection import Graph
from kyc.graph.records import GraphRecords
from kyc.progress import Progress
from kyc.workspace.kept import Kept

if TYPE_CHECKING:  # numpy is slow to import, and most commands never sweep
    from kyc.domain.snapshot.snapshot import Snapshot
    from kyc.domain.snapshot.whole_sweep import Workings


def sweep_graph(graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress, refresh: bool = False) -> Sweep:
    """The kept findings, if the data and the thresholds are as they were."""

    def sweep() -> Sweep:
        with kept.snapshot(progress) as held:
            held.needs_saving = True
            sharings = partial(GraphRecords(graph).sharings, thresholds.crowd)
            return sweep_snapshot(held.snapshot, held.workings, thresholds, sharings, progress)

    if refresh:
        kept.forget()
    return kept.get("findings", Sweep, sweep)


def sweep_snapshot(
    snapshot: "Snapshot",
    workings: "Workings",
    thresholds: Thresholds,
    sharings: Callable[[], list[Sharing]],
    progress: Progress,
) -> Sweep:
    from kyc.domain.snapshot.dealings import Dealings
    from kyc.domain.snapshot.whole_sweep import WholeSweep
    from kyc.domain.triage.context import context_of

    found = WholeSweep(snapshot, workings, thresholds, progress).run(sharings)
    return Sweep(**dict(found), context=context_of(found, Dealings(snapshot), thresholds.queue))
