"""Proposed outcomes on planted cases and their innocent twins: `python -m benchmarks.outcomes SET [OPTION…]`.

SET is a folder of benchmarks/cases. Its bank, documents and labels are model-written, without sight of the code.
`--pairs N` takes the first N guilty cases by id, with their twins, and `--show` prints each proposal.
KYC_MODEL and KYC_INVESTIGATOR say who investigates.
"""

import argparse
import csv
import time
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.common import ANALYST, import_bank, json_lines, scratch_workspace
from kyc.agent.casework.overnight import NoScreen
from kyc.agent.conversation import Conversation
from kyc.agent.investigator import Investigator
from kyc.data.documents.importer import import_documents
from kyc.workspace import Workspace

SETS = Path(__file__).with_name("cases")


def load(workspace: Workspace, folder: Path) -> None:
    import_bank(workspace, folder / "bank", shares="fraction")
    with (folder / "about.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            import_documents(workspace, ANALYST, [folder / "documents" / row["document"]], [row["customer_id"]])
    import_documents(workspace, ANALYST, [folder / "documents"])


def chosen(folder: Path, pairs: int | None) -> list[dict[str, Any]]:
    cases = sorted(json_lines(folder / "cases.jsonl"), key=lambda case: case["customer_id"])
    guilty = [case for case in cases if case["guilty"]][:pairs]
    ids = {id for case in guilty for id in (case["customer_id"], case["twin"])}
    return [case for case in cases if case["customer_id"] in ids]


def measure(workspace: Workspace, cases: list[dict[str, Any]], shows: bool) -> None:
    investigator = Investigator(workspace, ANALYST, Conversation.new(workspace.folder), NoScreen())
    counts: Counter[tuple[bool, str]] = Counter()
    began, tokens = time.perf_counter(), 0
    for case in cases:
        investigator.conversation = Conversation.new(workspace.folder)
        turn, found = investigator.investigate_alone(case["customer_id"])
        proposed = found.proposed if found else None
        counts[
            case["guilty"], "no proposal" if not proposed else "escalate" if proposed == "escalate" else "close"
        ] += 1
        tokens += turn.tokens
        if shows:
            print(f"\n{case}", *(found.proposal() if found else [turn.answer]), sep="\n", flush=True)
    print(f"By {investigator.method()}: {counts[True, 'escalate'] + counts[False, 'close']} of {len(cases)} right")
    for is_guilty, name in ((True, "guilty"), (False, "innocent")):
        shares = (f"{outcome} {counts[is_guilty, outcome]}" for outcome in ("escalate", "no proposal", "close"))
        print(f"  {name}: {', '.join(shares)}")
    print(f"  {(time.perf_counter() - began) / len(cases):.1f} s and {tokens // len(cases):,} tokens a case")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("set")
    parser.add_argument("--pairs", type=int)
    parser.add_argument("--show", action="store_true")
    given = parser.parse_args()
    with scratch_workspace() as workspace:
        load(workspace, SETS / given.set)
        measure(workspace, chosen(SETS / given.set, given.pairs), given.show)


if __name__ == "__main__":
    main()
