"""How a tool describes its arguments, so that code can fill them from a question and resolve names in them."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

T = TypeVar("T")
MAX_LIMIT = 10_000


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    needs_one_entity: ClassVar[bool] = False  # though none of its entity arguments is required by itself

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None and value != ""}


@dataclass(frozen=True, init=False)
class Refers:
    """The argument holds ids of entities with one of these labels. A name is accepted too."""

    labels: tuple[str, ...]

    def __init__(self, *labels: str) -> None:
        object.__setattr__(self, "labels", labels)


@dataclass(frozen=True)
class Cue:
    """Words that set the argument: to `value`, or else to the group that matched. A list collects its values.

    Patterns see the question in lower case, with numbers as digits.
    """

    pattern: str
    value: Any = None


def at_most(nouns: str) -> Cue:
    """ "Up to 4 hops", "4 hops max", "cap hops at 4", or just "4 hops"."""
    cap = r"(?:at most|up to|max(?:imum)?(?: of)?|no more than|within|cap(?:ped)?(?: at)?|stop\w* (?:at|after)|<=) ?"
    tail = r"(?: (?:or (?:fewer|less)|max\w*|at most|tops|deep|out|away))?"
    return Cue(
        rf"(?:{cap})?\b(\d+)(?:st|nd|rd|th)?[ -](?:{nouns})s?\b{tail}|{cap}(?:{nouns})s? (?:at |of )?(\d+)"
        rf"|\b(?:{nouns})s?,? {cap}(\d+)\W*$"
    )


STEPS = "hop|step|leg|level|layer|degree|link|deep"


class Slot(Enum):
    """An argument that the question reader fills by its own rules."""

    COUNT = auto()  # "five", "top 10"
    QUESTION = auto()  # the whole question
    CYPHER = auto()  # a statement typed in the question
    NAME = auto()  # a name as typed, which needn't be in the graph
    SEARCH = auto()  # what is looked for
    BIRTH_DATE = auto()
    COUNTRY = auto()
    IDENTIFIERS = auto()  # numbers that the graph doesn't know
    SINCE = auto()
    UNTIL = auto()
    MIN_AMOUNT = auto()
    MAX_AMOUNT = auto()
    CURRENCY = auto()
    TOPIC = auto()  # the question without its entities and its framing
    PASSAGE = auto()  # the same, as a sentence, for a search by meaning
    AS_OF = auto()
    CASE = auto()
    MEMORY = auto()  # the id of the memory to correct
    REASON = auto()
    NOTE = auto()  # dictated text, or a summary of the conversation


def marks(model: type[BaseModel], name: str, kind: type[T]) -> list[T]:
    return [mark for mark in model.model_fields[name].metadata if isinstance(mark, kind)]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


Id = Annotated[str, Field(max_length=500)]
Many = Annotated[list[T], BeforeValidator(_listed), Field(max_length=MAX_LIMIT)]
Limit = Annotated[int, Field(ge=1, le=MAX_LIMIT), Slot.COUNT]
