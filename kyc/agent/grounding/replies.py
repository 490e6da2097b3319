"""A model's reply as the analyst gets it: the statements that it points at or speaks of, and its comment."""

import re
from dataclasses import dataclass, field

from kyc.agent.grounding.anchors import anchors_of, plain
from kyc.agent.grounding.comments import is_comment
from kyc.agent.grounding.pool import Pool
from kyc.text import fold, quoted
from kyc.tools.core.statements import Statement, one_line, result_of

MAX_CHARACTERS = 30_000
MAX_SENTENCES = 80
MOST_CITED = 40
MOST_FROM_PROSE = 10
MOST_COMMENTS = 3
FILLER_WORDS = 6  # "Here is what I found" needs no notice that it was left out

_ONE = r"\d{1,6}(?:\.\d{1,6})?"
_CITATION = re.compile(rf"[\[【]\s*{_ONE}(?:\s*[,;–-]\s*{_ONE})*\s*[\]】]")
_RANGE = re.compile(r"(\d+)(?:\.(\d+)(?:\s*[–-]\s*(?:\1\.)?(\d+)(?![.\d]))?)?")
_ONLY_NUMBERS = re.compile(r"\d{1,3}\.\d{1,3}(?:[ ,]+\d{1,3}\.\d{1,3})*")
_MARKER = re.compile(r"(?i)(comment|cannot|unclear)\s*:\s*(.*)")
_BULLET = re.compile(r"^\s*(?:[-•>#|]+|\d{1,2}[.)](?=\s+[^\W\d]))\s*")
# Not after "4." as in "am 4. März", an initial or a title.
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\s\d\.)(?<!\s\d\d\.)(?<!\b[A-Z]\.)(?<!\b[MDS][rs]\.)(?<!\bMrs\.)\s+(?=[^\Wa-z\d]|[¿¡])|(?<=。)"
)


@dataclass
class Grounded:
    statements: list[Statement] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)  # sentences that said something which nothing supports
    dropped_comments: list[str] = field(default_factory=list)
    cannot: list[str] = field(default_factory=list)  # the question's own words, or "" for all of it
    unclear: list[str] = field(default_factory=list)
    is_cited: bool = False  # the model pointed by number
    has_prose: bool = False  # it wrote words of its own, apart from its comment
    surplus: int = 0  # statements past the limit


def ground(reply: str, question: str, pool: Pool) -> Grounded:
    grounded = Grounded()
    remarks = []
    for line in plain(reply[:MAX_CHARACTERS]).splitlines():
        line = _BULLET.sub("", line).strip()
        marked = _MARKER.fullmatch(line)
        if not marked:
            remarks += [(sentence, False) for sentence in _sentences(line)]
        elif marked[1].lower() == "comment":
            remarks += [(sentence, True) for sentence in _sentences(marked[2])]
        else:
            parts = grounded.cannot if marked[1].lower() == "cannot" else grounded.unclear
            parts.append(_as_asked(marked[2], question))

    chosen: list[Statement] = []
    unplaced = []
    for sentence, is_marked in remarks[:MAX_SENTENCES]:
        cited = _cited(sentence, pool)
        grounded.is_cited |= bool(cited)
        chosen += cited
        words = _CITATION.sub("", sentence).strip()
        if not re.search(r"\w", words):
            chosen += [] if cited else _headlines(sentence, pool)
        elif is_marked or is_comment(words, [statement.text for statement in chosen]):
            unplaced.append(words)
        else:
            grounded.has_prose = True
            chosen += _for_prose(words, cited, pool, grounded) or ([] if cited else _headlines(sentence, pool))

    chosen = _distinct(chosen)
    limit = MOST_CITED if grounded.is_cited else MOST_FROM_PROSE
    grounded.surplus = max(0, len(chosen) - limit)
    grounded.statements = _with_what_they_need(chosen[:limit], pool, grounded.is_cited)
    shown = [statement.text for statement in grounded.statements]
    for words in unplaced:
        if not is_comment(words, shown):
            grounded.has_prose = True
            grounded.dropped_comments.append(words)
        elif len(grounded.comments) < MOST_COMMENTS:
            grounded.comments.append(words)
    return grounded


def in_words(statements: list[Statement], pool: Pool) -> str:
    """A line each, with its number. The rows of a query stand under a line that says which."""
    lines = []
    previous = None
    for statement in statements:
        if statement.item != previous and statement.place > 1:
            result = result_of(pool.items[statement.item])
            if result and result.heading() and statement.text in map(one_line, result.details()):
                lines.append(result.heading())
                previous = statement.item
            else:
                previous = None
        else:
            previous = statement.item
        lines.append(f"{statement.text} [{statement.number}]")
    return "\n".join(lines)


def _sentences(line: str) -> list[str]:
    if _ONLY_NUMBERS.fullmatch(line):
        return [f"[{', '.join(line.replace(',', ' ').split())}]"]
    return [sentence.strip() for sentence in _SENTENCE_END.split(line) if sentence.strip()]


def _as_asked(words: str, question: str) -> str:
    """Only the analyst's own words are repeated."""
    words = words.strip(" .?\"“”'")
    return quoted(words) if fold(words) and f" {fold(words)} " in f" {fold(question)} " else ""


def _cited(sentence: str, pool: Pool) -> list[Statement]:
    statements = []
    for citation in _CITATION.findall(re.sub(r"\]\s*(?:[–-]|to)\s*\[", "-", sentence)):
        for item, first, last in _RANGE.findall(citation):
            if first:
                statements += pool.numbered(int(item), int(first), int(last or first))
    return statements


def _headlines(sentence: str, pool: Pool) -> list[Statement]:
    """For whole items, cited as [3]."""
    statements = []
    for citation in _CITATION.findall(sentence):
        for item, first, _ in _RANGE.findall(citation):
            if not first and int(item) in pool.items:
                statements += pool.numbered(int(item), 1, len(pool.items[int(item)].headline.splitlines()))
    return statements


def _for_prose(sentence: str, cited: list[Statement], pool: Pool, grounded: Grounded) -> list[Statement]:
    anchors = anchors_of(sentence)
    is_unsupported = pool.lacks_a_figure_or_id(anchors)
    found = pool.holding(anchors, cited, by_words=not is_unsupported)
    says_something = len(sentence.split()) > FILLER_WORDS and not sentence.endswith(":")
    if is_unsupported or (says_something and not (found or cited)):
        grounded.dropped.append(sentence)
    return found


def _with_what_they_need(statements: list[Statement], pool: Pool, is_cited: bool) -> list[Statement]:
    """A choice of true statements can mislead too, so some come whether or not they were chosen."""
    whole = []
    for statement in statements:
        item = pool.items[statement.item]
        if item.name == "query_records" and not is_cited:  # its own answer, before a row that prose may have misread
            whole += pool.numbered(item.number, 1, 1)
        whole.append(statement)
    for statement in whole:  # grows as it goes, since a calculation may rest on another
        for number in pool.items[statement.item].result.get("sources", []):
            item_number, place = map(int, number.split("."))
            whole += [source for source in pool.numbered(item_number, place, place) if source not in whole]
    return _distinct(whole)


def _distinct(statements: list[Statement]) -> list[Statement]:
    return list({statement.number: statement for statement in statements}.values())
