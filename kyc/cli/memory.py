"""`kyc memory export|import`."""

from argparse import Namespace
from pathlib import Path

from kyc.data.json_lines import read_objects, well_formed
from kyc.errors import UsageError
from kyc.text import count
from kyc.tools.core.context import Context
from kyc.tools.memories import archive
from kyc.workspace import write_private


def memory(context: Context, options: Namespace) -> int:
    path = options.file and Path(options.file)
    if options.action == "export":
        text = "".join(archive.export_lines(context.graph))
        if path:
            write_private(path, text)
            context.progress.say(f"Exported {count(text.count(chr(10)), 'record')} to {path}.")
        else:
            print(text, end="")
        return 0
    if not path:
        raise UsageError("Name the file to import.")
    records = []
    for place, record in read_objects(path):
        with well_formed(path, place):
            records.append(archive.checked(record))
    print(archive.import_records(context.graph, records))
    return 0
