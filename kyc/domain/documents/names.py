"""Finding the names of the bank's parties in a text, however they are turned round, shortened or filled out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from kyc.domain.documents.passages import Span
from kyc.domain.documents.text import Text, forms_of
from kyc.domain.screening.names import is_everyday
from kyc.domain.screening.words import FORMS_OF, LEGAL_FORMS, PARTICLES, SAME
from kyc.schemas import Key

# A whole name; one with a middle name more or less; an initial and a family name, or the start of a firm's name.
Fit = Literal["whole", "varied", "partial"]
FITS: tuple[Fit, ...] = ("whole", "varied", "partial")
MOST_WORDS = 8
MOST_FAMILIES = 30  # in a text; among more, a given name would fit one by chance
TITLES = frozenset("mr mrs ms miss mx dr prof sir dame lady lord herr frau mme sr sra dhr mevr rev".split())  # noqa: SIM905

_FORMS = {"".join(forms_of(form)) for form in LEGAL_FORMS} | {"dac", "clg", "uc", "vof", "ug", "pc", "pllc", "lda"}
_FORMS |= {"proprietary", "ltee", "private", "spzoo", "sadecv"}
_SAME_FORM = {"limited": "ltd", "incorporated": "inc", "corporation": "corp", "company": "co"}
_SAME_FORM |= {"proprietary": "pty", "private": "pvt", "ltee": "ltd"}
_SPELLED_OUT = {"ltdliabilityco": "llc", "publicltdco": "plc", "pl": "ptyltd"}
_SAME_WORD = {"".join(forms_of(short)): "".join(forms_of(whole)) for short, whole in SAME.items()}
_IDLE = ("and", "the", "et", "und")  # "&" is no word, so neither is "and"
_PLACES = frozenset(forms_of("street road avenue lane drive park school hospital square bridge foundation trust"))
_KIN = ("wife", "husband", "partner", "son", "daughter", "brother", "sister", "mother", "father")
_JOINS = re.compile(r"[.*]{0,2}(?:[ \u00a0]{1,2}|/| [(\"“]|[)\"”] |\s?[-&]\s?| ?\n[> ]*)?")
_ONE_SPACE = re.compile(r"[ \u00a0-]| & ")


class Named(NamedTuple):
    """A party as the bank has it."""

    key: Key
    name: str
    is_company: bool
    aliases: list[str]


class Sighting(NamedTuple):
    key: Key
    span: Span
    fit: Fit
    legal_form: Literal["same", "other", "none"] = "none"


class _Entry(NamedTuple):
    key: Key
    fit: Fit
    legal_form: str | None = None  # none for a person


def split_legal_form(forms: list[str]) -> tuple[list[str], str]:
    """A firm's own words, and its legal form as one word: "B.V." is "bv"."""
    forms = [form for form in forms if form not in _IDLE]
    for size in range(1, len(forms)):
        if legal_form := _as_legal_form(forms[size:]):
            return [_SAME_WORD.get(form, form) for form in forms[:size]], legal_form
    return [_SAME_WORD.get(form, form) for form in forms], ""


def _as_legal_form(forms: list[str]) -> str:
    joined = "".join(_SAME_FORM.get(form, form) for form in forms)
    if joined in _SPELLED_OUT:
        return _SPELLED_OUT[joined]
    return joined if joined in _FORMS or all(form in _FORMS for form in forms) else ""


def personal_words(name: str) -> list[str]:
    """Given names first, without titles."""
    if name.count(",") == 1:
        name = " ".join(reversed(name.split(",")))
    return [form for form in forms_of(name) if form not in TITLES]


