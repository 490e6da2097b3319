"""The narrative: who, what, when, where, why and how, in plain paragraphs, with gaps for what isn't known."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kyc.domain.cases import Step
from kyc.domain.payments import Entry
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import End
from kyc.reports.matters import Matter
from kyc.reports.phrases import gap, grouped, span, stopped
from kyc.reports.wording import movements, patterns, sanctions, subject
from kyc.schemas import Key
from kyc.text import UNSAFE, capitalised, count, listing, quoted
from kyc.tools.memories.records import Memory

MAX_CHARACTERS = 20_000
HEADINGS = ("Introduction", "The subject", "The activity", "The investigation", "Conclusion")
_LATER = {
    "listed_counterparty": 1,
    "large_cash": 1,
    "high_risk_country": 1,
    "profile_deviation": 2,
    "listed_subject": 3,
}
_CUT = f"\n{gap('the rest, which was cut at the limit of 20,000 characters')}\n"


class Detail(NamedTuple):
    payments: int  # of a matter, up to which they are told one by one
    groups: int
    matters: int
    note_characters: int  # of each note, reason or change
    notes: int


# From the fullest to the briefest. The first that fits the limit is taken.
DETAILS = (
    Detail(12, 8, 40, 6000, 200),
    Detail(5, 5, 20, 6000, 200),
    Detail(0, 3, 10, 3000, 60),
    Detail(0, 1, 5, 1000, 30),
    Detail(0, 1, 3, 400, 15),
)


def narrative(file: CaseFile) -> str:
    for detail in DETAILS:
        parts = (_introduction(file), _subject(file), _Activity(file, detail).paragraphs())
        sections = zip(HEADINGS, (*parts, _investigation(file, detail), _conclusion(file)), strict=True)
        text = "\n\n".join(f"{heading}\n" + "\n\n".join(filter(None, own)) for heading, own in sections) + "\n"
        if len(text) <= MAX_CHARACTERS:
            return text
    return text[: MAX_CHARACTERS - len(_CUT)] + _CUT


def _paragraph(sentences: Iterable[str]) -> str:
    """On one line, so that a name can neither drive a terminal nor pass for a heading."""
    return re.sub(r"[\t\n\ufffe\uffff]", " ", UNSAFE.sub(" ", " ".join(sentences)))


def _introduction(file: CaseFile) -> Iterator[str]:
    for partial in file.gaps:
        yield _paragraph([f"[Not ready to file. {partial} Then write this draft again.]"])
    if not file.decision:
        yield "[Not ready to file. No decision is recorded: the case is not closed.]"
    elif file.decision.outcome == "escalate":
        yield "[Not ready to file. The case was escalated, and no decision to file is recorded.]"
    elif file.decision.outcome != "SAR recommended":
        yield f"[Not ready to file. The case was closed as {file.decision.outcome}.]"
    filer = file.institution.name or gap("the filing institution")
    main = [matter for matter in file.reported if matter.is_own] or file.reported
    concerns = listing(dict.fromkeys(_concern(matter) for matter in main)) or gap("the nature of the activity")
    sentences = [stopped(f"{filer} is filing this report on {file.name}"), f"It concerns {concerns}."]
    payments = file.involved.payments
    if payments:
        own = movements.accounts(
            end for one in payments for end in (one.from_account, one.to_account) if end in file.directory.own
        )
        branches = movements.at_branches(payments)
        where = f", with transactions{branches}" if branches else ""
        has_others = any(file.directory.side(one) == "others" for matter in file.reported for one in matter.payments)
        what = "The subject's part in it" if has_others else "The activity"
        sentences.append(f"{what} took place {span(payments)}, in {own}{where}.")
        sentences += subject.how_much(file)
        if any(one.channel == "cash" and not one.branch for one in payments):
            sentences.append(f"The cash was handled at {gap('branch or location')}.")
    elif file.matters:
        sentences.append("No suspicious payment was identified.")
    else:
        sentences.append(f"The amount involved is {gap('amount and dates')}.")
    sentences.append(f"The institution's case number is {file.case.id}.")
    yield _paragraph(sentences)


def _concern(matter: Matter) -> str:
    if matter.findings:
        return matter.title[0].lower() + matter.title[1:]
    if matter.kind == "listed_subject":
        return (
            "the subject's being under sanctions" if matter.is_certain else "a possible sanctions match on the subject"
        )
    return f"payments with a {'' if matter.is_certain else 'possibly '}sanctioned party"


def _subject(file: CaseFile) -> Iterator[str]:
    yield _paragraph(subject.who(file))
    yield _paragraph(subject.relationship(file))


class _Activity:
    """The matters in the order in which they began. No payment, and no party's standing, is told twice."""

    def __init__(self, file: CaseFile, detail: Detail) -> None:
        self._file = file
        self._detail = detail
        self._told: set[str] = set()
        self._introduced: set[Key] = {one.listed_party.party for one in file.reported if one.listed_party}

    def paragraphs(self) -> Iterator[str]:
        matters = self._file.reported
        if not matters:
            yield gap("what happened; the payments show none of the patterns searched for")
        told, rest = matters[: self._detail.matters], matters[self._detail.matters :]
        for matter in sorted(told, key=self._place):
            yield _paragraph(self._matter(matter))
        if rest:
            kinds = listing(dict.fromkeys(map(_concern, rest)))
            yield f"The activity also includes {count(len(rest), 'further episode')}: {kinds}."
        if any(matter.payments for matter in matters):
            yield "The attached spreadsheet lists each payment of this activity, with its date, amount and accounts."
        for matter in self._file.matters:
            if matter.is_background:
                opening = "The following is background, and no part of the activity or the amount reported."
                yield _paragraph([opening, *self._matter(matter)])
        yield _paragraph(self._other_dealings())

    def _place(self, matter: Matter) -> tuple[int, float]:
        """What only adds to other matters comes after them, and so doesn't take their payments."""
        began = matter.payments[0].order[0] if matter.payments else float("inf")
        return _LATER.get(matter.kind, 0), began

    def _matter(self, matter: Matter) -> Iterator[str]:
        file = self._file
        yield patterns.what_happened(matter, file)
        payments = matter.payments
        if not (matter.is_own or matter.is_a_sequence):
            payments = [payment for payment in payments if file.directory.side(payment) != "others"]
        fresh = [payment for payment in payments if payment.id not in self._told]
        if matter.kind == "profile_deviation" and len(fresh) < len(payments):
            fresh = []  # what lifted it is told above, and the rest is everyday business
        self._told.update(payment.id for payment in fresh)
        if fresh:
            yield from self._particulars(payments, matter)
        yield from patterns.background(matter, file)
        named = list(payments)
        around = movements.nearby(file, matter, payments) if fresh else None
        if around:
            yield movements.source_or_use(file, around)
            named += around.payments
        yield from self._introduce(file.directory.ends(named))

    def _particulars(self, payments: Sequence[Entry], matter: Matter) -> Iterator[str]:
        directory = self._file.directory
        is_short_relay = matter.kind == "pass_through" and len(payments) <= self._detail.payments
        if is_short_relay or (matter.is_a_sequence and self._detail.payments):
            yield from (movements.one_payment(payment, directory) for payment in payments)
        elif len(payments) <= self._detail.payments:
            yield from movements.one_by_one(payments, directory)
        else:
            yield from movements.in_groups(payments, directory, self._detail.groups)

    def _introduce(self, ends: Iterable[End]) -> Iterator[str]:
        fresh = [end for end in ends if end.party not in self._introduced]
        self._introduced.update(end.party for end in fresh)
        yield from sanctions.who_they_are(fresh, self._file)

    def _other_dealings(self) -> Iterator[str]:
        file = self._file
        dealings = grouped(file.payments("in", "out"), lambda payment: file.directory.other(payment).party)
        flagged = [
            own
            for party, own in dealings.items()
            if party not in self._introduced and any(holder.flags for holder in file.directory.other(own[0]).holders)
        ]
        for payments in flagged[: self._detail.groups]:
            other = file.directory.other(payments[0])
            dealt = movements.both_ways(payments, file.directory)
            yield f"Apart from this activity, {span(payments)}, {file.name} dealt with {other}, and {dealt}."
            yield from self._introduce([other])
        if len(flagged) > self._detail.groups:
            yield f"There were dealings with {count(len(flagged) - self._detail.groups, 'further flagged customer')}."


