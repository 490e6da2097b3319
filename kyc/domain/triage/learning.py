"""Learning the queue's order from decisions, and applying it."""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np
from pydantic import BaseModel

from kyc.domain.snapshot.arrays import Floats, Ints, Mask
from kyc.domain.snapshot.register import Register
from kyc.domain.triage.alerts import Chance
from kyc.domain.triage.forest import Forest
from kyc.domain.triage.measures import RULES_SCORE, Columns, Measures
from kyc.domain.triage.order import Chances, Order
from kyc.progress import Progress
from kyc.schemas import Key

FOLDS = 5
RESAMPLES = 200
DOUBT = 0.025  # the share of resamples in which the rules may do as well
REASONS = 3
FEWEST_WITHOUT_FINDING = 50


class Model(BaseModel):
    measures: list[str]
    forest: Forest
    decided: dict[str, bool]  # as they stood in training, so that one version always gives one order
    may_raise: list[str]  # the labels of which it has seen enough decisions on subjects with no finding


def _table(columns: Columns, names: list[str], rows: Ints) -> Floats:
    return np.column_stack([columns[name][rows] for name in names])


def learn(measures: Measures, verdicts: Mapping[str, bool], progress: Progress) -> tuple[Order, Model | None]:
    from sklearn.metrics import average_precision_score
    from sklearn.model_selection import StratifiedKFold

    decided = {subject: verdicts[subject] for subject in sorted(verdicts) if subject in measures.row}
    subjects = list(decided)
    truth = np.array(list(decided.values()), bool)
    order = Order.of(decided)
    if not order.has_enough:
        return order, None

    rows = np.array([measures.row[subject] for subject in subjects])
    columns = measures.columns(decided)
    names = list(columns)
    held_out = np.zeros(len(rows))
    with progress.task("Learning the order", FOLDS) as advance:
        for known, unseen in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(rows, truth):
            own = measures.columns({subjects[place]: decided[subjects[place]] for place in known})
            forest = Forest.fit(_table(own, names, rows[known]), truth[known])
            held_out[unseen], _ = forest.explain(_table(own, names, rows[unseen]))
            advance(1)
    scores = columns[RULES_SCORE][rows]
    order.precision = float(average_precision_score(truth, held_out))
    order.rules_precision = float(average_precision_score(truth, scores))
    order.is_used = _is_clearly_better(truth, held_out, scores)
    if not order.is_used:
        return order, None
    unalerted = Counter(measures.subjects[row].label for row in rows[scores == 0])
    may_raise = [label for label, seen in unalerted.items() if seen >= FEWEST_WITHOUT_FINDING]
    forest = Forest.fit(_table(columns, names, rows), truth)
    return order, Model(measures=names, forest=forest, decided=decided, may_raise=may_raise)


def _is_clearly_better(truth: Mask, learned: Floats, rules: Floats) -> bool:
    """A paired bootstrap, so that a lucky split of few decisions doesn't replace the rules."""
    from sklearn.metrics import average_precision_score

    chance = np.random.default_rng(0)
    kinds = np.flatnonzero(truth), np.flatnonzero(~truth)
    losses = 0
    for _ in range(RESAMPLES):
        drawn = np.concatenate([chance.choice(kind, len(kind)) for kind in kinds])
        ours, theirs = (average_precision_score(truth[drawn], scores[drawn]) for scores in (learned, rules))
        losses += int(ours <= theirs)
    return losses <= DOUBT * RESAMPLES


def apply(model: Model, measures: Measures, register: Register, alerted: Collection[Key], least: float) -> Chances:
    """The chances of the alerted, and of anyone undecided whose chance is at least `least`."""
    table = _table(measures.columns(model.decided), model.measures, np.arange(len(measures.subjects)))
    shares, added = model.forest.explain(table)
    chances = Chances()
    for row, subject in enumerate(measures.subjects):
        if subject not in alerted:
            if shares[row] < least or subject.label not in model.may_raise or str(subject) in model.decided:
                continue
            chances.raised.append((subject, register.party(subject.id) if subject.label == "Customer" else None))
        telling = [place for place in np.argsort(-added[row])[:REASONS] if added[row, place] > 0]
        because = [f"{model.measures[place]}: {table[row, place]:,.0f}" for place in telling]
        chances.of[str(subject)] = Chance(share=round(shares[row], 6), because=because)
    return chances
