"""`kyc screen`: every customer or a file of names against the lists, and analysts' verdicts on the hits."""

import csv
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from kyc.agent.audit import audited
from kyc.cli.data import reading_options
from kyc.cli.render import Display
from kyc.cli.terminal import console, print_json, printable
from kyc.data.importing.kinds import PARTY_KINDS
from kyc.data.importing.sheet import Sheet
from kyc.errors import Refused, UsageError
from kyc.schemas import Table
from kyc.text import count, fold, for_spreadsheet
from kyc.tools.core.context import Context
from kyc.tools.core.entities import resolve_ids
from kyc.tools.screening.hits import Hit, Screener, Verdict, is_name, record_review

Found = list[tuple[str, str, Hit]]  # who, their name, the hit
CSV_FIELDS = ["id", "name", "score", "matched_name", "weak_alias", "list_name", "list_date", "programmes"]
CSV_FIELDS += ["speaks_for", "speaks_against", "status"]


def review(context: Context, verdict: Verdict, customer: str, entry_id: str, reason: str) -> str:
    with audited(context, "review") as entry:
        customer_id = resolve_ids(context.graph, [customer], ("Customer", "Company", "Owner"))[0]
        found = record_review(context, customer_id, entry_id, verdict, reason)
        entry.update(verdict=f"{verdict} {customer_id} on {found.hit.id}", reason=reason)
    return f"{verdict.title()}: {found.customer.title} is {'not ' * (verdict == 'cleared')}{found.hit.sentence()}."


def screen(context: Context, options: Namespace) -> int:
    if pair := options.confirm or options.clear:
        if not options.reason:
            raise UsageError("A verdict needs --reason.")
        print(
            printable(review(context, "confirmed" if options.confirm else "cleared", pair[0], pair[1], options.reason))
        )
        return 0
    with audited(context, "screen") as entry:
        screener = Screener(context.graph)
        found, screened = _file(context, screener, options) if options.file else _customers(context, screener)
        shown = sorted((f for f in found if options.all or f[2].status != "cleared"), key=lambda f: (-f[2].score, f[0]))
        summary = (
            f"{count(screened, 'name')} screened: {count(len(shown), 'hit')}, and {len(found) - len(shown):,} cleared."
        )
        entry.update(question=options.file or "every customer", answer=f"{summary} {screener.coverage}")
    if options.format == "json":
        hits = [{"subject_id": id, "subject_name": name, **hit.model_dump()} for id, name, hit in shown]
        print_json(
            {"screened": screened, "coverage": screener.coverage, "warnings": screener.warnings, "hits": hits}, 2
        )
    elif options.format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(["subject_id", "subject_name", *CSV_FIELDS])
        writer.writerows(
            [_cell(v) for v in (id, name, *(getattr(hit, f) for f in CSV_FIELDS))] for id, name, hit in shown
        )
    else:
        rows = [
            (f"{name} ({id})", f"{hit.matched_name} ({hit.id})", f"{hit.score:.2f}", _remarks(hit))
            for id, name, hit in shown
        ]
        Display(console()).blocks([Table(("Screened", "Listed as", "Score", "Remarks"), rows)])
    for line in (summary, screener.coverage, *screener.warnings):
        context.progress.say(line)
    return 0


def _cell(value: Any) -> str:
    return for_spreadsheet(printable("; ".join(value) if isinstance(value, list) else str(value)))


def _remarks(hit: Hit) -> str:
    return "; ".join([hit.status, *hit.speaks_for, *hit.speaks_against])


def _customers(context: Context, screener: Screener) -> tuple[Found, int]:
    hits, screened = screener.everyone(context)
    if not screened:
        raise Refused("Not screened: the graph has no named customer. Import customers, or name a file of names.")
    return [(entry.customer.id, entry.customer.name or "", entry.hit) for entry in hits], screened


def _file(context: Context, screener: Screener, options: Namespace) -> tuple[Found, int]:
    path = Path(options.file)
    rows, found = list(Sheet(path, "names", reading_options(context, options, "names")).rows()), []
    if bad := next((row for row in rows if row.problem or not is_name(row.record["name"])), None):
        raise Refused(
            f"{path.name}, line {bad.line}: {bad.problem or 'the name has no letters'}. Nothing was screened."
        )
    with context.progress.task(f"Screening {path.name}", len(rows)) as advance:
        for line, _, record, _ in rows:
            kind = (PARTY_KINDS | {"vessel": "vessel"}).get(fold(record.get("kind", "")))
            hits = screener.screen(record["name"], kind, record.get("birth_date"), record.get("country"))
            found += [(record.get("id", f"line {line}"), record["name"], hit) for hit in hits]
            advance(1)
    return found, len(rows)
