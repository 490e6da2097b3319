"""Shorthand spelled out and slips mended, so that the rules that read a question need know only one form of a word."""

import re
from collections.abc import Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kyc.agent.lexicon import countries, is_ordinary, is_personal_name, listed_words

SHORTHAND = {
    "txn": "transaction", "tx": "transaction", "trx": "transaction", "pmt": "payment", "pymt": "payment",
    "acct": "account", "a/c": "account", "cust": "customer", "addr": "address", "cpty": "counterparty",
    "ccy": "currency", "wk": "week", "mth": "month", "qtr": "quarter", "yr": "year", "thru": "through",
    "fwd": "forward", "bwd": "backward", "sof": "source of funds", "wl": "watchlist", "avg": "average",
    "btw": "between", "b/w": "between", "w/": "with", "w/o": "without", "w/in": "within", "excl": "excluding",
    "incl": "including",
    "mobile": "phone", "jan": "january", "feb": "february", "apr": "april", "jun": "june",
    "jul": "july", "aug": "august", "sep": "september", "sept": "september", "oct": "october", "nov": "november",
    "dec": "december", "wkly": "weekly", "mthly": "monthly", "qtrly": "quarterly", "deps": "deposits",
    "xfer": "transfer", "abt": "about", "prorata": "pro rata", "ppl": "people", "nbr": "neighbour",
}  # fmt: skip
_WORD = re.compile(r"(?<![\w@.'/])[A-Za-z]+(?:/[a-z]{0,2}(?![a-z]))?(?![\w@'])")


class Speller:
    def __init__(self, examples: Iterable[str], dictionary: Collection[str]) -> None:
        """Words are mended only towards those of the trade and the examples, and not at all without a dictionary."""
        self._dictionary = dictionary
        words = {*listed_words(), *re.findall(r"[a-z]+", " ".join(examples).lower())}
        self._targets = sorted(words) + sorted(f"{word}s" for word in words)

    def mend(self, wording: str) -> str:
        return _WORD.sub(self._mended, wording)

    def _mended(self, match: re.Match[str]) -> str:
        typed, word = match.group(), match.group().lower()
        if word in SHORTHAND or (word.endswith("s") and word[:-1] in SHORTHAND):
            return SHORTHAND.get(word) or f"{SHORTHAND[word[:-1]]}s"
        may_be_a_name = (match.start() and not typed.islower()) or is_personal_name(word) or word in countries()
        known = not self._dictionary or word.removesuffix("s") in self._dictionary or word in self._dictionary
        if len(word) < 4 or may_be_a_name or known or is_ordinary(word):
            return typed
        near = process.extractOne(word, self._targets, scorer=OSA.distance, score_cutoff=1 + (len(word) > 7))
        return near[0] if near else typed
