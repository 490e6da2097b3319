"""A search among 10,000 documents beside one among 1,000: `python -m benchmarks.document_scale`.

Each document is a few sentences of the model-written sets, drawn at random, with one customer's name and id.
Both workspaces stand at once, and are asked in turn.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.common import ANALYST, call, compare, import_bank, json_lines, scratch_workspace, seconds
from benchmarks.documents import SETS
from kyc.data.documents.importer import import_documents
from kyc.data.documents.reading import read_file
from kyc.domain.documents.passages import sentences
from kyc.graph.on_file import every_name
from kyc.tools.documents.ranking import ranked
from kyc.workspace import Workspace

SIZES = (1000, 10_000)
QUESTIONS = 15
AT_MOST = 2


def _fill(workspace: Workspace, size: int) -> None:
    texts = [one.text for path in sorted(SETS.glob("*/documents/*")) for one in read_file(path)[0].passages]
    pool = [text[start:end] for text in texts for start, end in sentences(text) if 40 < end - start < 200]
    import_bank(workspace, SETS / "a" / "bank")
    parties, pick = sorted(every_name(workspace.graph)), random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(size):
            party = pick.choice(parties)
            text = f"Note {number}\n\nOn {party.name} ({party.key.id}). {' '.join(pick.sample(pool, 3))}"
            Path(folder, f"{number}.txt").write_text(text, encoding="utf-8")
        began = time.perf_counter()
        summary = import_documents(workspace, ANALYST, [Path(folder)]).lines[0]
    print(f"{summary} It took {time.perf_counter() - began:.0f} s.", flush=True)


def _first_stage(workspace: Workspace, question: str) -> object:
    """Without the second reading of the best few, which costs the same at any size."""
    vector = workspace.embedder.load().embed([question])[0].tolist()
    return ranked(workspace.graph, question, vector, [], None)


def main() -> None:
    questions = [one["question"] for one in json_lines(SETS / "a" / "questions.jsonl")][:QUESTIONS]
    jobs: dict[str, Callable[[Workspace, str], object]] = {
        "a search": lambda workspace, question: call(workspace, "search_documents", query=question),
        "its first stage alone": _first_stage,
        "one customer's passages": lambda workspace, _: call(workspace, "search_documents", entity_ids=["C1040"]),
    }
    with ExitStack() as stack:
        workspaces = [stack.enter_context(scratch_workspace()) for _ in SIZES]
        for workspace, size in zip(workspaces, SIZES, strict=True):
            _fill(workspace, size)
        for name, job in jobs.items():
            times = [[seconds(partial(job, one, question), runs=1) for one in workspaces] for question in questions]
            small, large = map(statistics.median, zip(*times, strict=True))
            compare(name, large, small, AT_MOST)


if __name__ == "__main__":
    main()
