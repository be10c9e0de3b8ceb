"""Many small KNFST problems at once: one for each test row, on its own training rows."""

from functools import partial

import numpy as np
from scipy.linalg.lapack import dposv

from knfst.methods.errors import FitError
from knfst.methods.kernels.neighbourhoods import Grams
from knfst.methods.linalg.blocks import mirror_upper, probe, slices, squared_norms
from knfst.methods.linalg.ridge import SINGULAR, solve_ridge
from knfst.methods.null_space.targets import class_targets

_BATCH_VALUES = 2**17


def solve_neighbourhoods(
    grams: Grams, neighbours: np.ndarray, similar: np.ndarray, codes: np.ndarray, alpha: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each test row's novelty and nearest class, and the largest alpha that was needed.

    `neighbours` (m × k) indexes training rows, `similar` holds the kernel values against them, and
    `grams` gives new kernel matrices (b × k × k) for b rows of `neighbours`. Only their upper
    triangles are read.
    """
    m, k = neighbours.shape
    labels = codes[neighbours]
    present = np.zeros((m, codes.max() + 1), dtype=bool)
    np.put_along_axis(present, labels, True, axis=1)
    counts = present.sum(axis=1)
    novelty, nearest, largest = np.empty(m), np.empty(m, dtype=np.intp), alpha
    # Rows near one class read the same kernel values, which then stay in the cache.
    order = np.argsort(labels[np.arange(m), similar.argmax(axis=1)])
    # Rows with as many classes around them have arrays of one shape.
    for count in np.unique(counts):
        rows = order[counts[order] == count]
        classes = np.nonzero(present[rows])[1].reshape(len(rows), count)
        G, indicators = np.empty((len(rows), count, count)), np.empty((len(rows), count, 1))
        for part in slices(len(rows), max(1, _BATCH_VALUES // k**2)):
            Yt = (classes[part, :, None] == labels[rows[part], None]).astype(float)
            At, used = _solve(grams, neighbours[rows[part]], Yt, alpha)
            G[part], indicators[part] = At @ Yt.mT, At @ similar[rows[part], :, None]
            largest = max(largest, used)
        targets = class_targets(G)
        distances = np.sqrt(squared_norms(indicators.mT @ targets - targets))
        novelty[rows] = distances.min(axis=1)
        nearest[rows] = classes[np.arange(len(rows)), distances.argmin(axis=1)]
    return novelty, nearest, largest


def _solve(
    grams: Grams, neighbours: np.ndarray, Yt: np.ndarray, alpha: float
) -> tuple[np.ndarray, float]:
    """Aᵀ for each neighbourhood. The test for singular matrices is that of `solve_checked`."""
    K, r = grams(neighbours), probe(neighbours.shape[1])
    diagonals = np.einsum("bii->bi", K)
    scales = diagonals.mean(axis=1, keepdims=True)
    if not (scales > 0).all():
        raise FitError("The kernel is zero on a neighbourhood, or is not a valid kernel.")
    diagonals += alpha * scales
    sides = np.concatenate([Yt, (SINGULAR * len(r) * scales * r)[:, None]], axis=1)
    solve = partial(dposv, lower=True, overwrite_a=True, overwrite_b=True)
    failed = np.array([solve(own.T, side.T)[2] != 0 for own, side in zip(K, sides, strict=True)])
    At, z, largest = sides[:, :-1], sides[:, -1], alpha
    with np.errstate(over="ignore", invalid="ignore"):
        failed |= ~(squared_norms(z) < z @ r)
    for at in np.flatnonzero(failed):
        whole = mirror_upper(grams(neighbours[at, None])[0])
        _, A, used = solve_ridge(whole, Yt[at].T, alpha, scales[at, 0])
        At[at], largest = A.T, max(largest, used)
    return At, largest
