"""Accounts that wake after a long sleep."""

from bisect import bisect_right
from typing import NamedTuple

from kyc.domain.detection.books import CASH, Books, Leg
from kyc.domain.detection.findings import Draft, ScorePart, flow, in_dollars, worth
from kyc.domain.detection.habits import LIKE_SIZE
from kyc.domain.detection.records import AccountFacts
from kyc.domain.payments import DAY, Transfer
from kyc.domain.thresholds import DormantRule

YEAR = 365 * DAY
BUSINESS_PAYEES = 5  # a payer of like sums to this many, in this many periods, does so for a living
BUSINESS_PERIODS = 4


class Dormancy(NamedTuple):
    drafts: list[Draft]
    inconclusive: bool  # the first movement is large, and the data can't show whether the account was quiet before


class _Waking:
    """What an account did in the window after a quiet spell."""

    def __init__(self, account: str, transfers: list[Transfer]) -> None:
        self.account = account
        self.transfers = transfers
        self.credits = [transfer for transfer in transfers if transfer.target == account]
        self.came = sum(worth(transfer) for transfer in self.credits)
        self.left = sum(worth(transfer) for transfer in transfers if transfer.target != account)

    @property
    def stayed(self) -> bool:
        return self.left < self.came / 2


def dormancy(account: AccountFacts, books: Books, rule: DormantRule) -> Dormancy:
    long_enough = rule.quiet_days * DAY
    window = rule.window_days * DAY
    transfers = sorted(books.received(account.id) + books.sent(account.id))
    times = [transfer.time for transfer in transfers]
    drafts = []
    inconclusive = False
    for index, time in enumerate(times):
        if index:
            quiet = time - times[index - 1]
            may_have_slept = quiet >= long_enough
        elif account.opened is None:
            quiet = 0
            may_have_slept = True
        else:
            quiet = time - max(books.data_start, account.opened)
            may_have_slept = time - account.opened >= long_enough
        if not may_have_slept:
            continue
        waking = _Waking(account.id, transfers[index : bisect_right(times, time + window)])
        if max(waking.came, waking.left) < rule.min_usd:
            continue
        if quiet < long_enough:
            inconclusive = True
        elif not (waking.stayed and _is_payers_business(max(waking.credits, key=worth), books, window)):
            drafts.append(_draft(waking, quiet, is_first=index == 0))
    return Dormancy(drafts, inconclusive)


def _is_payers_business(credit: Transfer, books: Books, window: float) -> bool:
    """Whether the payer pays like sums to many people all year, as an escrow firm or an insurer does."""
    if not credit.source:
        return False
    bar = books.once(credit.source, "business", lambda: _business_level(books.legs(credit.source, False), window))
    return bar * LIKE_SIZE >= worth(credit)


def _business_level(paid: list[Leg], window: float) -> float:
    """The largest sum that it reaches with enough payees, and in enough periods."""
    payees, periods = set(), set()
    for leg in sorted(paid, key=lambda leg: -worth(leg.transfer)):
        if leg.party != CASH:
            payees.add(leg.party)
            periods.add(leg.time // (2 * window))
        if len(payees) >= BUSINESS_PAYEES and len(periods) >= BUSINESS_PERIODS:
            return worth(leg.transfer)
    return -1


def _draft(waking: _Waking, quiet: int, is_first: bool) -> Draft:
    signs = []
    if waking.came > 0 and not waking.stayed:
        signs.append(ScorePart("it left again", 30))
    if quiet > YEAR:
        signs.append(ScorePart("quiet for over a year", 10))
    days = f"at least {quiet // DAY}" if is_first else str(quiet // DAY)
    text = f"{waking.account} moved large sums after {days} quiet days"
    return flow("dormant_reactivation", text, waking.transfers, [waking.account], signs, in_dollars(waking.transfers))
