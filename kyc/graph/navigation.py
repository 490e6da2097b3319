"""Stepping from node to node, along the relationships of the data and never the product's own."""

import re
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel

from kyc.domain.money import NO_CURRENCY, Money
from kyc.domain.paths import Step
from kyc.domain.payments import UNDATED
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.vocabulary import WORK_LINKS, is_bookkeeping, main_label
from kyc.schemas import Subject, known_name
from kyc.text import count, listing, quoted

Label = Literal[
    "Customer", "Company", "Owner", "Account", "Transaction",
    "Address", "Device", "IP_Address", "Payment_Method", "Phone", "Email", "Document",
]  # fmt: skip

# `{types}` is filled with the data's relationship types. Named so, they let Neo4j read a degree from its counters.
TYPES = "CALL db.relationshipTypes() YIELD relationshipType AS type RETURN collect(type) AS types"
KEY = "MATCH (n:{label} {{id: $id}}) RETURN elementId(n) AS key"
OWNED_ACCOUNTS = """
UNWIND $keys AS key
MATCH (n)-[:OWNS]->(a:Account) WHERE elementId(n) = key
RETURN key, collect(elementId(a)) AS accounts
"""
NODES = """
UNWIND $keys AS key
MATCH (n) WHERE elementId(n) = key
RETURN key, coalesce(n.id, key) AS id, labels(n) AS labels, properties(n) AS properties,
  COUNT {{ (n)-[:{types}]-() }} AS degree
"""
STEPS = """
UNWIND $keys AS key
MATCH (n) WHERE elementId(n) = key
WITH key, n, COUNT {{ (n)-[:{types}]-() }} AS own_degree
MATCH (n)-[r:{types}]-(m)
WITH key, n, own_degree, r, m LIMIT $limit
WITH key, n, own_degree, r, m, COUNT {{ (m)-[:{types}]-() }} AS degree
RETURN collect([key, elementId(r), type(r), startNode(r) = n, properties(r), elementId(m), degree,
  degree > CASE WHEN type(r) = 'EMPLOYED_BY' AND startNode(r) = n THEN $staff
                WHEN m:Account OR m:Customer THEN $hub ELSE $crowd END,
  own_degree > CASE WHEN type(r) = 'EMPLOYED_BY' AND startNode(r) = m THEN $staff
                    WHEN n:Account OR n:Customer THEN $hub ELSE $crowd END]) AS steps
"""

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


_IN_THE_TITLE = ("id", "name", "value", "amount", "currency", "sanctioned", "on_watchlist", "is_pep")


class Node(BaseModel):
    id: str
    label: str
    degree: int
    properties: dict[str, Any]

    @property
    def name(self) -> str | None:
        stored = self.properties
        if self.label == "Transaction" and "amount" in stored:
            amount = Money(amount=stored["amount"], currency=stored.get("currency", NO_CURRENCY))
            day = _DAY.match(str(stored.get("timestamp")))
            return f"{amount} on {day[0] if day else UNDATED}"
        return known_name(self.id, stored.get("name")) or stored.get("value")

    @property
    def title(self) -> str:
        tags = [self.id]
        if self.properties.get("sanctioned"):
            tags.append("sanctioned")
        if self.properties.get("on_watchlist"):
            tags.append("watchlisted")
        if self.properties.get("is_pep"):
            tags.append("PEP")
        tag = ", ".join(tags)
        return f"{self.name} ({tag})" if self.name else tag

    def sentence(self) -> str:
        facts = [count(self.degree, "link")]
        for name, value in self.properties.items():
            if name not in _IN_THE_TITLE and value not in (None, ""):
                facts.append(f"the {name.replace('_', ' ')} {quoted(value) if name == 'reference' else value}")
        return f"{self.title} has {listing(facts, 30)}."

    def subject(self, in_focus: bool = True) -> Subject:
        return Subject(id=self.id, label=self.label, name=self.properties.get("name"), in_focus=in_focus)


