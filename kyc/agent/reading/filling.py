"""Filling a tool's arguments from a question, and noticing whatever in the question that leaves unapplied."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, get_args, get_origin

from kyc.agent.conversation import Turn
from kyc.agent.lexicon import countries, is_ordinary, is_personal_name, trade_words
from kyc.agent.reading.question import MENTION, Question
from kyc.agent.reading.ranges import Found, read_amounts, read_period
from kyc.agent.reading.references import find_reference, latest
from kyc.graph.connection import Graph
from kyc.schemas import Subject
from kyc.text import fold, listing, stems
from kyc.tools.core.arguments import Cue, Refers, Slot, marks
from kyc.tools.core.definition import AnyTool
from kyc.tools.core.entities import NAMED_LABELS, accounts_of
from kyc.tools.core.ledger import last_year

MAX_CALLS = 20  # for "each of them", with a tool that takes one at a time

_NEGATION = r"\b(?:not|non|never|no(?! more)|except|excluding|exclude|without|other than|ignoring|\w+n't)\b"
_PROPER_NAME = r"\b[^\W\da-z][\w'&-]*(?: (?:(?:al|el|bin|ibn|van|von|der|de|of|&)[ -])*[^\Wa-z][\w'&-]*)*"
_LEADING_VERB = r"^(?:Is|Are|Was|Has|Does|Screen|Check|Compare|Would|Could|Run) "
_RECALL_WORDS = (
    "a about all an any anyone anything are as at before colleague conclude did do earlier file finding for has have "
    "her him in investigation is know knew latest look me memory memories my note of "
    "on our past previous recall record "
    "remember s say search show that the them there this was we were what which write wrote you"
)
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
    r"|dollars?|pounds?|largest|biggest|smallest|oldest|newest|shortest|dormant|closed|female|male"
    r"|husband|wife|spouse|partner|brother|sister|parents?|children|family|(?:house|flat|room)mates?|notes?|memor(?:y|ies)|balance)\b"
)


@dataclass
class Filling:
    calls: list[dict[str, Any]] = field(default_factory=list)
    missing: str | None = None  # the question to ask back
    unapplied: list[str] = field(default_factory=list)
    cued: int = 0  # arguments that the wording set, other than counts and entities
    needs_summary: str | None = None  # the argument that a summary of the conversation is to fill


class Filler:
    def __init__(self, tool: AnyTool, question: Question, turns: Sequence[Turn], graph: Graph) -> None:
        self._tool = tool
        self._question = question
        self._turns = turns
        self._graph = graph
        self._fields = tool.arguments.model_fields
        self._rest = question.wording.lower()  # what has been applied is blanked out
        self._mentions = list(dict.fromkeys(question.mentions))
        self._arguments: dict[str, Any] = {}
        self._variants: list[dict[str, Any]] = [{}]  # one call for each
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
            filling.unapplied = [*(mention.text for mention in self._mentions), *self._conditions()]
        filling.calls = [self._arguments | variant for variant in self._variants]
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
        required = [name for name in wanted if self._fields[name].is_required()]
        for name, labels in wanted.items():
            fitting = [m for m in self._mentions if not m.labels or set(m.labels) & set(labels)]
            if self._question.dictation:  # a note may well name people whom the graph doesn't know
                fitting = [mention for mention in fitting if mention.known or mention.labels]
            if fitting := fitting[:1] if len(required) > 1 else fitting:
                self._mentions = [mention for mention in self._mentions if mention not in fitting]
                self._set(name, [mention.text for mention in fitting])
        if len(required) > 1 and not self._arguments and len(pair := latest(self._turns, wanted[required[0]])) == 2:
            self._arguments = {name: subject.id for name, subject in zip(required, pair, strict=True)}
        if self._tool.arguments.needs_one_entity:
            return self._fill_one_of(wanted)
        for name, labels in wanted.items():
            if name not in self._arguments and (name in required or not self._arguments):
                if ids := self._from_conversation(labels, name in required, self._is_list(name)):
                    self._set(name, [subject.id for subject in ids])
                if self._filling.missing:
                    return

    def _fill_names(self) -> None:
        """One name may be a customer's id or come from the conversation; two are compared as typed."""
        fields = [name for name, info in self._fields.items() if Slot.NAME in info.metadata]
        if not fields:
            return
        for pattern in (r"""["“]([^"”]+)["”]""", _PROPER_NAME):
            typed = [t for t in re.findall(pattern, self._question.text) if not set(stems(t)) <= trade_words()]
            if typed := [t for t in (re.sub(_LEADING_VERB, "", t) for t in typed) if fold(t) not in countries()]:
                break
        named = [mention.typed or mention.text for mention in self._mentions]
        names = typed if len(typed) >= len(named) else named
        if len(fields) == 1:  # a customer's own birth date and country qualify their hits
            known = {m.typed or m.text: m.text for m in self._mentions if m.known}
            names = [known.get(name, name) for name in names]
            names = names or [subject.id for subject in self._from_conversation(NAMED_LABELS, True, is_list=False)]
        self._mentions = []
        for word in (word for name in typed for word in name.lower().split()):
            self._rest = self._rest.replace(word, " " * len(word), 1)
        if len(fields) == 1 and names:
            self._set(fields[0], names)
        elif len(names) == len(fields):
            self._arguments |= dict(zip(fields, names, strict=True))
        else:
            self._filling.missing = self._filling.missing or "Which names do you mean? Put each in quotation marks."

    def _fill_one_of(self, wanted: dict[str, tuple[str, ...]]) -> None:
        """For a tool that starts from one of several kinds of entity. A customer stands for their accounts."""
        field_of = {label: name for name, labels in wanted.items() for label in labels}
        customers = [m for m in self._mentions if m.known and m.labels == ("Customer",)]
        self._mentions = [mention for mention in self._mentions if mention not in customers]
        if self._arguments:
            return
        subjects = [Subject(id=mention.text, label="Customer") for mention in customers]
        subjects = subjects or self._from_conversation(["Customer", *field_of], required=True, is_list=False)
        if subjects and subjects[0].label == "Customer":
            subjects = [Subject(id=id, label="Account") for s in subjects for id in accounts_of(self._graph, s)]
            self._filling.missing = None if subjects else "That customer has no account. Which account do you mean?"
        if subjects:
            self._set(field_of.get(subjects[0].label, next(iter(wanted))), [subject.id for subject in subjects])

    def _from_conversation(self, labels: Sequence[str], required: bool, is_list: bool) -> list[Subject]:
        noun = listing((label.lower() for label in labels[:3] if label != "Company"), last="or")
        is_note = Slot.NOTE in self._slots
        subjects: list[Subject] = []
        if reference := find_reference(self._rest, self._turns, labels, required or is_note):
            self._blank(*reference.span)
            subjects = reference.subjects
        elif required and (strange := self._strange_words()):
            return [Subject(id=" ".join(strange), label="")]  # perhaps a name; the tool will say if it isn't
        elif (required or is_note) and not self._mentions:
            subjects = latest(self._turns, labels)
        if (
            len(subjects) > 1
            and not (is_list and (not reference or reference.group))
            and not (reference and reference.plural)
        ):
            self._filling.missing = f"Which {noun} do you mean: {listing((s.title for s in subjects), 12, 'or')}?"
            return []
        if not subjects and (required or (reference and not reference.weak) or (is_note and self._mentions)):
            self._filling.missing = f"Which {noun} do you mean? Give an id or a name."
        return subjects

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
            self._variants = [{name: id} for id in ids]
            if len(ids) > MAX_CALLS:
                self._filling.missing = (
                    f"That is {len(ids):,} look-ups, and I run {MAX_CALLS} at most. Which do you want?"
                )

    def _fill_cues(self) -> None:
        either = re.search(r"\bor\b", self._rest)
        for name in self._fields:
            values = []
            for cue in marks(self._tool.arguments, name, Cue):
                for match in re.finditer(cue.pattern, self._rest):
                    if re.search(rf"{_NEGATION}[ -](?:\w+ ){{0,2}}$", self._rest[: match.start()]):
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


def _sought(question: Question) -> list[str]:
    """What a search is for: the names and ids in the question, or else what follows "named", "for" or the like."""
    if after := re.search(r"(?i)\b(?:named|called|name (?:of|is|like)|surname|address)\s+(.+?)\W*$", question.text):
        return [after[1].strip("\"'“")]
    if question.mentions:
        return [mention.typed or mention.text for mention in question.mentions]
    words = [word for word in re.findall(r"[\w@.'-]*\w", question.text) if not set(stems(word)) <= trade_words()]
    return [" ".join(words)] if words else []
