"""What a question holds: the entities it names, any Cypher, any dictated note, and the words around them."""

import re
from dataclasses import dataclass, field

from kyc.agent.lexicon import with_digits
from kyc.agent.reading.mentions import MENTION, Known, Mention, MentionFinder
from kyc.agent.reading.words.amounts import in_digits
from kyc.agent.reading.words.spelling import Speller
from kyc.graph.connection import Graph

RETRACTS = "(?:retract|withdraw|scrap|annul|void|strike|cancel)"

_CYPHER = re.compile(
    r"\b(?:(?i:(?:optional\s+)?(?:match|create|merge|insert)\s*(?:\w+\s*=\s*)?\((?=\w*\s*[:){]))"
    r"|(?:RETURN|UNWIND|CALL|LOAD CSV|SHOW (?:INDEX|CONSTRAINT)|(?:CREATE|DROP) (?:INDEX|CONSTRAINT))\w*\s?).*",
    re.DOTALL,
)
_STORING = re.compile(
    r"(?:^|[.;:,!?-]\s*|\b(?:and|then|please|pls|now|also|(?<!what )you|to|let's|lets|just|must)\s+)"
    r"(?:remember(?! (?:what|when|who|anything|about|regarding|if|whether)\b)(?= that\b| this\b|:|[^.?]*(?:\.|$))"
    r"|memori[sz]e|jot(?: down)?|annotate|keep in mind|keep (?:(?:it|that|this) on|on (?:record|file)|in memory)"
    r"|(?:save|store|persist)(?=\W*$|:"
    r"| (?:th\w+|it|an?|as|our|my|all|everything|what|summary|notes?|memory|findings|to|against|on|for|somewhere|in)\b)"
    r"|for the (?:record|file)(?=[^.?]*:)"
    r"|(?:note|memo)(?=:| -| that| down| on| for| to| this| against| re\b)"
    r"|(?:record|log)(?=:| that| this| these| a | an | the| it| our| against| on)"
    r"|(?:make|add|create|write|leave|put|take|keep|attach|file|commit|stick|pin)\b"
    r"[^.?!]{0,60}?\b(?:(?<!the )(?<!that )(?<!my )(?:notes?|memory|memo|comment|remark|reminder)|on (?:\w+ )?file)\b)",
    re.IGNORECASE,
)
_NOT_STORING = re.compile(
    r"\b(?:don'?t|do not|never|no need to|without|not to|did (?:you|we|i)|do you|have (?:you|we))\s+(?:\w+\s+)?"
    r"(?:sav|stor|record|remember|log|not(?:e|ing)|memori)",
    re.IGNORECASE,
)
_DICTATION = re.compile(
    r"""(?::(?!\d)\s*|\s[-–—]\s+|\b(?:that|saying|says)\s+|\s(?=["“']))(.+)""", re.IGNORECASE | re.DOTALL
)
_SPACED_THOUSANDS = re.compile(r"(?<=\d) (?=000\b)")
_SUMMARY = re.compile(
    r"\b(?:summar\w+|recap|findings|write-?up|what (?:we|you)(?:'ve| have)? found|investigation)\b", re.I
)


@dataclass
class Question:
    text: str
    wording: str  # without Cypher or dictation, with numbers as digits and a MENTION for each entity
    mentions: list[Mention] = field(default_factory=list)
    cypher: str | None = None
    dictation: str | None = None


def asks_to_store(text: str) -> bool:
    """Whether the analyst's own words ask for a memory to be written."""
    asked = _STORING.search(text)
    if asked and re.match(
        r"(?i)[\w ]*:\s*(?:what|how|who|which|did|does|is|are|has|have|list|show)\b.*\?\s*$", text[asked.end() :]
    ):
        return False  # "For the file note: who paid her?"
    return bool(asked and not _NOT_STORING.search(text[: asked.end() + 5]))


def asks_to_correct(text: str) -> bool:
    lead = r"(?:^|[,.;-] |\b(?:please|pls|you|and|then|now) )"
    verb = rf"{lead}(?:correct|amend|update|fix|supersede|replace|{RETRACTS})\b"
    forms = (
        rf"{verb}[^.?:]{{0,30}}\b(?:mem_\w+|note|memory|memo)\b",
        rf"\bmem_\w+.*(?:{verb}|\bshould (?:say|read)\b)",
        r"(?:^|, |\bplease )retract (?:it|that|this)\b",
    )
    return bool(re.search("|".join(forms), text.strip(), re.IGNORECASE))


def parse(text: str, graph: Graph, speller: Speller, known: Known) -> Question:
    text = text.replace(MENTION, " ").replace("’", "'").strip()
    if not asks_to_store(text) and (cypher := _CYPHER.search(text)):
        statement = cypher.group().strip()
        return Question(text, text, cypher=statement.rstrip("` \n") if "`" in text[: cypher.start()] else statement)
    wording, mentions = MentionFinder(graph, _SPACED_THOUSANDS.sub(",", text), known).find()
    question = Question(text, in_digits(with_digits(speller.mend(wording))), mentions)
    question.dictation = dictation_in(text, names_someone=bool(mentions))
    return question


def dictation_in(text: str, names_someone: bool = True) -> str | None:
    """The words that a request to store asks to have stored, unless it asks for a summary."""
    storing = _STORING.search(text) if asks_to_store(text) else None
    if not storing:
        return None
    dictated = _DICTATION.search(text, storing.end())
    if dictated and not _SUMMARY.search(text[: dictated.start()]):
        note = dictated.group(1).strip()
        if re.match(r"(?:as|to|in|for|on)\b", note):  # "save that as a memory" dictates nothing
            return None
        quoted = re.match(r"""["“](.+)["”]|'(.+)'(?!\w)""", note, re.DOTALL)
        return (quoted.group(1) or quoted.group(2)) if quoted else note
    if _SUMMARY.search(text):
        return None
    if storing.group().lower().endswith(("remember", "down")):
        rest = text[storing.end() :].strip(" ,")
        return rest if len(rest.split()) > 2 and not re.match(r"(?:this|it|all)\b", rest) else None
    if names_someone and re.fullmatch(r"\W+\w+ (?:that|this)\W*", text[storing.start() :]):
        return text[: storing.start()]  # "She is his sister. Save that"
    return None
