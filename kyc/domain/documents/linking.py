"""From the names and numbers in a text to its links and candidates. A name alone is never a link."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from kyc.domain.documents.figures import percentages_in
from kyc.domain.documents.likeness import DECISIVE, SLIGHT, TELLING, Comparison, OnFile, Sign
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.names import FITS, Fit, Sighting, personal_words
from kyc.domain.documents.passages import Span
from kyc.domain.documents.references import ShortReferences
from kyc.domain.documents.text import Text, forms_of
from kyc.domain.documents.tone import Reading
from kyc.domain.screening.names import is_everyday
from kyc.schemas import Key, Subject
from kyc.text import count

MOST_RELATIVES = 3
MOST_COMPARED = 30  # places at which one name is read for details
_OWNS = re.compile(r"(?i)\b(?:own\w*|holds?|held|holding|stake|share\w*|equity|interest in)\b|\|")
_NOT_NOW = re.compile(
    r"(?i)\b(?:sold|sell\w*|transfer\w*|former\w*|previous\w*|will|would|each|together|between|than|least|not)\b"
)


@dataclass
class Found:
    """What a text holds that the graph knows."""

    text: Text
    sightings: list[Sighting]
    codes: Mapping[str, list[Span]]
    emails: Mapping[str, list[Span]]
    accounts: list[str] = field(default_factory=list)
    numbered: dict[Key, list[Span]] = field(default_factory=dict)  # parties whose id or e-mail address it has
    holders: list[Key] = field(default_factory=list)  # of those accounts
    filed_under: Collection[Key] = ()

    @property
    def parties(self) -> list[Key]:
        filed = [key for key in self.filed_under if key.label != "Account"]
        return list(dict.fromkeys([*(one.key for one in self.sightings), *self.numbered, *self.holders, *filed]))


@dataclass
class _Candidate:
    known: OnFile
    sightings: list[Sighting]
    references: list[Span]  # short ones, and their id
    signs: list[Sign] = field(default_factory=list)
    rivals: set[Key] = field(default_factory=set)  # who have the name too

    @property
    def key(self) -> Key:
        return self.known.party.key

    @property
    def family_name(self) -> str:
        party = self.known.party
        return "" if party.is_company else "".join(personal_words(party.name)[1:][-1:])

    @property
    def spans(self) -> list[Span]:
        return [*(sighting.span for sighting in self.sightings), *self.references]

    @property
    def fit(self) -> Fit:
        return min((sighting.fit for sighting in self.sightings), key=FITS.index, default="partial")

    @property
    def support(self) -> int:
        return sum(sign.weight for sign in self.signs if sign.weight > 0)

    @property
    def is_identified(self) -> bool:
        return any(sign.weight >= DECISIVE for sign in self.signs)

    @property
    def doubt(self) -> int:
        return -sum(sign.weight for sign in self.signs if sign.weight < 0)


def mentions_in(document_id: str, found: Found, files: Mapping[Key, OnFile]) -> list[Mention]:
    linker = _Linker(document_id, found, files)
    return [*linker.of_parties(), *linker.of_accounts()]


class _Linker:
    def __init__(self, document_id: str, found: Found, files: Mapping[Key, OnFile]) -> None:
        self._document_id = document_id
        self._found = found
        self._text = found.text
        self._comparison = Comparison(found.text, found.codes, found.emails)
        self._linked_in: dict[int, set[Key]] = defaultdict(set)  # by sentence
        self._companies: list[Key] = []  # that are linked
        self._named_at: dict[Span, set[Key]] = defaultdict(set)
        self._sightings: dict[Key, list[Sighting]] = defaultdict(list)
        for sighting in found.sightings:
            self._named_at[sighting.span].add(sighting.key)
            self._sightings[sighting.key].append(sighting)
        full_names = (one.span for one in found.sightings if " " in found.text.quote(one.span))
        self._references = ShortReferences(found.text, full_names)
        self._reading = Reading(found.text)
        self._candidates = {key: self._candidate(files[key]) for key in found.parties if key in files}
        self._families: dict[str, list[Key]] = defaultdict(list)
        for key, candidate in self._candidates.items():
            if candidate.is_identified and candidate.family_name:
                self._families[candidate.family_name].append(key)
        ties = {key: list(self._ties(candidate)) for key, candidate in self._candidates.items()}
        for key, signs in ties.items():
            self._candidates[key].signs += signs

    def _candidate(self, known: OnFile) -> _Candidate:
        key = known.party.key
        own = self._sightings[key]
        candidate = _Candidate(known, own, list(self._found.numbered.get(key, [])))
        candidate.references += self._references.to(known.party, {one.span for one in own})
        candidate.signs = self._comparison.signs(known, candidate.spans[:MOST_COMPARED])
        if key in self._found.filed_under:
            candidate.signs.insert(0, Sign("it was filed under them", 2 * DECISIVE))
        forms = {one.legal_form for one in own if one.fit == "whole"}
        if "same" in forms:
            candidate.signs.append(Sign("it gives the whole registered name", TELLING))
        elif "other" in forms:
            candidate.signs.append(Sign("it gives another legal form", -SLIGHT))
        for sighting in own:
            if sighting.fit == candidate.fit:
                candidate.rivals |= self._named_at[sighting.span] - {key}
        return candidate

    def _ties(self, candidate: _Candidate) -> Iterator[Sign]:
        """Two names that the record joins are no coincidence, though a payment joins many."""
        ways = dict(candidate.known.ties)
        for key in dict.fromkeys([*ways, *self._families[candidate.family_name][:MOST_RELATIVES]]):
            other = self._candidates.get(key)
            if not other:
                continue
            is_named = other.fit != "partial" and other.doubt < DECISIVE
            is_identified = other.is_identified and (other.spans or key in self._found.filed_under)
            if key == candidate.key or key in candidate.rivals or not (is_named or is_identified):
                continue
            name = other.known.party.name
            if key in ways:
                is_loose = ways[key] == "payments" and other.support < TELLING
                yield Sign(f"it also names {name}, tied to them by {ways[key]}", SLIGHT if is_loose else TELLING)
            elif is_identified:
                yield Sign(f"it also names {name}, of the same family name", SLIGHT)

    def of_parties(self) -> Iterator[Mention]:
        linked = {key for key, candidate in self._candidates.items() if self._is_supported(candidate)}
        for key in linked:
            for number in self._sentences_of(self._candidates[key]):
                self._linked_in[number].add(key)
            if self._candidates[key].known.party.is_company:
                self._companies.append(key)
        for key, candidate in self._candidates.items():
            if key in linked or self._is_worth_asking(candidate, linked):
                yield self._mention(candidate, key in linked)

    def _is_supported(self, candidate: _Candidate) -> bool:
        if candidate.key in self._found.filed_under or candidate.key in self._found.numbered:
            return True
        if not candidate.spans or (candidate.doubt >= DECISIVE and not candidate.is_identified):
            return False
        # Of those who share the name, only what the others lack can single one out.
        signs = set(candidate.signs)
        for rival in filter(None, map(self._candidates.get, candidate.rivals)):
            if rival.is_identified and not candidate.is_identified:
                return False
            signs -= set(rival.signs)
        support = sum(sign.weight for sign in signs if sign.weight > 0)
        if support and not candidate.rivals and not all(map(is_everyday, forms_of(candidate.known.party.name))):
            support += SLIGHT  # few have a rare name, and fewer still in the same town
        if candidate.fit == "partial":
            is_faint = not candidate.sightings or candidate.doubt or self._is_one_word_of_a_firm(candidate)
            return support >= (DECISIVE if is_faint else TELLING)
        return support - min(candidate.doubt, SLIGHT) >= TELLING

    def _is_one_word_of_a_firm(self, candidate: _Candidate) -> bool:
        written = (self._text.quote(sighting.span) for sighting in candidate.sightings)
        return candidate.known.party.is_company and all(" " not in words for words in written)

    def _is_worth_asking(self, candidate: _Candidate, linked: set[Key]) -> bool:
        if not candidate.sightings or (candidate.rivals & linked and candidate.support < TELLING):
            return False
        if candidate.fit == "partial":
            has_an_initial = not candidate.known.party.is_company and not candidate.rivals
            return (
                candidate.support >= (TELLING if self._is_one_word_of_a_firm(candidate) else SLIGHT) or has_an_initial
            )
        return True

    def _mention(self, candidate: _Candidate, is_supported: bool) -> Mention:
        party, spans = candidate.known.party, candidate.spans
        signs = sorted(candidate.signs, key=lambda sign: -sign.weight)
        against = [sign.words for sign in signs if sign.weight < 0]
        if not is_supported and candidate.rivals:
            against.append(f"the bank has {count(len(candidate.rivals), 'other')} of that name")
        differing = [sign.words for sign in signs if sign.weight <= -DECISIVE]
        return Mention(
            document_id=self._document_id,
            entity=Subject(id=party.key.id, label=party.key.label, name=party.name),
            written=self._text.quote(spans[0]) if spans else "",
            passages=self._passages(spans),
            is_supported=is_supported,
            speaks_for=[sign.words for sign in signs if sign.weight > 0],
            speaks_against=against,
            contradictions=[*differing, *(self._other_shares(candidate) if is_supported else ())],
            **dict(self._reading.towards(spans)),
        )

    def _other_shares(self, owner: _Candidate) -> Iterator[str]:
        """Only where a sentence can be read one way: one owner, one company, one percentage."""
        for number in self._sentences_of(owner) if owner.known.stakes else ():
            sentence = self._text.sentence(number)
            shares = percentages_in(sentence)
            if len(shares) != 1 or not _OWNS.search(sentence) or _NOT_NOW.search(sentence):
                continue
            companies = list(self._linked_in[number] - {owner.key}) or self._companies
            held = [share for key, share in owner.known.stakes if [key] == companies]
            if len(held) == 1 and abs(held[0] - shares[0]) >= 1:
                company = self._candidates[companies[0]].known.party.name
                yield f"it gives a share of {shares[0]:g}% in {company}, and the record has {held[0]:g}%"
                return

    def _sentences_of(self, candidate: _Candidate) -> list[int]:
        return sorted({self._text.sentence_at(span.start) for span in candidate.spans})

    def of_accounts(self) -> Iterator[Mention]:
        filed = [key.id for key in self._found.filed_under if key.label == "Account"]
        for id in dict.fromkeys([*self._found.accounts, *filed]):
            spans = self._found.codes.get(id, [])
            yield Mention(
                document_id=self._document_id,
                entity=Subject(id=id, label="Account"),
                written=self._text.quote(spans[0]) if spans else "",
                passages=self._passages(spans),
                is_supported=True,
                speaks_for=["it gives the account's number" if spans else "it was filed under the account"],
                **dict(self._reading.towards(spans)),
            )

    def _passages(self, spans: list[Span]) -> list[int]:
        return sorted({self._text.passage_at(span.start) for span in spans})
