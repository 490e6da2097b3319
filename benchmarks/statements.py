"""Importing statements, and screening their counterparties.

`python -m benchmarks.statements speed [ROWS]` compares each format with the tidy import, and with ten times the rows.
`… screening DATA` screens the same names on ten times the payments, and ten times the names.
`… public DATA` loads each file of DATA/statements twice, and compares the graph with expected.csv.
"""

import csv
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from benchmarks.common import call, scratch_workspace, seconds
from benchmarks.statement_files import WRITERS, Line, invented_lines
from kyc.workspace import Workspace

ACCOUNT = "NL91ABNA0417164300"
# The command reports its own peak: a child's rusage starts from its parent's.
MEASURED = (
    "import sys; from kyc.cli.main import run; code = run(sys.argv[1:]); "
    "from benchmarks.common import peak_megabytes; print(peak_megabytes()); sys.exit(code)"
)
TOTALS = """
MATCH (t:Transaction {currency: $currency})
WITH t, head([(t)<-[:FROM]-(a) | a.id]) AS source, head([(t)-[:TO]->(a) | a.id]) AS target
RETURN collect(CASE WHEN target = $account THEN t.amount_exact END) AS received,
  collect(CASE WHEN coalesce(source, '') = $account THEN t.amount_exact END) AS sent
"""


def kyc(workspace: Workspace, *words: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", MEASURED, *map(str, words), "--home", str(workspace.settings.home)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def clear(workspace: Workspace) -> None:
    for label in ("Transaction", "Account", "KycImport"):
        while workspace.graph.write(f"MATCH (n:{label}) WITH n LIMIT 20000 DETACH DELETE n RETURN count(*) AS n")[0][
            "n"
        ]:
            pass


def tidy(account: str, lines: list[Line]) -> Iterator[str]:
    yield "date,from_account,to_account,amount,currency,reference\n"
    for line in lines:
        ends = (account, line.account) if line.amount < 0 else (line.account, account)
        yield f"{line.day},{ends[0]},{ends[1]},{abs(line.amount)},EUR,{line.reference}\n"


def load(workspace: Workspace, form: str, lines: list[Line]) -> tuple[float, float]:
    """Rows a second, and Python's peak in MB."""
    clear(workspace)
    path = workspace.folder.home / f"statement.{form}"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(tidy(ACCOUNT, lines) if form == "tidy" else WRITERS[form](ACCOUNT, lines))
    start = time.perf_counter()
    done = kyc(workspace, "import", "transactions" if form == "tidy" else "statement", path)
    assert f"{len(lines):,} loaded" in done.stdout, done.stderr
    return len(lines) / (time.perf_counter() - start), float(done.stdout.split()[-1])


def speed(workspace: Workspace, rows: int) -> None:
    few, many = invented_lines(rows), invented_lines(10 * rows)
    load(workspace, "tidy", few)  # to warm Neo4j up
    for form in sys.argv[3:] or WRITERS:
        _, small = load(workspace, form, few)
        baseline, _ = load(workspace, "tidy", many)  # beside each format, since a machine's speed drifts
        rate, large = load(workspace, form, many)
        print(f"{form}: {rate / baseline:.2f} of the tidy import's {baseline:,.0f} rows a second", end="; ")
        print(f"{large:.0f} MB, {large / small:.2f} times a tenth's", flush=True)


def screening(workspace: Workspace, folder: Path) -> None:
    kyc(workspace, "import", "list", folder / "lists" / "un.xml", folder / "lists" / "ofac")
    with (folder / "names" / "unlisted.csv").open(encoding="utf-8") as file:
        names = [row["full_name"].replace(",", "") for row in csv.DictReader(file)]
    taken = {}
    for payments, distinct in ((5000, 100), (5000, 1000), (50_000, 1000)):
        lines = invented_lines(payments, names=distinct)
        load(
            workspace, "camt", [line._replace(name=names[int(line.account[4:])], reference="Invoice") for line in lines]
        )

        def screen() -> None:
            for path in workspace.folder.subfolder("kept").iterdir():
                path.unlink()
            call(workspace, "screen_counterparties")

        taken[payments, distinct] = seconds(screen, 3, 1)
    middle = taken[5000, 1000]
    print(f"Ten times the payments: {taken[50_000, 1000] / middle:.1f} times as long, from {middle:.1f} s")
    print(f"Ten times the names: {middle / taken[5000, 100]:.1f} times as long")


def public(workspace: Workspace, folder: Path) -> None:
    expected = defaultdict(list)
    with (folder / "statements" / "expected.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            expected[row["file"]].append(row)
    right = 0
    for name, rows in expected.items():
        clear(workspace)
        faults = []
        for _ in range(2):
            done = kyc(workspace, "import", "statement", folder / "statements" / name)
            faults += [row for row in rows if not _has_its_totals(workspace, row)]
        if faults or done.returncode:
            print(name, faults, done.stderr.splitlines()[-1:], flush=True)
        right += not faults
    print(f"{right} of {len(expected)} files have their totals, after one import and after two")


def _has_its_totals(workspace: Workspace, row: dict[str, str]) -> bool:
    found = workspace.graph.read(TOTALS, account=row["account"], currency=row["currency"])[0]
    totals = [sum(map(Decimal, found[way])) for way in ("received", "sent")]
    return totals == [Decimal(row["total_in"]), Decimal(row["total_out"])]


def main() -> None:
    job = sys.argv[1]
    with scratch_workspace() as workspace:
        if job == "speed":
            speed(workspace, int(sys.argv[2]) if sys.argv[2:] else 20_000)
        else:
            {"screening": screening, "public": public}[job](workspace, Path(sys.argv[2]))


if __name__ == "__main__":
    main()
