"""A fragment that changes the last investigation: "with LIFO", "make it 50", "and for CUST_00002?", "next page"."""

import re
from dataclasses import replace
from typing import Any

from kyc.agent.reading.filling import Filler
from kyc.agent.reading.investigations import Investigations, signs_of
from kyc.agent.reading.query.context import Context
from kyc.agent.reading.question import Question
from kyc.graph.connection import Graph
from kyc.text import stems
from kyc.tools.core.arguments import Refers, Slot, marks
from kyc.tools.core.definition import AnyTool

_POINTS_BACK = re.compile(
    r"^(?:and|now|ok|okay|also|then|likewise|ditto)\b|\b(?:what|how) about\b|\bmake (?:it|that)\b"
    r"|\b(?:again|once more|redo|re-?run|retry|instead|this time|same|split it)\b"
    r"|^(?:\w+,? )?(?:only|just|narrow|filter|restrict|limit|cut|keep|widen|extend)\b|\b(?:only|alone)\W*$"
    r"|^of th[eo]se\b"
)
_FRAMING = frozenset(stems("allow basis cut extend limit once retry row split time widen ones angle side forget"))
_NEXT_PAGE = re.compile(
    r"^(?:(?:ok|and|now|show|me|give|the|please|see|can|i) )*(?:next|more|rest|continue|keep going)"
    r"(?: (?:page|batch|lot|few|ones|rows|please|neighbours))*\W*$|\bthe next (\d{1,4})\W*$|^next (\d{1,4})\W*$"
)
_FREE_TEXT = {Slot.QUESTION, Slot.CYPHER, Slot.NOTE, Slot.CASE}


def next_page(tool: AnyTool, arguments: dict[str, Any], wording: str) -> dict[str, Any] | None:
    said = _NEXT_PAGE.search(wording.lower())
    following = tool.next_page(arguments) if said else None
    if said and following and said.lastindex:
        following["limit"] = int(said[1] or said[2])
    return following


def refine(tool: AnyTool, question: Question, context: Context, graph: Graph) -> list[dict[str, Any]] | None:
    """The last call with the question's changes, or none if the question stands by itself."""
    fields, wording = tool.arguments.model_fields, question.wording.lower()
    slots = {slot for name in fields for slot in marks(tool.arguments, name, Slot)}
    if not context.last_call or slots & _FREE_TEXT or not _POINTS_BACK.search(wording):
        return None
    signs = signs_of(tool)
    is_in_full = question.mentions and signs.pattern.search(wording) and len(wording.split()) > 3
    if is_in_full and not re.search(r"\b(?:same|again)\b", wording):
        return None  # it names the investigation and its subject, and so starts afresh
    filler = Filler(tool, question, context, graph)
    filling = filler.changes()
    left_over = Investigations(question, context, graph).left_over(
        filler.rest, replace(signs, words=signs.words | _FRAMING)
    )
    is_a_question = re.search(r"\b(?:who|which|how many|how much)\b", wording)
    if filling.missing or filling.unapplied or not filling.calls[0] or left_over or is_a_question:
        return None
    # A new subject takes the place of the old one, with what was known of them; a new period, of the whole old one.
    personal = {name for name in fields if marks(tool.arguments, name, Refers)}
    required = [name for name in personal if fields[name].is_required()]
    groups = [personal if len(required) < 2 else set(), {"since", "until"}]
    if Slot.NAME in slots and question.mentions:
        groups.append(set(fields))
    if "instead" in wording:
        groups.append({name for name in fields if fields[name].annotation is bool})
    replaced = {name for group in groups if group & filling.calls[0].keys() for name in group}
    kept = {name: value for name, value in context.last_call.arguments.items() if name not in replaced}
    return [kept | call for call in filling.calls]
