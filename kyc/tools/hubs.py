"""The most connected entities."""

from typing import Annotated

from pydantic import BaseModel

from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.navigation import Label, Navigator, Node
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import listing
from kyc.tools.core.arguments import Arguments, Cue, Limit
from kyc.tools.core.definition import tool
from kyc.workspace.kept import Kept

KEPT_HUBS = 100

TOP = """
MATCH (n:{label})
WITH n, COUNT {{ (n)-[:{types}]-() }} AS degree ORDER BY degree DESC, n.id LIMIT $limit
RETURN collect(elementId(n)) AS keys
"""


class HubArguments(Arguments):
    label: Annotated[
        Label | None,
        Cue(r"\bips?\b(?: address(?:es)?)?|\binternet address(?:es)?", "IP_Address"),
        Cue(r"\baddress(?:es)?", "Address"),
        Cue(r"\baccounts?", "Account"),
        Cue(r"\bdevices?", "Device"),
        Cue(r"\bcards?", "Payment_Method"),
        Cue(r"\bphones?", "Phone"),
        Cue(r"\bcompan(?:y|ies)|\bemployers?", "Company"),
        Cue(r"(?<!most )(?<!many )(?<!of )\b(?:customers|clients|people)", "Customer"),
    ] = None
    limit: Limit = 10


class Ranking(BaseModel):
    hubs: list[Node]
    total: int


class Hubs(Result):
    hubs: list[Node]

    def headline(self) -> str:
        top = listing(f"{hub.title} with {hub.degree:,} links" for hub in self.hubs[:3])
        return f"The most connected are {top}." if self.hubs else "The graph has no such nodes."

    def details(self) -> list[str]:
        return [hub.sentence() for hub in self.hubs]

    def view(self) -> list[Block]:
        return [Table(("Id", "Kind", "Name", "Degree"), [(h.id, h.label, h.name, h.degree) for h in self.hubs])]

    def subjects(self) -> list[Subject]:
        return [hub.subject() for hub in self.hubs[:200]]


@tool(
    "Which nodes have the most connections?",
    "List the 10 biggest hubs",
    "What are the largest nodes?",
    "What are the busiest accounts?",
    "Which addresses are shared by the most people?",
    "Show the most connected customers",
    "Rank devices by degree",
    "Which IP addresses are used the most?",
    "Find the supernodes",
)
def list_hubs(arguments: HubArguments, graph: Graph, thresholds: Thresholds, kept: Kept) -> Hubs:
    """Rank entities by their number of links."""
    if arguments.limit > KEPT_HUBS:
        ranking = _rank(graph, thresholds, arguments.label, arguments.limit)
    else:
        name = f"hubs-{arguments.label}"
        ranking = kept.get(name, Ranking, lambda: _rank(graph, thresholds, arguments.label, KEPT_HUBS))
    hubs = ranking.hubs[: arguments.limit]
    among = f"{arguments.label} nodes" if arguments.label else "entities other than transactions"
    return Hubs(
        hubs=hubs,
        total=ranking.total,
        truncated=len(hubs) < ranking.total,
        coverage=f"Listed: the top {len(hubs):,} of {ranking.total:,} {among}.",
    )


def _rank(graph: Graph, thresholds: Thresholds, label: str | None, limit: int) -> Ranking:
    navigator = Navigator(graph, thresholds)
    labels = label or "|".join(name for name in ENTITY_LABELS if name != "Transaction")  # which has two links at most
    keys = graph.read(TOP.format(label=labels, types=navigator.types), limit=limit)[0]["keys"]
    nodes = navigator.nodes(keys)
    total = graph.read(f"MATCH (n:{labels}) RETURN count(n) AS n")[0]["n"]
    return Ranking(hubs=[nodes[key] for key in keys], total=total)
