"""What the reader hands back: calls to run, or a reply that offers readings by number."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from kyc.agent.reading import replies
from kyc.agent.reading.describing import describe
from kyc.agent.reading.query.context import Context
from kyc.agent.reading.query.readings import Reading
from kyc.agent.reading.question import Question
from kyc.errors import Refused
from kyc.graph.connection import Graph
from kyc.text import listing
from kyc.tools.core.definition import AnyTool

MOST_OFFERED = 3
SUMMARY_WORDS = 300


@dataclass
class Plan:
    tool: str | None = None
    calls: list[dict[str, Any]] = field(default_factory=list)
    reading: str = ""  # the calls in plain words
    reply: str | None = None  # said in place of any call
    offers: list["Plan"] = field(default_factory=list)  # those that the reply numbers
    are_rivals: bool = False  # each offer accounts for every word
    unplaced: list[str] = field(default_factory=list)  # the words for which it was declined
    summary_words: int | None = None  # a summary is wanted: as the answer, or for `summary_argument`
    summary_argument: str | None = None


def words_wanted(question: Question) -> int:
    asked = re.search(r"(\d+)[ -]?words?", question.wording)
    return min(int(asked.group(1)), 2000) if asked else SUMMARY_WORDS


@dataclass
class Planner:
    tools: dict[str, AnyTool]
    graph: Graph
    context: Context

    def run(self, reading: Reading, question: Question) -> Plan:
        tool = self.tools[reading.tool]
        if reading.missing:
            return Plan(tool.name, reply=reading.missing)
        words = words_wanted(question) if reading.needs_summary else None
        plan = Plan(tool.name, reading.calls, summary_words=words, summary_argument=reading.needs_summary)
        if reading.needs_summary or tool.writes != "nothing" or question.cypher:
            return plan
        try:
            tool.parse(reading.calls[0])
        except Refused as error:
            return Plan(reply=str(error))
        with suppress(Refused):  # an unknown id or field, which the call itself will name
            described = describe(tool, reading.calls, self.graph, self.context.catalogue)
            notes = listing(dict.fromkeys(self.context.notes))
            plan.reading = f"{described} ({notes})" if notes else described
        return plan

    def ask_which(self, rivals: list[Reading], question: Question) -> Plan:
        plan = self._offer(replies.RIVALS, "", rivals, question)
        plan.are_rivals = True
        return plan

    def decline(self, readings: list[Reading], question: Question) -> Plan:
        """Name the words that the best reading leaves over, and offer what can be run without them."""
        readings = sorted(readings, key=lambda reading: len(" ".join(reading.unplaced).split()))
        words = readings[0].unplaced
        near = [reading for reading in readings if len(reading.unplaced) <= len(words) and not reading.missing]
        plan = self._offer(replies.cannot_place(words), " Without it, I can run:", near, question)
        plan.unplaced = words
        return plan

    def _offer(self, opening: str, lead: str, readings: list[Reading], question: Question) -> Plan:
        plans = [self.run(reading, question) for reading in readings[:MOST_OFFERED]]
        offers = [plan for plan in plans if plan.reading and not plan.reply]
        if not offers:
            return Plan(reply=opening)
        reply = replies.numbered(opening + lead, [plan.reading for plan in offers])
        return Plan(offers[0].tool, reply=reply, offers=offers)
