"""That a document names someone, how sure that is, and what a person has said of it."""

from typing import Literal

from pydantic import BaseModel

from kyc.domain.documents.tone import Quotation
from kyc.schemas import Subject
from kyc.text import listing, quoted

# The last two say that it is them, too.
Verdict = Literal["confirmed", "rejected", "adverse", "harmless"]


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
    is_troubling: bool = False
    # The rest is filled in when it is read.
    document: str = ""
    date: str | None = None
    is_from_the_web: bool = False
    verdict: Verdict | None = None
    verdict_by: str | None = None

    @property
    def is_link(self) -> bool:
        """If not, it is a candidate."""
        return self.verdict != "rejected" if self.verdict else self.is_supported

    @property
    def is_unlike(self) -> bool:
        """A candidate whose age, birth or country of registration is another's."""
        return not self.is_link and bool(self.contradictions)

    @property
    def is_adverse(self) -> bool:
        if self.verdict in ("adverse", "harmless"):
            return self.verdict == "adverse"
        return bool(self.accusation and not self.denial)

    @property
    def awaits_reading(self) -> bool:
        """It may speak against them though no such words stand by their name, and nobody has judged it."""
        if self.verdict in ("adverse", "harmless") or self.is_adverse or self.is_unlike:
            return False
        return self.is_troubling or self.is_from_the_web

    @property
    def is_open(self) -> bool:
        """Whether a person has yet to say that it is harmless, or another's."""
        return self.awaits_reading or (self.is_adverse and not self.is_unlike and self.verdict != "adverse")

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
        if self.accusation and self.verdict != "harmless":
            sentences.append(f"Near the name of {who}, {self.source} has adverse words: {quoted(self.accusation.text)}")
        if self.denial:
            sentences.append(f"In favour of {who}, {self.source} says: {quoted(self.denial.text)}")
        elif self.awaits_reading and self.is_troubling:
            sentences.append(f"{self.source} names {who}, and may tell of wrongdoing. Nobody has judged by whom.")
        return sentences

    def conflicts(self) -> list[str]:
        if not self.is_link:
            return []
        return [f"{self.source} contradicts the record of {self.entity.title}: {one}." for one in self.contradictions]
