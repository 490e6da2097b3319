"""What the alerted payments look like beside the subject's documents and their other months."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

from kyc.domain.cases import Outcome
from kyc.domain.explaining.accounting import (
    HABIT_MONTHS,
    Paper,
    documented,
    habitual,
    has_a_plain_purpose,
    with_its_amounts,
)
from kyc.domain.explaining.dealings import CASH, Dealing, in_words, just_under_the_line, weight_of, whom
from kyc.domain.explaining.proposal import GRAVE, SERIOUS, SLIGHT, Reason
from kyc.domain.thresholds import StructuringRule
from kyc.text import listing, quoted

MOSTLY = Decimal("0.8")
PASSED_ON = Decimal("0.7")
ONWARD_DAYS = 14
SMALL = Decimal("0.02")  # of the money that came in; everyday spending is no part of where it went


class PaymentReview:
    def __init__(
        self,
        alerted: Sequence[Dealing],
        rest: Sequence[Dealing],
        papers: Sequence[Paper],
        household: Collection[str],
        rule: StructuringRule,
    ) -> None:
        self._alerted = alerted
        self._rest = rest
        self._papers = papers
        self._documented = {
            paper.mention.document_id: documented(paper, alerted) for paper in papers if paper.may_explain
        }
        self._habitual = habitual(alerted, rest, rule)
        self._at_home = [dealing for dealing in alerted if dealing.party and dealing.party.id in household]
        usual = {dealing.id for dealing in self._habitual}
        split = just_under_the_line((dealing for dealing in alerted if dealing.id not in usual), rule)
        # Splitting cash to avoid a report is an offence whatever its source, so no document explains it.
        self._split = split if len(split) >= rule.min_items else []
        self._accounted = {
            one.id for group in (*self._documented.values(), self._habitual, self._at_home) for one in group
        }
        self._accounted -= {dealing.id for dealing in self._split}
        self.unexplained = [dealing for dealing in alerted if dealing.id not in self._accounted]
        self._known = _familiar(alerted, rest)

    @cached_property
    def explanation(self) -> Outcome | None:
        """Where the money came from is what must be accounted for. A receipt for spending it explains nothing."""
        came = [dealing for dealing in self._alerted if dealing.is_in] or self._alerted
        open_part = weight_of(dealing for dealing in came if dealing.id not in self._accounted)
        if not came or open_part > (1 - MOSTLY) * weight_of(came):
            return None
        return "explained" if self.explaining_documents else "false positive"

    @property
    def explaining_documents(self) -> list[str]:
        return [id for id, found in self._documented.items() if found]

    def reasons(self) -> Iterator[Reason]:
        yield from self._of_papers()
        if self._habitual and 5 * weight_of(self._habitual) >= weight_of(
            self._alerted
        ):  # not one salary among the rest
            text = f"Like sums moved in other months too, for {in_words(self._habitual)}, with {whom(self._habitual)}."
            yield Reason(side="innocent", points=self._points_for(self._habitual), text=text)
        if self._at_home:
            text = f"{whom(self._at_home)}, with their address and family name, account for {in_words(self._at_home)}."
            yield Reason(side="innocent", points=self._points_for(self._at_home), text=text)
        yield from self._of_flags()
        yield from self._of_cash()
        if self.unexplained and not self.explanation:
            yield from self._of_sources()
        yield from self._of_uses()

    def _points_for(self, dealings: Sequence[Dealing]) -> int:
        return SERIOUS if 2 * weight_of(dealings) >= weight_of(self._alerted) else 0

    def _of_papers(self) -> Iterator[Reason]:
        for paper in self._papers:
            source, fitting = paper.mention.source, with_its_amounts(paper, self._alerted)
            if not paper.may_explain:
                if fitting and not paper.mention.is_adverse:  # an adverse one is a reason by itself
                    text = f"{source} gives the amount of {in_words(fitting)}, but a person has yet to judge it."
                    if paper.is_filed or paper.mention.denial:
                        yield Reason(side="innocent", points=SLIGHT, text=text)
                    else:  # it reads as a complaint
                        yield Reason(side="bar", points=SERIOUS if paper.mention.trouble == "crime" else 0, text=text)
            elif found := self._documented[paper.mention.document_id]:
                text = f"{source} gives the amount of {in_words(found)}. Whether it is genuine wasn't checked."
                if not paper.mention.is_link:
                    text += " Nobody has confirmed that it is about them."
                yield Reason(side="innocent", points=self._points_for(found), text=text)
            elif fitting and paper.mention.is_link:
                text = f"{source} gives the amount of {in_words(fitting)}, but doesn't name {whom(fitting)}."
                yield Reason(side="concern", points=SLIGHT, text=text)
            elif paper.is_filed and self.unexplained and not self.explanation and max(paper.amounts, default=0) > 999:
                text = f"{source} is on their file, and fits none of the alerted payments in amount and date."
                yield Reason(side="concern", points=SLIGHT, text=text)

    def _of_flags(self) -> Iterator[Reason]:
        if barred := [one for one in self._alerted if one.party and one.party.sanctioned]:
            yield Reason(side="bar", points=GRAVE, text=f"They dealt with {whom(barred)}: {in_words(barred)}.")
        if watched := [one for one in self._alerted if one.party and one.party.on_watchlist]:
            yield Reason(side="concern", points=SERIOUS, text=f"They dealt with {whom(watched)}: {in_words(watched)}.")

    def _of_sources(self) -> Iterator[Reason]:
        text = f"No document or habit accounts for {in_words(self.unexplained)}."
        yield Reason(side="concern", points=SLIGHT, text=text)
        strangers = [
            one for one in self.unexplained if one.is_in and one.other not in self._known and one.other != CASH
        ]
        if self._known and 2 * weight_of(strangers) > weight_of(one for one in self.unexplained if one.is_in):
            text = f"{in_words(strangers)} came from {whom(strangers)}, with whom they had no regular dealings."
            yield Reason(side="concern", points=SLIGHT, text=text)
        everyday = [one for one in self.unexplained if has_a_plain_purpose(one)]
        if weight_of(everyday) >= MOSTLY * weight_of(self.unexplained):
            references = listing(dict.fromkeys(quoted(one.payment.reference or "") for one in everyday), 3)
            text = f"Their references are of everyday purposes, though a payer may write anything: {references}."
            yield Reason(side="innocent", points=SLIGHT, text=text)

    def _of_cash(self) -> Iterator[Reason]:
        deposits = [one for one in self.unexplained if one.other == CASH and one.is_in]
        if self._split:
            text = f"{in_words(self._split, 'cash payment')} are each just under the reporting line."
            yield Reason(side="concern", points=SERIOUS, text=text)
        elif deposits and not self.explanation:
            text = f"No record shows the source of {in_words(deposits, 'deposit')}."
            yield Reason(side="concern", points=SLIGHT, text=text)

    def _of_uses(self) -> Iterator[Reason]:
        """Of all but the money that a document explains: a habit or a reference doesn't make a mule's work innocent."""
        explained = {dealing.id for group in (*self._documented.values(), self._at_home) for dealing in group}
        explained &= self._accounted
        alerted = [dealing for dealing in self._alerted if dealing.id not in explained]
        came = [one for one in alerted if one.is_in and one.payment.timestamp]
        if weight_of(came) < (1 - MOSTLY) * weight_of(one for one in self._alerted if one.is_in):
            return
        least = SMALL * weight_of(came)
        days = sorted(one.day for one in came)
        onward = []
        for dealing in (*alerted, *self._rest):
            if dealing.is_in or dealing.weight <= least:
                continue
            is_soon = bisect_right(days, dealing.day) > bisect_left(days, dealing.day - ONWARD_DAYS)
            if is_soon and (dealing.other == CASH or dealing.other not in self._known):
                onward.append(dealing)
        if came and weight_of(onward) >= PASSED_ON * weight_of(came):
            text = f"Within {ONWARD_DAYS} days, {in_words(onward)} left in cash or for new payees: {whom(onward)}."
            yield Reason(side="concern", points=SERIOUS, text=text)


def _familiar(alerted: Sequence[Dealing], rest: Sequence[Dealing]) -> set[str]:
    """The counterparties from well before the alert, and those of several months apart from it."""
    began = min((dealing.day for dealing in alerted), default=0) - ONWARD_DAYS
    months = Counter(other for other, _ in {(dealing.other, dealing.month) for dealing in rest})
    return {dealing.other for dealing in rest if dealing.day < began or months[dealing.other] > HABIT_MONTHS}
