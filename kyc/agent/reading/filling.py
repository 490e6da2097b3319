"""Filling a tool's arguments from a question."""

import re
from datetime import UTC, datetime
from itertools import takewhile
from typing import get_args

from kyc.agent.lexicon import countries
from kyc.agent.reading.entities import MAX_CALLS, EntityFiller, Filling
from kyc.agent.reading.names import sought, sought_in_documents
from kyc.agent.reading.question import RETRACTS
from kyc.agent.reading.references import find_reference, latest
from kyc.agent.reading.words.amounts import read_bounds
from kyc.agent.reading.words.dates import PeriodReader
from kyc.agent.reading.words.period import Found
from kyc.domain.currencies import currency_code
from kyc.domain.screening.countries import country_code
from kyc.text import fold, listing, stems
from kyc.tools.core.arguments import Cue, Slot, marks

_NEGATION = r"\b(?:not|non|never|no(?! more|\.)|except|excluding|exclude|without|other than|ignoring|\w+n't)\b"
_SPAN = re.compile(r"\b(within|inside|in under) (\d{1,5}|an?|one) (hour|week|month)s?\b")
_RECALL_WORDS = (
    "a about all an any anyone anything are as at before colleague conclude did do earlier file finding for has have "
    "her him in investigation is know knew latest look me memory memories my note of on our past previous recall "
    "record regarding remember s saved memo list stored say search show that the them there this was we were what "
    "which write wrote you comment explanation here left message or please anybody someone somebody already been"
)
_COUNT = re.compile(
    r"(?<![\w$€£.,/-])(\d{1,3})(?![\d.,%/:-]\w"
    r"|\s*(?:%|k\b|m\b|or more|(?:hop|step|leg|day|week|month|year|hour|word)s?\b))\b"
    r"|\b(one)(?= +(?:\w+ )?(?:ring|alert|finding|customer))"
)
_BEFORE_NO_COUNT = re.compile(
    r"\b(?:over|above|under|below|than|least|most|in|since|from|during|before|after|of|with) $"
)


