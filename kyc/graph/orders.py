"""The versions of the queue's order. Each stays on record, with its model as JSON."""

from kyc.domain.triage.order import Order
from kyc.graph.connection import Graph

ALL = "MATCH (m:KycModel) RETURN m.about AS about ORDER BY m.id DESC"
MODEL = "MATCH (m:KycModel {id: $version}) RETURN m.model AS model"
ADD = "CREATE (:KycModel {id: $version, about: $about, model: $model, kyc_source: 'model'})"


def orders(graph: Graph) -> list[Order]:
    """The latest first. Only that one counts."""
    return [Order.model_validate_json(row["about"]) for row in graph.read(ALL)]


def stored_model(graph: Graph, order: Order) -> str:
    return str(graph.read(MODEL, version=order.version)[0]["model"])


def add_order(graph: Graph, order: Order, model: str | None) -> None:
    graph.write(ADD, version=order.version, about=order.model_dump_json(), model=model)
