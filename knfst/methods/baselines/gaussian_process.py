"""Gaussian-process regression on the constant label 1 (Kemmler, Rodner, Denzler 2010).

scikit-learn's regressor takes no precomputed kernel, so it could share no distances.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky, solve_triangular

from knfst.methods.errors import FitError
from knfst.methods.training import Fold, Matrix, Point, Scored, by_class


def mean(fold: Fold, point: Point) -> Scored:
    return by_class(fold, point, _negative_mean)


def variance(fold: Fold, point: Point) -> Scored:
    return by_class(fold, point, _variance)


def _negative_mean(fold: Fold, point: Point) -> Matrix:
    kernel, ones = fold.kernel(point), np.ones(len(fold.codes))
    weights = fold.from_kernel(kernel, lambda K: cho_solve((_factor(K, point), True), ones))
    return fold.against_kernel(kernel, lambda K: -(K @ weights))


def _variance(fold: Fold, point: Point) -> Matrix:
    kernel = fold.kernel(point)
    factor = fold.from_kernel(kernel, lambda K: _factor(K, point))

    def unexplained(K: Matrix) -> Matrix:
        whitened = solve_triangular(factor, K.T, lower=True, check_finite=False)
        return fold.test_diagonal(kernel) - np.einsum("ij,ij->j", whitened, whitened)

    return fold.against_kernel(kernel, unexplained)


def _factor(K: Matrix, point: Point) -> Matrix:
    K.flat[:: len(K) + 1] += point["alpha"] * K.diagonal().mean()
    try:
        return np.asarray(cholesky(K.T, lower=True, overwrite_a=True, check_finite=False))
    except LinAlgError:
        raise FitError("the kernel matrix is not positive definite; raise alpha") from None
