"""Shorthand spelled out and slips mended, so that the rules that read a question need know only one form of a word."""

import re
from collections.abc import Callable, Collection, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kyc.agent.lexicon import countries, is_personal_name, listed_words

SHORTHAND = {
    "txn": "transaction", "tx": "transaction", "trx": "transaction", "trxn": "transaction", "tran": "transaction",
    "trn": "transaction", "pmt": "payment", "pymt": "payment", "pmnt": "payment", "acct": "account", "a/c": "account",
    "acnt": "account", "cust": "customer", "addr": "address", "cpty": "counterparty", "cptie": "counterpartie",
    "ctpy": "counterparty", "ccy": "currency", "wk": "week", "mth": "month", "qtr": "quarter", "yr": "year",
    "thru": "through", "fwd": "forward", "bwd": "backward", "sof": "source of funds", "wl": "watchlist",
    "avg": "average", "btw": "between", "btwn": "between", "b/w": "between", "w/": "with", "w/o": "without",
    "w/in": "within", "excl": "excluding", "incl": "including", "mobile": "phone", "mob": "phone",
    "jan": "january", "feb": "february", "apr": "april", "jun": "june", "jul": "july", "aug": "august",
    "sep": "september", "sept": "september", "oct": "october", "nov": "november", "dec": "december",
    "wkly": "weekly", "mthly": "monthly", "qtrly": "quarterly", "dep": "deposit", "wd": "withdrawal",
    "wdl": "withdrawal", "w/d": "withdrawal", "xfer": "transfer", "trf": "transfer", "tfr": "transfer", "abt": "about",
    "prorata": "pro rata", "ppl": "people", "nbr": "neighbour", "rcvd": "received", "recd": "received",
    "recvd": "received", "rcv": "receive", "pd": "paid", "frm": "from", "hw": "how", "mny": "many", "teh": "the",
    "wat": "what", "wot": "what", "wht": "what", "wich": "which", "chq": "cheque", "cnt": "count", "ext": "external",
    "indiv": "individual", "coy": "company", "howmany": "how many", "howmuch": "how much", "gimme": "give me",
    "atleast": "at least",
    "ph": "phone", "em": "them", "ya": "you", "ur": "your", "w": "with", "n": "and", "r": "are",
}  # fmt: skip
_WORD = re.compile(r"(?<![\w@.'/])[A-Za-z]+(?:/[a-z]{0,2}(?![a-z]))?(?![\w@'])")


class Speller:
    def __init__(self, words: Iterable[str], dictionary: Callable[[], Collection[str]]) -> None:
        """Slips are mended only towards `words` and those of the trade, and not at all without a dictionary."""
        self._dictionary = dictionary
        known = sorted(set(words)) + sorted(listed_words())
        self._targets = known + [f"{word}s" for word in known if not word.endswith(("ed", "ing", "s"))]
        self._known = set(self._targets)

    def mend(self, wording: str) -> str:
        return _WORD.sub(self._mended, wording)

    def _mended(self, match: re.Match[str]) -> str:
        typed, word = match.group(), match.group().lower()
        if word in SHORTHAND:
            return SHORTHAND[word]
        if word.endswith("s") and len(word) > 2 and word[:-1] in SHORTHAND:
            return f"{SHORTHAND[word[:-1]]}s"
        if len(word) < 4 or word in self._known:
            return typed
        if (match.start() and not typed.islower()) or is_personal_name(word) or word in countries():
            return typed
        if any(word.removesuffix(ending) in self._known for ending in ("d", "ed", "ing") if word.endswith(ending)):
            return typed  # "phoned" is no slip for "phone"
        dictionary = self._dictionary()
        if not dictionary or word in dictionary or word.removesuffix("s") in dictionary:
            return typed
        has_a_root = word[:-2] in dictionary  # "retirees" is no slip for "retrieves"
        slips = 2 if len(word) > 7 and not has_a_root else 1
        near = process.extractOne(word, self._targets, scorer=OSA.distance, score_cutoff=slips)
        return near[0] if near else typed
