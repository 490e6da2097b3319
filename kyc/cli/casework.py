"""`kyc case`, `kyc report` and `kyc memory`, and their forms in chat."""

from argparse import Namespace
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from kyc.agent.audit import audited
from kyc.agent.conversation import Evidence
from kyc.agent.evidence import gather
from kyc.cli.render import Display
from kyc.cli.terminal import console, print_json, printable
from kyc.data.json_lines import read_objects, well_formed
from kyc.errors import Refused, UsageError
from kyc.schemas import Table
from kyc.text import count
from kyc.tools.case_map import CaseArguments, get_case
from kyc.tools.casework import cases
from kyc.tools.casework.assessment import latest_work_up
from kyc.tools.casework.gathering import items_of
from kyc.tools.core.context import Context
from kyc.tools.core.entities import owners_of
from kyc.tools.memories import archive
from kyc.tools.work_up import work_up
from kyc.workspace import write_private

USAGE = "Use: open CUSTOMER REASON, list, show [CASE], review [CASE] REASON, close [CASE] OUTCOME REASON, or leave."


def case_step(context: Context, display: Display, words: list[str]) -> tuple[str, list[cases.Case]]:
    """Carry out one `case` command. Returns what to say, and the cases concerned."""
    action, *rest = words or ["list"]
    if action == "list":
        found = cases.cases(context.graph)
        rows = [(c.id, c.subject.title, c.standing, c.steps[-1].by, c.steps[-1].time[:10]) for c in found]
        display.blocks([Table(("Case", "Subject", "Status", "By", "On"), rows)])
        return f"The graph holds {count(len(found), 'case')}.", found
    if action == "show":
        shown = get_case.function(context, CaseArguments(case_id=" ".join(rest) or None))
        display.blocks(shown.view())
        return shown.headline(), [shown.case]
    if action == "leave":
        cases.activate(context, None)
        return "Results are no longer gathered into a case. /case open takes it up again.", []
    if action == "open" and rest:
        case = cases.open_case(context, rest[0], " ".join(rest[1:]))
        gathering = "Results here are gathered into it until you close or leave it."
        return f"{case.id}, on {case.subject.title}, is {case.standing}. {gathering}", [case]
    if action not in ("review", "close"):
        raise UsageError(USAGE)
    named = (
        rest.pop(0) if rest and (cases.cases(context.graph, rest[0]) or rest[0].upper().startswith("CASE_")) else None
    )
    case = cases.find_case(context, named)
    outcome, rest = cases.split_outcome(rest) if action == "close" else (None, rest)
    case = cases.move_case(context, case, "closed" if outcome else "pending review", " ".join(rest), outcome)
    return f"{case.id}, on {case.subject.title}, is {case.standing}.", [case]


def case(context: Context, options: Namespace) -> int:
    words = [options.action, *options.words, *filter(None, (options.outcome, options.reason))]
    with audited(context, "case") as entry:
        entry["question"] = " ".join(words)
        entry["answer"], concerned = case_step(context, Display(console(stderr=options.json)), words)
    if options.json:
        print_json({"answer": entry["answer"], "cases": [case.model_dump() for case in concerned]}, indent=2)
    else:
        print(printable(entry["answer"]))
    return 0


def write_report(context: Context, key: str | None, folder: Path | None = None) -> str:
    from kyc.reports import page, sar
    from kyc.reports.dossier import Dossier

    shown = get_case.function(context, CaseArguments(case_id=key))
    case, items = shown.case, items_of(context.graph, shown.case.id)
    if not latest_work_up(case.subject, items):
        item, _ = gather(context, work_up, {"entity_id": f"{case.subject.label}:{case.subject.id}"}, len(items) + 1)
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
    from kyc.reports.dossier import payments_in, picture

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


def memory(context: Context, options: Namespace) -> int:
    path = options.file and Path(options.file)
    if options.action == "export":
        text = "".join(archive.export_lines(context.graph))
        if path:
            write_private(path, text)
            context.progress.say(f"Exported {count(text.count(chr(10)), 'record')} to {path}.")
        else:
            print(text, end="")
        return 0
    if not path:
        raise UsageError("Name the file to import.")
    records = []
    for place, record in read_objects(path):
        with well_formed(path, place):
            records.append(archive.checked(record))
    print(archive.import_records(context.graph, records))
    return 0
