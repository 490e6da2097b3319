"""The morning's summary with every brief behind it, as one page."""

from pathlib import Path

from kyc.agent.casework.briefs import Briefs
from kyc.agent.casework.morning import Morning, standing
from kyc.files import write_private
from kyc.reports.document import Block, Document, Grid, Heading, Points, Text, plain
from kyc.reports.page import as_html


def write_page(briefs: Briefs, morning: Morning) -> Path:
    table = morning.table()
    blocks: list[Block] = [Text(morning.headline(), tone="strong"), Grid(table.columns, table.rows)]
    for brief in morning.in_order():
        blocks += [Heading(f"{brief.title}: {standing(brief)}"), Text(brief.proposal, tone="strong")]
        blocks.append(Points(plain(map(str, brief.reasons))))
        blocks += [Text(notice, tone="caveat") for notice in brief.notices]
        if brief.comment:
            blocks.append(Text(f"The model's comment, not evidence: {brief.comment}", tone="quiet"))
        for name, lines in (brief.sections | {f"Results, for {brief.alert_id}": brief.results}).items():
            blocks += [Heading(name, 3), Points(plain(lines))]
    page = Document("Briefs on the alert queue", morning.run.began[:10], blocks, caveats=morning.warnings)
    path = briefs.path("summary.html")
    write_private(path, as_html(page))
    return path
