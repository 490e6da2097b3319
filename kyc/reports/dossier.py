"""What a report is made from, picked out of a case's evidence."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from kyc.graph.connection import Graph
from kyc.schemas import Party, Payment, Subject
from kyc.text import listing
from kyc.tools.casework.assessment import Item, assess, latest_work_up
from kyc.tools.core.entities import accounts_of, owners_of

MAX_DRAWN = 400


def objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(part)


def payments_in(value: Any) -> dict[str, Payment]:
    return {part["id"]: Payment(**part) for part in objects(value) if Payment.model_fields.keys() <= part.keys()}


def _in_order(payments: dict[str, Payment]) -> list[Payment]:
    return sorted(
        payments.values(), key=lambda payment: (datetime.fromisoformat(payment.timestamp.partition("[")[0]), payment.id)
    )


class Dossier:
    def __init__(self, graph: Graph, subject: Subject, items: Sequence[Item]) -> None:
        self.subject = subject
        self.items = items
        self.assessment = assess(subject, items)
        worked_up = latest_work_up(subject, items)
        self.work_number: int | None = worked_up[0]["number"] if worked_up else None
        self.work = worked_up[1] if worked_up else None
        self.findings = self.work.patterns.findings if self.work and self.work.patterns else []
        self.own_accounts = set(accounts_of(graph, subject))
        flagged = {payment.id: payment for finding in self.findings for payment in finding.transactions}
        self.flagged = _in_order(flagged)
        self.unlisted = len({id for finding in self.findings for id in finding.transaction_ids} - flagged.keys())
        traces = [item["result"] for item in items if item["name"] == "trace_funds"]
        self.payments = _in_order(payments_in(traces) | flagged)
        self.owners = owners_of(graph, {a for p in self.payments for a in (p.from_account, p.to_account) if a})
        counterparties = self.work.activity.by_counterparty if self.work and self.work.activity else []
        self.holders = {totals.group: totals.name for totals in counterparties} | {
            account: listing(owner.name or owner.id for owner in owners) for account, owners in self.owners.items()
        }

    def side(self, payment: Payment) -> str | None:
        """Whether it is money in or out for the subject; none if it is between others, or the subject's own."""
        came, left = payment.to_account in self.own_accounts, payment.from_account in self.own_accounts
        return None if came == left else "in" if came else "out"


def picture(
    payments: Sequence[Payment],
    owners: dict[str, list[Party]],
    highlighted: set[str],
    focus: set[str],
    result: Any = None,
) -> dict[str, Any]:
    """Nodes and edges for the drawing: accounts joined by payments, and any nodes, edges and stakes in `result`."""
    nodes: dict[str, dict[str, Any]] = {}
    edges = []

    def node(id: str, text: str, kind: str, flagged: bool = False) -> str:
        nodes.setdefault(
            id, {"id": id, "label": text, "group": "subject" if id in focus else "flagged" if flagged else kind}
        )
        return id

    def account(id: str | None, payment: Payment) -> str:
        if not id:
            return node(f"cash {payment.id}", payment.channel or "not stated", "other")
        held = owners.get(id, [])
        return node(
            id,
            "\n".join([*(o.name or o.id for o in held), id]),
            "party" if held else "other",
            any(o.flags for o in held),
        )

    for p in sorted(payments, key=lambda payment: payment.id not in highlighted)[:MAX_DRAWN]:
        ends = {"from": account(p.from_account, p), "to": account(p.to_account, p)}
        edges.append(ends | {"label": p.money, "title": f"{p.id}, {p.when}", "marked": p.id in highlighted})
    parts = list(objects(result))
    names = {part["id"]: part.get("name") or part.get("properties", {}).get("name") for part in parts if "id" in part}
    for part in parts:
        links = [(part["source"], part["target"], part["type"])] if {"source", "target", "type"} <= part.keys() else []
        links += [(part["owner_id"], part["company_id"], f"{part['share']:g}%")] if "company_id" in part else []
        links += [
            (user["id"], i["id"], i["kind"])
            for i in part.get("identifiers", ())
            if i["shared_with"]
            for user in (part, *i["shared_with"])
        ]
        for *ends_of_link, text in links[: max(0, MAX_DRAWN - len(edges))]:
            start, end = (node(id, f"{names.get(id) or ''}\n{id}".strip(), "party") for id in ends_of_link)
            edges.append({"from": start, "to": end, "label": text, "marked": False})
    return {"nodes": list(nodes.values()), "edges": edges}
