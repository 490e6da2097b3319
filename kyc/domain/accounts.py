"""Account numbers as people and payment systems write them."""

import re
from functools import lru_cache

_IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{11,30}")
_IN_FOURS = re.compile(r"(?:\w{4}\s)+\w{1,4}")
_HASH = re.compile(r"[0-9A-F]{32}")
_PLACEHOLDER = re.compile(
    r"0{3,}|9{8,}|X{3,}|NOT(?:PROVIDED|AVAILABLE|APPLICABLE|KNOWN|GIVEN|SPECIFIED|SUPPLIED)|UN(?:KNOWN|AVAILABLE|SPECIFIED)"
    r"|NONREF|NOREF|NOACCOUNT|MISSING|N/A|NIL|NULL|NONE|UNBEKANNT|NICHTANGEGEBEN|INCONNU|DESCONOCIDO|DESCONHECIDO"
    r"|SCONOSCIUTO|ONBEKEND|\?*"
)


@lru_cache(maxsize=10_000)
def as_iban(text: str) -> str | None:
    """Without spaces and in capitals, if the text is an IBAN. One that is grouped in fours needn't pass its check."""
    if len(text) < 15:
        return None
    compact = re.sub(r"[\s-]", "", text).upper().removeprefix("IBAN").removeprefix(":")
    if not _IBAN.fullmatch(compact) or _HASH.fullmatch(compact):
        return None
    if compact == text or _IN_FOURS.fullmatch(text):
        return compact
    digits = "".join(str(int(character, 36)) for character in compact[4:] + compact[:4])
    return compact if int(digits) % 97 == 1 else None


@lru_cache(maxsize=10_000)
def is_placeholder(text: str) -> bool:
    """Whether it only fills the place of an account or a name. As one, it would link strangers."""
    return bool(_PLACEHOLDER.fullmatch(re.sub(r"[\s_.-]", "", text.upper())))
