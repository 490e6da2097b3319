"""Which alerted payments something accounts for: a document with their amounts, or the subject's own habits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from kyc.domain.documents.figures import amounts_in
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.text import forms_of
from kyc.domain.explaining.dealings import CASH, Dealing
from kyc.domain.screening.words import FILLERS, GENERIC, LEGAL_FORMS

MOST_DAYS_APART = 180  # between a document and a payment that it explains
MANY = 5  # payers of one stated price, whom a document wouldn't name
HABIT_MONTHS = 3  # other months with a like sum
LIKE = 2  # times as much, at most
_IDLE = {*FILLERS, *GENERIC, *LEGAL_FORMS, "bank", "trust", "account", "services", "trading", "title"}


@dataclass
class Paper:
    """A document that names the subject."""

    mention: Mention
    text: str
    is_filed: bool  # under the subject, by the bank

    @cached_property
    def amounts(self) -> set[Decimal]:
        return amounts_in(self.text)

    @cached_property
    def _words(self) -> set[str]:
        return set(forms_of(self.text))

    def is_timely(self, dealing: Dealing) -> bool:
        if not (self.mention.date and dealing.payment.timestamp):
            return True
        apart = date.fromisoformat(self.mention.date) - date.fromisoformat(dealing.payment.day)
        return abs(apart.days) <= MOST_DAYS_APART

    def may_mean(self, dealing: Dealing) -> bool:
        """Whether it has the counterparty's name, as far as the payment gives one."""
        words = [word for word in forms_of(dealing.name or "") if word not in _IDLE and len(word) > 2]
        return 2 * len(self._words.intersection(words)) >= min(len(words), 3)


def with_its_amounts(paper: Paper, alerted: Sequence[Dealing]) -> list[Dealing]:
    """Those whose amount it gives, alone or added up with the rest from one counterparty or in one direction."""
    timely = [dealing for dealing in alerted if paper.is_timely(dealing)]
    found = {dealing.id for dealing in timely if dealing.payment.amount in paper.amounts}
    for group in _groups(timely):
        if sum(dealing.payment.amount for dealing in group) in paper.amounts:
            found.update(dealing.id for dealing in group)
    return [dealing for dealing in timely if dealing.id in found]


def _groups(dealings: Sequence[Dealing]) -> Iterator[list[Dealing]]:
    groups = defaultdict(list)
    for dealing in dealings:
        for other in (dealing.other, ""):
            groups[dealing.is_in, dealing.payment.currency, other].append(dealing)
    yield from groups.values()


def documented(paper: Paper, alerted: Sequence[Dealing]) -> list[Dealing]:
    """The right amount from the wrong payer is no explanation."""
    fitting = with_its_amounts(paper, alerted)
    crowds = {way: len({one.other for one in fitting if one.is_in == way}) >= MANY for way in (True, False)}
    return [dealing for dealing in fitting if crowds[dealing.is_in] or paper.may_mean(dealing)]


def habitual(alerted: Sequence[Dealing], rest: Sequence[Dealing]) -> list[Dealing]:
    """Those whose month with that counterparty, or in cash, is like several other months."""
    usual, now = _monthly(rest), _monthly(alerted)
    found = []
    for dealing in alerted:
        key = dealing.is_in, dealing.other
        level = now[key][dealing.month]
        months = [month for month, total in usual[key].items() if total * LIKE >= level and month not in now[key]]
        if len(months) >= (HABIT_MONTHS if dealing.other == CASH else HABIT_MONTHS - 1):
            found.append(dealing)
    return found


def _monthly(dealings: Sequence[Dealing]) -> dict[tuple[bool, str], dict[str, Decimal]]:
    totals: dict[tuple[bool, str], dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for dealing in dealings:
        totals[dealing.is_in, dealing.other][dealing.month] += dealing.weight
    return totals