class Filler(EntityFiller):
    def fill(self) -> Filling:
        question = self._question
        if name := self._slots.get(Slot.QUESTION):
            return Filling([{name: self._spelled_out()}], takes_any_words=True)
        if name := self._slots.get(Slot.CYPHER):
            missing = None if question.cypher else "Which Cypher statement should I run?"
            return Filling([{name: question.cypher}], missing, takes_any_words=True)
        if name := self._slots.get(Slot.SEARCH):
            if not (texts := sought(question)):
                return Filling(missing="Which name or id should I look for?")
            self._fill_cues()
            counted = re.search(r"\b(?:top|first|best) (\d+)|(\d+) (?:\w+ )?(?:matches|results|hits)", self.rest)
            self._arguments |= {self._slots[Slot.COUNT]: int(counted[1] or counted[2])} if counted else {}
            for match in re.finditer("|".join(re.escape(text.lower()) for text in texts), self.rest):
                self._blank(*match.span())
            if counted:
                self._blank(*counted.span())
            return Filling([{name: text} | self._arguments for text in texts])
        if Slot.MEMORY in self._slots:
            return self._correction()
        if name := self._slots.get(Slot.CASE):
            named = re.findall(r"(?i)\bcase_\w+", question.text) or [mention.text for mention in self._mentions]
            pointer = None if named else re.search(r"\b(?:his|her|their)\b", self.rest)
            named = named or [subject.id for subject in latest(self._turns, ["Customer"]) if pointer][:1]
            return Filling([{name: key} for key in named] or [{}])
        self._fill_entities()
        self._fill_names()
        return self._fill_filters()

    def changes(self) -> Filling:
        """Only what the question itself states, to be laid over an earlier call."""
        if self._mentions and (name := self._slots.get(Slot.SEARCH)):
            self._set(name, [mention.typed or mention.text for mention in self._mentions])
            self._mentions = []
        elif self._mentions:
            self._fill_entities(named_only=True)
            self._fill_names()
        return self._fill_filters()

    def _fill_filters(self) -> Filling:
        question, filling = self._question, self._filling
        filling.takes_any_words = not {Slot.NOTE, Slot.TOPIC, Slot.PASSAGE}.isdisjoint(self._slots)
        if question.dictation:  # its words are the note's, and no instruction
            self.rest = question.text.removesuffix(question.dictation).partition(question.dictation)[0].lower()
        self._fill_window()
        self._fill_cues()
        self._fill_particulars()
        if name := self._slots.get(Slot.NOTE):
            self._arguments[name] = question.dictation or ""
            filling.needs_summary = None if question.dictation else name
        elif Slot.TOPIC in self._slots:
            self._fill_topic()
        elif name := self._slots.get(Slot.PASSAGE):
            self._fill_passage(name)
        else:
            self._fill_period()
            self._fill_amounts()
            self._fill_count()
            filling.unapplied = [mention.typed or mention.text for mention in self._mentions]
        filling.calls = [self._arguments | variant for variant in self._variants]
        return filling

    def _spelled_out(self) -> str:
        """The question, with the ids that its pronouns stand for."""
        reference = None if self._mentions else find_reference(self.rest, self._turns, ("Customer", "Account"), False)
        if not (reference and reference.subjects):
            return self._question.text
        ids = listing((f"'{subject.id}'" for subject in reference.subjects), MAX_CALLS)
        return f"{self._question.text} (meaning the {reference.subjects[0].label} with id {ids})"

    def _fill_cues(self) -> None:
        either = re.search(r"\bor\b", self.rest)
        for name in self._fields:
            values = []
            for cue in marks(self._tool.arguments, name, Cue):
                for match in re.finditer(cue.pattern, self.rest):
                    if re.search(
                        rf"(?:{_NEGATION}|\b(?:forget|instead of|rather than))[ -](?:\w+ ){{0,2}}$",
                        self.rest[: match.start()],
                    ):
                        continue  # "not on the watchlist" is left over, and so asked about
                    value = cue.value if cue.value is not None else match.group(match.lastindex or 0)
                    is_text = str in get_args(self._fields[name].annotation)
                    values.append(int(value) if str(value).isdigit() and not is_text else value)
                    self._blank(*match.span())
            values = list(dict.fromkeys(values))
            if len(values) > 1 and name == "direction":
                continue  # both ways is no filter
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
        shapes = (
            r"(?P<ask>[^:]*?)(?:(?::| to (?:say|read)(?: that)?)\s*(?P<new>.+?))?"
            r"[,;.]?\s+(?:because|reason:)\s+(?P<why>.+)",
            r"(?P<ask>)(?P<why>.{10,}?)[,;.]?\s+(?:it |so it )?should (?:say|read)(?: that|:)?\s+(?P<new>.+)",
            rf"(?P<ask>.*?\b{RETRACTS}[^,;:]*?)(?P<new>)(?:[,;:]| -)\s+(?P<why>.+)",
        )
        said = next(filter(None, (re.fullmatch(shape, text, re.I | re.S) for shape in shapes)), None)
        if len(ids) != 1 or not said or not (said["new"] or re.search(rf"(?i)\b{RETRACTS}", said["ask"])):
            return Filling(missing="Say “Correct MEM_…: the new text, because …”, or “Retract MEM_… because …”.")
        given = {Slot.MEMORY: ids[0], Slot.NOTE: said["new"], Slot.REASON: said["why"]}
        return Filling([{self._slots[slot]: value for slot, value in given.items() if value}])

    def _fill_topic(self) -> None:
        if as_of := re.search(r"\b(?:as (?:of|at)|back in|(?:know|known|knew)\b.*?\b(?:in|on|by)) ", self.rest):
            if (found := self._period_from(as_of.end())) and found.period.last:
                self._arguments[self._slots[Slot.AS_OF]] = str(found.period.last)
                self._blank(found.start, found.end)
            else:
                self._filling.missing = "As of which date? Write it as 2025-03-04."
        self._fill_count()
        framing = set(stems(_RECALL_WORDS))
        if topic := [word for word in re.findall(r"[\w'-]+", self.rest) if not set(stems(word)) <= framing]:
            self._arguments[self._slots[Slot.TOPIC]] = " ".join(topic)

    def _fill_passage(self, name: str) -> None:
        """A name that the graph lacks is no filter, but words to look for."""
        self._arguments = {key: ids for key, ids in self._arguments.items() if ids}
        if self._question.mentions:
            known = [mention.text for mention in self._question.mentions if mention.known]
            self._arguments = {"entity_ids": known} if known else {}
        self._arguments |= {name: topic} if (topic := sought_in_documents(self._question)) else {}

    def _fill_particulars(self) -> None:
        """What tells a listed person from their namesakes."""
        born = re.search(r"\b(?:born|dob|date of birth|b\.)(?: on| in| is)?:? ", self.rest)
        found = self._period_from(born.end()) if born and Slot.BIRTH_DATE in self._slots else None
        if found and found.period.first and found.period.last:
            # As much of the date as the period's two ends share.
            ends = zip(str(found.period.first).split("-"), str(found.period.last).split("-"), strict=True)
            shared = takewhile(lambda pair: pair[0] == pair[1], ends)
            self._arguments[self._slots[Slot.BIRTH_DATE]] = "-".join(part for part, _ in shared)
            self._blank(found.start, found.end)
        country = re.search(r"\b(?:from|country|nationality|national of|based in):? ([A-Z][\w ]+)", self._question.text)
        if country and (name := self._slots.get(Slot.COUNTRY)):
            named = [" ".join(country[1].split()[:length]) for length in (4, 3, 2, 1)]
            for text in [text for text in named if fold(text) in countries() or country_code(text)][:1]:
                self._arguments[name] = text
                self.rest = self.rest.replace(f" {text.lower()}", " " * (len(text) + 1), 1)

    def _period_from(self, start: int) -> Found | None:
        """The date that the wording gives from there on."""
        found = PeriodReader(datetime.now(UTC).date()).read(" " * start + self.rest[start:])
        return found[0] if found else None

    def _fill_period(self) -> None:
        for found in self._context.periods().read(self.rest)[:1] if Slot.SINCE in self._slots else ():
            ends = {Slot.SINCE: found.period.first, Slot.UNTIL: found.period.last}
            self._arguments |= {self._slots[slot]: str(day) for slot, day in ends.items() if day}
            self._context.notes += filter(None, [found.period.note])
            self._blank(found.start, found.end)

    def _fill_amounts(self) -> None:
        if Slot.MIN_AMOUNT not in self._slots:
            return
        for found in list(read_bounds(self.rest)):
            bound = found.bound
            if bound.is_bare:
                continue
            ends = {Slot.MIN_AMOUNT: bound.op[0] != "<", Slot.MAX_AMOUNT: bound.op[0] != ">"}
            for (slot, is_set), value in zip(ends.items(), (bound.values[0], bound.values[-1]), strict=True):
                self._arguments |= {self._slots[slot]: f"{value:.2f}".removesuffix(".00")} if is_set else {}
            if bound.currency and not bound.in_dollars:
                self._arguments[self._slots[Slot.CURRENCY]] = bound.currency
            self._blank(found.start, found.end)
        for match in re.finditer(r"\bin (\w+)", self.rest):
            if code := currency_code(match[1]):
                self._arguments[self._slots[Slot.CURRENCY]] = code
                self._blank(*match.span())

    def _fill_window(self) -> None:
        """ "Within a week" and "within 48 hours", for a tool whose cue reads days."""
        if "window_days" in self._fields and (said := _SPAN.search(self.rest)):
            days = (int(said[2]) if said[2].isdigit() else 1) * {"hour": 1 / 24, "week": 7, "month": 30}[said[3]]
            if days == int(days):
                self._arguments["window_days"] = int(days)
                self._blank(*said.span())

    def _fill_count(self) -> None:
        for match in _COUNT.finditer(self.rest) if Slot.COUNT in self._slots else ():
            if not _BEFORE_NO_COUNT.search(self.rest[: match.start()]):
                self._arguments[self._slots[Slot.COUNT]] = int(match.group(1) or 1)
                lead = re.search(r"(?:last|past) $", self.rest[: match.start()])
                return self._blank(lead.start() if lead else match.start(), match.end())
