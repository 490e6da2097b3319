"""What is said when nothing is to be run."""

import re

from kyc.text import listing

HELP = "I answer questions from the graph, such as “Which PEPs are in rings?”. /help lists every tool."
RIVALS = "I'm not sure which of these you mean, so nothing was searched."
VAGUE = "I can't tell what to look for, so nothing was searched. Say who or what; /help lists what I can do."
_CHANGE = (
    "I can't do that: I only read the data and add memories. Nothing was changed. "
    "Alerts, cases and screening verdicts are yours to set, with /alert, /case and /hit."
)
_OUTSIDE = (
    "I can't answer that: it needs a source outside this graph, or a judgement that is yours. Nothing was searched."
)
_OPENING = r"^(?:(?:please|pls|kindly|now|ok|and|can you|could you|would you|go ahead and|just)[ ,]+)*"
_PLAIN = {
    rf"{_OPENING}(?:delete|remove(?! (?:the )?(?:cash|card|wire|ach|rent|salary))|erase|close|freeze|unfreeze|block"
    rf"|rename|mark|flag|submit|file|approve|reverse|suspend"
    r"|merge|dismiss|e-?mail|text|call|send|pay|transfer|set|update|change(?! (?:it|that|in|from|between)\b)|exit)"
    r" (?!for\b|of\b|address|count|total|me\b|ins?\b|outs?\b)": _CHANGE,
    rf"{_OPENING}(?:take|(?:re)?assign|promote|release|reopen|claim) (?:\w+ ){{0,3}}alert": _CHANGE,
    r"\b(?:google|linkedin|criminal record|legally|our policy|in your opinion"
    r"|should (?:we|i) (?:file|exit|close|report|offboard|freeze))\b": _OUTSIDE,
    r"\bwhat (?:does|do) (?:the (?:word|term) )?\w+ (?:mean|stand for)\b|^what is meant by|^define\b": _OUTSIDE,
    r"^(?:hi|hiya|hello|hey|(?:good )?(?:morning|afternoon|evening)|(?:ok |great |many )?(?:thanks|thank you|thx"
    r"|cheers)"
    r"|help|bye|who are you|what can you do|what can i ask)(?: there| all| a lot| you)?[ .!?]*$": HELP,
}
_SUMMARY = re.compile(
    r"\b(?:summar\w+|recap|sum up|write[ -]?up)\b.*\b(?:findings|investigation|found|so far|conversation|results"
    r"|learned)\b"
    r"|^(?:give me |write |please )*(?:an? )?(?:\d+[ -]word |short |brief |quick )?(?:summary|recap|summari[sz]e)"
    r"(?:[ .!?]*$|,| (?:please|but|in \d+)\b)|\bwhat have we (?:found|learned)"
)


def plain_reply(wording: str) -> str | None:
    return next((reply for pattern, reply in _PLAIN.items() if re.search(pattern, wording.lower())), None)


def asks_for_summary(wording: str) -> bool:
    return bool(_SUMMARY.search(wording.lower()))


def cannot_place(words: list[str]) -> str:
    quoted = listing((f"“{one[:60]}”" for one in words), 6, "or")
    return f"I can't place {quoted}, so nothing was searched. No field, value or name in the data goes by that."


def not_in_the_records(words: list[str]) -> str:
    quoted = listing((f"“{one[:60]}”" for one in words), 6, "or")
    return f"I can't place {quoted} in a search of the records, so nothing was searched. I can run:"


def numbered(opening: str, readings: list[str]) -> str:
    lines = [f"  {number}. {words}" for number, words in enumerate(readings, 1)]
    return "\n".join([opening, *lines, "Which number shall I run, if any?"])
