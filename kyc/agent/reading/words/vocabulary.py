"""The phrases that the reader knows: those of the trade, and those that this bank's data brings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from kyc.agent.lexicon import is_ordinary
from kyc.domain.currencies import CODE_OF_NAME, CODES, WORDLIKE_CODES
from kyc.domain.parties import LEGAL_FORMS
from kyc.domain.query.catalogue import TABLES, Catalogue
from kyc.domain.query.derived import ASSESSED
from kyc.domain.query.parts import Condition, among, equals
from kyc.domain.screening.countries import RISK_LEVELS, country_code
from kyc.text import fold

Phrase = tuple[str, ...]
Meaning = list[tuple[str, Any]]  # the kind and value of each token
LONGEST = 8  # words
# A bank's word for a channel, by the family that it belongs to.
_FAMILIES = {
    "wire": {"wire", "wire transfer", "swift", "chaps", "fedwire"},
    "cheque": {"cheque", "check"},
    "card": {"card", "credit card", "debit card", "pos"},
    "ach": {"ach", "bacs"},
    "cash": {"cash", "atm"},
    "crypto": {"crypto", "bitcoin"},
}
_USUAL_CODES = ("USA", "UAE", "BVI", "GBR", "RUS", "IRN", "PRK", "CHN")
_OVERDUE = (
    "overdue|late|due for a|their? kyc|cdd|periodic? review|refresh, kyc|cdd|periodic? review|refresh is|are? overdue, "
    "overdue kyc|cdd|periodic? review|refresh, past their? review date?, overdue"
)
_TRAITS = {"customers": "trait", "accounts": "account_trait", "transactions": "filter"}


def load_words(path: Path) -> Any:
    return yaml.load(path.read_text(encoding="utf-8"), yaml.CSafeLoader)


def expand(listed: str) -> Iterator[Phrase]:
    for phrase in listed.split(", "):
        options = [[*word.rstrip("?").split("|"), *[""] * word.endswith("?")] for word in phrase.strip('" ').split()]
        for words in product(*options):
            yield tuple(filter(None, words))


@cache
def _trade_phrases() -> dict[Phrase, Meaning]:
    phrases: dict[Phrase, Meaning] = {}
    for key, listed in load_words(Path(__file__).with_name("vocabulary.yaml")).items():
        names = [] if key == "nothing" else [key] if key.startswith("missing") else key.split()
        meaning = [(kind, value or None) for kind, _, value in (name.partition(":") for name in names)]
        for phrase in expand(listed):
            phrases.setdefault(phrase, meaning)
    for code, listed in load_words(Path(__file__).with_name("demonyms.yaml")).items():
        phrases |= dict.fromkeys(expand(listed), [("country", code)])  # noqa: RUF024
    for name, code in (CODE_OF_NAME | {code.lower(): code for code in CODES - WORDLIKE_CODES}).items():
        phrases.setdefault(tuple(fold(name).split()), [("currency", code)])
    return phrases


def singulars(word: str) -> list[str]:
    forms = [word]
    if word.endswith("s") and len(word) > 2:
        forms += [word[:-1], word.removesuffix("es"), f"{word.removesuffix('ies')}y"]
    return forms


class Vocabulary:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._profile = catalogue.profile
        self._topics = {form: word for word in self._profile.reference_words for form in singulars(word)}
        self._topics |= {word: word for word in self._profile.reference_words}
        self._phrases = dict(_trade_phrases())
        self._add_channels()
        self._add_fields()
        self._add_particulars()
        self.words = {word for phrase in self._phrases for word in phrase if word.isalpha()}
        self._outsiders = self._names_on_payments()

    def _add_channels(self) -> None:
        for channel in self._profile.values("Transaction", "channel"):
            phrase = tuple(fold(channel).split())
            meaning: Meaning = [("channel", channel)]
            if phrase[-1:] in (("transfer",), ("payment",), ("payments",), ("debit",), ("order",)):
                meaning.append(("payment", "paid"))
            if phrase and not any(kind == "channel" for kind, _ in self._phrases.get(phrase, [])):
                self._phrases[phrase] = meaning
                self._phrases[(*phrase[:-1], phrase[-1].removesuffix("s"))] = meaning

    def _add_fields(self) -> None:
        """A further column goes by its name, and each of its few values by itself or beside that name."""
        for subject, kind in _TRAITS.items():
            for name, field in self.catalogue.tables[subject].fields.items():
                words = tuple(fold(name).split())
                if field in ASSESSED.values():  # "high risk" alone is the bank's own rating
                    continue
                if name not in TABLES[subject].fields and field.type == "flag":
                    self._phrases.setdefault(words[words[0] in ("is", "has") :], [(kind, equals(name, True))])
                elif name not in TABLES[subject].fields:
                    self._phrases[words] = [("field", name)]
                elif (subject, name) != ("accounts", "kind"):
                    continue
                for value in self.catalogue.values(subject, name):
                    said = tuple(fold(value).split())
                    meaning: Meaning = [(kind, equals(name, value))]
                    for phrase in ((*said, *words), (*words, *said), (*said, words[0]), (*said, words[-1])):
                        self._phrases.setdefault(phrase, meaning)
                    if said and not self.is_topic(said[0]):
                        self._phrases.setdefault(said, meaning)

    def _add_particulars(self) -> None:
        """What only some banks have: reviews, declared turnover and country risk."""
        fields = self.catalogue.tables["customers"].fields
        meanings: dict[str, Meaning] = {}
        if "review_overdue" in fields:
            meanings[_OVERDUE] = [("trait", equals("review_overdue", True))]
        if "expected_monthly_turnover" in fields:
            meanings["declared|stated|expected monthly? turnover"] = [("field", "expected_monthly_turnover")]
        if "occupation" in fields:
            meanings["for a living, job, profession"] = [("field", "occupation")]
        meanings["assessed risk rating|level?"] = [("field", "assessed_risk")]
        meanings["assessed risk? score"] = [("field", "assessed_score")]
        for rating in ("high", "medium", "low", "unknown"):
            said = f"assessed as|at? {rating} risk?, {rating} assessed risk, assessed risk is|of? {rating}"
            meanings[said] = [("trait", equals("assessed_risk", rating))]
        for level in RISK_LEVELS if self._profile.country_risk else ():
            meanings[f"{level} risk? country|jurisdiction"] = [("country", level)]
        for listed, meaning in meanings.items():
            self._phrases.update((phrase, meaning) for phrase in expand(listed))

    def _names_on_payments(self) -> dict[Phrase, list[str]]:
        """Each with its spellings, and also without its legal form. The reader's own phrases come first."""
        spellings = defaultdict(list)
        for name in self._profile.party_names:
            words = fold(name).split()
            short = words[:-1] if len(words) > 1 and words[-1] in LEGAL_FORMS else words
            for phrase in {tuple(words), tuple(short)}:
                if phrase not in self._phrases and not all(map(is_ordinary, phrase)):
                    spellings[phrase].append(name)
        return spellings

    def outsiders_named(self, typed: str) -> list[str]:
        return self._outsiders.get(tuple(fold(typed).split()), [])

    def match(self, words: Sequence[str]) -> tuple[int, Meaning] | None:
        """The longest phrase that the words begin with, and what it means. They keep their case."""
        lowered = [word.lower() for word in words[:LONGEST]]
        if not lowered:
            return None
        for length in range(len(lowered), 0, -1):
            if code := self._country(words, length):
                return length, [("country", code)]
            for last in singulars(lowered[length - 1]):
                meaning = self._phrases.get((*lowered[: length - 1], last))
                if meaning is not None:
                    is_weak = meaning[:1] and meaning[0][0] in ("missing", "light")
                    gives_way = length == 1 and is_weak and self.is_topic(last)
                    return length, [("topic", last)] if gives_way else meaning
        return (1, [("topic", lowered[0])]) if self.is_topic(lowered[0]) else None

    def _country(self, words: Sequence[str], length: int) -> str | None:
        name = " ".join(words[:length])
        if not all(word.isalpha() for word in words[:length]) or {words[0], words[length - 1]} & {"the", "of", "The"}:
            return None
        if len(name) > 3:
            is_whole = length == 1 or not country_code(" ".join(words[: length - 1]))
            return country_code(name) if is_whole or name.istitle() or "united" in name.lower() else None
        # Many abbreviations are also a country's code: VAT, PAN, SUM.
        held = self._profile.values("Customer", "country")
        is_held = name in held or name in _USUAL_CODES or (len(name) == 3 and country_code(name) in held)
        is_code = name == "US" or (name.isupper() and is_held and (name.lower(),) not in self._phrases)
        return country_code(name) if is_code else None

    def knows(self, word: str) -> bool:
        forms = singulars(word.lower())
        return any(form in self.words for form in forms) or self.is_topic(word) or bool(self._country([word], 1))

    def is_topic(self, word: str) -> bool:
        return any(form in self._topics for form in singulars(word.lower()))

    def topic(self, word: str) -> str:
        """The word as the bank's references have it. A singular finds the plural too."""
        if word.removesuffix("s") in self._profile.reference_words:
            return word.removesuffix("s")
        return next((self._topics[form] for form in singulars(word) if form in self._topics), word)

    def channels(self, family: str) -> list[str]:
        names = _FAMILIES.get(family, {fold(family)})
        return [channel for channel in self._profile.values("Transaction", "channel") if fold(channel) in names]

    def country_condition(self, code: str) -> Condition:
        """In whichever spellings the bank holds the country."""
        if code in RISK_LEVELS:
            levels = RISK_LEVELS[RISK_LEVELS.index(code) :] if code == "high" else [code]
            return among("country_risk", list(levels))
        held = [value for value in self._profile.values("Customer", "country") if country_code(value) == code]
        if self._profile.has_payment_countries and code not in held:
            held.append(code)
        return among("country", held or [code])
