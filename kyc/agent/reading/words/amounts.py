"""Numbers in a question, with the bounds that they set: "over 10k", "between 2 and 5", "25% or more"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from kyc.agent.reading.words.tokens import Unclear
from kyc.domain.currencies import CODE_OF_NAME, CODES, SYMBOLS, WORDLIKE_CODES, currency_code
from kyc.domain.query.parts import Condition, Op

_SCALES = {"k": 10**3, "grand": 10**3, "thousand": 10**3, "m": 10**6, "mm": 10**6, "mn": 10**6, "mil": 10**6}
_SCALES |= {"million": 10**6, "bn": 10**9, "billion": 10**9}
_CODES = "|".join(code.lower() for code in CODES - WORDLIKE_CODES)
_NAMES = "|".join(sorted(map(re.escape, CODE_OF_NAME), key=len, reverse=True))
_SYMBOLS = "|".join(re.escape(symbol.lower()) for symbol in SYMBOLS)
_NUMBER = re.compile(
    rf"(?:(?P<symbol>{_SYMBOLS}) ?|\b(?P<code>{_CODES}) ?|(?<![\w.,]))"
    r"(?P<digits>\d{1,3}(?:[, ]\d{3})+(?!\d)(?:\.\d+)?|\d{1,15}(?:\.\d+)?)"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?: ?(?P<percent>%|percent\b|per cent\b|pct\b)| ?(?P<name>(?:{_CODES}|(?:{_NAMES})s?|quid)\b|[€£$])|(?!\w))"
)
_THAN = r"th[ae]n"
_BEFORE: list[tuple[Op, str]] = [
    (
        ">=",
        rf"at least|(?:a )?min(?:imum)?(?: of)?|(?:no|not) (?:less|fewer|smaller) {_THAN}|>=|≥|nothing (?:under|below)",
    ),
    (">=", rf"at or (?:above|over)|(?:greater {_THAN} or )?equal to or (?:above|over|greater {_THAN})"),
    (">=", r"(?:ignoring|excluding) anything (?:under|below)"),
    ("<=", rf"at most|up to|(?:a )?max(?:imum)? of|(?:no|not) (?:more|greater|larger) {_THAN}|<=|≤|not exceeding"),
    ("<=", r"at or (?:below|under)|nothing (?:over|above)|(?:ignoring|excluding) anything (?:over|above)"),
    (">", rf"(?:more|greater|bigger|larger|higher|older) {_THAN}|over|above|exceed(?:s|ed|ing)?|in excess of|>"),
    (">", r"north of|upwards? of|beyond|topping|superior to"),
    ("<", rf"(?:less|fewer|smaller|lower|younger) {_THAN}|under|below|beneath|south of|<|inferior to"),
    ("=", r"exactly|precisely|equal to|="),
]
_AFTER: list[tuple[Op, str]] = [
    (">=", r" ?\+| plus\b| (?:or|and) (?:more|above|over|higher|greater|larger|bigger|up|upwards?|older)\b| minimum\b"),
    ("<=", r" (?:or|and) (?:less|fewer|below|under|lower|smaller|younger)\b| at most\b"),
]
_ROUGHLY = re.compile(
    r"\b(?:just|slightly|a bit|a little|marginally) (?:under|below|over|above) (?:the )?$|\b(?:around|near"
    r"|close to) $|~$"
)
_ANOTHER = re.compile(r" (?:than )?[$€£]?\d")  # as in "under 1,000 or over 20,000"
_THRESHOLD = re.compile(r"(?: ctr| reporting| ubo)? (?:threshold|limit|line|mark|level|cut-?off)\b")
_IN_WORDS = {
    r"\bhalf a million\b|\bhalf a 1000000\b": "500000",
    r"\bmore than once\b": "more than 1 times",
    r"\btwice\b": "2 times",
    r"\b(?:multiple|several)\b(?= (?:\w+ )?(?:account|customer|client|owner|shareholder|device|phone|address))": "2+",
    r"\b(?:only|just) one\b|\ba single\b(?= account)": "exactly 1",
    r"(?:(?<=than )|(?<=then )|(?<=least )|(?<=exactly )|(?<=over ))one\b|\bone(?= or more)": "1",
    r"\ba grand\b": "1000",
    r"(?:(?<=least )|(?<=than )|(?<=over ))a quarter(?= of\b)": "25%",
    r"(?:(?<=least )|(?<=than )|(?<=over ))half(?= of\b)": "50%",
}


@dataclass(frozen=True)
class Bound:
    op: Op
    values: tuple[float, ...]
    currency: str | None = None
    in_dollars: bool = False  # written with "$" or "dollars", which says nothing of the payment's own currency
    unit: str = ""  # "money", "percent" or "age", where the wording shows it
    is_bare: bool = False  # a number with no word of comparison

    def on(self, field: str) -> Condition:
        return Condition(field=field, op=self.op, value=self.value)

    @property
    def value(self) -> int | float | list[bool | int | float | str]:
        plain = [int(value) if value == int(value) else value for value in self.values]
        return list(plain) if self.op == "between" else plain[0]


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    bound: Bound


def in_digits(text: str) -> str:
    for pattern, digits in _IN_WORDS.items():
        text = re.sub(pattern, digits, text, flags=re.IGNORECASE)
    return text


def read_bounds(text: str) -> Iterator[Found]:
    """`text` is in lower case, with its periods blanked out."""
    # In "top 5 USD wires" the currency is the wires'.
    counted = re.sub(
        rf"(?<![\d.,$€£])(\d\d?) (?=(?:{_CODES}|euro|dollar|sterling) (?!(?:or|and|in|to|from|per|on|by|for)\b)[a-z])",
        "\\1\0",
        text,
    )
    numbers = list(_NUMBER.finditer(counted))
    while numbers:
        number = numbers.pop(0)
        before = text[: number.start()]
        if _ROUGHLY.search(before) and not re.fullmatch(r"(?:(?:ok|now|and) )*just (?:over|above) ", before):
            raise Unclear(f"I can't tell how near to {number[0]} you mean. Give a range, as in “between 9k and 10k”.")
        lead = re.search(r"\b(?:between|from|in the range(?: of)?) $", before)
        joint = text[number.end() : numbers[0].start()].strip() if numbers else None
        if joint in ("-", "–", "to") or (joint == "and" and lead):
            other = numbers.pop(0)
            end = other.end() + len(re.match(r"(?: range| band| bracket)?", text[other.end() :])[0])  # type: ignore[index]
            yield Found(lead.start() if lead else number.start(), end, _bound("between", [number, other], text))
        else:
            yield _single(text, number)


def _single(text: str, number: re.Match[str]) -> Found:
    for op, pattern in _AFTER:
        after = re.compile(pattern).match(text, number.end())
        if after and not (after[0].startswith((" or", " and")) and _ANOTHER.match(text, after.end())):
            return Found(number.start(), after.end(), _bound(op, [number], after[0]))
    for op, pattern in _BEFORE:
        if lead := re.search(rf"(?<![a-z-])(?:{pattern}) ?(?:the age of |the )?$", text[: number.start()]):
            end = named.end() if (named := _THRESHOLD.match(text, number.end())) else number.end()
            return Found(lead.start(), end, _bound(op, [number], lead[0]))
    return Found(*number.span(), _bound("=", [number], "", is_bare=True))


def _bound(op: Op, numbers: list[re.Match[str]], words: str, is_bare: bool = False) -> Bound:
    values = [_value(number) for number in numbers]
    if len(numbers) == 2 and not numbers[0]["scale"] and numbers[1]["scale"]:  # "8-10k"
        scaled = values[0] * _SCALES[numbers[1]["scale"]]
        values[0] = scaled if scaled <= values[1] else values[0]
    written = next(filter(None, (n[part] for n in numbers for part in ("symbol", "code", "name"))), "")
    currency = "GBP" if written == "quid" else currency_code(written) or SYMBOLS.get(written.upper())
    unit = ""
    if any(number["percent"] for number in numbers):
        unit = "percent"
    elif op != "between" and re.search("older|younger|age of", words):
        unit = "age"
    elif currency or any(number["scale"] or "." in number["digits"] for number in numbers):
        unit = "money"
    in_dollars = currency == "USD" and written != "usd"
    return Bound(op, tuple(sorted(values)), currency, in_dollars, unit, is_bare)


def _value(number: re.Match[str]) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", number["digits"]) and not number["scale"]:
        raise Unclear(f"I can't tell whether {number['digits']} is thousands. Write it without the point.")
    return float(Decimal(re.sub("[, ]", "", number["digits"])) * _SCALES.get(number["scale"], 1))
