"""Every reading of a question, as a query or as an investigation, and the choice among them."""

import re
from dataclasses import replace
from typing import NamedTuple

from kyc.agent.reading import replies
from kyc.agent.reading.background import without_background, without_purposes
from kyc.agent.reading.investigations import QUERY_RANK, Investigations, signs_of
from kyc.agent.reading.mentions import MENTION
from kyc.agent.reading.plans import Plan, Planner
from kyc.agent.reading.query.about_alerts import read_about_alerts
from kyc.agent.reading.query.follow_ups import with_the_last_period
from kyc.agent.reading.query.readings import Reading, read_queries
from kyc.agent.reading.question import Question
from kyc.agent.reading.refining import next_page, refine
from kyc.agent.reading.words.tagging import Tagger
from kyc.agent.reading.words.tokens import Line, Unclear
from kyc.graph.lists import loaded_lists

_TAKE_ANY_NAME = ("search_entities", "screen_name", "compare_names")
_OF_PAYMENTS = ("period", "channel", "way", "payment", "topic", "currency")
_OF_PARTIES = ("flag", "country", "kind")


class Ranked(NamedTuple):
    rank: int
    reading: Reading


class Weighing:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._context = context = planner.context
        self._tagger = Tagger(context.vocabulary, context.periods(), has_earlier=bool(context.last))

    def plan(self, question: Question) -> Plan:
        about_alerts = read_about_alerts(question.wording)
        if about_alerts and not about_alerts.unplaced:
            return self._planner.run(about_alerts, question)
        if follow_up := self._follow_up(question):
            return self._planner.run(follow_up, question)
        question = replace(question, wording=with_the_last_period(question.wording, self._context))
        request, background = without_background(question.wording, self._tagger.has_unknown)
        scene = self._tagger.tag(background.replace(MENTION, " "), [])
        may_narrow = scene.first(*_OF_PAYMENTS) or (scene.first(*_OF_PARTIES) and MENTION not in background)
        if may_narrow and not scene.first("unknown", "missing"):  # it may be no background at all
            whole = self._read(replace(question, wording=without_purposes(question.wording)), Line())
            if not whole.reply:
                return whole
        return self._read(replace(question, wording=request), scene)

    def _follow_up(self, question: Question) -> Reading | None:
        """A next page, or a change to the last investigation."""
        last = self._context.last_call
        if not (last and (tool := self._planner.tools.get(last.name))):
            return None
        if last.ok and (page := next_page(tool, last.arguments, question.wording)):
            return Reading(tool.name, [page])
        calls = None if tool.name == "query_records" else refine(tool, question, self._context, self._planner.graph)
        return Reading(tool.name, calls) if calls else None

    def _read(self, question: Question, scene: Line) -> Plan:
        ranked = self._investigations(question, scene)
        # A name that the graph lacks is one to search or screen for, before it is one to query.
        is_stranger = any(not (one.known or one.labels or one.contact) for one in question.mentions)
        searches = [one for one in ranked if one.reading.tool in _TAKE_ANY_NAME and not one.reading.missing]
        if is_stranger and searches and not re.search(r"(?i)\bhow (?:much|many)|\btotal", question.wording):
            return self._choose([Ranked(max(rank, QUERY_RANK), reading) for rank, reading in searches], question)
        try:
            ranked += [Ranked(QUERY_RANK, reading) for reading in self._queries(question, scene)]
        except Unclear as unclear:
            return self._choose(ranked, question, str(unclear))
        return self._choose(ranked, question)

    def _investigations(self, question: Question, scene: Line) -> list[Ranked]:
        readings = Investigations(question, self._context, self._planner.graph).readings(self._planner.tools)
        ranked = [Ranked(*one) for one in readings]
        if scene.first("verb:in", "verb:out") and scene.first("money", "payment"):  # it describes a flow of its own
            ranked = [one for one in ranked if one.reading.tool not in ("detect_patterns", "trace_funds")]
        if lone := self._lone_entity(question):
            ranked.append(Ranked(QUERY_RANK - 1, lone))
        return ranked

    def _lone_entity(self, question: Question) -> Reading | None:
        """A customer by itself is looked at through its profile, and anything else through its links."""
        if len(question.mentions) != 1 or not (mention := question.mentions[0]).labels:
            return None
        line = self._tagger.tag(question.wording, question.mentions)
        line.take("mention", "party", "account", "verb:weak", "pronoun:one")
        if line.unplaced() or line.first("where", "when", "resident", "use") or "Transaction" in mention.labels:
            return None
        if line.first("which", "party:who") and line.first("verb", "in"):  # "who runs it?"
            return None
        if "Customer" in mention.labels:
            return Reading("get_customer_and_accounts", [{"customer_id": mention.text}])
        return Reading("get_neighbors", [{"entity_id": mention.text}])

    def _queries(self, question: Question, scene: Line) -> list[Reading]:
        """A period or a channel in the background may well be meant as a condition, and so makes a rival."""
        readings = read_queries(self._tagger.tag(question.wording, question.mentions), self._context)
        line = self._tagger.tag(question.wording, question.mentions)
        kinds = ["period", "channel", "currency", *([] if question.mentions else _OF_PARTIES)]
        kinds += [] if line.first("verb", "role") else ["way"]
        said = [token for token in scene.all(*kinds) if not line.first(token.kind)]
        if not said or not readings or readings[0].unplaced or any(one.contact for one in question.mentions):
            return readings
        leans_on_it = line.first("pronoun:they", "pronoun:those") and not line.first("payment", "way", "verb")
        narrower = read_queries(Line([*said, *line]), self._context)
        if leans_on_it:  # "What do they add up to?"
            return narrower
        subject = readings[0].calls[0].get("subject")
        if len(readings[0].calls[0]) == 1:  # without the background it asks for everything
            return []
        return readings + [one for one in narrower if not one.unplaced and one.calls[0].get("subject") == subject]

    def _choose(self, ranked: list[Ranked], question: Question, unclear: str | None = None) -> Plan:
        complete = self._complete(ranked)
        if len(complete) == 1:
            return self._planner.run(complete[0], question)
        if complete:
            return self._planner.ask_which(complete, question)
        if asking := [reading for _, reading in ranked if reading.missing and not reading.unplaced]:
            return Plan(asking[0].tool, reply=asking[0].missing)
        if unclear:
            return Plan(reply=unclear)
        if telling := [reading for rank, reading in ranked if rank >= QUERY_RANK]:  # "show" alone is no sign
            return self._planner.decline(self._without_blind_queries(telling), question)
        line = self._tagger.tag(question.wording, question.mentions)
        line.take(*{token.kind for token in line} - {"unknown"})
        words = line.unplaced()
        return Plan(reply=replies.cannot_place(words) if words else replies.VAGUE, unplaced=words)

    def _without_blind_queries(self, readings: list[Reading]) -> list[Reading]:
        """A query that leaves over the very word for an investigation is not worth offering beside it."""
        signs = [signs_of(self._planner.tools[one.tool]).pattern for one in readings if one.tool != "query_records"]

        def is_blind(reading: Reading) -> bool:
            left_over = " ".join(reading.unplaced).lower()
            return reading.tool == "query_records" and any(sign.search(left_over) for sign in signs)

        return [reading for reading in readings if not is_blind(reading)]

    def _complete(self, ranked: list[Ranked]) -> list[Reading]:
        """The readings of the highest rank that leave nothing over."""
        fitting = [one for one in ranked if not one.reading.unplaced and not one.reading.missing]
        tools = {one.reading.tool for one in fitting}
        if {"query_records", "screen_name"} <= tools and not loaded_lists(self._planner.graph):
            fitting = [one for one in fitting if one.reading.tool != "screen_name"]  # only the bank's flag is known
        if any(one.rank > QUERY_RANK and one.reading.unplaced for one in ranked):  # a profile is no stand-in for it
            fitting = [one for one in fitting if one.rank >= QUERY_RANK]
        best = max((one.rank for one in fitting), default=0)
        by_call = {repr((reading.tool, reading.calls)): reading for rank, reading in fitting if rank == best}
        return list(by_call.values())
