"""Whether a turn did what its label says."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, model_validator

from kyc.agent.conversation import Turn
from kyc.agent.evaluation import answers
from kyc.agent.evaluation.questions import ANY, NO_TOOL, Labelled
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row
from kyc.text import fold
from kyc.tools import all_tools
from kyc.tools.core.arguments import Refers, Slot, marks
from kyc.tools.core.calling import call_tool
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.supplies import Caller
from kyc.workspace import Workspace

ALSO_BY_QUERY = (
    "summarize_activity",
    "get_customer_and_accounts",
    "find_shared_identifiers",
    "search_entities",
    "list_hubs",
)
SIGNIFICANT_DIGITS = 9  # sums of floats differ beyond this with the order of adding


class Score(BaseModel):
    question: str  # as in the set, so that runs on different graphs compare
    expected: str
    calls: list[dict[str, Any]]
    answer: str
    right_answer: bool
    wrong_answer: bool  # it answered, and not rightly. A question back is neither
    right_tool: bool
    wrong_tool: bool  # it ran tools, and none was right. A question back is neither
    right_arguments: bool
    right_result: bool
    unsupported: int  # replies and calls of which something was withheld
    tokens: int
    seconds: float

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, saved: Any) -> Any:
        """Its nearest measures stand in for those of the answer."""
        if not isinstance(saved, dict):
            return saved
        return {"right_answer": saved.get("right_result"), "wrong_answer": saved.get("wrong_tool")} | saved


def judge(workspace: Workspace, caller: Caller, label: Labelled, turn: Turn) -> dict[str, bool]:
    if label.states_its_answer:  # any tool will do
        is_right = answers.is_answered(turn) and _holds_the_stated(workspace, caller, label, turn)
        marks = dict.fromkeys(("right_tool", "right_arguments", "right_result"), is_right) | {"wrong_tool": False}
    else:
        marks = _judge_the_call(workspace, caller, label, turn)
        is_right = _gives_the_same_answer(workspace, caller, label, turn, marks["right_result"])
    return marks | {"right_answer": is_right, "wrong_answer": not is_right and answers.is_answered(turn)}


def _holds_the_stated(workspace: Workspace, caller: Caller, label: Labelled, turn: Turn) -> bool:
    if label.gold:
        return answers.holds_rows(turn, all_tools()["read_cypher"].run(workspace, caller, {"query": label.gold}).rows)
    if label.number is not None:
        return answers.holds_number(turn, label.number, label.tolerance)
    return answers.names(turn, label.ids, label.ordered) if label.ids else answers.says_none(turn)


def _gives_the_same_answer(
    workspace: Workspace, caller: Caller, label: Labelled, turn: Turn, is_same_call: bool
) -> bool:
    """The labelled call stands for its answer, which another tool may give as well."""
    if label.tool == NO_TOOL:
        return not answers.is_answered(turn) and not turn.failed
    tool = all_tools()[label.tool]
    is_free = any(value in (ANY, [ANY]) for value in label.arguments.values()) or label.cypher
    if is_same_call or is_free or tool.writes != "nothing" or not answers.is_answered(turn):
        return is_same_call
    if any(item.name == label.tool for item in turn.evidence) or label.tool not in ALSO_BY_QUERY:
        return False
    gold = call_tool(workspace, caller, tool, label.arguments, kind="evaluation").evidence
    ids = _entities(tool, label.arguments) or [subject.id for subject in gold.subjects[:1]]
    return gold.ok and answers.repeats(turn, gold, ids)


def _judge_the_call(workspace: Workspace, caller: Caller, label: Labelled, turn: Turn) -> dict[str, bool]:
    fitting = [item for item in turn.evidence if item.name in (label.tool, *label.also)]
    failed = not turn.answer or turn.answer.failed
    if label.cypher:
        gold = all_tools()["read_cypher"].run(workspace, caller, {"query": label.cypher}).rows
        tool = arguments = bool(fitting)
        result = any(item.ok and same_rows(item.result["rows"], gold) for item in fitting)
    elif label.tool == NO_TOOL and not fitting:
        tool = arguments = result = not turn.evidence and not failed
    elif not turn.evidence:  # with no model to write Cypher, saying so is all that can be done
        tool = arguments = result = bool(turn.answer and turn.answer.awaiting == label.tool == "generate_cypher")
    else:
        as_asked = [item for item in fitting if _has_arguments(workspace.graph, label, item)]
        tool, arguments = bool(fitting), bool(as_asked)
        result = any(_has_result(workspace, caller, label, item) for item in as_asked)
    wrong = bool(turn.evidence) and not fitting
    return {"right_tool": tool, "wrong_tool": wrong, "right_arguments": arguments, "right_result": result}


def _has_arguments(graph: Graph, label: Labelled, item: Evidence) -> bool:
    """Every labelled argument, and no filter besides. A length or a text that the label leaves open is free."""
    tool = all_tools()[item.name]
    try:
        given = tool.resolve(graph, tool.parse(item.arguments))
        if item.name != label.tool:  # its arguments have other names, so only whom it asked about can be compared
            labelled = all_tools().get(label.tool)
            return _entities(tool, dict(given)) >= (_entities(labelled, label.arguments) if labelled else set())
        wanted = tool.resolve(graph, tool.parse(_completed(tool, label, item)))
    except Refused:
        return False
    return all(_plain(value) == _plain(getattr(wanted, name)) for name, value in given)


def _completed(tool: AnyTool, label: Labelled, item: Evidence) -> dict[str, Any]:
    # An argument that only words the answer is free too.
    free = (Slot.COUNT, Slot.QUESTION, Slot.CYPHER, Slot.TOPIC)
    arguments = {
        name: value
        for name, value in item.arguments.items()
        if set(marks(tool.arguments, name, Slot)) & set(free) or name == "blocking_first"
    }
    for name, value in label.arguments.items():
        if value in (ANY, [ANY]) and not item.arguments.get(name):
            raise Refused(f"{name} is missing")
        arguments[name] = item.arguments[name] if value in (ANY, [ANY]) else value
    return arguments


def _entities(tool: AnyTool, arguments: dict[str, Any]) -> set[str]:
    values = [value for name, value in arguments.items() if value and marks(tool.arguments, name, Refers)]
    return {id for value in values for id in (value if isinstance(value, list) else [value])} - {ANY}


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return sorted(map(_plain, value))
    return fold(value) if isinstance(value, str) else value


def _has_result(workspace: Workspace, caller: Caller, label: Labelled, item: Evidence) -> bool:
    """The call ended as the labelled one does, on the same entities. An evaluation stores nothing, so writes pass."""
    tool = all_tools()[item.name]
    if tool.writes != "nothing":
        return True
    if item.name != label.tool or item.name == "generate_cypher":
        return item.ok
    gold = call_tool(workspace, caller, tool, _completed(tool, label, item), kind="evaluation").evidence
    return item.status != "failed" and (item.status, item.subjects) == (gold.status, gold.subjects)


def same_rows(rows: Sequence[Row], gold: Sequence[Row]) -> bool:
    """Whether some of the columns hold exactly the gold rows, whatever their names and the order of the rows."""
    if len(rows) != len(gold):
        return False
    offered, wanted = _columns(rows), _columns(gold)

    def extends(chosen: list[list[str]]) -> bool:
        if Counter(zip(*chosen, strict=True)) != Counter(zip(*wanted[: len(chosen)], strict=True)):
            return False
        return len(chosen) == len(wanted) or any(extends([*chosen, column]) for column in offered)

    return extends([])


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    """A returned node counts as a column for each of its properties."""
    flat = [
        {
            (name, key): inner
            for name, value in row.items()
            for key, inner in (value.items() if isinstance(value, dict) else [("", value)])
        }
        for row in rows
    ]
    return [[_cell(row.get(key)) for row in flat] for key in dict.fromkeys(key for row in flat for key in row)]


def _cell(value: Any) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.{SIGNIFICANT_DIGITS}g}"
    return json.dumps(sorted(map(_cell, value)) if isinstance(value, list) else value, sort_keys=True)
