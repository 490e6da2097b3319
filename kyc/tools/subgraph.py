"""A bounded piece of the graph around some entities."""

from typing import Annotated, Literal

from pydantic import Field

from kyc.domain.neighbourhood import Bounds, Neighbourhood, explore
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.graph.navigation import Edge, Navigator, Node, edge_of, links_in_words
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import MAX_LIMIT, STEPS, Arguments, Cue, Id, Many, Refers, at_most
from kyc.tools.core.definition import tool

Reason = Literal["max_nodes", "max_edges", "hubs"]


class SubgraphArguments(Arguments):
    entity_ids: Annotated[Many[Id], Refers(*ENTITY_LABELS)] = Field(min_length=1, max_length=200)
    depth: Annotated[int, Cue(r"(?:depth|radius) (?:of |to )?(\d+)"), at_most(STEPS)] = Field(2, ge=0, le=10)
    max_nodes: Annotated[int, at_most("node")] = Field(100, ge=1, le=MAX_LIMIT)
    max_edges: Annotated[int, at_most("edge")] = Field(200, ge=0, le=MAX_LIMIT)


class Subgraph(Result):
    start_ids: list[str]
    nodes: list[Node]
    edges: list[Edge]
    truncation_reason: Reason | None
    unexpanded_hubs: list[str]

    def headline(self) -> str:
        size = f"{count(len(self.nodes), 'node')} and {count(len(self.edges), 'edge')}"
        return f"The subgraph around {listing(self.start_ids)} has {size}."

    def details(self) -> list[str]:
        return links_in_words(self.edges, self.nodes) + [node.sentence() for node in self.nodes]

    def view(self) -> list[Block]:
        """Each node under the one from which it was reached. An edge to a node already drawn is named, not followed."""
        titles = {(node.label, node.id): node.title for node in self.nodes}
        order = {key: place for place, key in enumerate(titles)}
        branches: dict[tuple[str, str], list[Tree | str]] = {key: [] for key in titles}
        roots = list(titles)[: len(self.start_ids)]
        drawn = set(roots)
        for edge in self.edges:
            source = (edge.source_label, edge.source)
            target = (edge.target_label, edge.target)
            if order[source] <= order[target]:
                near, far = source, target
                arrow = f"-{edge.type}->"
            else:
                near, far = target, source
                arrow = f"<-{edge.type}-"
            text = f"{arrow} {titles[far]}"
            branches[near].append(text if far in drawn else Tree(text, branches[far]))
            drawn.add(far)
        return [Tree(titles[root], branches[root]) for root in roots]

    def subjects(self) -> list[Subject]:
        starts = len(self.start_ids)  # they come first; an id alone might also be a stranger's
        return [node.subject(in_focus=place < starts) for place, node in enumerate(self.nodes[:200])]


@tool(
    "Show the subgraph around CUST_00001",
    "Map the network around this account, 3 hops deep",
    "Draw the neighbourhood of CUST_00001 to depth 2",
    "Everything within 2 steps of him",
    "Give me the ego graph of these customers",
    "Visualise the graph surrounding ACCT_00001",
)
def get_subgraph(arguments: SubgraphArguments, graph: Graph, thresholds: Thresholds) -> Subgraph:
    """Get the nodes and edges within some steps of the entities, within bounds and without passing through hubs."""
    navigator = Navigator(graph, thresholds)
    subjects = [entity(graph, id) for id in arguments.entity_ids]
    starts = {navigator.key(subject): subject.id for subject in subjects}
    own_accounts: set[str] = set()
    for accounts in navigator.owned_accounts(list(starts)).values():
        own_accounts.update(accounts)
    bounds = Bounds(arguments.depth, arguments.max_nodes, arguments.max_edges)
    found = explore(navigator.steps, list(starts), own_accounts, bounds)

    nodes = navigator.nodes(list(found.nodes))
    hub_ids = [nodes[key].id for key in found.hubs]
    reason: Reason | None = found.stopped_at
    if hub_ids and not reason:
        reason = "hubs"
    return Subgraph(
        start_ids=list(starts.values())[: arguments.max_nodes],
        nodes=[nodes[key] for key in found.nodes],
        edges=[edge_of(step, nodes) for step in found.steps.values()],
        truncated=reason is not None,
        truncation_reason=reason,
        unexpanded_hubs=hub_ids,
        coverage=_coverage(bounds, found, hub_ids),
    )


def _coverage(bounds: Bounds, found: Neighbourhood, hub_ids: list[str]) -> str:
    text = f"Up to {count(bounds.depth, 'step')} away."
    if found.stopped_at:
        text += f" Stopped at {found.stopped_at}={getattr(bounds, found.stopped_at):,}."
    if hub_ids:
        text += f" Hubs not expanded: {listing(hub_ids)}."
    return text
