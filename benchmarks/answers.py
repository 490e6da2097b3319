"""Analysts' questions on small banks, with answers computed from their files: `python -m benchmarks.answers SET`.

SET is a folder of benchmarks/questions, or another file in one, as in k/small-model. KYC_MODEL names the model.
The questions and answers are model-written, without sight of the code.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

SETS = Path(__file__).with_name("questions")
KINDS = ("customers", "accounts", "identifiers", "ownership", "rates", "transactions")


def labels_of(name: str) -> list[dict[str, Any]]:
    """As `kyc eval` takes them."""
    labels = []
    folder, _, file = name.partition("/")
    for line in (SETS / folder / f"{file or 'questions'}.jsonl").read_text(encoding="utf-8").splitlines():
        given = json.loads(line)
        label = {key: given[key] for key in ("number", "tolerance", "ids", "ordered", "none") if key in given}
        if "decline" in given:
            label["tool"] = "none"
        labels.append(label | {"after": given["turns"][:-1], "question": given["turns"][-1]})
    return labels


def _kyc(home: Path, *words: object, shown: bool = False) -> None:
    environment = {"KYC_MODEL": "builtin"} | os.environ | {"KYC_HOME": str(home), "NEO4J_URI": ""}
    command = [sys.executable, "-m", "kyc", *map(str, words)]
    subprocess.run(command, env=environment, check=True, capture_output=not shown)


@contextmanager
def bank_of(folder: Path) -> Iterator[Path]:
    """A workspace that holds the set's bank."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        try:
            for kind in KINDS:
                _kyc(home, "import", kind, folder / "bank" / f"{kind}.csv")
            yield home
        finally:
            _kyc(home, "db", "stop")


def main() -> None:
    name = sys.argv[1]
    with bank_of(SETS / name.partition("/")[0]) as home:
        path = home / "set.yaml"
        path.write_text(json.dumps(labels_of(name), ensure_ascii=False), encoding="utf-8")
        _kyc(home, "eval", path, shown=True)


if __name__ == "__main__":
    main()
