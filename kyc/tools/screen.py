"""Sanctions screening of one name, and the comparison of two."""

import re
from typing import Annotated

from pydantic import Field, field_validator

from kyc.domain.screening.entries import EntryKind
from kyc.domain.screening.hits import Hit
from kyc.domain.screening.records import is_name
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.entities import NAMED_LABELS, by_id, entity
from kyc.graph.screening import records_of
from kyc.schemas import Block, Result, Subject, Tree
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Limit, Many, Slot
from kyc.tools.core.definition import tool
from kyc.tools.screening.hits import Screener

ONE_WORD = "One word matches only a name of one word, a rare family name or a number. Screen the full name too."
MARKED = "The bank's own record marks this customer as sanctioned."
_LIKE_AN_ID = re.compile(r"[A-Z]{0,8}[-_]?\d[\d-]*", re.IGNORECASE)

Name = Annotated[str, Field(max_length=500, pattern=r"\S"), Slot.NAME]
Kind = Annotated[
    EntryKind | None,
    Cue(r"\b(?:vessel|ship|tanker)s?\b", "vessel"),
    Cue(r"\b(?:company|companies|firm|organi[sz]ation)\b", "company"),
    Cue(
        r"(?<!designated )(?<!listed )(?<!same )(?<!this )(?<!that )(?<!sanctioned )\b(?:person|individual)\b", "person"
    ),
]


class ScreenArguments(Arguments):
    name: Name = Field(description="A name, or the id of a customer, whose own details are then used")
    kind: Kind = None
    birth_date: Annotated[str | None, Slot.BIRTH_DATE] = None
    country: Annotated[str | None, Slot.COUNTRY] = Field(None, max_length=100)
    identifiers: Annotated[Many[str], Slot.IDENTIFIERS] = Field([], description="Passport or registration numbers")
    limit: Limit = 100

    @field_validator("birth_date")
    @classmethod
    def _iso(cls, birth_date: str) -> str:
        if not re.fullmatch(r"\d{4}(?:-[01]\d(?:-[0-3]\d)?)?", birth_date):
            raise ValueError("write it as 1980-02-11, 1980-02 or 1980")
        return birth_date


class Screening(Result):
    screened: str
    customer: Subject | None
    hits: list[Hit]
    cleared: int  # hits that an analyst has cleared, and that are left out

    def headline(self) -> str:
        if self.hits:
            best = listing((hit.sentence() for hit in self.hits), 3)
            text = f"{self.screened} has {count(self.total or 0, 'hit')}: {best}."
        elif self.cleared:
            text = f"{self.screened} has no open hit on the lists loaded."
        else:
            text = f"{self.screened} has no hit on the lists loaded."
        if self.cleared:
            text += f" Left out: {count(self.cleared, 'cleared hit')}."
        return text

    def details(self) -> list[str]:
        sentences = []
        for hit in self.hits:
            particulars = ". ".join(str(branch) for branch in hit.tree().branches)
            sentences.append(f"{self.screened} has a hit on {hit.sentence()}. {particulars}.")
        return sentences

    def alarms(self) -> list[str]:
        return [self.headline()] if self.hits else []

    def view(self) -> list[Block]:
        return [hit.tree() for hit in self.hits]

    def subjects(self) -> list[Subject]:
        return [self.customer] if self.customer else []


@tool(
    "Screen CUST_00001 against the sanctions lists",
    "Is CUST_00001 sanctioned?",
    "Is she on the OFAC SDN list?",
    "Run a sanctions check on CUST_00001, born 1970-05-01",
    "Any UN, EU or UK list hits for this name?",
    "Screen the vessel CUST_00001",
    "Has he been designated?",
    needs="graph",
)
def screen_name(arguments: ScreenArguments, graph: Graph) -> Screening:
    """Screen a name or a customer against the loaded sanctions lists."""
    customer = _party_with_id(graph, arguments.name)
    records = records_of(graph, [customer.key]) if customer else []
    warnings = [MARKED] if any(record.party.sanctioned for record in records) else []
    try:
        screener = Screener(graph)
        if records and records[0].has_name:
            found = [one.hit for one in screener.records(records)]
        elif customer or not (_is_typed_name(arguments) or screener.screen(arguments.name)):
            raise Refused(f"Not screened: {arguments.name!r} is no name, nor the id of a customer who has one.")
        else:
            found = screener.screen(**arguments.model_dump(exclude={"limit"}))
    except Refused as error:
        raise Refused(" ".join([str(error), *warnings])) from None

    hits = [hit for hit in found if hit.status != "cleared"]
    warnings += screener.warnings
    if not customer and len(arguments.name.split()) == 1:
        warnings.append(ONE_WORD)
    coverage = screener.coverage
    if len(hits) > arguments.limit:
        coverage += f" Listed: the best {arguments.limit:,} hits."
    return Screening(
        screened=customer.title if customer else arguments.name,
        customer=customer,
        hits=hits[: arguments.limit],
        cleared=len(found) - len(hits),
        total=len(hits),
        truncated=len(hits) > arguments.limit,
        warnings=warnings,
        coverage=coverage,
    )


def _party_with_id(graph: Graph, given: str) -> Subject | None:
    """The party that the text is an id of, or none if it is a name. An id that several have is refused."""
    forms = [given, given.strip().upper()]
    known = by_id(graph, forms, NAMED_LABELS)
    for form in forms:
        if form in known:
            return known[form][0] if len(known[form]) == 1 else entity(graph, form, NAMED_LABELS)
    label, _, id = given.partition(":")
    if label in NAMED_LABELS and id and not id.startswith(" "):
        return entity(graph, given, NAMED_LABELS)
    return None


def _is_typed_name(arguments: ScreenArguments) -> bool:
    """What looks like an id is more likely a mistyped one, unless a kind says that it names a vessel or a firm."""
    if not is_name(arguments.name):
        return False
    return bool(arguments.kind) or not _LIKE_AN_ID.fullmatch(arguments.name.strip())


class CompareArguments(Arguments):
    a: Name
    b: Name
    kind: Kind = Field(None, description="If left out, whichever reading fits best")


class NameComparison(Result):
    a: str
    b: str
    score: float
    match: bool
    explanation: list[str]

    def headline(self) -> str:
        verb = "match" if self.match else "do not match"
        return f"{self.a} and {self.b} {verb}, with a score of {self.score:.2f}."

    def details(self) -> list[str]:
        return [f"Between {self.a} and {self.b}: {reason}." for reason in self.explanation]

    def view(self) -> list[Block]:
        return [Tree(f"{self.a} / {self.b}", self.explanation)]


@tool(
    "Compare the names CUST_00001 and CUST_00002",
    "Are CUST_00001 and CUST_00002 the same name?",
    "Compare CUST_00001 with CUST_00002",
    "How similar is the spelling of CUST_00001 to CUST_00002?",
    "Would CUST_00001 be a fuzzy match for CUST_00002?",
    needs="nothing",
)
def compare_names(arguments: CompareArguments) -> NameComparison:
    """Score how alike two names are, across spelling, word order and script, and explain the score."""
    from kyc.domain.screening import comparison

    a, b = arguments.a, arguments.b
    readings = (True, False) if arguments.kind is None else (arguments.kind == "person",)
    score, reasons = max(
        comparison.compare(comparison.Name(a, person), comparison.Name(b, person)) for person in readings
    )
    coverage = f"A score of {comparison.THRESHOLD} or more is a match."
    return NameComparison(
        a=a, b=b, score=score, match=score >= comparison.THRESHOLD, explanation=reasons, coverage=coverage
    )
