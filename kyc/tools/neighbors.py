"""What one entity is directly linked to."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from kyc.domain.paths import Step
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.graph.navigation import Edge, Navigator, Node, edge_of, links_in_words
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Id, Limit, Refers
from kyc.tools.core.definition import tool

SORTED_UP_TO = 5000  # a larger hub is paged in stored order, which spares reading all of it for each page

# Owners and identifiers come before an account's transactions.
SORTED_PAGE = """
MATCH (n) WHERE elementId(n) = $key
MATCH (n)-[r:{types}]-(m)
WITH m, collect([elementId(r), type(r), startNode(r) = n, properties(r)]) AS edges
ORDER BY m:Transaction, m.id, elementId(m)
WITH collect([elementId(m), edges]) AS neighbors
RETURN neighbors[$offset..$offset + $limit] AS page, size(neighbors) AS total
"""
STORED_PAGE = """
MATCH (n) WHERE elementId(n) = $key
RETURN COUNT {{ MATCH (n)-[:{types}]-(m) RETURN DISTINCT m }} AS total, COLLECT {{
  MATCH (n)-[:{types}]-(m)
  WITH DISTINCT m SKIP $offset LIMIT $limit
  RETURN [elementId(m), [(m)-[r:{types}]-(n) | [elementId(r), type(r), startNode(r) = n, properties(r)]]]
}} AS page
"""


class NeighborArguments(Arguments):
    entity_id: Annotated[Id, Refers(*ENTITY_LABELS)]
    limit: Limit = 25
    offset: Annotated[int, Cue(r"(?:offset|skip(?:ping)?(?: the)?(?: first)?) (\d+)")] = Field(0, ge=0, le=10**9)


class Neighbor(Node):
    edges: list[Edge]


class Neighbors(Result):
    entity: Node
    neighbors: list[Neighbor]
    next_offset: int | None

    def headline(self) -> str:
        text = f"{self.entity.title} has {count(self.total or 0, 'neighbour')}"
        if not self.neighbors:
            return f"{text}."
        if len(self.neighbors) <= 4 and not self.truncated:
            named = [f"{neighbor.title} by {neighbor.edges[0].type}" for neighbor in self.neighbors]
            return f"{text}: {listing(named)}."
        labels = Counter(neighbor.label for neighbor in self.neighbors)
        counted = [f"{number} {label}" for label, number in labels.items()]
        return f"{text}; listed here: {listing(counted)}."

    def details(self) -> list[str]:
        edges = [edge for neighbor in self.neighbors for edge in neighbor.edges]
        sentences = links_in_words(edges, [self.entity, *self.neighbors])
        return sentences + [node.sentence() for node in (self.entity, *self.neighbors)]

    def view(self) -> list[Block]:
        rows = []
        for neighbor in self.neighbors:
            arrows = " ".join(self._arrow(edge) for edge in neighbor.edges)
            rows.append((arrows, neighbor.id, neighbor.name or neighbor.label, neighbor.degree))
        return [Table(("Link", "Id", "What", "Degree"), rows, self.entity.title)]

    def _arrow(self, edge: Edge) -> str:
        outgoing = (edge.source, edge.source_label) == (self.entity.id, self.entity.label)
        return f"-{edge.type}->" if outgoing else f"<-{edge.type}-"

    def subjects(self) -> list[Subject]:
        return [*(neighbor.subject() for neighbor in self.neighbors[:200]), self.entity.subject()]


@tool(
    "What is CUST_00001 connected to?",
    "Show the neighbours of ACCT_00001",
    "Who owns ACCT_00001?",
    "Who is the holder of this account?",
    "What is linked to this device?",
    "List the direct links of CUST_00001",
    "Show me TXN_000001",
    "Expand this node",
    "What are her immediate connections?",
    "ACCT_00001",
)
def get_neighbors(arguments: NeighborArguments, graph: Graph, thresholds: Thresholds) -> Neighbors:
    """List what any entity is directly linked to, with edges, properties and degrees, a page at a time."""
    navigator = Navigator(graph, thresholds)
    key = navigator.key(entity(graph, arguments.entity_id))
    nodes = navigator.nodes([key])
    query = SORTED_PAGE if nodes[key].degree <= SORTED_UP_TO else STORED_PAGE
    row = graph.read(query.format(types=navigator.types), key=key, offset=arguments.offset, limit=arguments.limit)[0]
    nodes |= navigator.nodes([end for end, _ in row["page"]])
    neighbors = []
    for end, links in row["page"]:
        edges = [edge_of(Step(key, link, type, outgoing, stored, end), nodes) for link, type, outgoing, stored in links]
        neighbors.append(Neighbor(**dict(nodes[end]), edges=edges))
    reached = arguments.offset + len(neighbors)
    more = reached < row["total"]
    coverage = f"Listed: {len(neighbors):,} of {row['total']:,}."
    if more:
        coverage += f" For the next page, offset={reached}."
    return Neighbors(
        entity=nodes[key],
        neighbors=neighbors,
        total=row["total"],
        truncated=len(neighbors) < row["total"],
        next_offset=reached if more else None,
        coverage=coverage,
    )
