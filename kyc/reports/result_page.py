"""The pictures of one result, for `/graph`."""

from collections.abc import Iterator, Sequence

from kyc.graph.activity import account_names
from kyc.graph.connection import Graph
from kyc.graph.entities import owners_of
from kyc.reports.directory import Directory
from kyc.reports.document import Block, Document, Figure, Heading, Text
from kyc.reports.leads import objects, payments_in
from kyc.reports.matters import TITLES
from kyc.reports.pictures.drawing import draw
from kyc.reports.pictures.flows import draw_payments, draw_trace
from kyc.reports.pictures.links import links_picture, ownership_picture
from kyc.reports.pictures.shapes import Drawing
from kyc.schemas import Result
from kyc.text import count
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.statements import result_of
from kyc.tools.detect import Patterns
from kyc.tools.owners import Ownership
from kyc.tools.rings import Rings
from kyc.tools.trace import Trace
from kyc.tools.work_up import WorkUp

MAX_PICTURES = 25
LEGEND = "Flagged parties are amber. Point at a box or an arrow for its details."


def result_page(graph: Graph, item: Evidence, caveats: Sequence[str]) -> Document | None:
    """None if the result holds nothing to draw."""
    payments = sorted(payments_in(item.result).values(), key=lambda payment: payment.order)
    accounts = sorted({end for payment in payments for end in (payment.from_account, payment.to_account) if end})
    directory = Directory(owners_of(graph, accounts), account_names(graph, accounts))
    result = result_of(item)
    drawn = list(_of_money(result, directory))
    if payments and not drawn:
        drawn = [("", draw_payments(payments, directory))]
    blocks: list[Block] = []
    for title, drawing in [*drawn, *_of_links(item)]:
        if drawing and title:
            blocks.append(Heading(title, 3))
        if drawing:
            blocks.append(Figure(drawing, LEGEND))
    if not blocks:
        return None
    listed = len(item.result.get("rings") or item.result.get("findings") or [])
    if listed > MAX_PICTURES:
        blocks.append(Text(f"Not pictured: the {count(listed - MAX_PICTURES, 'other')}.", tone="caveat"))
    return Document(_title(item, result), "", blocks, item.headline, caveats, is_wide=True)


def _title(item: Evidence, result: Result | None) -> str:
    if isinstance(result, Trace):
        return f"Where {result.start_id} went" if result.direction == "forward" else f"What funded {result.start_id}"
    return item.name.removeprefix("get_").removeprefix("find_").replace("_", " ").capitalize()


def _of_money(result: Result | None, directory: Directory) -> Iterator[tuple[str, Drawing | None]]:
    if isinstance(result, Trace):
        yield "", draw_trace(result, directory, to_fit_a_page=False)
    if isinstance(result, Rings):
        for number, ring in enumerate(result.rings[:MAX_PICTURES], 1):
            yield f"{number}. {ring.caption}", draw_payments(ring.transfers, directory, in_sequence=True)
    patterns = result.patterns if isinstance(result, WorkUp) else result
    if isinstance(patterns, Patterns):
        for finding in patterns.findings[:MAX_PICTURES]:
            title = TITLES[finding.kind]
            if len(finding.transactions) < len(finding.transaction_ids):
                title += f": the first {len(finding.transactions)} of {len(finding.transaction_ids):,} payments"
            if finding.transactions:
                yield title, draw_payments(finding.transactions, directory, finding.kind in ("ring", "chain"))


def _of_links(item: Evidence) -> Iterator[tuple[str, Drawing | None]]:
    for part in objects(item.result):
        if {"company", "owners", "holdings"} <= part.keys():
            yield "Ownership", draw(ownership_picture(Ownership.model_validate(part)))
    yield "", draw(links_picture(item.result))
