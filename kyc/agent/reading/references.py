"""What "them", "her" and "the one with the shared address" point at, from the results so far."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kyc.agent.conversation import Turn
from kyc.agent.reading.mentions import NOUNS
from kyc.schemas import ASKED_ABOUT, Subject
from kyc.text import stems

ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_THING = (
    r"(?:one|customer|client|person|guy|individual|company"
    r"|subject|alert|hit|match|node|account|transaction|payment|transfer)"
)
_PLACE = rf"{'|'.join(ORDINALS)}|\d+(?:st|nd|rd|th)|last|top"
_POINTERS = {
    "ring": rf"\b(?:the (?P<member>{_PLACE}) {_THING} |each {_THING} |everyone )?(?:in |of |from )?"
    rf"(?:ring (?:#|no\.? |number )?(?P<place>\d+)|the (?P<nth>{_PLACE}) ring)\b",
    "place": rf"\b(?:the|that) (?P<place>{_PLACE})(?: (?P<noun>{_THING})\b|(?=[?.!]|$))"
    r"|(?:\bnumber |\bno\. ?|#)(?P<number>\d\d?|one)\b",
    "described": rf"\b(?:the|that|those) (?P<noun>{_THING})s? (?:with|who|whose|that|which|sharing|having)\b[^,.;?]*"
    r"|\bwhoever (?:shares|has)\b[^,.;?]*|\bthe (?:[\w-]+ed|pep|other) (?:one|customer|person)s?\b",
    "several": rf"\b(?:these|those|both)\b(?: \d+)?(?: (?P<noun>{_THING})s| people)?|\bthem\b|\beach (?:one|customer)\b"
    r"|\bfor each\b",
    "latest": rf"\b(?:this|that|same) (?P<noun>{_THING})\b|\b(?:he|she|him|her|his|they|their)\b"
    r"|^(?:is|was|does|did|has) (?:any of )?(?:it|this|that)\b(?! (?:possible|ok|true|all))",
    "weak": rf"\bthe (?P<noun>{_THING})\b|\b(?:it|its|this|that)\b",
}
# "Show PEPs and their rings" points at nothing earlier.
_OWN_ANTECEDENT = re.compile(
    r"(?<!these )(?<!those )(?<!has )(?<!did )"
    r"\b(?:customers|clients|people|peps|anyone|companies|rings|loops|cycles|flows|groups|networks|funds|money)\b"
)
_ANY_SHARING = {"same": "share", "common": "share", "sharer": "share", "flag": "watchlist"}


@dataclass(frozen=True)
class Reference:
    subjects: list[Subject]
    span: tuple[int, int]
    plural: bool  # a tool that takes one is called for each
    group: bool  # a tool that takes several gets them all
    weak: bool  # "it" and "this" may point at no entity at all


def _groups(turns: Sequence[Turn], labels: Sequence[str], focus_only: bool) -> Iterator[list[Subject]]:
    """Each earlier turn's subjects of the wanted kind, latest turn first."""
    for turn in reversed(turns):
        if turn.evidence and all(item.status == "refused" for item in turn.evidence):
            return  # "she" is whoever was just not found, and never the customer before
        for label in labels:
            merged: dict[str, Subject] = {}
            for subject in (s for item in turn.evidence for s in item.subjects):
                if subject.label == label and (subject.in_focus or not focus_only):
                    first = merged.setdefault(subject.id, subject.model_copy(update={"traits": []}))
                    first.traits = [*first.traits, *subject.traits]
            if merged:
                yield list(merged.values())
                break


def latest(turns: Sequence[Turn], labels: Sequence[str]) -> list[Subject]:
    return next(_groups(turns, labels, focus_only=True), [])


def others_of_the_last_result(turns: Sequence[Turn]) -> list[Subject]:
    """After a search about one customer, "them" means whoever it turned up."""
    shown = next((turn.evidence for turn in reversed(turns) if turn.evidence), [])
    if not any(item.name in ("find_shared_identifiers", "find_customer_rings", "find_owners") for item in shown):
        return []
    customers = {s.id: s for item in shown for s in reversed(item.subjects) if s.label == "Customer"}
    asked = {value for item in shown for value in _values(item.arguments)}
    others = [subject for id, subject in customers.items() if id not in asked][::-1]
    return others if len(asked & customers.keys()) == 1 else []


