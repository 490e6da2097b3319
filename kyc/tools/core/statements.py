"""A result as numbered statements: sentences made by code that cover all of it, and what it lacks."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from kyc.errors import Refused
from kyc.schemas import Result
from kyc.tools import all_tools
from kyc.tools.core.evidence import Evidence


class Statement(BaseModel):
    number: str  # "3.2" is the second of evidence item 3
    text: str

    @property
    def item(self) -> int:
        return int(self.number.partition(".")[0])

    @property
    def place(self) -> int:
        return int(self.number.partition(".")[2])


def result_of(item: Evidence) -> Result | None:
    """The typed result again. None if the call failed, or if an earlier release saved it in another shape."""
    tool = all_tools().get(item.name)
    if tool and item.ok:
        with suppress(ValidationError):
            result: Result = tool.result.model_validate(item.result)
            return result
    return None


def statements_of(item: Evidence) -> list[Statement]:
    """The answer first, then what limits it, then each row."""
    texts = item.headline.splitlines() if item.ok else []
    texts += item.caveats
    if item.ok and not item.result.get("truncated"):
        texts.append(item.result.get("coverage", ""))
    result = result_of(item)
    texts += result.details() if result else item.details
    distinct = dict.fromkeys(one_line(text) for text in texts if text)
    return [Statement(number=f"{item.number}.{place}", text=text) for place, text in enumerate(distinct, 1)]


def one_line(text: str) -> str:
    return " ".join(text.split())


def find_statements(evidence: Sequence[Evidence], numbers: Sequence[str]) -> list[Statement]:
    """Those with these numbers, in their order."""
    items = {str(item.number): item for item in evidence if item.ok and item.name != "read_evidence"}
    found = {}
    for item_number in dict.fromkeys(number.partition(".")[0] for number in numbers):
        if item_number not in items:
            raise Refused(f"There is no result [{item_number[:20]}] in this conversation.")
        found.update({statement.number: statement for statement in statements_of(items[item_number])})
    for number in numbers:
        if number not in found:
            raise Refused(f"There is no statement [{number[:20]}].")
    return [found[number] for number in dict.fromkeys(numbers)]
