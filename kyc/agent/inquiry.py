"""One turn while it runs: its tool calls, and what code has to say about them."""

from dataclasses import replace
from typing import Any, Protocol

from kyc.agent.conversation import Conversation, Turn
from kyc.errors import Refused
from kyc.tools.core.calling import call_tool
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.supplies import Caller
from kyc.workspace import Workspace
from kyc.workspace.actor import Writer


class Screen(Protocol):
    def tool_started(self, number: int, name: str, arguments: dict[str, Any]) -> None: ...


class Inquiry:
    def __init__(self, workspace: Workspace, caller: Caller, conversation: Conversation, screen: Screen) -> None:
        self.workspace = workspace
        self.actor = caller.actor
        self.conversation = conversation
        self.turn = conversation.turns[-1]
        self.earlier: list[Turn] = conversation.turns[:-1]
        self.notices: list[str] = []
        self.awaiting: str | None = None
        self.refusal: str | None = None  # why the last call was turned away before it ran
        self.following_leads = False
        self.used_a_model = False
        self.gathered_into: str | None = None
        self.rejected: list[dict[str, Any]] = []  # a model's own wording, for the audit log alone
        self.caller = caller
        self._screen = screen

    def run(self, tool: AnyTool, arguments: dict[str, Any], writer: Writer = "analyst") -> Evidence:
        number = len(self.conversation.evidence) + 1
        self._screen.tool_started(number, tool.name, arguments)
        caller = replace(self.caller, actor=replace(self.actor, writer=writer))
        call = call_tool(self.workspace, caller, tool, arguments, number, kind="call")
        item = call.evidence
        if self.following_leads:  # afterwards, "she" is still the one under investigation
            item.subjects = [subject.model_copy(update={"in_focus": False}) for subject in item.subjects]
        self.conversation.add(item)
        self.gathered_into = call.gathered_into or self.gathered_into
        if call.notice:
            self.notices.append(call.notice)
        return item

    def spend(self, input_tokens: int, output_tokens: int) -> None:
        self.used_a_model = True
        if self.actor.tally:
            self.actor.tally.tokens.update(input=input_tokens, output=output_tokens)

    def withhold(self, text: str, unsupported: list[str]) -> None:
        self.rejected.append({"text": text, "unsupported": unsupported})

    def headlines(self) -> str:
        """This turn's results in their own words."""
        return "\n".join(f"{item.headline} [{item.number}]" for item in self.turn.evidence)


class GaveUp(Refused):
    """The model has had its retries. The turn ends with the results alone."""
