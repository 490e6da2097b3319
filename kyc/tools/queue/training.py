"""Training the queue's order on the decisions so far, and applying the version in use."""

import hashlib

from kyc.domain.thresholds import Thresholds
from kyc.domain.triage.grounds import Sweep
from kyc.domain.triage.order import Chances, Order, verdicts
from kyc.domain.triage.records import now
from kyc.errors import DatabaseError
from kyc.graph.connection import Graph
from kyc.graph.decisions import decisions
from kyc.graph.orders import add_order, orders, stored_model
from kyc.graph.state import prepare
from kyc.progress import Progress
from kyc.schemas import Key
from kyc.tools.core.whole_sweep import sweep_graph
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.kept import Kept


def train(workspace: Workspace, actor: Actor) -> Order:
    """Make a new version. One that is no better than the rules takes the last model out of use."""
    graph = workspace.graph
    with workspace.perform(actor, Action("alert", Right.DECIDE, {"question": "train"}, writes=True)) as record:
        prepare(graph)
        order, model = _learn(workspace, verdicts(decisions(graph)))
        order.version = len(orders(graph)) + 1
        order.trained_at, order.trained_by = now(), actor.user
        order.digest = _digest(model) if model else ""
        add_order(graph, order, model)
        record.update(answer=order.sentence(), order=order.model_dump())
    return order


def _learn(workspace: Workspace, decided: dict[str, bool]) -> tuple[Order, str | None]:
    from kyc.domain.snapshot.dealings import Dealings
    from kyc.domain.triage.learning import learn
    from kyc.domain.triage.measures import Measures

    untrained = Order.of(decided)
    if not untrained.has_enough:
        return untrained, None
    kept, progress = Kept(workspace.graph, workspace.folder), workspace.progress
    found = sweep_graph(workspace.graph, workspace.thresholds, kept, progress)
    with kept.snapshot(progress) as held:
        order, model = learn(Measures(found, Dealings(held.snapshot)), decided, progress)
    return order, model.model_dump_json() if model else None


def _digest(model: str) -> str:
    return hashlib.sha256(model.encode()).hexdigest()


def chances_of(
    graph: Graph, order: Order, found: Sweep, alerted: set[Key], thresholds: Thresholds, kept: Kept, progress: Progress
) -> Chances:
    def compute() -> Chances:
        from kyc.domain.snapshot.dealings import Dealings
        from kyc.domain.triage.learning import Model, apply
        from kyc.domain.triage.measures import Measures

        stored = stored_model(graph, order)
        if _digest(stored) != order.digest:
            raise DatabaseError(f"Version {order.version} of the order has been altered. Run `kyc alert train`.")
        with kept.snapshot(progress) as held:
            measures = Measures(found, Dealings(held.snapshot))
            model = Model.model_validate_json(stored)
            return apply(model, measures, held.snapshot.register, alerted, thresholds.queue.min_chance)

    return kept.get("chances", Chances, compute, also=(order.digest, sorted(alerted)))
