"""Local KNFST: a model of its own for each test row."""

from functools import partial
from typing import Any, Self

import numpy as np

from knfst.methods.estimators.detector import Detector, encode_labels
from knfst.methods.kernels.rows import KernelRows
from knfst.methods.linalg.blocks import blas, slices
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.linalg.ridge import require_semidefinite, warn_if_raised
from knfst.methods.linalg.sampling import distinct_rows, evenly_spaced
from knfst.methods.null_space.exact import fit_null_space
from knfst.methods.null_space.neighbourhoods import Grams, solve_neighbourhoods
from knfst.methods.null_space.targets import Projection
from knfst.methods.parameters import check_count, check_number

CALIBRATION_ROWS = 2_000
# Up to here (0.5 GB), scoring many rows looks their neighbourhoods up in one kernel matrix.
_SHARED_GRAM_ROWS = 8_000


class LocalKNFST(Detector):
    """KNFST on each test row's most similar training rows (Bodesheim et al., WACV 2015).

    The `n_neighbors` rows with the largest kernel values are taken, and the one-class form is used
    where they share a label. With as many neighbours as rows this is `KNFST`, whose other
    arguments it has. Without labels, all rows form one class. The threshold comes from up to
    2,000 training rows, each scored without itself.
    """

    _matrices = 0

    def __init__(
        self,
        n_neighbors: int = 100,
        kernel: Any = "rbf",
        gamma: float | None = None,
        width: float = 0.25,
        alpha: float = 0.0,
        false_alarm_rate: float | None = 0.05,
        *,
        degree: int = 3,
        coef0: float = 1,
    ) -> None:
        self.n_neighbors, self.alpha, self.false_alarm_rate = n_neighbors, alpha, false_alarm_rate
        self.kernel, self.gamma, self.width = kernel, gamma, width
        self.degree, self.coef0 = degree, coef0

    def fit(self, X: Any, y: Any = None) -> Self:
        """Keep the rows X (or their kernel matrix) and labels y, and set the threshold."""
        check_count("n_neighbors", self.n_neighbors)
        check_number("alpha", self.alpha, allow_zero=True)
        X = self._training_input(X)
        self.classes_, codes = encode_labels(np.zeros(len(X), int) if y is None else y, len(X))
        kept = distinct_rows(X, codes)
        rows, self._codes = self._bind_kernel(X).take(kept), codes[kept]
        self._k, self._alpha = min(self.n_neighbors, len(kept)), self.alpha
        require_matrices(self._k, 3, "Lower n_neighbors.")
        self._gram = rows.gram(X) if self.kernel == "precomputed" else None
        if self._gram is not None:
            require_semidefinite(self._gram.copy())
        self._everyone: Projection | None = None
        scores = None
        if self._k == len(kept):
            space = fit_null_space(rows.gram(X), self._codes, self.alpha)
            self._everyone = space.solution.projection()
            scores = space.solution.left_out_scores(space.factor.into_inverse_diagonal())
        elif self.false_alarm_rate is not None:
            own = evenly_spaced(np.arange(len(kept)), CALIBRATION_ROWS)
            scores = self._score(rows, X[kept[own]], own)[0]
        self._set_threshold(scores)
        self._rows = rows
        return self

    def predict_class(self, X: Any) -> np.ndarray:
        """The class with the nearest target in each row's own model."""
        X = self._test_input(X)
        return self.classes_[self._score(self._rows, X)[1]]

    def _novelty(self, X: np.ndarray, diagonal: Any) -> np.ndarray:
        return self._score(self._rows, X)[0]

    def _score(
        self, rows: KernelRows, X: np.ndarray, own: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Novelty and class codes. `own` gives each row's index among the training rows."""
        if self._everyone is not None:
            distances = rows.map(self._everyone.distances, X)
            return distances.min(axis=1), distances.argmin(axis=1)
        grams, k = self._grams(rows, len(X)), self._k
        novelty, nearest = np.empty(len(X)), np.empty(len(X), dtype=np.intp)
        largest = self._alpha
        for block, K in rows.blocks(X):
            require_finite(K)
            if own is not None:
                K[np.arange(len(K)), own[block]] = -np.inf
            neighbours = np.sort(np.argpartition(K, -k, axis=1)[:, -k:], axis=1)
            similar = np.take_along_axis(K, neighbours, axis=1)
            # Threads only slow down problems this small.
            with blas().limit(limits=1 if k < 500 else None):
                novelty[block], nearest[block], used = solve_neighbourhoods(
                    grams, neighbours, similar, self._codes, self._alpha
                )
            largest = max(largest, used)
        warn_if_raised(self._alpha, largest)
        return novelty, nearest

    def _grams(self, rows: KernelRows, n_test: int) -> Grams:
        n, unused = len(rows), np.empty(0)
        if self._gram is not None:
            return partial(_looked_up, self._gram, np.arange(n))
        if n <= _SHARED_GRAM_ROWS and n_test * self._k**2 > n**2 / 4:
            order = np.argsort(self._codes)  # neighbours then lie close in memory
            return partial(_looked_up, rows.take(order).gram(unused), np.argsort(order))
        return lambda neighbours: np.array([rows.take(own).gram(unused) for own in neighbours])


def _looked_up(gram: np.ndarray, positions: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """The upper triangles, in four strips; looking values up costs as much as factorising."""
    at, k = positions[neighbours], neighbours.shape[1]
    found = np.zeros((len(at), k, k))
    for rows in slices(k, k // 4 + 1):
        flat = len(gram) * at[:, rows, None] + at[:, None, rows.start :]
        found[:, rows, rows.start :] = gram.take(flat, mode="wrap")  # the quickest bounds check
    return found
