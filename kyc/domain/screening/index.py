"""Searching the lists for what a payment or a record gives: a name, part of one, one with a tail, or a number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from kyc.domain.accounts import is_placeholder
from kyc.domain.screening.comparison import THRESHOLD, Comparison, compare
from kyc.domain.screening.entries import Entry, SanctionsList
from kyc.domain.screening.name_index import (
    SHORT_WORD,
    WEAK_ALIAS_THRESHOLD,
    Found,
    Listed,
    NameIndex,
    fits,
    readings,
    words_needed,
)
from kyc.domain.screening.names import Name, is_everyday
from kyc.domain.screening.tails import is_a_place, without_tails
from kyc.domain.screening.words import LEGAL_FORMS
from kyc.text import fold

CUT_LENGTHS = (*range(30, 37), 40, 69, 70)  # of a name that a payment's field may have cut
MOST_BEARERS = 20  # among the listed, of a word that means something alone
LONGEST_IN_TEXT = 10  # words
SHORTEST_IN_TEXT = 8  # letters, of a name of one word
# What a guess at the name's extent costs, and the scores of matches that compare no names.
TAIL = 0.03
CUT = 0.08
NUMBER = 0.95
IN_TEXT = 0.85


_NUMBER_LABEL = re.compile(r"^(?:(?:imo|mmsi|passport|number|no|id|reg|registration|tax)(?: |(?=\d{7})))+")
# A Russian name in Czech or in scholars' spelling has these, where the lists have two letters.
_HACEKS = str.maketrans({"š": "sh", "Š": "Sh", "č": "ch", "Č": "Ch", "ž": "zh", "Ž": "Zh"})


class Index(NameIndex):
    def __init__(self, entries: Iterable[tuple[SanctionsList, Entry]]) -> None:
        super().__init__(entries)
        self._verbatim: dict[str, list[Listed]] = defaultdict(list)
        self._numbers: dict[str, list[Listed]] = defaultdict(list)
        last = None
        for listed in self.listed:
            if len(listed.name.major) > 1 and not listed.weak:
                self._verbatim[_in_any_order(listed.name.text)].append(listed)
            if listed.entry is not last:  # its primary name
                last = listed.entry
                for key in set(map(_number_key, (*last.identifiers, *last.other_numbers))) - {""}:
                    self._numbers[key].append(listed)

    def search(self, text: str, kind: str | None, scan: bool = False, lone_words: bool = True) -> list[Found]:
        """The best name of each entry that matches, best first. `scan` compares every name, to test the index."""
        best: dict[tuple[str, str], Found] = {}
        for listed, result in self._every_match(text, kind, scan, lone_words):
            key = (listed.source.name, listed.entry.id)
            if key not in best or result.score > best[key][1].score:
                best[key] = (listed, result)
        # A kind that was recorded wrongly mustn't hide a name with the very same words.
        for listed in self._verbatim.get(_in_any_order(text), ()):
            key = (listed.source.name, listed.entry.id)
            best.setdefault(key, (listed, Comparison(1, ["the same words"])))
        return sorted(best.values(), key=_best_first)

    def _every_match(self, text: str, kind: str | None, scan: bool, lone_words: bool) -> Iterator[Found]:
        if is_placeholder(text):
            return
        yield from self.with_number(text)
        for query in readings(text, kind):
            yield from self.matches(query, kind, scan)
            if len(text) in CUT_LENGTHS:
                yield from self._as_cut_short(query, kind)
            if lone_words:
                yield from self._as_a_lone_word(query, kind)
        if (spelled := text.translate(_HACEKS)) != text:
            for query in readings(spelled, kind):
                yield from self.matches(query, kind, scan)
        for name in without_tails(text) if kind != "vessel" else ():
            for query in readings(name, kind):
                if not query.is_person and all(is_everyday(query.words[place].text) for place in query.major):
                    continue  # the place may be all that tells it from others: National Bank, Kuwait
                for listed, result in self.matches(query, kind, scan):
                    # Of one word, only the very same one will do.
                    if result.score - TAIL >= (THRESHOLD if len(query.major) > 1 else WEAK_ALIAS_THRESHOLD):
                        yield listed, _lessened(result, TAIL, f"read as {name}, without what looks like an address")

    def with_number(self, text: str) -> list[Found]:
        """The entries that have this passport, registration or IMO number, or this wallet."""
        holders = self._numbers.get(_number_key(text), ())
        return [(listed, Comparison(NUMBER, [f"the number {text.strip()} is listed"])) for listed in holders]

    def within(self, text: str) -> Iterator[Found]:
        """The listed names that stand in a text, word for word, but for legal forms and middle names."""
        words = fold(text).split()
        for start in range(len(words)):
            for end in range(start + 1, min(start + LONGEST_IN_TEXT, len(words)) + 1):
                if words[end - 1] not in self._words_in_text:
                    break
                bearers = self._in_text.get(" ".join(sorted(words[start:end])), ())
                if bearers and _tells_much(words[start:end]):
                    yield from (
                        (listed, Comparison(IN_TEXT, ["the same words stand in the text"])) for listed in bearers
                    )

    @cached_property
    def _in_text(self) -> dict[str, list[Listed]]:
        forms = defaultdict(list)
        for listed in self.listed:
            name = listed.name
            whole = fold(name.text).split()
            shorter = [own for own in whole if own not in LEGAL_FORMS]
            if name.is_person and len(name.major) > 2:
                shorter = [name.words[name.major[0]].text, *(own.text for own in name.family_names)]
            for words in (whole, shorter) if not listed.weak else ():
                if len(words) > 1 or not name.is_person:
                    forms[" ".join(sorted(words))].append(listed)
        return forms

    @cached_property
    def _words_in_text(self) -> set[str]:
        return {own for words in self._in_text for own in words.split()}

    def _as_cut_short(self, query: Name, kind: str | None) -> Iterator[Found]:
        """Against each listed name as it would be if it were cut there too."""
        if len(query.words) < 3:
            return
        *whole, last = query.words
        needed = words_needed(query) - 1
        for number, shared in sorted(self.words_shared(query).items()):
            listed = self.listed[number]
            theirs = listed.name.words
            if shared < max(2, needed) or len(theirs) < len(query.words) or not fits(listed, query, kind):
                continue
            if listed.weak or not theirs[len(whole)].text.startswith(last.text):
                continue
            start = range(len(whole))
            ours = Name(query.text_at(start), query.is_person)
            result = compare(ours, Name(listed.name.text_at(start), query.is_person), self.rarity)
            if result.score - CUT >= THRESHOLD:
                yield listed, _lessened(result, CUT, "read as cut short")

    def _as_a_lone_word(self, query: Name, kind: str | None) -> Iterator[Found]:
        """A rare family name by itself, or the one rare word of a firm's name."""
        if len(query.major) != 1 or (not query.is_person and len(query.words) > 1):
            return
        own = query.words[query.major[0]]
        if len(own.text) <= SHORT_WORD or not own.text.isalpha() or is_everyday(own.text):
            return
        bearers = self.sounding_like(own)
        if len({listed.entry.id for listed in bearers}) > MOST_BEARERS:
            return
        for listed in bearers:
            name = listed.name
            telling = [name.words[place] for place in name.major]
            if name.is_person:
                telling = name.family_names
            else:
                telling = [other for other in telling if other.sound == own.sound or not is_everyday(other.text)]
            is_alone = name.is_person or len(telling) == 1
            if is_alone and not listed.weak and fits(listed, query, kind) and own.sound in [w.sound for w in telling]:
                yield listed, Comparison(THRESHOLD, [f"only one word is given, and {own.text} is a rare one"])


def _tells_much(words: list[str]) -> bool:
    rare = [own for own in words if len(own) > 2 and own.isalpha() and not is_everyday(own)]
    if len(words) == 1:
        return bool(rare) and len(rare[0]) >= SHORTEST_IN_TEXT and not is_a_place(rare[0])
    return bool(rare) or len(words) > 2


def _lessened(result: Comparison, cost: float, reason: str) -> Comparison:
    return Comparison(round(result.score - cost, 3), [*result.reasons, f"{reason} (−{cost:.2f})"])


def _number_key(text: str) -> str:
    """Empty for what is too short, or too plain, to be one party's alone."""
    key = _NUMBER_LABEL.sub("", fold(text)).replace(" ", "")
    is_long_enough = len(key) >= (7 if key.isdigit() else 6)
    return key if is_long_enough and len(set(re.findall(r"\d", key))) > 2 else ""


def _best_first(found: Found) -> tuple[float, bool, str]:
    listed, result = found
    return -result.score, listed.weak, listed.entry.id


def _in_any_order(text: str) -> str:
    return " ".join(sorted(fold(text).split()))
