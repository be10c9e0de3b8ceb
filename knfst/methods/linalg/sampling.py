"""Choices of rows that depend on the rows' values, never on their order."""

import numpy as np
from scipy.sparse import issparse

from knfst.methods.linalg.blocks import probe, strips
from knfst.methods.linalg.sparse import Features, differ


def distinct_rows(X: Features, codes: np.ndarray | None = None) -> np.ndarray:
    """The index of one copy of each row (of each row and label, with `codes`).

    They are sorted by their projection on a fixed direction. Unlike a hash of the bytes, that
    order also survives shifting or scaling the features.
    """
    order, first = _sorted_rows(X, codes)
    return order[first]


def row_ranks(X: Features) -> np.ndarray:
    """Each row's position in `distinct_rows`, which its copies share."""
    order, first = _sorted_rows(X, None)
    ranks = np.empty_like(order)
    ranks[order] = np.cumsum(first) - 1
    return ranks


def _projections(X: Features) -> np.ndarray:
    direction = probe(X.shape[1])
    if issparse(X):
        return X @ direction
    origin, keys = X.min(axis=0), np.empty(len(X))
    for rows, _ in strips(X.shape, upper=False):
        keys[rows] = ((X[rows] - origin) * direction).sum(axis=1)
    return keys


def _sorted_rows(X: Features, codes: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    keys = _projections(X)
    order = np.argsort(keys, kind="stable") if codes is None else np.lexsort((codes, keys))
    repeats = keys[order[1:]] == keys[order[:-1]]
    if codes is not None:
        repeats &= codes[order[1:]] == codes[order[:-1]]
    # One huge feature can round the others out of the key, so equal keys are only candidates.
    candidates = np.flatnonzero(repeats)
    for rows, _ in strips((len(candidates), X.size // X.shape[0]), upper=False):
        at = candidates[rows]
        repeats[at] = ~differ(X[order[at]], X[order[at + 1]])
    return order, np.r_[True, ~repeats]


def evenly_spaced(indices: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of `indices`, from the middles of equal parts."""
    if len(indices) <= count:
        return indices
    return indices[(2 * np.arange(count) + 1) * len(indices) // (2 * count)]
