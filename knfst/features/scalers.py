"""Features of a table. Each function learns from the training rows, and gives both sides."""

from typing import Any

import numpy as np

Sides = tuple[np.ndarray, np.ndarray]


def raw(
    values: np.ndarray, train: np.ndarray, test: np.ndarray, *, categorical: Any, seed: int
) -> Sides:
    return _encoded(values[train], values[test], categorical, scale=False)


def standard(
    values: np.ndarray, train: np.ndarray, test: np.ndarray, *, categorical: Any, seed: int
) -> Sides:
    return _encoded(values[train], values[test], categorical, scale=True)


def l2(
    values: np.ndarray, train: np.ndarray, test: np.ndarray, *, categorical: Any, seed: int
) -> Sides:
    first, second = _encoded(values[train], values[test], categorical, scale=False)
    for rows in (first, second):
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        np.divide(rows, lengths, out=rows, where=lengths > 0)
    return first, second


def pca(
    values: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    *,
    categorical: Any,
    seed: int,
    n_components: int,
    standardise: bool,
) -> Sides:
    from sklearn.decomposition import PCA

    first, second = _encoded(values[train], values[test], categorical, standardise)
    model = PCA(min(n_components, *first.shape), random_state=seed).fit(first)
    return model.transform(first), model.transform(second)


def _encoded(train: np.ndarray, test: np.ndarray, categorical: Any, scale: bool) -> Sides:
    """Numbers, with gaps at the training median, and then the one-hot columns.

    One-hot columns are not scaled, or a rare category would outweigh all else. A gap in one takes
    the commonest category, and a category that training lacks is all zeros.
    """
    train, test = (rows.astype(np.float64, copy=False) for rows in (train, test))
    if categorical is None or not categorical.any():
        return _numbers(train, test, scale)
    parts = [_numbers(train[:, ~categorical], test[:, ~categorical], scale)]
    for known, other in zip(train.T[categorical], test.T[categorical], strict=True):
        seen, counts = np.unique(known[~np.isnan(known)], return_counts=True)
        usual = seen[counts.argmax()] if len(seen) else 0
        first, second = (
            np.nan_to_num(codes, nan=usual)[:, None] == seen for codes in (known, other)
        )
        parts.append((first, second))
    first, second = (np.hstack(side) for side in zip(*parts, strict=True))
    return first, second


def _numbers(train: np.ndarray, test: np.ndarray, scale: bool) -> Sides:
    for column in np.flatnonzero(np.isnan(train).any(axis=0) | np.isnan(test).any(axis=0)):
        known = train[~np.isnan(train[:, column]), column]
        if not len(known):  # training says nothing of this column
            test[:, column] = 0
        for rows in (train, test):
            rows[np.isnan(rows[:, column]), column] = np.median(known) if len(known) else 0
    if not scale:
        return train, test
    mean, spread = train.mean(axis=0), train.std(axis=0)
    spread[np.ptp(train, axis=0) == 0] = 1
    return (train - mean) / spread, (test - mean) / spread
