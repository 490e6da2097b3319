"""What leads up to a request or trails after it: "Audit wants this by noon. How many…", "…, for the board pack".

Only a whole clause is set aside, and never one that narrows the request.
"""

import re
from collections.abc import Callable

from kyc.agent.reading.mentions import MENTION

_ASKS = re.compile(
    r"\b(?:how (?:much|many|often|big|large|high|busy|old|far)|what|whats|which|who|whom|whose|list|show|give|tell"
    r"|total|count|pull"
    r"|find|sum|(?:need|want|d like|after) (?:the|a|an|all|every|any|(?:to )?know|to see|you to)|(?:can|could"
    r"|would) you|top \d+)\b"
    r"|^[ ,]*(?:and |so |please )?(?:is|are|was|were|do|does|did|has|have|any|anyone|screen|run|trace|check|name"
    r"|rank)\b"
)
_OPENS_A_SCENE = re.compile(
    r"^[ ,]*(?:(?:hi|hello|hey|sorry|so|ok|okay|right|well|just|also)[ ,]+)*"
    r"(?:i|i'm|im|i've|ive|we're|we've|doing|working|reviewing|looking|writing|preparing|drafting|closing|finishing"
    r"|following up|chasing|building|updating|putting|trying|checking|got|before (?:i|we)|because|as part|further to"
    r"|to (?:complete|finish|close)|in (?:connection|support|preparation))\b"
    rf"|^(?:m[rs]s?\.? )?{MENTION} (?:is|was|says|claims|came up|has been)\b"
)
# With an unknown word in it, a clause that has one of these is talk, and not the name of something to look for.
_IS_TALK = re.compile(
    r"(?<=\ufffc)'s an? |\b(?:sorry|flagged|caller|here|week|veil|learning|comparison|i|we|you|my|our|me|us|is|are"
    r"|was|were|has|have|had|will|wants?|needs?|says?|said|told|gave|came|rang|\w{3,}ed (?:a|the|that|for|about|in|up"
    r"|us)"
    r"|on (?:mon|tues|wednes|thurs|fri)day|review|refresh|alert|query|referral|check|checks|pack|stats|question"
    r"|subpoena|sar|edd|cdd|kyc"
    r"|lookback|analysis|audit|line|purposes|test|request|enquiry|inquiry|concentration|exercise|point|thing|apologies|sake|housekeeping)\b"
    r"|^[ ,]*(?:to|for|as|while|when|if|under|pursuant|per|with (?:regard|respect|reference)|out of|just|one (?:more"
    r"|last)|\w+ly)\b"
)
_IS_PERSONAL = re.compile(r"\b(?:it|i|we|you|my|me|us|it's|it is|this is|that is|that's|thanks?|they|he|she)\b")
_NARROWS = re.compile(r"\b(?:only|exclud\w+|ignor\w+|except|without|just the|leave out|apart from|the \w+ ones)\b")
_DOCUMENT = (
    r"pack|report|file|review|memo|deck|slides?|narrative|sar|str|refresh|audit|auditors?|board|committee|regulator|mi"
    r"|write-?up|meeting|return|case|notes?|assessment|examiners?|exam|dashboard|purposes?|papers?|workpapers?|sample"
    r"|testing|investigation|manager|mlro|boss|records?|summary|edd|cdd|lookback|stats|submission|filing|presentation"
    r"|comparison|benchmarking|context|completeness|exercise|training|brief|briefing|update|response|request|log"
    r"|spreadsheet|tracker|call|avoidance of doubt|chart"
)
_PURPOSE = re.compile(
    rf"(?:(?:it's|it is|this is|i need (?:it|this|that)|needed) )?(?<!held )(?<!flagged )"
    rf"\b(?:for|as part of) (?:the |my |our |an? |\w+'s )?"
    rf"(?:[\w&-]+ ){{0,3}}?(?:{_DOCUMENT})\b(?= ?(?:[,.:;?!-]|$|(?:i|we|how|what|which|who|please|can|could)\b))"
    r"|\b(?:because|so that|so i can|so we can|as i (?:need|am|have)|since i)\b[^?.]*"
    r"|^to (?:set|get|build|establish|make) an? (?:\w+ ){1,2}(?=i\b)|,? [\w ]+ will do\b|^just the (?:number|figure):"
    r"|\bwhen you (?:get|have) a \w+|\bif you (?:would|do)n't mind|\bif you can\b|\bno rush\b"
    r"|\b(?:my|the|our|an?) (?:\w+ ){1,2}(?:has |have |is |are )?(?:asked|asks|asking|wants?|would like|needs?"
    r"|requested|requires)"
    r"(?: me| us)?(?: for| to know| to find out| to see)?(?= (?:what|how|who|which|whether|if|the|a|all|every)\b)"
    r"|^(?:audit|compliance|legal|management|ops|risk|police) (?:has |have |is |are )?(?:asked|asks|asking|wants?"
    r"|needs?)(?: for| to know)?"
    r"|,? (?:rather than|not|instead of) (?:by |the |their |its )*(?:value|amount|count|number|total|sum)\b(?! of)"
    r"|,? (?:as opposed to|rather than) \w+(?: customers| clients)?(?=\W*$)"
)
_BREAK = re.compile(
    r"(?<!cluding)(?<!\bi\.e)(?<!\bvs)(?<!\bno)(?<!\bmr)(?<!\bms)[.;:?!]\s+|\s[-–—]\s|,\s| (?:and"
    r"|so) (?=(?:i )?(?:need|want"
    r"|would))"
)
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\bvs)(?<!\bno)[.?!;]\s+")
HasUnknown = Callable[[str], bool]


