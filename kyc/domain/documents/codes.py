"""The ids, account numbers and e-mail addresses that a text may hold. Only the graph can say which are real."""

import re
from collections import defaultdict
from collections.abc import Iterator

from kyc.domain.documents.passages import Span

_CODE = re.compile(r"(?<![\w@])(?=[\w/-]{0,40}\d)[^\W_](?:[\w/-]{0,60}[^\W_])?(?![\w@])")
_GROUP = re.compile(r"\b[A-Z\d]{1,12}\b")
_EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
_CUE = re.compile(r"(?i)\b(?:account|acct|a/c|customer|client|cif)\b(?:\W+(?:no|nr|number|id|ref\w*))?\W{1,4}$")
MOST_GROUPS = 9  # of an IBAN
SHORTEST_UNANNOUNCED = 8  # digits; a shorter number is as likely to be an amount or a year


def codes_in(text: str) -> dict[str, list[Span]]:
    """Each in the spellings under which the graph might have it."""
    found: dict[str, list[Span]] = defaultdict(list)
    for match in _CODE.finditer(text):
        is_plain = len(match[0]) < (SHORTEST_UNANNOUNCED if match[0].isdigit() else 4)
        if not is_plain or _CUE.search(text[max(0, match.start() - 30) : match.start()]):
            for spelling in {match[0], match[0].upper(), match[0].upper().replace("-", "")}:
                found[spelling].append(Span(*match.span()))
    for span in _grouped(text):
        parts = text[span.start : span.end].split()
        for joint in ("", "-"):
            found[joint.join(parts)].append(span)
    return found


def _grouped(text: str) -> Iterator[Span]:
    """Numbers that are written with spaces, as IBANs are."""
    run: list[Span] = []
    for match in _GROUP.finditer(text):
        is_next = run and match.start() - run[-1].end <= 2 and text[run[-1].end : match.start()].isspace()
        run = [*run[1 - MOST_GROUPS :], Span(*match.span())] if is_next else [Span(*match.span())]
        for first in run[:-1]:
            if sum(map(str.isdigit, text[first.start : match.end()])) >= SHORTEST_UNANNOUNCED - 2:
                yield Span(first.start, match.end())


def emails_in(text: str) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = defaultdict(list)
    for match in _EMAIL.finditer(text):
        found[match[0].casefold()].append(Span(*match.span()))
    return found
