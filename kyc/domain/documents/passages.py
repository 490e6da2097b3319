"""A document's text, cut into sentences and into the passages that are searched and quoted."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

LONGEST = 800  # characters of a passage
SHORTEST = 400  # a paragraph's end closes a passage only from here on
UNDATED = "undated"

_ABBREVIATIONS = "mr mrs ms dr prof st no nr ref co jr sr messrs vs approx acct tel hon rev sgt det insp"
_BREAK = re.compile(
    r"(?P<stop>[.!?。][\"”’')\]]*)\s+(?=[\"“‘(\[]?[^\W\da-z_])"
    r"|\n[ \t>]*\n\s*"
    r"|\n(?=[ \t]*(?:[-*•|#]|\d{1,2}[.)] |[A-Z][\w /'-]{1,30}:))"  # a list's item, a table's row, a form's field
)
_OPENER = re.compile(r"(?:The|This|He|She|It|They|We|His|Her|Its|In|On) ")
_PARAGRAPH_END = re.compile(r"[ \t]*\n[ \t>]*\n")


class Span(NamedTuple):
    start: int
    end: int


class Section(NamedTuple):
    """A run of text with one page and one date."""

    text: str
    page: int | None = None
    date: str | None = None  # if it has another than its document, as a quoted e-mail does


class Passage(NamedTuple):
    place: int  # from 1
    text: str
    page: int | None
    date: str | None


@dataclass
class Document:
    name: str  # of its file, or its address on the web
    title: str
    date: str | None
    sections: list[Section]
    gaps: list[str] = field(default_factory=list)  # what of it could not be read

    @cached_property
    def id(self) -> str:
        """From its words alone, so that a copy under another name or with other line ends is the same document."""
        words = " ".join(word for section in self.sections for word in section.text.split())
        return f"FILE_{hashlib.sha256(words.encode()).hexdigest()[:12].upper()}"

    @cached_property
    def passages(self) -> list[Passage]:
        passages: list[Passage] = []
        for section in self.sections:
            date = None if section.date == UNDATED else section.date or self.date
            for start, end in _packed(section.text):
                text = section.text[start:end]
                passages.append(Passage(len(passages) + 1, text, section.page, date))
        return passages


def sentences(text: str) -> Iterator[Span]:
    start = 0
    for found in _BREAK.finditer(text):
        is_short = found["stop"] == "." and _ends_in_an_abbreviation(text[max(0, found.start() - 8) : found.start()])
        if is_short and not (_PARAGRAPH_END.match(text, found.end("stop")) or _OPENER.match(text, found.end())):
            continue
        yield from _trimmed(text, start, found.end("stop") if found["stop"] else found.start())
        start = found.end()
    yield from _trimmed(text, start, len(text))


def _ends_in_an_abbreviation(text: str) -> bool:
    last = re.split(r"[\s.(]", text)[-1]
    return (len(last) == 1 and last.isalpha()) or last.lower() in _ABBREVIATIONS.split()


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    part = text[start:end]
    if part.strip():
        yield Span(start + len(part) - len(part.lstrip()), start + len(part.rstrip()))


def _pieces(text: str) -> Iterator[Span]:
    """Sentences, with one that is too long for a passage cut between its lines or words."""
    for start, end in sentences(text):
        while end - start > LONGEST:
            earliest, limit = start + SHORTEST, start + LONGEST
            cuts = (text.rfind(mark, earliest, limit) for mark in ("\n", "; ", ", ", " "))
            cut = next((place + 1 for place in cuts if place > 0), limit)
            yield from _trimmed(text, start, cut)
            start = cut
        yield from _trimmed(text, start, end)


def _packed(text: str) -> list[Span]:
    spans: list[Span] = []
    for piece in _pieces(text):
        if spans and _has_room(text, spans[-1], piece):
            spans[-1] = Span(spans[-1].start, piece.end)
        else:
            spans.append(piece)
    return spans


def _has_room(text: str, passage: Span, piece: Span) -> bool:
    is_whole = passage.end - passage.start >= SHORTEST and _PARAGRAPH_END.match(text, passage.end)
    return not is_whole and piece.end - passage.start <= LONGEST


def whole_sentences(text: str, quotation: str) -> str | None:
    """The sentences in which the quotation stands, if it does. Part of one could leave out its "not"."""
    words = [re.sub("[\"'‘’“”]", "[\"'‘’“”]", re.escape(word)) for word in quotation.strip(' "“”').split()]
    found = re.search(r"[\s>]+".join(words), text, re.IGNORECASE) if words else None
    if not found:
        return None
    touched = [span for span in sentences(text) if span.start < found.end() and span.end > found.start()]
    return " ".join(text[touched[0].start : touched[-1].end].split())
