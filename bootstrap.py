"""Set up `.venv` if need be, then chat or test: `python3 bootstrap.py run|test|install [ARGUMENT…]`."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
MODULES = {"run": "kyc", "test": "pytest", "install": None}


def install(target: str) -> None:
    # The stamp is written last, so an interrupted install is simply done again.
    stamp = (
        VENV / f"installed-{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes() + target.encode()).hexdigest()[:12]}"
    )
    if not stamp.exists():
        print(f"Installing into {VENV} (once, about a minute)…", file=sys.stderr)
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "--quiet", "--only-binary", ":all:"]
        if subprocess.run([*pip, "--editable", target], cwd=ROOT, stdout=sys.stderr).returncode:
            sys.exit("The install failed; pip says why above. Run the command again to resume.")
        stamp.touch()


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("kyc-agent needs Python 3.11 or later. Name one, as in `make run PYTHON=python3.12`.")
    if len(sys.argv) < 2 or sys.argv[1] not in MODULES:
        sys.exit(__doc__)
    install("." if sys.argv[1] == "run" else ".[dev]")
    if module := MODULES[sys.argv[1]]:
        command = [str(PYTHON), "-m", module, *sys.argv[2:]]
        if os.name == "nt":
            sys.exit(subprocess.call(command))
        os.execv(PYTHON, command)


if __name__ == "__main__":
    main()
