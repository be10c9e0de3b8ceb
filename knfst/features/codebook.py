"""Bag-of-words histograms over a codebook of the training images' descriptors."""

from typing import Any

import numpy as np
from sklearn.cluster import KMeans

SAMPLES_PER_WORD = 60
_IMAGES_AT_ONCE = 16


def histograms(
    values: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    *,
    categorical: Any,
    seed: int,
    words: int,
) -> tuple[np.ndarray, np.ndarray]:
    """`values` is images × patches × 128. Each histogram sums to 1."""
    patches = values.shape[1]
    count = min(SAMPLES_PER_WORD * words, len(train) * patches)
    drawn = np.sort(np.random.default_rng(seed).choice(len(train) * patches, count, replace=False))
    sample = np.unique(values[train[drawn // patches], drawn % patches], axis=0).astype(np.float32)
    model = KMeans(min(words, len(sample)), init="random", n_init=1, max_iter=20, random_state=seed)
    # With whole numbers below 2²⁴ every distance is exact, so no BLAS can break a tie differently.
    codebook = model.fit(sample).cluster_centers_.round()
    half_norms = (codebook**2).sum(axis=1) / 2

    def counted(rows: np.ndarray) -> np.ndarray:
        counts: list[np.ndarray] = []
        for part in np.array_split(rows, -(-len(rows) // _IMAGES_AT_ONCE)):
            descriptors = values[part].reshape(-1, values.shape[2]).astype(np.float32)
            nearest = (descriptors @ codebook.T - half_norms).argmax(axis=1).reshape(-1, patches)
            counts += [np.bincount(own, minlength=len(codebook)) for own in nearest]
        return np.array(counts) / patches

    return counted(train), counted(test)
