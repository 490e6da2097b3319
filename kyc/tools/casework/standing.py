"""What a work-up says of the subject themselves, as reasons: screening, flags, identifiers, shapes and documents."""

from collections.abc import Collection, Iterator, Sequence

from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.names import personal_words
from kyc.domain.explaining.proposal import GRAVE, SERIOUS, SLIGHT, Reason
from kyc.domain.parties import Party
from kyc.domain.screening.hits import Hit
from kyc.text import listing
from kyc.tools.detect import Report
from kyc.tools.documents.dossier import media_gap
from kyc.tools.shared_identifiers import Identifier
from kyc.tools.work_up import WorkUp

MOST_OF_A_KIND = 3
NETWORKS = ("ring", "stack", "bipartite", "scatter_gather", "gather_scatter", "chain")
PERSONAL = ("device", "phone", "email", "card")


def of_sanctions(work: WorkUp) -> Iterator[Reason]:
    """Code never proposes to close what concerns sanctions."""
    customer = work.profile.customer if work.profile else None
    if customer and customer.sanctioned:
        yield Reason(side="bar", points=GRAVE, text=f"{customer.title} is marked sanctioned.")
    if customer and customer.on_watchlist:
        yield Reason(side="concern", points=SLIGHT, text=f"{customer.title} is on the watchlist.")
    hits = [(hit, f"{hit.sentence()}") for hit in (work.screening.hits if work.screening else [])]
    hits += [
        (one.hit, one.sentence()) for one in (work.counterparty_screening.hits if work.counterparty_screening else [])
    ]
    reasons = [_of_hit(hit, words) for hit, words in hits if hit.status != "cleared"]
    yield from sorted(reasons, key=lambda reason: -reason.points)[:MOST_OF_A_KIND]
    if work.ownership and (work.ownership.blocked or work.ownership.possibly_blocked):
        yield Reason(side="bar", points=GRAVE, text=work.ownership.headline())


def _of_hit(hit: Hit, words: str) -> Reason:
    is_likely = hit.status == "confirmed" or (hit.speaks_for and not hit.speaks_against)
    points = GRAVE if is_likely and hit.effect != "PEP" else 0
    return Reason(side="bar", points=points, text=f"There is a screening hit, {hit.status}: {words}.")


def of_gaps(work: WorkUp) -> Iterator[Reason]:
    if work.truncated or not work.patterns:
        yield Reason(side="gap", text="A part of the work-up failed or was partial.")
    for warning in work.documents.warnings if work.documents else ():
        yield Reason(side="gap", text=warning)
    if gap := media_gap(work.documents.media_search if work.documents else None):
        yield Reason(side="gap", text=f"Not checked: {gap}")
    if not work.profile:
        yield Reason(side="gap", text="The account's holder is unknown, and only its dealings with this bank are seen.")


def of_documents(mentions: Sequence[Mention], explaining: Collection[str]) -> Iterator[Reason]:
    """Of the subject and their owners."""
    for mention in mentions:
        words = " ".join(mention.wording())
        if mention.is_adverse and mention.is_link:
            yield Reason(side="concern", points=GRAVE, text=words)
        elif mention.is_adverse:
            yield Reason(side="bar", points=SERIOUS, text=f"{words} A person must say whether it is them.")
        elif mention.bearing == "unread" and mention.document_id not in explaining:
            yield Reason(side="bar", text=words)
        elif mention.bearing == "namesake" and mention.trouble:
            yield Reason(side="innocent", text=mention.identity())
        for conflict in mention.conflicts():
            yield Reason(side="concern", points=SLIGHT, text=conflict)


def of_shapes(findings: Sequence[Report], unexplained: set[str]) -> Iterator[Reason]:
    """Several parties acting as one. The other findings are only the payments, which are weighed by themselves."""
    shapes = [one for one in findings if one.kind in NETWORKS and unexplained.intersection(one.transaction_ids)]
    if shapes := [one for one in shapes if len(one.account_ids) > 2]:
        yield Reason(side="concern", points=SERIOUS, text=shapes[0].sentence())
    for finding in [one for one in findings if one.kind == "high_risk_country"][:1]:
        yield Reason(side="concern", points=SERIOUS, text=finding.sentence())


def of_sharing(work: WorkUp) -> Iterator[Reason]:
    if not (work.shared_identifiers and work.shared_identifiers.customers):
        return
    holder = work.shared_identifiers.customers[0]
    shared = [one for one in holder.identifiers if one.shared_with]
    for identifier in [one for one in shared if one.kind == "document"][:1]:
        yield Reason(side="concern", points=GRAVE, text=f"The {identifier.caption} is {identifier.sharing}.")
    at_home = {party.id for one in shared if one.kind == "address" for party in one.shared_with}
    at_home |= {owner.id for owner in (work.ownership.owners if work.ownership else [])}
    personal = [one for one in shared if one.kind in PERSONAL]
    strangers = [party for party in _sharers(personal) if party.id not in at_home and not _are_kin(party, holder)]
    if strangers:
        kinds = [one.kind for one in personal if any(party in strangers for party in one.shared_with)]
        text = (
            f"They share their {listing(dict.fromkeys(kinds))} with {_titles(strangers)}, of another name and address."
        )
        yield Reason(side="concern", points=SERIOUS, text=text)
    elif family := [party for party in _sharers(personal) if party.id in at_home]:
        text = f"Those who share their details live with them or own them: {_titles(family)}."
        yield Reason(side="innocent", points=SLIGHT, text=text)


def household_of(work: WorkUp) -> set[str]:
    """Those with the subject's address and family name."""
    if not (work.shared_identifiers and work.shared_identifiers.customers):
        return set()
    holder = work.shared_identifiers.customers[0]
    homes = [one for one in holder.identifiers if one.kind == "address"]
    return {party.id for party in _sharers(homes) if _are_kin(party, holder)}


def _sharers(identifiers: Sequence[Identifier]) -> list[Party]:
    return list({party.id: party for identifier in identifiers for party in identifier.shared_with}.values())


def _titles(parties: Sequence[Party]) -> str:
    return listing((party.title for party in parties), MOST_OF_A_KIND)


def _are_kin(one: Party, other: Party) -> bool:
    own, theirs = (personal_words(party.name or "")[1:] for party in (one, other))
    return bool(own) and own[-1:] == theirs[-1:]
