"""Sanctions lists. They are kept in the graph, so that a team shares them."""

import secrets
from collections.abc import Iterator

from pydantic import TypeAdapter

from kyc.domain.screening.entries import Entry, SanctionsList
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.graph.state import prepare

PART = 500  # entries a node

ADD_PART = "CREATE (:KycListPart {list: $name, version: $version, number: $number, entries: $entries})"
# One statement moves the list to its new parts, so a reader sees the old version or the new, never a mixture.
# The version that it replaces is kept, so that the import can be undone.
SWITCH = """
MERGE (l:KycList {id: $list.name})
WITH l, CASE WHEN $keep_last THEN l.version ELSE '' END AS last
SET l = $list, l.id = $list.name
WITH l, last
MATCH (p:KycListPart {list: l.id}) WHERE NOT p.version IN [l.version, coalesce(last, '')]
DELETE p
"""
REMOVE = "MATCH (l:KycList {id: $name}) OPTIONAL MATCH (p:KycListPart {list: $name}) DELETE l, p"
HAS_PARTS = "RETURN EXISTS { (:KycListPart {list: $name, version: $version}) } AS found"
LISTS = "MATCH (l:KycList) RETURN properties(l) AS list ORDER BY l.id"
PARTS = "MATCH (p:KycListPart {list: $name, version: $version}) RETURN p.entries AS entries ORDER BY p.number"


_ENTRIES = TypeAdapter(list[Entry])


def store_list(graph: Graph, about: SanctionsList, entries: list[Entry]) -> SanctionsList:
    prepare(graph)
    about = about.model_copy(update={"version": secrets.token_hex(8)})
    for number in range(0, len(entries), PART):
        text = _ENTRIES.dump_json(entries[number : number + PART], exclude_defaults=True).decode()
        graph.write(ADD_PART, name=about.name, version=about.version, number=number, entries=text)
    graph.write(SWITCH, list=about.model_dump(), keep_last=True)
    return about


def restore_list(graph: Graph, current: SanctionsList, earlier: SanctionsList | None) -> None:
    if not earlier:
        graph.write(REMOVE, name=current.name)
    elif graph.read(HAS_PARTS, name=earlier.name, version=earlier.version)[0]["found"]:
        graph.write(SWITCH, list=earlier.model_dump(), keep_last=False)
    else:
        raise Refused(f"Only one earlier version of a list is kept. Import {earlier.title} again, with --update.")


def loaded_lists(graph: Graph) -> list[SanctionsList]:
    return [SanctionsList(**row["list"]) for row in graph.read(LISTS)]


def entries_of(graph: Graph, about: SanctionsList) -> Iterator[Entry]:
    for row in graph.read(PARTS, name=about.name, version=about.version):
        yield from _ENTRIES.validate_json(row["entries"])
