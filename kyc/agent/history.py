"""The conversation as a model is sent it. Whole turns are dropped, oldest first, so no tool call loses its result."""

import json
from typing import Any

from kyc.agent.conversation import Answer, Turn
from kyc.agent.grounding.view import view_of
from kyc.text import estimate_tokens

Item = dict[str, Any]
OLD_VIEW_TOKENS = 400


def items_of(turn: Turn, view_tokens: int) -> list[Item]:
    items: list[Item] = [{"role": "user", "content": turn.question}]
    for item in turn.evidence:
        call = {"call_id": f"call{item.number:05}"}  # Mistral takes nine letters or digits, and nothing else
        items.append(call | {"type": "function_call", "name": item.name, "arguments": json.dumps(item.arguments)})
        items.append(call | {"type": "function_call_output", "output": view_of(item, view_tokens)})
    return [*items, {"role": "assistant", "content": _reply(turn.answer)}]


def _reply(answer: Answer | None) -> str:
    """In the form in which the model is asked to write, since it follows its earlier turns."""
    if not answer:
        return "(Interrupted.)"
    if not answer.cited:
        return answer.text or answer.comment or "(Nothing.)"
    cited = " ".join(f"[{number}]" for number in answer.cited)
    return f"{cited}\nComment: {answer.comment}" if answer.comment else cited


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
