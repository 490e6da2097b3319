"""The `kyc` command. Each command's module is imported only when it runs, so that short commands start fast."""

import importlib
import os
import sys
from typing import NoReturn

import click

from kyc.cli.flags import Invocation, Lenient, resumable, shared_flags
from kyc.errors import UsageError

# Each command's name: its module and function, and its line in `kyc --help`.
COMMANDS = {
    "ask": ("ask:ask", "answer one question"),
    "replay": ("replay:replay", "run a scripted investigation"),
    "eval": ("evaluate:evaluate", "score the model on labelled questions, and compare runs"),
    "tool": ("tool:tool", "list the tools, or run one and print its result as JSON"),
    "generate": ("generate:generate", "build the synthetic bank"),
    "import": ("importing:import_files", "load your own data"),
    "screen": ("screen:screen", "screen every customer, or a file of names, against the lists"),
    "alert": ("alerts:alert", "work the alert queue, train its order, or try other thresholds"),
    "investigate": ("investigate:investigate", "work the top of the queue unattended, or read the briefs"),
    "document": ("documents:document", "read the documents, and settle whom they are about"),
    "media": ("documents:media", "search the web for adverse media on a customer"),
    "case": ("casework:case", "open, list, show, send for review or close a case"),
    "report": ("report:report", "write a case's report, SAR draft, closing memo or EDD review"),
    "memory": ("memory:memory", "export or import memories, cases and verdicts"),
    "backup": ("backup:backup", "copy the whole workspace to one file"),
    "restore": ("backup:restore", "check a backup, and make it the workspace"),
    "db": ("database:database", "control the workspace's Neo4j server"),
    "doctor": ("doctor:doctor", "check the database, MCP and the models"),
    "mcp": ("serve:serve", "serve the tools to an MCP client, over stdio"),
    "audit": ("audit:audit", "read, verify or export the audit log"),
}


def _load(place: str) -> click.Command:
    module, _, name = place.partition(":")
    loaded: click.Command = getattr(importlib.import_module(f"kyc.cli.{module}"), name)
    return loaded


class _Commands(Lenient, click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return _load(COMMANDS[cmd_name][0])

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, does) for name, (_, does) in COMMANDS.items()])


@click.group(cls=_Commands, invoke_without_command=True, params=shared_flags())
@resumable
@click.version_option(package_name="kyc-agent", message="%(package)s %(version)s", help="show the version")
@click.pass_context
def kyc(context: click.Context) -> int:
    """Investigate a graph of customers, accounts and payments. With no command, chat."""
    if context.invoked_subcommand:
        return 0
    return int(context.invoke(_load("chat:chat")))


def run(argv: list[str]) -> int:
    """Run one command line, and return its exit code."""
    invocation = Invocation(debug="--debug" in argv)
    try:
        return _dispatch(argv, invocation)
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # such as `kyc tool | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if invocation.debug:
            raise
        print(_explain(error, invocation), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1


def _dispatch(argv: list[str], invocation: Invocation) -> int:
    try:
        with kyc.make_context("kyc", list(argv), obj=invocation, help_option_names=["-h", "--help"]) as context:
            return int(kyc.invoke(context))
    except click.exceptions.Exit as done:  # after --help or --version
        return done.exit_code
    except click.UsageError as error:
        problem = " ".join(error.format_message().split())
        if not problem.endswith((".", "?", ")")):
            problem += "."
        path = error.ctx.command_path if error.ctx else "kyc"
        raise UsageError(f"{problem} See `{path} --help`.") from None


def _explain(error: Exception, invocation: Invocation) -> str:
    from kyc.text import printable
    from kyc.workspace.fault_log import FaultLog
    from kyc.workspace.settings import default_home

    return printable(FaultLog(invocation.home or default_home()).explain(error))


def main() -> NoReturn:
    if "_KYC_COMPLETE" in os.environ:  # a shell is asking for completions
        kyc.main(prog_name="kyc", obj=Invocation())
    sys.exit(run(sys.argv[1:]))
