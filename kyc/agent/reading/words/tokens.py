"""Tokens, and the line of them from which a reading takes what it applies."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

# These only join or point. Every other token must be taken by a reading.
SOFT = frozenset({
    "be", "have", "do", "and", "or", "comma", "stop", "lead", "in", "as", "only", "bank", "opener", "which", "list",
    "any", "when", "where", "money", "that", "one", "other", "use", "resident", "denominated", "any_currency", "single",
    "mentions", "order", "inside",
})  # fmt: skip


class Unclear(Exception):
    """The question can't be run as it stands. The text says why, for the analyst."""


@dataclass(eq=False)
class Token:
    kind: str
    value: Any = None
    text: str = ""
    used: bool = False
    negated: bool = False
    is_on_payments: bool = False  # of a trait: payments state it, for outside parties too

    def __bool__(self) -> bool:
        return bool(self.kind)

    def is_a(self, *names: str) -> bool:
        """Each name is a kind, or "kind:value"."""
        return self.kind in names or (isinstance(self.value, str) and f"{self.kind}:{self.value}" in names)

    @property
    def is_plural(self) -> bool:
        head = self.text.lower().partition(" of ")[0]
        return head.endswith(("s", "people", "activity")) and not head.endswith(("ss", "us"))


class Line(list[Token]):
    def all(self, *names: str) -> list[Token]:
        return [token for token in self if token.is_a(*names)]

    def first(self, *names: str) -> Token:
        """A blank, false token if there is none."""
        return next(iter(self.all(*names)), Token(""))

    def take(self, *names: str) -> list[Token]:
        found = self.all(*names)
        for token in found:
            token.used = True
        return found

    def after(self, token: Token, skip: Collection[str] = ()) -> Token:
        return _first_but(self[self.index(token) + 1 :], skip)

    def before(self, token: Token, skip: Collection[str] = ()) -> Token:
        return _first_but(reversed(self[: self.index(token)]), skip)

    def until(self, token: Token) -> "Line":
        return Line(self[: self.index(token)])

    def since(self, token: Token) -> "Line":
        return Line(self[self.index(token) + 1 :])

    def between(self, first: Token, last: Token) -> "Line":
        return Line(self[self.index(first) + 1 : self.index(last)])

    def without(self, tokens: Collection[Token]) -> "Line":
        return Line(token for token in self if token not in tokens)

    def drop(self, *tokens: Token) -> None:
        self[:] = self.without(tokens)

    def unplaced(self) -> list[str]:
        """The words that no reading took, with neighbours joined."""
        runs: list[list[str]] = [[]]
        for token in self:
            if token.used or token.kind in SOFT:
                runs.append([])
            elif token.text not in runs[-1]:
                runs[-1].append(token.text)
        return list(dict.fromkeys(" ".join(run) for run in runs if run))


def _first_but(tokens: Iterable[Token], skip: Collection[str]) -> Token:
    return next((token for token in tokens if not token.is_a(*skip)), Token(""))
