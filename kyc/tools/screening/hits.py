"""Screening a name, some parties or everyone against the lists that the graph holds."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from kyc.domain.screening.counterparties import CounterpartyHit, NamingPayment, Wording, counterparty_hits
from kyc.domain.screening.entries import DEMO_LIST, SanctionsList
from kyc.domain.screening.hits import CustomerHit, Hit, Verdict, hit_of, hits_of_name, hits_of_party
from kyc.domain.screening.records import Facts, PartyRecord, is_name
from kyc.domain.screening.verdicts import apply_reviews
from kyc.errors import DatabaseError, NotFound, Refused
from kyc.graph.connection import Graph
from kyc.graph.counterparties import outside_names, payments_again, payments_with, wordings_of, wordings_on
from kyc.graph.entities import accounts_of
from kyc.graph.journal import Touched
from kyc.graph.lists import entries_of, loaded_lists
from kyc.graph.screening import add_review, all_records, records_of, reviews_of
from kyc.progress import Progress
from kyc.schemas import Key, Subject
from kyc.text import count, fold, listing, quoted
from kyc.workspace.kept import Kept

if TYPE_CHECKING:
    from kyc.domain.screening.index import Index

H = TypeVar("H", bound=CustomerHit)
KEPT_FORM = 4  # raise it when `_Everyone`, or who is screened, changes

ONLY_THE_DEMO = "The only list loaded is the invented one of the demo, so this is no real screening."


class _Everyone(BaseModel):
    hits: list[CustomerHit]
    screened: int
    nameless: int


class _Named(BaseModel):
    """The wordings that hit, and the payments that carry them."""

    hits: list[tuple[Wording, list[Hit]]]
    payments: list[NamingPayment]
    account_names: set[str]  # all that were screened


class Counterparties(BaseModel):
    hits: list[CounterpartyHit]
    names: int
    nameless: int  # payments


class Screener:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.lists = loaded_lists(graph)
        if not self.lists:
            raise Refused("Not screened: no sanctions list is loaded. Load one with `kyc import list FILE`.")
        today = datetime.now(UTC).date()
        self.warnings = list(filter(None, (about.age_warning(today) for about in self.lists)))
        if [about.name for about in self.lists] == [DEMO_LIST]:
            self.warnings.append(ONLY_THE_DEMO)

    @property
    def coverage(self) -> str:
        return f"Screened against {listing(about.title for about in self.lists)}."

    @cached_property
    def _index(self) -> "Index":
        return _build_index(self._graph, tuple(about.model_dump_json() for about in self.lists))

    def screen(
        self,
        name: str,
        kind: str | None = None,
        birth_date: str | None = None,
        country: str | None = None,
        identifiers: Iterable[str] = (),
    ) -> list[Hit]:
        return hits_of_name(self._index, name, Facts(kind, birth_date, country, list(identifiers)))

    def customers(self, ids: list[str]) -> list[CustomerHit]:
        return self.parties([Key("Customer", id) for id in ids])

    def parties(self, keys: list[Key]) -> list[CustomerHit]:
        return self.records(records_of(self._graph, keys))

    def records(self, records: list[PartyRecord]) -> list[CustomerHit]:
        """The hits of those who have a name, with analysts' verdicts applied."""
        hits = []
        for record in records:
            if record.has_name:
                hits += hits_of_party(self._index, record)
        return self._reviewed(hits)

    def everyone(self, kept: Kept, progress: Progress) -> tuple[list[CustomerHit], int]:
        """The hits of every named customer, company and owner, and how many were screened."""

        def revise(stale: _Everyone | None, touched: Touched | None) -> _Everyone:
            return stale if stale and touched and not touched.parties else self._screen_everyone(progress)

        found = kept.revised("screening", _Everyone, revise, also=(KEPT_FORM, self.lists))
        if found.nameless:
            self.warnings.append(f"Not screened, for want of a name: {count(found.nameless, 'party', 'parties')}.")
        return self._reviewed(found.hits), found.screened

    def _screen_everyone(self, progress: Progress) -> _Everyone:
        records = all_records(self._graph)
        named = [record for record in records if record.has_name]
        hits = []
        with progress.task("Screening every customer", len(named)) as advance:
            for record in named:
                hits += hits_of_party(self._index, record)
                advance(1)
        return _Everyone(hits=hits, screened=len(named), nameless=len(records) - len(named))

    def counterparties_of(self, subject: Subject) -> Counterparties:
        accounts = accounts_of(self._graph, subject)
        wordings, nameless = wordings_of(self._graph, accounts)
        hits = self._hits_among(wordings, Progress())
        own = counterparty_hits(payments_with(self._graph, hits, accounts), hits)
        others = [hit for hit in own if hit.counterparty_account not in accounts]
        found = Counterparties(hits=others, names=sum(one.where == "name" for one in wordings), nameless=nameless)
        if subject.label == "Customer":  # and not those of whoever shares an account with them
            found.hits = [hit for hit in found.hits if hit.key == subject.key]
        else:
            found.hits = list({(hit.review_key[1], hit.counterparty_account): hit for hit in found.hits}.values())
        self._reviewed(found.hits)
        return found

    def every_counterparty(self, kept: Kept, progress: Progress) -> Counterparties:
        def count_names() -> Counterparties:
            names = sum(wording.where == "name" for wording in wordings_of(self._graph, None).found)
            return Counterparties(hits=[], names=names, nameless=0)

        found = kept.get("counterparty_names", Counterparties, count_names)
        found.hits = self.every_counterparty_hit(kept, progress)
        return found

    def every_counterparty_hit(self, kept: Kept, progress: Progress) -> list[CounterpartyHit]:
        revise = partial(self._screen_payments, progress)
        named = kept.revised("counterparties", _Named, revise, also=(KEPT_FORM, self.lists))
        return self._reviewed(counterparty_hits(named.payments, dict(named.hits)))

    def _screen_payments(self, progress: Progress, stale: _Named | None, touched: Touched | None) -> _Named:
        """After a load of payments, only its days and the new names of accounts are screened."""
        graph = self._graph
        accounts = outside_names(graph)
        if stale is None or touched is None or touched.parties:
            hits = self._hits_among(wordings_of(graph, None).found, progress)
            payments = payments_with(graph, hits, None)
        else:
            renamed = [Wording("name", name) for name in accounts - stale.account_names]
            hits = dict(stale.hits) | self._hits_among([*wordings_on(graph, touched.days), *renamed], progress)
            payments = payments_again(graph, hits, touched.days, [payment.id for payment in stale.payments])
        return _Named(hits=list(hits.items()), payments=payments, account_names=accounts)

    def _hits_among(self, wordings: list[Wording], progress: Progress) -> dict[Wording, list[Hit]]:
        """Each distinct name is screened once, however many payments carry it."""
        hits = {}
        with progress.task("Screening counterparties", len(wordings)) as advance:
            for wording in wordings:
                if found := self._hits_of(wording):
                    hits[wording] = found
                advance(1)
        return hits

    def _hits_of(self, wording: Wording) -> list[Hit]:
        if wording.where == "name":
            return hits_of_name(self._index, wording.text, Facts()) if is_name(wording.text) else []
        named = {listed.entry.id: (listed, result) for listed, result in self._index.within(wording.text)}
        return [hit_of(listed, result, Facts()) for listed, result in named.values()]

    def _reviewed(self, hits: list[H]) -> list[H]:
        if hits:
            apply_reviews(hits, reviews_of(self._graph, {found.review_key[0] for found in hits}))
        return hits


