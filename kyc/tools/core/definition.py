"""One definition of a tool, from which its chat, slash, command-line and MCP forms all derive."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, Literal, TypeVar, get_type_hints

from pydantic import ValidationError

from kyc.domain.query.parts import ROWS
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.entities import resolve_ids
from kyc.graph.partial import watching_loads
from kyc.schemas import Result
from kyc.text import listing
from kyc.tools.core.arguments import Arguments, Refers, marks
from kyc.tools.core.supplies import SUPPLIES, Caller
from kyc.workspace import Workspace
from kyc.workspace.actor import Right

A = TypeVar("A", bound=Arguments)
R = TypeVar("R", bound=Result)
Needs = Literal["data", "graph", "nothing"]
Writes = Literal["nothing", "memory", "data"]
_RIGHTS: dict[Writes, Right] = {"nothing": Right.READ, "memory": Right.NOTE, "data": Right.EDIT}


@dataclass(frozen=True)
class Tool(Generic[A, R]):
    name: str
    description: str
    arguments: type[A]
    function: Callable[Concatenate[A, ...], R]
    result: type[R]
    supplies: dict[str, type]
    examples: tuple[str, ...]
    writes: Writes
    needs: Needs

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def json_schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            described.pop("title", None)
        return schema

    def parse(self, given: Any) -> A:
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            problems = "; ".join(
                f"{'.'.join(map(str, problem['loc']))[:60]}: ".lstrip(": ")
                + problem["msg"].removeprefix("Value error, ")
                for problem in error.errors()[:3]
            )
            takes = listing(self.arguments.model_fields, limit=20) or "no arguments"
            raise Refused(f"Bad arguments for {self.name} ({problems}). It takes {takes}.") from None

    def next_page(self, given: dict[str, Any]) -> dict[str, Any] | None:
        """The arguments that go on where these stop, if the tool has pages."""
        if "offset" not in self.arguments.model_fields:
            return None
        asked = dict(self.parse(given))
        return given | {"offset": asked["offset"] + (asked["limit"] or ROWS)}

    @property
    def right(self) -> Right:
        return _RIGHTS[self.writes]

    def run(self, workspace: Workspace, caller: Caller, given: Any) -> R:
        """The bare call. The product's own callers go through `call_tool`, which checks rights and records."""
        arguments = self.parse(given)
        supplied = {name: SUPPLIES[kind](workspace, caller) for name, kind in self.supplies.items()}
        if self.needs == "nothing":
            return self.function(arguments, **supplied)
        with watching_loads(workspace.graph) as watch:
            if self.needs == "data" and watch.state.empty:
                raise Refused("The graph is empty, so nothing was searched. Run `kyc generate` or `kyc import`.")
            if self.needs == "data" and watch.state.half_generated:
                raise Refused("The demo graph is only half loaded, so nothing was searched. Run `kyc generate`.")
            result = self.function(self.resolve(workspace.graph, arguments), **supplied)
        result.warnings += watch.gaps
        return result

    def resolve(self, graph: Graph, arguments: A) -> A:
        """The arguments with ids in place of names."""
        resolved: dict[str, Any] = {}
        for name, value in arguments:
            if not value:
                continue
            for refers in marks(self.arguments, name, Refers):
                if isinstance(value, list):
                    resolved[name] = resolve_ids(graph, value, refers.labels)
                else:
                    resolved[name] = resolve_ids(graph, [value], refers.labels)[0]
        return arguments.model_copy(update=resolved)


AnyTool = Tool[Any, Any]


def tool(
    *examples: str, writes: Writes = "nothing", needs: Needs = "data"
) -> Callable[[Callable[Concatenate[A, ...], R]], Tool[A, R]]:
    """Declare a tool. The function's docstring describes it, and `examples` are questions that it answers.

    Its first parameter is `arguments`. Each further one has a type from `SUPPLIES`, and is filled in when it runs.
    """

    def define(function: Callable[Concatenate[A, ...], R]) -> Tool[A, R]:
        supplies = get_type_hints(function)
        result = supplies.pop("return")
        arguments = supplies.pop("arguments")
        for name, kind in supplies.items():
            if kind not in SUPPLIES:
                raise TypeError(f"{function.__name__} asks for {name}, whose type is not among the SUPPLIES.")
        description = inspect.cleandoc(function.__doc__ or "")
        return Tool(function.__name__, description, arguments, function, result, supplies, examples, writes, needs)

    return define
