"""The entities that a question names: by id, by name or part of one, or by a phone number or address."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz.distance import OSA

from kyc.agent.lexicon import countries, is_ordinary, is_personal_name
from kyc.agent.reading.contacts import find_contacts
from kyc.agent.reading.words.dates import MONTHS
from kyc.agent.reading.words.spelling import SHORTHAND
from kyc.domain.parties import LEGAL_FORMS
from kyc.domain.query.catalogue import IDENTIFIER_LABELS
from kyc.domain.query.parts import Condition, equals
from kyc.graph.connection import Graph
from kyc.graph.entities import COMPANY, NAMED_LABELS, by_id, by_name
from kyc.graph.name_search import similar
from kyc.schemas import Subject
from kyc.text import fold, name_key

LONGEST_NAME = 7  # words
MAX_SEARCHES = 12  # for parts of names, in one question
MENTION = "\ufffc"  # stands in for each named entity
NOUNS = {"customer": "Customer", "client": "Customer", "company": "Company", "account": "Account", "acct": "Account"}
NOUNS["cust"] = "Customer"
NOUNS |= dict.fromkeys(("transaction", "payment", "transfer", "txn"), "Transaction")
PREFIXES = {"Customer": "CUST", "Company": "COMP", "Account": "ACCT", "Transaction": "TXN"}

_TOKEN = re.compile(
    r"""(?<!\w)["“]([^"”]{1,200})["”]|[<>=~]*[$€£]?\d{1,3}(?:,\d{3})+(?!\d)[^\s,;:!?()]*(?:,\d{3})*"""
    r"""|[^\s,;:!?()\[\]"“”]+(?::[^\s,;:!?()\[\]"“”]+)*"""
)
_PADDED = re.compile(r"0\d\d+")
_QUANTITY = re.compile(
    r"(?:[a-z]+(?=[<>]))?[<>=~]*(?:[$€£]|usd|eur|gbp|us\$)?[\d.,]+(?:[kmdh%€£$s]|mm|mn|bn|st|nd|rd|th|am|pm|usd|eur|gbp)?"
    r"(?:\+|[-–][\w$€£,.%-]+)?|[\d/.]+|(?:[qhl][1-4][-/']?)+\d*|\d{4}-?q[1-4]|neo4j|mt\d{3}|no\.\d+|cy\d{4}"
    r"|(?:just-)?(?:top|pre|post|sub|over|under|below|above)-?[$€£]?[\d,]+k?|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*[-']\d+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Mention:
    text: str  # an id if it is known, else as typed
    labels: tuple[str, ...]  # none if the graph doesn't know it and the question doesn't say
    known: bool = True
    typed: str = ""  # if by name
    company: bool = False
    is_exact: bool = True  # else the name was typed in part, or with a slip
    namesakes: tuple[Subject, ...] = field(default=(), compare=False)  # all whom it may mean, if several
    contact: tuple[Condition, ...] = field(default=(), compare=False)  # what finds it, if it is an identifier
    on_payments: tuple[str, ...] = ()  # its spellings, if it is no customer but payments name it

    @property
    def is_placed(self) -> bool:
        return bool(self.known or self.contact or self.on_payments)

    @property
    def kind(self) -> str:
        if self.labels:
            return "company" if self.company else self.labels[0].lower()
        return "id" if any(character.isdigit() for character in self.text) else "name"


def mention_of(found: list[Subject], typed: str, is_exact: bool = True) -> Mention:
    first = found[0]
    if len({subject.id for subject in found}) > 1:
        return Mention(typed, (first.label,), typed=typed, is_exact=is_exact, namesakes=tuple(found))
    return Mention(first.id, (first.label,), typed=typed, company=COMPANY in first.traits, is_exact=is_exact)


class Known(NamedTuple):
    is_own_word: Callable[[str], bool]  # the reader's own words never begin a search for part of a name
    outsiders_named: Callable[[str], list[str]]  # the spellings in which payments carry a name


class MentionFinder:
    def __init__(self, graph: Graph, text: str, known: Known) -> None:
        self._graph = graph
        self._text = text
        self._knows, self._outsiders_named = known
        self._tokens = list(_TOKEN.finditer(text))
        self._words = [match.group(1) or _bare(match.group()) for match in self._tokens]
        self._found: dict[int, tuple[int, int, Mention]] = {}  # by first word: its start and end in the text
        self._taken: set[int] = set()
        self._searches = 0

    def find(self) -> tuple[str, list[Mention]]:
        """The text with a MENTION in place of each entity, and those entities."""
        self._find_contacts()
        self._find_whole_names()
        self._find_ids()
        self._find_outsiders(shortest=2)
        self._find_parts_of_names()
        self._find_outsiders(shortest=1)
        self._find_strangers()
        pieces: list[str] = []
        mentions: list[Mention] = []
        position = 0
        for start, end, mention in sorted(self._found.values(), key=lambda found: found[0]):
            gap = self._text[position:start]
            if (
                mentions
                and re.fullmatch(r"[ ,(-]*(?:(?i:id|customer|cust|cif) )?", gap)
                and _same(mentions[-1], mention)
            ):
                mentions[-1] = mention if mentions[-1].typed else mentions[-1]  # "Maria Lopez (C1)"
            else:
                pieces += [gap, MENTION]
                mentions.append(mention)
            position = end
        return "".join(pieces) + self._text[position:], mentions

    def _is_free(self, start: int, stop: int) -> bool:
        return self._taken.isdisjoint(range(start, stop))

    def _keep(self, start: int, stop: int, mention: Mention) -> None:
        last, word = self._tokens[stop - 1], self._words[stop - 1]
        end = last.end() if last.group(1) else last.start() + last.group().index(word) + len(word)
        self._found[start] = (self._tokens[start].start(), end, mention)
        self._taken.update(range(start, stop))

    def _is_plain(self, word: str) -> bool:
        parts = fold(word).split()
        return all(self._knows(part) or part.removesuffix("s") in SHORTHAND or part.isdigit() for part in parts)

    def _find_contacts(self) -> None:
        for contact in find_contacts(self._text, self._is_plain, self._is_address):
            inside = [n for n, t in enumerate(self._tokens) if t.start() < contact.end and contact.start < t.end()]
            if inside and self._is_free(inside[0], inside[-1] + 1):
                said = self._text[contact.start : contact.end]
                mention = Mention(said, (), known=False, contact=tuple(contact.where))
                self._found[inside[0]] = (contact.start, contact.end, mention)
                self._taken.update(inside)

    def _is_address(self, words: str) -> bool:
        found = similar(self._graph, words, ["Address"], 5)
        return any(f" {fold(words)} " in f" {fold(match.name or '')} " for match in found)

    def _spans(self, longest: int) -> list[tuple[int, int]]:
        """The longest first."""
        size = len(self._words)
        return [(start, start + length) for length in range(longest, 0, -1) for start in range(size - length + 1)]

    def _find_whole_names(self) -> None:
        words = self._words
        spans = [(i, j) for i, j in self._spans(LONGEST_NAME) if j - i > 1 or not is_ordinary(words[i])]
        names = by_name(self._graph, {" ".join(words[i:j]) for i, j in spans})
        for start, stop in spans:
            typed = " ".join(words[start:stop])
            found = names.get(name_key(typed))
            if found and fold(words[start]) and fold(words[stop - 1]) and self._is_free(start, stop):
                self._keep(start, stop, mention_of(found, typed))

    def _find_outsiders(self, shortest: int) -> None:
        for start, stop in self._spans(LONGEST_NAME):
            typed = " ".join(self._words[start:stop])
            is_bounded = fold(self._words[start]) and fold(self._words[stop - 1])
            is_open = stop - start >= shortest and is_bounded and self._is_free(start, stop)
            if is_open and (spellings := self._outsiders_named(typed)):
                self._keep(start, stop, Mention(typed, (), known=False, on_payments=tuple(spellings)))

    def _find_ids(self) -> None:
        words = self._words
        nouns = [None, *(NOUNS.get(word.lower().removesuffix("s")) for word in words)]
        forms = [_id_forms(word, noun) for word, noun in zip(words, nouns, strict=False)]
        ids = by_id(self._graph, {form for options in forms for form in options})
        for place, word in enumerate(words):
            if self._is_free(place, place + 1) and (mention := _identified(word, nouns[place], forms[place], ids)):
                self._keep(place, place + 1, mention if mention.known else self._as_identifier(mention))

    def _as_identifier(self, mention: Mention) -> Mention:
        """A device or a document goes by its value, which is no id in the graph."""
        self._searches += 1
        if mention.labels or self._searches > MAX_SEARCHES:
            return mention
        for match in similar(self._graph, mention.text, list(IDENTIFIER_LABELS.values()), 3):
            if match.name and fold(match.name) == fold(mention.text):
                return Mention(mention.text, (), known=False, contact=(equals("value", match.name),))
        return mention

    def _is_odd(self, place: int) -> bool:
        """Whether a word is free, and none that a question is made of."""
        if not 0 <= place < len(self._words) or place in self._taken:
            return False
        word = self._words[place]
        if self._is_plain(word) or any(character.isdigit() for character in word):
            return False
        return not is_ordinary(word) or is_personal_name(word) or (word[0].isupper() and place > 0)

    def _is_joined(self, left: int, right: int) -> bool:
        """Whether only a space stands between two words."""
        if left < 0 or right >= len(self._words):
            return False
        gap = self._text[self._tokens[left].end() : self._tokens[right].start()]
        return gap.isspace() and self._tokens[left].group().endswith(self._words[left])

    def _find_parts_of_names(self) -> None:
        """A part counts only if no further odd word stands beside it: "Imogen Smith" is not Gemma Smith."""
        for start, stop in self._spans(4):
            places = range(start, stop)
            is_whole = all(self._is_joined(place, place + 1) for place in places[:-1])
            if not (is_whole and self._is_free(start, stop) and self._may_be_a_name(start, stop)):
                continue
            beside = [(start - 1, self._is_joined(start - 1, start)), (stop, self._is_joined(stop - 1, stop))]
            if any(is_joined and self._is_namelike(place) for place, is_joined in beside):
                continue
            if mention := self._part_of_a_name(" ".join(self._words[start:stop])):
                self._keep(start, stop, mention)

    def _is_namelike(self, place: int) -> bool:
        if not self._is_odd(place):
            return False
        word = self._words[place]
        return is_personal_name(word) or (word[0].isupper() and place > 0)

    def _may_be_a_name(self, start: int, stop: int) -> bool:
        words = self._words[start:stop]
        if not fold(words[0]) or not fold(words[-1]):
            return False
        if stop - start == 1:
            word = fold(words[0])
            if word in LEGAL_FORMS or word in MONTHS or (len(word) < 4 and not words[0].istitle()) or " " in words[0]:
                return False
            return self._is_odd(start) or not (self._is_plain(words[0]) or is_ordinary(words[0]))
        is_capitalised = all(word[:1].isupper() for word in words)
        has_small_word = any(word.lower() in ("the", "in", "to", "for", "did", "has", "is", "a") for word in words)
        return not has_small_word and (is_capitalised or not self._is_plain(words[0]))

    def _part_of_a_name(self, typed: str) -> Mention | None:
        self._searches += 1
        if self._searches > 3 * MAX_SEARCHES:
            return None
        words = fold(typed).split()
        core = [word for word in words if word not in LEGAL_FORMS]
        matches = similar(self._graph, " ".join(core), NAMED_LABELS, 50)
        fits = [(fit, match) for match in matches if (fit := _fit(core, fold(match.name or "").split())) is not None]
        if not fits:
            return None
        best = min(fit for fit, _ in fits)
        ids = [match.id for fit, match in fits if fit == best]
        known = by_id(self._graph, ids, NAMED_LABELS)
        return mention_of([known[id][0] for id in ids], typed, is_exact=False)

    def _find_strangers(self) -> None:
        """A name that the graph doesn't hold must never be passed over in favour of someone else."""
        place = 0
        while place < len(self._words):
            stop = place
            while self._is_strange(stop, follows=stop > place) and (stop == place or self._is_joined(stop - 1, stop)):
                stop += 1
            run = self._words[place:stop]
            is_capitalised = len(run) > 1 and all(word[0].isupper() for word in run)
            if is_capitalised or any(is_personal_name(word) and not is_ordinary(word) for word in run):
                self._keep(place, stop, Mention(" ".join(run), (), known=False))
            elif self._is_quoted_name(place):
                self._keep(place, place + 1, Mention(self._words[place], (), known=False))
            place = max(stop, place + 1)

    def _is_quoted_name(self, place: int) -> bool:
        word = self._words[place]
        is_quoted = self._tokens[place].group(1) and self._is_free(place, place + 1)
        return bool(is_quoted) and word[:1].isupper() and len(word.split()) <= LONGEST_NAME

    def _is_strange(self, place: int, follows: bool) -> bool:
        if place >= len(self._words) or place in self._taken:
            return False
        word = self._words[place]
        if not word[:1].isalpha() or word[-1].isdigit() or fold(word) in countries():
            return False
        if self._is_plain(word):
            return (
                follows and word[0].isupper() and (is_personal_name(word) or not is_ordinary(word)) and word.istitle()
            )
        return not is_ordinary(word) or (is_personal_name(word) and (follows or word[0].isupper()))


def _fit(typed: list[str], name: list[str]) -> tuple[int, bool] | None:
    """The slips, and whether words of the name are left over. None if the name isn't meant."""
    spare = [word for word in name if word not in LEGAL_FORMS or word in typed]
    slips = 0
    for word in typed:
        nearest = min(spare, key=lambda own: OSA.distance(word, own), default="")
        if word != nearest:
            is_possessive = word == f"{nearest}s" and word == typed[-1]
            is_telling = len(typed) > 1 or (len(word) > 6 and not is_ordinary(word))
            is_slip = is_telling and len(nearest) > 3 and OSA.distance(word, nearest) == 1
            if not is_possessive and (not is_slip or is_personal_name(word)):  # a real name is someone else's
                return None
            slips += 1
        spare.remove(nearest)
    return (slips, bool(spare)) if slips <= 1 else None


def _same(first: Mention, second: Mention) -> bool:
    if bool(first.typed) == bool(second.typed):
        return False
    named, numbered = (first, second) if first.typed else (second, first)
    return numbered.text in (named.text, *(subject.id for subject in named.namesakes))


def _bare(token: str) -> str:
    return token.strip("'`.#").removesuffix("'s").removesuffix("'S")


def _id_forms(word: str, noun: str | None) -> list[str]:
    """The ids that a word may stand for. A short number or a common word is one only after "account" or the like."""
    is_number = len(word) < 5 and not _PADDED.fullmatch(word)
    if not word or (not noun and (is_number if word.isdigit() else word.isalpha() and is_ordinary(word))):
        return []
    forms = [word, word.upper()]
    if numbered := re.fullmatch(r"(?:(cust|comp|acct|txn)[_-]?)?(\d{1,9})", word, re.IGNORECASE):
        prefix = (numbered.group(1) or PREFIXES.get(noun or "", "")).upper()
        forms += [f"{prefix}_{int(numbered.group(2)):0{6 if prefix == 'TXN' else 5}}"] * bool(prefix)
    return forms


def _identified(word: str, noun: str | None, forms: list[str], ids: dict[str, list[Subject]]) -> Mention | None:
    if found := next((ids[form] for form in forms if form in ids), None):
        labels = tuple(subject.label for subject in found)
        if noun in labels and len(labels) > 1:
            return Mention(f"{noun}:{found[0].id}", (noun,))
        return Mention(found[0].id, labels, company=COMPANY in found[0].traits)
    has_digit = any(character.isdigit() for character in word)
    if has_digit and (not _QUANTITY.fullmatch(word) or (noun and word.isdigit()) or _PADDED.fullmatch(word)):
        label = next((label for label, prefix in PREFIXES.items() if word.upper().startswith(prefix)), noun)
        return Mention(word, (label,) if label else (), known=False)
    return None
