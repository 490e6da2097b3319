"""Screening in words: matches with lists, the bank's own flags, and what was screened."""

from collections.abc import Iterable, Iterator

from kyc.domain.screening.hits import Hit
from kyc.reports.case_file import CaseFile
from kyc.reports.directory import SUBJECT, End
from kyc.reports.matters import Matter, hits_on, is_a_sanction
from kyc.reports.phrases import FLAGS, gap, span, stopped
from kyc.reports.wording.movements import both_ways
from kyc.reports.wording.subject import all_activity
from kyc.text import capitalised, count, listing, quoted
from kyc.tools.owners import percent
from kyc.tools.screening.hits import ONLY_THE_DEMO

HITS_NAMED = 3
_EFFECTS = {"asset freeze": "", "other restriction": "a restriction, not an asset freeze", "PEP": "a PEP record"}


def match(whose: str, hit: Hit) -> str:
    about = [f"entry {hit.id}", listing(hit.programmes, 3), _EFFECTS[hit.effect]]
    if hit.listed_on:
        about.append(f"listed on {hit.listed_on}")
    text = f"{whose} matches {hit.name} on {hit.list_name} ({'; '.join(filter(None, about))})."
    if hit.speaks_for:
        text += f" In addition, {listing(hit.speaks_for)}."
    if hit.status == "confirmed":
        return f"{text} The match is {stopped(hit.review or 'confirmed')}"
    if hit.speaks_against:
        text += f" The records differ: {listing(hit.speaks_against)}."
    return f"{text} The match has not been confirmed."


def matches(whose: str, hits: list[Hit]) -> Iterator[str]:
    ordered = sorted(hits, key=lambda hit: hit.status != "confirmed")
    yield from (match(whose, hit) for hit in ordered[:HITS_NAMED])
    if len(hits) > HITS_NAMED:
        yield f"It also resembles {count(len(hits) - HITS_NAMED, 'further entry', 'further entries')}."


def what_happened(matter: Matter, file: CaseFile) -> str:
    if matter.kind == "listed_subject":
        return " ".join([*_on_the_subject(matter, file), all_activity(file)])
    opening = f"{capitalised(span(matter.payments))}, {file.name}"
    moved = both_ways(matter.payments, file.directory)
    if party := matter.listed_party:
        sentences = [f"{opening} dealt with {party}, and {moved}.", *matches(f"The name of {party.short}", matter.hits)]
        return " ".join([*sentences, *_flags_of(party)])
    named = matter.named_on_payments
    assert named
    if named.where == "reference":
        first = f"{opening} {moved} with the reference {quoted(named.shown)}."
        return " ".join([first, *matches("A name in it", matter.hits)])
    account = f" (account {named.counterparty_account})" if named.counterparty_account else ""
    first = f"{opening} dealt with {quoted(named.shown)}{account}, and {moved}."
    return " ".join([first, *matches("That name", matter.hits)])


def _flags_of(end: End) -> Iterator[str]:
    for holder in end.holders:
        if holder.flags:
            yield f"{holder.known_name or holder.id} is {listing(FLAGS[flag] for flag in holder.flags)}."


def _on_the_subject(matter: Matter, file: CaseFile) -> Iterator[str]:
    if file.profile and file.profile.sanctioned:
        yield f"{file.name} is {FLAGS['sanctioned']}."
    yield from matches(f"The name of {file.name}", matter.hits)
    ownership = file.work.ownership
    if ownership and (ownership.blocked or ownership.possibly_blocked):
        owners = [
            f"{one.known_name or one.id} ({percent(one.share, one.share_max)})"
            for one in ownership.owners
            if one.blocked
        ]
        if owners:
            state = "is" if ownership.blocked else "may be"
            yield f"{file.name} {state} blocked under the 50 percent rule."
            yield f"Its sanctioned or blocked owners, with their effective shares, are {listing(owners)}."


def why(matter: Matter) -> str:
    text = "Dealings with a sanctioned party may be prohibited, and its funds may have to be blocked and reported."
    return text if matter.is_certain else f"{text} This holds only if the match is confirmed."


def who_they_are(ends: Iterable[End], file: CaseFile) -> Iterator[str]:
    """Of those who are flagged, or confirmed as listed. A mere likeness of names is not held against a third party."""
    for end in ends:
        if end.party == SUBJECT:
            continue
        yield from _flags_of(end)
        confirmed = [hit for hit in hits_on(end, file.facts) if hit.status == "confirmed"]
        yield from matches(f"The name of {end.short}", confirmed)


def whose_name(matter: Matter, file: CaseFile) -> str:
    if matter.listed_party:
        return matter.listed_party.short
    return matter.named_on_payments.shown if matter.named_on_payments else file.name


def open_match(matter: Matter, file: CaseFile) -> str:
    """ "Ana with ANNA (entry 7 on the UN list)"."""
    entries = listing((f"{hit.name} (entry {hit.id} on {hit.list_name})" for hit in matter.hits), HITS_NAMED)
    return f"{whose_name(matter, file)} with {entries}" if entries else whose_name(matter, file)


def screening(file: CaseFile) -> Iterator[str]:
    """What was screened, and any match that is no matter of its own."""
    work = file.work
    if not work.screening:
        yield f"The subject was not screened against sanctions lists: {gap('screening')}."
        return
    if ONLY_THE_DEMO in work.screening.warnings:
        yield f"The subject was screened only against an invented demonstration list: {gap('screening on real lists')}."
    elif not any(map(is_a_sanction, work.screening.hits)):
        yield f"Screening of the subject's name found no open sanctions match. {work.screening.coverage}"
    for matter in file.matters:
        if not matter.is_certain and matter not in file.reported:
            yield gap(f"whether the possible sanctions match of {open_match(matter, file)} is confirmed or cleared")
    yield from matches(f"The name of {file.name}", [hit for hit in work.screening.hits if not is_a_sanction(hit)])
    for found in work.counterparty_screening.hits if work.counterparty_screening else []:
        if found.hit.effect == "PEP":
            yield match(f"The counterparty {quoted(found.shown)}", found.hit)
