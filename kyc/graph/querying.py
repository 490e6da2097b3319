"""Running a query's statements."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from kyc.domain.parties import Party
from kyc.domain.query.catalogue import Catalogue
from kyc.domain.query.figures import Group, Tally
from kyc.domain.query.parts import Measure, Query
from kyc.domain.query.statements import MAX_GROUPS, Compiler, Statement, is_money
from kyc.errors import Refused
from kyc.graph.connection import Graph, Row
from kyc.graph.entities import PARTY
from kyc.graph.timestamps import TIME
from kyc.schemas import Key, Subject, known_name
from kyc.text import listing, quoted

PARTIES = f"""
MATCH (c:Customer|Company|Owner) WHERE c.id IN $ids
RETURN collect([labels(c), {PARTY}]) AS found
"""
ACCOUNTS = f"""
MATCH (a:Account) WHERE a.id IN $ids
RETURN collect([a.id, a.name, COLLECT {{ MATCH (c:Customer)-[:OWNS]->(a) RETURN {PARTY} ORDER BY c.id }}]) AS found
"""
IDENTIFIERS = """
MATCH (n:Address|Device|IP_Address|Payment_Method|Phone|Email|Document) WHERE n.id IN $ids
RETURN collect([head(labels(n)), n.id, coalesce(n.value, n.name, n.id)]) AS found
"""


NAME = "Name"  # in place of a label, for a party that a payment names and that has no account
_UNTITLED = ("Transaction", "Stake", "Case", "Alert", NAME)


@dataclass
class Tallied:
    groups: list[Group]
    unknown: int = 0  # records that lack what a condition asks about
    own_moves_left_out: int = 0

    @property
    def whole(self) -> Group:
        """The one group of a query that isn't grouped."""
        return self.groups[0] if self.groups else Group()


class Runner:
    """`Query.of` must be a "Label:id" by now."""

    def __init__(self, graph: Graph, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self._graph = graph

    def _compiler(self) -> Compiler:
        return Compiler(self.catalogue, TIME, datetime.now(UTC).date())

    def _collected(self, statement: Statement) -> list[Any]:
        (found,) = self._graph.read(statement.cypher, **statement.parameters)[0].values()
        if len(found) > MAX_GROUPS:
            raise Refused(f"That makes more than the limit of {MAX_GROUPS:,} groups. Narrow it.")
        return list(found)

    def _families(self, subject: str, measures: list[Measure]) -> list[tuple[list[Measure], bool]]:
        """Money is tallied by currency, and other fields across currencies, so each takes a statement."""
        measured = [measure for measure in measures if measure.function != "count"]
        of_money = [measure for measure in measured if is_money(self.catalogue, subject, measure)]
        families = [
            ([measure for measure in of_money if measure.function == "net"], True),
            ([measure for measure in of_money if measure.function != "net"], True),
            ([measure for measure in measured if measure not in of_money], False),
        ]
        return [family for family in families if family[0]] or [([], False)]

    def tally(self, query: Query, measures: list[Measure]) -> Tallied:
        groups: dict[tuple[Any, ...], Group] = {}
        aside: Counter[str] = Counter()
        for family, of_money in self._families(query.subject, measures):
            aside.clear()
            by_key: dict[tuple[Any, ...], list[Tally]] = defaultdict(list)
            for tally in self._collected(self._compiler().tallies(query, _holder(query), family)):
                if tally["standing"] == "fits":
                    by_key[tuple(map(_plain, tally["key"]))].append(tally)
                else:
                    aside[tally["standing"]] += tally["records"]
            for key, tallies in by_key.items():
                groups.setdefault(key, Group(key)).take(tallies, family, of_money)
        return Tallied(list(groups.values()), aside["unknown"], aside["own move left out"])

    def rank(self, query: Query, measures: list[Measure]) -> Tallied:
        """A group for each record, under its "Label:id"."""
        assert query.over
        subject = self.catalogue.relation(query.subject, query.over.related).subject
        groups: dict[str, Group] = {}
        unknown = set()
        for family, of_money in self._families(subject, measures):
            for key, standing, tallies in self._collected(self._compiler().ranking(query, family)):
                if standing == "fits":
                    groups.setdefault(key, Group((key,))).take(tallies, family, of_money)
                else:
                    unknown.add(key)
        return Tallied(list(groups.values()), len(unknown))

    def page(self, query: Query, fields: list[str], in_usd: bool, rows: int) -> list[Row]:
        statement = self._compiler().page(query, _holder(query), fields, in_usd, rows)
        names = ["label", *fields]
        return [dict(zip(names, map(_plain, record), strict=True)) for record in self._collected(statement)]


def _holder(query: Query) -> Key | None:
    if not query.of:
        return None
    label, _, id = query.of.partition(":")
    assert label in ("Customer", "Account")
    return Key(label, id)


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    return str(value)


class Names:
    """The titles of the entities in a result, by "Label:id"."""

    def __init__(self, graph: Graph) -> None:
        self.titles: dict[str, str] = {}
        self._subjects: dict[str, Subject] = {}
        self._account_names: dict[str, str] = {}  # of outside accounts
        self._graph = graph

    def learn(self, keys: Iterable[str]) -> None:
        ids = defaultdict(set)
        for key in set(keys) - self.titles.keys():
            label, _, id = key.partition(":")
            ids[label].add(id)
        with self._graph.recording():
            self._learn_parties(ids.pop("Customer", set()) | ids.pop("Company", set()) | ids.pop("Owner", set()))
            self._learn_accounts(ids.pop("Account", set()))
            others = [id for label, own in ids.items() if label not in _UNTITLED for id in own]
            for label, id, value in self._found(IDENTIFIERS, others):
                self.titles[f"{label}:{id}"] = value

    def _found(self, query: str, ids: Iterable[str]) -> list[Any]:
        wanted = sorted(ids)
        return list(self._graph.read(query, ids=wanted)[0]["found"]) if wanted else []

    def _learn_parties(self, ids: set[str]) -> None:
        for labels, stored in self._found(PARTIES, ids):
            party = Party(**stored)
            self.titles.setdefault(f"Customer:{party.id}", party.title)  # conditions on parties name no label
            for label in labels:
                self.titles[f"{label}:{party.id}"] = party.title
                self._subjects[f"{label}:{party.id}"] = party.subject().model_copy(update={"label": label})

    def _learn_accounts(self, ids: set[str]) -> None:
        for id, name, holders in self._found(ACCOUNTS, ids):
            title = f"account {id}"
            if holders:
                title += f" of {listing((Party(**holder).title for holder in holders), 3)}"
            elif known_name(id, name):
                title += f" ({name})"
                self._account_names[f"Account:{id}"] = name
            self.titles[f"Account:{id}"] = title

    def title(self, key: str) -> str:
        label, _, id = key.partition(":")
        return quoted(id) if label == NAME else self.titles.get(key) or id

    def brief(self, key: str) -> str:
        """For a narrow column: the name and flags, or else the id."""
        known = self._subjects.get(key)
        if known and known.name:
            return ", ".join([known.name, *known.traits])
        if key in self._account_names:
            return self._account_names[key]
        return key.partition(":")[2]

    def subject(self, key: str, in_focus: bool = True) -> Subject:
        label, _, id = key.partition(":")
        known = self._subjects.get(key) or Subject(id=id, label=label)
        return known.model_copy(update={"in_focus": in_focus})


def is_an_entity(key: str) -> bool:
    return not key.startswith(f"{NAME}:")
