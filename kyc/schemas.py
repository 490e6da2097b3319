"""The shapes that tools return, and the blocks from which the terminal draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import BaseModel


@dataclass
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]
    title: str = ""


@dataclass
class Tree:
    label: str
    branches: Sequence["Tree | str"] = field(default_factory=list)


@dataclass
class Code:
    text: str


Block = Table | Tree | Code | str


class Key(NamedTuple):
    """What identifies an entity. An id alone doesn't: customer 17 and account 17 may be strangers."""

    label: str
    id: str

    def __str__(self) -> str:
        """The form in which a tool's argument names exactly this entity."""
        return f"{self.label}:{self.id}"


def known_name(id: str, name: str | None) -> str | None:
    """The name, unless it only repeats a serial number, as in a graph that has no names to give."""
    if name == id and any(character.isdigit() for character in id):
        return None
    return name


ASKED_ABOUT = "asked about"  # a trait


class Subject(BaseModel):
    """Something in a result that a later question may point at."""

    id: str
    label: str
    name: str | None = None
    traits: list[str] = []  # what "the one with…" can go on to say
    in_focus: bool = True  # whether "them" means it

    @property
    def key(self) -> Key:
        return Key(self.label, self.id)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.id})" if known_name(self.id, self.name) else self.id


class Result(BaseModel):
    """Every result says what it covers, so that a partial search can't pass for a complete one."""

    coverage: str = ""
    total: int | None = None
    truncated: bool = False
    warnings: list[str] = []

    def headline(self) -> str:
        """The answer in a sentence or two."""
        raise NotImplementedError

    def details(self) -> list[str]:
        """All that the view shows, as sentences, the most telling first.

        An answer may quote any one beside those of other results, so each names whom it is about.
        """
        return []

    def heading(self) -> str:
        """What goes above details that can't stand alone, such as the rows of a query."""
        return ""

    def alarms(self) -> list[str]:
        """Statements that no answer may leave out, such as a sanctions hit or that something was stored."""
        return []

    def view(self) -> list[Block]:
        return []

    def subjects(self) -> list[Subject]:
        return []

    def sheets(self) -> list[Table]:
        """What an export holds. A number in a cell is a Decimal or an int, and all else is text."""
        return [block for block in self.view() if isinstance(block, Table) and block.rows]


@dataclass
class Reply:
    """What a command that is no tool has to say."""

    answer: str
    view: list[Block] = field(default_factory=list)
    more: dict[str, Any] = field(default_factory=dict)  # for the JSON
