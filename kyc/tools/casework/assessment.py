"""From evidence to what speaks for concern, what against, and what is unknown. It weighs nothing: a person decides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from kyc.schemas import Subject
from kyc.text import listing
from kyc.tools.detect import Report
from kyc.tools.work_up import WorkUp

Item = dict[str, Any]  # a piece of evidence, as stored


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
            "Leads followed": self.followed or ["None."],
            "What is unknown": self.unknown,
        }

    def text(self) -> str:
        return "\n\n".join(
            "\n".join([f"{name}:", *(f"- {line}" for line in lines)]) for name, lines in self.sections().items()
        )


def latest_work_up(subject: Subject, items: Sequence[Item]) -> tuple[Item, WorkUp] | None:
    for item in reversed(items):
        if item["name"] == "work_up" and item["result"].get("entity", {}).get("id") == subject.id:
            return item, WorkUp.model_validate(item["result"])
    return None


def is_principal(finding: Report, subject: Subject) -> bool:
    return subject.id in (finding.principal_customers if subject.label == "Customer" else finding.principal_accounts)


def assess(subject: Subject, items: Sequence[Item]) -> Assessment:
    found = Assessment()
    if worked_up := latest_work_up(subject, items):
        for side, line in _from_work_up(subject, worked_up[1]):
            getattr(found, side).append(f"{line} [{worked_up[0]['number']}]")
    else:
        found.unknown.append("No work-up was run, so profile, activity, patterns and screening are unchecked.")
    for item in {(item["name"], item["headline"]): item for item in items}.values():
        cite = f"[{item['number']}]"
        if item["status"] != "ok":
            found.unknown.append(f"{item['name']} gave no result, so that is unchecked. {cite}")
        elif item["name"] in ("create_memory", "correct_memory"):
            continue  # notes are shown as they stand now
        elif item["name"] != "work_up" or item["result"].get("entity", {}).get("id") != subject.id:
            found.followed.append(f"{' '.join(item['headline'].split())} {cite}")
            found.unknown += [f"A search was partial. {item['result']['coverage']} {cite}"] * bool(
                item["result"].get("truncated")
            )
    return found


def _from_work_up(subject: Subject, work: WorkUp) -> Iterator[tuple[str, str]]:
    if work.profile:
        flags = work.profile.customer.flags
        yield (
            ("concerns", f"The customer is flagged: {listing(flags)}.")
            if flags
            else ("against", "The record carries no flag.")
        )
        yield from (("followed", f"Earlier: {case}.") for case in work.profile.cases if " is closed" in case)
    if work.patterns:
        for finding in work.patterns.findings[:10]:
            part = "" if is_principal(finding, subject) else " The subject is only a counterparty in it."
            yield "concerns", f"{finding.sentence()}{part}"
        explanations = dict.fromkeys((finding.kind, finding.innocent_explanation) for finding in work.patterns.findings)
        yield from (
            ("unknown", f"Not ruled out for {kind.replace('_', ' ')}: {text[0].lower()}{text[1:]}")
            for kind, text in explanations
        )
        if not work.patterns.findings and not work.patterns.truncated:
            yield "against", "None of the patterns searched for was found."
    if work.screening:
        for hit in work.screening.hits[:10]:
            doubtful = hit.speaks_against and not hit.speaks_for and hit.status != "confirmed"
            signs = listing([*hit.speaks_for, *hit.speaks_against]) or "only the name was compared"
            yield "unknown" if doubtful else "concerns", f"Screening hit, {hit.status}: {hit.sentence()}; {signs}."
        if not work.screening.hits:
            yield "against", f"No open screening hit. {work.screening.coverage}"
    for holder in work.shared_identifiers.customers if work.shared_identifiers else ():
        for identifier in holder.shared:
            flagged = any(party.flags for party in identifier.shared_with)
            yield "concerns" if flagged else "followed", f"The {identifier.caption} is {identifier.sharing}."
    if owned := work.ownership:
        yield "concerns" if owned.blocked or owned.possibly_blocked else "followed", owned.headline()
    yield from (("unknown", f"Not checked: {line}") for line in work.not_checked)
    yield from (("unknown", warning) for warning in work.warnings if warning not in work.not_checked)
