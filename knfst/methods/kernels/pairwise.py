"""The costly matrices of distances or products that several kernels share."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from knfst.methods.linalg.blocks import (
    blas_threads,
    matmul,
    slices,
    squared_norms,
    strips,
    upper_gram,
)

_TILE_VALUES = 2**15


def _dot(X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    return upper_gram(X) if Z is None else matmul(X, Z.T)


def _unit_rows(X: np.ndarray) -> np.ndarray:
    norms = np.sqrt(squared_norms(X))
    return X / np.where(norms > 0, norms, 1)[:, None]


def _cosine(X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    return _dot(_unit_rows(X), None if Z is None else _unit_rows(Z))


def _sqeuclidean(X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    # ‖x‖² - 2x·z + ‖z‖² cancels badly far from the origin. A median, unlike a mean, stays among
    # the rows when one of them is huge.
    reference = X if Z is None else Z
    centre = np.median(reference[:: max(1, len(reference) // 15)], axis=0)
    X, Z = X - centre, None if Z is None else Z - centre
    x_norms = squared_norms(X)
    z_norms = x_norms if Z is None else squared_norms(Z)
    D = _dot(X, Z)
    for rows, columns in strips(D.shape, upper=Z is None):
        strip = D[rows, columns]
        strip *= -2
        strip += x_norms[rows, None]
        strip += z_norms[columns]
        np.abs(strip, out=strip)
    if Z is None:
        np.fill_diagonal(D, 0)
    return D


def _tiled(
    distance: Callable[[np.ndarray, np.ndarray], np.ndarray],
    X: np.ndarray,
    Z: np.ndarray | None,
    size: int,
) -> np.ndarray:
    """Distances that BLAS cannot compute, `size` rows of Z at a time, on BLAS's thread budget."""
    other = X if Z is None else Z
    D = np.zeros((len(X), len(other)))

    def fill(columns: slice) -> None:
        rows = slice(columns.stop if Z is None else None)
        D[rows, columns] = distance(X[rows], other[columns])

    with ThreadPoolExecutor(blas_threads()) as pool:
        list(pool.map(fill, slices(len(other), size)))
    return D


def _cityblock(X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    from scipy.spatial.distance import cdist  # slow to import, seldom needed

    cached_rows = int(np.clip(_TILE_VALUES // X.shape[1], 16, 256))
    return _tiled(lambda A, B: cdist(A, B, "cityblock"), X, Z, cached_rows)


def _intersection(X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    """Σ min(x, z) = (Σx + Σz - ‖x - z‖₁) / 2."""
    D = _cityblock(X, Z)
    D -= X.sum(axis=1)[:, None]
    D -= (X if Z is None else Z).sum(axis=1)
    D *= -0.5
    return D


def _chi2(X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    from sklearn.metrics.pairwise import additive_chi2_kernel  # slow to import, seldom needed

    # Its compiled loop refuses read-only arrays, such as memory maps.
    X, Z = np.require(X, requirements="W"), None if Z is None else np.require(Z, requirements="W")
    return _tiled(lambda A, B: -additive_chi2_kernel(A, B), X, Z, 128)


# Each gives a new C-ordered matrix. With Z=None only its upper triangle holds X against X.
FAMILIES: dict[str, Callable[[np.ndarray, np.ndarray | None], np.ndarray]] = {
    "sqeuclidean": _sqeuclidean,
    "cityblock": _cityblock,
    "chi2": _chi2,
    "dot": _dot,
    "cosine": _cosine,
    "intersection": _intersection,
}