class Edge(BaseModel):
    source: str
    target: str
    type: str
    source_label: str  # an id is unique only within its label
    target_label: str
    properties: dict[str, Any] = {}


_VERBS = {
    "FROM": "made the payment",
    "TO": "was paid to",
    "HAS_METHOD": "has the card",
    "HAS_STAKE_IN": "has a stake in",
    "USES_IP": "uses the IP address",
    "EMPLOYED_BY": "is employed by",
    "ASSOCIATED_WITH": "is associated with",
}


def links_in_words(edges: Iterable[Edge], nodes: Iterable[Node]) -> list[str]:
    titles = {(node.label, node.id): node.title for node in nodes}
    sentences = []
    for edge in edges:
        source = titles.get((edge.source_label, edge.source), edge.source)
        target = titles.get((edge.target_label, edge.target), edge.target)
        verb = _VERBS.get(edge.type) or edge.type.lower().replace("_", " ")
        particulars = "".join(f", {name} {value}" for name, value in edge.properties.items())
        sentences.append(f"{source} {verb} {target}{particulars}.")
    return sentences


def edge_of(step: Step, nodes: dict[str, Node]) -> Edge:
    source, target = nodes[step.start], nodes[step.end]
    if not step.outgoing:
        source, target = target, source
    return Edge(
        source=source.id,
        target=target.id,
        type=step.type,
        source_label=source.label,
        target_label=target.label,
        properties=_plain(step.properties),
    )


def _plain(properties: dict[str, Any]) -> dict[str, Any]:
    """The data's own properties as JSON values, with the exact amount in place of the rounded one."""
    shown = {}
    for name, value in sorted(properties.items()):
        if is_bookkeeping(name) or name == "id":
            continue
        if isinstance(value, str | int | float | bool):
            shown[name] = value
        else:
            shown[name] = str(value).replace(".000000000", "")
    if "amount_exact" in shown:
        shown["amount"] = shown.pop("amount_exact")
    return shown


def _quoted(name: str) -> str:
    return "`" + name.replace("\\", "").replace("`", "``") + "`"


class Navigator:
    """Its keys are Neo4j's element ids, which tell apart two nodes with one `id`."""

    def __init__(self, graph: Graph, thresholds: Thresholds) -> None:
        self.graph = graph
        self._thresholds = thresholds
        with graph.recording():  # no part of a tool's evidence
            names = graph.read(TYPES)[0]["types"]
        self.type_names = sorted(name for name in names if not is_bookkeeping(name) and name not in WORK_LINKS)
        self.types = "|".join(map(_quoted, self.type_names or ["OWNS"]))

    def key(self, subject: Subject) -> str:
        return str(self.graph.read(KEY.format(label=subject.label), id=subject.id)[0]["key"])

    def owned_accounts(self, keys: list[str]) -> dict[str, list[str]]:
        """Nodes that own none are absent."""
        return {row["key"]: row["accounts"] for row in self.graph.read(OWNED_ACCOUNTS, keys=keys)}

    def nodes(self, keys: list[str]) -> dict[str, Node]:
        nodes = {}
        for row in self.graph.read(NODES.format(types=self.types), keys=keys):
            nodes[row["key"]] = Node(
                id=str(row["id"]),
                label=main_label(row["labels"]),
                degree=row["degree"],
                properties=_plain(row["properties"]),
            )
        return nodes

    def steps(self, keys: list[str], limit: int) -> list[Step]:
        """Up to `limit` relationships of these nodes, taken in the nodes' order."""
        rows = self.graph.read(
            STEPS.format(types=self.types),
            keys=keys,
            limit=limit,
            hub=self._thresholds.hub_degree,
            crowd=self._thresholds.crowd,
            staff=self._thresholds.small_employer,
        )
        return [Step(*step) for step in rows[0]["steps"]]
