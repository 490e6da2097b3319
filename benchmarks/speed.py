"""Speed as ratios from one run, at 8,000 and 80,000 customers: `python -m benchmarks.speed [--no-baselines]`.

It takes about half an hour, of which the two slow baselines take a third.
"""

import random
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks import baselines
from benchmarks.common import call, compare, neo4j_megabytes, peak_megabytes, report, scratch_workspace, seconds
from benchmarks.queue_cost import after_a_day
from kyc.data.generate_dataset import DEFAULT_CUSTOMERS, DEFAULT_SEED, build_bank, load_bank
from kyc.workspace import Workspace
from kyc.workspace.kept import Kept

LARGE = 10 * DEFAULT_CUSTOMERS
SAMPLE = 300  # customers; each job meets every one once, so that no result comes from a cache
WARM_UP = 150

Times = dict[str, float]


def load(workspace: Workspace, customers: int) -> float:
    workspace.graph.read("RETURN 1")
    bank = build_bank(customers, DEFAULT_SEED)
    return seconds(lambda: load_bank(workspace.graph, workspace.progress, bank), 1, 0)


def all_rings(workspace: Workspace) -> None:
    """From nothing: the kept copy of the payments is dropped first."""
    Kept(workspace.graph, workspace.folder).forget()
    call(workspace, "find_customer_rings", max_number_rings=10_000)


def sweeps(workspace: Workspace) -> Times:
    return {
        "All rings": seconds(partial(all_rings, workspace), 3, 0),
        "Every pattern": seconds(lambda: call(workspace, "detect_patterns", refresh=True), 1, 0),
        "The alert queue, once swept": seconds(lambda: call(workspace, "list_alerts")),
    }


def look_ups(workspace: Workspace, customers: int) -> Times:
    ids = [f"CUST_{number:05}" for number in random.Random(1).sample(range(1, customers + 1), SAMPLE)]
    names = workspace.graph.read("MATCH (c:Customer) WHERE c.id IN $ids RETURN collect(c.name) AS all", ids=ids)[0][
        "all"
    ]
    customer, misspelt = cycle(ids), cycle(name[:-1] for name in names)
    jobs: dict[str, Callable[[], dict[str, Any]]] = {
        "get_customer_and_accounts": lambda: {"customer_id": next(customer)},
        "search_entities": lambda: {"query": next(misspelt)},
        "get_neighbors": lambda: {"entity_id": next(customer).replace("CUST", "ACCT")},
        "list_hubs": dict,
        "get_subgraph": lambda: {"entity_ids": [next(customer)]},
        "find_paths": lambda: {"from_id": next(customer), "to_id": next(customer)},
        "work_up": lambda: {"entity_id": next(customer)},
    }

    def run(name: str) -> None:
        call(workspace, name, **jobs[name]())

    return {name: seconds(partial(run, name), SAMPLE - WARM_UP, WARM_UP) for name in jobs}


def start_up(workspace: Workspace) -> None:
    def timed(*command: str | Path) -> float:
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True), 9)

    kyc, driver = Path(sys.executable).with_name("kyc"), timed(sys.executable, "-c", "import neo4j")
    look_up = ("tool", "get_customer_and_accounts", '{"customer_id": "CUST_00001"}', "--home", workspace.settings.home)
    compare("kyc --help / import neo4j", timed(kyc, "--help"), driver, 2)
    compare("kyc tool look-up / import neo4j", timed(kyc, *look_up), driver, 4)


def rings(workspace: Workspace) -> None:
    usual = seconds(lambda: workspace.graph.read(baselines.THREE_TRANSFER_RINGS), 1, 0)
    ours = partial(call, workspace, "find_customer_rings", max_number_rings=10_000)
    watchlisted = seconds(lambda: ours(max_hops=3, customer_in_watchlist=True))
    compare("Watchlisted 3-rings / the usual query", watchlisted, usual, 0.1)
    compare("All rings of up to 12 / the usual query", seconds(partial(all_rings, workspace), 3), usual, 1)


def load_row_by_row() -> float:
    with scratch_workspace() as workspace:
        bank = build_bank(DEFAULT_CUSTOMERS, DEFAULT_SEED)
        workspace.graph.read("RETURN 1")
        return seconds(partial(baselines.load_row_by_row, workspace.graph, bank), 1, 0)


def main() -> None:
    with_baselines = "--no-baselines" not in sys.argv
    with scratch_workspace() as workspace:
        small = {"Load": load(workspace, DEFAULT_CUSTOMERS)} | sweeps(workspace)
        quick = look_ups(workspace, DEFAULT_CUSTOMERS)
        report("Python's peak at 8,000", peak_megabytes(), "MB", 600)
        report("Neo4j's peak at 8,000", neo4j_megabytes(workspace), "MB", 2048)
        start_up(workspace)
        if with_baselines:
            rings(workspace)
        after_a_day(workspace)
    if with_baselines:
        compare("Load / one MERGE a row", small["Load"], load_row_by_row(), 0.25)
    with scratch_workspace() as workspace:
        for job, taken in ({"Load": load(workspace, LARGE)} | sweeps(workspace)).items():
            compare(f"{job}, 80,000 / 8,000", taken, small[job], 12)
        for job, taken in look_ups(workspace, LARGE).items():
            compare(f"{job}, 80,000 / 8,000", taken, quick[job], 1.5)
        after_a_day(workspace)
        report("Python's peak at 80,000", peak_megabytes(), "MB", 1024)
        store = sum(file.stat().st_size for file in (workspace.folder.home / "neo4j" / "data" / "databases").rglob("*"))
        print(f"At 80,000, Neo4j's peak is {neo4j_megabytes(workspace):,.0f} MB and its store {store / 2**20:,.0f} MB")


if __name__ == "__main__":
    main()
