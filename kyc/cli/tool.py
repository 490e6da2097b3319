"""`kyc tool`: the tools for programs, JSON in and JSON out."""

import sys
from argparse import Namespace
from typing import Any

from kyc.agent.audit import audited
from kyc.agent.choice import choose_model
from kyc.agent.conversation import Evidence
from kyc.agent.evidence import gather
from kyc.cli.slash import find_tool, json_object
from kyc.cli.terminal import print_json
from kyc.errors import Refused, UsageError
from kyc.tools import all_tools, offered_tools
from kyc.tools.casework.gathering import gather_into_case
from kyc.tools.core.context import Context
from kyc.tools.core.definition import AnyTool


def run_audited(context: Context, tool: AnyTool, arguments: dict[str, Any], kind: str) -> Evidence:
    """One call outside any conversation."""
    context.chat_model = lambda: choose_model(context).completer(context.settings)
    with audited(context, kind) as entry:
        entry["tool_calls"] = [{"name": tool.name, "arguments": arguments, "status": "interrupted"}]
        item, _ = gather(context, tool, arguments, number=1)
        entry["tool_calls"] = [item]
    if kind == "tool":  # an MCP client may be read-only, and works on no case of the analyst's
        gather_into_case(context, item.model_dump(mode="json"))
    return item


def tool(context: Context, options: Namespace) -> int:
    offered = offered_tools(context.settings)
    if not options.name:
        for listed in offered.values():
            print(f"{listed.name}({', '.join(listed.arguments.model_fields)})\n    {listed.summary}")
        return 0
    if options.name in all_tools().keys() - offered.keys():
        raise Refused(f"Refused: {options.name} needs the flag --allow-writes.")
    chosen = find_tool(options.name, context.settings)
    if options.arguments != "-":
        return int(not _report(context, run_audited(context, chosen, json_object(options.arguments), "tool"), indent=2))
    all_ok = True
    for line in filter(str.strip, sys.stdin):
        try:
            all_ok &= _report(context, run_audited(context, chosen, json_object(line), "tool"))
        except UsageError as error:  # every line gets its line back, so that the caller keeps count
            print_json({"error": str(error)})
            all_ok = False
    return int(not all_ok)


def _report(context: Context, item: Evidence, indent: int | None = None) -> bool:
    print_json(item.result, indent)
    if not item.ok:
        context.progress.say(item.headline)
    return item.ok
