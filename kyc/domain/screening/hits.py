"""A name's hits on the lists, each with its reasons."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from kyc.domain.parties import Party
from kyc.domain.screening.entries import Effect, EntryKind
from kyc.domain.screening.records import Facts, PartyRecord, is_name
from kyc.domain.screening.signs import signs
from kyc.schemas import Key, Tree
from kyc.text import quoted

if TYPE_CHECKING:  # the matching libraries load only when something is screened
    from kyc.domain.screening.comparison import Comparison
    from kyc.domain.screening.index import Index
    from kyc.domain.screening.name_index import Listed

Verdict = Literal["confirmed", "cleared"]
_NO_FREEZE = {
    "asset freeze": "",
    "other restriction": " (a restriction, but no asset freeze)",
    "PEP": " (a PEP record, no sanction)",
}


class Hit(BaseModel):
    id: str
    name: str
    score: float  # of the names alone, so that more input never hides a match
    matched_name: str
    weak_alias: bool
    kind: EntryKind | None
    list_name: str
    list_date: str
    list_date_is_published: bool  # else it is only the file's
    programmes: list[str]
    listed_on: str | None
    explanation: list[str]
    speaks_for: list[str]
    speaks_against: list[str]
    fingerprint: str  # of the entry; for a customer's hit, of both records
    status: Literal["open", Verdict] = "open"
    review: str | None = None
    effect: Effect = "asset freeze"
    measures: list[str] = []
    screened_as: str | None = None  # the party's alias, if the hit is on that

    @property
    def blocks(self) -> bool:
        """Whether it counts as sanctioned under the 50% rule."""
        return self.status == "confirmed" and self.effect == "asset freeze"

    def sentence(self) -> str:
        alias = f", under the alias {quoted(self.screened_as)}" if self.screened_as else ""
        return f"{self.name} ({self.id}) on {self.list_name}{_NO_FREEZE[self.effect]}, score {self.score:.2f}{alias}"

    def tree(self) -> Tree:
        dated = self.list_date if self.list_date_is_published else f"file of {self.list_date}"
        matched = f"{self.matched_name} (a weak alias)" if self.weak_alias else self.matched_name
        lines = {
            "Matched": f"{matched}: {'; '.join(self.explanation)}",
            "List": ", ".join(filter(None, [f"{self.list_name} ({dated})", *self.programmes[:5]])),
            "Alias": self.screened_as,
            "Effect": "; ".join(self.measures) or _NO_FREEZE[self.effect].strip(" ()"),
            "Listed on": self.listed_on,
            "For": "; ".join(self.speaks_for),
            "Against": "; ".join(self.speaks_against),
            "Review": self.review,
        }
        branches = [f"{heading}: {text}" for heading, text in lines.items() if text]
        return Tree(f"{self.name} ({self.id}), score {self.score:.2f}", branches)


class CustomerHit(BaseModel):
    customer: Party
    label: str  # Customer, Company or Owner
    hit: Hit

    @property
    def key(self) -> Key:
        return Key(self.label, self.customer.id)

    @property
    def review_key(self) -> tuple[str, str]:
        """The party and the entry under which a verdict on it is stored."""
        return self.customer.id, self.hit.id


def hits_of_name(index: "Index", name: str, facts: Facts) -> list[Hit]:
    """The best score first, and among equals the best supported. A listed number is a hit whatever the name."""
    found = index.search(name, facts.kind)
    for number in facts.identifiers:
        found += [
            match for match in index.with_number(number) if not any(match[0].entry is one.entry for one, _ in found)
        ]
    hits = [hit_of(listed, comparison, facts) for listed, comparison in found]
    return sorted(hits, key=lambda hit: (-hit.score, len(hit.speaks_against) - len(hit.speaks_for)))


def hit_of(listed: "Listed", comparison: "Comparison", facts: Facts) -> Hit:
    entry = listed.entry
    found = list(signs(entry, facts, listed.weak))
    return Hit(
        id=entry.id,
        name=entry.name,
        score=comparison.score,
        matched_name=listed.name.text,
        weak_alias=listed.weak,
        kind=entry.kind,
        list_name=listed.source.name,
        list_date=listed.source.date,
        list_date_is_published=listed.source.date_is_published,
        programmes=entry.programmes,
        listed_on=entry.listed_on,
        explanation=comparison.reasons,
        speaks_for=[sign.text for sign in found if sign.is_for],
        speaks_against=[sign.text for sign in found if not sign.is_for],
        fingerprint=entry.fingerprint,
        effect=entry.effect,
        measures=entry.measures,
    )


def hits_of_party(index: "Index", record: PartyRecord) -> list[CustomerHit]:
    hits = hits_of_name(index, record.party.name or "", record.facts)
    for hit in hits:
        hit.fingerprint = record.fingerprint(hit.fingerprint)
    for alias in filter(is_name, record.aliases):
        known = {(hit.list_name, hit.id) for hit in hits}
        # A person may trade under a firm's name, and a lone word is far likelier a nickname than a family name.
        for listed, comparison in index.search(alias, None, lone_words=False):
            if (listed.source.name, listed.entry.id) not in known:
                hit = hit_of(listed, comparison, record.facts._replace(kind=None))
                hit.screened_as = alias
                hit.fingerprint = record.fingerprint(f"{hit.fingerprint} {alias}")
                hits.append(hit)
    return [CustomerHit(customer=record.party, label=record.label, hit=hit) for hit in hits]
