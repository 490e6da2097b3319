"""The calls that a model makes in one turn: each is run only if it is well formed, grounded and new."""

import json
from collections import Counter
from typing import Any

from kyc.agent.grounding.arguments import unknown_names
from kyc.agent.grounding.memories import NotStored, grounded_memory, link_evidence, permitted_fact
from kyc.agent.grounding.view import VIEW_TOKENS, view_of
from kyc.agent.inquiry import GaveUp, Inquiry
from kyc.errors import Refused
from kyc.text import estimate_tokens, listing
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.evidence import Evidence
from kyc.workspace.actor import Writer

MOST_CALLS = 60
SMALLEST_VIEW = 500
RETRIES = {"repeat": 2, "memory": 1}
UNGROUNDED = "The model asked about an id or name from neither this conversation nor a result, so that call didn't run."


class _TurnedAway(Exception):
    """A call didn't run. The text is for the model, never for the screen."""


class ModelCalls:
    def __init__(self, inquiry: Inquiry, tokens: int, most: int = MOST_CALLS) -> None:
        """`tokens` is the room for all of this turn's results."""
        self._inquiry = inquiry
        self._tokens = tokens
        self._attempts: Counter[str] = Counter()
        self._most = most
        self._calls = 0

    def run(self, tool: AnyTool, written: str) -> str:
        """What the model is told."""
        self._calls += 1
        if self._calls > self._most:
            raise GaveUp(f"The model didn't reach an answer in {self._most} calls.")
        try:
            arguments = self._arguments(tool, written)
            writer: Writer = "model"
            if tool.writes == "memory":
                arguments, writer = self._memory(tool, arguments)
            if done := self._already_run(tool, arguments):
                raise _TurnedAway(f"You already made this call: see evidence {done.number}. Answer now.")
        except _TurnedAway as reason:
            return json.dumps({"error": str(reason)})
        item = self._inquiry.run(tool, arguments, writer)
        self._inquiry.refusal = None
        view = view_of(item, max(SMALLEST_VIEW, min(VIEW_TOKENS, self._tokens // 3)))
        self._tokens -= estimate_tokens(view)
        return view

    def _arguments(self, tool: AnyTool, written: str) -> dict[str, Any]:
        inquiry = self._inquiry
        try:
            arguments = json.loads(written or "{}")
            if tool.name == "create_memory" and isinstance(arguments, dict):
                link_evidence(arguments, inquiry)
            parsed = tool.parse(arguments)
        except (ValueError, RecursionError, Refused) as error:
            inquiry.refusal = f"The model called {tool.name} with bad arguments, so it didn't run."
            raise _TurnedAway(str(error)) from None
        if unknown := unknown_names(tool, parsed, inquiry.conversation.turns):
            inquiry.refusal = UNGROUNDED
            inquiry.withhold(f"{tool.name}({written})", unknown)
            raise _TurnedAway(
                f"Not run: {listing(map(repr, unknown))} is neither in the conversation nor in a result. "
                "Give ids and names exactly as they stand there."
            )
        return dict(arguments)

    def _memory(self, tool: AnyTool, arguments: dict[str, Any]) -> tuple[dict[str, Any], Writer]:
        try:
            if tool.name == "propose_fact":
                return permitted_fact(arguments, self._inquiry)
            return grounded_memory(arguments, self._inquiry)
        except NotStored as refusal:
            self._inquiry.refusal = refusal.to_analyst
            self._attempt("memory", refusal.to_analyst)
            raise _TurnedAway(refusal.to_model) from None

    def _already_run(self, tool: AnyTool, arguments: dict[str, Any]) -> Evidence | None:
        wanted = tool.parse(arguments)
        for item in self._inquiry.turn.evidence:
            if item.name == tool.name and item.status != "failed" and tool.parse(item.arguments) == wanted:
                self._attempt("repeat", "The model kept repeating one call.")
                return item
        return None

    def _attempt(self, kind: str, reason: str) -> None:
        self._attempts[kind] += 1
        if self._attempts[kind] > RETRIES[kind]:
            raise GaveUp(reason)
