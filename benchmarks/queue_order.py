"""The queue's order on an AMLGentex bank, beside LightGBM: `python -m benchmarks.queue_order FOLDER [--splits 1 2 3]`.

FOLDER holds transactions.csv and laundering.csv. The labels are read here alone; the product sees only those of half
of the accounts, as outcomes that are imported.
"""

import argparse
import csv
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.metrics import average_precision_score

from benchmarks.common import call, scratch_workspace
from kyc.cli.main import run
from kyc.workspace import Workspace

Payment = dict[str, str]


def read(path: Path) -> list[Payment]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def launderers(payments: list[Payment], folder: Path) -> set[str]:
    labelled = {row["transaction_id"] for row in read(folder / "laundering.csv")}
    return {one[end] for one in payments if one["id"] in labelled for end in ("from_account", "to_account")}


def simple_counts(payments: list[Payment]) -> dict[str, list[float]]:
    """For each side of an account: its payments, counterparties, active days, and five figures of its amounts."""
    sides: dict[str, tuple[list[Payment], list[Payment]]] = defaultdict(lambda: ([], []))
    for payment in payments:
        sides[payment["from_account"]][0].append(payment)
        sides[payment["to_account"]][1].append(payment)
    counts = {}
    for account, both in sides.items():
        row: list[float] = []
        for own, other in zip(both, ("to_account", "from_account"), strict=True):
            amounts = np.array([float(one["amount"]) for one in own] or [0])
            row += [len(own), len({one[other] for one in own}), len({one["timestamp"][:10] for one in own})]
            row += [amounts.sum(), amounts.mean(), amounts.std(), amounts.min(), amounts.max()]
        counts[account] = row
    counts.pop("", None)
    return counts


def queue(workspace: Workspace) -> list[str]:
    return [alert.account_id for alert in call(workspace, "list_alerts", limit=10_000).alerts]


def precision_of(order: list[str], accounts: list[str], bad: set[str]) -> float:
    """Average precision over all of `accounts`. Those without an alert share the last place."""
    places = {account: len(order) - place for place, account in enumerate(order)}
    return float(average_precision_score([one in bad for one in accounts], [places.get(one, 0) for one in accounts]))


def lightgbm(counts: dict[str, list[float]], known: list[str], unseen: list[str], bad: set[str]) -> float:
    model = LGBMClassifier(random_state=0, verbose=-1)
    model.fit(np.array([counts[one] for one in known]), [one in bad for one in known])
    chances = np.asarray(model.predict_proba(np.array([counts[one] for one in unseen])))[:, 1]
    return float(average_precision_score([one in bad for one in unseen], chances))


def kyc(workspace: Workspace, *words: str | Path) -> None:
    assert run([*map(str, words), "--home", str(workspace.settings.home)]) == 0


def with_outcomes(workspace: Workspace, known: list[str], bad: set[str]) -> list[str]:
    path = workspace.folder.home / "outcomes.csv"
    rows = [f"{account},{'escalate' if account in bad else 'false positive'}" for account in known]
    path.write_text("\n".join(["account_id,outcome", *rows]), encoding="utf-8")
    kyc(workspace, "import", "outcomes", path)
    order = queue(workspace)
    kyc(workspace, "import", "--undo", path.name)
    return order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", type=int, nargs="*", default=[1, 2, 3], help="a seed for each random half")
    options = parser.parse_args()
    payments = read(options.folder / "transactions.csv")
    counts, bad = simple_counts(payments), launderers(payments, options.folder)
    accounts = sorted(counts)
    with scratch_workspace() as workspace:
        kyc(workspace, "import", "transactions", options.folder / "transactions.csv")
        order = queue(workspace)
        print(f"{len(bad):,} of {len(accounts):,} accounts launder.")
        print(f"No outcomes: {len(order):,} alerts, {len(bad.intersection(order)):,} true", end=", ")
        print(f"average precision {precision_of(order, accounts, bad):.3f}", flush=True)
        for seed in options.splits:
            known = random.Random(seed).sample(accounts, len(accounts) // 2)
            unseen = sorted(set(accounts) - set(known))
            order = [account for account in with_outcomes(workspace, known, bad) if account in set(unseen)]
            ours, theirs = precision_of(order, unseen, bad), lightgbm(counts, known, unseen, bad)
            found = f"{len(order):,} alerts, {len(bad.intersection(order))} of {len(bad.intersection(unseen))} true"
            print(f"Half {seed}, on the other half: {found}, average precision {ours:.3f}, LightGBM {theirs:.3f}")


if __name__ == "__main__":
    main()
