"""Whether a text words an accusation against someone, or says that they did no wrong. It reads English alone.

Words are all that it goes by, so what it finds is a quotation for a person to read, and never a fact. It misses
most accusations, so finding none clears nobody.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from kyc.domain.documents.passages import Span
from kyc.domain.documents.text import Text


def _any_of(*lines: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(lines)})\b", re.IGNORECASE)


_ACCUSES = _any_of(
    r"charged (?:\w+ ){0,4}with|(?:was|were|been|is|are) charged\b(?! (?:a|an|to|at|for|interest|\W?\d))",
    r"fac\w+ (?:\w+ ){0,3}(?:charges|counts|trial)|arrest\w*|convict\w+|indict\w+|sentenced|jailed|imprison\w+",
    r"guilty|accus\w+|alleg\w+|suspected|suspicion|prosecuted|raided|fugitive|under (?:\w+ )?investigation",
    r"investigating|fined|banned|barred|disqualif\w+|struck off|sanctioned|unlicensed",
    r"launder(?:ed|ing)|defraud\w*|scam\w*|swindl\w+|embezzl\w+|brib\w+|kickbacks?|smuggl\w+|traffick\w+|extort\w+",
    r"fraud\w*(?! (?:analyst|team|officer|prevention|manager|desk|department|unit|squad|expert|risk|checks?))",
    r"ponzi|pyramid scheme|cease.and.desist|misappropriat\w+|evasion|stole|forged|cheated|conned|tricked",
    r"never (?:arrived|came|delivered|existed)",
)
_CLEARS = _any_of(
    r"acquit\w+|exonerat\w+|cleared (?:of|by|him|her|them)|(?:was|were|been) cleared",
    r"found not guilty|quashed|overturned",
    r"(?:charges?|case|counts?|complaint|claims?|allegations?) (?:\w+ ){0,6}(?:dropped|dismissed|withdrawn)",
    r"no (?:suggestion|evidence|allegation|wrongdoing|case to answer|further action|part|role|involvement)",
    r"(?:not|never|neither|nor) (?:\w+ ){0,3}(?:accused|charged|suspect\w*|involved|implicated|arrested|alleged)",
    r"not (?:\w+ )?(?:under investigation|a target|a defendant|a subject)",
    r"without charge|mistaken|wrongly|unconnected|no connection",
)
_ON_THE_OTHER_SIDE = _any_of(
    r"victims?|witness|whistle-?blower|complainant|gave evidence|testif\w+|prosecuting|defending|presiding",
    r"(?:was|were|been) (?:defrauded|scammed|cheated|conned|tricked|targeted|robbed)|stolen from",
    r"raised the alarm|reported (?:it|the)|alerted|impersonat\w+|identity was|spokes\w+",
)
# Wrongdoing is mostly told in plain words, which no list can catch. These mark the kind of text that tells it.
_CRIME = _any_of(
    r"police|prosecut\w+|defendants?|forfeit\w*|seiz\w+|confiscat\w+|misconduct|embargo\w*|illegal\w*|unlawful\w*",
    r"crim(?:e|es|inal\w*)|offen[cs]es?|stolen|theft|dishonest\w*|knowingly|victims?|prison|behind bars",
    r"suspicious|mules?|whistle-?blow\w+|not giving my name|corrupt\w*|falsif\w+|fake|bogus",
    r"my money back|get (?:it|the money) back|blocked (?:me|my number)|stopped (?:answering|replying)",
)
_PROCEEDINGS = _any_of(
    r"(?-i:court|(?:Crown|District|High|Supreme|Federal|Circuit) Court)|tribunal|judge|magistrates?|respondents?",
    r"regulator\w*|enforce\w+|inquiry|penalt(?:y|ies)|liquidat\w+|insolven\w+|disciplin\w+|designat\w+",
    r"escalat\w+|complain\w+",
)
_ACQUITS = _any_of(r"acquit\w+|found not guilty|charges? (?:\w+ ){0,6}(?:dropped|dismissed|withdrawn)|quashed")
_CONDEMNS = re.compile(r"(?i)\b(?:but|and) (?:\w+ ){0,2}(?:convicted|found guilty|sentenced|jailed)\b")
_DENIED = re.compile(r"(?i)\b(?:no|not(?! guilty)|never|nil|none|negative|without|anti|against|prevent\w*|aware\w*)\b")
_SPEAKS = re.compile(
    r"(?i)(?:,[^,]{1,50},)?\W{0,3}(?:\w+ ){0,2}(?:said|says|told|added|wrote|warned|explained|reported|alleges)\b"
)
_GOES_ON = re.compile(r"(?:\w+ ){0,3}(?:[Hh]e|[Ss]he|[Tt]he (?:company|firm|pair|respondents?))\b")
_ANOTHER_NAME = re.compile(r"(?<!of )(?<!in )(?<!at )\b[A-Z][a-z]+ [A-Z][a-z]+")

Trouble = Literal["crime", "proceedings"]


class Quotation(BaseModel):
    passage: int
    text: str


class Tone(BaseModel):
    accusation: Quotation | None = None
    denial: Quotation | None = None  # that they were cleared, or a victim or a witness
    trouble: Trouble | None = None  # of the whole text, about whomever


class Reading:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._trouble = _trouble_in(text)
        self._acquits = bool(_ACQUITS.search(text.whole))

    def towards(self, spans: Sequence[Span]) -> Tone:
        text = self._text
        tone = Tone(trouble=self._trouble)
        for number, span in _sentences_about(text, spans):
            sentence = text.sentence(number)
            words = sentence if span else f"{text.sentence(number - 1)} {sentence}"  # so that "he" is someone
            quotation = Quotation(passage=text.passage_at(text.sentences[number].start), text=words)
            if _CONDEMNS.search(sentence) and not _ON_THE_OTHER_SIDE.search(sentence):
                return Tone(accusation=quotation, trouble="crime")
            if self._trouble and (_CLEARS.search(sentence) or _is_on_the_other_side(text, span, sentence)):
                tone.denial = tone.denial or quotation
            elif _accuses(sentence) and not (span and _SPEAKS.match(text.whole, span.end)):
                tone.accusation = tone.accusation or quotation
        if self._acquits and not tone.denial:  # someone was, and only a reader can tell who
            tone.accusation = None
        return tone


def _sentences_about(text: Text, spans: Sequence[Span]) -> Iterable[tuple[int, Span | None]]:
    """Each that names them, with the name's place, and a next one that goes on with a "he" who can be nobody else."""
    found: dict[int, Span | None] = {}
    for span in sorted(spans, reverse=True):
        number = text.sentence_at(span.start)
        found[number] = span
        start, end = text.sentences[number]
        has_another = _ANOTHER_NAME.search(text.whole, start, span.start) or _ANOTHER_NAME.search(
            text.whole, span.end, end
        )
        if number + 1 < len(text.sentences) and not has_another and _GOES_ON.match(text.sentence(number + 1)):
            found.setdefault(number + 1, None)
    return sorted(found.items())


