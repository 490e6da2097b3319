"""The chat screen."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from kyc.agent.casework.briefs import Briefs
from kyc.agent.conversation import Conversation
from kyc.cli.command import command, wants_to_continue
from kyc.cli.desk import Desk
from kyc.cli.prompt import Prompt
from kyc.cli.render import call_line
from kyc.cli.replay import as_replay
from kyc.cli.slash import find_tool, first_word, usage
from kyc.data.loads import wants_demo
from kyc.errors import KycError, UsageError
from kyc.files import write_private
from kyc.schemas import Code, Table
from kyc.text import count
from kyc.tools import offered_tools
from kyc.tools.core.statements import statements_of
from kyc.workspace import Workspace
from kyc.workspace.actions import Action
from kyc.workspace.actor import Actor, Right

LEAVING = {"/exit", "/quit", "exit", "quit"}


class Chat:
    """Each command's docstring is its line in /help."""

    def __init__(self, workspace: Workspace, actor: Actor, resume: bool) -> None:
        self._workspace = workspace
        self._actor = actor
        self._desk = Desk(workspace, actor, resume=resume)
        self._display = self._desk.display
        self._investigator = self._desk.investigator
        self._commands: dict[str, Callable[[str], None]] = {
            "/help": self._help,
            "/evidence": self._evidence,
            "/save": self._save,
            "/new": self._new,
            "/good": self._good,
            "/bad": self._bad,
        }

    @property
    def _conversation(self) -> Conversation:
        return self._investigator.conversation

    def run(self) -> None:
        self._greet()
        for line in self._lines():
            if line.lower() in LEAVING:
                return
            name, rest = first_word(line)
            try:
                if name in self._commands:
                    self._commands[name](rest)
                elif line:
                    self._desk.take(line)
            except KeyboardInterrupt:
                self._display.line("\nCancelled. The conversation is kept.", "yellow")
            except (KycError, OSError) as error:
                self._display.line(f"! {self._workspace.faults.explain(error)}", "red")
            if line:
                self._display.line("")

    def _greet(self) -> None:
        say, settings = self._workspace.progress.say, self._workspace.settings
        say(f"kyc-agent, on {settings.neo4j_uri or f'the workspace {settings.home}'}")
        try:
            demo = wants_demo(self._workspace)
            self._investigator.choose(before_demo=demo)
            if demo:
                say("The graph is empty, so your first question builds the synthetic bank (about a minute).")
        except KycError as error:
            say(str(error))
        if turns := self._conversation.turns:
            say(f"Continuing after {count(len(turns), 'turn')}. The last was: {turns[-1].question[:200]}")
        if run := Briefs(self._workspace.folder).last_run():
            say(f"The queue was worked unattended on {run.began[:10]}; /briefs has the summary.")
        if case := self._workspace.active_case.id():
            say(f"Results are being gathered into {case}; /case leave stops that.")
        say("Try “Show me five watchlisted customers in rings”. /help lists the commands; Ctrl-D leaves.\n")

    def _lines(self) -> Iterator[str]:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            yield from (line.strip() for line in sys.stdin)
            return
        commands = [
            *self._desk.commands.by_name,
            *self._commands,
            "/exit",
            *(f"/{name}" for name in offered_tools(self._actor)),
        ]
        prompt = Prompt(self._workspace.graph, self._workspace.folder, commands, lambda: self._conversation)
        while True:
            try:
                with suppress(KeyboardInterrupt):
                    yield prompt.read().strip()
            except EOFError:
                return

    def _help(self, topic: str) -> None:
        """[TOOL]: this list, or one tool's arguments and example questions"""
        if topic:
            tool = find_tool(topic.lstrip("/"), self._actor)
            self._display.blocks([usage(tool), tool.description, "\n".join(f"“{e}”" for e in tool.examples[:5])])
            return
        tools = [(f"/{name}", tool.summary) for name, tool in offered_tools(self._actor).items()]
        every = self._desk.commands.by_name | self._commands
        helps = ((name, str(command.__doc__).rpartition(": ")) for name, command in every.items())
        others = [(f"{name} {arguments}", does) for name, (arguments, _, does) in helps] + [("/exit", "leave")]
        keys = "Enter sends, Alt+Enter adds a line, Tab completes, Ctrl-R searches history, Ctrl-C cancels a turn."
        self._display.blocks([Table(("Tool", "Does"), tools), Table(("Command", "Does"), others), keys])

    def _evidence(self, number: str) -> None:
        """[N]: list the evidence, or show one item in full"""
        items = self._conversation.evidence
        if not items:
            raise UsageError("There is no evidence yet: no tool has run in this conversation.")
        if not number:
            rows = [(item.number, call_line(item.name, item.arguments), item.status) for item in items]
            return self._display.blocks([Table(("Item", "Call", "Status"), rows)])
        item = next((item for item in items if str(item.number) == number.strip("[]")), None)
        if not item:
            raise UsageError(f"Give an item's number, from 1 to {len(items)}.")
        self._display.line(f"[{item.number}] {item.name}: {item.status}, at {item.time}, in {item.seconds:g} s", "bold")
        self._display.line(f"Arguments: {json.dumps(item.arguments, ensure_ascii=False)}")
        self._display.line(f"Coverage: {item.result.get('coverage') or 'none stated'}\n")
        for statement in statements_of(item):
            self._display.line(f"[{statement.number}] {statement.text}")
        self._display.blocks([Code(cypher) for cypher in item.cypher])
        self._display.line(json.dumps(item.result, ensure_ascii=False, indent=1))

    def _save(self, name: str) -> None:
        """FILE: save this conversation as a replay"""
        path = Path(name.strip("\"'")).expanduser()
        if not name or not self._conversation.turns:
            raise UsageError("Ask something, then name a file, as in /save case.yaml.")
        if path.exists():
            raise UsageError(f"{path} exists already. Choose another name.")
        asked = {"question": f"conversation {self._conversation.id} to {path}"}
        with self._workspace.perform(self._actor, Action("export", Right.EXPORT, asked, writes=True)):
            write_private(path, as_replay(self._conversation.turns, path))
        self._display.line(f"Saved. Run it with `kyc replay {path}`.")

    def _new(self, _: str) -> None:
        """start a new conversation"""
        self._desk.start_anew()
        self._display.line("This is a new conversation.")

    def _good(self, reason: str) -> None:
        """mark the last answer as good"""
        self._feedback("good", reason)

    def _bad(self, reason: str) -> None:
        """REASON: mark the last answer as bad"""
        if not reason:
            raise UsageError("Say what was wrong, as in /bad wrong customer.")
        self._feedback("bad", reason)

    def _feedback(self, verdict: str, reason: str) -> None:
        if not self._conversation.turns:
            raise UsageError("There is no answer to mark yet.")
        with self._workspace.perform(self._actor, Action("feedback", Right.READ)) as record:
            turn = len(self._conversation.turns)
            record.update(conversation=self._conversation.id, turn=turn, verdict=verdict, reason=reason)
        self._display.line("Noted in the audit log.")


@command
def chat(workspace: Workspace, actor: Actor) -> int:
    Chat(workspace, actor, wants_to_continue()).run()
    return 0
