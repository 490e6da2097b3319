"""The one spreadsheet that may go with a SAR."""

import csv
import io

from kyc.domain.payments import Entry, Payment
from kyc.reports.case_file import CaseFile
from kyc.text import count, for_spreadsheet

MAX_BYTES = 1_000_000
HEADROOM = 200
_SIDES = {"in": "in", "out": "out", "own": "between own accounts", "others": "between others"}


def attachment(file: CaseFile) -> tuple[str, str | None]:
    """The payments of the matters, and a warning if they don't all fit."""
    columns = [*Payment.model_fields, "for_subject", "branch", "payer", "payee", "in_total"]
    lines = [_csv_line(columns)]
    for gap in file.gaps:  # the file travels without the narrative
        warning = {"id": gap, "for_subject": "warning"}
        lines.append(_csv_line([warning.get(column, "") for column in columns]))
    size = len("".join(lines).encode()) + HEADROOM
    counted = {payment.id for payment in file.involved.counted}
    for written, payment in enumerate(_payments(file)):
        cells = payment.model_dump(mode="json")
        cells["for_subject"] = _SIDES[file.directory.side(payment)]
        cells["payer"] = file.directory.payer(payment).name
        cells["payee"] = file.directory.payee(payment).name
        cells["in_total"] = "yes" if payment.id in counted else "no"
        line = _csv_line([str(cells[column] or "") for column in columns])
        size += len(line.encode())
        if size > MAX_BYTES:
            return "".join(lines), f"The attachment was cut at its size limit, after {count(written, 'payment')}."
        lines.append(line)
    return "".join(lines), None


def _payments(file: CaseFile) -> list[Entry]:
    ids = {payment.id for matter in file.reported for payment in matter.payments}
    return [payment for payment in file.facts.payments if payment.id in ids]


def _csv_line(cells: list[str]) -> str:
    file = io.StringIO()
    csv.writer(file).writerow(map(for_spreadsheet, cells))
    return file.getvalue()
