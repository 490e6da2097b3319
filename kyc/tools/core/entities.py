"""Finding the entity that an id or a name stands for."""

from collections.abc import Iterable, Sequence

from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph, Row
from kyc.graph.vocabulary import ENTITY_LABELS, main_label
from kyc.schemas import Party, Subject
from kyc.text import listing, name_key

NAMED_LABELS = ("Customer", "Company")

# Cypher that turns the customer `c` into a Party. A flag that the data lacks is unset.
PARTY = (
    "c {.id, .name, is_pep: coalesce(c.is_pep, false), on_watchlist: coalesce(c.on_watchlist, false), "
    "sanctioned: coalesce(c.sanctioned, false)}"
)

OWNERS = f"""
UNWIND $ids AS id
MATCH (c:Customer)-[:OWNS]->(:Account {{id: id}})
WITH id, c ORDER BY c.id
RETURN id, collect({PARTY}) AS owners
"""


def _matching(graph: Graph, labels: Sequence[str], key: str, values: list[str]) -> list[Row]:
    """One indexed look-up a label, since an id is unique only within its label."""
    branches = "\n  UNION\n".join(f"  MATCH (n:{label}) WHERE n.{key} IN $values RETURN n" for label in labels)
    query = (
        f"CALL () {{\n{branches}\n}}\n"
        f"RETURN n.{key} AS key, n.id AS id, labels(n) AS labels, n.name AS name, n.birth_date AS born ORDER BY id"
    )
    with graph.recording():
        return graph.read(query, values=values) if labels and values else []


def _subjects(rows: list[Row], labels: Sequence[str]) -> dict[str, list[Subject]]:
    found: dict[str, list[Subject]] = {}
    for row in rows:
        label = main_label([label for label in row["labels"] if label in labels])
        traits = [f"born {row['born']}"] if row["born"] else []
        found.setdefault(row["key"], []).append(Subject(id=row["id"], label=label, name=row["name"], traits=traits))
    return found


def by_id(graph: Graph, ids: Iterable[str], labels: Sequence[str] = ENTITY_LABELS) -> dict[str, list[Subject]]:
    return _subjects(_matching(graph, labels, "id", list(ids)), labels)


def by_name(graph: Graph, names: Iterable[str], labels: Sequence[str] = NAMED_LABELS) -> dict[str, list[Subject]]:
    """Those whose name is the same but for case, accents, punctuation and word order, keyed by `name_key`."""
    labels = [label for label in labels if label in NAMED_LABELS]
    return _subjects(_matching(graph, labels, "kyc_name", [name_key(name) for name in names]), labels)


def resolve_ids(graph: Graph, given: list[str], labels: Sequence[str]) -> list[str]:
    """The id that each value stands for. Never a guess: an unknown or ambiguous one is an error that names it."""
    found = by_id(graph, {form for value in given for form in (value, value.strip().upper())}, labels)
    ids, unknown = [], []
    for value in given:
        matches = found.get(value) or found.get(value.strip().upper())
        matches = matches or by_name(graph, [value], labels).get(name_key(value), [])
        if len({match.id for match in matches}) > 1:
            options = (f"{m.name} ({', '.join([m.id, *m.traits])})" for m in matches)
            raise Refused(f"Several share that name. Which do you mean: {listing(options, last='or')}?")
        if matches:
            ids.append(matches[0].id)
        else:
            unknown.append(value)
            if len(unknown) > 10:
                break
    if unknown:
        kind = listing((label.lower() for label in labels), last="or") if len(labels) <= 3 else "entity"
        raise NotFound(f"There is no {kind} {listing((repr(value) for value in unknown), last='or')} in the graph.")
    return list(dict.fromkeys(ids))


def owners_of(graph: Graph, account_ids: Iterable[str]) -> dict[str, list[Party]]:
    """Outside accounts are absent."""
    rows = graph.read(OWNERS, ids=list(account_ids))
    return {row["id"]: [Party(**owner) for owner in row["owners"]] for row in rows}


def ids_starting_with(graph: Graph, start: str, limit: int) -> list[str]:
    query = "MATCH (n:{}) WHERE n.id STARTS WITH $start RETURN n.id AS id ORDER BY id LIMIT $limit"
    return [
        row["id"]
        for label in ("Customer", "Account", "Transaction")
        for form in dict.fromkeys((start, start.upper()))
        for row in graph.read(query.format(label), start=form, limit=limit)
    ][:limit]
