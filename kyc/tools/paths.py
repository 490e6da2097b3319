"""How two entities connect."""

from typing import Annotated

from pydantic import BaseModel, Field

from kyc.domain.paths import End, Route, Search, shortest_paths
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.graph.navigation import Edge, Navigator, Node, edge_of, links_in_words
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import STEPS, Arguments, Cue, Id, Limit, Refers, at_most
from kyc.tools.core.definition import tool

MAX_HUBS_LISTED = 20


class PathArguments(Arguments):
    from_id: Annotated[Id, Refers(*ENTITY_LABELS)]
    to_id: Annotated[Id, Refers(*ENTITY_LABELS)]
    max_hops: Annotated[int, at_most(STEPS)] = Field(
        8, ge=1, le=20, description="A payment between two customers is 4 links"
    )
    through_hubs: Annotated[
        bool,
        Cue(r"(?:through|via|includ\w+|allow\w*|with) (?:the |big )?hubs?\b|hubs (?:allowed|included|too)", True),
        Cue(r"\b(?:don't|do not|without|stop) (?:avoid|skip|exclud|steer)\w*(?: \w+){0,3} hubs?\b", True),
    ] = False
    limit: Annotated[Limit, Cue(r"\b(?:single|one)(?= (?:\w+ )?(?:path|route))", 1)] = 3


class Path(BaseModel):
    nodes: list[Node]
    edges: list[Edge]

    def lines(self) -> list[str]:
        lines = []
        for edge, node in zip(self.edges, self.nodes[1:], strict=True):
            if (edge.target_label, edge.target) == (node.label, node.id):
                lines.append(f"-{edge.type}-> {node.title}")
            else:
                lines.append(f"<-{edge.type}- {node.title}")
        return lines


class Paths(Result):
    ends: list[Node]
    paths: list[Path]
    hubs_avoided: list[str]  # those that would have joined the two
    hubs_skipped: int = 0  # all at which the search stopped

    def headline(self) -> str:
        ends = listing(end.title for end in self.ends)
        if not self.paths:
            return self._no_path(ends)
        shortest = self.paths[0]
        sentence = f"{ends} are {count(len(shortest.edges), 'link')} apart"
        if len(shortest.nodes) > 2:
            sentence += f", by way of {listing(node.title for node in shortest.nodes[1:-1])}"
        return f"{sentence}."

    def _no_path(self, ends: str) -> str:
        text = f"No path was found between {ends} within the limits"
        if self.hubs_avoided:
            text += f", except through the hubs {listing(self.hubs_avoided, 5)}"
        elif self.hubs_skipped:
            text += f", but {count(self.hubs_skipped, 'hub')} on the way went unsearched"
        if self.truncated:
            text += ". The search was cut short, so there may be one"
        return f"{text}."

    def details(self) -> list[str]:
        ends = listing(end.title for end in self.ends)
        sentences = []
        for number, path in enumerate(self.paths, 1):
            links = " ".join(links_in_words(path.edges, path.nodes))
            sentences.append(f"Path {number} between {ends} has {count(len(path.edges), 'link')}: {links}")
        return sentences + [end.sentence() for end in self.ends]

    def view(self) -> list[Block]:
        return [Tree(f"Path {n}: {path.nodes[0].title}", path.lines()) for n, path in enumerate(self.paths, 1)]

    def subjects(self) -> list[Subject]:
        subjects = [end.subject() for end in self.ends]
        for path in self.paths[:20]:
            subjects += [node.subject(in_focus=False) for node in path.nodes[1:-1]]
        return subjects


@tool(
    "How is CUST_00001 connected to CUST_00002?",
    "Find the shortest path between ACCT_00001 and ACCT_00002",
    "Is there any link between CUST_00001 and CUST_00002?",
    "What is the relationship between them?",
    "Do CUST_00001 and CUST_00002 know each other?",
    "Is she related to CUST_00002 in any way?",
    "Route from CUST_00001 to ACCT_00002",
    "What ties these two together?",
)
def find_paths(arguments: PathArguments, graph: Graph, thresholds: Thresholds) -> Paths:
    """Explain how two entities connect, by the shortest paths that avoid hubs such as shops and crowded addresses."""
    navigator = Navigator(graph, thresholds)
    keys = [navigator.key(entity(graph, id)) for id in (arguments.from_id, arguments.to_id)]
    nodes = navigator.nodes(keys)
    accounts = navigator.owned_accounts(keys)
    start, goal = (End(key, nodes[key].degree, accounts.get(key, ())) for key in keys)
    search = shortest_paths(navigator.steps, start, goal, arguments.max_hops, arguments.limit, arguments.through_hubs)

    joining = search.joining_hubs[:MAX_HUBS_LISTED]
    between = set(joining)
    for route in search.routes:
        between.update(route.nodes[1:-1])
    if between:
        nodes |= navigator.nodes(list(between))
    is_partial = search.has_more or search.was_cut
    return Paths(
        ends=[nodes[key] for key in keys],
        paths=[_path(route, nodes) for route in search.routes],
        hubs_avoided=sorted(nodes[key].id for key in joining),
        hubs_skipped=len(search.skipped_hubs),
        total=None if is_partial else len(search.routes),
        truncated=is_partial,
        coverage=_coverage(arguments, search),
    )


def _path(route: Route, nodes: dict[str, Node]) -> Path:
    return Path(nodes=[nodes[key] for key in route.nodes], edges=[edge_of(step, nodes) for step in route.steps])


def _coverage(arguments: PathArguments, search: Search) -> str:
    text = f"Shortest paths of up to {arguments.max_hops} links, in either direction and any order in time"
    if not arguments.through_hubs:
        text += ", not through hubs other than the two ends and their accounts"
    text += "."
    if search.skipped_hubs:
        text += f" Skipped: {count(len(search.skipped_hubs), 'hub')}, which through_hubs=true would search too."
    if search.has_more:
        text += " There are more of this length."
    if search.was_cut:
        text += " The search grew too wide and was cut, so paths may be missing."
    return text
