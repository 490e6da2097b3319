"""Which alerted payments something accounts for: a document with their amounts, or the subject's own habits."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from kyc.domain.documents.figures import amounts_in
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.text import forms_of
from kyc.domain.explaining.dealings import CASH, Dealing, just_under_the_line
from kyc.domain.screening.words import FILLERS, GENERIC, LEGAL_FORMS
from kyc.domain.thresholds import StructuringRule

MOST_DAYS_APART = 180  # between a document and a payment that it explains
MANY = 5  # payers of one stated price, whom a document wouldn't name
HABIT_MONTHS, CASH_MONTHS = 2, 3  # other months with a like sum
TAKINGS_MONTHS = 6
LIKE = 2  # times as much, at most
_EVERYDAY = re.compile(
    r"(?i)\b(?:rent|lease|salary|salaries|payroll|wages?|pension|mortgage|tuition|tax|insurance|premium|utilities)\b"
)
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
        """Whether it has the counterparty's name, as far as the payment gives one. A candidate needs that much."""
        words = [word for word in forms_of(dealing.name or "") if word not in _IDLE and len(word) > 2]
        if not words:
            return self.mention.is_link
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


def habitual(alerted: Sequence[Dealing], rest: Sequence[Dealing], rule: StructuringRule) -> list[Dealing]:
    """Those whose month with that counterparty, or in cash, is like several others.

    Alerted months vouch for each other only if they look like takings or a standing charge: crime can be a habit too.
    """
    every = [*alerted, *rest]
    cash = [dealing for dealing in every if dealing.other == CASH and dealing.is_in]
    is_takings = len({one.month for one in cash}) >= TAKINGS_MONTHS and 2 * len(just_under_the_line(cash, rule)) < len(
        cash
    )
    whole, quiet = _monthly(every), _monthly(rest)
    found = []
    for dealing in alerted:
        key = dealing.is_in, dealing.other
        is_standing = (is_takings and dealing.is_in) if dealing.other == CASH else is_everyday(dealing)
        others = (whole if is_standing else quiet)[key]
        like = [month for month, total in others.items() if total * LIKE >= whole[key][dealing.month]]
        if len(set(like) - {dealing.month}) >= (CASH_MONTHS if dealing.other == CASH else HABIT_MONTHS):
            found.append(dealing)
    return found


def is_everyday(dealing: Dealing) -> bool:
    """By its reference, in which a payer may write anything."""
    return bool(_EVERYDAY.search(dealing.payment.reference or ""))


def _monthly(dealings: Sequence[Dealing]) -> dict[tuple[bool, str], dict[str, Decimal]]:
    totals: dict[tuple[bool, str], dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for dealing in dealings:
        totals[dealing.is_in, dealing.other][dealing.month] += dealing.weight
    return totals
