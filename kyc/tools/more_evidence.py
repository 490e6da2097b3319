"""More of an earlier result."""

from pydantic import Field

from kyc.errors import Refused
from kyc.schemas import Block, Result, Table
from kyc.text import count, fold
from kyc.tools.core.arguments import Arguments, Many
from kyc.tools.core.definition import tool
from kyc.tools.core.statements import Statement, find_statements, statements_of
from kyc.tools.core.supplies import Earlier

PAGE = 25


class EvidenceArguments(Arguments):
    evidence: int | None = Field(None, ge=1, description="The item's number. The latest if left out")
    statements: Many[str] = Field([], description="Only these, such as 3.2")
    contains: str | None = Field(None, max_length=500, description="Only statements with these words")
    page: int = Field(1, ge=1, le=10**6)


class Excerpt(Result):
    evidence: list[int]
    statements: list[Statement]
    page: int
    pages: int

    def headline(self) -> str:
        source = ", ".join(f"[{number}]" for number in self.evidence)
        if not self.total:
            return f"No statement of {source} fits."
        return f"{count(self.total, 'statement')} of {source}; this is page {self.page:,} of {self.pages:,}."

    def details(self) -> list[str]:
        return [statement.text for statement in self.statements]

    def view(self) -> list[Block]:
        return [Table(("No.", "Statement"), [(f"[{one.number}]", one.text) for one in self.statements])]


@tool("Read page 2 of result 3", "Which statements of that result mention cash?", needs="nothing")
def read_evidence(arguments: EvidenceArguments, earlier: Earlier) -> Excerpt:
    """Read the numbered statements of an earlier result: by number, a page at a time, or those with some words."""
    items = {item.number: item for item in earlier.evidence if item.name != "read_evidence"}
    if arguments.statements:
        found = find_statements(earlier.evidence, [number.strip("[]") for number in arguments.statements])
        sources = [items[number] for number in dict.fromkeys(statement.item for statement in found)]
    else:
        number = arguments.evidence or max(items, default=1)
        if number not in items:
            raise Refused(f"There is no result [{number}] in this conversation.")
        sources = [items[number]]
        found = statements_of(items[number])
    if arguments.contains:
        found = [statement for statement in found if fold(arguments.contains) in fold(statement.text)]
    pages = max(1, -(-len(found) // PAGE))
    if arguments.page > pages:
        raise Refused(f"There is no page {arguments.page:,}: the last is {pages:,}.")
    start = (arguments.page - 1) * PAGE
    return Excerpt(
        evidence=[item.number for item in sources],
        statements=found[start : start + PAGE],
        page=arguments.page,
        pages=pages,
        total=len(found),
        warnings=[caveat for item in sources for caveat in item.caveats],
    )
