"""What the benchmarks share: a throwaway workspace, timing, and memory."""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import psutil

from kyc.data.importing.options import Options
from kyc.data.loads import import_table
from kyc.tools import all_tools
from kyc.tools.core.supplies import Caller
from kyc.workspace import Workspace
from kyc.workspace.actor import analyst
from kyc.workspace.settings import load_settings

ANALYST = analyst("benchmark")


@contextmanager
def scratch_workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(home=Path(folder)).model_copy(update={"neo4j_uri": None})
        with closing(Workspace(settings)) as workspace:
            try:
                yield workspace
            finally:
                workspace.server.stop()


def call(workspace: Workspace, name: str, /, **arguments: Any) -> Any:
    return all_tools()[name].run(workspace, Caller(ANALYST), arguments)


def seconds(work: Callable[[], object], runs: int = 5, warm_up: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(warm_up + runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[warm_up:])


def peak_megabytes(pid: int | None = None) -> float:
    """Peak resident memory on Linux; elsewhere, the present."""
    process = psutil.Process(pid)
    if sys.platform == "linux":
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024
    return float(process.memory_info().rss / 2**20)


def neo4j_megabytes(workspace: Workspace) -> float:
    server = workspace.server.running()
    assert server
    return peak_megabytes(server.pid)


def report(job: str, value: float, unit: str, limit: float) -> None:
    verdict = "met" if value <= limit else "MISSED"
    print(f"{job:<46}{value:>9,.1f} {unit:<3}{value / limit:>6.2f} of {limit:,g} {unit}  {verdict}", flush=True)


def compare(job: str, taken: float, baseline: float, at_most: float) -> None:
    ratio = taken / baseline
    verdict = "met" if ratio <= at_most else "MISSED"
    print(f"{job:<44}{taken:>9.3f} s /{baseline:>8.3f} s ={ratio:>7.3f}, at most {at_most:g}  {verdict}", flush=True)


def import_bank(workspace: Workspace, folder: Path, shares: str = "percent") -> None:
    """Each of its files is named for its kind."""
    for kind in ("customers", "accounts", "identifiers", "ownership", "transactions", "alerts"):
        if (folder / f"{kind}.csv").exists():
            import_table(workspace, ANALYST, kind, folder / f"{kind}.csv", Options("USD", "UTC", shares=shares))


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
