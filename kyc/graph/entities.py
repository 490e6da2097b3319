"""Finding the entity that an id or a name stands for."""

from collections.abc import Iterable, Sequence

from kyc.domain.accounts import as_iban
from kyc.domain.parties import LEGAL_FORMS, Party
from kyc.errors import NotFound, Refused
from kyc.graph.connection import Graph, Row
from kyc.graph.name_search import similar
from kyc.graph.vocabulary import ENTITY_LABELS, main_label
from kyc.schemas import Subject
from kyc.text import listing, name_key

NAMED_LABELS = ("Customer", "Company", "Owner")
MAX_UNKNOWN = 10  # named in one error
COMPANY = "a company"  # the trait that tells a corporate customer from a person

# Cypher that turns the customer `c` into a Party. A flag that the data lacks is unset.
PARTY = (
    "c {.id, .name, is_pep: coalesce(c.is_pep, false), on_watchlist: coalesce(c.on_watchlist, false), "
    "sanctioned: coalesce(c.sanctioned, false)}"
)

# Ids are matched with IN, not UNWIND: on a graph with no index, that is one scan instead of one for each id.
OWNERS = f"""
MATCH (c:Customer)-[:OWNS]->(a:Account) WHERE a.id IN $ids
WITH a.id AS id, c ORDER BY c.id
RETURN id, collect({PARTY}) AS owners
"""
CUSTOMERS = f"MATCH (c:Customer) WHERE c.id IN $ids\nRETURN {PARTY} AS party"
ACCOUNTS = "MATCH (:Customer {id: $id})-[:OWNS]->(a:Account) WITH a ORDER BY a.id RETURN collect(a.id) AS ids"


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
        traits = []
        if row["born"]:
            traits.append(f"born {row['born']}")
        elif "Company" in row["labels"]:
            traits.append(COMPANY)
        found.setdefault(row["key"], []).append(Subject(id=row["id"], label=label, name=row["name"], traits=traits))
    return found


def by_id(graph: Graph, ids: Iterable[str], labels: Sequence[str] = ENTITY_LABELS) -> dict[str, list[Subject]]:
    return _subjects(_matching(graph, labels, "id", list(ids)), labels)


def by_name(graph: Graph, names: Iterable[str], labels: Sequence[str] = NAMED_LABELS) -> dict[str, list[Subject]]:
    """Those whose name is the same but for case, accents, punctuation and word order, keyed by `name_key`."""
    labels = [label for label in labels if label in NAMED_LABELS]
    return _subjects(_matching(graph, labels, "kyc_name", [name_key(name) for name in names]), labels)


def _unprefixed(value: str, labels: Sequence[str]) -> tuple[str, Sequence[str]]:
    """`Account:17` names the account, where a customer has that id too."""
    label, _, id = value.partition(":")
    return (id, [label]) if id and label in labels else (value, labels)


def resolve_ids(graph: Graph, given: list[str], labels: Sequence[str]) -> list[str]:
    """The id that each value stands for. Never a guess: an unknown or ambiguous one is an error that names it.

    Where several labels would do, a value such as `Account:17` keeps its label.
    """
    spellings = set()
    for value in given:
        spellings |= {value, value.strip().upper(), as_iban(value.strip()) or value, _unprefixed(value, labels)[0]}
    found = by_id(graph, spellings, labels)
    ids = []
    unknown = []
    for value in dict.fromkeys(given):
        id = _resolve(graph, value, labels, found)
        if id is not None:
            ids.append(id)
            continue
        unknown.append(value)
        if len(unknown) > MAX_UNKNOWN:
            break
    if unknown:
        raise _not_found(graph, unknown, labels)
    return list(dict.fromkeys(ids))


def _resolve(graph: Graph, value: str, labels: Sequence[str], found: dict[str, list[Subject]]) -> str | None:
    for spelling in (value, value.strip().upper(), as_iban(value.strip()) or value):
        if spelling in found:
            return spelling
    id, _ = _unprefixed(value, labels)
    if id in found:
        return value if len(labels) > 1 else id
    namesakes = by_name(graph, [value], labels).get(name_key(value), [])
    if not namesakes:  # people leave a company's legal form unsaid
        companies = by_name(graph, [f"{value} {form}" for form in sorted(LEGAL_FORMS)], labels)
        namesakes = [company for alike in companies.values() for company in alike]
    if len({namesake.id for namesake in namesakes}) > 1:
        named = (f"{one.name} ({', '.join([one.id, *one.traits])})" for one in namesakes)
        raise Refused(f"Several share that name. Which do you mean: {listing(named, last='or')}?")
    if not namesakes:
        return None
    return arguments_for(graph, namesakes, labels)[0]


def _not_found(graph: Graph, unknown: list[str], labels: Sequence[str]) -> NotFound:
    kind = listing((label.lower() for label in labels), last="or") if len(labels) <= 3 else "entity"
    message = f"There is no {kind} {listing(map(repr, unknown), last='or')} in the graph."
    near = [match.title for match in similar(graph, unknown[0], labels, 5) if match.name]
    if near:
        message += f" Do you mean {listing(near, last='or')}?"
    return NotFound(message)


def entity(graph: Graph, value: str, labels: Sequence[str] = ENTITY_LABELS) -> Subject:
    """The one entity behind a resolved id."""
    id, only = _unprefixed(value, labels)
    found = by_id(graph, [value], labels).get(value) or by_id(graph, [id], only).get(id)
    if not found:
        raise NotFound(f"There is no {value!r} in the graph.")
    if len(found) > 1:
        options = listing((f"{subject.label}:{id}" for subject in found), last="or")
        raise Refused(f"That id is used more than once. Which do you mean: {options}?")
    return found[0]


def find_entity(graph: Graph, given: str, labels: Sequence[str]) -> Subject:
    """The one entity that an id or a name, as typed, stands for."""
    return entity(graph, resolve_ids(graph, [given], labels)[0], labels)


def arguments_for(graph: Graph, subjects: Sequence[Subject], labels: Sequence[str]) -> list[str]:
    """How to name each one to a tool that takes these labels: by its id, and its label too if another has that id."""
    if len(labels) == 1:
        return [subject.id for subject in subjects]
    holders = by_id(graph, [subject.id for subject in subjects], labels)
    names = []
    for subject in subjects:
        is_shared = subject.label and len(holders.get(subject.id, [])) > 1
        names.append(str(subject.key) if is_shared else subject.id)
    return names


def accounts_of(graph: Graph, subject: Subject) -> list[str]:
    return [subject.id] if subject.label == "Account" else graph.read(ACCOUNTS, id=subject.id)[0]["ids"]


def parties(graph: Graph, customer_ids: Iterable[str]) -> dict[str, Party]:
    """In the order asked for."""
    ids = list(customer_ids)
    found = {row["party"]["id"]: Party(**row["party"]) for row in graph.read(CUSTOMERS, ids=ids)}
    return {id: found[id] for id in ids if id in found}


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


def countries_of(graph: Graph, ids: list[str]) -> dict[str, str]:
    query = "MATCH (c:Customer) WHERE c.id IN $ids AND c.country IS NOT NULL RETURN c.id AS id, c.country AS country"
    return {row["id"]: str(row["country"]) for row in graph.read(query, ids=ids)}
