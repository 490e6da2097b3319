"""Split Cypher into tokens, so that checks see its words and never the insides of strings or comments."""

import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      (?P<comment> //[^\r\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<string> '(?:[^'\\]|\\.)*+'? | "(?:[^"\\]|\\.)*+"? )
    | (?P<quoted> `(?:[^`]|``)*+`? )
    | (?P<number> \d+ (?:\.\d+)? (?:[eE][+-]?\d+)? )
    | (?P<word> [^\W\d]\w* )
    | (?P<symbol> \S )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    kind: str
    text: str  # without its backticks, if it had any
    start: int
    end: int
    depth: int  # brackets open around it

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")

    def is_symbol(self, symbols: str) -> bool:
        return self.kind == "symbol" and self.text in symbols


def tokenize(query: str) -> list[Token]:
    tokens, depth = [], 0
    for match in _TOKEN.finditer(query):
        kind, text = str(match.lastgroup), match.group()
        depth -= kind == "symbol" and text in ")]}"
        if kind != "comment":
            tokens.append(Token(kind, text.strip("`") if kind == "quoted" else text, *match.span(), depth))
        depth += kind == "symbol" and text in "([{"
    return tokens


def keyword(tokens: list[Token], index: int) -> str:
    """The token in capitals if it may be a keyword: a bare word that isn't a property's name."""
    if not 0 <= index < len(tokens) or tokens[index].kind != "word":
        return ""
    return "" if index and tokens[index - 1].is_symbol(".$") else tokens[index].text.upper()
