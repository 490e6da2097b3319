"""`kyc ask`, and what it shares with the chat and with replays."""

from argparse import Namespace

from kyc.agent.conversation import Conversation, Turn
from kyc.agent.investigator import Investigator
from kyc.cli.commands import Commands
from kyc.cli.data import ensure_demo
from kyc.cli.render import Display
from kyc.cli.slash import parse_command
from kyc.cli.terminal import console, print_json
from kyc.errors import UsageError
from kyc.tools.core.context import Context


class Desk:
    """An investigator, with the display on which its turns appear."""

    def __init__(self, context: Context, options: Namespace) -> None:
        self.context = context
        self.as_json = getattr(options, "json", False)
        self.display = Display(console(stderr=self.as_json), results=not self.as_json)
        opener = Conversation.latest if getattr(options, "resume", False) else Conversation.new
        self.investigator = Investigator(context, opener(context.workspace), self.display)
        self.commands = Commands(self.investigator, self.display)

    def start_anew(self) -> None:
        self.investigator.conversation = Conversation.new(self.context.workspace)

    def take(self, line: str) -> Turn:
        """Answer a question or run a slash command."""
        if not line.strip():
            raise UsageError("The question is empty.")
        name, rest = [*line.split(maxsplit=1), ""][:2]
        action = self.commands.by_name.get(name)
        command = parse_command(line, self.context.settings) if line.startswith("/") and not action else None
        ensure_demo(self.context)
        if action:
            turn = self.investigator.act(line, lambda inquiry: action(inquiry, rest))
        else:
            turn = self.investigator.command(line, *command) if command else self.investigator.ask(line)
        if turn.answer and not self.as_json:
            self.display.answer(turn.answer)
        return turn


def failed(turn: Turn) -> bool:
    return not turn.answer or turn.answer.failed


def ask(context: Context, options: Namespace) -> int:
    turn = Desk(context, options).take(" ".join(options.question).strip())
    if options.json:
        print_json(turn.as_json())
        if turn.answer and turn.answer.failed:
            context.progress.say(turn.answer.text)
    return int(failed(turn))
