"""Where an investigation starts: from a name, an id, or part of one."""

from typing import Annotated

from pydantic import Field

from kyc.graph.connection import Graph
from kyc.graph.entities import by_id, ids_starting_with
from kyc.graph.name_search import CANDIDATES, Match, similar
from kyc.graph.navigation import Label
from kyc.graph.vocabulary import ENTITY_LABELS
from kyc.schemas import Block, Result, Subject, Table
from kyc.text import count, listing
from kyc.tools.core.arguments import Arguments, Cue, Limit, Slot
from kyc.tools.core.definition import tool

EXACT = 100
START_OF_ID = 90


class SearchArguments(Arguments):
    query: Annotated[str, Slot.SEARCH] = Field(max_length=500, pattern=r"\S", description="A name, id or address")
    label: Annotated[
        Label | None,
        Cue(r"\bsearch (?:the |in )?address(?:es| records)|\baddresses only|\bonly addresses", "Address"),
        Cue(r"\bsearch (?:the |in )?customers|\bcustomers only|\bonly customers", "Customer"),
        Cue(r"\bsearch (?:the |in )?companies|\bcompanies only|\bonly companies", "Company"),
    ] = None
    limit: Limit = 10


class Matches(Result):
    matches: list[Match]

    def headline(self) -> str:
        if not self.matches:
            return "Nothing in the graph has that id or a name like it."
        titles = [match.title for match in self.matches]
        return f"Found {count(self.total or 0, 'match', 'matches')}: {listing(titles, 5)}."

    def details(self) -> list[str]:
        sentences = []
        for match in self.matches:
            described = ", ".join([f"{match.label} {match.title}", *match.traits])
            sentences.append(f"{described}, matches the search with a score of {match.score}.")
        return sentences

    def view(self) -> list[Block]:
        rows = [(match.id, match.label, match.name, " ".join(match.traits), match.score) for match in self.matches]
        return [Table(("Id", "Kind", "Name", "", "Score"), rows)]

    def subjects(self) -> list[Subject]:
        """An exact match puts the near ones out of focus."""
        has_exact = any(match.score == EXACT for match in self.matches)
        subjects = []
        for match in self.matches:
            in_focus = match.score == EXACT or not has_exact
            subjects.append(Subject(**match.model_dump(exclude={"in_focus"}), in_focus=in_focus))
        return subjects


@tool(
    "Search for Maria Lopez",
    "Find customers named Smith",
    "Do we have a customer called CUST_00001?",
    "Look for a company with Acme in its name",
    "Is there anyone by the name of CUST_00001?",
    "Find CUST_00001",
    "Search the address 12 Mill Lane",
    "Does CUST_00001 bank with us?",
    "What is the id of CUST_00001?",
)
def search_entities(arguments: SearchArguments, graph: Graph) -> Matches:
    """Find customers, companies, accounts or identifiers by id or name, despite case, accents and typos."""
    query = arguments.query.strip()
    labels = [arguments.label] if arguments.label else ENTITY_LABELS
    reach = max(CANDIDATES, arguments.limit + 1)
    matches = _scored(by_id(graph, {query, query.upper()}, labels), EXACT)
    exact = {match.key for match in matches}
    matches += [match for match in similar(graph, query, labels, reach) if match.key not in exact]
    if not matches and len(query) > 2:
        started = by_id(graph, ids_starting_with(graph, query, reach), labels)
        matches = _scored(started, START_OF_ID)
    shown = matches[: arguments.limit]
    at_least = "at least " if len(matches) >= reach else ""
    return Matches(
        matches=shown,
        total=len(matches),
        truncated=len(shown) < len(matches),
        coverage=(
            f"Listed: {len(shown):,} of {at_least}{len(matches):,}. "
            "Searched ids, names and identifiers in the graph; this is no sanctions screening."
        ),
    )


def _scored(found: dict[str, list[Subject]], score: int) -> list[Match]:
    matches = []
    for subjects in found.values():
        matches += [Match(**subject.model_dump(), score=score) for subject in subjects]
    return matches
