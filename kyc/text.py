"""Small pieces of wording and name folding that every layer needs."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Control characters drive a terminal, and direction marks reorder what stands beside them.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

# Letters that Unicode doesn't decompose into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"})


def printable(text: str) -> str:
    """The text with anything that a terminal would obey spelled out instead. Tabs and line feeds stay."""
    return UNSAFE.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def printable_json(value: object, indent: int | None = None) -> str:
    """JSON in which other scripts stay readable, and anything that a terminal would obey is escaped."""
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return UNSAFE.sub(lambda match: f"\\u{ord(match.group()):04x}", text)


def fold(text: str) -> str:
    """Lower-case words without accents or punctuation: the form in which names are compared."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    text = re.sub("['’]", "", text.casefold().translate(_PLAIN_LETTERS))
    return " ".join(re.findall(r"[^\W_]+", text))


def name_key(name: str) -> str:
    """The same for "Müller, Jörg" and "jorg muller"."""
    return " ".join(sorted(fold(name).split()))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # Imported late, as the package loads every language. A stemmer holds state, so threads can't share one.
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(word.lower()))


def stems(text: str) -> list[str]:
    return [stem(word) for word in fold(text).split()]


def count(number: int, noun: str, plural: str | None = None) -> str:
    if number != 1:
        noun = plural or f"{noun}s"
    return f"{number:,} {noun}"


def listing(items: Iterable[str], limit: int = 12, last: str = "and") -> str:
    """ "a, b and c"; past the limit, "a, b and 7 more"."""
    words = list(items)
    if len(words) > limit:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def quoted(text: str) -> str:
    """Someone's own words, which can't close their quotation marks and go on in ours."""
    return "“" + re.sub("[“”]", '"', text) + "”"


def estimate_tokens(text: str) -> int:
    """On the high side for any tokenizer: small models spend a token on each digit and most other symbols."""
    words = re.findall(r"[A-Za-z]+", text)
    symbols = len(re.sub(r"[A-Za-z ]", "", text).encode("utf-8", "replace"))
    return symbols + sum(1 + len(word) // (2 if word.isupper() else 7) for word in words)


def for_spreadsheet(text: str) -> str:
    """A cell that a spreadsheet won't run as a formula, nor a terminal as a command."""
    text = printable(text.replace("\r\n", "\n"))
    if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t"):
        return f"'{text}"
    return text
