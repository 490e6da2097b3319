"""What one account shows. It depends on nothing but the accounts that the detectors read for it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from kyc.domain.detection import fans, rules
from kyc.domain.detection.blind_spots import Unrecorded
from kyc.domain.detection.books import Books
from kyc.domain.detection.cash import structuring
from kyc.domain.detection.dormancy import dormancy
from kyc.domain.detection.findings import Draft, Kind
from kyc.domain.detection.pass_through import pass_through
from kyc.domain.detection.records import AccountFacts
from kyc.domain.money import NO_CURRENCY
from kyc.domain.thresholds import Thresholds

FANS: tuple[Kind, ...] = ("fan_in", "fan_out", "gather_scatter", "scatter_gather")


@dataclass
class Examined:
    account: AccountFacts
    drafts: list[Draft]
    consulted: list[str]  # other accounts, whose payments bore on it


def examine(account: AccountFacts, books: Books, thresholds: Thresholds, kinds: Collection[Kind]) -> Examined:
    books.consulted.clear()
    drafts = list(_drafts(account, books, thresholds, kinds))
    return Examined(account, drafts, sorted(books.consulted - {account.id}))


def _drafts(account: AccountFacts, books: Books, limits: Thresholds, kinds: Collection[Kind]) -> Iterator[Draft]:
    id = account.id
    if "fan_in" in kinds:
        yield from fans.fan_in(id, books.legs(id, inward=True), limits.fan_in)
    if "fan_out" in kinds:
        yield from fans.fan_out(id, books.legs(id, inward=False), limits.fan_out)
    if "gather_scatter" in kinds:
        yield from fans.gather_scatter(id, *books.both_sides(id), limits.gather_scatter)
    if "scatter_gather" in kinds:
        yield from fans.scatter_gather(id, books.legs(id, inward=False), books, limits.scatter_gather)
    if "structuring" in kinds:
        yield from structuring(id, books, limits.structuring)
    if "pass_through" in kinds:
        yield from pass_through(account, *books.both_sides(id), limits.pass_through)
    if "dormant_reactivation" in kinds:
        yield from dormancy(account, books, limits.dormant_reactivation).drafts
    if "large_cash" in kinds:
        yield from rules.large_cash(id, books, limits.large_cash)
    if "profile_deviation" in kinds:
        yield from rules.profile_deviation(id, books, limits.profile_deviation)
    if "high_risk_country" in kinds:
        yield from rules.high_risk_country(id, books, limits.high_risk_country)


def unrecorded_at(accounts: list[AccountFacts], books: Books, thresholds: Thresholds) -> Unrecorded:
    lacking = Unrecorded()
    for account in accounts:
        transfers = books.received(account.id) + books.sent(account.id)
        lacking.channel += any(transfer.cash is None for transfer in transfers)
        lacking.currency += any(transfer.currency == NO_CURRENCY for transfer in transfers)
        lacking.earlier_history += dormancy(account, books, thresholds.dormant_reactivation).inconclusive
    return lacking
