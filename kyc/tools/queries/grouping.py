"""Figures for each group of records, or for each record over its related ones."""

import operator
from decimal import Decimal
from typing import Any

from kyc.domain.money import money
from kyc.domain.query.figures import Group, need_rates
from kyc.domain.query.parts import BY_MEASURE, ROWS
from kyc.domain.query.wording import plural
from kyc.errors import Refused
from kyc.graph.querying import is_an_entity
from kyc.text import capitalised, count
from kyc.tools.queries import caveats
from kyc.tools.queries.measuring import figures_in_words, row_of
from kyc.tools.queries.result import NAMED, Asked, Records, in_a_row

IN_HEADLINE = 12  # a year of months
IN_FULL = 5
MOST_TIED = 10
_TESTS = {"=": operator.eq, ">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]


class Grouping:
    def __init__(self, asked: Asked) -> None:
        self._asked = asked
        self._query = query = asked.query
        self._measures = query.asked_measures
        catalogue = asked.catalogue
        self._measured = catalogue.relation(query.subject, query.over.related).subject if query.over else query.subject
        self._keys = query.group_by or ["id"]
        fields = [catalogue.field(query.subject, name) for name in query.group_by]
        self._captions = [field.caption for field in fields] or [catalogue.tables[query.subject].noun]
        self._are_entities = [field.type == "party" for field in fields] or [True]
        self._in_usd = False

    def answer(self) -> Records:
        query, runner = self._query, self._asked.runner
        tallied = runner.rank(query, self._measures) if query.over else runner.tally(query, self._measures)
        warnings = caveats.of_the_tally(tallied)
        groups = tallied.groups
        if all(self._are_entities):
            if nameless := sum(group.records for group in groups if None in group.key):
                warnings.append(f"Left out: {count(nameless, 'record')} with no {self._captions[0]}, such as cash.")
            groups = [group for group in groups if None not in group.key]
        if query.over and query.descending:
            groups = [group for group in groups if group.records]
        groups = self._ordered(self._passing(groups))
        shown = self._page(groups)
        if query.limit and len(shown) > query.limit:
            warnings.append("The last place is shared, so more are listed than were asked for.")
        warnings += caveats.of_the_figures([group.figure(measure) for group in shown for measure in self._measures])
        keys = [key for group in shown for key in self._entity_keys(group)]
        self._asked.names.learn(keys)
        is_cut = not query.limit and len(shown) < len(groups)
        return Records(
            answer=self._headline(shown, len(groups)),
            rows=[dict(zip(self._keys, group.key, strict=True)) | row_of(group, self._measures) for group in shown],
            columns=[capitalised(text) for text in (*self._captions, *map(self._caption, range(len(self._measures))))],
            cells=[[*self._labels(group), *map(str, map(group.figure, self._measures))] for group in shown],
            sentences=[f"{capitalised(self._line(group))}." for group in shown],
            entities=[self._asked.names.subject(key) for key in dict.fromkeys(keys) if is_an_entity(key)],
            total=len(groups),
            truncated=is_cut,
            coverage=f"Listed: {len(shown):,} of {len(groups):,}." if is_cut else "",
            warnings=warnings,
        )

    def _caption(self, place: int) -> str:
        return self._asked.wording.measure(self._measured, self._measures[place])

    def _size(self, group: Group) -> Any:
        return group.figure(self._measures[0]).size(self._in_usd)

    def _passing(self, groups: list[Group]) -> list[Group]:
        query = self._query
        if not (query.having or query.order_by == BY_MEASURE):
            return groups
        found = [group.figure(self._measures[0]) for group in groups]
        self._in_usd = need_rates(found)
        if self._in_usd and any(figure.amounts and figure.usd is None for figure in found):
            raise Refused(
                "These amounts are in several currencies, and some have no rate, so I can't compare them. "
                "Name one currency, or run `kyc import rates`."
            )
        groups = [group for group in groups if self._size(group) is not None]
        if not query.having:
            return groups
        if any(isinstance(self._size(group), str) for group in groups):
            raise Refused("`having` needs a measure that is a number.")
        bound = Decimal(str(query.having.value))
        return [group for group in groups if _TESTS[query.having.op](self._size(group), bound)]

    def _ordered(self, groups: list[Group]) -> list[Group]:
        query = self._query
        groups = sorted(groups, key=lambda group: [_sortable(part) for part in group.key])
        if query.order_by == BY_MEASURE:
            return sorted(groups, key=self._size, reverse=query.descending)
        place = self._keys.index(query.order_by) if query.order_by else 0
        return sorted(groups, key=lambda group: _sortable(group.key[place]), reverse=query.descending)

    def _page(self, groups: list[Group]) -> list[Group]:
        query = self._query
        end = query.offset + (query.limit or ROWS)
        shown = groups[query.offset : end]
        if shown and query.limit and query.order_by == BY_MEASURE:
            shown += [group for group in groups[end : end + MOST_TIED] if self._size(group) == self._size(shown[-1])]
        return shown

    def _entity_keys(self, group: Group) -> list[str]:
        return [key for key, is_entity in zip(group.key, self._are_entities, strict=True) if is_entity and key]

    def _labels(self, group: Group) -> list[str]:
        entities = self._entity_keys(group)
        labels = []
        for key in group.key:
            if key is None:
                labels.append("not recorded")
            else:
                labels.append(self._asked.names.title(key) if key in entities else str(key))
        return labels

    def _line(self, group: Group) -> str:
        figures = figures_in_words(self._asked, self._measured, group, self._measures)
        return f"{', '.join(self._labels(group))}: {figures}"

    def _in_brief(self, group: Group) -> str:
        figure = group.figure(self._measures[0])
        return (
            f"{money(figure.usd, 'USD')} at dated rates" if figure.is_mixed and figure.usd is not None else str(figure)
        )

    def _headline(self, shown: list[Group], total: int) -> str:
        query, wording = self._query, self._asked.wording
        if query.over:
            scope = f"{self._asked.counted(total)}, by {wording.ranked_by(query)}"
        else:
            kinds = count(total, self._captions[0], plural(self._captions[0]))
            kinds = kinds if len(self._keys) == 1 else count(total, "group")
            scope = f"{kinds} in {wording.records(query)}, by {self._caption(0)}"
        if query.having:
            scope += f", {wording.having(query)}"
        if not shown:
            return f"None: {scope}." if not total else f"{scope}, of which none stands at that place in the order."
        lines = [self._line(group) for group in shown]
        if query.limit and query.order_by == BY_MEASURE:
            end = "highest" if query.descending else "lowest"
            after = f" after the first {query.offset:,}" if query.offset else ""
            if total == 1 and not query.offset:
                return f"{capitalised(lines[0])}. There is only {scope}."
            verb = "That is" if len(shown) == 1 else "Those are"
            return f"{capitalised(in_a_row(lines, NAMED))}. {verb} the {end}{after} of {scope}."
        if len(shown) > IN_FULL:  # the table has the rest
            lines = [f"{', '.join(self._labels(group))}: {self._in_brief(group)}" for group in shown]
        return f"{scope}: {in_a_row(lines, NAMED if all(self._are_entities) else IN_HEADLINE)}."


def _sortable(key: Any) -> tuple[int, Any]:
    if key in _WEEKDAYS:
        return 0, _WEEKDAYS.index(key)
    if isinstance(key, int | float):
        return 0, key
    return (2, "") if key is None else (1, key)
