"""Filling a tool's arguments from a question, and noticing whatever in the question that leaves unapplied."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, get_origin

from kyc.agent.conversation import Turn
from kyc.agent.lexicon import countries, is_ordinary, is_personal_name, stems
from kyc.agent.reading.question import MENTION, Question
from kyc.agent.reading.references import find_reference, latest
from kyc.schemas import Subject
from kyc.text import fold, listing
from kyc.tools.core.arguments import Cue, Refers, Slot, marks
from kyc.tools.core.definition import AnyTool

MAX_CALLS = 20  # for "each of them", with a tool that takes one at a time

_NEGATION = r"\b(?:not|non|never|no(?! more)|except|excluding|exclude|without|other than|ignoring|\w+n't)\b"
_COUNT = re.compile(
    r"(?<![\w$€£.,/-])(\d{1,5})(?![\d.,%/:-]\w"
    r"|\s*(?:%|k\b|m\b|or more|(?:hop|step|leg|day|week|month|year|hour|word)s?\b))\b"
    r"|\b(one)(?= (?:\w+ )?(?:ring|alert|finding|customer))"
)
_BEFORE_NO_COUNT = re.compile(
    r"\b(?:over|above|under|below|than|least|most|in|since|from|during|before|after|of|with) $"
)
# Always a condition, whichever the tool.
_CONDITIONS = re.compile(
    rf"(?:{_NEGATION}|\b(?:above|below|exceeding"
    r"|(?:more|less|fewer|greater|larger|bigger|smaller|older|younger|longer) than"
    r"|at least|since|before|after|until))(?: [\w$€£,.-]+){0,2}"
    r"|(?:\b(?:over|under|in|from|during|last|past) )?[$€£]?\d[\w,.:/-]*(?: [a-z]+)?"
    r"|\b(?:last|this|past|previous) (?:day|week|month|quarter|year)\b|\b(?:yesterday|today)\b"
    r"|\b(?:january|february|march|april|in may|june|july|august|september|october|november|december|q[1-4])\b"
)
# A condition unless the tool's own examples speak of it.
_TOPICS = re.compile(
    r"\b(?:watch ?list\w*|peps?|politically|sanction\w*|cash|wires?|crypto\w*|bitcoin|euros?|eur|usd|gbp"
    r"|compan(?:y|ies)|corporate|foreign|offshore|international|overseas|cross-border|weekends?|night|incoming|outgoing"
    r"|dollars?|pounds?|largest|biggest|smallest|oldest|newest|shortest|dormant|closed|female|male)\b"
)


@dataclass
class Filling:
    calls: list[dict[str, Any]] = field(default_factory=list)
    missing: str | None = None  # the question to ask back
    unapplied: list[str] = field(default_factory=list)
    needs_summary: str | None = None  # the argument that a summary of the conversation is to fill


class Filler:
    def __init__(self, tool: AnyTool, question: Question, turns: Sequence[Turn]) -> None:
        self._tool = tool
        self._question = question
        self._turns = turns
        self._fields = tool.arguments.model_fields
        self._rest = question.wording.lower()  # what has been applied is blanked out
        self._mentions = list(dict.fromkeys(question.mentions))
        self._arguments: dict[str, Any] = {}
        self._each: tuple[str, list[str]] | None = None
        self._filling = Filling()
        self._slots = {slot: name for name in self._fields for slot in marks(tool.arguments, name, Slot)}

    def fill(self) -> Filling:
        question, filling = self._question, self._filling
        if name := self._slots.get(Slot.QUESTION):
            return Filling([{name: self._spelled_out()}])
        if name := self._slots.get(Slot.CYPHER):
            return Filling(
                [{name: question.cypher}], None if question.cypher else "Which Cypher statement should I run?"
            )
        self._fill_entities()
        if not question.dictation:
            self._fill_cues()
        if name := self._slots.get(Slot.NOTE):
            self._arguments[name] = question.dictation or ""
            filling.needs_summary = None if question.dictation else name
        else:
            self._fill_count()
            filling.unapplied = [*(mention.text for mention in self._mentions), *self._conditions()]
        name, values = self._each or ("", [])
        filling.calls = [self._arguments | {name: value} for value in values] or [self._arguments]
        return filling

    def _blank(self, start: int, end: int) -> None:
        self._rest = self._rest[:start] + " " * (end - start) + self._rest[end:]

    def _is_list(self, name: str) -> bool:
        return get_origin(self._fields[name].annotation) is list

    def _spelled_out(self) -> str:
        """The question, with the ids that its pronouns stand for."""
        reference = None if self._mentions else find_reference(self._rest, self._turns, ("Customer", "Account"), False)
        if not (reference and reference.subjects):
            return self._question.text
        ids = listing((f"'{subject.id}'" for subject in reference.subjects), MAX_CALLS)
        return f"{self._question.text} (meaning the {reference.subjects[0].label} with id {ids})"

    def _fill_entities(self) -> None:
        wanted = {name: refers.labels for name in self._fields for refers in marks(self._tool.arguments, name, Refers)}
        is_pair = sum(self._fields[name].is_required() for name in wanted) > 1
        for name, labels in wanted.items():
            fitting = [m for m in self._mentions if not m.labels or set(m.labels) & set(labels)]
            if self._question.dictation:  # a note may well name people whom the graph doesn't know
                fitting = [mention for mention in fitting if mention.known or mention.labels]
            if fitting := fitting[:1] if is_pair else fitting:
                self._mentions = [mention for mention in self._mentions if mention not in fitting]
                self._set(name, [mention.text for mention in fitting])
        for name, labels in wanted.items():
            required = self._fields[name].is_required()
            if name not in self._arguments and (required or not self._arguments):
                self._from_conversation(name, labels, required)

    def _from_conversation(self, name: str, labels: Sequence[str], required: bool) -> None:
        noun = listing((label.lower() for label in labels[:2]), last="or")
        is_note = Slot.NOTE in self._slots
        subjects: list[Subject] = []
        if reference := find_reference(self._rest, self._turns, labels, required or is_note):
            self._blank(*reference.span)
            subjects = reference.subjects
        elif required and (strange := self._strange_words()):
            return self._set(name, [" ".join(strange)])  # perhaps a name; the tool will say if it isn't
        elif (required or is_note) and not self._mentions:
            subjects = latest(self._turns, labels)
        if len(subjects) > 1 and not (reference.plural if reference else self._is_list(name)):
            options = listing((f"{s.name} ({s.id})" if s.name else s.id for s in subjects), 8, "or")
            self._filling.missing = f"Which {noun} do you mean: {options}?"
        elif subjects:
            self._set(name, [subject.id for subject in subjects])
        elif required or (reference and not is_note):
            self._filling.missing = f"Which {noun} do you mean? Give an id or a name."

    def _strange_words(self) -> list[str]:
        known = set(stems(" ".join(self._tool.examples)))
        strange = [
            match
            for match in re.finditer(r"[^\W\d_][\w-]+", self._question.wording)
            for word in [match.group()]
            if not set(stems(word)) <= known
            and (not is_ordinary(word) or (word[0].isupper() and is_personal_name(word)))
        ]
        for match in strange:
            self._blank(*match.span())
        return [match.group() for match in strange]

    def _set(self, name: str, ids: list[str]) -> None:
        self._arguments[name] = ids if self._is_list(name) else ids[0]
        if len(ids) > 1 and not self._is_list(name):
            self._each = name, ids
            if len(ids) > MAX_CALLS:
                self._filling.missing = (
                    f"That is {len(ids):,} look-ups, and I run {MAX_CALLS} at most. Which do you want?"
                )

    def _fill_cues(self) -> None:
        for name in self._fields:
            for cue in marks(self._tool.arguments, name, Cue):
                for match in re.finditer(cue.pattern, self._rest):
                    if re.search(rf"{_NEGATION}[ -](?:\w+ ){{0,2}}$", self._rest[: match.start()]):
                        continue  # "not on the watchlist" is left over, and so asked about
                    value = cue.value if cue.value is not None else match.group(1)
                    value = int(value) if isinstance(value, str) and value.isdigit() else value
                    many = list(dict.fromkeys([*self._arguments.get(name, []), value])) if self._is_list(name) else None
                    self._arguments[name] = many or value
                    self._blank(*match.span())

    def _fill_count(self) -> None:
        for match in _COUNT.finditer(self._rest) if Slot.COUNT in self._slots else ():
            if not _BEFORE_NO_COUNT.search(self._rest[: match.start()]):
                self._arguments[self._slots[Slot.COUNT]] = int(match.group(1) or 1)
                lead = re.search(r"(?:last|past) $", self._rest[: match.start()])
                return self._blank(lead.start() if lead else match.start(), match.end())

    def _conditions(self) -> list[str]:
        rest = re.sub(r"\bor not\b|\bif not\b", "", self._rest)
        spoken_of = set(stems(" ".join(self._tool.examples)))
        found = [match.group().strip(" .,") for match in _CONDITIONS.finditer(rest)]
        found += [word for word in _TOPICS.findall(rest) if not set(stems(word)) <= spoken_of]
        folded = f" {fold(rest)} "
        found += [country for country in sorted(countries()) if f" {country} " in folded]
        capitalised = re.findall(r"(?<=[\w,] )[A-Z][^\W\d_]+", self._question.wording)
        found += [w for w in capitalised if w.lower() in rest and not is_ordinary(w) and not set(stems(w)) <= spoken_of]
        distinct = {text.lower(): text.replace(MENTION, "").strip() for text in found}
        return [text for key, text in distinct.items() if not any(key != other and key in other for other in distinct)]
