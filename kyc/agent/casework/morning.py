"""The one summary with which the morning starts, and each brief behind it, for the screen and as a page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kyc.agent.casework.briefs import Brief, Briefs, Run
from kyc.errors import NotFound
from kyc.files import write_private
from kyc.graph.alerts import current_alerts
from kyc.graph.documents import documents_mark
from kyc.graph.state import read_state
from kyc.reports import document as paper
from kyc.reports.page import as_html
from kyc.schemas import Block, Table, Tree
from kyc.text import count, listing
from kyc.workspace import Workspace

NO_RUN = "The queue hasn't been worked unattended. Start with `kyc investigate --top 20`."
CHANGED = "The data or the documents have changed since. Run `kyc investigate --top N` again."
ORDER = ("escalate", "needs a person", "explained", "false positive", "failed")
LONGEST_REASON = 150  # characters, in the summary


def standing(brief: Brief) -> str:
    return brief.proposed or ("needs a person" if brief.is_whole else "failed")


@dataclass
class Morning:
    run: Run
    briefs: list[Brief]  # of the alerts that are still open
    decided: int  # since
    is_stale: bool

    @property
    def warnings(self) -> list[str]:
        warnings = [*self.run.warnings, *([CHANGED] if self.is_stale else [])]
        if left := len(self.run.alerts) - len(self.briefs) - self.decided:
            warnings.insert(0, f"Not worked: {count(left, 'alert')}. {self.run.ending} Run the same command to go on.")
        if partial := sum(not brief.is_whole for brief in self.briefs):
            warnings.append(
                f"In {count(partial, 'brief')}, a search or the model failed. The next run makes them again."
            )
        return warnings

    def headline(self) -> str:
        counts = Counter(map(standing, self.briefs))
        proposals = listing(f"{counts[name]:,} {name}" for name in ORDER if counts[name]) or "nothing"
        began = self.run.began[:16].replace("T", " ")
        text = f"The run of {began} UTC, on {count(len(self.run.alerts), 'alert')}, proposes: {proposals}."
        if self.decided:
            text += f" No longer open: {self.decided:,}."
        return f"{text} It has decided nothing."

    def in_order(self) -> list[Brief]:
        return sorted(self.briefs, key=lambda brief: ORDER.index(standing(brief)))

    def table(self) -> Table:
        return Table(
            ("Who", "Proposed", "Chief reason"), [(one.title, _marked(one), _chief(one)) for one in self.in_order()]
        )


def _marked(brief: Brief) -> str:
    if brief.proposed == brief.by_rules:
        return standing(brief)
    return f"{standing(brief)} (the rules: {brief.by_rules or 'none'})"


def _chief(brief: Brief) -> str:
    reason = "".join(brief.proposal[1:2]).removeprefix("- ").rpartition(" [")[0] or "".join(brief.proposal[1:2])
    return reason if len(reason) <= LONGEST_REASON else f"{reason[:LONGEST_REASON].rpartition(' ')[0]} …"


def morning_of(workspace: Workspace) -> Morning:
    briefs = Briefs(workspace.folder)
    run = briefs.last_run()
    if not run:
        raise NotFound(NO_RUN)
    records = current_alerts(workspace.graph)
    settled = {record.id for record in records if record.status in ("closed", "withdrawn")} & run.alerts.keys()
    is_stale = run.data != data_mark(workspace)
    return Morning(
        run, [brief for brief in briefs.of_run(run) if brief.alert_id not in settled], len(settled), is_stale
    )


def data_mark(workspace: Workspace) -> str:
    return f"{read_state(workspace.graph).revision} {documents_mark(workspace.graph)}"


def brief_blocks(brief: Brief) -> Iterator[Block]:
    """The proposal comes last, where the eye is when the screen stops."""
    yield Tree(f"Results behind the brief on {brief.alert_id}", [_cut(line) for line in brief.results])
    for name, lines in brief.sections.items():
        if name != "Leads followed":
            yield Tree(name, lines)
    if brief.notices:
        yield "\n".join(f"! {notice}" for notice in brief.notices)
    if brief.comment:
        yield f"» The model's comment, not evidence: {brief.comment}"


def _cut(line: str) -> str:
    return line if len(line) <= 70 else f"{line[:70].rpartition(' ')[0]} …"


def write_page(workspace: Workspace, morning: Morning) -> Path:
    table = morning.table()
    blocks: list[paper.Block] = [paper.Text(morning.headline(), tone="strong"), paper.Grid(table.columns, table.rows)]
    for brief in morning.in_order():
        opening, *reasons = brief.proposal
        blocks += [paper.Heading(f"{brief.title}: {standing(brief)}"), paper.Text(opening, tone="strong")]
        blocks.append(paper.Points(paper.plain(reason.removeprefix("- ") for reason in reasons)))
        blocks += [paper.Text(notice, tone="caveat") for notice in brief.notices]
        if brief.comment:
            blocks.append(paper.Text(f"The model's comment, not evidence: {brief.comment}", tone="quiet"))
        sections = {name: lines for name, lines in brief.sections.items() if name != "Leads followed"}
        for name, lines in (sections | {f"Results, for {brief.alert_id}": brief.results}).items():
            blocks += [paper.Heading(name, 3), paper.Points(paper.plain(lines))]
    page = paper.Document("Briefs on the alert queue", morning.run.began[:10], blocks, caveats=morning.warnings)
    path = Briefs(workspace.folder).path("summary.html")
    write_private(path, as_html(page))
    return path
