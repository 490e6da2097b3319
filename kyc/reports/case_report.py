"""The case report and the closing memo: the long and the short account of one case."""

from kyc.reports.case_file import CaseFile
from kyc.reports.document import Block, Document, Heading, Pairs, Text
from kyc.reports.phrases import gap
from kyc.reports.sections import activity, documents, history, parties
from kyc.reports.sections.findings import Findings
from kyc.reports.sections.searches import headline, leads_of, searches
from kyc.reports.wording.patterns import why

PATTERNS = (
    "structuring",
    "large cash",
    "circles, chains and layers of transfers",
    "collection and dispersal",
    "passing through",
    "a dormant account waking",
)
RULES = {"profile_deviation": "receipts above the declared turnover", "high_risk_country": "high-risk countries"}


def case_report(file: CaseFile) -> Document:
    findings = Findings(file)
    summary = [
        ("Why the case exists", history.why_opened(file)),
        ("What was found", findings.summary()),
        ("How much", findings.how_much()),
        ("Decision", history.decision(file)),
        *history.since(file),
    ]
    checks = [
        ("Screening", parties.screening(file)),
        ("Identifiers", parties.identifiers(file)),
        *documents.row(file),
        ("Risk", parties.risk(file)),
    ]
    blocks: list[Block] = [Heading("Summary"), Pairs(summary, is_summary=True), *parties.record(file)]
    blocks += [*findings.blocks(), *parties.ownership(file), Heading("Other checks"), Pairs(checks)]
    blocks += [
        *history.not_checked(file),
        *history.steps_and_notes(file),
        *activity.all_activity(file),
        *searches(file),
    ]
    return history.document(file, "Case report", blocks)


def closing_memo(file: CaseFile) -> Document:
    findings = Findings(file)
    decided = history.decision(file)
    if not file.decision:
        decided.append(Text(gap("the decision; close the case, and write this memo again"), tone="caveat"))
    summary = [("Decision", decided), ("What alerted", history.why_opened(file)), *history.since(file)]
    found = [("Findings", findings.summary(most=None))]
    if file.matters:
        reasons = [Text(reason) for reason in dict.fromkeys(map(why, file.matters))]
        found.append(("Why they were raised", reasons))
    if any(matter.is_certain or matter.kind != "listed_subject" for matter in file.matters):  # not a namesake's wages
        found.append(("How much", findings.how_much()))
    checks = [
        ("Payments", [activity.overview(file, activity.by_month(file)), *_patterns_searched(file)]),
        *found,
        ("Screening", parties.screening(file)),
        ("Identifiers", parties.identifiers(file)),
        *documents.row(file),
    ]
    if file.work.ownership:
        checks.append(("Owners", [Text(file.work.ownership.headline())]))
    if leads := leads_of(file):
        checks.append(("Leads followed", [Text(headline(item)) for item in leads]))
    blocks: list[Block] = [Pairs(summary, is_summary=True), *parties.record(file)]
    blocks += [Heading("What was checked, and found"), Pairs(checks)]
    blocks += [*history.not_checked(file), *history.steps_and_notes(file), *history.signatures()]
    return history.document(file, "Closing memo", blocks)


def _patterns_searched(file: CaseFile) -> list[Text]:
    if not file.work.patterns:
        return []
    rules = [name for kind, name in RULES.items() if kind not in history.unsearchable(file)]
    return [Text(f"The payments were searched for: {'; '.join([*PATTERNS, *rules])}.", tone="quiet")]
