"""Filling a tool's arguments from a question."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import get_args

from kyc.agent.lexicon import trade_words
from kyc.agent.reading.conditions import NEGATION, unapplied
from kyc.agent.reading.entities import MAX_CALLS, EntityFiller, Filling
from kyc.agent.reading.question import Question
from kyc.agent.reading.ranges import Found, read_amounts, read_period
from kyc.agent.reading.references import find_reference, latest
from kyc.text import listing, stems
from kyc.tools.core.arguments import Cue, Slot, marks
from kyc.tools.core.ledger import last_year

_RECALL_WORDS = (
    "a about all an any anyone anything are as at before colleague conclude did do earlier file finding for has have "
    "her him in investigation is know knew latest look me memory memories my note of on our past previous recall "
    "record remember s say search show that the them there this was we were what which write wrote you"
)
_COUNT = re.compile(
    r"(?<![\w$€£.,/-])(\d{1,5})(?![\d.,%/:-]\w"
    r"|\s*(?:%|k\b|m\b|or more|(?:hop|step|leg|day|week|month|year|hour|word)s?\b))\b"
    r"|\b(one)(?= (?:\w+ )?(?:ring|alert|finding|customer))"
)
_BEFORE_NO_COUNT = re.compile(
    r"\b(?:over|above|under|below|than|least|most|in|since|from|during|before|after|of|with) $"
)


class Filler(EntityFiller):
    def fill(self) -> Filling:
        question, filling = self._question, self._filling
        if name := self._slots.get(Slot.QUESTION):
            return Filling([{name: self._spelled_out()}])
        if name := self._slots.get(Slot.CYPHER):
            return Filling(
                [{name: question.cypher}], None if question.cypher else "Which Cypher statement should I run?"
            )
        if name := self._slots.get(Slot.SEARCH):
            sought = _sought(question)
            return Filling([{name: text} for text in sought], None if sought else "Which name or id should I look for?")
        if Slot.MEMORY in self._slots:
            return self._correction()
        if name := self._slots.get(Slot.CASE):
            named = re.findall(r"(?i)\bcase_\w+", question.text) or [mention.text for mention in self._mentions]
            pointer = None if named else re.search(r"\b(?:his|her|their)\b", self._rest)
            named = named or [subject.id for subject in latest(self._turns, ["Customer"]) if pointer][:1]
            return Filling([{name: key} for key in named] or [{}])
        self._fill_entities()
        self._fill_names()
        entities = len(self._arguments)
        if not question.dictation:
            self._fill_cues()
        if name := self._slots.get(Slot.NOTE):
            self._arguments[name] = question.dictation or ""
            filling.needs_summary = None if question.dictation else name
        elif Slot.TOPIC in self._slots:
            self._fill_topic()
        else:
            self._fill_ranges()
            filling.cued = len(self._arguments) - entities
            self._fill_count()
            filling.unapplied = [
                *(mention.text for mention in self._mentions),
                *unapplied(self._rest, question.wording, self._tool.examples),
            ]
        filling.calls = [self._arguments | variant for variant in self._variants]
        return filling

    def _spelled_out(self) -> str:
        """The question, with the ids that its pronouns stand for."""
        reference = None if self._mentions else find_reference(self._rest, self._turns, ("Customer", "Account"), False)
        if not (reference and reference.subjects):
            return self._question.text
        ids = listing((f"'{subject.id}'" for subject in reference.subjects), MAX_CALLS)
        return f"{self._question.text} (meaning the {reference.subjects[0].label} with id {ids})"

    def _fill_cues(self) -> None:
        either = re.search(r"\bor\b", self._rest)
        for name in self._fields:
            values = []
            for cue in marks(self._tool.arguments, name, Cue):
                for match in re.finditer(cue.pattern, self._rest):
                    if re.search(rf"{NEGATION}[ -](?:\w+ ){{0,2}}$", self._rest[: match.start()]):
                        continue  # "not on the watchlist" is left over, and so asked about
                    value = cue.value if cue.value is not None else match.group(1)
                    is_text = str in get_args(self._fields[name].annotation)
                    values.append(int(value) if str(value).isdigit() and not is_text else value)
                    self._blank(*match.span())
            values = list(dict.fromkeys(values))
            if values and self._is_list(name):
                self._arguments[name] = values
            elif len(values) > 1 and isinstance(values[0], str):
                self._variants = [variant | {name: value} for variant in self._variants for value in values]
            elif values:
                self._arguments[name] = values[-1]
        # Filters narrow each other, so "PEPs or watchlisted customers" takes a call for each.
        if either and len(flags := [name for name, value in self._arguments.items() if value is True]) > 1:
            self._variants = [variant | {name: True} for variant in self._variants for name in flags]
            self._arguments = {name: value for name, value in self._arguments.items() if name not in flags}

    def _correction(self) -> Filling:
        """ "Correct MEM_1: the new text, because the reason", or "Retract that note because the reason"."""
        text = self._question.text
        ids = re.findall(r"(?i)\bmem_\w+", text)[:1] or [subject.id for subject in latest(self._turns, ["Memory"])]
        said = re.fullmatch(r"(?is)([^:]*?)(?::\s*(.+?))?[,;.]?\s+(?:because|reason:)\s+(.+)", text)
        if len(ids) != 1 or not said or not (said[2] or re.search("(?i)retract|withdraw", said[1])):
            return Filling(missing="Say “Correct MEM_…: the new text, because …”, or “Retract MEM_… because …”.")
        given = {Slot.MEMORY: ids[0], Slot.NOTE: said[2], Slot.REASON: said[3]}
        return Filling([{self._slots[slot]: value for slot, value in given.items() if value}])

    def _fill_topic(self) -> None:
        if as_of := re.search(r"\b(?:as (?:of|at)|back in|(?:know|known|knew)\b.*?\b(?:in|on|by)) ", self._rest):
            values, spans = read_period(
                " " * (as_of.end() - 3) + "in " + self._rest[as_of.end() :], lambda: datetime.now(UTC).year
            )
            if Slot.UNTIL not in values:
                self._filling.missing = "As of which date? Write it as 2025-03-04."
            self._arguments |= {self._slots[Slot.AS_OF]: values.get(Slot.UNTIL)}
            for span in spans:
                self._blank(*span)
        framing = set(stems(_RECALL_WORDS))
        if topic := [word for word in re.findall(r"[\w'-]+", self._rest) if not set(stems(word)) <= framing]:
            self._arguments[self._slots[Slot.TOPIC]] = " ".join(topic)

    def _fill_ranges(self) -> None:
        readers: dict[Slot, Callable[[], Found]] = {
            Slot.SINCE: lambda: read_period(self._rest, lambda: last_year(self._graph)),
            Slot.MIN_AMOUNT: lambda: read_amounts(self._rest),
        }
        for values, spans in (read() for slot, read in readers.items() if slot in self._slots):
            self._arguments |= {self._slots[slot]: value for slot, value in values.items()}
            for span in spans:
                self._blank(*span)

    def _fill_count(self) -> None:
        for match in _COUNT.finditer(self._rest) if Slot.COUNT in self._slots else ():
            if not _BEFORE_NO_COUNT.search(self._rest[: match.start()]):
                self._arguments[self._slots[Slot.COUNT]] = int(match.group(1) or 1)
                lead = re.search(r"(?:last|past) $", self._rest[: match.start()])
                return self._blank(lead.start() if lead else match.start(), match.end())


def _sought(question: Question) -> list[str]:
    """What a search is for: the names and ids in the question, or else what follows "named", "for" or the like."""
    if after := re.search(r"(?i)\b(?:named|called|name (?:of|is|like)|surname|address)\s+(.+?)\W*$", question.text):
        return [after[1].strip("\"'“")]
    if question.mentions:
        return [mention.typed or mention.text for mention in question.mentions]
    words = [word for word in re.findall(r"[\w@.'-]*\w", question.text) if not set(stems(word)) <= trade_words()]
    return [" ".join(words)] if words else []