def _values(arguments: dict[str, Any]) -> Iterator[str]:
    for value in arguments.values():
        yield from map(str, value if isinstance(value, list) else [value])


def find_reference(wording: str, turns: Sequence[Turn], labels: Sequence[str], needed: bool) -> Reference | None:
    """None if the wording points at nothing; a reference without subjects if it points at nothing that we have."""
    for kind, pattern in _POINTERS.items():
        for match in re.finditer(pattern, wording):
            noun = NOUNS.get(match.groupdict().get("noun") or "")
            if noun and noun not in labels:
                continue
            vague = kind == "weak" or (kind != "ring" and _OWN_ANTECEDENT.search(wording[: match.start()]))
            if vague and not needed:
                continue
            plural = kind == "several" or bool(re.search(r"\b(?:they|their|ones|those|each|every\w*)\b", match.group()))
            personal = re.fullmatch(r"he|she|him|her|his", match.group()) and "Customer" in labels
            meant = [noun] if noun else ["Customer"] if personal else labels
            if match.group().endswith(" it"):  # a thing, if the last result was about one
                meant = sorted(labels, key=lambda label: label == "Customer")
            subjects = _resolve(kind, match, turns, meant)
            if personal:  # after a trace from her account, "she" is still she, whoever it turned up
                subjects = [subject for subject in subjects if ASKED_ABOUT in subject.traits] or subjects
            return Reference(subjects, match.span(), plural, plural or kind == "ring", kind == "weak")
    return None


def _resolve(kind: str, match: re.Match[str], turns: Sequence[Turn], labels: Sequence[str]) -> list[Subject]:
    several = next((group for group in _groups(turns, labels, focus_only=True) if len(group) > 1), [])
    if kind == "ring":
        members = _in_ring(match["place"] or match["nth"], turns, labels, focus_only=False)
        return members[_position(match["member"]) :][:1] if match["member"] else members
    if kind == "place":
        shown = next((turn.evidence for turn in reversed(turns) if turn.evidence), [])
        if shown and not any(item.subjects for item in shown):
            return []  # the last search found nothing to count among
        place = match["place"] or match["number"].replace("one", "1")
        if several and any(trait.startswith("ring ") for trait in several[0].traits) and place != "last":
            return _in_ring(place, turns, labels, focus_only=True)
        return (several or latest(turns, labels))[_position(place) :][:1]
    if kind == "described":
        return _described(match.group(), turns, labels)
    return (several if kind == "several" else []) or latest(turns, labels)


def _in_ring(place: str, turns: Sequence[Turn], labels: Sequence[str], focus_only: bool) -> list[Subject]:
    trait = f"ring {_position(place) + 1}"
    return next(
        filter(None, ([s for s in group if trait in s.traits] for group in _groups(turns, labels, focus_only))), []
    )


def _position(place: str) -> int:
    if place in ORDINALS:
        return ORDINALS.index(place)
    return {"last": -1, "top": 0}[place] if place.isalpha() else int(re.sub(r"\D", "", place)) - 1


def _described(description: str, turns: Sequence[Turn], labels: Sequence[str]) -> list[Subject]:
    """Those with every trait that the description names."""
    said = {_ANY_SHARING.get(word, word) for word in stems(description)}
    if said & {"not", "no", "doesnt", "isnt", "without"}:
        return []
    asked = said & {*stems("shared address device ip card phone email document employer watchlisted pep sanctioned")}
    asked = asked or said & {"other", "counterparti", "save", "check"}
    for focus_only in (True, False):
        for group in _groups(turns, labels, focus_only) if asked else ():
            if fitting := [subject for subject in group if asked <= set(stems(" ".join(subject.traits)))]:
                return fitting
    return []
