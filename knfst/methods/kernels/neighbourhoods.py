"""The small kernel matrices of many neighbourhoods at once.

Each function takes b × k positions of training rows, and gives b new matrices of size k × k, of
which only the upper triangles are meant to be read.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import issparse

from knfst.methods.kernels.manhattan import fill_manhattan
from knfst.methods.kernels.rows import FeatureRows, KernelRows
from knfst.methods.linalg.blocks import slices

Grams = Callable[[np.ndarray], np.ndarray]
_ROWS_AT_ONCE = 256


def looked_up(matrix: np.ndarray, positions: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """From a matrix that holds the training rows at `positions`.

    It reads four strips of each triangle, since looking values up costs as much as factorising.
    """
    at, k = positions[neighbours], neighbours.shape[1]
    found = np.zeros((len(at), k, k))
    for rows in slices(k, k // 4 + 1):
        flat = len(matrix) * at[:, rows, None] + at[:, None, rows.start :]
        found[:, rows, rows.start :] = matrix.take(flat, mode="wrap")  # the quickest bounds check
    return found


def computed(rows: KernelRows, neighbours: np.ndarray) -> np.ndarray:
    """From the feature rows, with no matrix of all rows."""
    assert isinstance(rows, FeatureRows)
    kernel, k = rows.named, neighbours.shape[1]
    grams = np.zeros((len(neighbours), k, k))
    direct = _DIRECT.get(kernel.family) if kernel and not issparse(rows.values) else None
    for batch in slices(len(neighbours), max(1, _ROWS_AT_ONCE // k)):
        if direct:
            grams[batch] = direct(rows.values[neighbours[batch]])
        else:
            distinct, at = np.unique(neighbours[batch], return_inverse=True)
            gram = rows.kernel(rows.values[distinct])
            grams[batch] = looked_up(gram, np.arange(len(gram)), at.reshape(-1, k))
    if kernel and direct:
        return kernel.from_pairwise(grams.reshape(-1, k)).reshape(grams.shape)
    return grams


def _squared_euclidean(points: np.ndarray) -> np.ndarray:
    points -= points[:, :1].copy()  # about one of its own rows, the expansion loses no digits
    products = points @ points.mT
    norms = np.einsum("bii->bi", products)
    return np.abs(norms[:, :, None] + norms[:, None] - 2 * products)


def _cityblock(points: np.ndarray) -> np.ndarray:
    distances = np.empty((*points.shape[:2], points.shape[1]))
    for own, D in zip(np.ascontiguousarray(points, dtype=np.float64), distances, strict=True):
        fill_manhattan(own, own, D)
    return distances


_DIRECT = {"sqeuclidean": _squared_euclidean, "cityblock": _cityblock}
