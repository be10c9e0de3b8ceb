"""Mahalanobis distances and linear PCA. One decomposition serves a whole grid."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import svd

from knfst.methods.core.model import Model, Scored, by_class
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.checks import dense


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


def axes_of(training: Training) -> Axes:
    return training.shared("axes", lambda: Axes.of(dense(training.values)))


def mahalanobis(training: Training, shrinkage: float, per_class: bool = False) -> Model:
    """The squared distance under the covariance of scikit-learn's `ShrunkCovariance`."""

    def fit(part: Training) -> WeightedExtents:
        axes = axes_of(part)
        variances, floor = axes.shrunk(
            shrinkage, None if axes.variances.size else axes_of(training)
        )
        return WeightedExtents(axes, 1 / variances, 1 / floor)

    return by_class(training, per_class, fit)


def pca(training: Training, variance: float, per_class: bool = False) -> Model:
    """The squared distance to the leading axes that hold the share `variance`."""

    def fit(part: Training) -> WeightedExtents:
        axes = axes_of(part)
        count = np.searchsorted(np.cumsum(axes.variances), variance * axes.variances.sum()) + 1
        # With every direction kept, each error would be zero.
        kept = min(count, len(axes.mean) - 1)
        return WeightedExtents(axes, (np.arange(len(axes.variances)) >= kept).astype(float), 1.0)

    return by_class(training, per_class, fit)
