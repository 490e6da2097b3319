"""Gathering what the rating rests on, for one customer or for all."""

from collections import defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

from kyc.data.documents.links import bring_links_up_to_date
from kyc.domain.detection.findings import PRECEDENCE, Finding, Kind
from kyc.domain.detection.weighing import Findings
from kyc.domain.risk.factors import Assessor, Conduct, Factor, Media, Particulars
from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.risk.rating import Rated, rate
from kyc.domain.screening.hits import CustomerHit
from kyc.domain.thresholds import Thresholds
from kyc.domain.triage.grounds import LiveHit
from kyc.domain.triage.order import latest_outcomes
from kyc.graph.connection import Graph
from kyc.graph.decisions import decisions
from kyc.graph.documents import latest_media_searches, mentions_of
from kyc.graph.entities import owners_of
from kyc.graph.lists import loaded_lists
from kyc.graph.particulars import customer_pages, particulars_of
from kyc.graph.records import country_levels
from kyc.progress import Progress
from kyc.tools.core.whole_sweep import sweep_graph
from kyc.tools.documents.dossier import with_accounts
from kyc.tools.queue.gathering import live_hits
from kyc.tools.screening.hits import Screener
from kyc.workspace.kept import Kept


class _Everyone(BaseModel):
    customers: list[Particulars]


def factors_of(
    graph: Graph,
    policy: RiskPolicy,
    customers: list[Particulars],
    found: Findings,
    hits: list[CustomerHit] | None,
    progress: Progress,
) -> Iterable[list[Factor]]:
    """For each customer in turn. `hits` is None if nobody was screened."""
    assessor = Assessor(policy, country_levels(graph))
    outcomes = latest_outcomes(decisions(graph, [customers[0].party.id] if len(customers) == 1 else None))
    kinds: dict[str, set[Kind]] = defaultdict(set)
    for finding in found.findings:
        for id in finding.principal_customers if not _may_be_a_refund(finding) else ():
            kinds[id].add(finding.kind)
    live: dict[str, list[LiveHit]] = defaultdict(list)
    for hit in live_hits(hits or []):
        live[str(hit.subject)].append(hit)
    media = _media(graph, progress, customers)
    unchecked = set(PRECEDENCE) if found.gaps else set()
    for known in customers:
        id = known.party.id
        key = f"Customer:{id}"
        own_hits = None if hits is None else live[key]
        yield assessor.factors(known, Conduct(own_hits, kinds[id], unchecked, outcomes.get(key), media[key]))


def _media(graph: Graph, progress: Progress, customers: list[Particulars]) -> dict[str, Media]:
    media: dict[str, Media] = defaultdict(Media)
    if not bring_links_up_to_date(graph, progress).document_nodes:
        return media
    keys = with_accounts(graph, customers[0].party.subject()) if len(customers) == 1 else None
    mentions = mentions_of(graph, keys)
    holders = owners_of(graph, {mention.entity.id for mention in mentions if mention.entity.label == "Account"})
    for mention in mentions:
        media[str(mention.entity.key)].mentions.append(mention)
        for holder in holders.get(mention.entity.id, []) if mention.entity.label == "Account" else ():
            media[f"Customer:{holder.id}"].mentions.append(mention)
    for key, search in latest_media_searches(graph, keys).items():
        media[key].searched_on = search.time[:10] if search.status == "complete" else None
    return media


def _may_be_a_refund(finding: Finding) -> bool:
    return finding.kind == "ring" and len(finding.transaction_ids) == 2


def rate_everyone(
    graph: Graph, policy: RiskPolicy, thresholds: Thresholds, kept: Kept, progress: Progress
) -> dict[str, Rated]:
    def read() -> _Everyone:
        everyone = _Everyone(customers=[])
        pages = customer_pages(graph)
        with progress.task("Reading the customers' files", len(pages)) as advance:
            for ids in pages:
                everyone.customers += particulars_of(graph, ids)
                advance(1)
        return everyone

    with graph.recording():  # it is no part of a query's evidence
        customers = kept.get("particulars", _Everyone, read).customers
        hits = None
        if loaded_lists(graph):
            screener = Screener(graph)
            hits = [*screener.everyone(kept, progress)[0], *screener.every_counterparty_hit(kept, progress)]
        found = sweep_graph(graph, thresholds, kept, progress)
        factors = factors_of(graph, policy, customers, found, hits, progress)
        return {known.party.id: rate(own, policy) for known, own in zip(customers, factors, strict=True)}
