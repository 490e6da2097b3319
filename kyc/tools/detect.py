"""The patterns, for one entity or the whole graph."""

from collections import Counter
from itertools import chain
from typing import Annotated, Any

from pydantic import Field

from kyc.domain.detection.findings import INNOCENT, INNOCENT_WITHDRAWALS, PRECEDENCE, Finding, Kind
from kyc.domain.detection.identity import Hub
from kyc.domain.detection.sweep import sweep_entity
from kyc.domain.detection.weighing import Findings
from kyc.domain.money import NO_CURRENCY, Money, by_currency
from kyc.domain.parties import Party
from kyc.domain.payments import Payment
from kyc.domain.thresholds import Thresholds
from kyc.graph.connection import Graph
from kyc.graph.entities import entity
from kyc.graph.ledger import Ledger
from kyc.graph.records import GraphRecords
from kyc.progress import Progress
from kyc.schemas import Block, Result, Subject, Table, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import MAX_LIMIT, Cue, Id, Limit, Many, Refers
from kyc.tools.core.definition import tool
from kyc.tools.core.period import InPeriod
from kyc.tools.core.whole_sweep import sweep_graph
from kyc.workspace.kept import Kept

LISTED_PAYMENTS = 100  # of one finding; its ids and totals are always whole
DRAWN_PAYMENTS = 12

_MANY = r"\b(?:many|lots of|loads of|multiple) (?:different |new |unrelated )?"
Refresh = Annotated[
    bool,
    Cue(r"\brefresh\w*|\brebuild|\brecompute|\bfrom scratch|\bfresh\b|(?:\bdon't )?\w+ (?:the )?cached?\b", True),
    Field(description="Sweep again, after the graph was edited from outside"),
]
Kinds = Annotated[
    Many[Kind],
    Cue(r"\bgather[\w ]{0,6}[ _/-]?scatter\w*|\b(?:pool|collect)\w*.*\b(?:redistribut|dispers)\w+", "gather_scatter"),
    Cue(
        r"\bscatter[\w ]{0,6}[ _/-]?gather\w*|\bsplit.*\b(?:intermediar|go-between|middlem|recombin|re-?converg)\w+",
        "scatter_gather",
    ),
    Cue(rf"\bfan(?:ning)?[ _-]?ins?\b|\bfunnel\w*|\bmany[ -]to[ -]one|{_MANY}(?:senders|sources|payers)", "fan_in"),
    Cue(
        r"\b(?:many|lots of|loads of) (?:\w+ ){1,3}(?:are )?(?:send|pay)\w* (?:\w+ )?(?:in)?to "
        r"(?:(?:the )?one|the same|a single)",
        "fan_in",
    ),
    Cue(
        rf"\bfan(?:ning)?[ _-]?outs?\b|\bone[ -]to[ -]many|\bspray\w*"
        rf"|{_MANY}(?:receivers|recipients|beneficiaries|payees)",
        "fan_out",
    ),
    Cue(r"\bstructur(?:ing|ed)|\bsmurf\w*|\b(?:splitting|breaking up) (?:\w+ )?(?:cash|deposits)", "structuring"),
    Cue(
        r"\b(?:just |sub-)?(?:under|below|(?:dodg|avoid|evad|duck|skirt)\w*) (?:the )?(?:\w+ ){0,2}"
        r"(?:threshold|limit|line|ctr|reporting)\b"
        r"|\bjust (?:under|below) \$?(?:10,?000|10k)",
        "structuring",
    ),
    Cue(
        r"\bpass(?:ed|ing|es)?[ _-]?(?:straight )?thr\w+|\bflow[ -]through|\brapid (?:movement|in)|\bconduit\w*",
        "pass_through",
    ),
    Cue(r"\bin and (?:\w+ ){0,3}out\b|\bstraight (?:back )?out\b", "pass_through"),
    Cue(
        r"\b(?:after \w+ )?dorman\w+(?:[ _]reactivation)?|\breactivat\w+|\binactive|\bw[oa]k(?:e|ing)\w*|\bsleep\w+"
        r"|\bback to life",
        "dormant_reactivation",
    ),
    Cue(r"\bjust (?:under|below|shy of) \$?(?:10k|10,?000)\b(?: usd| dollars)?", "structuring"),
    Cue(r"\b(?:shared|synthetic|fake)[ _-](?:identit\w+|ids?\b)", "shared_identity"),
    Cue(r"\brings?\b", "ring"),
    Cue(r"\bbipartite|\bmany[ -]to[ -]many", "bipartite"),
    Cue(r"\bstack(?:s|ed)?\b", "stack"),
    Cue(r"\b(?:layering|payment|transfer) chains?\b|\bchain (?:pattern|finding|alert)s?", "chain"),
    Cue(r"\blarge_cash|\b(?:daily|same[ -]day) cash(?: totals?)?|\bctrs? (?:candidates?|alerts?)", "large_cash"),
    Cue(
        r"\bprofile[ _]deviations?|\b(?:far from|out of line with|inconsistent with) (?:\w+ ){0,2}profiles?",
        "profile_deviation",
    ),
    Cue(r"\bhigh_risk_country|\bhigh[ -]risk[ -]country (?:alert|finding|rule|pattern)s?", "high_risk_country"),
    Field(description="All if left out"),
]


