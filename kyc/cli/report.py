"""`kyc report`, `/report` and `/graph`."""

from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from kyc.agent.audit import audited
from kyc.agent.conversation import Evidence
from kyc.agent.evidence import gather
from kyc.cli.terminal import printable
from kyc.errors import Refused
from kyc.tools.case_map import CaseArguments, get_case
from kyc.tools.casework.gathering import items_of
from kyc.tools.core.context import Context
from kyc.tools.core.entities import owners_of
from kyc.tools.work_up import work_up
from kyc.workspace import write_private


def write_report(context: Context, key: str | None, folder: Path | None = None) -> str:
    from kyc.reports import page, sar
    from kyc.reports.dossier import Dossier

    shown = get_case.function(context, CaseArguments(case_id=key))
    case, items = shown.case, items_of(context.graph, shown.case.id)
    # Afresh, since a payment, a list or a verdict may have come since the last one.
    item, _ = gather(context, work_up, {"entity_id": f"{case.subject.label}:{case.subject.id}"}, len(items) + 1)
    if not item.ok:
        raise Refused(f"No report was written. {item.headline}")
    items.append(item.model_dump(mode="json") | {"user": context.settings.user})
    dossier = Dossier(context.graph, case.subject, items)
    about = [memory for memory in shown.memories if {case.subject.id, *dossier.own_accounts} & set(memory.about)]
    spreadsheet, cut = sar.attachment(dossier)
    files = {
        f"{case.id}.html": page.case_page(case, dossier, about, context.settings.user),
        f"{case.id}-sar.txt": sar.narrative(dossier),
        f"{case.id}-sar.csv": "\ufeff" + spreadsheet,  # the mark by which Excel knows UTF-8
    }
    folder = folder or context.workspace.folder("reports")
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        # The draft is there to be completed by hand, so one that differs is set aside, never overwritten.
        if name.endswith(".txt") and path.exists() and path.read_bytes() != content.encode():
            path.rename(path.with_suffix(f".{datetime.now(UTC):%Y%m%d-%H%M%S}.txt"))
        write_private(path, content)
    lines = [
        "Wrote the report, and a SAR draft with its attachment. Nothing was filed.",
        *(str(folder / name) for name in files),
    ]
    return "\n".join([*lines, *filter(None, [cut])])


def report(context: Context, options: Namespace) -> int:
    with audited(context, "report") as entry:
        entry["answer"] = write_report(context, options.case, options.output and Path(options.output))
    print(printable(entry["answer"]))
    return 0


def write_graph(context: Context, evidence: Sequence[Evidence]) -> str:
    from kyc.reports import page
    from kyc.reports.dossier import payments_in
    from kyc.reports.picture import picture

    if not (item := next((item for item in reversed(evidence) if item.ok), None)):
        raise Refused("There is no result to picture yet.")
    payments = list(payments_in(item.result).values())
    owners = owners_of(context.graph, {a for p in payments for a in (p.from_account, p.to_account) if a})
    drawing = picture(payments, owners, set(), set(), item.result)
    if not drawing["edges"]:
        raise Refused(f"The result of {item.name} holds no payments or links to picture.")
    path = context.workspace.folder("reports") / f"graph-{datetime.now(UTC):%Y%m%d-%H%M%S}.html"
    write_private(path, page.graph_page(item.headline[:300], drawing))
    return f"Pictured result [{item.number}] in\n{path}"
