"""Choosing a grid point from training rows alone, by leaving one known class out at a time."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from knfst.evaluation.metrics import detection_metrics
from knfst.evaluation.splits import Rows, claim_groups, sample
from knfst.methods.errors import FitError
from knfst.methods.training import Fold, Point, Scored

FEWEST_CLASSES = 3
INNER_TRAIN_FRACTION = 0.75


def held_out_classes(n_classes: int, cap: int, seed: int) -> list[int]:
    return [int(code) for code in sample(np.arange(n_classes), cap, np.random.default_rng(seed))]


class InnerFolds:
    """For each held-out class: the others' rows to refit on, and an inner hold-out to score.

    The hold-out depends on the split and the seed only, so all methods share it.
    """

    def __init__(self, fold: Fold, groups: Rows, classes: Sequence[int]) -> None:
        members = [np.flatnonzero(fold.codes == code) for code in range(fold.n_classes)]
        # A class of one row or one group cannot be divided, and trains whole.
        divisible = [rows for rows in members if np.ptp(groups[rows]) > 0]
        wanted = [int(len(rows) * INNER_TRAIN_FRACTION) for rows in divisible]
        trains = claim_groups(divisible, wanted, groups, np.random.default_rng(fold.seed))
        for rows in members:
            if not trains[rows].any():
                trains[rows] = True
        self.folds: list[tuple[Fold, NDArray[np.bool_]]] = []
        for code in classes:
            held_out = fold.codes == code
            probes = np.flatnonzero(held_out | ~trains)
            if not held_out[probes].all():
                part = fold.part(np.flatnonzero(trains & ~held_out), probes)
                self.folds.append((part, held_out[probes]))

    def auc(self, score: Callable[[Fold, Point], Scored], point: Point) -> float:
        if not self.folds:
            raise FitError("the known classes are too small to hold rows out")
        each = [detection_metrics(novel, score(part, point).novelty) for part, novel in self.folds]
        return float(np.mean([metrics["auc"] for metrics in each]))


def best_point(validation: Sequence[float | None], default: int) -> int:
    """The highest validation AUC. Ties go to the default point, and then to the first."""
    # Rounded, so that the order of a floating-point sum cannot break a tie.
    ranks = [-1.0 if auc is None else round(auc, 12) for auc in validation]
    return default if ranks[default] == max(ranks) else ranks.index(max(ranks))
