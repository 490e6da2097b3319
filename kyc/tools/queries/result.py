"""What a query returns."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from kyc.domain.query.catalogue import Catalogue
from kyc.domain.query.figures import Figure
from kyc.domain.query.parts import Query
from kyc.domain.query.wording import Wording
from kyc.graph.querying import Names, Runner
from kyc.schemas import Block, Result, Subject, Table

NAMED = 10  # in a headline


class Records(Result):
    reading: str = ""  # the query in plain words
    answer: str
    rows: list[dict[str, Any]] = []  # an entity in a row is "Label:id"; an amount is a string of digits
    figures: list[Figure] = []  # over all the records, listed or not
    columns: list[str] = []
    cells: list[list[str]] = []  # the rows as they are shown
    sentences: list[str] = []  # one for each row
    entities: list[Subject] = []

    def headline(self) -> str:
        return self.answer

    def details(self) -> list[str]:
        return self.sentences

    def heading(self) -> str:
        return f"From “{self.reading}”:"

    def view(self) -> list[Block]:
        return [Table(self.columns, self.cells)] if len(self.cells) > 1 else []

    def subjects(self) -> list[Subject]:
        return self.entities

    def sheets(self) -> list[Table]:
        """A list of records as they are stored, so that a spreadsheet can add up the amounts."""
        if not self.rows or "label" not in self.rows[0]:
            return [Table(self.columns, self.cells)] if self.cells else []
        names = {str(subject.key): subject.name for subject in self.entities}
        rows = [_for_a_sheet(row, names) for row in self.rows]
        return [Table(list(rows[0]), [list(row.values()) for row in rows])]


def _for_a_sheet(row: dict[str, Any], names: dict[str, str | None]) -> dict[str, Any]:
    cells: dict[str, Any] = {}
    for name, value in row.items():
        if name == "amount" and value is not None:
            cells[name] = Decimal(value)
        elif name in ("payer", "payee", "holder", "owner", "company", "counterparty"):
            cells[name] = value and value.partition(":")[2]
            cells[f"{name}_name"] = names.get(value)
        elif name.endswith("_account"):
            cells[name] = value and value.partition(":")[2]
        elif name != "label":
            cells[name] = value
    return cells


@dataclass
class Asked:
    """A resolved query, with what it takes to run it and to word its answer."""

    query: Query
    runner: Runner
    names: Names

    @property
    def catalogue(self) -> Catalogue:
        return self.runner.catalogue

    @property
    def wording(self) -> Wording:
        return Wording(self.catalogue, self.names.titles)

    def counted(self, number: int, query: Query | None = None) -> str:
        """Such as "12 transactions sent by Maria Lopez (C1)"."""
        return f"{number:,} {self.wording.records(query or self.query, is_one=number == 1)}"

    def nothing(self) -> str:
        return f"{'Not recorded' if self.query.subject == 'identifiers' else 'None'}: {self.counted(0)}."


def in_a_row(items: list[str], most: int = NAMED) -> str:
    """With semicolons, as the items hold commas."""
    if len(items) > most:
        items = [*items[:most], f"and {len(items) - most:,} more"]
    return "; ".join(items)
