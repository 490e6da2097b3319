"""That a document names someone, how sure that is, and what a person has said of it."""

from collections.abc import Iterable
from typing import Literal, get_args

from pydantic import BaseModel

from kyc.domain.documents.tone import Quotation, Trouble
from kyc.schemas import Subject
from kyc.text import listing, quoted

# The last two say that it is them, too.
Verdict = Literal["confirmed", "rejected", "adverse", "harmless"]
# How a document bears on someone, the gravest first. "Namesake" is a candidate whom a detail tells apart.
Bearing = Literal["adverse", "unread", "namesake", "none"]
BEARINGS: tuple[Bearing, ...] = get_args(Bearing)


class Mention(BaseModel):
    document_id: str
    entity: Subject
    written: str  # the name as the document has it; empty if it was only filed under them
    passages: list[int]
    is_supported: bool  # by more than the name
    speaks_for: list[str] = []
    speaks_against: list[str] = []
    contradictions: list[str] = []  # of the bank's record
    accusation: Quotation | None = None
    denial: Quotation | None = None
    trouble: Trouble | None = None
    # The rest is filled in when it is read.
    document: str = ""
    date: str | None = None
    length: int = 0  # of the document, in passages
    is_from_the_web: bool = False
    verdict: Verdict | None = None
    verdict_by: str | None = None

    @property
    def is_link(self) -> bool:
        """If not, it is a candidate."""
        return self.verdict != "rejected" if self.verdict else self.is_supported

    @property
    def bearing(self) -> Bearing:
        """Only a person can make a troubling text harmless. Words of acquittal leave it unread."""
        if self.verdict in ("adverse", "harmless"):
            return "adverse" if self.verdict == "adverse" else "none"
        if not self.is_link and self.contradictions and not self.speaks_for:
            return "namesake"
        if self.accusation and not self.denial:
            return "adverse"
        return "unread" if self.trouble or self.is_from_the_web else "none"

    @property
    def is_adverse(self) -> bool:
        return self.bearing == "adverse"

    @property
    def source(self) -> str:
        return f"{quoted(self.document)} of {self.date}" if self.date else quoted(self.document)

    @property
    def grounds(self) -> str:
        if self.verdict:
            return f"{self.verdict_by} confirmed that it is them"
        text = listing(self.speaks_for, 3) or "only the name agrees"
        return f"{text}, but {listing(self.speaks_against)}" if self.speaks_against else text

    def identity(self) -> str:
        who = self.entity.title
        if self.is_link:
            return f"The document {self.source} is linked to {who}: {self.grounds}."
        return f"The document {self.source} names {quoted(self.written)}, who may or may not be {who}: {self.grounds}."

    def wording(self) -> list[str]:
        """What it says for or against them, in its own words."""
        who = self.entity.title if self.is_link else f"someone who may or may not be {self.entity.title}"
        sentences = []
        if self.verdict in ("adverse", "harmless"):
            sentences.append(f"{self.verdict_by} read {self.source} as {self.verdict} for {who}.")
        if self.bearing in ("none", "namesake"):
            return sentences
        if self.accusation:
            sentences.append(f"Near the name of {who}, {self.source} has adverse words: {quoted(self.accusation.text)}")
        if self.denial and self.verdict != "adverse":
            sentences.append(f"{self.source} has words that may clear {who}: {quoted(self.denial.text)}")
        if self.bearing == "unread" and self.denial:
            sentences.append(f"A person has yet to read {self.source}.")
        elif self.bearing == "unread":
            kind = "may tell of wrongdoing" if self.trouble else "was found on the web"
            sentences.append(f"{self.source} names {who}, and {kind}. A person has yet to read it.")
        return sentences

    def conflicts(self) -> list[str]:
        if not self.is_link:
            return []
        return [f"{self.source} contradicts the record of {self.entity.title}: {one}." for one in self.contradictions]


def one_for_each_document(mentions: Iterable[Mention]) -> list[Mention]:
    """Of a customer and their accounts: a verdict on the customer, or else the gravest. The gravest come first."""
    by_document: dict[str, Mention] = {}
    for mention in sorted(mentions, key=lambda one: (not one.verdict, *_gravity(one), one.entity.label == "Account")):
        by_document.setdefault(mention.document_id, mention)
    return sorted((one for one in by_document.values() if one.verdict != "rejected"), key=_gravity)


def _gravity(mention: Mention) -> tuple[int, bool]:
    return BEARINGS.index(mention.bearing), not mention.is_link
