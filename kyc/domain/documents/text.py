"""A document's passages as one text, in which a place can be turned into a word, a sentence or a passage."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from kyc.domain.documents.passages import Passage, Span, sentences
from kyc.text import fold

_WORD = re.compile(r"(?:O (?=[A-Z][a-z]))?[^\W_](?:[^\W_]|[\u0300-\u036f]|['’](?![sS]\b)(?=\w))*")


class Word(NamedTuple):
    form: str  # in which it is compared
    start: int
    end: int
    is_capitalised: bool  # or of a script that has no capitals


@lru_cache(maxsize=200_000)
def form_of(word: str) -> str:
    """The same for Müller, Muller and Mueller."""
    return re.sub("(?<=[aou])e(?=.)", "", fold(word).replace(" ", ""))


def forms_of(text: str) -> list[str]:
    return [form_of(word) for word in _WORD.findall(text)]


class Text:
    def __init__(self, passages: Sequence[Passage], date: str | None = None) -> None:
        self.date = date
        self._starts = []
        parts, length = [], 0
        for passage in passages:
            self._starts.append(length)
            parts.append(passage.text)
            length += len(passage.text) + 2
        self.whole = "\n\n".join(parts)
        self.words = [
            Word(form_of(found[0]), *found.span(), found[0][0].isalpha() and not found[0][0].islower())
            for found in _WORD.finditer(self.whole)
        ]

    @cached_property
    def sentences(self) -> list[Span]:
        return list(sentences(self.whole))

    @cached_property
    def places_of(self) -> dict[str, list[int]]:
        """Where each form stands among the words."""
        places: dict[str, list[int]] = {}
        for place, word in enumerate(self.words):
            places.setdefault(word.form, []).append(place)
        return places

    def passage_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def sentence_at(self, offset: int) -> int:
        return max(0, bisect_right(self.sentences, offset, key=lambda span: span.start) - 1)

    def sentence(self, number: int) -> str:
        return self.quote(self.sentences[number])

    def quote(self, span: Span) -> str:
        return " ".join(self.whole[span.start : span.end].split())

    def span(self, first: int, last: int) -> Span:
        """Of the words at these places, and those between."""
        return Span(self.words[first].start, self.words[last].end)

    def gap_before(self, place: int) -> str:
        """What stands between this word and the last. At either end of the text, a paragraph's end."""
        if not 0 < place < len(self.words):
            return "\n\n"
        return self.whole[self.words[place - 1].end : self.words[place].start]

    def runs(self, forms: Sequence[str]) -> list[int]:
        """Where these words stand one after another."""
        starts = self.places_of.get(forms[0], []) if forms else []
        return [at for at in starts if [word.form for word in self.words[at : at + len(forms)]] == list(forms)]
