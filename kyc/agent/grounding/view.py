"""A result as a model sees it: its statements, within a budget, and which of them were left out."""

import json
from typing import Any

from kyc.text import estimate_tokens
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.statements import Statement, statements_of
from kyc.tools.more_evidence import PAGE

VIEW_TOKENS = 5000
FRAME_TOKENS = 120  # for the keys, and the note on what was left out


def view_of(item: Evidence, tokens: int = VIEW_TOKENS) -> str:
    """JSON, so that no text in the data can pass for a statement of its own, or for a word from us."""
    if not item.ok:
        return _dump({"evidence": item.number, "error": item.headline[:1500], "note": "Nothing was searched."})
    view: dict[str, Any] = {"evidence": item.number}
    if item.name == "read_evidence":
        view = {"about": item.headline}
        statements = [Statement(**statement) for statement in item.result["statements"]]
    else:
        statements = statements_of(item)
    shown = _fitting(statements, tokens - FRAME_TOKENS)
    view["statements"] = shown
    if rest := statements[len(shown) :]:
        first = rest[0]
        view["left_out"] = (
            f"{len(rest)} more statements, from {first.number}. Fetch them with read_evidence: "
            f"evidence {first.item} and page {(first.place - 1) // PAGE + 1}, or by statements or contains."
        )
    return _dump(view)


def _fitting(statements: list[Statement], tokens: int) -> dict[str, str]:
    shown: dict[str, str] = {}
    for statement in statements:
        text = statement.text
        size = estimate_tokens(_dump({statement.number: text}))
        if size > tokens and shown:
            break
        if size > tokens:
            text = f"{text[: len(text) * max(tokens, 0) // (2 * size)]}… (the rest is left out)"
        shown[statement.number] = text
        tokens -= size
    return shown


def _dump(view: dict[str, Any]) -> str:
    return json.dumps(view, ensure_ascii=False, separators=(",", ":"))
