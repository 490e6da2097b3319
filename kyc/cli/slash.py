"""Each tool as a slash command: `/name value key=value`, or `/name {"key": "value"}`."""

import json
import shlex
from difflib import get_close_matches
from typing import Any, get_origin

from kyc.errors import UsageError
from kyc.tools import all_tools, offered_tools
from kyc.tools.core.arguments import Refers, Slot, marks
from kyc.tools.core.definition import AnyTool
from kyc.workspace.actor import Actor

MAX_JSON_CHARACTERS = 2_000_000


def find_tool(name: str, actor: Actor) -> AnyTool:
    tools = offered_tools(actor)
    if name in tools:
        return tools[name]
    if name in all_tools():
        raise UsageError(f"{name} is offered only with --allow-writes.")
    words = set(name.split("_"))
    near = [other for other in tools if name and (name in other or words <= set(other.split("_")))]
    near = near or get_close_matches(name, tools, n=1)
    hint = f"Did you mean {near[0]}?" if near else "`kyc tool` lists the tools, and /help the commands."
    raise UsageError(f"There is no tool or command {name[:60]!r}. {hint}")


def first_word(line: str) -> tuple[str, str]:
    """The first word, and the rest. Either may be empty."""
    word, rest, *_ = [*line.split(maxsplit=1), "", ""]
    return word, rest


def json_object(text: str) -> dict[str, Any]:
    if len(text) > MAX_JSON_CHARACTERS:
        raise UsageError(f"The arguments are longer than the limit of {MAX_JSON_CHARACTERS:,} characters.")
    try:
        value = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f'The arguments are not valid JSON ({error}). Write them as {{"name": "value"}}.') from None
    if not isinstance(value, dict):
        raise UsageError('The arguments must be a JSON object, such as {"name": "value"}.')
    return value


def split_words(text: str, usage: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes = True, "", '"'  # an apostrophe is part of a name
    try:
        return list(lexer)
    except ValueError:
        raise UsageError(f"A quotation mark isn't closed. {usage}") from None


def parse_command(line: str, actor: Actor) -> tuple[AnyTool, dict[str, Any]]:
    name, rest = first_word(line[1:])
    tool = find_tool(name, actor)
    if rest.startswith("{"):
        return tool, json_object(rest)
    fields = tool.arguments.model_fields
    if [info.annotation for info in fields.values()] == [str]:
        return tool, dict.fromkeys(fields, rest)  # Cypher and questions are taken as typed, quotes and all
    words = split_words(rest, f"Usage: {usage(tool)}")
    arguments: dict[str, Any] = {}
    loose = []
    for word in words:
        key, equals, value = word.partition("=")
        if equals and key.isidentifier():
            arguments[key] = value.split(",") if key in fields and _is_list(tool, key) else value
        else:
            loose.append(word)
    if loose:
        _place(loose, tool, arguments)
    return tool, arguments


def _is_list(tool: AnyTool, name: str) -> bool:
    return get_origin(tool.arguments.model_fields[name].annotation) is list


def _place(words: list[str], tool: AnyTool, arguments: dict[str, Any]) -> None:
    """Values without a key fill the required arguments, or else a count or an entity."""
    free = {name: info for name, info in tool.arguments.model_fields.items() if name not in arguments}
    counts = [name for name, info in free.items() if Slot.COUNT in info.metadata and words[0].isdigit()]
    entities = [name for name in free if marks(tool.arguments, name, Refers)]
    topics = [name for name, info in free.items() if Slot.TOPIC in info.metadata or Slot.PASSAGE in info.metadata]
    names = [name for name, info in free.items() if info.is_required()] or [*counts, *topics, *entities, *free][:1]
    if not names:
        raise UsageError(f"Too many values. Usage: {usage(tool)}")
    arguments.update(zip(names[:-1], words, strict=False))
    if rest := words[len(names) - 1 :]:
        arguments[names[-1]] = [word.rstrip(",") for word in rest] if _is_list(tool, names[-1]) else " ".join(rest)


def usage(tool: AnyTool) -> str:
    fields = tool.arguments.model_fields.items()
    return " ".join(
        [f"/{tool.name}", *(name.upper() if info.is_required() else f"[{name}=…]" for name, info in fields)]
    )
