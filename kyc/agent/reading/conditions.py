"""What a question asks for that its tool was not given. Running anyway would answer another question."""

import re
from collections.abc import Sequence

from kyc.agent.lexicon import countries, is_ordinary
from kyc.agent.reading.question import MENTION
from kyc.text import fold, stems

NEGATION = r"\b(?:not|non|never|no(?! more|\.)|except|excluding|exclude|without|other than|ignoring|\w+n't)\b"
_PERIODS = (
    r"\b(?:last|this|past|previous) (?:day|week|month|quarter|year)\b|\byesterday\b"
    r"|\b(?:(?:\w+ )?(?:quarter|fortnight)|summer|autumn|winter|spring|christmas|easter|week of)\b"
    r"|\b(?:in |since |before )?(?:19|20)\d\d\b"
    r"|\b(?:january|february|march|april|in may|june|july|august|september|october|november|december|[qh][1-4])\b"
)
_RELATIVES = r"\b(?:husband|wife|spouse|partner|brother|sister|parents|children|family|(?:house|flat|room)mates?)\b"
_RELATIVES += r"|(?:(?<='s )|(?<=\bhis )|(?<=\bher ))(?:employer|landlord|company|firm|business|owner)\b"
# Always a condition, for a tool that lists things.
_CONDITIONS = re.compile(
    rf"(?:{NEGATION}|\b(?:exceeding|at least|(?:above|below)(?= [$€£\d]|\W*$)"
    r"|(?<!no )(?:more|less|fewer|greater|larger|bigger|smaller|older|younger|longer) than"
    r"|(?:since|before|after|until)\b(?! (?:i|we|you|it|that|\w+ing)\b)))(?: [\w$€£,.-]+){0,2}"
    rf"|(?:\b(?:over|under|in|from|during|last|past) )?(?<![a-z])[$€£]?\d(?!st\b)[\w,.:/-]*(?: [a-z]+)?"
    rf"|{_PERIODS}"
)
# What leads up to the request: "The branch hasn't heard from her. Show her profile", "Before we pay, screen him".
_BACKGROUND = re.compile(
    rf"^(?:(?:i|we|my|our|the|he|she|they|{MENTION}|sorry|not)(?!\w)(?![^.]*\b(?:need|want|like"
    rf"|only)\b)[^.;?]*[.;] (?=\S.* )"
    r"|(?:before (?:i|we)|if|to complete|when you)\b[^,]*, )|\b(?:yes )?or not?\b|\bif not\b|\bif you \w+n't mind\b"
    r"|\bi'm after\b|\bfamily name|\bno further\b|\bnot sure\b"
)
# A condition unless the tool's own examples speak of it.
_TOPICS = re.compile(
    r"\b(?:watch ?list\w*|peps?|politically|sanction\w*|cash|wires?|crypto\w*|bitcoin|euros?|eur|usd|gbp"
    r"|compan(?:y|ies)|corporate|foreign|offshore|international|overseas|cross-border|weekends?|night|incoming|outgoing"
    r"|dollars?|pounds?|largest|biggest|smallest|oldest|shortest|dormant|closed(?!-)|female|male"
    rf"|today|notes?|memor(?:y|ies)|balance)\b(?! {MENTION})|{_RELATIVES}"
)


def unapplied(rest: str, wording: str, examples: Sequence[str], lists: bool) -> list[str]:
    """`rest` is the wording in lower case, with all that was applied blanked out.

    Anything could narrow a tool that `lists`. Any other answers in full, unless another time or person is meant.
    """
    rest = _BACKGROUND.sub("", rest)
    if not lists:
        return re.findall(f"{_PERIODS}|{_RELATIVES}", rest)
    spoken_of = set(stems(" ".join(examples)))
    found = [match.group().strip(" .,") for match in _CONDITIONS.finditer(rest)]
    found += [word for word in _TOPICS.findall(rest) if not set(stems(word)) <= spoken_of]
    folded = f" {fold(rest)} "
    found += [country for country in sorted(countries()) if f" {country} " in folded]
    capitalised = re.findall(r"(?<=[\w,] )[A-Z][a-z][^\W\d_]*|(?:(?<=\bin )|(?<=\bfrom ))[A-Z]+\b", wording)
    found += [w for w in capitalised if w.lower() in rest and not is_ordinary(w) and not set(stems(w)) <= spoken_of]
    distinct = {text.lower(): text.replace(MENTION, "").strip() for text in found}
    return [text for key, text in distinct.items() if not any(key != other and key in other for other in distinct)]