def _is_on_the_other_side(text: Text, span: Span | None, sentence: str) -> bool:
    """ "Quill defrauded his victims" has the word too, but after what he did."""
    role = _ON_THE_OTHER_SIDE.search(sentence)
    if not role:
        return False
    name_at = sentence.find(text.quote(span)) if span else 0
    between = sentence[min(name_at, role.end()) : max(name_at, role.start())]
    if re.search(r"\b(?:through|against|from|by)(?: \w+)? $", sentence[:name_at]):
        return False
    return len(between) < 90 and not _ACCUSES.search(between) and not re.search(r"\b(?:to|by|paid)\b", between)


def _accuses(sentence: str, words: re.Pattern[str] = _ACCUSES) -> bool:
    """Not "no arrests are known" or "anti-money laundering"."""
    for found in words.finditer(sentence):
        if not _DENIED.search(" ".join(sentence[max(0, found.start() - 80) : found.start()].split()[-5:])):
            return True
    return False


def _trouble_in(text: Text) -> Trouble | None:
    every = [text.sentence(number) for number in range(len(text.sentences))]
    if any(_accuses(sentence) or _accuses(sentence, _CRIME) for sentence in every) or _ACQUITS.search(text.whole):
        return "crime"
    return "proceedings" if any(_accuses(sentence, _PROCEEDINGS) for sentence in every) else None
