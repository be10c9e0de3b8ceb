"""Mahalanobis distances, linear PCA and T². One decomposition serves a whole grid."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import svd

from knfst.methods.core.grouping import members_of
from knfst.methods.core.model import Model, Scored, by_class
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.checks import dense
from knfst.methods.null_space.targets import nearest_target

# An axis with less than this share of the variance is rounding noise.
_NO_VARIANCE = 1e-20


@dataclass(frozen=True, eq=False)
class Axes:
    """The principal axes of some rows, one in each row of `directions`. Equal rows have none."""

    mean: np.ndarray
    directions: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Axes":
        mean = X.mean(axis=0)
        if not np.ptp(X, axis=0).any():
            return cls(mean, X[:0], np.empty(0))
        _, lengths, directions = svd(X - mean, full_matrices=False, overwrite_a=True)
        return cls(mean, directions, lengths**2 / len(X))

    def extents(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's squared extent along each axis, and in all other directions together."""
        centred = X - self.mean
        along = matmul(centred, self.directions.T) ** 2
        return along, np.maximum(squared_norms(centred) - along.sum(axis=1), 0)

    def leading(self, variance: float = 1, n_components: int | None = None) -> int:
        """`n_components`, or else the number of axes that hold the share `variance`."""
        held = np.cumsum(self.variances)
        return n_components or int(np.searchsorted(held, variance * self.variances.sum())) + 1

    def shrunk(self, shrinkage: float, fallback: "Axes | None" = None) -> tuple[np.ndarray, float]:
        """The variances of (1 - s) covariance + s mean(variance) I: on the axes, and elsewhere.

        Rows without any spread, such as a class of one row, take the mean variance of `fallback`.
        """
        total = self.variances.sum() or (fallback.variances.sum() if fallback else 0)
        if not total:
            raise FitError("all training rows are equal, so they have no covariance")
        floor = shrinkage * total / len(self.mean)
        return (1 - shrinkage) * self.variances + floor, floor


@dataclass(frozen=True, eq=False)
class WeightedExtents(Model):
    """A weighted sum of a row's squared extents."""

    axes: Axes
    along: np.ndarray
    across: float

    def score(self, queries: Queries) -> Scored:
        novelty = np.empty(len(queries))
        for block in queries.blocks(len(self.axes.mean)):
            compute = partial(self._extents, queries, block)
            along, across = queries.work.shared((queries, self.axes), compute, block.start)
            novelty[block] = along @ self.along + across * self.across
        return Scored(novelty)

    def _extents(self, queries: Queries, block: slice) -> tuple[np.ndarray, np.ndarray]:
        return self.axes.extents(dense(queries.values[block]))


@dataclass(frozen=True, eq=False)
class RelativeDistance(Model):
    """The least squared distance to a class mean under the pooled covariance, less `background`."""

    within: Axes
    variances: np.ndarray
    floor: float
    means: np.ndarray
    background: WeightedExtents

    def whitened(self, X: np.ndarray) -> np.ndarray:
        centred, directions = X - self.background.axes.mean, self.within.directions
        along = matmul(centred, directions.T) * (self.variances**-0.5 - self.floor**-0.5)
        return centred * self.floor**-0.5 + matmul(along, directions)

    def score(self, queries: Queries) -> Scored:
        targets = self.whitened(self.means)
        blocks = (dense(queries.values[at]) for at in queries.blocks(self.means.shape[1]))
        found = [nearest_target(self.whitened(X), targets) for X in blocks]
        distances, nearest = map(np.concatenate, zip(*found, strict=True))
        return Scored(distances**2 - self.background.score(queries).novelty, nearest)


def axes_of(training: Training) -> Axes:
    return training.shared("axes", lambda: Axes.of(dense(training.values)))


def _distance(axes: Axes, shrinkage: float, fallback: Axes | None = None) -> WeightedExtents:
    variances, floor = axes.shrunk(shrinkage, fallback)
    return WeightedExtents(axes, 1 / variances, 1 / floor)


def mahalanobis(training: Training, shrinkage: float, per_class: bool = False) -> Model:
    """The squared distance under the covariance of scikit-learn's `ShrunkCovariance`."""

    def fit(part: Training) -> WeightedExtents:
        axes = axes_of(part)
        return _distance(axes, shrinkage, None if axes.variances.size else axes_of(training))

    return by_class(training, per_class, fit)


def relative_mahalanobis(training: Training, shrinkage: float) -> RelativeDistance:
    """Ren et al. 2021. The background is one Gaussian of all rows, shrunk like the classes'."""

    def pooled() -> tuple[np.ndarray, Axes]:
        X = dense(training.values)
        means = np.array([X[rows].mean(axis=0) for rows in members_of(training.codes)])
        return means, Axes.of(X - means[training.codes])

    means, within = training.shared("pooled", pooled)
    overall = axes_of(training)
    background = _distance(overall, shrinkage)
    return RelativeDistance(within, *within.shrunk(shrinkage, overall), means, background)


def pca(training: Training, per_class: bool = False, **leading: Any) -> Model:
    """The squared distance to the leading axes, which process control calls Q."""

    def fit(part: Training) -> WeightedExtents:
        axes = axes_of(part)
        # With every direction kept, each error would be zero.
        kept = min(axes.leading(**leading), len(axes.mean) - 1)
        return WeightedExtents(axes, (np.arange(len(axes.variances)) >= kept).astype(float), 1.0)

    return by_class(training, per_class, fit)


def hotelling(training: Training, per_class: bool = False, **leading: Any) -> Model:
    """T²: the squared extents along the leading axes, each over that axis's variance."""

    def fit(part: Training) -> WeightedExtents:
        axes = axes_of(part)
        if not axes.variances.size:  # a class of one row takes the axes of all rows
            axes = replace(axes_of(training), mean=axes.mean)
        if not axes.variances.size:
            raise FitError("all training rows are equal, so they have no principal axes")
        kept = np.arange(len(axes.variances)) < axes.leading(**leading)
        kept &= axes.variances > _NO_VARIANCE * axes.variances.sum()
        return WeightedExtents(axes, 1 / np.where(kept, axes.variances, np.inf), 0.0)

    return by_class(training, per_class, fit)
