"""The case itself: why it exists, who decided what, what has changed, and what was not checked."""

from collections.abc import Iterator

from kyc.reports.case_file import CaseFile
from kyc.reports.document import Block, Document, Grid, Heading, Points, Text, plain, with_appendix
from kyc.reports.matters import TITLES, MatterKind
from kyc.reports.phrases import gap, stopped
from kyc.reports.wording.sanctions import open_match
from kyc.text import capitalised, quoted
from kyc.tools.work_up import NO_MEDIA, NOTHING_ELSE


def document(file: CaseFile, kind: str, blocks: list[Block]) -> Document:
    moment = f"{file.facts.taken_at[:16].replace('T', ' ')} UTC"
    state = f"It shows the records as they are now, {moment}."
    if file.is_as_decided:
        state = f"It shows the records as they stood at the decision, {moment}."
    byline = f"{file.case.id}, {file.case.standing}. Drafted for {file.author} on {file.today}. {state}"
    return Document(f"{kind}: {file.case.about}", file.case.id, with_appendix(blocks), byline, file.gaps)


def why_opened(file: CaseFile) -> list[Text]:
    first = file.case.steps[0]
    texts = [Text(f"Opened on {first.time[:10]} by {first.by}: {stopped(quoted(first.reason))}")]
    alert = file.facts.alert
    if alert:
        rule = next((title for kind, title in TITLES.items() if kind == alert.rule), alert.rule.replace("_", " "))
        texts.append(Text(f"The alert {alert.id} was raised on {alert.raised_on}, chiefly for: {rule.lower()}."))
    return texts


def decision(file: CaseFile) -> list[Text]:
    last = file.case.steps[-1]
    reason = stopped(quoted(last.reason))
    if file.decision:
        return [Text(f"Closed as {last.outcome} on {last.time[:10]} by {last.by}: {reason}", tone="strong")]
    if last.status == "pending review":
        proposal = f", proposing {last.outcome}" if last.outcome else ""
        return [Text(f"None yet. {last.by} sent it for review on {last.time[:10]}{proposal}: {reason}")]
    return [Text("None yet: the case is open.")]


def since(file: CaseFile) -> list[tuple[str, list[Text]]]:
    if not file.decision:
        return []
    texts = [Text(change, tone="caveat") for change in file.changes]
    if not file.is_as_decided:
        texts.insert(0, Text("The records at the decision were not kept, so this shows today's.", tone="caveat"))
    return [("Changed since", texts or [Text("Nothing.")])]


def steps_and_notes(file: CaseFile) -> Iterator[Block]:
    yield Heading("Decisions and notes")
    rows = []
    for step in file.case.steps:
        standing = f"{step.status} as {step.outcome}" if step.outcome else step.status
        rows.append([step.time[:10], capitalised(standing), step.by, step.reason])
    yield Grid(["Date", "Step", "By", "Reason"], rows)
    for note in file.notes:
        yield Text(f"Note {note.byline}", tone="quiet")
        yield Text(note.content)


def unsearchable(file: CaseFile) -> dict[MatterKind, str]:
    """The rules that had nothing to go by, and why."""
    reasons: dict[MatterKind, str] = {}
    if not file.on_file("expected_monthly_turnover"):
        reasons["profile_deviation"] = "no turnover is declared"
    if not file.facts.has_country_list:
        reasons["high_risk_country"] = "no country list is loaded"
    found = {matter.kind for matter in file.matters}
    return {kind: reason for kind, reason in reasons.items() if kind not in found}


def _left_open(file: CaseFile) -> Iterator[str]:
    for matter in file.matters:
        if file.decision and matter.hits and not matter.is_certain:
            yield f"The match of {open_match(matter, file)} is unreviewed. Closing the case did not clear it."


def not_checked(file: CaseFile) -> Iterator[Block]:
    yield Heading("What was not checked, and other cautions")
    work = file.work
    unchecked = [line for line in work.not_checked if line not in (NO_MEDIA, NOTHING_ELSE)]
    lines = [*_left_open(file), *unchecked, *work.warnings]
    lines += [f"{TITLES[kind]}: not checked, since {reason}." for kind, reason in unsearchable(file).items()]
    rest = "Anything else" if NOTHING_ELSE in work.not_checked else "Adverse media, and anything else"
    lines.append(f"{rest} outside the institution's records.")
    if work.patterns and work.patterns.truncated:
        lines.append(f"The search for patterns was partial. {work.patterns.coverage}")
    for item in file.leads:
        if item["status"] != "ok":
            lines.append(f"A search gave no result: {item['headline']}")
    yield Points(plain(dict.fromkeys(line for line in lines if line not in file.gaps)))


def signatures() -> Iterator[Block]:
    yield Heading("Sign-off")
    yield Text(f"Prepared by: {gap('name and date')}")
    yield Text(f"Reviewed by: {gap('name and date')}")
