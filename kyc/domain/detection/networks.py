"""Communities of customers who share identifiers or take part in the same suspicious flows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from pydantic import BaseModel

from kyc.domain.detection.findings import Finding, stable_id
from kyc.domain.detection.records import Sharing
from kyc.domain.detection.weighing import Findings
from kyc.domain.parties import Party
from kyc.text import count, listing

WEAK = ("address", "ip")
WEAK_WEIGHT = 0.5  # against 1 for any other tie

Tie = tuple[str, str]  # two customers' ids, in order


class Network(BaseModel):
    id: str
    summary: str
    score: int  # the strengths of its findings, added
    customer_ids: list[str]  # the best connected first
    customers: list[Party]
    finding_ids: list[str]
    identifier_ids: list[str]


class Communities(BaseModel):
    networks: list[Network]  # the highest score first
    hubs: list[str]
    gaps: list[str]
    not_checked: list[str]


def communities(found: Findings, shared: list[Sharing], crowd: int) -> Communities:
    customers = dict(found.customers)
    for sharing in shared:
        customers.update((user.id, user) for user in sharing.users)
    patterns = [finding for finding in found.findings if not finding.is_of_a_rule]
    groups, hubs = _split(_ties(patterns, shared, crowd), crowd)

    group_of: dict[str, int] = {}
    for number, group in enumerate(groups):
        group_of.update(dict.fromkeys(group, number))
    findings: dict[int, list[Finding]] = defaultdict(list)
    for finding in patterns:
        for number in _groups_with_several(finding.customer_ids, group_of):
            findings[number].append(finding)
    identifiers: dict[int, list[Sharing]] = defaultdict(list)
    for sharing in shared:
        for number in _groups_with_several(sharing.user_ids, group_of):
            identifiers[number].append(sharing)

    networks = []
    for number, group in enumerate(groups):
        if findings[number] or any(sharing.kind not in WEAK for sharing in identifiers[number]):
            networks.append(_network([customers[id] for id in group], findings[number], identifiers[number]))
    networks.sort(key=lambda network: (-network.score, -len(network.customers), network.id))
    return Communities(
        networks=networks,
        hubs=[hub.id for hub in found.hubs] + hubs,
        gaps=found.gaps,
        not_checked=found.not_checked(),
    )


def _ties(findings: list[Finding], shared: list[Sharing], crowd: int) -> dict[Tie, float]:
    """The more customers share an identifier or lead a flow, the less it ties any two."""
    weights: dict[Tie, float] = defaultdict(float)
    for sharing in shared:
        weight = WEAK_WEIGHT if sharing.kind in WEAK else 1
        for tie in combinations(sharing.user_ids, 2):
            weights[tie] += weight / (sharing.size - 1)
    for finding in findings:
        if not finding.transaction_ids:
            continue
        principals = finding.principal_customers[:crowd] or finding.customer_ids[:1]
        ties: set[Tie] = set()
        for principal in principals:
            others = (id for id in finding.customer_ids if id != principal)
            ties.update((min(principal, other), max(principal, other)) for other in others)
        for tie in ties:
            weights[tie] += 1 / len(principals)
    return weights


def _split(weights: dict[Tie, float], crowd: int) -> tuple[list[list[str]], list[str]]:
    """The groups, each with its best connected member first, and the customers who were left out as hubs."""
    import networkx

    ties = networkx.Graph()
    ties.add_weighted_edges_from((a, b, weight) for (a, b), weight in sorted(weights.items()))
    # One party with ties to very many would pull them all into one community.
    hubs = sorted(id for id, degree in ties.degree if degree > 2 * crowd)
    ties.remove_nodes_from(hubs)
    if not ties.number_of_edges():
        return [], hubs
    groups = networkx.community.louvain_communities(ties, seed=1)
    return [sorted(group, key=lambda id: (-ties.degree(id), id)) for group in groups], hubs


def _groups_with_several(customer_ids: list[str], group_of: dict[str, int]) -> list[int]:
    members = Counter(group_of[id] for id in customer_ids if id in group_of)
    return [number for number, size in members.items() if size > 1]


def _network(members: list[Party], findings: list[Finding], identifiers: list[Sharing]) -> Network:
    sentences = [f"{count(len(members), 'customer')} around {members[0].title}."]
    if findings:
        sentences.append(f"Findings: {_tally(finding.kind for finding in findings)}.")
    if identifiers:
        sentences.append(f"Shared: {_tally(sharing.kind for sharing in identifiers)}.")
    flagged = [member.title for member in members if member.flags]
    if flagged:
        sentences.append(f"Flagged: {listing(flagged, 5)}.")
    return Network(
        id=stable_id("NET", *sorted(member.id for member in members)),
        summary=" ".join(sentences),
        score=sum(finding.strength for finding in findings),
        customer_ids=[member.id for member in members],
        customers=members,
        finding_ids=[finding.id for finding in findings],
        identifier_ids=[sharing.id for sharing in identifiers],
    )


def _tally(kinds: Iterable[str]) -> str:
    return listing((f"{number} {kind}" for kind, number in Counter(kinds).most_common()), 5)