class PatternArguments(InPeriod):
    kinds: Kinds = []
    entity_id: Annotated[Id | None, Refers("Customer", "Account")] = Field(
        None, description="The whole graph if left out"
    )
    limit: Annotated[
        Limit, Cue(r"\b(?:all|every)\b(?! (?:9|the)? ?(?:typolog|pattern|detector|check|pay|send|right))", MAX_LIMIT)
    ] = 100
    refresh: Refresh = False


class Report(Finding):
    """A finding with all that an analyst needs to weigh it."""

    customers: list[Party]
    transactions: list[Payment]
    totals: list[Money]  # of all its payments, so money that is passed along is in them more than once
    first_day: str | None
    last_day: str | None
    thresholds: dict[str, Any]
    innocent_explanation: str
    # The queue's own bookkeeping. `totals` and the days are the exact forms.
    occurrence: str | None = Field(None, exclude=True)
    value: float = Field(0, exclude=True)
    value_currency: str | None = Field(None, exclude=True)
    first_time: int | None = Field(None, exclude=True)
    last_time: int | None = Field(None, exclude=True)

    @property
    def who(self) -> str:
        return listing((c.title for c in self.customers if c.id in self.principal_customers), 5)

    def is_conduct_of(self, subject: Subject) -> bool:
        return subject.id in (self.principal_customers if subject.label == "Customer" else self.principal_accounts)

    @property
    def lacks_rate(self) -> bool:
        """Whether a rate would let its amounts be compared. None helps a payment with no currency."""
        currencies = {total.currency for total in self.totals}
        return not self.amounts_compared and NO_CURRENCY not in currencies

    def sentence(self) -> str:
        text = f"{self.kind.replace('_', ' ').capitalize()}, strength {self.strength}: {self.description}"
        if self.first_day:
            text += f" (payments from {self.first_day} to {self.last_day})"
        if self.who:
            text += f", by {self.who}"
        return f"{text}."

    def further_sentences(self) -> list[str]:
        """Why it has its strength, what to rule out, and its payments."""
        name = f"the {self.kind.replace('_', ' ')} finding {self.id}"
        if self.who:
            name += f" on {self.who}"
        thresholds = ", ".join(f"{key} {value:,g}" for key, value in self.thresholds.items())
        sentences = [
            f"The strength of {name} is {self.strength}: {listing(self.reasons)}.",
            f"An innocent explanation to rule out for {name}: {self.innocent_explanation}",
            f"The thresholds of {name} are {thresholds}.",
        ]
        if self.totals and len(self.transactions) == len(self.transaction_ids):
            payments = count(len(self.transactions), "payment")
            sentences.append(f"The {payments} of {name} total {listing(map(str, self.totals))}, each counted.")
        if self.identifier_ids:
            sentences.append(f"The identifiers of {name} are {listing(self.identifier_ids)}.")
        if not self.amounts_compared:
            sentences.append(f"The amounts of {name} were not compared, for want of a rate or a currency.")
        return sentences + [f"In {self.id}: {payment.sentence()}" for payment in self.transactions]

    def blocks(self) -> list[Block]:
        thresholds = ", ".join(f"{name} {value:,g}" for name, value in self.thresholds.items())
        lines = [
            self.who,
            f"Strength {self.strength}: {listing(self.reasons)}",
            f"Rule out: {self.innocent_explanation}",
            f"Thresholds: {thresholds}",
        ]
        if self.lacks_rate:
            lines.append("Amounts were not compared: there is no exchange rate.")
        elif not self.amounts_compared:
            lines.append("Amounts were taken at face value: the currency is not recorded.")
        lines.append(listing(self.identifier_ids))
        blocks: list[Block] = [
            Tree(f"{self.kind}: {self.description} ({self.id})", [line for line in lines if line]),
            Payment.table(self.transactions[:DRAWN_PAYMENTS]),
        ]
        unseen = len(self.transaction_ids) - DRAWN_PAYMENTS
        if unseen > 0:
            blocks.append(f"…and {count(unseen, 'more transaction')}.")
        return blocks