def record_review(
    graph: Graph, author: str, party: Subject, entry_id: str, verdict: Verdict, reason: str, counterparty: str | None
) -> list[CustomerHit]:
    """A person's decision, which is why no tool offers it to a model. Earlier verdicts stay on record."""
    if not reason.strip():
        raise Refused("A verdict needs a reason.")
    screener = Screener(graph)
    own = [] if counterparty or party.label == "Account" else screener.parties([party.key])
    others = screener.counterparties_of(party).hits if party.label in ("Customer", "Account") else []
    meant: list[CustomerHit] = [found for found in own if found.hit.id.casefold() == entry_id.casefold()][:1]
    if not meant:
        meant += _one_counterparty(others, entry_id, counterparty)
    if not meant:
        theirs = listing(dict.fromkeys(found.hit.id for found in [*own, *others])) or "none"
        raise NotFound(f"{party.id} has no hit on {entry_id}; their hits are: {theirs}.")
    for found in meant:
        add_review(graph, found, verdict, author, reason)
    return meant


def _one_counterparty(hits: list[CounterpartyHit], entry_id: str, name: str | None) -> list[CounterpartyHit]:
    hits = [found for found in hits if found.hit.id.casefold() == entry_id.casefold()]
    if name:
        return [found for found in hits if fold(found.counterparty) == fold(name)]
    names = {fold(found.counterparty): quoted(found.counterparty) for found in hits}
    if len(names) > 1:
        raise Refused(f"{listing(names.values())} each hit {entry_id}. Name one: `kyc screen … --counterparty NAME`.")
    return hits


@lru_cache(maxsize=1)
def _build_index(graph: Graph, versions: tuple[str, ...]) -> "Index":
    """Kept until a list changes, since a whole list takes seconds to index."""
    from kyc.domain.screening.index import Index

    listed = []
    for about in map(SanctionsList.model_validate_json, versions):
        entries = list(entries_of(graph, about))
        if len(entries) != about.entries:
            raise DatabaseError("Not screened: a list was being replaced meanwhile. Try again.")
        listed += [(about, entry) for entry in entries]
    return Index(listed)
