"""A tool call as an action, from whichever way it came: checked, run, gathered into the open case, and recorded."""

import json
import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from kyc.errors import DatabaseError, KycError, Refused
from kyc.graph.cases import add_evidence
from kyc.schemas import Result
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.supplies import Caller
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Right

# These read the case itself, or list the whole bank: gathering them would put strangers into the case.
NOT_GATHERED = ("get_case", "get_schema", "list_alerts", "list_hubs", "read_evidence", "search_entities")
KEPT_DETAILS = 60  # for summaries; statements are made afresh from the whole result


@dataclass
class Call:
    evidence: Evidence
    result: Result | None = None
    gathered_into: str | None = None
    notice: str | None = None  # that the open case didn't get it


def call_tool(
    workspace: Workspace,
    caller: Caller,
    tool: AnyTool,
    arguments: dict[str, Any],
    number: int = 1,
    kind: str = "tool",
    gather: bool = True,
) -> Call:
    """Run the tool. A failure is evidence too, so it is returned, not raised. `number` is the evidence's."""
    case_id = None
    if gather and tool.name not in NOT_GATHERED and caller.actor.may(Right.DECIDE):
        case_id = workspace.active_case.id()
    asked: dict[str, Any] = {"tool_calls": [{"name": tool.name, "arguments": arguments, "status": "interrupted"}]}
    if case_id:
        asked["case"] = case_id
    action = Action(kind, tool.right, asked, writes=tool.writes != "nothing" or bool(case_id))
    try:
        with workspace.perform(caller.actor, action) as record:
            call = _run(workspace, replace(caller, actor=record.actor), tool, arguments, number)
            record.update(tool_calls=[call.evidence], status=call.evidence.status)
            if case_id and call.evidence.status != "refused":
                _gather(workspace, call, case_id, caller.actor.user)
    except Refused as refusal:  # the caller lacks the right
        call = Call(_evidence(tool, arguments, number, _failure("refused", str(refusal))))
    return call


def _run(workspace: Workspace, caller: Caller, tool: AnyTool, arguments: dict[str, Any], number: int) -> Call:
    started = time.perf_counter()
    with workspace.graph.recording() as statements:
        try:
            result = tool.run(workspace, caller, arguments)
            outcome = _success(result)
        except Exception as error:
            if workspace.settings.debug and not isinstance(error, KycError):
                raise
            result = None
            status = "refused" if isinstance(error, Refused) else "failed"
            outcome = _failure(status, workspace.faults.explain(error, tool.name))
    outcome.update(cypher=list(statements), seconds=round(time.perf_counter() - started, 3))
    return Call(_evidence(tool, arguments, number, outcome), result)


def _success(result: Result) -> dict[str, Any]:
    return {
        "status": "ok",
        "result": json.loads(result.model_dump_json()),  # through text, which turns NaN into null
        "headline": result.headline(),
        "details": result.details()[:KEPT_DETAILS],
        "subjects": result.subjects(),
    }


def _failure(status: str, message: str) -> dict[str, Any]:
    return {"status": status, "result": {"error": message}, "headline": message, "seconds": 0}


def _evidence(tool: AnyTool, arguments: dict[str, Any], number: int, outcome: dict[str, Any]) -> Evidence:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return Evidence(number=number, name=tool.name, arguments=arguments, time=now, **outcome)


def _gather(workspace: Workspace, call: Call, case_id: str, user: str) -> None:
    item = call.evidence.model_dump(mode="json") | {"user": user}
    try:
        is_open = add_evidence(workspace.graph, case_id, item)
    except DatabaseError:
        call.notice = f"Result [{call.evidence.number}] could not be added to the open case."
        return
    if is_open:
        call.gathered_into = case_id
    else:  # a colleague has closed it
        workspace.active_case.leave()