def without_background(wording: str, has_unknown: HasUnknown) -> tuple[str, str]:
    """The request, and the background before it. Entities of the background stay, set before the request."""
    if len(wording.lower()) != len(wording):
        return wording, ""
    wording = without_purposes(wording)
    start = _start_of_the_request(wording, has_unknown)
    background = wording[:start]
    request = _without_afterthoughts(wording[start:], has_unknown)
    return f"{MENTION}, " * background.count(MENTION) + request, background


def without_purposes(wording: str) -> str:
    for match in reversed(list(_PURPOSE.finditer(wording.lower()))):
        if MENTION not in match[0]:
            wording = wording[: match.start()] + wording[match.end() :]
    return wording.strip(" ,:")


def _start_of_the_request(wording: str, has_unknown: HasUnknown) -> int:
    lowered = wording.lower()
    start = position = 0
    for gap in _BREAK.finditer(lowered):
        clause, rest = lowered[position : gap.start()], lowered[gap.end() :]
        is_unknown = has_unknown(wording[position : gap.start()])
        if _ASKS.search(clause) or (_NARROWS.search(clause) and MENTION not in clause):
            break
        position = gap.end()
        is_a_sentence = gap[0][0] in ".!" and _ASKS.search(rest) and len(clause.split()) > 2
        is_scene = _OPENS_A_SCENE.match(clause) or (_IS_TALK.search(clause) and (is_unknown or is_a_sentence))
        is_scene = is_scene or (is_a_sentence and is_unknown and not clause.startswith(MENTION))
        if is_scene and (_ASKS.search(rest) or MENTION in rest or "?" in rest or ":" in gap[0]):
            start = position
        elif is_unknown:
            break
    return start


def _without_afterthoughts(request: str, has_unknown: HasUnknown) -> str:
    gaps = list(_SENTENCE_END.finditer(request))
    end = len(request)
    for gap in reversed(gaps):
        sentence = request[gap.end() : end]
        lowered = sentence.lower()
        may_narrow = _NARROWS.search(lowered) or MENTION in sentence or re.search(r"\d", sentence)
        asks_anew = re.search(
            r"\b(?:how|what|which|who|why|when|where)\b|^(?:and )?(?:is|was|does|did|are|were) (?!that some|it poss)",
            lowered,
        )
        is_talk = _IS_PERSONAL.search(lowered) and has_unknown(sentence)
        if (
            may_narrow
            or asks_anew
            or not is_talk
            or not (_ASKS.search(request[: gap.end()].lower()) or MENTION in request)
        ):
            break
        end = gap.end()
    return request[:end].strip()
