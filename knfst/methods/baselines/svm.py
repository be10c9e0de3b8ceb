"""Support vector machines, on the shared kernel matrices."""

import numpy as np
from sklearn.svm import SVC, OneClassSVM

from knfst.methods.training import Fold, Matrix, Point, Scored, by_class


def one_class(fold: Fold, point: Point) -> Scored:
    return by_class(fold, point, _outside_margin)


def one_vs_rest(fold: Fold, point: Point) -> Scored:
    """A row is novel when even the most confident machine does not claim it."""
    kernel = fold.kernel(point)
    machines = fold.from_kernel(
        kernel,
        lambda K: [
            SVC(kernel="precomputed", C=point["C"]).fit(K, fold.codes == code)
            for code in range(fold.n_classes)
        ],
    )
    margins = fold.against_kernel(
        kernel, lambda K: np.column_stack([machine.decision_function(K) for machine in machines])
    )
    return Scored(-margins.max(axis=1), margins.argmax(axis=1))


def _outside_margin(fold: Fold, point: Point) -> Matrix:
    kernel = fold.kernel(point)
    machine = fold.from_kernel(kernel, OneClassSVM(kernel="precomputed", nu=point["nu"]).fit)
    # libsvm's weights sum to nu x n; dividing by that makes classes of any size comparable.
    weight = point["nu"] * len(fold.codes)
    return fold.against_kernel(kernel, lambda K: -machine.decision_function(K) / weight)
