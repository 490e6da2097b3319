"""The short ways in which a text goes on to speak of someone: "Ms Quill", "Northgate", "the Seller"."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kyc.domain.documents.names import TITLES, Named, goes_on, personal_words, split_legal_form
from kyc.domain.documents.passages import Span
from kyc.domain.documents.text import Text, forms_of

_DEFINED = re.compile(
    r"[^()\n]{0,120}?\([^()\"“‘']{0,30}[\"“‘'*]+(?:the )?([A-Z][^\"”’'*()]{1,40})[\"”’'*]|\.? \(([A-Z]{2,6})\)"
)
_GREETINGS = ("dear", "hi", "hello", "thanks", "but", "and", "when", "the", "if", "as", "in", "for", "both")


class ShortReferences:
    def __init__(self, text: Text, full_names: Iterable[Span]) -> None:
        """`full_names` are where any party is named in more than one word."""
        self._text = text
        self._names = sorted(set(full_names))
        self._bearers: dict[str, set[Span]] = defaultdict(set)  # of each word, the names that have it
        for span in self._names:
            for form in forms_of(text.quote(span)):
                self._bearers[form].add(span)

    def to(self, party: Named, own: set[Span]) -> list[Span]:
        text = self._text
        found = []
        for forms in dict.fromkeys(map(tuple, [*_shortenings(party), *self._defined(own)])):
            if all(
                not self._bearers[form] <= own for form in forms
            ):  # two Quills are named, so "Quill" could be either
                continue
            for first in text.runs(forms):
                last = first + len(forms) - 1
                span = text.span(first, last)
                if _stands_alone(text, first, last) and not self._has_a_name(span):
                    found.append(span)
        return found

    def _has_a_name(self, span: Span) -> bool:
        place = bisect_left(self._names, span.end, key=lambda name: name.start)
        return place > 0 and self._names[place - 1].end > span.start

    def _defined(self, own: set[Span]) -> Iterator[list[str]]:
        """As in: Northgate Freight Ltd, of Leeds (the "Seller")."""
        for span in sorted(own):
            found = _DEFINED.match(self._text.whole, span.end)
            if found and not self._has_a_name(Span(*found.span())):
                yield forms_of(found[1] or found[2])


def _shortenings(party: Named) -> Iterator[list[str]]:
    if party.is_company:
        words, _ = split_legal_form(forms_of(party.name))
        yield from (words[:size] for size in range(1, len(words) + 1))
        if len(words) > 2:
            yield ["".join(word[0] for word in words)]
    elif words := personal_words(party.name):
        yield from (words[cut:] for cut in range(1, len(words)))
        yield words[:1]


def _stands_alone(text: Text, first: int, last: int) -> bool:
    """Not in "Ana Quill" or "Quill Street", which are others."""
    if not text.words[last].is_capitalised or goes_on(text, last + 1):
        return False
    return not goes_on(text, first) or text.words[first - 1].form in (*TITLES, *_GREETINGS)
