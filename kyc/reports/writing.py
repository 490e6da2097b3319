"""Writing a case's documents, or a picture of a result, as actions.

Jinja, Word and the layouts are slow to import, and every chat would pay for them. So each function imports its own.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from kyc.errors import Refused, UsageError
from kyc.files import write_private
from kyc.graph.state import read_state
from kyc.reports.drafts import save_drafts
from kyc.text import listing
from kyc.tools.core.evidence import Evidence
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right
from kyc.workspace.institution import offer_template

KINDS = ("case", "sar", "memo", "edd")


def write_report(
    workspace: Workspace,
    actor: Actor,
    named: str | None,
    folder: Path | None = None,
    kind: str | None = None,
    narrative: Path | None = None,
) -> str:
    """Write the case's documents of that kind, and say where they are."""
    from kyc.reports import kinds
    from kyc.reports.gathering import gather_file
    from kyc.reports.sar.completed import read_narrative

    if narrative and kind != "sar":
        raise UsageError("--narrative goes with --kind sar.")
    named = named or workspace.active_case.id()
    asked = {"question": " ".join(filter(None, [named, kind]))}
    with workspace.perform(actor, Action("report", Right.EXPORT, asked, writes=True)) as record:
        completed = read_narrative(narrative) if narrative else None
        file = gather_file(workspace, record, named)
        if kind == "sar":
            written = kinds.sar(file, completed)
        else:
            written = kinds.in_both_formats(file, kind) if kind else kinds.report_and_draft(file)
        folder = folder or workspace.folder.subfolder("reports")
        folder.mkdir(parents=True, exist_ok=True)
        files = {folder / name: content for name, content in written.files.items()}
        set_aside = save_drafts(files, workspace.folder.home / "drafts.txt")
        lines = [f"Wrote {written.what}. Nothing was filed.", *map(str, files), *set_aside]
        lines += [*file.gaps, *written.warnings, *_to_complete(workspace, written.missing)]
        if file.changes:
            lines.append("The records have changed since the decision; the documents say how.")
        answer = "\n".join(lines)
        record.update(answer=answer)
    return answer


def _to_complete(workspace: Workspace, missing: list[str]) -> list[str]:
    if not missing:
        return []
    lines = [f"Still to be completed in the XML: {listing(missing, 200)}."]
    if any(what.startswith(("the institution's", "the address of")) for what in missing):
        lines.append(f"Set the institution's details once, in {offer_template(workspace.folder.home)}")
    return lines


def write_graph(workspace: Workspace, actor: Actor, evidence: Sequence[Evidence]) -> str:
    """Picture the last result that succeeded."""
    from kyc.reports.page import as_html
    from kyc.reports.result_page import result_page

    item = next((item for item in reversed(evidence) if item.ok), None)
    if not item:
        raise Refused("There is no result to picture yet.")
    caveats = list(dict.fromkeys(item.caveats + read_state(workspace.graph).gaps))
    page = result_page(workspace.graph, item, caveats)
    if not page:
        raise Refused(f"The result of {item.name} holds no payments or links to picture.")
    path = workspace.folder.subfolder("reports") / f"graph-{datetime.now(UTC):%Y%m%d-%H%M%S}.html"
    asked = {"question": f"a picture of {item.name} to {path}"}
    with workspace.perform(actor, Action("export", Right.EXPORT, asked, writes=True)):
        write_private(path, as_html(page))
    return f"Pictured result [{item.number}] in\n{path}"
