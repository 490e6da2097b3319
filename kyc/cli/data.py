"""`kyc generate` and `kyc import`."""

import json
from argparse import Namespace
from contextlib import AbstractContextManager
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kyc.cli.terminal import printable
from kyc.errors import UsageError
from kyc.graph.state import read_state
from kyc.text import count
from kyc.tools.core.context import Context
from kyc.tools.memories.archive import export_lines
from kyc.workspace import exclusive, write_private

if TYPE_CHECKING:
    from kyc.data.importing.sheet import Options


def _one_load_at_a_time(context: Context) -> AbstractContextManager[None]:
    return exclusive(context.workspace.lock("load"), context.progress, "loading the graph")


def wants_demo(context: Context) -> bool:
    """An empty local workspace gets the demo graph. On the user's own server, only one that we began is redone."""
    state = read_state(context.graph)
    return state.half_generated or (state.empty and not state.contents and not context.settings.neo4j_uri)


def ensure_demo(context: Context) -> None:
    if wants_demo(context):
        with _one_load_at_a_time(context):
            if wants_demo(context):  # unless whoever held the lock has just built it
                state = read_state(context.graph)
                if state.half_generated:
                    context.progress.say("The last load didn't finish, so it is being redone.")
                context.progress.say(_generate(context, state.customers, state.seed, force=False, truth=None))


def generate(context: Context, options: Namespace) -> int:
    truth = options.truth and Path(options.truth)
    if truth and (truth.is_dir() or not truth.parent.is_dir()):
        raise UsageError(f"--truth can't be written to {truth}. Name a file in a folder that exists.")
    with _one_load_at_a_time(context):
        if options.force and read_state(context.graph).work:
            path = context.workspace.folder("exports") / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.jsonl"
            write_private(path, "".join(export_lines(context.graph)))
            context.progress.say(f"Memories and cases were exported first, to {path}")
        print(_generate(context, options.customers, options.seed, options.force, truth))
    return 0


def _generate(context: Context, customers: int | None, seed: int | None, force: bool, truth: Path | None) -> str:
    from kyc.data import generate_dataset as dataset

    customers = dataset.DEFAULT_CUSTOMERS if customers is None else customers
    seed = dataset.DEFAULT_SEED if seed is None else seed
    bank = dataset.generate(context.graph, context.progress, customers, seed, force)
    if truth:
        planted = {"format": 1, "customers": customers, "seed": seed, "plants": dataset.truth(bank)}
        truth.write_text(json.dumps(planted), encoding="utf-8")
    sizes = count(customers, "customer"), count(len(bank.accounts), "account"), count(len(bank.payments), "transaction")
    return "Built a synthetic bank of {}, {} and {}, from seed {}.".format(*sizes, seed)


def reading_options(context: Context, options: Namespace, kind: str) -> "Options":
    from kyc.data.importing.columns import parse_maps
    from kyc.data.importing.sheet import Options

    given: dict[str, Any] = {
        f.name: getattr(options, f.name) for f in fields(Options) if getattr(options, f.name, None)
    }
    given |= {"currency": context.settings.currency, "timezone": context.settings.timezone}
    return Options(**given, maps=parse_maps(kind, options.map))


def import_files(context: Context, options: Namespace) -> int:
    from kyc.data.importing.importer import Importer
    from kyc.data.importing.templates import TEMPLATES

    if options.template:
        print(TEMPLATES[options.template])
        return 0
    if not options.files:
        raise UsageError("Name a kind and a file, as in `kyc import transactions payments.csv`.")
    paths = [Path(name) for name in options.files]
    for path in paths:
        path.stat()  # a missing file is named before any is loaded
    with _one_load_at_a_time(context):
        if options.kind == "list":
            from kyc.data.lists.importer import import_lists, read_lists

            lists = read_lists(paths, options.list_name, options.encoding)
            for line in import_lists(context.graph, lists, options.dry_run, options.update):
                print(printable(line), flush=True)
            return 0
        reading = reading_options(context, options, options.kind)
        for path in paths:
            report = Importer(context.graph, context.workspace, context.progress, options.kind, path, reading).run()
            print(printable("\n".join(report.lines(options.dry_run))), flush=True)
    return 0
