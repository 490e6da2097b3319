"""Each factor of a customer's risk. One that the data can't show is unknown, which is not the same as no points."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel

from kyc.domain.cases import Outcome
from kyc.domain.detection.findings import RULES, Kind
from kyc.domain.documents.mentions import Mention, one_for_each_document
from kyc.domain.parties import Party
from kyc.domain.risk.policy import RiskPolicy
from kyc.domain.screening.countries import country_code
from kyc.domain.triage.grounds import LiveHit
from kyc.domain.triage.order import IS_SUSPICIOUS
from kyc.text import count, fold, listing, quoted

Group = Literal["customer", "geography", "product", "channel", "behaviour"]


class Factor(NamedTuple):
    group: Group
    name: str
    points: int | None  # none if it is unknown
    most: int  # that it can give
    reason: str


class OwnerFacts(NamedTuple):
    layer: int  # 1 for a direct owner
    is_company: bool
    has_owners: bool
    flags: bool  # sanctioned, watchlisted or a PEP
    id: str


class Particulars(BaseModel):
    """What the bank has on file. None is "not recorded"."""

    party: Party
    is_pep: bool | None
    on_watchlist: bool | None
    kind: str | None
    country: str | None
    business: list[str]  # occupation and industry
    onboarding: str | None
    own_rating: str | None
    last_review: str | None
    has_declared: bool
    account_kinds: list[str | None]
    payments: int
    with_channel: int
    received: int
    in_cash: int  # of those received
    with_country: int
    owners: list[OwnerFacts]


@dataclass
class Media:
    mentions: list[Mention] = field(default_factory=list)
    searched_on: str | None = None  # if the latest search of the web was a whole one


@dataclass
class Conduct:
    """What the product has found about a customer."""

    hits: Sequence[LiveHit] | None  # none if nobody was screened
    kinds: set[Kind] = field(default_factory=set)  # of the findings that are their own conduct
    unchecked: set[Kind] = field(default_factory=set)
    outcome: Outcome | None = None  # the latest
    media: Media = field(default_factory=Media)


class Assessor:
    def __init__(self, policy: RiskPolicy, country_levels: Mapping[str, str]) -> None:
        self._policy = policy
        self._points = policy.points
        self._levels = country_levels

    def factors(self, known: Particulars, conduct: Conduct) -> list[Factor]:
        return [
            self._sanctions(known, conduct),
            self._pep(known, conduct),
            _flag("watchlist", known.on_watchlist, self._points.watchlist, "on the watchlist"),
            _listed("customer", "line of business", known.business, self._policy.businesses, self._points.business),
            *self._ownership(known),
            self._media(conduct.media),
            self._country(known),
            self._payments_abroad(known, conduct),
            _listed("product", "kind of account", known.account_kinds, self._policy.products, self._points.product),
            self._onboarding(known),
            self._cash(known),
            self._profile(known, conduct),
            self._patterns(known, conduct),
            self._decisions(conduct),
        ]

    def _sanctions(self, known: Particulars, conduct: Conduct) -> Factor:
        most = self._points.sanctioned
        hits = [hit for hit in conduct.hits or () if not hit.is_only_a_pep]
        entries = listing(dict.fromkeys(hit.id for hit in hits), 3)
        if known.party.sanctioned:
            return Factor("customer", "sanctions", most, most, "marked sanctioned")
        if any(hit.standing == "confirmed" and not hit.is_on_a_counterparty for hit in hits):
            return Factor("customer", "sanctions", most, most, f"a confirmed hit ({entries})")
        if hits:
            whose = " on a counterparty" if all(hit.is_on_a_counterparty for hit in hits) else ""
            reason = f"a hit{whose} that nobody has cleared ({entries})"
            return Factor("customer", "sanctions", self._points.sanctions_hit, most, reason)
        if conduct.hits is None:
            return Factor("customer", "sanctions", None, most, "no list is loaded")
        if not known.party.name:
            return Factor("customer", "sanctions", None, most, "there is no name to screen")
        return Factor("customer", "sanctions", 0, most, "no open hit on the loaded lists")

    def _pep(self, known: Particulars, conduct: Conduct) -> Factor:
        most = self._points.pep
        records = [hit for hit in conduct.hits or () if hit.is_only_a_pep and not hit.is_on_a_counterparty]
        if records and not known.is_pep:
            if any(hit.standing == "confirmed" for hit in records):
                return Factor("customer", "PEP", most, most, "a confirmed hit on a PEP record")
            return Factor("customer", "PEP", None, most, "a hit on a PEP record awaits a verdict")
        return _flag("PEP", known.is_pep, most, "a PEP")

    def _media(self, media: Media) -> Factor:
        name, most = "adverse media", self._points.adverse_media
        mentions = one_for_each_document(media.mentions)
        adverse = [mention for mention in mentions if mention.is_adverse]
        if judged := [mention.source for mention in adverse if mention.verdict == "adverse"]:
            return Factor("customer", name, most, most, f"a person read {listing(judged, 2)} as adverse")
        if linked := [mention.source for mention in adverse if mention.is_link]:
            reason = f"adverse words near their name in {listing(linked, 2)}, which nobody has judged"
            return Factor("customer", name, most, most, reason)
        if unread := [mention.source for mention in mentions if mention.bearing in ("adverse", "unread")]:
            return Factor("customer", name, None, most, f"nobody has judged {listing(unread, 2)}")
        if media.searched_on:
            return Factor("customer", name, 0, most, f"none stands from the search on {media.searched_on}")
        return Factor("customer", name, None, most, "not checked")

    def _ownership(self, known: Particulars) -> Iterator[Factor]:
        if known.kind != "company":
            return
        opaque, flagged = self._points.opaque_ownership, self._points.flagged_owner
        if not known.owners:
            yield Factor("customer", "ownership", None, opaque + flagged, "no owner is recorded")
            return
        cause = self._cause_of_opacity(known.owners)
        yield Factor("customer", "ownership", opaque if cause else 0, opaque, cause or "every chain ends at a person")
        if ids := [owner.id for owner in known.owners if owner.flags]:
            reason = f"marked sanctioned, watchlisted or PEP: {listing(ids, 3)}"
            yield Factor("customer", "owners' flags", flagged, flagged, reason)
        else:
            yield Factor("customer", "owners' flags", 0, flagged, "no recorded owner is flagged")

    def _cause_of_opacity(self, owners: list[OwnerFacts]) -> str | None:
        dead_ends = [owner.id for owner in owners if owner.is_company and not owner.has_owners]
        layers = max(owner.layer for owner in owners)
        if dead_ends:
            return f"no owner is recorded for {listing(dead_ends, 3)}"
        if all(owner.is_company for owner in owners):
            return "companies own each other, and no person does"
        return f"{layers} layers of owners" if layers >= self._policy.opaque_layers else None

    def _country(self, known: Particulars) -> Factor:
        points = self._points
        by_level = {"low": 0, "medium": points.medium_country, "high": points.high_country}
        by_level["prohibited"] = most = points.prohibited_country
        code = country_code(known.country or "")
        if not code:
            reason = f"{quoted(known.country)} is no known country" if known.country else "not recorded"
            return Factor("geography", "country", None, most, reason)
        if not self._levels:
            return Factor("geography", "country", None, most, "no country list is loaded")
        if code not in self._levels:
            return Factor("geography", "country", 0, most, f"{code} is on no loaded country list")
        return Factor(
            "geography", "country", by_level[self._levels[code]], most, f"{code} is rated {self._levels[code]}"
        )

    def _payments_abroad(self, known: Particulars, conduct: Conduct) -> Factor:
        name, most = "payments with high-risk countries", self._points.payments_with_countries
        if "high_risk_country" in conduct.kinds:
            return Factor("geography", name, most, most, "there are such payments")
        if not self._levels:
            return Factor("geography", name, None, most, "no country list is loaded")
        if not known.with_country:
            return Factor("geography", name, None, most, "no payment states a country")
        return Factor("geography", name, 0, most, "none was found")

    def _onboarding(self, known: Particulars) -> Factor:
        remote = self._policy.remote_channels
        return _listed("channel", "onboarding", [known.onboarding], remote, self._points.remote_onboarding)

    def _cash(self, known: Particulars) -> Factor:
        most = self._points.cash
        if not known.with_channel:
            return Factor("channel", "cash", None, most, "no payment states a channel")
        is_intensive = known.in_cash and 100 * known.in_cash >= self._policy.cash_percent * known.received
        reason = f"{known.in_cash:,} of {count(known.received, 'payment')} received in cash"
        return Factor("channel", "cash", most if is_intensive else 0, most, reason)

    def _profile(self, known: Particulars, conduct: Conduct) -> Factor:
        name, most = "declared turnover", self._points.profile_deviation
        if "profile_deviation" in conduct.kinds:
            return Factor("behaviour", name, most, most, "a month's inflow was far above it")
        if not known.has_declared:
            return Factor("behaviour", name, None, most, "none is declared")
        if not known.payments:
            return Factor("behaviour", name, None, most, "no payment is loaded")
        if "profile_deviation" in conduct.unchecked:
            return Factor("behaviour", name, None, most, "it could not be checked")
        return Factor("behaviour", name, 0, most, "no large inflow was far above it")

    def _patterns(self, known: Particulars, conduct: Conduct) -> Factor:
        most = self._points.patterns
        if shapes := sorted(conduct.kinds - set(RULES)):
            return Factor("behaviour", "patterns", most, most, f"found: {listing(shapes)}")
        if not known.payments:
            return Factor("behaviour", "patterns", None, most, "no payment is loaded")
        if conduct.unchecked - set(RULES):
            return Factor("behaviour", "patterns", None, most, "not every pattern could be searched for")
        return Factor("behaviour", "patterns", 0, most, "none that raises an alert")

    def _decisions(self, conduct: Conduct) -> Factor:
        most = self._points.escalated
        is_suspicious = conduct.outcome and IS_SUSPICIOUS.get(conduct.outcome)
        reason = f"the latest is “{conduct.outcome}”" if conduct.outcome else "none is on record"
        return Factor("behaviour", "earlier decisions", most if is_suspicious else 0, most, reason)


def _flag(name: str, is_set: bool | None, most: int, what: str) -> Factor:
    if is_set is None:
        return Factor("customer", name, None, most, "not recorded")
    return Factor("customer", name, most if is_set else 0, most, f"marked as {what}" if is_set else f"not {what}")


def _listed(group: Group, name: str, values: Iterable[str | None], listed: list[str], most: int) -> Factor:
    given = [value for value in dict.fromkeys(values) if value]
    for value in given:
        if any(f" {fold(phrase)}" in f" {fold(value)}" for phrase in listed):
            return Factor(group, name, most, most, f"{quoted(value)} is of higher risk")
    if not given:
        return Factor(group, name, None, most, "not recorded")
    return Factor(group, name, 0, most, listing(map(quoted, given), 3))
