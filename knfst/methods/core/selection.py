"""Choosing a grid point from training rows alone, by leaving one known class out at a time."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from knfst.methods.core.grouping import claim_groups, members_of, sample
from knfst.methods.core.model import Fit, Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.core.work import Point
from knfst.methods.errors import FitError

FEWEST_CLASSES = 3
INNER_TRAIN_FRACTION = 0.75
# shortcut(training, classes, **params) gives each class's known and novel scores with no refit.
Shortcut = Callable[..., Iterator[tuple[np.ndarray, np.ndarray]]]


@dataclass
class Attempt:
    """How some work on a grid point ended. A failure's cause is the last remark."""

    status: str = "ok"
    remarks: list[str] = field(default_factory=list)


@contextmanager
def attempted() -> Iterator[Attempt]:
    """Turn warnings into remarks and an unfittable point into a status. Bugs pass through."""
    attempt, failure = Attempt(), []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield attempt
        except (FitError, MemoryError, TimeoutError) as error:
            attempt.status = "timeout" if isinstance(error, TimeoutError) else "failed"
            failure.append(str(error) or type(error).__name__)
    remarks = [str(each.message) for each in caught if issubclass(each.category, UserWarning)]
    attempt.remarks += [*dict.fromkeys(remarks), *failure]


def finite_scores(model: Model, queries: Queries) -> Scored:
    scored = model.score(queries)
    if not np.isfinite(scored.novelty).all():
        raise FitError("some scores are NaN or infinite")
    return scored


def auc(known: np.ndarray, novel: np.ndarray) -> float:
    """The chance that a novel row scores above a known one, with ties counted half."""
    known = np.sort(known)
    below = np.searchsorted(known, novel, "left") + np.searchsorted(known, novel, "right")
    return float(below.mean() / (2 * len(known)))


@dataclass(frozen=True, eq=False)
class Validation:
    """The mean AUC of telling a known class from the others, were it unknown."""

    training: Training
    fit: Fit
    shortcut: Shortcut | None
    max_held_out: int

    @cached_property
    def classes(self) -> list[int]:
        codes, rng = np.arange(self.training.n_classes), np.random.default_rng(self.training.seed)
        return sample(codes, self.max_held_out, rng).tolist()

    @cached_property
    def folds(self) -> list[tuple[Training, Queries, np.ndarray]]:
        """For each held-out class: rows to refit on, rows to score, and which of those are novel.

        The known rows to score depend on the training rows and the seed only, so all methods
        share them.
        """
        training, members = self.training, members_of(self.training.codes)
        groups = np.arange(len(training)) if training.groups is None else training.groups
        # A class of one row or one group cannot be divided, and trains whole.
        divisible = [rows for rows in members if np.ptp(groups[rows]) > 0]
        wanted = [int(len(rows) * INNER_TRAIN_FRACTION) for rows in divisible]
        trains = claim_groups(divisible, wanted, groups, np.random.default_rng(training.seed))
        for rows in members:
            if not trains[rows].any():
                trains[rows] = True
        folds = []
        for code in self.classes:
            novel = training.codes == code
            scored = np.flatnonzero(novel | ~trains)
            if not novel[scored].all():
                part = training.part(np.flatnonzero(trains & ~novel))
                folds.append((part, training.held_out(scored), novel[scored]))
        return folds

    def _refitted(self, point: Point) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        if not self.folds:
            raise FitError("the known classes are too small to hold rows out")
        for part, queries, novel in self.folds:
            scores = finite_scores(self.fit(part, **point), queries).novelty
            yield scores[~novel], scores[novel]

    def tried(self, point: Point) -> tuple[float | None, Attempt]:
        """The point's AUC, or None if it cannot be fitted, and how the attempt ended."""
        with attempted() as attempt:
            shortcut = self.shortcut and self.shortcut(self.training, self.classes, **point)
            sides = shortcut or self._refitted(point)
            return float(np.mean([auc(known, novel) for known, novel in sides])), attempt
        return None, attempt


def best_point(validation: Sequence[float | None], default: int) -> int:
    """The highest validation AUC. Ties go to the default point, and then to the first."""
    # Rounded, so that the order of a floating-point sum cannot break a tie.
    ranks = [-1.0 if auc is None else round(auc, 12) for auc in validation]
    return default if ranks[default] == max(ranks) else ranks.index(max(ranks))