def own_notes(file: CaseFile) -> list[Memory]:
    """What a person wrote. Code's and models' summaries speak of scores and searches."""
    return [note for note in file.notes if note.content and note.written_by in ("analyst", None)]


def _investigation(file: CaseFile, detail: Detail) -> Iterator[str]:
    def said(text: str) -> str:
        rest = f" {gap('the rest of this, which is too long to fit')}" if len(text) > detail.note_characters else ""
        return stopped(quoted(text[: detail.note_characters])) + rest

    events = [
        (step.time[:19], f"{_step(step, number)}: {said(step.reason)}") for number, step in enumerate(file.case.steps)
    ]
    notes = own_notes(file)
    events += [
        ((note.created_at or "")[:19], f"the investigator noted: {said(note.content)}")
        for note in notes[-detail.notes :]
    ]
    opening, *later = events
    if file.decision:  # it comes last of all that happened in its second
        later.append(later.pop(len(file.case.steps) - 2))
    alert = file.facts.alert
    sentences = []
    if alert and alert.raised_on <= opening[0][:10]:
        sentences.append(f"The institution's monitoring raised an alert on the subject on {alert.raised_on}.")
    day = None
    for time, text in (opening, *sorted(later, key=lambda event: event[0])):
        sentences.append(capitalised(text) if time[:10] == day else f"On {time[:10]} {text}")
        day = time[:10]
    if len(notes) > detail.notes:
        sentences.append(gap(f"{count(len(notes) - detail.notes, 'earlier note')}, for which there is no room"))
    if not notes:
        sentences.append(gap("any explanation that the customer gave, or that none was asked for"))
    yield _paragraph(sentences)
    unsearched = file.work.patterns.not_checked if file.work.patterns else ["The payments could not be searched."]
    yield _paragraph([*sanctions.screening(file), *unsearched])
    yield _paragraph(_documents(file, detail))
    if file.changes:
        shown = [change[: detail.note_characters] for change in file.changes[: detail.notes]]
        if len(shown) < len(file.changes):
            shown.append(gap("further changes, which the case report lists"))
        yield _paragraph(["The above is as it stood at the decision. The records have changed since.", *shown])


