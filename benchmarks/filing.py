"""Each kind of SAR against FinCEN's schema: `python -m benchmarks.filing SCHEMA.xsd [FOLDER]`.

The documents stay in FOLDER, to be read.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

from lxml import etree

from benchmarks.common import scratch_workspace
from benchmarks.report_bank import SUBJECTS, write_files
from kyc.cli.main import run

INSTITUTION = """
name = "Example Bank"
tin = "00-1234567"
regulator = "FDIC"
kind = "depository"
street = "1 Example Street"
city = "Springfield"
state = "VA"
zip = 22150
country = "US"
phone = "(703) 555-0100"
transmitter_control_code = "PEXAMPLE"
contact_office = "Financial Crime Unit"
contact_phone = "703-555-0101"
"""


def main(schema_path: str, kept_in: str | None = None) -> None:
    schema = etree.XMLSchema(etree.parse(schema_path))
    verdicts = []
    with scratch_workspace() as workspace, tempfile.TemporaryDirectory() as scratch:
        home, output = workspace.folder.home, Path(kept_in or scratch)

        def kyc(*words: str | Path) -> None:
            with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
                assert run([*map(str, words), "--home", str(home)]) == 0, errors.getvalue()

        def validate(id: str, folder: Path, *more: str | Path) -> None:
            kyc("report", id, "--kind", "sar", "--output", folder, *more)
            verdicts.append(schema.validate(etree.parse(next(folder.glob("*.xml")))))
            if not verdicts[-1]:
                print(folder.name, schema.error_log)

        for kind, path in write_files(Path(scratch)).items():
            kyc("import", kind, path)
        kyc("screen", "--confirm", "LISTED", "L1", "--reason", "same passport")
        for id in SUBJECTS:
            kyc("case", "open", id, "--reason", "raised by monitoring")
            validate(id, Path(scratch) / f"{id} with placeholders")
        (home / "institution.toml").write_text(INSTITUTION, encoding="utf-8")
        for id in SUBJECTS:
            validate(id, output / id)
        longest = Path(scratch) / "longest.txt"
        longest.write_text(("Лунин & 王 <paid> 𠮷.\n" * 2000)[:20_000].strip().ljust(20_000, "."), encoding="utf-8")
        validate("DRAW", Path(scratch) / "longest", "--narrative", longest)
    print(f"{sum(verdicts)} of {len(verdicts)} are valid")


if __name__ == "__main__":
    main(*sys.argv[1:])
