"""The ids and names in a model's call that are neither in the conversation nor in a result."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from kyc.agent.conversation import Turn
from kyc.domain.query.parts import Query, every_condition
from kyc.text import fold
from kyc.tools.core.arguments import Refers, Slot, marks
from kyc.tools.core.definition import AnyTool

_NAMING_SLOTS = {Slot.NAME, Slot.SEARCH, Slot.IDENTIFIERS, Slot.CASE, Slot.MEMORY}
_NAMING_FIELDS = {"id", "name", "value", "payer", "payee", "counterparty", "holder", "owner", "company", "subject"}
_LABEL = re.compile(r"^[A-Z][A-Za-z_]+:(?=\S)")
_ID_IN_TEXT = re.compile(r"\b(?!Q[1-4]\b|H[12]\b|PT?\d+[DMYWHS]\b)[A-Za-z]+[_-]?\d[\w-]*")
_STRING = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_BEFORE_A_NAME = re.compile(r"(?i)(?:\bid|name)`?\)?\s*(?::|=~?|contains|starts with|in\s*\[[^\]]*)\s*(?:\w+\()?$")
LONGEST_LABEL = 3  # words in a string such as 'sent abroad', with which a query may label its rows


def unknown_names(tool: AnyTool, arguments: Any, turns: Sequence[Turn]) -> list[str]:
    """`arguments` are parsed. A result counts with all that it holds, and a failed call with its message."""
    wanted = list(dict.fromkeys(_names(tool, arguments)))
    if not wanted:
        return []
    texts = []
    for turn in turns:
        texts += [turn.question, re.sub(r"['’]s\b", "", turn.question), turn.answer.text if turn.answer else ""]
        for item in turn.evidence:
            texts += strings_in(item.result)
    known = f" {' | '.join(map(fold, dict.fromkeys(texts)))} "
    return [name for name in wanted if not _is_among(_LABEL.sub("", name), known) and not _is_among(name, known)]


def _is_among(name: str, known: str) -> bool:
    words = fold(name).split()
    turned = [*words[-1:], *words[:-1]]  # "Lopez, Maria"
    return any(f" {' '.join(form)} " in known for form in (words, turned, words[::-1]))


def _names(tool: AnyTool, arguments: Any) -> Iterator[str]:
    if isinstance(arguments, Query):
        yield from _in_a_query(arguments)
        return
    for name, value in arguments:
        slots = set(marks(tool.arguments, name, Slot))
        if not value:
            continue
        if marks(tool.arguments, name, Refers) or slots & _NAMING_SLOTS:
            yield from value if isinstance(value, list) else [value]
        elif Slot.CYPHER in slots and tool.writes == "nothing":  # a write is read by the analyst before it runs
            yield from _in_cypher(value)
        elif Slot.QUESTION in slots:
            yield from _ID_IN_TEXT.findall(value)


def _in_a_query(query: Query) -> Iterator[str]:
    conditions = [*query.where, *query.share, *(query.over.where if query.over else [])]
    holders = [query.of]
    for side in query.compare:
        holders.append(side.of)
        conditions += side.where
    yield from filter(None, holders)
    for condition in every_condition(conditions):
        if condition.field in _NAMING_FIELDS or (condition.field or "").endswith("_account"):
            yield from map(str, condition.values)


def _in_cypher(query: str) -> Iterator[str]:
    """Ids and names, and any sentence, which the query could hand back as if the graph held it."""
    for string in _STRING.finditer(query):
        text = string[1] or string[2] or ""
        is_name = _BEFORE_A_NAME.search(query[max(0, string.start() - 300) : string.start()])
        if is_name or _ID_IN_TEXT.fullmatch(text) or len(text.split()) > LONGEST_LABEL:
            yield text


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for part in value:
            yield from strings_in(part)
    elif isinstance(value, str):
        yield value
