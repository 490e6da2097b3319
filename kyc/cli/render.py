"""Showing a turn: how it was read, the answer, as much of its results as fits one screen, and its calls."""

import json
from itertools import islice
from typing import Any

from rich.console import Console

from kyc.agent.conversation import Turn
from kyc.cli.blocks import draw, text
from kyc.cli.paging import NARROWEST, SCREEN_LINES, Page, Pager, Piece
from kyc.cli.terminal import console, print_json
from kyc.schemas import Block, Reply, Table

MOST_CALLS = 3  # that are listed under a turn
READING_LINES = 3
MOST_NOTICE_LINES = 14
COMMENT = "» The model's comment, not evidence:"
MORE = "/more shows the rest, and /export saves the last result whole."


def call_line(name: str, arguments: dict[str, Any]) -> str:
    def brief(value: Any) -> str:
        if isinstance(value, list) and len(value) > 8:
            value = [*value[:8], f"…{len(value) - 8:,} more"]
        if isinstance(value, str) and len(value) > 100:
            value = f"{value[:80].rpartition(' ')[0]} …"
        return json.dumps(value, ensure_ascii=False)

    return f"{name}({', '.join(f'{key}={brief(value)}' for key, value in arguments.items())})"


class Display:
    def __init__(self, console: Console, results: bool = True) -> None:
        """Without `results`, a program reads them as JSON, and only each call is told as it starts."""
        self.console = console
        self._results = results
        self._pager = Pager(console)

    def line(self, value: str, style: str = "") -> None:
        self.console.print(text(value, style), soft_wrap=not self.console.is_terminal)

    def blocks(self, blocks: list[Block]) -> None:
        for block in blocks:
            if not (isinstance(block, Table) and not block.rows):
                self.console.print(draw(block, self.console.width))
                self.console.print()

    def tool_started(self, number: int, name: str, arguments: dict[str, Any]) -> None:
        if not self._results:
            self.line(f"[{number}] {call_line(name, arguments)}", "dim")

    def turn(self, turn: Turn) -> None:
        if turn.reading:
            self._print([self._reading(turn.reading)])
        page = self.page(turn, 0)
        assert page
        said = [piece for piece in page.pieces if piece.is_prose]
        self._print([*said, *self._remarks(turn), *page.pieces[len(said) :], *self._footer(turn)])
        if not page.is_last:
            self.line(MORE, "dim")

    def further(self, page: Page) -> None:
        self._print(page.pieces)

    def page(self, turn: Turn, place: int) -> Page | None:
        """The same pages come of a turn that was saved, so that `/more` works in a later command too."""
        prose = turn.answer.prose if turn.answer else ""
        style = "bold" if len(prose) < 600 else ""
        lines = [self._pager.prose(line, style) for line in prose.splitlines()]
        fixed = sum(piece.height for piece in (*self._remarks(turn), *self._footer(turn)))
        room = SCREEN_LINES - fixed - READING_LINES - 1
        return next(islice(self._pager.pages(lines, turn.shown, room), place, None), None)

    def _reading(self, words: str) -> Piece:
        piece = self._pager.prose(f"Read as: {words}.", "dim")
        while piece.height > READING_LINES:  # the answer repeats it in full
            words = words[:-20]
            piece = self._pager.prose(f"Read as: {words}…", "dim")
        return piece

    def _notices(self, turn: Turn) -> list[Piece]:
        notices = turn.answer.notices if turn.answer else []
        pieces = [self._pager.prose(f"! {notice}", "red" if turn.failed else "yellow") for notice in notices]
        shown = len(pieces)
        while shown > 1 and sum(piece.height for piece in pieces[:shown]) > MOST_NOTICE_LINES:
            shown -= 1
        if shown == len(pieces):
            return pieces
        rest = f"! There are {len(pieces) - shown} more warnings; /evidence shows each result's."
        return [*pieces[:shown], self._pager.prose(rest, "yellow")]

    def _remarks(self, turn: Turn) -> list[Piece]:
        """Code's warnings, and then a model's comment, set apart."""
        pieces = self._notices(turn)
        if turn.answer and turn.answer.comment:
            pieces += [self._pager.prose(""), self._pager.prose(f"{COMMENT} {turn.answer.comment}", "italic magenta")]
        return pieces

    def _footer(self, turn: Turn) -> list[Piece]:
        evidence = turn.evidence
        if len(evidence) > MOST_CALLS:
            calls = (
                f"[{evidence[0].number}] to [{evidence[-1].number}] are {len(evidence)} calls; /evidence lists them."
            )
            return [self._pager.prose(calls, "dim")]
        # A partial result's coverage comes with the answer.
        covered = [item.result.get("coverage") for item in turn.shown if item.ok and not item.result.get("truncated")]
        lines = list(dict.fromkeys(filter(None, covered)))[:2]
        for item in evidence:
            call = f"[{item.number}] {call_line(item.name, item.arguments)}"
            lines.append(call if len(call) <= 2 * NARROWEST - 20 else f"{call[: NARROWEST - 1]}…")
        return [self._pager.prose(line, "dim") for line in lines]

    def _print(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            if piece.is_prose:
                self.console.print(piece.drawn, soft_wrap=not self.console.is_terminal)
            else:
                self.console.print(piece.drawn, end="")


def print_reply(reply: Reply, as_json: bool) -> int:
    if as_json:
        print_json({"answer": reply.answer, **reply.more}, indent=2)
    else:
        display = Display(console())
        display.blocks(reply.view)
        display.line(reply.answer)
    return 0
