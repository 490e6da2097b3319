"""The searches that were made while the case was open, each with the rows that it found."""

from collections.abc import Iterator
from dataclasses import replace

from kyc import schemas
from kyc.domain.money import by_currency, money
from kyc.domain.tracing.trails import every_hop
from kyc.reports.case_file import CaseFile
from kyc.reports.document import Block, Exhibit, Figure, Grid, Heading, Points, Text, plain
from kyc.reports.leads import asked_about
from kyc.reports.matters import TITLES
from kyc.reports.pictures.flows import draw_trace
from kyc.text import count, listing
from kyc.tools.casework.assessment import NOTES, Item
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.statements import result_of
from kyc.tools.detect import Patterns
from kyc.tools.trace import Trace

MAX_ROWS = 40
TRACE_LEGEND = "The amounts are the traced parts of payments. The subject is dark blue, and flagged parties are amber."


def leads_of(file: CaseFile) -> list[Item]:
    """Each search that gave a result, once."""
    done = (item for item in file.leads if item["status"] == "ok" and not _is_shown_elsewhere(item, file))
    return list({(item["name"], item["headline"]): item for item in done}.values())


def _is_shown_elsewhere(item: Item, file: CaseFile) -> bool:
    """The subject's work-up is the body of the report, and notes are shown as they stand now."""
    if item["name"] == "work_up":
        return file.case.subject.key in asked_about(item)
    # Documents have a section of their own, which leaves out what may be a namesake's. A proposal is no finding.
    return item["name"] in ("recall_memories", "get_case", "search_documents", "weigh_alert", *NOTES)


def headline(item: Item) -> str:
    """In the report's own names for the patterns."""
    result = result_of(Evidence.model_validate(item)) if item["name"] == "detect_patterns" else None
    if isinstance(result, Patterns) and result.entity and result.counts:
        kinds = listing(
            f"{title.lower()} ({result.counts[kind]:,})" for kind, title in TITLES.items() if kind in result.counts
        )
        return f"Found in connection with {result.entity.title}{result.period}: {kinds}."
    return str(item["headline"])


def searches(file: CaseFile) -> Iterator[Block]:
    leads = leads_of(file)
    if leads or file.strangers:
        yield Heading("Leads followed")
        yield Points([Text(headline(item), [_exhibit(item, file)]) for item in leads])
    if file.strangers:
        yield Text(f"Results left out, being about people to whom nothing here leads: {file.strangers}.", tone="quiet")


def _exhibit(item: Item, file: CaseFile) -> Exhibit:
    simple = {name: value for name, value in item["arguments"].items() if isinstance(value, str | int | float)}
    given = "; ".join(f"{name}: {str(value)[:120]}" for name, value in simple.items())
    asked = item["result"].get("reading") or given
    blocks: list[Block] = [Text(f"Run on {item['time'][:10]} by {item['user']}. {asked}", tone="quiet")]
    result = result_of(Evidence.model_validate(item))
    if isinstance(result, Trace):
        blocks += _trace(result, file)
    elif isinstance(result, Patterns) and result.entity:
        rows = [[TITLES[one.kind], one.first_day or "", one.last_day or "", one.who] for one in result.findings]
        blocks += _rows(schemas.Table(["Finding", "From", "To", "Whose conduct"], rows))
    elif result and item["name"] != "work_up" and asked_about(item):  # the whole bank's rows name strangers
        for block in result.view() or result.sheets():
            blocks += _rows(block)
    limits = [item["result"].get("coverage") or "", *(item["result"].get("warnings") or [])]
    blocks.append(Text(" ".join(limits), tone="quiet"))
    return Exhibit(item["name"].replace("_", " ").capitalize(), blocks)


def _rows(block: schemas.Block) -> Iterator[Block]:
    if isinstance(block, schemas.Table) and block.rows:
        rows = [["" if cell is None else str(cell) for cell in row] for row in block.rows[:MAX_ROWS]]
        yield Grid(block.columns, rows)
        if len(block.rows) > MAX_ROWS:
            yield Text(f"And {count(len(block.rows) - MAX_ROWS, 'further row')}.", tone="quiet")
    elif isinstance(block, schemas.Tree):
        lines = list(_lines(block))
        yield Text(lines[0])
        yield Points(plain(lines[1 : MAX_ROWS + 1]))
        if len(lines) > MAX_ROWS + 1:
            yield Text(f"And {count(len(lines) - MAX_ROWS - 1, 'further line')}.", tone="quiet")
    elif isinstance(block, str):
        yield Text(block)


def _lines(tree: schemas.Tree | str) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
        return
    yield tree.label
    for branch in tree.branches:
        yield from _lines(branch)


def _trace(trace: Trace, file: CaseFile) -> Iterator[Block]:
    hops = list(every_hop(trace.trails))
    holders = {hop.account_id: hop.owners for hop in hops if hop.account_id and hop.owners}
    directory = replace(file.directory, holders={**file.facts.holders, **holders})
    if drawing := draw_trace(trace, directory, to_fit_a_page=True):
        yield Figure(drawing, TRACE_LEGEND)
    rows = []
    for hop in hops[:MAX_ROWS]:
        payment = hop.transaction
        ends = directory.payer(payment).cell, directory.payee(payment).cell
        rows.append([payment.day, *ends, f"{payment.id}, {payment.money}", money(hop.amount, hop.currency)])
    if len(hops) > MAX_ROWS:
        rows.append(["", "", "", f"And {count(len(hops) - MAX_ROWS, 'further step')}", ""])
    totals = []
    for reason in dict.fromkeys(end.reason for end in trace.ends):
        sums = by_currency((end.amount, end.currency) for end in trace.ends if end.reason == reason)
        totals.append([f"Where the trail ends: {reason}", listing(map(str, sums))])
    yield Grid(["Date", "From", "To", "Payment", "Traced part"], rows, ["Traced part"], totals)
