"""Names, addresses and numbers as typed, for the tools that take text which the graph may not hold."""

import re

from kyc.agent.lexicon import countries, is_ordinary, is_personal_name, trade_words
from kyc.agent.reading.question import Question
from kyc.agent.reading.words.spelling import SHORTHAND
from kyc.text import fold, stems

_QUOTED = re.compile(r"""["“]([^"”]+)["”]|(?<!\w)'([^']+)'(?!\w)""")
_PROPER_NAME = re.compile(
    r"\b[^\W\d_a-z][\w'&-]*(?: (?:(?:al|el|bin|ibn|van|von|der|de|of|&)[ -])*[^\W\d_a-z][\w'&-]*)*"
)
_CONTACT = re.compile(r"[\w.+-]+@[\w.-]+\w|\b\d{1,3}(?:\.\d{1,3}){3}\b|\+?\b\d[\d ()-]{7,}\d")
_STREET = re.compile(r"\b\d+[a-z]? (?:[A-Z]\w+ ?)+")
_INTRODUCED = re.compile(r"(?i)\b(?:named|called|name (?:of|is|like)|surname(?: is)?|address|containing)\s+([^,;?]+)")
# Capitalised at the start of a sentence, or as shorthand, and so caught up in the name beside them.
_NO_PART = {
    *stems("is are was has does screen rescreen check compare would could run ofac sdn dob now try customer client"),
    "mar",
}
_DOCUMENT_OPENING = re.compile(
    r"(?i)^(?:\w+ ){0,5}?(?:documents?|docs|files?|passages?|pdfs)(?: \w+){0,3}? (?:for|about|on|regarding|mention\w*) "
)
_DOCUMENT_WORDS = set(
    stems(
        "a about all an and any anything are check correspondence customer do doc docs document does file for have he "
        "her him his hold in is it its list look me mention name of on our paperwork passage pdf regarding s say said "
        "search she show that the their them there they this through we what which"
    )
)


def quoted(text: str) -> list[str]:
    return [double or single for double, single in _QUOTED.findall(text)]


def proper_names(text: str) -> list[str]:
    """Runs of capitalised words, but for the trade's own words, countries, and a lone word that opens a sentence."""
    names = []
    for match in _PROPER_NAME.finditer(text):
        words = match.group().removesuffix("'s").split()
        for end in (0, -1):
            while words and (set(stems(words[end])) <= _NO_PART or words[end].lower() in SHORTHAND):
                words.pop(end)
        name, opens = " ".join(words), re.search(r"(?:^|[.?!] )$", text[: match.start()])
        lone = len(match.group().split()) == 1 and (opens or (name.isupper() and len(name) < 5))
        if not (
            set(stems(name)) <= trade_words() or fold(name) in countries() or (lone and not is_personal_name(name))
        ):
            names.append(name)
    return names


def sought(question: Question) -> list[str]:
    """What a search is for, by the surest sign that the question has."""
    text = question.text
    if exact := quoted(text) or _CONTACT.findall(text) or [street.strip() for street in _STREET.findall(text)]:
        return exact
    known = [mention.typed or mention.text for mention in question.mentions if mention.known]
    if named := known or proper_names(text) or [mention.text for mention in question.mentions]:
        return named
    if introduced := _INTRODUCED.search(text):
        return [introduced[1].strip(" .!")]
    words = [word for word in re.findall(r"[\w@.'-]*\w", text) if not set(stems(word)) <= trade_words()]
    unusual = [word for word in words if not is_ordinary(word)]
    return [" ".join(unusual or words)] if words else []


def sought_in_documents(question: Question) -> str:
    """The question without its opening, such as "Search the documents for". Empty if it only says about whom."""
    text = _DOCUMENT_OPENING.sub("", question.text).strip(" ?.!")
    rest = text
    for mention in question.mentions:
        if mention.known:
            rest = re.sub(re.escape(mention.typed or mention.text), " ", rest, flags=re.IGNORECASE)
    return "" if set(stems(rest)) <= _DOCUMENT_WORDS else text
