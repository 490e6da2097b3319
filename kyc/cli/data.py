"""`kyc generate` and `kyc import`."""

import json
from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path

from kyc.cli.terminal import printable
from kyc.errors import UsageError
from kyc.graph.state import read_state
from kyc.text import count
from kyc.tools.core.context import Context
from kyc.workspace import exclusive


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


def import_files(context: Context, options: Namespace) -> int:
    from kyc.data.import_transactions import import_transactions

    with _one_load_at_a_time(context):
        for name in options.files:
            for line in import_transactions(context.graph, context.progress, context.settings, Path(name)):
                print(printable(line))
    return 0
