"""The lists' names, indexed so that only those that could match a query are compared with it."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kyc.graph.lists import Entry, SanctionsList
from kyc.tools.screening.comparison import THRESHOLD, Comparison, Name, compare, general_rarity, initials
from kyc.tools.screening.words import FULL_NAME, Word, likeness, rough_form

WEAK_ALIAS_THRESHOLD = 0.9  # a nickname must be all but exact to mean anything


class Listed(NamedTuple):
    name: Name
    weak: bool
    entry: Entry
    source: SanctionsList


class Index:
    def __init__(self, entries: Iterable[tuple[SanctionsList, Entry]]) -> None:
        self.listed = [
            Listed(Name(text, is_person), weak, entry, source)
            for source, entry in entries
            for text, weak in ((entry.name, False), *((alias.name, alias.weak) for alias in entry.aliases))
            for is_person in ((True, False) if entry.kind is None else (entry.kind == "person",))
        ]
        self._needed = [_words_needed(listed.name) for listed in self.listed]
        self._holders: dict[Word, list[int]] = defaultdict(list)
        self._joined: dict[str, list[int]] = defaultdict(list)
        self._acronyms: dict[str, list[int]] = defaultdict(list)
        bearers: dict[str, set[str]] = defaultdict(set)
        for number, (name, _, entry, _) in enumerate(self.listed):
            for span, own in name.pieces:
                if len(span) > 1:
                    self._joined[own.consonants].append(number)
                elif span.start not in name.minor:
                    self._holders[own].append(number)
                    bearers[own.text].add(entry.id)
            for _, letters in initials(name) if not name.is_person else ():
                self._acronyms[letters].append(number)
        self._bearers = {text: len(ids) for text, ids in bearers.items()}
        self._by: dict[str, dict[str, list[Word]]] = {
            key: defaultdict(list) for key in ("text", "sound", "consonants", "rough")
        }
        for own in self._holders:
            for key, form in zip(self._by, (*own[:3], rough_form(own)), strict=True):
                self._by[key][form].append(own)
        self._forms = {key: list(self._by[key]) for key in ("text", "sound", "rough")}
        self._holding_like = lru_cache(maxsize=50_000)(self._find_holders)

    def rarity(self, text: str) -> float:
        """Common in general, or among the listed."""
        return min(general_rarity(text), max(0.4, 1 - 0.1 * math.log(self._bearers.get(text, 1))))

    def _find_holders(self, own: Word) -> frozenset[int]:
        near = {*self._by["consonants"].get(own.consonants, ()), *self._by["rough"].get(rough_form(own), ())}
        familiar = (text for text, full in FULL_NAME.items() if full == FULL_NAME.get(own.text, own.text))
        near.update(w for text in (FULL_NAME.get(own.text, ""), *familiar) for w in self._by["text"].get(text, ()))
        searches = [("text", own.text, 1 + (len(own.text) > 6)), ("sound", own.sound, 1 + (len(own.text) > 6))]
        for key, form, slips in searches + [("rough", rough_form(own), 1)] * (own.script != "latin"):
            for found, *_ in process.extract(
                form, self._forms[key], scorer=OSA.distance, score_cutoff=slips, limit=None
            ):
                near.update(self._by[key][found])
        return frozenset(number for other in near if likeness(own, other)[0] for number in self._holders[other])

    def _candidates(self, query: Name) -> set[int]:
        """Names that share two words with the query, or one where either has no more, or a joined form."""
        once: set[int] = set()
        twice: set[int] = set()
        for span, own in query.pieces:
            if len(span) == 1 and span.start not in query.minor and (len(own.text) > 1 or not query.is_person):
                holders = self._holding_like(own)
                twice |= once & holders
                once |= holders
                twice.update(self._acronyms.get(own.text, ()) if not query.is_person else ())
            like = self._by["consonants"].get(own.consonants, ()) if len(span) > 1 else ()
            joined = {
                *self._joined.get(own.consonants, ()),
                *(n for o in like if likeness(own, o)[0] for n in self._holders[o]),
            }
            if len(span) > 1 or len(own.text) > 4:
                twice |= joined if len(own.consonants) > 3 or len(span) == len(query.words) else once & joined
                once |= joined
        for _, letters in initials(query) if not query.is_person else ():
            twice.update(n for own in self._by["text"].get(letters, ()) for n in self._holders[own])
        if _words_needed(query) < 2:
            return once | twice
        return twice | {number for number in once if self._needed[number] < 2}

    def search(self, text: str, kind: str | None, scan: bool = False) -> list[tuple[Listed, Comparison]]:
        """The best-matching name of each entry that matches, best first. `scan` compares every name, to test the index."""
        best: dict[tuple[str, str], tuple[Listed, Comparison]] = {}
        for is_person in (True, False) if kind is None else (kind == "person",):
            query = Name(text, is_person)
            for number in range(len(self.listed)) if scan else sorted(self._candidates(query)):
                listed = self.listed[number]
                if listed.name.is_person == is_person and (kind is None or listed.entry.kind in (kind, None)):
                    result, key = compare(query, listed.name, self.rarity), (listed.source.name, listed.entry.id)
                    floor = WEAK_ALIAS_THRESHOLD if listed.weak else THRESHOLD
                    if result.score >= floor and (key not in best or result.score > best[key][1].score):
                        best[key] = listed, result
        return sorted(best.values(), key=lambda found: (-found[1].score, found[0].weak, found[0].entry.id))


def _words_needed(name: Name) -> int:
    return sum(len(name.words[place].text) > 1 for place in name.major)
