"""Does a query fit the schema? One that doesn't runs without error and finds nothing, which reads as "clear"."""

import re
from collections import defaultdict
from collections.abc import Iterable

from kyc.graph.cypher_text import tokenize
from kyc.text import listing

_NAME = r"[^\W\d]\w*"
_MAP = r"(?P<map>\{[^{}]*\})?"
_NODE = re.compile(rf"\(\s*(?P<variable>{_NAME})?\s*(?P<names>:[\w\s:|&!]+?)?\s*{_MAP}\s*(?:\)|(?=WHERE\b))", re.I)
_LINK = re.compile(
    rf"\s*(?P<left><?)\s*-\s*(?:\[\s*(?P<variable>{_NAME})?\s*(?P<names>:[\w\s:|]+?)?\s*(?P<repeat>\*[\d.\s]*)?"
    rf"{_MAP}\s*\])?\s*-\s*(?P<right>>?)\s*"
)
_ACCESS = re.compile(rf"(?<![\w.$])({_NAME})\s*(?:\.\s*({_NAME})|\{{([^{{}}]*)\}})")


def schema_problems(query: str, properties: dict[str, set[str]], patterns: set[tuple[str, str, str]]) -> list[str]:
    """`properties` are by label and by relationship type; `patterns` are (start label, type, end label)."""
    text = _without_literals(query)
    types = {kind for _, kind, _ in patterns}
    labels = properties.keys() - types
    nodes, links = list(_NODE.finditer(text)), list(_LINK.finditer(text))
    problems: list[str] = []
    bound: dict[str, set[str]] = defaultdict(set)
    for parts, known, noun in ((nodes, labels, "label"), (links, types, "relationship type")):
        for part in parts:
            problems += [
                f"There is no {noun} {name}; use {listing(sorted(known), 30, 'or')}." for name in _names(part) - known
            ]
            if part["variable"]:
                bound[part["variable"]] |= _names(part)

    def names_of(part: re.Match[str]) -> set[str]:
        return _names(part) | bound.get(part["variable"], set())

    def check_properties(owners: set[str], used: Iterable[str]) -> None:
        if owners and owners <= properties.keys():
            have = set().union(*(properties[owner] for owner in owners))
            owner = "/".join(sorted(owners))
            problems.extend(
                f"{owner} has no property {name}; it has {listing(sorted(have), 30) or 'none'}."
                for name in used
                if name not in have
            )

    for part in (*nodes, *links):
        check_properties(names_of(part), re.findall(rf"[{{,]\s*({_NAME})\s*:", part["map"] or ""))
    for variable, name, projection in _ACCESS.findall(text):
        check_properties(
            bound.get(variable, set()), [name] if name else re.findall(rf"(?:^|,)\s*\.({_NAME})", projection)
        )

    ending, starting = {node.end(): node for node in nodes}, {node.start(): node for node in nodes}
    for link in links:
        kinds = _names(link) & types
        if kinds and not link["repeat"] and link.start() in ending and link.end() in starting:
            left, right = names_of(ending[link.start()]) & labels, names_of(starting[link.end()]) & labels
            ways = (
                [(right, left)]
                if link["left"]
                else [(left, right)]
                if link["right"]
                else [(left, right), (right, left)]
            )
            real = sorted(pattern for pattern in patterns if pattern[1] in kinds)
            if not any((not a or start in a) and (not b or end in b) for a, b in ways for start, _, end in real):
                shapes = listing((f"(:{start})-[:{kind}]->(:{end})" for start, kind, end in real), last="or")
                problems.append(f"{'|'.join(sorted(kinds))} doesn't run that way; it runs {shapes}.")
    return list(dict.fromkeys(problems))


def _names(part: re.Match[str]) -> set[str]:
    return set(re.findall(r"\w+", part["names"] or ""))


def _without_literals(query: str) -> str:
    """The query without comments, backticks or the insides of strings."""
    pieces, end = [], 0
    for token in tokenize(query):
        pieces.append(" " * (token.start > end) + ("''" if token.kind == "string" else token.text))
        end = token.end
    return "".join(pieces)
