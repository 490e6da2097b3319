"""Communities of customers who share identifiers or take part in the same suspicious flows."""

from typing import Annotated

from pydantic import Field

from kyc.domain.detection.networks import Communities, Network, communities
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.records import GraphRecords
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Id, Limit, Refers
from kyc.tools.core.definition import tool
from kyc.tools.core.whole_sweep import sweep_graph
from kyc.workspace.kept import Kept


class NetworkArguments(Arguments):
    limit: Limit = 10
    min_size: Annotated[
        int, Cue(r"(?:at least|min(?:imum)?(?: size)?(?: of)?) (\d+)|(\d+)(?: \w+)?(?: or more| minimum|\+)")
    ] = Field(2, ge=2)
    customer_id: Annotated[Id | None, Refers("Customer")] = None


class Networks(Result):
    networks: list[Network]
    hubs_left_out: list[str]

    def headline(self) -> str:
        if not self.networks:
            return " ".join(["No network fits.", *self.warnings])
        return f"Found {count(self.total or 0, 'network')}. The first has {self.networks[0].summary}"

    def details(self) -> list[str]:
        sentences = []
        for network in self.networks:
            members = listing((customer.title for customer in network.customers), 15)
            sentences.append(f"Network {network.id}, with a score of {network.score}, has {network.summary}")
            sentences.append(f"The members of network {network.id} are {members}.")
        return sentences

    def view(self) -> list[Block]:
        trees: list[Block] = []
        for network in self.networks:
            members = listing((customer.title for customer in network.customers), 15)
            trees.append(Tree(f"{network.id}, score {network.score}", [network.summary, members]))
        return trees

    def subjects(self) -> list[Subject]:
        subjects = []
        for place, network in enumerate(self.networks[:20]):
            subjects += [customer.subject(in_focus=place == 0) for customer in network.customers]
        return subjects


@tool(
    "Find networks of connected customers",
    "Are there any clusters or communities?",
    "Show the largest organised groups",
    "Which network does CUST_00001 belong to?",
    "Who is working together as a gang or syndicate?",
    "Group customers by shared identifiers and suspicious flows",
    "Run community detection",
)
def find_networks(
    arguments: NetworkArguments, graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress
) -> Networks:
    """Find communities of customers joined by shared identifiers and suspicious flows."""

    def compute() -> Communities:
        findings = sweep_graph(graph, thresholds, kept, progress)
        return communities(findings, GraphRecords(graph).sharings(thresholds.crowd), thresholds.crowd)

    found = kept.get("networks", Communities, compute)
    fitting = [network for network in found.networks if len(network.customer_ids) >= arguments.min_size]
    if arguments.customer_id:
        fitting = [network for network in fitting if arguments.customer_id in network.customer_ids]
    shown = fitting[: arguments.limit]
    return Networks(
        networks=shown,
        hubs_left_out=found.hubs,
        total=len(fitting),
        truncated=len(shown) < len(fitting) or bool(found.gaps),
        warnings=found.gaps + found.not_checked,
        coverage=(
            f"Listed: {len(shown):,} of {len(fitting):,}. Customers only. Left out: {count(len(found.hubs), 'hub')}, "
            "and groups with no finding that share only an address or an IP."
        ),
    )
