"""The typed query: whatever is a subject, some conditions and a measure."""

from kyc.domain.query.derived import ASSESSED
from kyc.domain.query.parts import Query
from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.thresholds import Thresholds
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.querying import Runner
from kyc.graph.state import read_state
from kyc.progress import Progress
from kyc.tools.core.arguments import Arguments
from kyc.tools.core.assessing import rate_everyone
from kyc.tools.core.definition import tool
from kyc.tools.core.supplies import Earlier
from kyc.tools.queries import caveats, measuring
from kyc.tools.queries.grouping import Grouping
from kyc.tools.queries.listing import Listing
from kyc.tools.queries.resolving import Resolver, load_catalogue
from kyc.tools.queries.result import Asked, Records
from kyc.tools.queue.gathering import gather
from kyc.workspace.kept import Kept

ASSESSED_CAVEAT = "The assessed risk counts only the factors that are known; `assess_risk` shows each customer's."


class QueryArguments(Query, Arguments):
    pass


@tool(
    "How much did CUST_00001 receive in March 2025?",
    "Top 5 customers by cash deposited",
    "How many PEPs are not on the watchlist?",
    "Which customers have no account?",
    "Who did CUST_00001 send money to?",
    "Number of transactions by channel",
    "What share of all transactions is cash?",
    "CUST_00001's outflows, Q1 against Q2",
)
def query_records(
    arguments: QueryArguments,
    graph: Graph,
    kept: Kept,
    earlier: Earlier,
    thresholds: Thresholds,
    policy: RiskPolicy,
    progress: Progress,
) -> Records:
    """List, count, total, rank, group or compare transactions, customers, accounts, identifiers, stakes, cases, alerts.

    A condition is {"field", "op", "value"}, or {"related", "where"}; "negated" turns it round.
    transactions: id, amount, amount_usd, currency, channel, reference, date, month, quarter, weekday, payer, payee;
    with `of`, also direction (in, out) and counterparty. Related: payer, payee, counterparty, from_account, to_account.
    customers: id, name, kind, country, birth_date, age, is_pep, on_watchlist, sanctioned, assessed_risk. Related:
    transactions, accounts, identifiers, owners, holdings, all_owners, all_holdings, employer, cases.
    accounts: id, currency, opened_on, outside. Related: holders, transactions.
    alerts: status, is_open, owner, rule, raised_on, age_days, age_band, outcome, escalated_percent (average it).
    An unknown field is refused with the list of those that this bank has.
    """
    catalogue = load_catalogue(graph, kept)
    resolver = Resolver(graph, catalogue, earlier.evidence)
    query = resolver.resolve(arguments)
    gaps = []
    if query.subject == "alerts":
        gaps = _bring_alerts_up_to_date(graph, thresholds, kept, progress)
    if any(f'"{name}"' in query.model_dump_json() for name in ASSESSED):  # wherever in the query it stands
        rated = rate_everyone(graph, policy, thresholds, kept, progress)
        catalogue.ratings = {id: (one.rating, one.score) for id, one in rated.items()}
        gaps.append(ASSESSED_CAVEAT)
    asked = Asked(query, Runner(graph, catalogue), resolver.names)
    result = _answer(asked)
    result.reading = asked.wording.query(query)
    result.warnings = caveats.of_the_values(query, catalogue) + result.warnings + gaps
    result.coverage = " ".join([result.coverage, *caveats.coverage(query, catalogue)]).strip()
    _add_those_named(result, asked, resolver.keys)
    return result


def _bring_alerts_up_to_date(graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress) -> list[str]:
    state = read_state(graph)
    if not state.format or state.unfinished:
        raise Refused(
            "Alerts are kept as records only in a graph that kyc loaded, whole. `list_alerts` shows the queue."
        )
    with graph.recording():
        queue = gather(graph, thresholds, kept, progress)
    return queue.found.gaps + queue.warnings


def _answer(asked: Asked) -> Records:
    shape = asked.query.shape
    if shape == "records":
        return Listing(asked).answer()
    if shape in ("groups", "ranking"):
        return Grouping(asked).answer()
    return {"figures": measuring.figures, "share": measuring.share, "comparison": measuring.comparison}[shape](asked)


def _add_those_named(result: Records, asked: Asked, keys: list[str]) -> None:
    """Whose records they are stays the conversation's subject, unless the answer is itself others of that kind."""
    query = asked.query
    holders = [key for key in (query.of, *(side.of for side in query.compare)) if key] or keys
    answered = {subject.label for subject in result.entities if subject.in_focus}
    subjects = {str(subject.key): subject for subject in result.entities}
    for key in keys:
        subject = subjects.setdefault(key, asked.names.subject(key, in_focus=False))
        if key in holders and subject.label not in answered:
            subject.in_focus = True
    result.entities = list(subjects.values())
