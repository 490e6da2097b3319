"""Which format a statement is in, by its content alone."""

import json
import re
from pathlib import Path

from kyc.data.importing.options import Options
from kyc.data.importing.tables import is_workbook
from kyc.data.statements.bai2 import Bai2
from kyc.data.statements.entries import Reader
from kyc.data.statements.iso20022 import Camt, Pacs008
from kyc.data.statements.mt103 import Mt103
from kyc.data.statements.mt940 import Mt940
from kyc.data.statements.ofx import Ofx, declared_encoding
from kyc.data.statements.table import StatementTable
from kyc.errors import Refused
from kyc.workspace.folder import Folder

START_BYTES = 1 << 16
MAX_BYTES = 4_000_000_000
_NOT_READ = {
    b"%PDF": "a PDF. Export the statement as CSV, camt, MT940 or OFX",
    b"PK\x03\x04": "an archive. Unpack it, and name the files in it",
    b"\x1f\x8b": "compressed. Unpack it",
    b"!Type:": "in QIF, which is not read. Export the statement as CSV or OFX",
}


def reader_of(path: Path, options: Options, folder: Folder) -> Reader:
    if path.stat().st_size > MAX_BYTES:
        raise Refused(f"{path.name} is over the limit of {MAX_BYTES // 10**9} GB for a statement. Export it in parts.")
    if is_workbook(path):
        return StatementTable(path, options, folder)
    with path.open("rb") as file:
        start = file.read(START_BYTES)
    for signature, what in _NOT_READ.items():
        if start.startswith(signature):
            raise Refused(f"{path.name} is {what}.")
    text = start.decode(json.detect_encoding(start), "replace").lstrip()
    reader = _reader_of_a_format(path, start, text, options)
    if reader and options.maps:
        raise Refused(f"{path.name} is {reader.layout}, which has no columns. Leave out --map.")
    return reader or StatementTable(path, options, folder)


def _reader_of_a_format(path: Path, start: bytes, text: str, options: Options) -> Reader | None:
    zone, encoding = options.zone, options.encoding
    if text.startswith("OFXHEADER") or re.search(r"(?im)(?:^|>)\s*<OFX>", text):
        return Ofx(path, zone, encoding or declared_encoding(start[:2000]))
    if text.startswith("<"):
        if re.search(r"BkToCstmr|camt\.05[234]", text):
            return Camt(path, zone)
        if re.search(r"FIToFICstmrCdtTrf|pacs\.008", text):
            return Pacs008(path, zone)
        raise Refused(f"{path.name} is XML or HTML, but none of camt.052, camt.053, camt.054, pacs.008 and OFX.")
    if re.search(r"(?:^|[\r\n@]):(?:60[FM]|61|62[FM]):", text):
        return Mt940(path, zone, encoding)
    if re.search(r"(?:^|[\r\n]):32A:|\{2:[IO]103", text):
        return Mt103(path, zone, encoding)
    if text.startswith("01,") and re.search(r"[\r\n/] *(?:02|99),", text) and re.search(r"[\r\n/] *(?:03|99),", text):
        return Bai2(path, zone, encoding)
    return None
