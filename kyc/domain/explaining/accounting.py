"""Which alerted payments something accounts for: a document with their amounts, or the subject's own habits."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from kyc.domain.documents.figures import WrittenAmount, amounts_in
from kyc.domain.documents.mentions import Mention
from kyc.domain.documents.text import forms_of
from kyc.domain.explaining.dealings import CASH, Dealing, just_under_the_line
from kyc.domain.screening.words import FILLERS, GENERIC, LEGAL_FORMS
from kyc.domain.thresholds import StructuringRule

MOST_DAYS_APART = 180  # between a document and a payment that it explains
MANY = 5  # payers, whom a document that gives their total wouldn't name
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
    def amounts(self) -> dict[Decimal, list[WrittenAmount]]:
        amounts = defaultdict(list)
        for written in amounts_in(self.text):
            amounts[written.amount].append(written)
        return dict(amounts)

    @property
    def may_explain(self) -> bool:
        """A victim's letter or a police order gives the amounts too. The subject's own papers may mention a court."""
        mention = self.mention
        is_their_own = self.is_filed and mention.trouble == "proceedings" and mention.bearing == "unread"
        return mention.bearing == "none" or is_their_own

    def gives(self, dealings: Sequence[Dealing]) -> bool:
        """Whether it has their total. They are of one currency."""
        total = sum((dealing.payment.amount for dealing in dealings), Decimal(0))
        return any(written.may_be_in(dealings[0].payment.currency) for written in self.amounts.get(total, []))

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
    """Those whose amount it gives, alone or as part of a total."""
    found = {dealing.id for group in _groups(paper, alerted) if paper.gives(group) for dealing in group}
    return [dealing for dealing in alerted if dealing.id in found]


def _groups(paper: Paper, alerted: Sequence[Dealing]) -> list[list[Dealing]]:
    """Each payment of its time by itself, and with the rest of its counterparty, of its price, and of its direction."""
    groups: dict[tuple[object, ...], list[Dealing]] = defaultdict(list)
    for dealing in filter(paper.is_timely, alerted):
        for shared in ((dealing.id,), ("with", dealing.other), ("of", dealing.payment.amount), ()):
            groups[dealing.is_in, dealing.payment.currency, shared].append(dealing)
    return list(groups.values())


def documented(paper: Paper, alerted: Sequence[Dealing]) -> list[Dealing]:
    """The right amount from the wrong payer is no explanation. Nor does one figure explain many nameless payments."""
    prices = Counter((dealing.is_in, dealing.payment.amount) for dealing in alerted)
    found = set()
    for group in filter(paper.gives, _groups(paper, alerted)):
        is_a_collection = paper.mention.is_link and len({dealing.other for dealing in group}) >= MANY
        for dealing in group:
            is_one_of_many = not group[1:] and not dealing.name and prices[dealing.is_in, dealing.payment.amount] > 1
            if is_a_collection or (paper.may_mean(dealing) and not is_one_of_many):
                found.add(dealing.id)
    return [dealing for dealing in alerted if dealing.id in found]


def habitual(alerted: Sequence[Dealing], rest: Sequence[Dealing], rule: StructuringRule) -> list[Dealing]:
    """Those whose month with that counterparty, or in cash, is like several others.

    Alerted months vouch for each other only if they look like takings or a standing charge: crime can be a habit too.
    """
    every = [*alerted, *rest]
    cash = [dealing for dealing in every if dealing.other == CASH and dealing.is_in]
    is_all_year = len({dealing.month for dealing in cash}) >= TAKINGS_MONTHS
    is_takings = is_all_year and 2 * len(just_under_the_line(cash, rule)) < len(cash)
    whole, quiet = _monthly(every), _monthly(rest)
    found = []
    for dealing in alerted:
        key = dealing.is_in, dealing.other
        is_standing = (is_takings and dealing.is_in) if dealing.other == CASH else has_a_plain_purpose(dealing)
        others = (whole if is_standing else quiet)[key]
        like = [month for month, total in others.items() if total * LIKE >= whole[key][dealing.month]]
        if len(set(like) - {dealing.month}) >= (CASH_MONTHS if dealing.other == CASH else HABIT_MONTHS):
            found.append(dealing)
    return found


def has_a_plain_purpose(dealing: Dealing) -> bool:
    """By its reference, in which a payer may write anything."""
    return bool(_EVERYDAY.search(dealing.payment.reference or ""))


def _monthly(dealings: Sequence[Dealing]) -> dict[tuple[bool, str], dict[str, Decimal]]:
    totals: dict[tuple[bool, str], dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for dealing in dealings:
        totals[dealing.is_in, dealing.other][dealing.month] += dealing.weight
    return totals
