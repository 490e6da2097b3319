"""What a question asks for that its tool was not given. Running anyway would answer another question."""

import re
from collections.abc import Sequence

from kyc.agent.lexicon import countries, is_ordinary
from kyc.agent.reading.question import MENTION
from kyc.text import fold, stems

NEGATION = r"\b(?:not|non|never|no(?! more)|except|excluding|exclude|without|other than|ignoring|\w+n't)\b"
# Always a condition, whichever the tool.
_CONDITIONS = re.compile(
    rf"(?:{NEGATION}|\b(?:above|below|exceeding"
    r"|(?:more|less|fewer|greater|larger|bigger|smaller|older|younger|longer) than"
    r"|at least|since|before|after|until))(?: [\w$€£,.-]+){0,2}"
    r"|(?:\b(?:over|under|in|from|during|last|past) )?[$€£]?\d[\w,.:/-]*(?: [a-z]+)?"
    r"|\b(?:last|this|past|previous) (?:day|week|month|quarter|year)\b|\b(?:yesterday|today)\b"
    r"|\b(?:january|february|march|april|in may|june|july|august|september|october|november|december|q[1-4])\b"
)
# A condition unless the tool's own examples speak of it.
_TOPICS = re.compile(
    r"\b(?:watch ?list\w*|peps?|politically|sanction\w*|cash|wires?|crypto\w*|bitcoin|euros?|eur|usd|gbp"
    r"|compan(?:y|ies)|corporate|foreign|offshore|international|overseas|cross-border|weekends?|night|incoming|outgoing"
    r"|dollars?|pounds?|largest|biggest|smallest|oldest|newest|shortest|dormant|closed|female|male"
    r"|husband|wife|spouse|partner|brother|sister|parents?|children|family|(?:house|flat|room)mates?"
    r"|notes?|memor(?:y|ies)|balance)\b"
)


def unapplied(rest: str, wording: str, examples: Sequence[str]) -> list[str]:
    """`rest` is the wording in lower case, with all that was applied blanked out."""
    rest = re.sub(r"\bor not\b|\bif not\b", "", rest)
    spoken_of = set(stems(" ".join(examples)))
    found = [match.group().strip(" .,") for match in _CONDITIONS.finditer(rest)]
    found += [word for word in _TOPICS.findall(rest) if not set(stems(word)) <= spoken_of]
    folded = f" {fold(rest)} "
    found += [country for country in sorted(countries()) if f" {country} " in folded]
    capitalised = re.findall(r"(?<=[\w,] )[A-Z][^\W\d_]+", wording)
    found += [w for w in capitalised if w.lower() in rest and not is_ordinary(w) and not set(stems(w)) <= spoken_of]
    distinct = {text.lower(): text.replace(MENTION, "").strip() for text in found}
    return [text for key, text in distinct.items() if not any(key != other and key in other for other in distinct)]
