"""The lists' names, indexed so that only those that could match a query are compared with it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kyc.domain.screening.alignment import AN_ACRONYM
from kyc.domain.screening.comparison import THRESHOLD, Comparison, compare
from kyc.domain.screening.entries import Entry, SanctionsList
from kyc.domain.screening.names import Name, general_rarity
from kyc.domain.screening.tails import is_a_place
from kyc.domain.screening.words import FORMS_OF, MAX_WORDS, SPELLED_OUT, Word, likeness, rough_form, word

WEAK_ALIAS_THRESHOLD = 0.9  # a nickname must be all but exact to mean anything
LONG_WORD = 7  # letters, from which a word may have two slips
SHORT_WORD = 5  # letters
_SHORT_FORM = re.compile(r"(.{8,}?) ?\(([A-Z][A-Z&./-]{2,11})\)((?: (?i:ltd|limited|llc|inc|co)\.?)*)")


class Listed(NamedTuple):
    name: Name
    weak: bool
    entry: Entry
    source: SanctionsList


Found = tuple[Listed, Comparison]


class _Run(NamedTuple):
    """Several words of a listed name, written as one."""

    number: int
    size: int
    joined: Word


class NameIndex:
    """A name is known by its number, which is its place in `listed`."""

    def __init__(self, entries: Iterable[tuple[SanctionsList, Entry]]) -> None:
        self.listed: list[Listed] = []
        for source, entry in entries:
            self.listed += _names_of(source, entry)
        self._needed = [words_needed(listed.name) for listed in self.listed]

        self._holders: dict[Word, list[int]] = defaultdict(list)
        self._runs: dict[str, list[_Run]] = defaultdict(list)  # by their consonants
        self._acronyms: dict[str, list[int]] = defaultdict(list)
        for number, listed in enumerate(self.listed):
            self._add_name(number, listed)
        self._bearers = self._count_bearers()

        self._near: dict[tuple[str, str], list[Word]] = defaultdict(list)
        self._long: dict[str, dict[Word, str]] = defaultdict(dict)  # by first letter, which two slips must leave alone
        for own in self._holders:
            self._add_word(own)
        self._holding_like = lru_cache(maxsize=50_000)(self._find_holders)

    def _add_name(self, number: int, listed: Listed) -> None:
        name = listed.name
        for span, own in name.pieces:
            if len(span) > 1:
                self._runs[own.consonants].append(_Run(number, len(span), own))
            elif span.start not in name.minor:
                self._holders[own].append(number)
        for _, letters in name.acronyms():
            self._acronyms[letters].append(number)

    def _add_word(self, own: Word) -> None:
        for key in _keys(own, across_scripts=True):
            self._near[key].append(own)
        if len(own.text) >= LONG_WORD:
            self._long[own.text[0]][own] = own.text

    def _count_bearers(self) -> dict[str, int]:
        """How many entries have each word in one of their names."""
        entry_ids: dict[str, set[str]] = defaultdict(set)
        for own, numbers in self._holders.items():
            for number in numbers:
                entry_ids[own.text].add(self.listed[number].entry.id)
        return {text: len(ids) for text, ids in entry_ids.items()}

    def rarity(self, text: str) -> float:
        """Common in general, or among the listed."""
        among_listed = max(0.4, 1 - 0.1 * math.log(self._bearers.get(text, 1)))
        return min(general_rarity(text), among_listed)

    def sounding_like(self, own: Word) -> list[Listed]:
        """The names that hold this word, in any spelling."""
        alike = [other for other in self._near.get(("consonants", own.consonants), ()) if other.sound == own.sound]
        return [
            self.listed[number] for number in sorted({number for other in alike for number in self._holders[other]})
        ]

    def matches(self, query: Name, kind: str | None, scan: bool) -> Iterator[Found]:
        # Any three names have someone's initials, so a name of no stated kind isn't read as an acronym.
        no_acronyms = kind is None and len(query.words) > 1
        numbers = range(len(self.listed)) if scan else self._candidates(query)
        for number in numbers:
            listed = self.listed[number]
            if not fits(listed, query, kind):
                continue
            result = compare(query, listed.name, self.rarity)
            if result.score < _floor(query, listed, result):
                continue
            if no_acronyms and any(AN_ACRONYM in reason for reason in result.reasons):
                continue
            yield listed, result

    def _candidates(self, query: Name) -> list[int]:
        """Names in which every word of the shorter may have its match, since a spare word on each side is no hit."""
        own_need = words_needed(query)
        least_share = 0 if query.is_person else 0.4  # of the longer name's words
        candidates = []
        for number, shared in self.words_shared(query).items():
            their_need = self._needed[number]
            if shared >= min(own_need, their_need) and shared >= least_share * max(own_need, their_need):
                candidates.append(number)
        return sorted(candidates)

    def words_shared(self, query: Name) -> Counter[int]:
        """For each listed name, the most words that it could share with the query."""
        shared: Counter[int] = Counter()
        for span, own in query.pieces:
            is_initial = query.is_person and len(own.text) <= 1
            if len(span) > 1:
                shared.update(dict.fromkeys(self._holding_as_one_word(own), len(span)))
            elif span.start not in query.minor and not is_initial:
                shared.update(self._holding_like(own))
            runs = self._runs.get(own.consonants, ())
            shared.update({run.number: max(len(span), run.size) for run in runs if likeness(own, run.joined)[0]})
            if not query.is_person:
                shared.update(dict.fromkeys(self._acronyms.get(own.text, ()), MAX_WORDS))
        for span, letters in query.acronyms():
            shared.update(dict.fromkeys(self._holders.get(word(letters), ()), len(span)))
        return shared

    def _find_holders(self, own: Word) -> frozenset[int]:
        near: set[Word] = set()
        for key in _keys(own, across_scripts=own.script != "latin"):
            near.update(self._near.get(key, ()))
        if len(own.text) >= LONG_WORD:
            same_start = self._long[own.text[0]]
            slipped = process.extract(own.text, same_start, scorer=OSA.distance, score_cutoff=2, limit=None)
            near.update(other for _, _, other in slipped)
        return self._holding_any_like(own, near)

    def _holding_as_one_word(self, joined: Word) -> frozenset[int]:
        return self._holding_any_like(joined, self._near.get(("consonants", joined.consonants), ()))

    def _holding_any_like(self, own: Word, others: Iterable[Word]) -> frozenset[int]:
        numbers: list[int] = []
        for other in others:
            fit, _ = likeness(own, other)
            if fit:
                numbers += self._holders[other]
        return frozenset(numbers)


def readings(text: str, kind: str | None) -> list[Name]:
    """A name of no stated kind is read both as a person's and as a company's."""
    if kind is None:
        return [Name(text, is_person=True), Name(text, is_person=False)]
    return [Name(text, is_person=kind == "person")]


def fits(listed: Listed, query: Name, kind: str | None) -> bool:
    return listed.name.is_person == query.is_person and (kind is None or listed.entry.kind in (kind, None))


def _floor(query: Name, listed: Listed, result: Comparison) -> float:
    """A firm's name of one word is like many another, and the more so the shorter it is."""
    floor = WEAK_ALIAS_THRESHOLD if listed.weak else THRESHOLD
    if query.is_person or len(query.major) > 1 or any(AN_ACRONYM in reason for reason in result.reasons):
        return floor
    is_short = len(query.text_at(query.major)) < SHORT_WORD
    return 0.97 if is_short else max(floor, 0.85)


