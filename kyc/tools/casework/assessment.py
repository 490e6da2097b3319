"""From evidence to what speaks for concern, what against, and what is unknown. It weighs nothing: a person decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from kyc.domain.query.parts import Condition, Measure, Query, equals, every_condition
from kyc.schemas import Subject
from kyc.text import count, listing, quoted
from kyc.tools.customer import CustomerFile
from kyc.tools.detect import Patterns
from kyc.tools.documents.dossier import Dossier
from kyc.tools.query import QueryArguments
from kyc.tools.screen import Screening
from kyc.tools.screening.hits import ONLY_THE_DEMO
from kyc.tools.shared_identifiers import SharedIdentifiers
from kyc.tools.work_up import WorkUp

Item = dict[str, Any]  # a piece of evidence, as stored
Point = tuple[Literal["concerns", "against", "followed", "unknown"], str]
NOTES = ("create_memory", "correct_memory", "propose_fact")  # a report shows notes as they stand now, not as evidence
MOST_LISTED = 10
FLAGS = ("sanctioned", "on_watchlist", "is_pep")


@dataclass
class Assessment:
    concerns: list[str] = field(default_factory=list)
    against: list[str] = field(default_factory=list)
    followed: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    def sections(self) -> dict[str, list[str]]:
        return {
            "What speaks for concern": self.concerns or ["Nothing was found."],
            "What speaks against": self.against or ["Nothing was found."],
            "What is unknown": self.unknown,
        }

    def conclusion(self, subject: Subject) -> str:
        unknown = f"{count(len(self.unknown), 'point')} {'is' if len(self.unknown) == 1 else 'are'} unknown"
        if not self.concerns:
            return f"Nothing that was checked gives concern about {subject.title}. That is no all-clear: {unknown}."
        concerns = count(len(self.concerns), "point")
        return f"{subject.title} gives concern on {concerns}, and {unknown}."

    def text(self, subject: Subject) -> str:
        sections = self.sections() | {"Leads followed": self.followed or ["None."]}
        parts = ["\n".join([f"{name}:", *(f"- {line}" for line in lines)]) for name, lines in sections.items()]
        return "\n\n".join([self.conclusion(subject), *parts])


def _works_up(item: Item, subject: Subject) -> bool:
    entity = item["result"].get("entity", {})
    return item["name"] == "work_up" and (entity.get("label"), entity.get("id")) == subject.key


def latest_work_up(subject: Subject, items: Sequence[Item]) -> tuple[Item, WorkUp] | None:
    for item in reversed(items):
        if _works_up(item, subject):
            return item, WorkUp.model_validate(item["result"])
    return None


def assess(subject: Subject, items: Sequence[Item]) -> Assessment:
    found = Assessment()
    if worked_up := latest_work_up(subject, items):
        item, work = worked_up
        for side, line in _from_work_up(subject, work):
            getattr(found, side).append(f"{line} [{item['number']}]")
    else:
        found.unknown.append("No work-up was run, so profile, activity, patterns and screening are unchecked.")
    distinct = {(item["name"], item["headline"]): item for item in items}
    for item in distinct.values():
        cite = f"[{item['number']}]"
        if item["status"] != "ok":
            found.unknown.append(f"{item['name']} gave no result, so that is unchecked. {cite}")
            continue
        if item["name"] == "weigh_alert" and item["result"]["entity"]["id"] == subject.id:
            found.against += [f"{one['text']} {cite}" for one in item["result"]["reasons"] if one["side"] == "innocent"]
        if item["name"] in (*NOTES, "weigh_alert") or _works_up(item, subject):
            continue
        points = found.concerns if _lead_gives_concern(item) else found.followed
        points.append(f"{_in_brief(item)} {cite}")
        if item["result"].get("truncated") and item["name"] != "search_documents":  # it has pages
            found.unknown.append(f"A search was partial. {item['result']['coverage']} {cite}")
    return found


def _in_brief(item: Item) -> str:
    """A search of the documents is headed by a whole passage."""
    if item["name"] == "search_documents" and item["result"]["passages"]:
        names = dict.fromkeys(quoted(passage["document"]) for passage in item["result"]["passages"])
        return f"Read in the documents: {listing(names, 5)}."
    return " ".join(item["headline"].split())


def flagged_counterparties(subject: Subject, flags: Sequence[str]) -> dict[str, Any]:
    """The arguments of the query for them."""
    flagged = Condition(any=[equals(flag, True) for flag in flags])
    where = [Condition(related="counterparty", where=[flagged])]
    measures = [Measure(function="sum", field="amount")]
    query = Query(
        subject="transactions", of=str(subject.key), where=where, group_by=["counterparty"], measures=measures
    )
    return query.written()


def _lead_gives_concern(item: Item) -> bool:
    if item["name"] != "query_records" or not item["result"].get("total"):
        return False
    sides = [one for one in QueryArguments.model_validate(item["arguments"]).where if one.related == "counterparty"]
    flags = [one for side in sides if not side.negated for one in every_condition(side.where) if one.field in FLAGS]
    return bool(flags) and all(flag.value is True and not flag.negated for flag in flags)


def _from_work_up(subject: Subject, work: WorkUp) -> Iterator[Point]:
    if work.profile:
        yield from _from_profile(work.profile)
    if work.patterns:
        yield from _from_patterns(subject, work.patterns)
    if work.screening:
        yield from _from_screening(work.screening)
    for found in work.counterparty_screening.hits[:MOST_LISTED] if work.counterparty_screening else ():
        yield "concerns", f"{found.sentence()}."
    if work.shared_identifiers:
        yield from _from_sharing(work.shared_identifiers)
    if work.ownership:
        is_blocked = work.ownership.blocked or work.ownership.possibly_blocked
        yield "concerns" if is_blocked else "followed", work.ownership.headline()
    if work.documents:
        yield from _from_documents(work.documents)
    for line in work.not_checked:
        yield "unknown", line if line.startswith("Not ") else f"Not checked: {line}"
    for warning in work.warnings:
        if warning not in work.not_checked:
            yield "unknown", warning


def _from_profile(profile: CustomerFile) -> Iterator[Point]:
    if profile.customer.flags:
        yield "concerns", f"The customer is flagged: {listing(profile.customer.flags)}."
    else:
        yield "unknown", "The bank has set no flag on the record, which shows only that none was set."
    for case in profile.cases:
        if " is closed" in case:
            yield "followed", f"Earlier: {case}."


def _from_patterns(subject: Subject, patterns: Patterns) -> Iterator[Point]:
    for finding in patterns.findings[:MOST_LISTED]:
        part = "" if finding.is_conduct_of(subject) else " The subject is only a counterparty in it."
        yield "concerns", f"{finding.sentence()}{part}"
    for kind, text in dict.fromkeys((finding.kind, finding.innocent_explanation) for finding in patterns.findings):
        yield "unknown", f"Not ruled out for {kind.replace('_', ' ')}: {text[0].lower()}{text[1:]}"
    if not (patterns.findings or patterns.truncated or patterns.not_checked):
        yield "against", "None of the patterns searched for was found."


def _from_screening(screening: Screening) -> Iterator[Point]:
    for hit in screening.hits[:MOST_LISTED]:
        doubtful = hit.speaks_against and not hit.speaks_for and hit.status != "confirmed"
        signs = listing([*hit.speaks_for, *hit.speaks_against]) or "only the name was compared"
        yield "unknown" if doubtful else "concerns", f"Screening hit, {hit.status}: {hit.sentence()}; {signs}."
    if not screening.hits and ONLY_THE_DEMO not in screening.warnings:  # else its warning stands among the unknown
        yield "against", f"No open screening hit. {screening.coverage}"


def _from_documents(dossier: Dossier) -> Iterator[Point]:
    for mention in dossier.mentions[:MOST_LISTED]:
        if not mention.is_link:
            yield "unknown", " ".join([mention.identity(), *mention.wording()])
        elif mention.bearing != "none":
            yield "concerns" if mention.is_adverse else "unknown", " ".join(mention.wording())
        for conflict in mention.conflicts():
            yield "concerns", conflict
    for line in dossier.searched():
        yield "followed", line


def _from_sharing(sharing: SharedIdentifiers) -> Iterator[Point]:
    for holder in sharing.customers:
        for identifier in holder.shared:
            flagged = any(party.flags for party in identifier.shared_with)
            yield "concerns" if flagged else "followed", f"The {identifier.caption} is {identifier.sharing}."