def _documents(file: CaseFile, detail: Detail) -> Iterator[str]:
    """Only what a person has read as adverse is told as such. Words alone are no ground for a report."""
    adverse = [mention for mention in (file.work.documents.links if file.work.documents else []) if mention.is_adverse]
    for mention in adverse[: detail.groups]:
        if mention.verdict != "adverse":
            yield gap(f"what the document {mention.source} says of the subject, if it matters; nobody has judged it")
        elif mention.accusation:
            words = quoted(mention.accusation.text[: detail.note_characters])
            yield f"The institution holds the document {mention.source}, which says: {words}"
        else:
            yield f"The institution holds the document {mention.source}, which it reads as adverse to the subject."


def _step(step: Step, number: int) -> str:
    if step.status == "open":
        return f"the case was {'reopened' if number else 'opened'}, for this reason"
    if step.status == "pending review":
        return "the case was sent for review, with this reason"
    if step.outcome == "SAR recommended":
        return "the investigation ended with the decision to recommend this report, for this reason"
    if step.outcome == "escalate":
        return "the case was escalated, for this reason"
    return f"the case was closed as {step.outcome}, for this reason"


def _conclusion(file: CaseFile) -> Iterator[str]:
    reasons = list(dict.fromkeys(patterns.why(matter) for matter in file.reported))
    if reasons:
        yield _paragraph(["The activity is reported as suspicious on these grounds.", *reasons])
    else:
        yield gap("why the institution finds this suspicious")
    institution = file.institution
    contact = ", ".join(filter(None, [institution.contact_office, institution.contact_phone]))
    kinds = {matter.kind for matter in file.reported}
    sentences = []
    if "large_cash" in kinds:
        sentences.append(gap("whether currency transaction reports were filed for those days"))
    if kinds & {"listed_subject", "listed_counterparty"}:
        sentences.append(gap("whether funds were blocked or rejected, and whether that was reported"))
    sentences += [
        gap("action taken on the accounts, and any earlier report or contact with law enforcement"),
        f"Supporting records are available from {contact or gap('whom to contact')}, under case {file.case.id}.",
    ]
    yield _paragraph(sentences)