class NameIndex:
    def __init__(self, parties: Iterable[Named]) -> None:
        self._runs: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)
        self._turned: dict[tuple[str, ...], list[_Entry]] = defaultdict(list)  # the family name first
        self._ends: dict[tuple[str, str], list[_Entry]] = defaultdict(list)  # a first word, and a last
        for party in parties:
            for name in (party.name, *party.aliases):
                if party.is_company:
                    self._add_company(party.key, name, is_alias=name != party.name)
                else:
                    self._add_person(party.key, personal_words(name))
        self._openers = {words[0] for index in (self._runs, self._turned, self._ends) for words in index}

    def _add_company(self, key: Key, name: str, is_alias: bool) -> None:
        own, legal_form = split_legal_form(forms_of(name))
        if own:
            self._runs[tuple(own)].append(_Entry(key, "varied" if is_alias else "whole", legal_form))
        for size in range(1, len(own)):
            self._runs[tuple(own[:size])].append(_Entry(key, "partial", legal_form))

    def _add_person(self, key: Key, words: list[str]) -> None:
        if not words or any(word.isdigit() for word in words):
            return
        self._runs[tuple(words)].append(_Entry(key, "whole" if words[1:] or not words[0].isascii() else "partial"))
        for cut in range(1, len(words)):
            self._turned[(*words[cut:], *words[:cut])].append(_Entry(key, "whole"))
            if words[cut] not in PARTICLES:  # of two family names, either may be used
                for given in FORMS_OF.get(words[0], words[:1]):
                    self._ends[given, words[cut]].append(_Entry(key, "varied"))
                self._ends[words[0][0], words[cut]].append(_Entry(key, "partial"))
        if len(words) > 2:
            self._turned[tuple(reversed(words))].append(_Entry(key, "whole"))
            self._turned[words[-1], words[0]].append(_Entry(key, "varied"))

    def sightings(self, text: Text) -> Iterator[Sighting]:
        """At each place, the longest name that stands there, for every party that has it."""
        named: list[Sighting] = []
        place = 0
        while place < len(text.words):
            found, place = self._at(text, place) if text.words[place].form in self._openers else ([], place + 1)
            named += found
        yield from named
        yield from self._relatives(text, named)

    def _relatives(self, text: Text, named: list[Sighting]) -> Iterator[Sighting]:
        """ "His wife, Fiona" has the family name of someone who is named in full."""
        families = {word for one in named if one.fit != "partial" for word in personal_words(text.quote(one.span))[-1:]}
        for place in (place + 1 for word in _KIN for place in text.places_of.get(word, [])):
            is_a_given_name = text.gap_before(place) in (" ", ", ") and text.words[place].is_capitalised
            if is_a_given_name and not goes_on(text, place + 1) and len(families) <= MOST_FAMILIES:
                entries = [
                    entry for family in families for entry in self._ends.get((text.words[place].form, family), [])
                ]
                yield from (Sighting(entry.key, text.span(place, place), "partial") for entry in sorted(entries))

    def _at(self, text: Text, first: int) -> tuple[list[Sighting], int]:
        """And the place from which to go on."""
        for last in range(_reach(text, first), first - 1, -1):
            entries = self._entries(text, first, last)
            legal_form, end = _legal_form_after(text, last)
            companies = [entry for entry in entries if entry.legal_form is not None]
            if companies and not _is_part_of_another_firm(text, first, end):
                return _best(_of_companies(text, companies, first, end, legal_form)), end + 1
            if entries and not companies and not _names_a_firm_or_place(text, last):
                return _best(_of_people(text, entries, first, last)), last + 1
        return [], first + 1

    def _entries(self, text: Text, first: int, last: int) -> list[_Entry]:
        words = text.words[first : last + 1]
        forms = tuple(word.form for word in words)
        turned = self._turned.get(forms, []) if words[-1].is_capitalised else []
        if any("," in text.gap_before(place) for place in range(first + 1, last + 1)):
            return turned
        firm = tuple(_SAME_WORD.get(form, form) for form in forms if form not in _IDLE)
        entries = [entry for entry in self._runs.get(forms, []) if entry.legal_form is None]
        if forms[-1] not in _IDLE:
            entries += [entry for entry in self._runs.get(firm, []) if entry.legal_form is not None]
        if not (words[0].is_capitalised or words[0].form.isdigit()):  # only a whole name is told in lower case
            return [entry._replace(fit="partial") for entry in entries if entry.fit == "whole" and words[1:]]
        if not words[1:] and is_everyday(forms[0]):
            return [entry for entry in entries if entry.fit != "partial"]
        if 2 <= len(words) <= 5 and all(word.is_capitalised or word.form in PARTICLES for word in words):
            entries += self._ends.get((forms[0], forms[-1]), [])
        return entries + turned


