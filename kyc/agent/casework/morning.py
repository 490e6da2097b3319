"""The one summary with which the morning starts."""

from collections import Counter
from dataclasses import dataclass
from textwrap import shorten

from kyc.agent.casework.briefs import Brief, Briefs, Run
from kyc.errors import NotFound
from kyc.graph.alerts import current_alerts
from kyc.graph.documents import documents_mark
from kyc.graph.state import read_state
from kyc.schemas import Table
from kyc.text import count, listing
from kyc.workspace import Workspace

NO_RUN = "The queue hasn't been worked unattended. Start with `kyc investigate --top 20`."
CHANGED = "The data or the documents have changed since. Run `kyc investigate --top N` again."
ORDER = ("escalate", "needs a person", "explained", "false positive", "failed")
LONGEST_REASON = 200  # characters, in the summary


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
    return shorten(brief.reasons[0].text, LONGEST_REASON, placeholder=" …") if brief.reasons else ""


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
