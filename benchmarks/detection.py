"""How well the patterns are found: `python -m benchmarks.detection [--seeds 1 2 3] [--ibm FOLDER]`."""

import argparse
import csv
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.common import call, scratch_workspace
from kyc.data.generate_dataset import DEFAULT_CUSTOMERS, generate, truth
from kyc.domain.detection.findings import PRECEDENCE, RULES
from kyc.workspace import Workspace

OVERLAP = 0.6  # of the union
IBM_KINDS = {"CYCLE": "ring", "FAN-IN": "fan_in", "FAN-OUT": "fan_out"}
IBM_KINDS |= {"GATHER-SCATTER": "gather_scatter", "SCATTER-GATHER": "scatter_gather"}
IBM_KINDS |= {"BIPARTITE": "bipartite", "STACK": "stack", "RANDOM": "chain"}

Shape = tuple[str, frozenset[Any]]


def matched(shape: Shape, others: Iterable[Shape]) -> bool:
    kind, parts = shape
    return any(kind == other and len(parts & own) >= OVERLAP * len(parts | own) for other, own in others)


def shapes(entries: Iterable[dict[str, Any]]) -> list[Shape]:
    return [(entry["kind"], frozenset(entry["transaction_ids"] or entry["customer_ids"])) for entry in entries]


def findings(workspace: Workspace) -> list[Shape]:
    return shapes(dict(finding) for finding in call(workspace, "detect_patterns", limit=10_000).findings)


def against_truth(workspace: Workspace, seed: int) -> None:
    bank = generate(workspace.graph, workspace.progress, DEFAULT_CUSTOMERS, seed)
    planted, found = shapes(plant for plant in truth(bank) if not plant["innocent"]), findings(workspace)
    print(f"Seed {seed}")
    for kind in PRECEDENCE:
        recalled = [matched(shape, found) for shape in planted if shape[0] == kind]
        right = [matched(shape, planted) for shape in found if shape[0] == kind]
        if recalled:
            print(f"  {kind:<22} recall {sum(recalled)}/{len(recalled)}  precision {sum(right)}/{len(right)}")
        else:
            print(f"  {kind:<22} none planted, {len(right)} found")
    print(" ", call(workspace, "list_alerts").headline(), flush=True)


def against_ibm(workspace: Workspace, folder: Path) -> None:
    """The labels are read here alone. Each imported transaction remembers its line of the file."""
    rows = workspace.graph.read("MATCH (t:Transaction) RETURN t.id AS id, t.kyc_line AS line")
    line_of = {row["id"]: row["line"] for row in rows}
    found = [(kind, frozenset(line_of[id] for id in ids)) for kind, ids in findings(workspace) if kind not in RULES]
    with (folder / "attempts.csv").open() as file:
        attempts = list(csv.DictReader(file))
    labelled: set[int] = set()
    totals: Counter[tuple[str, str]] = Counter()
    hits: Counter[tuple[str, str]] = Counter()
    touched: Counter[tuple[str, str]] = Counter()
    for attempt in attempts:
        lines, group = frozenset(map(int, attempt["lines"].split())), (attempt["in_scope"], attempt["kind"])
        labelled |= lines
        totals[group] += 1
        hits[group] += matched((IBM_KINDS.get(attempt["kind"], ""), lines), found)
        touched[group] += any(lines & own for _, own in found)
    for group in sorted(totals, reverse=True):
        scope = "in scope" if group[0] == "true" else "out of scope"
        print(f"  {scope:<13}{group[1]:<15} found {hits[group]}/{totals[group]}, touched by a finding {touched[group]}")
    print(f"  Findings of clean rows alone: {sum(not lines & labelled for _, lines in found)}/{len(found)}")
    print(" ", call(workspace, "list_alerts").headline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=[])
    parser.add_argument("--ibm", type=Path, help="a folder with transactions.csv, rates.csv and attempts.csv")
    options = parser.parse_args()
    with scratch_workspace() as workspace:
        for seed in options.seeds:
            against_truth(workspace, seed)
    if options.ibm:
        from kyc.cli.main import run

        with scratch_workspace() as workspace:
            for kind in ("transactions", "rates"):
                run(["import", kind, str(options.ibm / f"{kind}.csv"), "--home", str(workspace.settings.home)])
            against_ibm(workspace, options.ibm)


if __name__ == "__main__":
    main()
