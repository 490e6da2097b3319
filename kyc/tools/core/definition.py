"""One definition of a tool, from which its chat, slash, command-line and MCP forms all derive."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar, get_type_hints

from pydantic import ValidationError

from kyc.errors import Refused
from kyc.graph.state import read_state
from kyc.schemas import Result
from kyc.text import listing
from kyc.tools.core.arguments import Arguments, Refers, marks
from kyc.tools.core.context import Context
from kyc.tools.core.entities import resolve_ids

A = TypeVar("A", bound=Arguments)
R = TypeVar("R", bound=Result)
Needs = Literal["data", "graph", "nothing"]
Writes = Literal["nothing", "memory", "data"]


@dataclass(frozen=True)
class Tool(Generic[A, R]):
    name: str
    description: str
    arguments: type[A]
    function: Callable[[Context, A], R]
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

    def run(self, context: Context, given: Any) -> R:
        arguments = self.parse(given)
        if context.rehearsing and self.writes != "nothing":
            raise Refused("Not run: an evaluation stores nothing.")
        if self.needs == "nothing":
            return self.function(context, arguments)
        state = read_state(context.graph)
        if self.needs == "data" and state.empty:
            raise Refused("The graph is empty, so nothing was searched. Run `kyc generate` or `kyc import`.")
        if self.needs == "data" and state.half_generated:
            raise Refused("The demo graph is only half loaded, so nothing was searched. Run `kyc generate`.")
        result = self.function(context, self.resolve(context, arguments))
        if state.unfinished:
            result.warnings.append(f"The load of {listing(state.unfinished)} is incomplete; run it again to finish.")
        return result

    def resolve(self, context: Context, arguments: A) -> A:
        """The arguments with ids in place of names."""
        resolved: dict[str, Any] = {}
        for name, value in arguments:
            for refers in marks(self.arguments, name, Refers) if value else ():
                ids = resolve_ids(context.graph, value if isinstance(value, list) else [value], refers.labels)
                resolved[name] = ids if isinstance(value, list) else ids[0]
        return arguments.model_copy(update=resolved)


AnyTool = Tool[Any, Any]


def tool(
    *examples: str, writes: Writes = "nothing", needs: Needs = "data"
) -> Callable[[Callable[[Context, A], R]], Tool[A, R]]:
    """Declare a tool. The function's docstring describes it, and `examples` are questions that it answers."""

    def define(function: Callable[[Context, A], R]) -> Tool[A, R]:
        arguments = get_type_hints(function)["arguments"]
        description = inspect.cleandoc(function.__doc__ or "")
        return Tool(function.__name__, description, arguments, function, examples, writes, needs)

    return define
