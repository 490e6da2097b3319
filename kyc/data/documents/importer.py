"""`kyc import document` as an action. A file that can't be read gets its line, and the rest still load."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kyc.data.documents.links import bring_links_up_to_date
from kyc.data.documents.reading import read_file
from kyc.data.documents.storing import DocumentImport
from kyc.data.loads import importing
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.passages import Document
from kyc.errors import Refused
from kyc.graph.documents import mentions_within
from kyc.graph.entities import NAMED_LABELS, find_entity
from kyc.text import count, listing
from kyc.workspace import Workspace
from kyc.workspace.actor import Actor

PASSAGES_AT_ONCE = 200
MOST_NAMED = 8
LONG = 500  # passages


@dataclass
class Outcome:
    lines: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


def import_documents(
    workspace: Workspace,
    actor: Actor,
    paths: Sequence[Path],
    about: Sequence[str] = (),
    encoding: str | None = None,
    dry_run: bool = False,
) -> Outcome:
    graph, outcome = workspace.graph, Outcome()
    files = list(_files(paths))
    if not files:
        raise Refused(f"{listing(map(str, paths), 3)} holds no file, so nothing was loaded.")
    with importing(workspace, actor, "document", list(paths), dry_run) as record:
        keys = [find_entity(graph, given, (*NAMED_LABELS, "Account")).key for given in about]
        job = DocumentImport(graph, workspace.embedder, actor.user, listing((path.name for path in paths), 3), keys)
        for documents in _read(workspace, files, encoding, outcome):
            if dry_run:
                outcome.lines += map(_profile, documents)
            else:
                job.add(documents)
        if not dry_run and (job.added or job.present):
            job.finish()
            bring_links_up_to_date(graph, workspace.progress)
            outcome.lines = [job.summary(), *_of_links(mentions_within(graph, job.added + job.present)), *job.warnings]
        if job.number:
            outcome.lines.append(f"This is import {job.number}; `kyc import --undo {job.number}` takes it back.")
        record.update(answer=" ".join(outcome.lines[:1]), about=list(map(str, keys)), refused=outcome.refusals)
        if outcome.refusals and not outcome.lines:
            record.update(status="refused")
    return outcome


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    """A folder stands for all that is in it, but for hidden files and Word's lock files."""
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for inner in sorted(path.rglob("*")):
            if inner.is_file() and not any(part.startswith((".", "~$")) for part in inner.relative_to(path).parts):
                yield inner


def _read(workspace: Workspace, files: list[Path], encoding: str | None, outcome: Outcome) -> Iterator[list[Document]]:
    batch: list[Document] = []
    with workspace.progress.task(f"Reading {count(len(files), 'file')}", len(files)) as advance:
        for path in files:
            try:
                documents = read_file(path, encoding)
            except Refused as refusal:
                outcome.refusals.append(str(refusal))
            except OSError as error:
                outcome.refusals.append(f"Can't read {path}: {error.strerror}. Check its permissions.")
            else:
                batch += documents
                if (size := sum(len(document.passages) for document in documents)) > LONG:
                    workspace.progress.say(f"{path.name} has {size:,} passages. About 1,200 are indexed in a minute.")
                outcome.gaps += [gap for document in documents for gap in document.gaps]
            if path is files[-1] or sum(len(document.passages) for document in batch) >= PASSAGES_AT_ONCE:
                yield batch
                batch = []
            advance(1)


def _profile(document: Document) -> str:
    dated = f"dated {document.date}" if document.date else "undated"
    return f"{document.name}: {count(len(document.passages), 'passage')}, {dated}. Nothing was written."


def _of_links(mentions: list[Mention]) -> Iterator[str]:
    linked = dict.fromkeys(mention.entity.title for mention in mentions if mention.is_link)
    yield f"Linked to {listing(linked, MOST_NAMED)}." if linked else "Linked to no customer or account."
    if candidates := sum(not (mention.is_link or mention.verdict) for mention in mentions):
        yield f"{count(candidates, 'candidate')} for a person to confirm: see `kyc document candidates`."
    conflicts = [line for mention in mentions for line in mention.conflicts()]
    yield from conflicts[:MOST_NAMED]
    if conflicts[MOST_NAMED:]:
        yield f"There are {len(conflicts) - MOST_NAMED:,} more contradictions. Each shows in its customer's work-up."
