"""The detector behind the benchmark, `fit`, `score` and `rank`: features, then a method."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from knfst.data.dataset import Dataset
from knfst.detector.cross_fit import Method, left_out_by_folds, training_of
from knfst.detector.dependence import inferred_folds
from knfst.features.parts import FOLDS, Parts, fold_numbers, whole_folds
from knfst.features.pipeline import Pipeline
from knfst.methods.core.cross_fit import left_out_novelty
from knfst.methods.core.duplicates import unseen_share
from knfst.methods.core.grouping import Codes, Rows, codes_of
from knfst.methods.core.model import LeftOut, Model, Scored
from knfst.methods.core.neighbours import nearest_rows
from knfst.methods.core.queries import Queries
from knfst.methods.core.reach import Reach
from knfst.methods.core.selection import finite_scores
from knfst.methods.core.threshold import Threshold, Verdicts, calibrate
from knfst.methods.core.training import Progress, Training
from knfst.methods.errors import FitError
from knfst.methods.kernels.rows import KernelRows
from knfst.methods.linalg.sparse import Features, as_features

_MOST_ROWS_REFITTED = 2000


@dataclass(frozen=True, eq=False)
class Items:
    """Items to score. If their parts are in memory, the models of a grid share their distances."""

    parts: Parts
    training: Training

    def queries(self) -> Iterable[Queries]:
        return self._kept or (Queries(as_features(block)) for block in self.parts.blocks)

    def score(self, model: Model) -> tuple[Scored, np.ndarray]:
        """The items' scores, and those of their parts."""
        blocks = [finite_scores(model, queries) for queries in self.queries()]
        parts = blocks[0] if len(blocks) == 1 else Scored.joined(blocks)
        items = Scored(self.parts.gather(parts.novelty)) if self.parts.gather else parts
        return items, parts.novelty

    @cached_property
    def _kept(self) -> list[Queries]:
        blocks = self.parts.blocks if isinstance(self.parts.blocks, list) else []
        return [self.training.queries(block, self.parts.diagonal) for block in blocks]


@dataclass(frozen=True, eq=False)
class Scores:
    """What a detector says of some items."""

    items: Items
    scored: Scored
    of_parts: np.ndarray


@dataclass(frozen=True, eq=False)
class Detector:
    """`codes` numbers the class of each row of the dataset that the `features` learned from.

    With `folds`, those rows are left out together for the threshold, and the features are learned
    again without them.
    """

    features: Pipeline
    codes: Codes
    method: Method
    training: Training
    fitted: Model
    folds: list[Rows]

    @classmethod
    def fit(
        cls, features: Pipeline, codes: Codes, method: Method, rate: float | None = None
    ) -> Self:
        """With a false-alarm `rate`, a method that can also gives its left-out scores."""
        training = training_of(features.learned, codes)
        folds = _threshold_folds(features) if rate else features.learned.folds()
        if rate and not folds:
            training = replace(training, false_alarm_rate=rate)
        return cls(features, codes, method, training, method(training), folds)

    def score(self, rows: Dataset | Parts) -> Scores:
        items = Items(rows if isinstance(rows, Parts) else self.features.parts(rows), self.training)
        return Scores(items, *items.score(self.fitted))

    def nearest(self, scores: Scores, rows: Features, count: int) -> Rows:
        """For `rows`, one of each item's parts, the dataset's rows that own the nearest parts."""
        count = min(count, len(self.training))
        found = scores.scored.neighbours
        if found is None or found[0].shape[1] < count:
            found = nearest_rows(Queries(rows), self._known_rows, count)
        return np.asarray(self.features.learned.owners[found[0][:, :count]])

    def verdicts(self, scores: Scores, threshold: Threshold) -> tuple[Verdicts, np.ndarray]:
        """With each item's distance from the training rows, as the rule for far rows takes it."""
        parts, reach, found = scores.items.parts, threshold.reach, scores.scored.neighbours
        if parts.grids is not None and self.fitted.orders_far_rows:
            distances = np.zeros(len(parts.grids))  # it would double the time, and add nothing
        elif found is not None and reach.is_euclidean:
            distances = found[1][:, 0]
        else:
            distances = parts.gathered(map(reach.nearest_distances, scores.items.queries()))
        verdicts = threshold.verdicts(scores.scored, reach.is_far(distances))
        if parts.breaches is not None:
            broken = threshold.verdicts(scores.scored, verdicts.is_far | parts.breaches.any(axis=1))
            verdicts = replace(broken, is_far=verdicts.is_far)
        return verdicts, distances

    def threshold(
        self, rate: float, repeats: np.ndarray | None = None, left_out: LeftOut | None = None
    ) -> Threshold:
        """From the training rows' left-out scores, which an earlier, equal fit may supply.

        `repeats` counts the duplicates that each training row stands for, itself included.
        """
        learned, training = self.features.learned, replace(self.training, false_alarm_rate=rate)
        if self.folds:
            left_out = left_out or left_out_by_folds(
                learned, self.folds, self.codes, self.method, self.fitted
            )
            training = replace(training, groups=self.units[learned.owners])
        fitted = replace(self.fitted, left_out=left_out) if left_out else self.fitted
        threshold = calibrate(fitted, self.method, training)
        # The dropped duplicates may show that no other rows occur.
        if repeats is not None and repeats.max() > 1 and not self.features.spec["parts"]:
            share = unseen_share(
                training.part(np.arange(len(training)).repeat(repeats[learned.owners]))
            )
            if share < 1:
                reach = Reach(self._known_rows, self.training.groups, rate, unseen_share=share)
                return replace(threshold, reach=reach)
        return threshold

    @cached_property
    def units(self) -> Codes:
        """Numbers the dataset's rows that are left out together: by their fold, or their group."""
        groups = self.features.known.dataset.groups
        if self.folds:
            return fold_numbers(self.folds, len(self.codes))
        if groups is None:
            return np.arange(len(self.codes))
        return codes_of(groups)

    @cached_property
    def _known_rows(self) -> KernelRows:
        return self.training.euclidean_rows()


def _threshold_folds(features: Pipeline) -> list[Rows]:
    learned, rows, groups = features.learned, features.known.train, features.known.dataset.groups
    folds = inferred_folds(learned) or learned.folds()
    if folds or not _fits_closely(features):
        return folds
    return whole_folds(rows, np.arange(len(rows)) % FOLDS if groups is None else groups[rows])


def _fits_closely(features: Pipeline) -> bool:
    """Whether a row that the features learned from scores notably lower than a new one.

    A scale from n independent units shortens their distances by a share in proportion to 1/n, and
    distances in d columns differ by a share in proportion to 1/√d.
    """
    rows, groups = features.known.train, features.known.dataset.groups
    if features.spec["fits_closely"]:
        return True
    if len(rows) > _MOST_ROWS_REFITTED:
        return False
    units = len(rows) if groups is None else len(np.unique(groups[rows]))
    return 1 < units < features.spec["units_needed"] * math.sqrt(features.values[:1].size)


def self_ranked(features: Pipeline, method: Method, progress: Progress | None = None) -> np.ndarray:
    """Each training row's novelty under a fit that did not see it, in the order of the dataset."""
    learned = features.learned
    if not np.array_equal(learned.owners, features.known.train):
        raise FitError("ranking needs features that give one row for each item")
    training = training_of(learned, np.zeros(len(features.known.dataset), np.intp))
    return left_out_novelty(method, training, progress)[np.argsort(learned.owners)]
