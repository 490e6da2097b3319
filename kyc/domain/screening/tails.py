"""The name within what a payment carries, which may run on into an address."""

import re
import zoneinfo
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from kyc.domain.screening.countries import country_code
from kyc.domain.screening.words import FILLERS, LEGAL_FORMS, MAX_WORDS
from kyc.text import fold

STREET_NAME_WORDS = 3  # that may stand between the name and the first sure sign of an address
_NUMBERED_NAME = re.compile(r"(?:^|\s)1/(.+?)(?=\s*\b[1-8]/|$)")
_CARE_OF = re.compile(r"(?i)\s(?:c/o|t/a|d/b/a|dba|aka|a\.k\.a\.|o/b|b/o|attn:?|trading as|on behalf of)\s")
_OPENS_AN_ADDRESS = re.compile(
    r"po|pobox|postfach|bp|apartado|calle|carrera|av|avda|avenida|rue|via|viale|rua|ul|ulitsa|jalan|suite|flat|unit|room|rm"
    r"|floor|office|apt|plot|no|nr|km|block|bldg|\w{3,}(?:str|strasse|weg|gasse|platz|straat|laan|gatan)"
)
_FOLLOWS_A_STREETS_NAME = re.compile(
    r"st|str|street|rd|road|ave|avenue|blvd|boulevard|lane|square|sq|strasse|prospekt|building|tower|box|highway|hwy"
)


def without_tails(text: str) -> Iterator[str]:
    """Each shorter text that may be the name alone. None, where nothing looks like an address."""
    if numbered := _NUMBERED_NAME.findall(text):  # SWIFT numbers its lines: 1/ for the name, 2/ and 3/ for the address
        yield " ".join(numbered)
        return
    if len(parts := _CARE_OF.split(text)) > 1:
        yield from parts[:3]
        text = parts[0]
    words = text.split()[:MAX_WORDS]
    plain = [fold(word).replace(" ", "") for word in words]
    ends = _possible_ends(plain)
    ends.update(place + 1 for place, word in enumerate(words[: max(ends, default=0)]) if word.endswith(","))
    for end in sorted(ends, reverse=True):
        if plain[end - 1] in FILLERS:  # the place is part of the name, as in Bank of Greece
            continue
        yield " ".join(words[:end]).rstrip(",;:-/ ")


def is_a_place(text: str) -> bool:
    words = fold(text)
    return words in _towns() or words == "uae" or bool(not words.isdigit() and country_code(words))


def _possible_ends(words: list[str]) -> set[int]:
    ends = set()
    end = len(words)
    while length := _place_at_the_end(words[:end]):
        end -= length
        ends.add(end)
    if start := _start_of_street(words, has_place=end < len(words)):
        ends.update(range(max(start - STREET_NAME_WORDS, min(2, start)), start + 1))
    ends.update(place + 1 for place, word in enumerate(words[:-1]) if word in LEGAL_FORMS and place)
    return ends


def _place_at_the_end(words: list[str]) -> int:
    """How many words name a town, a country or a postcode."""
    for length in (4, 3, 2, 1):
        place = " ".join(words[-length:])
        if length >= len(words) or place in LEGAL_FORMS:
            continue
        if is_a_place(place) or re.fullmatch(r"\d{5,6}", place):
            return length
    return 0


def _start_of_street(words: list[str], has_place: bool) -> int:
    """A number at the very end is a ship's, or part of a firm's name."""
    for place, word in enumerate(words[1:], 1):
        rest = words[place + 1 :]
        has_number = any(later[:1].isdigit() for later in words[place:])
        if word[:1].isdigit() and (len(rest) > 1 or (rest and has_place)):
            return place
        if _OPENS_AN_ADDRESS.fullmatch(word) and (len(rest) > 1 or (has_number and word != "no")):
            return place
        if place > 1 and _FOLLOWS_A_STREETS_NAME.fullmatch(word) and (has_number or has_place):
            return place
    return 0


@cache
def _towns() -> frozenset[str]:
    listed = Path(__file__).with_name("towns.txt").read_text(encoding="utf-8").partition("\n")[2].split(",")
    zones = [zone.rpartition("/")[2] for zone in zoneinfo.available_timezones() if re.match(r"(?!Etc|US)\w+/", zone)]
    return frozenset(map(fold, listed + zones))
