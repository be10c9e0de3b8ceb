"""Mahalanobis distance and linear PCA. One decomposition serves a whole grid."""

import numpy as np
from sklearn.decomposition import PCA

from knfst.methods.errors import FitError
from knfst.methods.training import Fold, Matrix, Point, Scored, by_class


def mahalanobis(fold: Fold, point: Point) -> Scored:
    return by_class(fold, point, _mahalanobis)


def pca(fold: Fold, point: Point) -> Scored:
    return by_class(fold, point, _reconstruction_error)


def _mahalanobis(fold: Fold, point: Point) -> Matrix:
    """Squared distance under (1 - s) covariance + s mean(variance) I, as `ShrunkCovariance`."""
    variances, along, across = _principal_axes(fold)
    floor = point["shrinkage"] * variances.sum() / fold.root.train.shape[1]
    shrunk = (1 - point["shrinkage"]) * variances + floor
    return fold.work("score", lambda: along @ (1 / shrunk) + across / floor)


def _reconstruction_error(fold: Fold, point: Point) -> Matrix:
    variances, along, across = _principal_axes(fold)
    count = np.searchsorted(np.cumsum(variances), point["variance"] * variances.sum()) + 1
    # With every direction kept, each error would be zero.
    kept = min(count, fold.root.train.shape[1] - 1)
    return fold.work("score", lambda: along[:, kept:].sum(axis=1) + across)


def _principal_axes(fold: Fold) -> tuple[Matrix, Matrix, Matrix]:
    """Variances along the axes, and test rows' squared extent along each and across them all."""

    def fit() -> PCA:
        if not np.ptp(fold.train, axis=0).any():
            raise FitError("all training rows of a model are equal, so they have no covariance")
        return PCA(svd_solver="full").fit(fold.train)

    def extents() -> tuple[Matrix, Matrix]:
        centred = fold.test - model.mean_
        along = (centred @ model.components_.T) ** 2
        return along, np.maximum(np.einsum("ij,ij->i", centred, centred) - along.sum(axis=1), 0)

    model = fold.work("fit", fit, "axes")
    return model.singular_values_**2 / len(fold.codes), *fold.work("score", extents, "extents")
