"""Whether a sentence is a comment: a next step or a hypothesis, with no fact and no all-clear in it.

A list of the ways to state a fact would never be complete. So this describes what a comment may be, and all else is
dropped. "Check whether it is rent" and "it may be rent" assert nothing; "check the rent" says that there is rent.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path

import yaml

from kyc.agent.lexicon import with_digits
from kyc.text import stem, stems

MAX_WORDS = 45

_LEAD = re.compile(
    r"(?:(?:an?|the|one) (?:\w+ )?)?(?:next|first) steps?(?: (?:would|could|might) be| is)?(?: to)?:? "
    r"|(?:i|we|you)(?: would|'d| could| might| may| should| can)?(?: also)?(?: (?:recommend|suggest|want to|wish to))? "
    r"|(?:it(?: is|'s| (?:may|might|would|could)(?: also)? be) )?(?:worth|(?:useful|helpful|sensible|prudent) to) "
    r"|it (?:may|might|would|could) help to |(?:also|then|next|first|please|perhaps|recommend|suggest),? "
)
_GUESS = re.compile(
    r"(?:(?:one|another|an?) (?:\w+ )?(?:possibility|explanation|hypothesis|reading) (?:is|would be)"
    r"|it is possible|possibly)\b(?: that)?"
)
_NEXT_CLAUSE = re.compile(r"; |, (?:so|but|though|although|and(?= (?:it|this|they|i) )|or(?= (?:it|this|they) )) ")
_SAME_AS = {
    "rule out": "exclude",
    "such as": "like",
    "check that": "check whether",
    "verify that": "verify whether",
    "confirm that": "confirm whether",
    "rather than": "or",
    "acting as": "being",
    "someone else's": "an outside",
}
_MODALS = {"may", "might", "could"}
_DEFINITE = {"the", "this", "these", "those", "his", "her", "their", "its", "both", "such", "each", "'s", "'"}
_PERSONS = {"he", "she", "they"}


class Zone(Enum):
    PLAIN = auto()  # of a next step: only words that describe nothing
    INQUIRY = auto()  # after "who" or "where": the same, and verbs
    CONJECTURE = auto()  # after "may" or "any": any word but a verb that states, or an all-clear
    QUESTION = auto()  # after "whether": any word


_OPENS = {
    **dict.fromkeys(["whether", "if"], Zone.QUESTION),
    **dict.fromkeys(["who", "where", "what", "how"], Zone.INQUIRY),
    **dict.fromkeys([*_MODALS, "any", "exclude", "possible", "signs"], Zone.CONJECTURE),
}


@cache
def _listed(kind: str) -> frozenset[str]:
    lists = yaml.safe_load(Path(__file__).with_name("comment_words.yaml").read_text(encoding="utf-8"))
    return frozenset(lists[kind].split())


def is_comment(sentence: str, shown: Sequence[str]) -> bool:
    """`shown` are the statements above it. A comment may speak of "the cash deposits" only if they do."""
    if len(sentence.split()) > MAX_WORDS or not re.fullmatch(r"[A-Za-z ,;:'-]+[.]?", with_digits(sentence)):
        return False
    if any(word[0].isupper() and not _is_abbreviation(word) for word in re.findall(r"\w+", sentence)[1:]):
        return False  # a name
    said = f" {' '.join(stems(' '.join(shown)))} "
    text = re.sub(r"^(?:hypothesis|suggestion|recommendation): ", "", sentence.lower().rstrip("."))
    for phrase, plainer in _SAME_AS.items():
        text = text.replace(phrase, plainer)
    return all(_is_clause(clause, said) for clause in _NEXT_CLAUSE.split(text))


def _is_clause(clause: str, said: str) -> bool:
    had_lead = False
    while lead := _LEAD.match(clause):
        clause, had_lead = clause[lead.end() :], True
    guess = _GUESS.match(clause)
    words = re.findall(r"[a-z]+(?:n't)?|'s?|[,:]", clause[guess.end() :] if guess else clause)
    if not words:
        return False
    if guess:
        return _Clause(words, said, Zone.CONJECTURE).asserts_nothing()
    is_step = _is_step(words[0]) and (had_lead or not words[0].endswith("ing"))
    is_hedged = not {*_MODALS, "would"}.isdisjoint(words)
    return (is_step or is_hedged) and _Clause(words, said, Zone.PLAIN).asserts_nothing()


@dataclass
class _Clause:
    words: list[str]
    said: str  # the stems of the statements
    zone: Zone
    is_definite: bool = False  # within "the …" or "her …", which says that the thing exists, in any zone

    def asserts_nothing(self) -> bool:
        padded = ["", *self.words, ""]
        return all(self._allows(*padded[place : place + 3]) for place in range(len(self.words)))

    def _allows(self, before: str, word: str, after: str) -> bool:
        if word in _listed("never") or word.endswith("n't") or word == ":":
            return False
        if word in _PERSONS:  # else it begins a claim of its own: "a shop he runs"
            return before in _OPENS or after in _MODALS
        if word in _listed("verbs") and self.zone in (Zone.QUESTION, Zone.INQUIRY):
            self.is_definite = False
            return True
        if self._turns_at(word, after):
            return True
        return _is_neutral(word) or self._may_describe(word, after)

    def _turns_at(self, word: str, after: str) -> bool:
        if word in _DEFINITE:
            self.is_definite = True
        elif word in _OPENS:
            if self.zone is not Zone.QUESTION:
                self.zone = _OPENS[word]
            self.is_definite = False
        elif word == ",":  # what follows may be a clause of its own
            if after != "or":
                self.zone = Zone.PLAIN
        elif word in ("or", "against", "before", "would") or (word in ("and", "to") and _is_step(after)):
            self.is_definite = False
        else:
            return False
        return True

    def _may_describe(self, word: str, after: str) -> bool:
        is_topic = word.removesuffix("s") in _listed("topics") or word in _listed("topics")
        if self.is_definite or self.zone in (Zone.PLAIN, Zone.INQUIRY):
            return is_topic and self._is_said(word, after)
        if self.zone is Zone.QUESTION:
            return True
        if word in _listed("reassuring"):  # "may be ordinary trade" is a hypothesis, and "may be ordinary" a verdict
            return after.isalpha() and after not in ("and", "or", "for")
        return word not in _listed("stating") and word not in _listed("clearing")

    def _is_said(self, word: str, after: str) -> bool:
        """Whether the statements have this thing, together with the noun that it describes."""
        is_noun = not after.isalpha() or after in _OPENS or after in _listed("joining") or after in _listed("verbs")
        phrase = [word] if is_noun else [word, after]
        return f" {' '.join(map(stem, phrase))} " in self.said


def _is_abbreviation(word: str) -> bool:
    return word == "I" or (word.removesuffix("s").isupper() and _is_neutral(word.lower()))


def _is_neutral(word: str) -> bool:
    forms = {word, word.removesuffix("s"), re.sub("ies$", "y", word), word.removesuffix("es")}
    return not forms.isdisjoint(_listed("neutral") | _listed("steps")) or word in _listed("joining") or _is_step(word)


def _is_step(word: str) -> bool:
    """As an order, or as "-ing". Never in the past, which would say that it was done."""
    root = word.removesuffix("ing")
    forms = {root, f"{root}e", root[:-1]} if root != word else {word}
    return not forms.isdisjoint(_listed("steps"))
