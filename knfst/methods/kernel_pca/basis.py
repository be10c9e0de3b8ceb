"""The principal axes in kernel space, from a kernel matrix or from landmarks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knfst.methods.core.landmarks import Landmarks
from knfst.methods.linalg.blocks import matmul
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.eigen import leading_eigenpairs
from knfst.methods.linalg.sparse import Features

# Centring leaves rounding noise in proportion to the trace that the matrix had before.
_NEGLIGIBLE = 1e-13
# An error below this share of the terms that cancel in it is rounding noise, and counts as zero.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Basis:
    """The mean and the axes, as weights on the training rows or the landmarks."""

    eigenvalues: np.ndarray
    axes: np.ndarray
    mean: np.ndarray
    mean_coordinates: np.ndarray
    mean_norm: float

    def coordinates(self, K_test: np.ndarray) -> np.ndarray:
        """b_j for each row, from its kernel values."""
        return matmul(K_test, self.axes) - self.mean_coordinates

    def errors(self, K_test: np.ndarray, diagonal: np.ndarray, counts: Sequence[int]) -> np.ndarray:
        """k(x, x) - 2 mean(k) + mean(K) - Σ_{j ≤ q} b_j², with a column for each q in `counts`."""
        to_mean = diagonal[:, None] - 2 * matmul(K_test, self.mean[:, None]) + self.mean_norm
        explained = np.pad(self.coordinates(K_test) ** 2, [(0, 0), (1, 0)]).cumsum(axis=1)
        errors = to_mean - explained[:, np.minimum(counts, len(self.eigenvalues))]
        return np.where(errors <= _ROUNDING * (diagonal[:, None] + self.mean_norm), 0, errors)

    def expansion(self, coordinates: np.ndarray, add_mean: bool) -> np.ndarray:
        """The weights g of the kernel-space points that have these leading coordinates."""
        return coordinates @ self.axes[:, : coordinates.shape[1]].T + add_mean * self.mean


def single_precision_noise(K: np.ndarray) -> float:
    """The eigenvalue that rounding can cause, if the user's matrix was ever held in float32."""
    some = K[:8]
    with np.errstate(over="ignore"):
        exact_counts = (some % 1 == 0).all() and np.abs(some).max() < 2**24
        if exact_counts or (some.astype(np.float32) != some).any():
            return 0.0
    return float(8 * np.finfo(np.float32).eps * K.trace() / np.sqrt(len(K)))


def fit_basis(K: np.ndarray, n_components: int | None, slack: float = 0, noise: float = 0) -> Basis:
    """Kernel PCA on a symmetric K, which is overwritten. Eigenvalues up to `noise` are dropped."""
    n, floor = len(K), max(noise, _NEGLIGIBLE * K.trace())
    means = require_finite(K.mean(axis=0))
    K -= means
    K -= (means - means.mean())[:, None]
    values, vectors = leading_eigenpairs(K, n_components or n, floor, slack)
    # Axes whose weights sum to zero make it needless to centre a test row's kernel values.
    axes = _signed(vectors - vectors.mean(axis=0)) / np.sqrt(values)
    return Basis(values, axes, np.full(n, 1 / n), means @ axes, float(means.mean()))


@dataclass(frozen=True, eq=False)
class Moments:
    """The sums over some rows' Nyström features from which their principal axes follow."""

    count: int
    scatter: np.ndarray
    total: np.ndarray

    @classmethod
    def of(cls, landmarks: Landmarks, X: Features, indices: np.ndarray) -> "Moments":
        return cls(len(indices), *landmarks.moments(X, np.sort(indices), np.zeros(X.shape[0], int)))

    def __add__(self, other: "Moments") -> "Moments":
        count = self.count + other.count
        return Moments(count, self.scatter + other.scatter, self.total + other.total)

    def basis(self, landmarks: Landmarks, n_components: int | None) -> Basis:
        mean, floor = self.total[:, 0] / self.count, _NEGLIGIBLE * self.scatter.trace()
        centred = self.scatter - self.count * np.outer(mean, mean)
        values, vectors = leading_eigenpairs(centred, n_components or len(mean), floor)
        vectors = _signed(vectors)
        axes, weights = landmarks.weights(vectors), landmarks.weights(mean[:, None])[:, 0]
        return Basis(values, axes, weights, mean @ vectors, float(mean @ mean))


def _signed(vectors: np.ndarray) -> np.ndarray:
    """Each column with its largest entry positive, in C order."""
    largest = vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])]
    return np.ascontiguousarray(vectors * np.sign(largest))
