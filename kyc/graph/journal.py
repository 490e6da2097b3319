"""What each of the latest loads changed, so that a copy of the data can catch up without reading it all."""

from pydantic import BaseModel

from kyc.graph.connection import Graph

ENTRIES = 100
READ = "MATCH (j:KycState {id: 'journal'}) RETURN j.entries AS entries"
ADD = f"""
MERGE (j:KycState {{id: 'journal'}})
SET j.entries = coalesce(j.entries, [])[-{ENTRIES}..] + $entry
"""


class Touched(BaseModel):
    days: set[int] = set()  # since 1970 in UTC, on which payments were added, changed or removed
    parties: bool = True  # anything but payments, and the outside accounts that they name
    is_complete: bool = False  # a load that doesn't vouch for the two above may have changed anything


class _Entry(Touched):
    before: str  # the graph's revision
    after: str


def add_entry(graph: Graph, touched: Touched, before: str, after: str) -> None:
    graph.write(ADD, entry=_Entry(**dict(touched), before=before, after=after).model_dump_json())


def touched_between(graph: Graph, before: str, after: str) -> Touched | None:
    """None unless the journal accounts for every step from one revision to the other."""
    total = Touched(parties=False)
    stored = [entry for row in graph.read(READ) for entry in row["entries"]] if before != after else []
    for entry in map(_Entry.model_validate_json, stored):
        if entry.before == before != after:
            total = Touched(days=total.days | entry.days, parties=total.parties or entry.parties)
            before = entry.after
    return total if before == after else None