def _names_of(source: SanctionsList, entry: Entry) -> Iterator[Listed]:
    for text, is_weak in [(entry.name, False), *((alias.name, alias.weak) for alias in entry.aliases)]:
        forms = [(text, is_weak)]
        if bracketed := _SHORT_FORM.fullmatch(text):  # as in "Butembo Airlines (BAL)"
            forms.append((bracketed[1] + bracketed[3], is_weak))
            if not (bracketed[3] or is_a_place(bracketed[2])):
                forms.append((bracketed[2], True))
        for form, weak in forms:
            for name in readings(form, entry.kind):
                yield Listed(name, weak, entry, source)


def _keys(own: Word, across_scripts: bool) -> Iterator[tuple[str, str]]:
    """Two words one slip apart have in common a form with a letter left out."""
    rough = rough_form(own)
    yield "consonants", own.consonants
    yield "rough", rough
    yield "spelled out", SPELLED_OUT.get(own.text, own.text)
    yield "familiar", FORMS_OF.get(own.text, [own.text])[0]
    forms = [("text", own.text), ("sound", own.sound)]
    if across_scripts and len(rough) > 3:
        forms.append(("rough", rough))
    for name, form in forms:
        for place in range(len(form) + 1):
            yield name, form[:place] + form[place + 1 :]


def words_needed(name: Name) -> int:
    return sum(len(name.words[place].text) > 1 for place in name.major)
