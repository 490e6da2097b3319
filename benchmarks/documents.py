"""Links and search on a set of documents: `python -m benchmarks.documents SET [--misses]`.

SET is a folder of benchmarks/papers. Its bank, documents and labels are model-written, without sight of the code.
"""

import sys
from pathlib import Path

from benchmarks.common import ANALYST, call, import_bank, json_lines, scratch_workspace
from kyc.data.documents.importer import import_documents
from kyc.graph.documents import mentions_of
from kyc.graph.passage_search import by_words, read_passages
from kyc.text import fold
from kyc.workspace import Workspace

SETS = Path(__file__).with_name("papers")
TOP = 5


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def links(workspace: Workspace, folder: Path, shows_misses: bool) -> None:
    """A pair is a document and a customer or account. An attachment counts as its e-mail."""
    labels = {(one["document"], one["entity_id"]): one["supported"] for one in json_lines(folder / "links.jsonl")}
    namesakes = {(one["document"], one["entity_id"]) for one in json_lines(folder / "namesakes.jsonl")}
    mentions = {(one.document.partition(": ")[0], one.entity.id): one for one in mentions_of(workspace.graph, None)}
    linked = {pair for pair, mention in mentions.items() if mention.is_link}
    supported = {pair for pair, is_supported in labels.items() if is_supported}
    print(f"Links that are right: {_share(len(linked & labels.keys()), len(linked))}")
    print(f"True pairs that are linked: {_share(len(linked & labels.keys()), len(labels))}")
    print(f"  of those with more than a name to go by: {_share(len(linked & supported), len(supported))}")
    print(f"True pairs that are linked or candidates: {_share(len(mentions.keys() & labels.keys()), len(labels))}")
    print(f"Namesakes that are linked: {_share(len(linked & namesakes), len(namesakes))}")
    for pair in sorted(linked ^ labels.keys()) if shows_misses else ():
        found = mentions[pair].identity() if pair in mentions else "not found"
        print("WRONG" if pair in linked else f"MISSED (supported: {labels[pair]})", *pair, found)


def stances(workspace: Workspace, folder: Path) -> None:
    """Where the set labels them."""
    labels = {(one["document"], one["entity_id"]): one.get("stance") for one in json_lines(folder / "links.jsonl")}
    mentions = mentions_of(workspace.graph, None)
    adverse = {(one.document.partition(": ")[0], one.entity.id) for one in mentions if one.is_adverse}
    unread = {(one.document.partition(": ")[0], one.entity.id) for one in mentions if one.bearing == "unread"}
    for stance in sorted(filter(None, set(labels.values()))):
        pairs = {pair for pair in labels if labels[pair] == stance}
        found = f"{len(pairs & adverse)} have adverse words, and {len(pairs & unread)} more are left for a person"
        print(f"Of {len(pairs)} labelled {stance}, {found}")


def search(workspace: Workspace, folder: Path, shows_misses: bool) -> None:
    """The right passage is one that holds the labelled quotation."""
    questions = json_lines(folder / "questions.jsonl")
    fused = alone = 0
    for asked in questions:
        quotation = fold(asked["quote"])
        passages = call(workspace, "search_documents", query=asked["question"], limit=TOP).passages
        is_found = any(quotation in fold(passage.text) for passage in passages)
        fused += is_found
        rows = read_passages(workspace.graph, list(by_words(workspace.graph, asked["question"]))[:TOP])
        alone += any(quotation in fold(row["text"]) for row in rows.values())
        if shows_misses and not is_found:
            print("MISSED", asked, [(passage.document, passage.id[-2:]) for passage in passages])
    print(f"The right passage is in the top {TOP}: {_share(fused, len(questions))}")
    print(f"  by full text alone: {_share(alone, len(questions))}")


def main() -> None:
    folder = SETS / sys.argv[1]
    with scratch_workspace() as workspace:
        import_bank(workspace, folder / "bank")
        outcome = import_documents(workspace, ANALYST, [folder / "documents"])
        print(outcome.lines[0], *outcome.refusals, sep="\n")
        links(workspace, folder, "--misses" in sys.argv)
        stances(workspace, folder)
        search(workspace, folder, "--misses" in sys.argv)


if __name__ == "__main__":
    main()
