"""A condition's value as Cypher compares it."""

import math
import re
from datetime import date

from kyc.domain.query.fields import Field
from kyc.domain.query.parts import Value
from kyc.errors import Refused

Typed = bool | float | str | date


def typed(field: Field, value: Value) -> Typed:
    """A value of another type would match nothing, and so pass for an answer."""
    try:
        if field.type in ("number", "money"):
            return number(value)
        if field.type == "day":
            return date.fromisoformat(str(value))
        if field.type == "date":
            return date.fromisoformat(str(value)).isoformat()
        if field.type == "flag":
            return {"true": True, "false": False}[str(value).lower()]
    except (ValueError, KeyError):
        forms = {"day": "a date such as 2025-03-04", "date": "a date such as 2025-03-04", "flag": "true or false"}
        raise Refused(f"The {field.caption} takes {forms.get(field.type, 'a number')}, not {value!r}.") from None
    return str(value)


def number(value: Value) -> float:
    found = float(value)
    if isinstance(value, bool) or not math.isfinite(found):
        raise ValueError(value)
    return found


def mention_pattern(text: str) -> str:
    """Matches text that holds these words, from the start of one, whatever stands between them."""
    words = re.findall(r"[^\W_]+", text)
    if not words:
        raise Refused(f"{text!r} holds no word to look for.")
    ending = r"(?!\d)" if words[-1][-1].isdigit() else ""
    return r"(?isU).*(?<![\p{L}\d])" + r"[\W_]*".join(words) + f"{ending}.*"


def digits_pattern(text: str) -> str:
    """Matches a number that ends in these digits, however it is spaced."""
    digits = re.findall("[0-9]", text)
    if not digits:
        raise Refused(f"{text!r} holds no digit to look for.")
    return "(?s).*" + r"\D*".join(digits) + r"\D*"
