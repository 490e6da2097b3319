"""`kyc document` and `kyc media`, and their slash commands."""

import click

from kyc.cli.command import command, json_flag
from kyc.cli.render import print_reply
from kyc.domain.documents.mentions import Verdict
from kyc.errors import KycError, UsageError
from kyc.graph.entities import NAMED_LABELS, find_entity
from kyc.schemas import Reply
from kyc.tools.documents.dossier import dossier_on, media_gap
from kyc.tools.documents.reviewing import MOST_LISTED, DocumentWork
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor

VERDICTS: dict[str, Verdict] = {
    "confirm": "confirmed",
    "reject": "rejected",
    "adverse": "adverse",
    "harmless": "harmless",
}
USAGE = "Use: list, show DOCUMENT, candidates, remove DOCUMENT, "
USAGE += "or confirm|reject|adverse|harmless DOCUMENT CUSTOMER REASON."


def document_step(workspace: Workspace, actor: Actor, action: str, words: list[str], limit: int = MOST_LISTED) -> Reply:
    work = DocumentWork(workspace, actor)
    if action == "list" and not words:
        return work.latest(limit)
    if action == "candidates" and not words:
        return work.candidates(limit)
    if action == "show" and words:
        return work.show(" ".join(words))
    if action == "remove" and words:
        return work.remove(" ".join(words))
    if action in VERDICTS and len(words) >= 2:
        return work.give_verdict(VERDICTS[action], words[0], words[1], " ".join(words[2:]))
    raise UsageError(USAGE)


def media_step(workspace: Workspace, actor: Actor, named: str, is_agreed: bool = False) -> Reply:
    from kyc.data.media.searching import agree_to_send, search_media

    subject = find_entity(workspace.graph, named, NAMED_LABELS)
    search = search_media(workspace, actor, agree_to_send(workspace, actor, [subject], is_agreed), subject)
    if search.status == "failed":
        raise KycError(f"Not checked: the search for {subject.title} failed. {search.problem}")
    dossier = dossier_on(workspace.graph, workspace.progress, subject)
    assert dossier
    lines = [*dossier.searched(), dossier.headline(), *dossier.warnings]
    if gap := media_gap(search):
        lines.append(f"Not checked: {gap}")
    view = dossier.model_copy(update={"media_search": None}).view()
    return Reply("\n".join(lines), view, dossier.model_dump(mode="json"))


@command
@click.argument("action", type=click.Choice(["list", "show", "candidates", *VERDICTS, "remove"]), metavar="ACTION")
@click.argument("words", nargs=-1, metavar="[DOCUMENT] [CUSTOMER]")
@click.option("--reason")
@click.option("--limit", type=click.IntRange(1, 10_000), default=MOST_LISTED, metavar="N", help="for a list")
@json_flag
def document(
    workspace: Workspace,
    actor: Actor,
    action: str,
    words: tuple[str, ...],
    reason: str | None,
    limit: int,
    as_json: bool,
) -> int:
    """Read the imported documents, and settle whom they are about.

    \b
    list        show DOCUMENT        candidates        remove DOCUMENT
    confirm|reject DOCUMENT CUSTOMER REASON       it is, or isn't, them
    adverse|harmless DOCUMENT CUSTOMER REASON     it is them, and how it reads

    DOCUMENT is its id, or its file's name.
    """
    return print_reply(document_step(workspace, actor, action, [*words, *filter(None, [reason])], limit), as_json)


@command
@click.argument("customer", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="send the name without asking")
@json_flag
def media(workspace: Workspace, actor: Actor, customer: tuple[str, ...], yes: bool, as_json: bool) -> int:
    """Search the web for adverse media on a customer, through the service in KYC_MEDIA_SERVICE."""
    return print_reply(media_step(workspace, actor, " ".join(customer), yes), as_json)
