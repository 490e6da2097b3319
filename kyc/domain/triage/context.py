"""Judging each finding against its parties' own past, their peers, and who else is in it."""

from math import inf

import numpy as np

from kyc.domain.detection.findings import Finding, ScorePart
from kyc.domain.detection.weighing import Findings
from kyc.domain.payments import DAY
from kyc.domain.snapshot.arrays import Ints
from kyc.domain.snapshot.dealings import Dealings, percentile
from kyc.domain.thresholds import QueueRule
from kyc.domain.triage.grounds import Context, subjects_of
from kyc.text import count

REGULAR = ScorePart("mostly among regular counterparties", -20)
UNUSUAL = ScorePart("far above its own usual level", 10)
SUSPECT_COMPANY = ScorePart("most others in it are suspect too", 15)
UNUSUAL_FACTOR = 10  # times an average fortnight's turnover
FEWEST_PEERS = 50
POINTS_A_STRANGER, MOST_STRANGER_POINTS = 10, 50
PEERS = ("outside accounts", "individuals", "companies")


def context_of(found: Findings, dealings: Dealings, rule: QueueRule) -> Context:
    context = Context()
    peers = _peers(dealings)
    excess = _above_peers(dealings, peers)
    is_suspect = excess > 0
    flagged = [id for id, customer in found.customers.items() if customer.on_watchlist or customer.sanctioned]
    is_suspect[dealings.parties([own for id in flagged for own in dealings.snapshot.accounts_of(id)])] = True
    times = dealings.snapshot.payments.time
    fortnights = (times[-1] - times[0]) / (14 * DAY) if len(times) else 0

    flows = [finding for finding in found.findings if finding.transaction_ids and not finding.is_of_a_rule]
    first = dealings.parties([finding.principal_accounts[0] for finding in flows])
    members = dealings.parties([account for finding in flows for account in finding.account_ids])
    which = np.repeat(np.arange(len(flows)), [len(finding.account_ids) for finding in flows])
    dealt = dealings.times(first[which], members)
    is_other = members != first[which]
    others, partners, regulars, suspects = (
        np.bincount(which, weights, len(flows)).tolist()
        for weights in (is_other, dealt > 0, dealt >= rule.regular_payments, is_suspect[members] & is_other)
    )
    turnovers = dealings.turnover[first].tolist()
    for number, finding in enumerate(flows):
        is_regular = regulars[number] > partners[number] / 2
        dollars = (
            finding.value if finding.value_currency == "USD" else inf
        )  # with no rate, nothing is known to be small
        is_small = dollars < rule.routine_below_usd
        is_flagged = any(found.customers[id].flags for id in finding.customer_ids)
        is_everyday = (is_regular and is_small) or dollars < rule.refund_below_usd
        if is_everyday and _is_there_and_back(finding) and not is_flagged:
            context.routine.add(finding.id)
        parts = [REGULAR] if is_regular and is_small else []
        # Its own payments count on both sides of the turnover.
        if finding.value * (fortnights - 1) > UNUSUAL_FACTOR * max(turnovers[number] - 2 * finding.value, 1):
            parts.append(UNUSUAL)
        if suspects[number] > others[number] / 2:
            parts.append(SUSPECT_COMPANY)
        if parts:
            context.of_findings[finding.id] = parts

    for subject in {subject for finding in found.findings for subject in subjects_of(finding)}:
        party = dealings.party_of(subject)
        if excess[party] > 0:
            strangers = count(int(dealings.busy_strangers[party]), "party", "parties")
            reason = f"one-off payments with {strangers} that make many, unlike most {PEERS[peers[party]]}"
            points = min(MOST_STRANGER_POINTS, POINTS_A_STRANGER * int(excess[party]))
            context.of_subjects[str(subject)] = [ScorePart(reason, points)]
    return context


def _is_there_and_back(finding: Finding) -> bool:
    return finding.kind == "ring" and len(finding.transaction_ids) == 2


def _peers(dealings: Dealings) -> Ints:
    """For each party, its place in `PEERS`."""
    register = dealings.snapshot.register
    peers = np.zeros(dealings.size, np.int64)
    kinds = [register.customers[holders[0]][4] for holders in register.holders.values()]
    peers[dealings.parties(list(register.holders))] = [2 if kind == "company" else 1 for kind in kinds]
    return peers


def _above_peers(dealings: Dealings, peers: Ints) -> Ints:
    """How many more busy strangers each party has than nine in ten of its peers."""
    excess = np.zeros(dealings.size, np.int64)
    for kind in range(len(PEERS)):
        alike = np.flatnonzero((peers == kind) & (dealings.turnover > 0))
        if len(alike) >= FEWEST_PEERS:
            own = dealings.busy_strangers[alike]
            excess[alike] = np.maximum(own - max(percentile(own), 1), 0)
    return excess
