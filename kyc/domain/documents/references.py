"""The short ways in which a text goes on to speak of someone: "Ms Quill", "Northgate", "the Seller"."""

import re
from collections.abc import Iterator, Sequence

from kyc.domain.documents.names import TITLES, Named, goes_on, personal_words, split_legal_form
from kyc.domain.documents.passages import Span
from kyc.domain.documents.text import Text, forms_of

_DEFINED = re.compile(
    r"[^()\n]{0,120}?\([^()\"“‘']{0,30}[\"“‘'*]+(?:the )?([A-Z][^\"”’'*()]{1,40})[\"”’'*]|\.? \(([A-Z]{2,6})\)"
)
_GREETINGS = ("dear", "hi", "hello", "thanks", "but", "and", "when", "the", "if", "as", "in", "for", "both")


def short_references(text: Text, party: Named, own: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """`own` and `others` are where this party and any other are named in full."""
    taken = {offset for span in (*own, *others) for offset in range(*span)}
    rivals = {form for span in others if span not in own for form in forms_of(text.quote(span))}
    found = []
    for forms in [*_shortenings(party), *_defined(text, own, others)]:
        if set(forms) <= rivals:  # two Quills are named, so "Quill" could be either
            continue
        for first in text.runs(forms):
            last = first + len(forms) - 1
            span = text.span(first, last)
            if span.start not in taken and _stands_alone(text, first, last):
                found.append(span)
    return found


def _shortenings(party: Named) -> Iterator[list[str]]:
    if party.is_company:
        words, _ = split_legal_form(forms_of(party.name))
        yield from (words[:size] for size in range(1, len(words) + 1))
        if len(words) > 2:
            yield ["".join(word[0] for word in words)]
    elif words := personal_words(party.name):
        yield from (words[cut:] for cut in range(1, len(words)))
        yield words[:1]


def _defined(text: Text, own: Sequence[Span], others: Sequence[Span]) -> Iterator[list[str]]:
    """As in: Northgate Freight Ltd, of Leeds (the "Seller")."""
    for span in own:
        found = _DEFINED.match(text.whole, span.end)
        if found and not any(span.end <= other.start < found.end() for other in others):
            yield forms_of(found[1] or found[2])


def _stands_alone(text: Text, first: int, last: int) -> bool:
    """Not in "Ana Quill" or "Quill Street", which are others."""
    if not text.words[last].is_capitalised or goes_on(text, last + 1):
        return False
    return not goes_on(text, first) or text.words[first - 1].form in (*TITLES, *_GREETINGS)
