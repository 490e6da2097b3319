"""The statements on which an answer may draw, and the search for those that hold what a sentence says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kyc.agent.grounding.anchors import Anchors, Figure, Holdings, Term, holdings_of, word_key
from kyc.text import fold
from kyc.tools.core.evidence import Evidence
from kyc.tools.core.statements import Statement, statements_of

SEARCHED_ITEMS = 30  # the latest; any item can be cited by number
SEARCHED_STATEMENTS = 600  # of each
FOR_ONE_SENTENCE = 6
FLAGS = ("pep", "watchlisted", "sanctioned")  # they tell as much as a name
WEIGHTS = {"code": 2.5, "figure": 2.5, "date": 2.0, "name": 1.5, "word": 1.0}
EARLIER_TURN = 0.8  # this turn's statement wins, unless an earlier one holds clearly more

Anchor = Term | Figure


@dataclass(frozen=True)
class Entry:
    statement: Statement
    item: Evidence
    holdings: Holdings

    def holds(self, anchor: Anchor) -> float:
        if isinstance(anchor, Figure):
            return max(map(anchor.nearness, self.holdings.figures), default=0)
        return float(not anchor.keys.isdisjoint(self.holdings.keys))


class Pool:
    def __init__(self, evidence: Sequence[Evidence], this_turn: Sequence[Evidence]) -> None:
        # read_evidence repeats the statements of other items, under their own numbers.
        self.items = {item.number: item for item in evidence if item.ok and item.name != "read_evidence"}
        self._fresh = {item.number for item in this_turn}
        self._statements: dict[int, list[Statement]] = {}

    def of_item(self, number: int) -> list[Statement]:
        if number not in self._statements:
            self._statements[number] = statements_of(self.items[number]) if number in self.items else []
        return self._statements[number]

    def numbered(self, item: int, first: int, last: int) -> list[Statement]:
        return self.of_item(item)[first - 1 : last] if first else []

    def holding(self, anchors: Anchors, shown: Sequence[Statement], by_words: bool) -> list[Statement]:
        """The best statement for the sentence, then others for whichever ids, names and figures that one lacks.

        With `shown`, only the others. `by_words` lets plain words do where none of those is found.
        """
        weights = self._weights(anchors)
        wanted = [anchor for anchor in weights if self._kind(anchor) != "word"]
        for statement in shown:
            entry = self._entry(statement)
            wanted = [anchor for anchor in wanted if not entry.holds(anchor)]
        if not wanted and not shown:
            return self._by_words_alone(anchors, weights) if by_words else []
        chosen: list[Statement] = []
        while wanted and len(chosen) < FOR_ONE_SENTENCE:
            if chosen:  # a small number or a month is in too many statements to call for one more
                wanted = [anchor for anchor in wanted if self._is_distinctive(anchor)]
            candidates = [entry for entry in self._entries if any(map(entry.holds, wanted))]
            if not candidates:
                break
            best = max(candidates, key=lambda entry: self._score(entry, weights))
            chosen.append(best.statement)
            wanted = [anchor for anchor in wanted if not best.holds(anchor)]
        return chosen

    def lacks_a_figure_or_id(self, anchors: Anchors) -> bool:
        stated: list[Anchor] = [*anchors.figures, *(term for term in anchors.terms if term.kind != "word")]
        return any(not any(entry.holds(anchor) for entry in self._entries) for anchor in stated)

    def _by_words_alone(self, anchors: Anchors, weights: dict[Anchor, float]) -> list[Statement]:
        """A sentence that names nobody is about this turn's results, if it has any."""
        entries = [entry for entry in self._entries if entry.item.number in self._fresh] or self._entries
        best = max(entries, key=lambda entry: self._score(entry, weights), default=None)
        if not best:
            return []
        shared = sum(1 for anchor in weights if best.holds(anchor))
        return [best.statement] if shared >= 2 or (shared and len(anchors.terms) <= 4) else []

    def _weights(self, anchors: Anchors) -> dict[Anchor, float]:
        """The rarer an anchor is among the statements, the more it tells."""
        weights = {}
        every: list[Anchor] = [*anchors.terms, *anchors.figures]
        for anchor in every:
            if holders := sum(1 for entry in self._entries if entry.holds(anchor)):
                weights[anchor] = WEIGHTS[self._kind(anchor)] * (1 + math.log(len(self._entries) / holders) / 2)
        return weights

    def _score(self, entry: Entry, weights: dict[Anchor, float]) -> float:
        score = sum(weight * entry.holds(anchor) for anchor, weight in weights.items())
        score -= len(entry.statement.text) / 1000
        if entry.statement.place == 1:
            score += 0.5
        if entry.statement.text == entry.item.result.get("coverage"):  # it has the words of any finding
            score /= 2
        return score if entry.item.number in self._fresh else score * EARLIER_TURN

    def _kind(self, anchor: Anchor) -> str:
        if isinstance(anchor, Figure):
            return "figure"
        return "name" if anchor.keys <= self._names else anchor.kind

    def _is_distinctive(self, anchor: Anchor) -> bool:
        if isinstance(anchor, Figure):
            return any(value > 31 and not 1900 < value < 2100 for value in anchor.readings)
        if anchor.kind == "date":
            return not any(key.endswith("/") for key in anchor.keys)
        return True

    def _entry(self, statement: Statement) -> Entry:
        return Entry(statement, self.items[statement.item], holdings_of(statement.text))

    @cached_property
    def _entries(self) -> list[Entry]:
        entries: list[Entry] = []
        for number in list(self.items)[-SEARCHED_ITEMS:]:
            entries += map(self._entry, self.of_item(number)[:SEARCHED_STATEMENTS])
        return entries

    @cached_property
    def _names(self) -> set[str | None]:
        names = set(map(word_key, FLAGS))
        for item in self.items.values():
            for subject in item.subjects:
                if subject.label != "Transaction":
                    names.update(map(word_key, fold(subject.name or "").split()))
        return names
