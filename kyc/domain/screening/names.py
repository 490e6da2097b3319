"""A name made ready for comparison: its words, which of them count, and how common each is."""

import importlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from kyc.domain.screening.words import (
    FILLERS,
    GENERIC,
    LEGAL_FORMS,
    PARTICLES,
    SPELLED_OUT,
    VESSEL_PREFIXES,
    Word,
    word,
    words_of,
)
from kyc.text import fold

COMMON_WEIGHT = 0.6
_LOCALES = ("en_US", "de_DE", "es_ES", "fr_FR", "en_PK")
_COMMON_IN_COMPANIES = (
    "bank trading trade industries industrial services capital investment investments partners global"
)
_FURTHER_LOCALES = ("en_GB", "en_IN", "it_IT", "pt_BR", "es_MX", "nl_NL", "tr_TR")
_KINDS_OF_FIRM = (
    "concern plant works airways air lines marine oil gas energy steel metals motors aviation defense banco"
)
_MINOR_IN_PEOPLE = PARTICLES | {"ltd", "llc", "sa"}
_SHORT_GENERIC = {short for short, whole in SPELLED_OUT.items() if whole in GENERIC | LEGAL_FORMS}
_MINOR_IN_COMPANIES = LEGAL_FORMS | FILLERS | GENERIC | VESSEL_PREFIXES | _SHORT_GENERIC

Rarity = Callable[[str], float]  # a word's weight: 1 if rare, less if common


@cache
def _common_words() -> frozenset[str]:
    providers = [importlib.import_module(f"faker.providers.person.{locale}").Provider for locale in _LOCALES]
    common = set(_COMMON_IN_COMPANIES.split())
    for provider in providers:
        common.update(map(fold, provider.first_names))
    us_surnames = list(providers[0].last_names)
    common.update(map(fold, us_surnames[:1000]))
    return frozenset(common)


@cache
def _everyday_words() -> frozenset[str]:
    from faker.providers.lorem.en_US import Provider as English

    words = {
        *_common_words(),
        *SPELLED_OUT,
        *SPELLED_OUT.values(),
        *_KINDS_OF_FIRM.split(),
        *map(fold, English.word_list),
    }
    for locale in (*_LOCALES, *_FURTHER_LOCALES):
        words.update(map(fold, importlib.import_module(f"faker.providers.person.{locale}").Provider.last_names))
    return frozenset(words)


def is_everyday(text: str) -> bool:
    """Whether it is a usual family name, given name or word, which alone points at nobody."""
    return text in _everyday_words()


def general_rarity(text: str) -> float:
    return COMMON_WEIGHT if text in _common_words() else 1


@dataclass(frozen=True)
class Name:
    text: str
    is_person: bool

    @cached_property
    def words(self) -> list[Word]:
        return words_of(self.text, self.is_person)

    @cached_property
    def minor(self) -> frozenset[int]:
        """The places of particles, titles and legal forms, unless the name would have too little left."""
        lesser = _MINOR_IN_PEOPLE if self.is_person else _MINOR_IN_COMPANIES
        places = frozenset(place for place, own in enumerate(self.words) if own.text in lesser)
        return places if len(self.words) > len(places) else frozenset()

    @cached_property
    def major(self) -> list[int]:
        return [place for place in range(len(self.words)) if place not in self.minor]

    @cached_property
    def pieces(self) -> list[tuple[range, Word]]:
        """Each word, and each run of words written as one: Abdul Rahman is Abdulrahman."""
        found = [(range(place, place + 1), own) for place, own in enumerate(self.words)]
        sizes = (2, 3, 4) if len(self.words) == 4 else (2, 3)
        for size in sizes:
            for start in range(len(self.words) - size + 1):
                run = self.words[start : start + size]
                joined = word("".join(own.text for own in run), run[0].script)
                found.append((range(start, start + size), joined))
        return found

    @property
    def family_names(self) -> list[Word]:
        """What stands before a comma, or else the last word."""
        if self.text.count(",") == 1:
            return words_of(self.text.partition(",")[0], is_person=True)
        return [self.words[place] for place in self.major[-1:]]

    def text_at(self, places: Iterable[int]) -> str:
        return " ".join([self.words[place].text for place in places])

    def acronyms(self) -> Iterator[tuple[range, str]]:
        """Each run of words that could be shortened to its first letters, and those letters."""
        if self.is_person:
            return
        for start in self.major[:3]:
            for end in range(start + 3, len(self.words) + 1):
                letters = "".join(own.text[0] for own in self.words[start:end] if own.text not in FILLERS)
                if len(letters) > 2:
                    yield range(start, end), letters
