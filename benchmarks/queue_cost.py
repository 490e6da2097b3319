"""What the queue costs, as ratios in one run: `python -m benchmarks.queue_cost day|processor|release [KYC]`.

`day`: a day's payments against a full sweep. `processor`: a bank with one very busy account against an even one.
`release`: the full sweep against that of an earlier release, whose program is KYC.
"""

import argparse
import csv
import random
import statistics
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks import releases
from benchmarks.common import call, compare, peak_megabytes, report, scratch_workspace, seconds
from kyc.data.generate_dataset import DEFAULT_CUSTOMERS
from kyc.workspace import Workspace

COLUMNS = ["id", "timestamp", "from_account", "to_account", "amount", "currency", "channel"]
PAYMENTS, ACCOUNTS = 200_000, 10_000
DAYS = 3
A_DAY = """
MATCH (t:Transaction) WHERE datetime($day) <= t.timestamp < datetime($day) + duration('P1D')
RETURN 'NEW_' + t.id AS id, toString(t.timestamp + duration('P35D')) AS timestamp,
  head([(t)<-[:FROM]-(a) | a.id]) AS from_account, head([(t)-[:TO]->(a) | a.id]) AS to_account,
  t.amount_exact AS amount, t.currency AS currency, t.channel AS channel
"""


def kyc(workspace: Workspace, *words: str | Path) -> None:
    """In a process of its own, so that its memory is not counted as the sweep's."""
    program = Path(sys.executable).with_name("kyc")
    subprocess.run([program, *words, "--home", workspace.settings.home], check=True, capture_output=True)


def import_rows(workspace: Workspace, rows: list[list[object]]) -> None:
    path = workspace.folder.home / "payments.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([COLUMNS, *rows])
    kyc(workspace, "import", "transactions", path)


def after_a_day(workspace: Workspace) -> None:
    """On a synthetic bank. Each new day repeats the payments of five weeks before, so it is of the usual size."""
    workspace.graph.write("MATCH (s:KycState {id: 'state'}) SET s.contents = 'imported'")  # else it takes no files
    sweep, queue = (partial(call, workspace, name) for name in ("detect_patterns", "list_alerts"))
    whole_sweep = seconds(partial(sweep, refresh=True), 1, 0)
    whole_queue = seconds(partial(queue, refresh=True), 1, 0)
    sweeps, queues = [], []
    for number in range(2 * DAYS):
        start = datetime(2025, 11, 27, tzinfo=UTC) + timedelta(days=number)
        import_rows(workspace, [list(row.values()) for row in workspace.graph.read(A_DAY, day=start.isoformat())])
        if number % 2:
            queues.append(seconds(queue, 1, 0))
        else:
            sweeps.append(seconds(sweep, 1, 0))
            queue()
    compare("Findings after a day / from nothing", statistics.median(sweeps), whole_sweep, 0.05)
    compare("The queue after a day / from nothing", statistics.median(queues), whole_queue, 0.05)


def day(customers: int) -> None:
    with scratch_workspace() as workspace:
        kyc(workspace, "generate", "--customers", str(customers))
        after_a_day(workspace)
        report("Python's peak over the sweeps", peak_megabytes(), "MB", 1024)


def random_payments(with_processor: bool) -> list[list[object]]:
    """The processor has every second payment. It takes in nine for each that it pays out."""
    chance, start = random.Random(1), datetime(2025, 1, 1, tzinfo=UTC)
    rows: list[list[object]] = []
    for number in range(PAYMENTS):
        ends = [f"A{account}" for account in chance.sample(range(ACCOUNTS), 2)]
        if with_processor and number % 2:
            ends[chance.random() < 0.9] = "PROCESSOR"
        moment = start + timedelta(days=365 * number / PAYMENTS)
        amount = f"{chance.lognormvariate(5, 1.3) + 1:.2f}"
        rows.append([f"T{number}", moment.isoformat(timespec="seconds"), *ends, amount, "USD", "transfer"])
    return rows


def processor() -> None:
    times = []
    for with_processor in (True, False):
        with scratch_workspace() as workspace:
            import_rows(workspace, random_payments(with_processor))
            times.append(seconds(partial(call, workspace, "list_alerts", refresh=True), 3, 1))
            print(call(workspace, "list_alerts").headline())
    compare("The queue with a processor / without", times[0], times[1], 2)


def release(program: str, customers: int) -> None:
    with releases.started([str(Path(sys.executable).with_name("kyc")), program]) as both:
        releases.command(both, "generate", 1, "generate", "--customers", str(customers))
        releases.tool(both, "detect_patterns", [{"refresh": True}] * (4 if customers <= DEFAULT_CUSTOMERS else 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["day", "processor", "release"])
    parser.add_argument("program", nargs="?", metavar="KYC")
    parser.add_argument("--customers", type=int, default=DEFAULT_CUSTOMERS)
    options = parser.parse_args()
    if options.job == "day":
        day(options.customers)
    elif options.job == "processor":
        processor()
    else:
        release(options.program, options.customers)


if __name__ == "__main__":
    main()
