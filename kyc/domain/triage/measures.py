"""What the learned order knows of each subject. Conduct alone: no name, age, country or other personal trait."""

from collections.abc import Mapping

import numpy as np

from kyc.domain.detection.findings import PRECEDENCE
from kyc.domain.payments import DAY
from kyc.domain.snapshot.arrays import Floats, Grouped, Ints, distinct
from kyc.domain.snapshot.dealings import Dealings
from kyc.domain.triage.alerts import pattern_parts
from kyc.domain.triage.grounds import Sweep, group
from kyc.schemas import Key

RULES_SCORE = "the rules' score"
Columns = dict[str, Floats]  # each under the words that explain it, which a stored model goes by


class Measures:
    def __init__(self, found: Sweep, dealings: Dealings) -> None:
        self._dealings = dealings
        register = dealings.snapshot.register
        outside = [
            id for id in dealings.snapshot.names(np.flatnonzero(dealings.turnover)) if id not in register.holders
        ]
        self.subjects = [Key("Customer", id) for id in register.holdings] + [Key("Account", id) for id in outside]
        self.row = {str(subject): row for row, subject in enumerate(self.subjects)}
        self._party = np.array([dealings.party_of(subject) for subject in self.subjects], np.int64)
        self._found = found
        self._fixed = self._of_findings() | self._by_row(_of_payments(dealings) | _of_one_offs(dealings))

    def columns(self, decided: Mapping[str, bool]) -> Columns:
        """`decided` says who was found suspicious. A subject's own decision never bears on their own row."""
        dealings = self._dealings
        suspicious, cleared = np.zeros(dealings.size), np.zeros(dealings.size)
        for subject, is_suspicious in decided.items():
            if subject in self.row:
                (suspicious if is_suspicious else cleared)[self._party[self.row[subject]]] = 1
        once, once_cleared = (dealings.over_partners(marked, only_once=True) for marked in (suspicious, cleared))
        of_others = {
            "counterparties decided as suspicious": dealings.over_partners(suspicious),
            "one-off counterparties decided as suspicious": once,
            "percent of its decided one-off counterparties that were suspicious": _percent(once, once + once_cleared),
        }
        return self._fixed | self._by_row(of_others)

    def _by_row(self, by_party: Columns) -> Columns:
        return {name: values[self._party] for name, values in by_party.items()}

    def _of_findings(self) -> Columns:
        names = [RULES_SCORE, *(f"the strength of its {kind} finding" for kind in PRECEDENCE)]
        columns = {name: np.zeros(len(self.subjects)) for name in names}
        for subject, grounds in group(self._found).items():
            if (row := self.row.get(str(subject))) is not None:
                parts = pattern_parts(subject, grounds, self._found.context)
                columns[RULES_SCORE][row] = sum(part.points for part in parts)
                for finding in reversed(grounds.findings):
                    columns[f"the strength of its {finding.kind} finding"][row] = finding.strength
        return columns


def _percent(part: Floats, whole: Floats) -> Floats:
    return 100 * part / np.maximum(whole, 1)


def _of_payments(dealings: Dealings) -> Columns:
    payments, size = dealings.snapshot.payments, dealings.size
    rows = np.flatnonzero(dealings.payer != dealings.payee)
    worth, is_cash = payments.worth[rows], payments.arrays["cash"][rows] == 1
    columns = {"counterparties": dealings.over_partners()}
    for way, own, other in (("sent", dealings.payer, dealings.payee), ("received", dealings.payee, dealings.payer)):
        number = np.bincount(own[rows], minlength=size).astype(float)
        total = np.bincount(own[rows], worth, size).astype(float)
        in_cash = np.bincount(own[rows], worth * is_cash, size).astype(float)
        largest = np.zeros(size)
        np.maximum.at(largest, own[rows], worth)
        partners = np.bincount(distinct(own[rows] * size + other[rows]) // size, minlength=size).astype(float)
        columns |= {
            f"payments {way}": number,
            f"the value {way}": total,
            f"the average payment {way}": total / np.maximum(number, 1),
            f"the largest payment {way}": largest,
            "different payees" if way == "sent" else "different payers": partners,
            f"percent of the value {way} in cash": _percent(in_cash, total),
        }
    return columns


def _of_one_offs(dealings: Dealings) -> Columns:
    payments, size = dealings.snapshot.payments, dealings.size
    rows = np.flatnonzero(dealings.is_between & (dealings.times(dealings.payer, dealings.payee) == 1))
    ends, twice = np.concatenate([dealings.payer[rows], dealings.payee[rows]]), np.tile(rows, 2)
    strangers = dealings.strangers
    each = np.maximum(strangers, 1)
    return {
        "one-off counterparties": strangers,
        "one-off payees": np.bincount(dealings.payer[rows], minlength=size).astype(float),
        "one-off payers": np.bincount(dealings.payee[rows], minlength=size).astype(float),
        "percent of its counterparties that are one-off": _percent(strangers, dealings.over_partners()),
        "one-off counterparties that make many such payments": dealings.busy_strangers,
        "one-off payments of its average one-off counterparty": dealings.over_partners(strangers, True) / each,
        "the average one-off payment": np.bincount(ends, payments.worth[twice], size) / each,
        "one-off payments in its busiest week": _busiest(dealings, ends, twice, 7 * DAY),
        "one-off payments in its busiest four weeks": _busiest(dealings, ends, twice, 28 * DAY),
    }


def _busiest(dealings: Dealings, parties: Ints, rows: Ints, span: int) -> Floats:
    payments = dealings.snapshot.payments
    own = Grouped(parties, rows, len(payments))
    within = own.find(own.keys, payments.end_at(payments.time[own.rows] + span)) - np.arange(len(rows))
    busiest = np.zeros(dealings.size)
    np.maximum.at(busiest, own.keys, within)
    return busiest
