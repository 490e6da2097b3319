"""How alike two names are, and why: how well their words fit, less a cost for each doubt."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from kyc.domain.screening.alignment import AN_INITIAL, Pair, align
from kyc.domain.screening.names import Name, Rarity, general_rarity

__all__ = ["THRESHOLD", "Comparison", "Name", "compare"]

THRESHOLD = 0.78
FAMILY_WEIGHT = 1.5
EXTRA_NAME = 0.05  # a middle name that one side lacks
CONFLICT = 0.3  # each side has a word that the other lacks
BRANCH = 0.15  # at most, for the words that name a branch, since it is the same legal person
_CHILD_OF = ("bin", "ibn", "bint")


class Comparison(NamedTuple):
    score: float
    reasons: list[str]


class _Doubt(NamedTuple):
    reason: str
    cost: float


class _Aligned:
    """Two names, the words that they share, and the words that each has to spare."""

    def __init__(self, left: Name, right: Name) -> None:
        self.left = left
        self.right = right
        self.pairs = align(left, right)
        self.telling: list[Pair] = []  # a shared "Ltd" or "van" tells nothing
        paired_left: set[int] = set()
        paired_right: set[int] = set()
        for pair in self.pairs:
            paired_left.update(pair.left)
            paired_right.update(pair.right)
            if not (left.minor.issuperset(pair.left) and right.minor.issuperset(pair.right)):
                self.telling.append(pair)
        self.spelled_out = [pair for pair in self.telling if pair.how != AN_INITIAL]
        self.spare_left = [place for place in left.major if place not in paired_left]
        self.spare_right = [place for place in right.major if place not in paired_right]
        self.spare_words = [left.words[place].text for place in self.spare_left]
        self.spare_words += [right.words[place].text for place in self.spare_right]


def compare(left: Name, right: Name, rarity: Rarity = general_rarity) -> Comparison:
    aligned = _Aligned(left, right)
    if not aligned.spelled_out:
        return Comparison(0, ["no word matches"])

    weights = [_weight(left, right, pair, rarity) for pair in aligned.telling]
    weighted_fits = [pair.fit * weight for pair, weight in zip(aligned.telling, weights, strict=True)]
    fit = sum(weighted_fits) / sum(weights)
    if left.is_person:
        doubts = list(_doubts_about_people(aligned, rarity))
    else:
        doubts = list(_doubts_about_companies(aligned, rarity, fit, sum(weights)))
    score = fit - sum(doubt.cost for doubt in doubts)
    return Comparison(round(max(0, score), 3), _reasons(aligned, doubts))


def _weight(left: Name, right: Name, pair: Pair, rarity: Rarity) -> float:
    """A rare word counts for more than a common one, and a family name for more than a given one."""
    weight = math.sqrt(min(rarity(left.text_at(pair.left)), rarity(right.text_at(pair.right))))
    if left.is_person and (left.major[-1] in pair.left or right.major[-1] in pair.right):
        return weight * FAMILY_WEIGHT
    return weight


def _doubts_about_people(aligned: _Aligned, rarity: Rarity) -> Iterator[_Doubt]:
    spare = aligned.spare_words
    words_shared = sum(max(len(pair.left), len(pair.right)) for pair in aligned.telling)
    further_names = sum(rarity(text) for text in spare if len(text) > 1)
    mostly_initials = len(aligned.spelled_out) < 2

    if aligned.spare_left and aligned.spare_right:
        yield _Doubt("each has a name that the other lacks", CONFLICT)
    if spare and words_shared < 2:
        yield _Doubt("only one name is shared", CONFLICT)
    if further_names:
        yield _Doubt("one has further names", EXTRA_NAME * min(3, further_names))
    if _family_name_is_spare(aligned):
        yield _Doubt("the family name is missing", EXTRA_NAME)
    if mostly_initials and len(aligned.telling) > 1 and spare:
        yield _Doubt("too little is spelled out", 0.12)
    if mostly_initials and _family_name_is_an_initial(aligned):
        yield _Doubt("the family name is only an initial", CONFLICT)
    if _lineage_differs(aligned):
        yield _Doubt("the son's and the father's names are swapped", CONFLICT)
    if sum(pair.fit < 0.9 and len(aligned.left.text_at(pair.left)) <= 4 for pair in aligned.spelled_out) > 1:
        yield _Doubt("two short names differ", 0.1)
    if all(pair.fit < 0.9 for pair in aligned.telling):
        yield _Doubt("no name is quite the same", 0.1)


def _family_name_is_spare(aligned: _Aligned) -> bool:
    if aligned.spare_left:
        return aligned.left.major[-1] in aligned.spare_left
    return aligned.right.major[-1] in aligned.spare_right


def _family_name_is_an_initial(aligned: _Aligned) -> bool:
    for pair in aligned.pairs:
        if aligned.left.major[-1] in pair.left and aligned.right.major[-1] in pair.right:
            return pair.how == AN_INITIAL
    return False


def _lineage_differs(aligned: _Aligned) -> bool:
    """Ali bin Omar is not Omar bin Ali, though words may otherwise come in any order."""
    for name in (aligned.left, aligned.right):
        links = [place for place, own in enumerate(name.words) if own.text in _CHILD_OF]
        if links != [1]:
            return False
    starts = {(pair.left.start, pair.right.start) for pair in aligned.pairs}
    return (0, 2) in starts and (2, 0) in starts


def _doubts_about_companies(aligned: _Aligned, rarity: Rarity, fit: float, shared_weight: float) -> Iterator[_Doubt]:
    spare = aligned.spare_words
    if not spare:
        return
    if any(text.isdigit() for text in spare):
        yield _Doubt("the numbers differ", 0.5)
    if aligned.spare_left and aligned.spare_right:
        yield _Doubt("each has a word that the other lacks", CONFLICT)

    # Spare words take their share of the whole weight off the fit. One of under three letters weighs less.
    spare_weight = sum(rarity(text) * min(1, len(text) / 3) for text in spare)
    cost = fit * spare_weight / (spare_weight + shared_weight) + 0.03
    if "branch" in spare and len(aligned.telling) > 1:
        cost = min(cost, BRANCH)
    yield _Doubt("one has further words", cost)


def _reasons(aligned: _Aligned, doubts: list[_Doubt]) -> list[str]:
    reasons = []
    for pair in sorted(aligned.telling, key=lambda pair: pair.left.start):
        text = aligned.left.text_at(pair.left)
        if pair.fit == 1:
            reasons.append(f"{text}: the same")
        else:
            reasons.append(f"{text} ~ {aligned.right.text_at(pair.right)}: {pair.how}")
    if aligned.spare_words:
        reasons.append(f"unmatched: {', '.join(aligned.spare_words)}")
    for doubt in doubts:
        reasons.append(f"{doubt.reason} (−{doubt.cost:.2f})")
    return reasons
