"""The joints of layered shapes, among payments that are the only ones between their two accounts."""

from typing import NamedTuple

import numpy as np

from kyc.domain.payments import DAY, HOUR, Transfer
from kyc.domain.snapshot.arrays import Ints, Mask, expand, marked
from kyc.domain.snapshot.columns import Columns
from kyc.domain.thresholds import ChainRule, Thresholds

CROWD = 40  # one-off payments on one side of an account, within a window either way; with more, some fit by chance
MOST_ONWARD = 5  # the same for a chain, in the hours after a payment arrives


class Joints(NamedTuple):
    hops: list[tuple[Transfer, Transfer]]  # the second passes on the first
    squares: list[tuple[Transfer, ...]]  # two payers' payments to the same two payees, the first payer's first


def joints(payments: Columns, one_offs: Ints, thresholds: Thresholds, with_short_chains: bool = False) -> Joints:
    earlier, later = _hops(payments, one_offs, thresholds.chain)
    if not with_short_chains:
        is_kept = _on_long_chain(earlier, later, thresholds.chain.min_hops, len(payments))
        earlier, later = earlier[is_kept], later[is_kept]
    hops = zip(payments.transfers(earlier), payments.transfers(later), strict=True)
    corners = _squares(payments, one_offs, int(thresholds.bipartite.window_days * DAY))
    return Joints(sorted(hops), sorted(zip(*map(payments.transfers, corners), strict=True)))


def _hops(payments: Columns, rows: Ints, rule: ChainRule) -> tuple[Ints, Ints]:
    sent = payments.grouped(payments.source, rows)
    rows = payments.grouped(payments.target, rows).rows  # searching is quicker with the keys in order
    time, account = payments.time[rows], payments.target[rows]
    first = sent.find(account, payments.first_at(time))
    end = sent.find(account, payments.end_at(time + int(rule.gap_hours * HOUR)))
    which, positions = expand(first, np.where(end - first > MOST_ONWARD, first, end))
    earlier, later = rows[which], sent.rows[positions]
    fits = payments.follows(earlier, later, rule.min_percent, rule.max_percent)
    return earlier[fits], later[fits]


def _on_long_chain(earlier: Ints, later: Ints, min_hops: int, size: int) -> Mask:
    before, after = np.zeros(size, np.int8), np.zeros(size, np.int8)
    for _ in range(min_hops):
        np.maximum.at(before, later, before[earlier] + 1)
        np.maximum.at(after, earlier, after[later] + 1)
    is_long: Mask = before[earlier] + 2 + after[later] >= min_hops
    return is_long


def _squares(payments: Columns, rows: Ints, window: int) -> list[Ints]:
    is_usable = marked(_in_small_company(payments, payments.source, rows, window), len(payments))
    rows = _in_small_company(payments, payments.target, rows, window)
    sent = payments.grouped(payments.source, rows[is_usable[rows]])
    # Each two payments of one payer within the window.
    end = sent.find(sent.keys, payments.end_at(payments.time[sent.rows] + window))
    which, positions = expand(np.arange(len(end)) + 1, end)
    early, late = sent.rows[which], sent.rows[positions]
    ends = payments.target[early], payments.target[late]
    payees = np.minimum(*ends) * len(payments.glossary.accounts) + np.maximum(*ends)
    # Then each two such pairs that go to the same payees.
    _, number, uses = np.unique(payees, return_inverse=True, return_counts=True)
    shared = np.flatnonzero(uses[number] > 1)
    shared = shared[np.lexsort((early[shared], number[shared]))]
    early, late, number = early[shared], late[shared], number[shared]
    stride = len(payments) + 1
    deadline = payments.end_at(payments.time[early] + window)
    end = np.searchsorted(number * stride + early, number * stride + deadline)
    one, other = expand(np.arange(len(end)) + 1, end)
    fits = late[other] < deadline[one]
    return [early[one[fits]], late[one[fits]], early[other[fits]], late[other[fits]]]


def _in_small_company(payments: Columns, accounts: Ints, rows: Ints, window: int) -> Ints:
    """The rows whose account has another within the window, and no crowd of them."""
    book = payments.grouped(accounts, rows)
    time = payments.time[book.rows]
    first = book.find(book.keys, payments.first_at(time - window))
    near = book.find(book.keys, payments.end_at(time + window)) - first
    return book.rows[(near > 1) & (near <= CROWD)]
