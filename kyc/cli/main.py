"""The `kyc` command. Each subcommand's module is imported only when it runs, so that short commands start fast."""

import argparse
import importlib
import os
import sys
from typing import NoReturn

from kyc.errors import KycError, UsageError, first_line


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def build_parser() -> argparse.ArgumentParser:
    # With no defaults, these can stand before or after the subcommand.
    common = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument("--home", metavar="FOLDER", help="the workspace")
    common.add_argument("--model", help="builtin, ollama:NAME or openai:NAME")
    common.add_argument("--allow-writes", action="store_true", help="offer write_cypher; each statement needs a yes")
    common.add_argument("--debug", action="store_true", help="show tracebacks")
    resumable = _Parser(add_help=False, argument_default=argparse.SUPPRESS)
    resumable.add_argument(
        "-c", "--continue", dest="resume", action="store_true", help="continue the last conversation"
    )

    tabular = _Parser(add_help=False)
    tabular.add_argument("--map", action="append", default=[], metavar="FIELD=COLUMN", help="COLUMN may be A+B, or #3")
    tabular.add_argument("--encoding", help="if not Unicode, such as cp1252")
    tabular.add_argument("--sheet", help="of a workbook")
    tabular.add_argument("--date-order", choices=["dmy", "mdy"])

    parser = _Parser(
        prog="kyc",
        description="Investigate a graph of customers, accounts and payments. With no command, chat.",
        parents=[common, resumable],
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    parser.set_defaults(run="chat:chat")
    commands = parser.add_subparsers(metavar="COMMAND")

    def command(name: str, run: str, help: str, *more: _Parser) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=help, description=help, parents=[common, *more])
        added.set_defaults(run=run)
        return added

    ask = command("ask", "ask:ask", "answer one question", resumable)
    ask.add_argument("question", nargs="+")
    ask.add_argument("--json", action="store_true", help="print the answer and the tool calls as JSON")

    replay = command("replay", "replay:replay", "run a scripted investigation", resumable)
    replay.add_argument("file", help="one question a line, or YAML with expectations")
    replay.add_argument("--json", action="store_true", help="print one line of JSON a turn")

    test = command("eval", "evaluate:evaluate", "score the model on labelled questions, and compare runs")
    test.add_argument("set", nargs="?", default="held-out", help="held-out (the default), tuning, cypher, or a file")
    test.add_argument("--sample", type=int, metavar="N", help="only N questions, the same each time")
    test.add_argument("--output", metavar="FILE", help="save the run here, instead of in the workspace")
    test.add_argument("--compare", nargs="+", default=[], metavar="RUN", help="a saved run; with two, nothing is asked")
    test.add_argument("--json", action="store_true")

    tool = command("tool", "tool:tool", "list the tools, or run one and print its result as JSON")
    tool.add_argument("name", nargs="?")
    tool.add_argument("arguments", nargs="?", default="{}", help="a JSON object, or - for one a line on standard input")

    generate = command("generate", "data:generate", "build the synthetic bank")
    generate.add_argument("--customers", type=int, metavar="N", help="8000 by default")
    generate.add_argument("--seed", type=int, metavar="S", help="42 by default")
    generate.add_argument("--truth", metavar="FILE", help="write what was planted here, as JSON")
    generate.add_argument("--force", action="store_true", help="also replace memories, cases and imported data")

    load = command("import", "data:import_files", "load your own data", tabular)
    kinds = ["transactions", "customers", "accounts", "identifiers", "ownership", "rates"]
    load.add_argument("kind", nargs="?", choices=[*kinds, "list"], metavar="KIND", help=f"{', '.join(kinds)} or list")
    load.add_argument(
        "files", nargs="*", metavar="FILE", help="CSV, TSV, Excel or Parquet; a register or a list as published"
    )
    load.add_argument("--template", choices=kinds, metavar="KIND", help="print a sample file")
    load.add_argument("--dry-run", action="store_true", help="show the mapping and a profile, and write nothing")
    load.add_argument("--skip-bad-rows", action="store_true", help="load the rest, and write the rejects to a file")
    load.add_argument("--update", action="store_true", help="accept changed values for known records")
    load.add_argument("--currency", help="for rows that state none")
    load.add_argument("--timezone", help="for times that state none, such as Europe/London")
    load.add_argument("--decimal", choices=["point", "comma", ".", ","], metavar="point|comma")
    load.add_argument("--shares", choices=["percent", "fraction"])
    load.add_argument("--step", choices=["second", "minute", "hour", "day", "week"], help="times are step numbers")
    load.add_argument("--start", metavar="DATE", help="the time of step 0")
    load.add_argument("--list-name", metavar="NAME", help="for an OpenSanctions file; its file name by default")

    screen = command("screen", "screen:screen", "screen every customer, or a file of names, against the lists", tabular)
    screen.add_argument("file", nargs="?", metavar="FILE", help="with a name column; kind, birth_date and country help")
    screen.add_argument("--format", choices=["table", "json", "csv"], default="table")
    screen.add_argument("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    screen.add_argument("--csv", dest="format", action="store_const", const="csv", help="the same as --format csv")
    screen.add_argument("--all", action="store_true", help="show cleared hits too")
    verdict = screen.add_mutually_exclusive_group()
    verdict.add_argument("--confirm", nargs=2, metavar=("CUSTOMER", "ENTRY"), help="record that a hit is true")
    verdict.add_argument("--clear", nargs=2, metavar=("CUSTOMER", "ENTRY"), help="record that a hit is false")
    screen.add_argument("--reason", help="for --confirm and --clear")

    case = command("case", "casework:case", "open, list, show, send for review or close a case")
    case.add_argument("action", choices=["open", "list", "show", "review", "close", "leave"])
    case.add_argument("words", nargs="*", metavar="CUSTOMER|CASE")
    case.add_argument("--outcome", help="false-positive, explained, keep-monitoring, escalate or sar-recommended")
    case.add_argument("--reason")
    case.add_argument("--json", action="store_true")

    report = command("report", "report:report", "write a case's HTML report and SAR draft")
    report.add_argument("case", nargs="?", metavar="CASE")
    report.add_argument("--output", metavar="FOLDER", help="reports/ in the workspace by default")

    memory = command("memory", "memory:memory", "export or import memories, cases and verdicts")
    memory.add_argument("action", choices=["export", "import"])
    memory.add_argument("file", nargs="?", metavar="FILE")

    database = command("db", "database:database", "control the workspace's Neo4j server")
    database.add_argument("action", choices=["start", "stop", "status"])

    command("doctor", "doctor:doctor", "check the database, MCP and the models")

    serve = command("mcp", "mcp_server:serve", "serve the tools to an MCP client, over stdio")
    serve.add_argument("--allow-memory", action="store_true", help="also offer the tools that add memories")

    audit = command("audit", "audit:audit", "read, verify or export the audit log")
    audit.add_argument("action", choices=["show", "verify", "export"])
    audit.add_argument("--last", type=int, metavar="N", help="only the last N entries (show: 20)")
    audit.add_argument("--head", metavar="HASH", help="verify: a head noted earlier, which must still be in the log")
    audit.add_argument("--bad", action="store_true", help="export: the turns marked /bad, as replays")
    audit.add_argument("--output", metavar="FILE", help="export: write here instead of to standard output")
    return parser


def run(argv: list[str]) -> int:
    debug = "--debug" in argv
    try:
        options = build_parser().parse_args(argv)
        if options.version:
            from importlib.metadata import version

            print(f"kyc-agent {version('kyc-agent')}")
            return 0
        from kyc.cli.terminal import open_context

        with open_context(options) as context:
            debug = context.settings.debug
            module, _, function = options.run.partition(":")
            return int(getattr(importlib.import_module(f"kyc.cli.{module}"), function)(context, options))
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # such as `kyc tool | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if debug:
            raise
        from kyc.cli.terminal import printable

        print(printable(_explain(error)), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1


def _explain(error: Exception) -> str:
    if isinstance(error, KycError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"Can't use {error.filename or 'the disk'}: {error.strerror}."
    return f"kyc broke: {first_line(repr(error))}. Run it again with --debug, and report what that shows."


def main() -> NoReturn:
    sys.exit(run(sys.argv[1:]))
