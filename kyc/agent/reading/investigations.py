"""Reading a question as one of the fixed investigations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from kyc.agent.reading.filling import Filler
from kyc.agent.reading.mentions import MENTION
from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.readings import Reading
from kyc.agent.reading.question import Question
from kyc.agent.reading.words.tagging import Tagger
from kyc.agent.reading.words.tokens import Unclear
from kyc.agent.reading.words.vocabulary import load_words
from kyc.graph.connection import Graph
from kyc.text import stems
from kyc.tools.core.arguments import Cue, marks
from kyc.tools.core.definition import AnyTool

QUERY_RANK = 5
# Tokens that never narrow an investigation, whatever their words.
_IDLE = (
    *("be", "have", "do", "and", "or", "comma", "stop", "where", "lead", "in", "as", "only", "bank", "opener", "which"),
    *("list", "any", "that", "one", "other", "pronoun", "party", "mention", "verb:weak", "use", "place"),
)
_NARROWING = ("not", "absent", "period", "bound", "country", "currency", "flag", "quoted", "weekday", "count")


@dataclass(frozen=True)
class Signs:
    pattern: re.Pattern[str]
    words: frozenset[str]  # stems
    says: str
    rank: int = QUERY_RANK + 1
    takes: str | None = None  # the label that a named entity must have
    arguments: dict[str, Any] = field(default_factory=dict)


@cache
def _described() -> dict[str, Any]:
    return dict(load_words(Path(__file__).with_name("investigations.yaml")))


@cache
def known_words() -> set[str]:
    """Those towards which a slip is mended."""
    entries = [entry for entry in _described().values() if isinstance(entry, dict)]
    text = " ".join(f"{entry.get('words', '')} {entry['signs']}".replace("\\b", " ") for entry in entries)
    return set(re.findall(r"(?<![\w\\])[a-z]{4,}(?![\w\\(\[?])", text))


def words_of_the_tools(tools: dict[str, AnyTool]) -> set[str]:
    cues = [
        cue.pattern
        for tool in tools.values()
        for name in tool.arguments.model_fields
        for cue in marks(tool.arguments, name, Cue)
    ]
    text = " ".join([*(example for tool in tools.values() for example in tool.examples), *cues]).replace("\\b", " ")
    return set(re.findall(r"(?<![\w\\])[a-z]{4,}(?![\w\\(\[])", text.lower()))


def signs_of(tool: AnyTool) -> Signs:
    return _signs(tool.name, tool.summary)


@cache
def _signs(name: str, summary: str) -> Signs:
    entry = dict(_described().get(name) or {})
    pattern = entry.pop("signs", None) or rf"\b{name.replace('_', '[ _]')}\b"
    words = frozenset(stems(f"{_described()['common']} {entry.pop('words', '')}"))
    return Signs(re.compile(pattern.replace("\n", "")), words, entry.pop("says", summary.rstrip(".")), **entry)


class Investigations:
    def __init__(self, question: Question, context: Context, graph: Graph) -> None:
        self._question = question
        self._context = context
        self._graph = graph

    def readings(self, tools: dict[str, AnyTool]) -> Iterator[tuple[int, Reading]]:
        """Each tool of which the question shows a sign, with its rank."""
        wording = self._question.wording.lower()
        for tool in tools.values():
            signs = signs_of(tool)
            labels = [mention.labels for mention in self._question.mentions if mention.labels]
            fits = not signs.takes or all(signs.takes in own for own in labels)
            if tool.writes == "nothing" and tool.name != "calculate" and fits and signs.pattern.search(wording):
                yield signs.rank, self.fill(tool)

    def fill(self, tool: AnyTool) -> Reading:
        filler = Filler(tool, self._question, self._context, self._graph)
        signs = signs_of(tool)
        try:
            filling = filler.fill()
            unplaced = filling.unapplied + ([] if filling.takes_any_words else self.left_over(filler.rest, signs))
        except Unclear as unclear:
            return Reading(tool.name, [], [self._question.text], str(unclear))
        calls = [call | signs.arguments for call in filling.calls]
        return Reading(tool.name, calls, unplaced, filling.missing, filling.needs_summary)

    def left_over(self, rest: str, signs: Signs) -> list[str]:
        """The words of `rest` that are neither a sign of the tool nor a way to say what it does."""
        wording = self._question.wording
        letters = [own if kept != " " else " " for own, kept in zip(wording, rest, strict=False)]
        for match in signs.pattern.finditer(wording.lower()):
            if ".*" not in signs.pattern.pattern or len(match[0].split()) <= 4:
                letters[match.start() : match.end()] = " " * len(match[0])
        if counted := re.search(
            r"(?i)\b(?:how many|number of|count(?: of)?)(?= (?:\w+ )?(?:rings|loops|cycles|alerts|findings|networks"
            r"|hits|notes)\b)",
            wording,
        ):
            letters[counted.start() : counted.end()] = " " * len(counted[0])
        for match in re.finditer(r"(?i)\b(?:for )?today\b", wording) if "today" in signs.words else ():
            letters[match.start() : match.end()] = " " * len(match[0])
        text = " ".join("".join(letters).replace(MENTION, " ").split())
        line = Tagger(self._context.vocabulary, self._context.periods(), has_earlier=True).tag(text, [])
        for token in line:
            is_own_word = set(stems(token.text)) <= signs.words or signs.pattern.search(token.text.lower())
            token.used = token.is_a(*_IDLE) or (bool(is_own_word) and not token.is_a(*_NARROWING))
        # "Is she linked to Ben?" is not about Ben alone.
        strays = re.findall(r"\b(?:he|she)\b", rest.partition(MENTION)[0]) if MENTION in rest else []
        return [*strays, *line.unplaced()]
