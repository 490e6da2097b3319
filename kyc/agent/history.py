"""The conversation as a model is sent it. Whole turns are dropped, oldest first, so no tool call loses its result."""

import json
from typing import Any

from kyc.agent.conversation import Turn
from kyc.agent.evidence import compact
from kyc.text import estimate_tokens

Item = dict[str, Any]
OLD_VIEW_TOKENS = 150


def items_of(turn: Turn, view_tokens: int) -> list[Item]:
    items: list[Item] = [{"role": "user", "content": turn.question}]
    for item in turn.evidence:
        call = {"call_id": f"call_{item.number}"}
        items.append(call | {"type": "function_call", "name": item.name, "arguments": json.dumps(item.arguments)})
        items.append(call | {"type": "function_call_output", "output": compact(item, view_tokens)})
    return [*items, {"role": "assistant", "content": turn.answer.text if turn.answer else "(Interrupted.)"}]


def size(items: list[Any]) -> int:
    return sum(
        8 + estimate_tokens(str(item.get("content") or item.get("output") or item.get("arguments") or ""))
        for item in items
    )


def recent_items(turns: list[Turn], tokens: int, view_tokens: int) -> list[Item]:
    """The latest turns that fit. One that doesn't fit in full may still fit with its results cut to their gist."""
    kept: list[Item] = []
    for turn in reversed(turns):
        forms = (items_of(turn, view) for view in (view_tokens, OLD_VIEW_TOKENS))
        if not (items := next((form for form in forms if size(form) <= tokens), None)):
            break
        tokens -= size(items)
        kept[:0] = items
    return kept