def _reach(text: Text, first: int) -> int:
    """The last word that could belong to a name which begins here."""
    last = first
    while last + 1 < len(text.words) and last - first < MOST_WORDS:
        gap = text.gap_before(last + 1)
        ends_a_sentence = gap.startswith(".") and len(text.words[last].form) > 2 and text.words[last].form != "pty"
        if ends_a_sentence or not (_JOINS.fullmatch(gap) or gap == ", "):
            break
        last += 1
    return last


def _legal_form_after(text: Text, last: int) -> tuple[str, int]:
    for end in range(_reach(text, last), last, -1):
        words = text.words[last + 1 : end + 1]
        legal_form = _as_legal_form([word.form for word in words])
        if legal_form and (words[0].is_capitalised or len(legal_form) > 2 or len(words[0].form) == 1):
            return legal_form, end
    return "", last


def goes_on(text: Text, place: int) -> bool:
    """Whether the word at this place and the one before are capitalised, and stand side by side."""
    if not _ONE_SPACE.fullmatch(text.gap_before(place)):
        return False
    return text.words[place].is_capitalised and text.words[place - 1].is_capitalised


def _names_a_firm_or_place(text: Text, last: int) -> bool:
    """Marta Quill Holdings Ltd and Marta Quill Road are not Marta Quill."""
    place = last + 1
    while place <= last + 4 and goes_on(text, place):
        form = text.words[place].form
        if form in _PLACES or (form in _FORMS and len(form) > 2):
            return True
        place += 1
    return False


def _is_part_of_another_firm(text: Text, first: int, last: int) -> bool:
    return text.words[last].form not in _FORMS and _names_a_firm_or_place(text, last)


def _of_companies(text: Text, entries: list[_Entry], first: int, last: int, written: str) -> Iterator[Sighting]:
    span = text.span(first, last)
    opens_a_sentence = first < 2 or not _ONE_SPACE.fullmatch(text.gap_before(first - 1))
    has_more_before = goes_on(text, first) and not opens_a_sentence and text.words[first - 1].form not in _IDLE
    is_doubtful = has_more_before or (not written and (first == last or goes_on(text, last + 1)))
    for entry in entries:
        fit = "partial" if is_doubtful else entry.fit
        if not (written and entry.legal_form):
            yield Sighting(entry.key, span, fit)
        else:
            yield Sighting(entry.key, span, fit, "same" if written == entry.legal_form else "other")


def _of_people(text: Text, entries: list[_Entry], first: int, last: int) -> Iterator[Sighting]:
    is_hyphenated = "-" in (text.gap_before(first), text.gap_before(last + 1))
    for entry in entries:
        yield Sighting(entry.key, text.span(first, last), "partial" if is_hyphenated else entry.fit)


def _best(sightings: Iterable[Sighting]) -> list[Sighting]:
    """One for each party. A name that is someone's whole name is not read as the start of another's."""
    found = sorted(sightings, key=lambda one: FITS.index(one.fit))
    if any(one.legal_form == "same" and one.fit == "whole" for one in found):
        found = [one for one in found if one.legal_form != "other"]
    if found[0].fit != "partial":
        found = [one for one in found if one.fit != "partial"]
    return list({one.key: one for one in reversed(found)}.values())
