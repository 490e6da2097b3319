"""Screening many names as one action: every customer, or a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kyc.data.importing.kinds import PARTY_KINDS
from kyc.data.importing.options import Options
from kyc.data.importing.sheet import Sheet
from kyc.domain.screening.counterparties import CounterpartyHit
from kyc.domain.screening.hits import Hit
from kyc.domain.screening.records import is_name
from kyc.errors import Refused
from kyc.graph.partial import watching_loads
from kyc.progress import Progress
from kyc.text import count, fold
from kyc.tools.screening.hits import Counterparties, Screener
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.kept import Kept

KINDS = PARTY_KINDS | {"vessel": "vessel"}


class Found(NamedTuple):
    id: str
    name: str
    hit: Hit
    label: str | None = None  # none for a name from a file


@dataclass(frozen=True)
class Batch:
    screened: int
    hits: list[Found]  # the strongest first
    summary: str
    coverage: str
    warnings: list[str]
    counterparty_hits: list[CounterpartyHit]
    gaps: list[str]  # those of the warnings that say that the customers are not all there


def screen_many(workspace: Workspace, actor: Actor, file: Path | None, options: Options, with_cleared: bool) -> Batch:
    asked = {"question": str(file or "every customer")}
    with workspace.perform(actor, Action("screen", Right.READ, asked)) as record:
        with watching_loads(workspace.graph) as watch:
            screener = Screener(workspace.graph)
            others = Counterparties(hits=[], names=0, nameless=0)
            if file:
                found, screened = _file(screener, file, options, workspace.progress)
            else:
                kept = Kept(workspace.graph, workspace.folder)
                found, screened = _customers(screener, kept, workspace.progress)
                others = screener.every_counterparty(kept, workspace.progress)
                if not (screened or others.names or others.hits):
                    raise Refused(
                        "Not screened: the graph has no named customer. Import customers, or name a file of names."
                    )
        shown = [one for one in found if with_cleared or one.hit.status != "cleared"]
        shown.sort(key=lambda one: (-one.hit.score, one.id))
        cleared = len(found) - len(shown)
        summary = f"{count(screened, 'name')} screened: {count(len(shown), 'hit')}, and {cleared:,} cleared."
        on_payments = [one for one in others.hits if with_cleared or one.hit.status != "cleared"]
        if others.names or on_payments:
            summary += f" On payments, {count(others.names, 'name')}: {count(len(on_payments), 'hit')}."
        warnings = screener.warnings + watch.gaps
        record.update(answer=f"{summary} {screener.coverage}", warnings=warnings)
    return Batch(screened, shown, summary, screener.coverage, warnings, on_payments, watch.gaps)


def _customers(screener: Screener, kept: Kept, progress: Progress) -> tuple[list[Found], int]:
    hits, screened = screener.everyone(kept, progress)
    return [Found(one.customer.id, one.customer.name or "", one.hit, one.label) for one in hits], screened


def _file(screener: Screener, path: Path, options: Options, progress: Progress) -> tuple[list[Found], int]:
    rows = list(Sheet(path, "names", options).rows())
    for row in rows:
        if row.problem or not is_name(row.record["name"], row.record.get("id")):
            problem = row.problem or "the name has no letters, or is only an id"
            raise Refused(f"{path.name}, line {row.line}: {problem}. Nothing was screened.")
    found = []
    with progress.task(f"Screening {path.name}", len(rows)) as advance:
        for line, _, record, *_ in rows:
            kind = KINDS.get(fold(record.get("kind", "")))
            for hit in screener.screen(record["name"], kind, record.get("birth_date"), record.get("country")):
                found.append(Found(record.get("id", f"line {line}"), record["name"], hit))
            advance(1)
    return found, len(rows)
