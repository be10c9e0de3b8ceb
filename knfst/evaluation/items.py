"""A method on the parts of items: its training rows, the items' scores, and their threshold."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from knfst.data.payloads import KernelMatrix
from knfst.errors import InputError
from knfst.features.parts import Learned, Parts
from knfst.methods.core.grouping import Rows
from knfst.methods.core.model import LeftOut, Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.selection import finite_scores
from knfst.methods.core.threshold import Calibration, calibrate, scores_for
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.sparse import as_features


def training_of(learned: Learned, codes: Rows) -> Training:
    """`codes` has an entry for each row of the dataset. An item's parts share a group."""
    dataset, owners = learned.known.dataset, learned.owners
    names = owners if dataset.groups is None else dataset.groups[owners]
    distinct, groups = np.unique(names, return_inverse=True)
    is_grouped = len(distinct) < len(owners) if dataset.groups is None else True
    return Training(
        as_features(learned.matrix),
        np.unique(codes[owners], return_inverse=True)[1],
        groups if is_grouped and (len(distinct) > 1 or dataset.times is None) else None,
        learned.known.seed,
        isinstance(dataset.payload, KernelMatrix),
    )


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
        novelty = np.concatenate([block.novelty for block in blocks])
        if self.parts.gather:
            return Scored(self.parts.gather(novelty)), novelty
        if len(blocks) == 1:
            return blocks[0], novelty
        nearest = [block.nearest for block in blocks if block.nearest is not None]
        return Scored(novelty, np.concatenate(nearest) if nearest else None), novelty

    def are_far(self, calibration: Calibration) -> np.ndarray:
        return self.parts.gathered(map(calibration.reach.excess, self.queries())) > 1

    @cached_property
    def _kept(self) -> list[Queries]:
        blocks = self.parts.blocks if isinstance(self.parts.blocks, list) else []
        return [self.training.queries(block, self.parts.diagonal) for block in blocks]


def calibrated(
    learned: Learned, codes: Rows, fit: Callable[[Training], Model], false_alarm_rate: float
) -> tuple[Model, Calibration]:
    """A model and its threshold. With folds, the features are learned again for each one too."""
    training, folds = training_of(learned, codes), learned.folds()
    rated = replace(training, false_alarm_rate=false_alarm_rate)
    if not folds:
        model = fit(rated)
        return model, calibrate(model, fit, rated)
    model, fold_of = fit(training), np.zeros(len(codes), dtype=int)
    scores, scored, failure = [], [], None
    for number, rows in enumerate(folds):
        fold_of[rows] = number
        if not len(own := learned.scored_among(rows)):
            continue
        try:
            fewer, parts = learned.left_out(rows)
            trial = fit(trained := training_of(fewer, codes))
        except (FitError, InputError) as error:  # such as when a class is left out whole
            failure = error
            continue
        by_block = (scores_for(model, trial, each) for each in Items(parts, trained).queries())
        scores.append(parts.gathered(by_block))
        scored.append(own)
    if not scores:
        raise FitError(f"No threshold can be set, since without a tenth of the rows {failure}")
    left_out = LeftOut(np.concatenate(scores), codes[np.concatenate(scored)])
    by_fold = replace(rated, groups=fold_of[learned.owners])
    return model, calibrate(replace(model, left_out=left_out), fit, by_fold)
