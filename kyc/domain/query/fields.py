"""What the catalogue is made of.

In the Cypher, {n} is the record and {m} the related one. {own} is the list of accounts from whose side a
transaction is seen. {time} is its time, and {usd} its amount at the rate of its day.
"""

from dataclasses import dataclass, field
from typing import Literal

SOURCE = "({n})<-[:FROM]-(x)"
TARGET = "({n})-[:TO]->(x)"
OTHER = "({n})-[:FROM|TO]-(x) WHERE NOT x IN {own}"
IS_SENT = f"coalesce(head([{SOURCE} | x]) IN {{own}}, false)"
IS_RECEIVED = f"coalesce(head([{TARGET} | x]) IN {{own}}, false)"

FieldType = Literal["text", "number", "money", "flag", "date", "day", "party"]


@dataclass(frozen=True)
class Field:
    type: FieldType  # a "date" is ISO text, and a "day" a Cypher date
    cypher: str
    words: str  # what people call it, with commas between; the first is its caption
    needs: tuple[str, str] | None = None  # the label and property without which it isn't recorded

    @property
    def caption(self) -> str:
        return self.words.partition(",")[0]


@dataclass(frozen=True)
class Relation:
    subject: str
    pattern: str
    caption: str
    check: str = ""  # what must hold beside the pattern


@dataclass(frozen=True)
class Table:
    noun: str
    plural: str
    pattern: str
    label: str  # whose properties are its fields
    fields: dict[str, Field]
    relations: dict[str, Relation] = field(default_factory=dict)
    listed: tuple[str, ...] = ()  # the fields that a list of records gives


def stored(label: str, name: str, type: FieldType, words: str) -> Field:
    """A property as it is stored. Its name may be the bank's own, so it is quoted."""
    escaped = name.replace("`", "``").replace("{", "{{").replace("}", "}}")
    cypher = f"{{n}}.`{escaped}`"
    if type == "date":
        cypher = f"left(toString({cypher}), 10)"
    return Field(type, cypher, words, (label, name))
