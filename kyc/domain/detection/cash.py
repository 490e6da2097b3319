"""Structuring: cash kept just under the reporting line."""

from collections.abc import Iterator

from kyc.domain.detection.books import CASH, Books, Leg, transfers_of
from kyc.domain.detection.findings import Draft, ScorePart, duration, flow, in_dollars, worth
from kyc.domain.detection.habits import episodes
from kyc.domain.payments import DAY, Transfer
from kyc.domain.thresholds import StructuringRule

TAKINGS_WINDOWS = 8  # with like cash in this many windows, it is the business's takings


def structuring(account: str, books: Books, rule: StructuringRule) -> Iterator[Draft]:
    """Deposits and withdrawals are weighed apart, each over all the accounts of one owner."""
    for inward, own in ((True, books.received(account)), (False, books.sent(account))):
        if not any(transfer.cash and _is_just_under(transfer, rule) for transfer in own):
            continue
        for accounts in books.holdings(account):
            cash = [Leg(transfer, inward, CASH) for transfer in books.cash(accounts, inward)]
            if _is_takings(cash, rule):
                continue
            under = [leg for leg in cash if _is_just_under(leg.transfer, rule)]
            for episode in episodes(under, rule.window_days * DAY, lambda tally: tally.items >= rule.min_items):
                yield _draft(transfers_of(episode), inward, rule)


def _is_just_under(transfer: Transfer, rule: StructuringRule) -> bool:
    return rule.min_usd <= worth(transfer) <= rule.max_usd


def _is_takings(cash: list[Leg], rule: StructuringRule) -> bool:
    window = rule.window_days * DAY
    windows = {leg.time // window for leg in cash if worth(leg.transfer) >= rule.min_usd / 2}
    return len(windows) >= TAKINGS_WINDOWS


def _draft(transfers: list[Transfer], inward: bool, rule: StructuringRule) -> Draft:
    accounts = dict.fromkeys(t.target if inward else t.source for t in transfers)
    signs = []
    if len(accounts) > 1:
        signs.append(ScorePart("several accounts", 20))
    if len({transfer.branch for transfer in transfers} - {""}) > 1:
        signs.append(ScorePart("several branches", 15))
    if len(transfers) > rule.min_items:
        signs.append(ScorePart("more items than the threshold", 10))
    way = "deposits" if inward else "withdrawals"
    text = f"{len(transfers)} cash {way} just under the reporting threshold in {duration(transfers)}"
    return flow("structuring", text, transfers, accounts, signs, in_dollars(transfers))
