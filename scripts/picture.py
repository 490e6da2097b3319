"""Redraw the README's picture from a real run on the demo graph: `python scripts/picture.py`."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

QUESTIONS = ["Is Preston Orr in a ring?", "Does he share an address with anyone?"]


def main() -> None:
    console = Console(record=True, width=80, file=io.StringIO())
    for number, question in enumerate(QUESTIONS):
        command = [sys.executable, "-m", "kyc", "ask", "--model", "builtin", *["-c"] * bool(number), question]
        screen = subprocess.check_output(command, text=True, env=os.environ | {"FORCE_COLOR": "1", "COLUMNS": "80"})
        console.print(Text.assemble(("kyc> ", "bold green"), question), Text.from_ansi(screen), sep="\n")
    drawing = re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="kyc"), flags=re.DOTALL)  # it would be fetched
    (Path(__file__).parents[1] / "docs" / "investigation.svg").write_text(drawing, encoding="utf-8")


if __name__ == "__main__":
    main()
