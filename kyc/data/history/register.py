"""The list of past imports, kept in the graph so that a team shares it."""

from typing import Literal

from pydantic import BaseModel

from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph
from kyc.text import listing

PARTYLESS_KINDS = ("transactions", "statement", "alerts", "outcomes")  # they change no customer

BEGIN = """
MERGE (s:KycState {id: 'state'})
SET s.imports = coalesce(s.imports, 0) + 1
CREATE (i:KycImport {id: s.imports, time: left(toString(datetime()), 16), status: 'unfinished', kyc_source: 'import'})
SET i += $about
RETURN i.id AS number
"""
UPDATE = "MATCH (i:KycImport {id: $number}) SET i += $changes"
ALL = "MATCH (i:KycImport) RETURN i {.*, number: i.id} AS found ORDER BY i.id"


class PastImport(BaseModel):
    number: int
    time: str
    user: str
    kind: str
    file: str
    status: Literal["unfinished", "loaded", "undone"]
    summary: str = ""
    load: str = ""  # as `State.unfinished` has it
    list_version: str | None = None  # of a sanctions list, with the one that it replaced as JSON
    replaced_list: str | None = None


def past_imports(graph: Graph) -> list[PastImport]:
    return [PastImport(**row["found"]) for row in graph.read(ALL)]


def begin_import(graph: Graph, **about: str | None) -> int:
    return int(graph.write(BEGIN, about=about)[0]["number"])


def update_import(graph: Graph, number: int, **changes: str | None) -> None:
    graph.write(UPDATE, number=number, changes=changes)


def find_import(graph: Graph, given: str) -> PastImport:
    """By its number, by its file's name, or as "last"."""
    every = past_imports(graph)
    standing = [one for one in every if one.status != "undone"]
    number = given.lower().removeprefix("import").strip(" #-_")
    found = [one for one in every if str(one.number) == number] or [one for one in standing if one.file == given]
    if not found and given == "last":
        found = standing[-1:]
    if not found:
        raise NotFound(f"There is no import {given[:100]!r}. `kyc import --list` gives their numbers.")
    if len(found) > 1:
        raise Refused(
            f"{given} was imported as {listing(str(one.number) for one in found)}. Give one of those numbers."
        )
    return found[0]
