"""Loads as actions: generating the synthetic bank, and importing files. One runs at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kyc.files import exclusive
from kyc.graph.state import read_state
from kyc.text import count
from kyc.workspace import Workspace
from kyc.workspace.actions import Action, Record
from kyc.workspace.actor import Actor, Right

if TYPE_CHECKING:
    from kyc.data.importing.options import Options
    from kyc.data.synthetic.bank import Bank


def one_load_at_a_time(workspace: Workspace) -> AbstractContextManager[None]:
    return exclusive(workspace.folder.lock("load"), workspace.progress, "loading the graph")


def wants_demo(workspace: Workspace) -> bool:
    """An empty local workspace gets the demo graph. On the user's own server, only one that we began is redone."""
    state = read_state(workspace.graph)
    return state.half_generated or (state.empty and not state.contents and not workspace.settings.neo4j_uri)


def ensure_demo(workspace: Workspace, actor: Actor) -> None:
    if not wants_demo(workspace):
        return
    with one_load_at_a_time(workspace):
        if not wants_demo(workspace):  # whoever held the lock has just built it
            return
        state = read_state(workspace.graph)
        if state.half_generated:
            workspace.progress.say("The last load didn't finish, so it is being redone.")
        bank = generate_bank(workspace, actor, state.customers, state.seed)
        workspace.progress.say(describe_bank(bank))


def generate_bank(
    workspace: Workspace, actor: Actor, customers: int | None, seed: int | None, force: bool = False
) -> "Bank":
    """The caller holds `one_load_at_a_time`."""
    from kyc.data import generate_dataset as dataset

    customers = dataset.DEFAULT_CUSTOMERS if customers is None else customers
    seed = dataset.DEFAULT_SEED if seed is None else seed
    asked = {"question": f"{count(customers, 'customer')} from seed {seed}", "force": force}
    with workspace.perform(actor, Action("generate", Right.LOAD, asked, writes=True)) as record:
        bank = dataset.generate(workspace.graph, workspace.progress, customers, seed, force)
        record.update(answer=describe_bank(bank))
    return bank


def describe_bank(bank: "Bank") -> str:
    customers = count(bank.size, "customer")
    accounts = count(len(bank.accounts), "account")
    transactions = count(len(bank.payments), "transaction")
    return f"Built a synthetic bank of {customers}, {accounts} and {transactions}, from seed {bank.seed}."


def import_table(
    workspace: Workspace, actor: Actor, kind: str, path: Path, options: "Options", in_place_of: str | None = None
) -> list[str]:
    """Load one file, and return the lines that report on it."""
    from kyc.data.importing.importer import Importer
    from kyc.data.statements.importer import StatementImporter

    with importing(workspace, actor, kind, [path], options.dry_run) as record:
        parts = workspace.graph, workspace.folder, workspace.progress
        job = StatementImporter(*parts, path, options) if kind == "statement" else Importer(*parts, kind, path, options)
        lines = job.run(actor.user, in_place_of).lines(options.dry_run)
        record.update(answer=lines[0], in_place_of=in_place_of)
    return lines


def import_sanctions(
    workspace: Workspace, actor: Actor, paths: list[Path], name: str | None, options: "Options"
) -> Iterator[str]:
    """Load the lists that the files hold, and yield a line for each as it is done."""
    from kyc.data.lists.importer import import_lists, read_lists

    with importing(workspace, actor, "list", paths, options.dry_run) as record:
        lists = read_lists(paths, name, options.encoding)
        lines = []
        for line in import_lists(workspace.graph, lists, actor.user, options.dry_run, options.update):
            lines.append(line)
            record.update(answer=" ".join(lines))
            yield line


def undo_import(workspace: Workspace, actor: Actor, given: str) -> list[str]:
    from kyc.data.history.register import find_import
    from kyc.data.history.undoing import undo

    action = Action("import", Right.LOAD, {"question": f"undo {given}"}, writes=True)
    with one_load_at_a_time(workspace), workspace.perform(actor, action) as record:
        lines = undo(workspace.graph, workspace.progress, find_import(workspace.graph, given))
        record.update(answer=" ".join(lines))
    return lines


@contextmanager
def importing(workspace: Workspace, actor: Actor, kind: str, paths: list[Path], dry_run: bool) -> Iterator[Record]:
    files = [str(path.absolute()) for path in paths]
    asked = {"question": " ".join([kind, *files]), "dry_run": dry_run}
    action = Action("import", Right.LOAD, asked, writes=not dry_run)
    with one_load_at_a_time(workspace), workspace.perform(actor, action) as record:
        yield record