class Patterns(Result):
    entity: Subject | None
    findings: list[Report]
    period: str = ""
    counts: dict[str, int]
    hubs: list[Hub]
    not_checked: list[str] = []  # for want of data; each is among the warnings too

    def headline(self) -> str:
        scope = f"for {self.entity.title}" if self.entity else "in the whole graph"
        scope += self.period
        if not self.counts and self.not_checked:
            return " ".join([f"Not everything could be checked {scope}; the rest shows no pattern.", *self.not_checked])
        if not self.counts:
            return f"The patterns searched for were not found {scope}."
        kinds = listing(f"{number:,} {kind}" for kind, number in self.counts.items())
        text = f"Found {count(self.total or 0, 'finding')} {scope}: {kinds}."
        principals = {c.id: c.title for r in self.findings for c in r.customers if c.id in r.principal_customers}
        if principals:
            text += f" The conduct is that of {listing(principals.values(), 10)}."
        return text

    def details(self) -> list[str]:
        sentences = [report.sentence() for report in self.findings]
        for report in self.findings:
            sentences += report.further_sentences()
        for hub in self.hubs:
            sentences.append(f"The {hub.kind} {hub.id} has {hub.customers:,} customers, too many to be a link.")
        return sentences

    def view(self) -> list[Block]:
        blocks: list[Block] = []
        for report in self.findings:
            blocks += report.blocks()
        hubs = [(hub.id, hub.kind, hub.customers) for hub in self.hubs]
        return [*blocks, Table(("Too widely shared to be a link", "Kind", "Customers"), hubs)]

    def subjects(self) -> list[Subject]:
        found = [self.entity] if self.entity else []
        is_whole_graph = self.entity is None
        for report in self.findings[:100]:
            for customer in report.customers:
                found.append(customer.subject(in_focus=is_whole_graph and customer.id in report.principal_customers))
            found += [Subject(id=id, label="Account", in_focus=is_whole_graph) for id in report.principal_accounts]
            found += [Subject(id=payment.id, label="Transaction") for payment in report.transactions[:DRAWN_PAYMENTS]]
        return found


