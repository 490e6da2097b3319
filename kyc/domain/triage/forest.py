"""Boosted trees as plain numbers, so that a stored model is data that anyone can read, and never code."""

from typing import Any

import numpy as np
from pydantic import BaseModel

from kyc.domain.snapshot.arrays import Floats

LEAF = -1
TREES, DEPTH, LEARNING_RATE = 200, 3, 0.03


class _Tree(BaseModel):
    """One entry of each list for each node. A row goes left if its measure is at most the threshold."""

    measure: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    value: list[float]  # in log odds; at a fork, the mean of the rows that reached it


class Forest(BaseModel):
    base: float
    trees: list[_Tree]

    @classmethod
    def fit(cls, table: Floats, is_suspicious: Any) -> "Forest":
        from sklearn.ensemble import GradientBoostingClassifier

        fitted = GradientBoostingClassifier(
            n_estimators=TREES,
            max_depth=DEPTH,
            learning_rate=LEARNING_RATE,
            min_samples_leaf=5,
            subsample=0.7,
            max_features="sqrt",
            random_state=0,
        ).fit(table, is_suspicious)
        return cls.of(fitted)

    @classmethod
    def of(cls, fitted: Any) -> "Forest":
        innocent, suspicious = fitted.init_.class_prior_
        trees = [_copied(stage[0].tree_, fitted.learning_rate) for stage in fitted.estimators_]
        return cls(base=np.log(suspicious / innocent), trees=trees)

    def explain(self, table: Floats) -> tuple[Floats, Floats]:
        """Each row's chance, and what each of its measures added to the log odds."""
        rounded = table.astype(np.float32)  # as the trees were grown
        added = np.zeros(table.shape)
        for tree in self.trees:
            measure, threshold, left, right, value = (np.array(column) for _, column in tree)
            nodes = np.zeros(len(table), np.int64)
            while len(rows := np.flatnonzero(left[nodes] != LEAF)):
                forks = nodes[rows]
                nodes[rows] = np.where(rounded[rows, measure[forks]] <= threshold[forks], left[forks], right[forks])
                added[rows, measure[forks]] += value[nodes[rows]] - value[forks]
        odds = self.base + sum(tree.value[0] for tree in self.trees) + added.sum(axis=1)
        return 1 / (1 + np.exp(-odds)), added


def _copied(tree: Any, rate: float) -> _Tree:
    value = tree.value[:, 0, 0] * rate
    for node in reversed(range(tree.node_count)):  # children come after their fork
        children = [tree.children_left[node], tree.children_right[node]]
        if children[0] != LEAF:
            value[node] = np.average(value[children], weights=tree.weighted_n_node_samples[children])
    return _Tree(
        measure=tree.feature.tolist(),
        threshold=tree.threshold.tolist(),
        left=tree.children_left.tolist(),
        right=tree.children_right.tolist(),
        value=value.tolist(),
    )
