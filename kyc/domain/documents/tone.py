"""Whether a text words an accusation against someone, or says that they did no wrong. It reads English alone.

Words are all that it goes by, so what it finds is a quotation for a person to read, and never a fact. It misses
most accusations, so finding none clears nobody.
"""

import re
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from kyc.domain.documents.passages import Span, sentences
from kyc.domain.documents.text import Text


def _any_of(*lines: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(lines)})\b", re.IGNORECASE)


_ACCUSES = _any_of(
    r"charged (?:\w+ ){0,4}with|(?:was|were|been|is|are) charged\b(?! (?:a|an|to|at|for|interest|\W?\d))",
    r"fac\w+ (?:\w+ ){0,3}(?:charges|counts|trial)|arrest\w*|convict\w+|indict\w+|sentenced|jailed|imprison\w+",
    r"guilty|accus\w+|alleg\w+|suspected|suspicion|prosecuted|raided|fugitive|under (?:\w+ )?investigation",
    r"investigating|fined|banned|barred|disqualif\w+|struck off|sanctioned|unlicensed",
    r"launder(?:ed|ing)|defraud\w*|scam\w*|swindl\w+|embezzl\w+|brib\w+|kickbacks?|smuggl\w+|traffick\w+|extort\w+",
    r"fraud\w*|ponzi|pyramid scheme|cease.and.desist|misappropriat\w+|evasion|stole|forged|cheated|conned|tricked",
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
    r"victims?|witness\w*|whistle-?blower|complainant|gave evidence|testif\w+|prosecuting|defending|presiding",
    r"(?:was|were|been) (?:defrauded|scammed|cheated|conned|tricked|targeted|robbed)|lost|stolen from",
    r"raised the alarm|reported (?:it|the)|alerted|impersonat\w+|identity was|spokes\w+",
)
# Wrongdoing is mostly told in plain words, which no list can catch. These mark the kind of text that tells it.
_TROUBLE = _any_of(
    r"police|prosecut\w+|(?-i:court|(?:Crown|District|High|Supreme|Federal|Circuit) Court)",
    r"tribunal|judge|magistrates?|defendants?|respondents?|regulator\w*|enforce\w+|inquiry",
    r"penalt(?:y|ies)|forfeit\w*|seiz\w+|confiscat\w+|liquidat\w+|insolven\w+|disciplin\w+|misconduct|designat\w+",
    r"embargo\w*|illegal\w*|unlawful\w*|crim(?:e|es|inal\w*)|offen[cs]es?|stolen|theft|dishonest\w*|knowingly",
    r"escalat\w+|suspicious|mules?|complain\w+|whistle-?blow\w+|not giving my name|corrupt\w*|falsif\w+|fake|bogus",
    r"my money back|get (?:it|the money) back|blocked (?:me|my number)|stopped (?:answering|replying)",
)
_ACQUITS = _any_of(r"acquit\w+|found not guilty|charges? (?:\w+ ){0,6}(?:dropped|dismissed|withdrawn)|quashed")
_CONDEMNS = re.compile(r"(?i)\b(?:but|and) (?:\w+ ){0,2}(?:convicted|found guilty|sentenced|jailed)\b")
_DENIED = re.compile(r"(?i)\b(?:no|not(?! guilty)|never|nil|none|negative|without|anti|against|prevent\w*|aware\w*)\b")
_SPEAKS = re.compile(
    r"(?i)(?:,[^,]{1,50},)?\W{0,3}(?:\w+ ){0,2}(?:said|says|told|added|wrote|warned|explained|reported|alleges)\b"
)
_GOES_ON = re.compile(r"(?:\w+ ){0,3}(?:[Hh]e|[Ss]he|[Tt]he (?:company|firm|pair|respondents?))\b|His\b|Her\b")
_GOES_BACK = re.compile(r"According to the (?:order|indictment|complaint|charges?|notice|filing)\b")


class Quotation(BaseModel):
    passage: int
    text: str


class Tone(BaseModel):
    accusation: Quotation | None = None
    denial: Quotation | None = None  # that they were cleared, or a victim or a witness
    is_troubling: bool = False  # the text speaks of wrongdoing, by whomever


class Reading:
    def __init__(self, text: Text) -> None:
        self._text = text
        self._is_troubling = speaks_of_wrongdoing(text.whole)
        self._acquits = bool(_ACQUITS.search(text.whole))

    def towards(self, spans: Sequence[Span]) -> Tone:
        text = self._text
        tone = Tone(is_troubling=self._is_troubling)
        for number, span in _sentences_about(text, spans):
            sentence = text.sentence(number)
            quotation = Quotation(passage=text.passage_at(text.sentences[number].start), text=sentence)
            if _CONDEMNS.search(sentence) and not _ON_THE_OTHER_SIDE.search(sentence):
                return Tone(accusation=quotation, is_troubling=True)
            if _CLEARS.search(sentence) or (self._is_troubling and _is_on_the_other_side(text, span, sentence)):
                tone.denial = tone.denial or quotation
            elif _accuses(sentence) and not (span and _SPEAKS.match(text.whole, span.end)):
                tone.accusation = tone.accusation or quotation
        if self._acquits and not tone.denial:  # someone was, and only a reader can tell who
            tone.accusation = None
        return tone


def _sentences_about(text: Text, spans: Sequence[Span]) -> Iterable[tuple[int, Span | None]]:
    """Each that names them, a next one that goes on with "he" or "she", or a last one that it draws on."""
    found: dict[int, Span | None] = {}
    for span in sorted(spans, reverse=True):
        number = text.sentence_at(span.start)
        found[number] = span
        if number + 1 < len(text.sentences) and _GOES_ON.match(text.sentence(number + 1)):
            found.setdefault(number + 1, None)
        if number and _GOES_BACK.match(text.sentence(number)):
            found.setdefault(number - 1, None)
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


def speaks_of_wrongdoing(text: str) -> bool:
    """By anyone, anywhere in it."""
    return any(_accuses(text[start:end], words) for start, end in sentences(text) for words in (_ACCUSES, _TROUBLE))