@tool(
    "Detect suspicious patterns",
    "Is there any structuring?",
    "Any red flags for CUST_00001?",
    "Look for smurfing: cash deposits just under the reporting threshold",
    "Find fan-in and fan-out",
    "Which accounts are pass-through or mule accounts?",
    "Show dormant accounts that suddenly became active",
    "Does ACCT_00001 show any money laundering typologies?",
    "Scan the whole bank for scatter-gather or gather-scatter layering",
    "Is there something suspicious about this customer?",
    "Is anything unusual in her behaviour?",
    "Check for synthetic or shared identities",
    "Who receives money from many different senders?",
)
def detect_patterns(
    arguments: PatternArguments, graph: Graph, thresholds: Thresholds, kept: Kept, progress: Progress
) -> Patterns:
    """Look for laundering patterns, such as structuring, fan-in or pass-through, for one entity or the whole graph."""
    subject = None
    if arguments.entity_id:
        subject = entity(graph, arguments.entity_id, ("Customer", "Account"))
        found = sweep_entity(GraphRecords(graph), thresholds, subject.key)
    else:
        found = sweep_graph(graph, thresholds, kept, progress, arguments.refresh)
    kinds = arguments.kinds or list(PRECEDENCE)
    findings = [finding for finding in found.findings if finding.kind in kinds]
    findings = _in_period(graph, findings, arguments)
    reports = _reports(graph, thresholds, findings[: arguments.limit], found.customers)
    not_checked = found.gaps + found.not_checked(kinds)

    searched = listing(kinds) if arguments.kinds else "every pattern"
    searched += arguments.period
    coverage = f"Listed: {len(reports):,} of {len(findings):,}. Searched for {searched}, leaving out normal business."
    if "dormant_reactivation" in kinds:
        coverage = " ".join([coverage, *found.notes])
    return Patterns(
        entity=subject,
        period=arguments.period,
        findings=reports,
        counts=dict(Counter(finding.kind for finding in findings).most_common()),
        hubs=found.hubs[:20] if "shared_identity" in kinds else [],
        not_checked=not_checked,
        total=len(findings),
        truncated=len(reports) < len(findings) or bool(found.gaps),
        warnings=not_checked + _remarks(found, kinds, reports),
        coverage=coverage,
    )


def _in_period(graph: Graph, findings: list[Finding], arguments: PatternArguments) -> list[Finding]:
    if not arguments.period:
        return findings
    payments = Ledger(graph).payments(chain.from_iterable(finding.transaction_ids for finding in findings))
    within = {id for id, payment in payments.items() if arguments.holds(payment.day)}
    return [finding for finding in findings if within.intersection(finding.transaction_ids)]


def _remarks(found: Findings, kinds: list[Kind], reports: list[Report]) -> list[str]:
    remarks = []
    others = (finding for finding in found.findings if finding.kind not in kinds)
    within = Counter(finding.kind for finding in others if set(finding.also_fits) & set(kinds))
    if within:
        larger = listing(f"{number:,} {kind}" for kind, number in within.items())
        remarks.append(f"That shape also occurs as part of larger findings, and is listed only there: {larger}.")
    if any(report.lacks_rate for report in reports):
        remarks.append("Amounts were not compared where the graph has no exchange rate. `kyc import rates` adds them.")
    return remarks


def _innocent(finding: Finding, payments: list[Payment]) -> str:
    is_withdrawn = all(payment.from_account in finding.principal_accounts for payment in payments)
    return INNOCENT_WITHDRAWALS if finding.kind == "structuring" and is_withdrawn else INNOCENT[finding.kind]


def _reports(
    graph: Graph, thresholds: Thresholds, findings: list[Finding], customers: dict[str, Party]
) -> list[Report]:
    payments = Ledger(graph).payments(chain.from_iterable(finding.transaction_ids for finding in findings))
    reports = []
    for finding in findings:
        own = [payments[id] for id in finding.transaction_ids if id in payments]
        reports.append(
            Report(
                **dict(finding),
                customers=[customers[id] for id in finding.customer_ids[:LISTED_PAYMENTS]],
                transactions=own[:LISTED_PAYMENTS],
                totals=by_currency((payment.amount, payment.currency) for payment in own),
                first_day=own[0].day if own else None,
                last_day=own[-1].day if own else None,
                thresholds=thresholds.rule_of(finding.kind).model_dump(),
                innocent_explanation=_innocent(finding, own),
            )
        )
    return reports
