"""KNFST as the paper derives it: the tests' oracle, and the baseline for speed."""

import numpy as np


def textbook_knfst(K: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """proj = JBN. J and L are applied as means, so the baseline wastes no matrix products."""
    centred = K - K.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(centred)
    B = vectors[:, values > 1e-12] / np.sqrt(values[values > 1e-12])
    JB = B - B.mean(axis=0)
    H = JB.T @ K
    for label in np.unique(labels):
        H[:, labels == label] -= H[:, labels == label].mean(axis=1, keepdims=True)
    _, singular, directions = np.linalg.svd(H @ H.T)
    null = singular <= len(singular) * np.finfo(float).eps * singular[0]
    return JB @ (directions[null] if null.any() else directions[-1:]).T


def nearest_target(
    proj: np.ndarray, K: np.ndarray, labels: np.ndarray, K_test: np.ndarray
) -> np.ndarray:
    """Each test row's distance to the nearest class mean under `proj`."""
    targets = np.array([K[labels == label].mean(axis=0) @ proj for label in np.unique(labels)])
    return np.linalg.norm((K_test @ proj)[:, None] - targets, axis=2).min(axis=1)


def textbook_scores(K: np.ndarray, labels: np.ndarray, K_test: np.ndarray) -> np.ndarray:
    """Novelty; a single class is set against the origin of kernel space."""
    if len(np.unique(labels)) > 1:
        return nearest_target(textbook_knfst(K, labels), K, labels, K_test)
    proj = textbook_knfst(np.pad(K, (0, 1)), np.arange(len(K) + 1) == len(K))[:-1]
    return nearest_target(proj, K, labels, K_test)


def textbook_local(K: np.ndarray, labels: np.ndarray, K_test: np.ndarray, k: int) -> np.ndarray:
    """Local KNFST, one test row at a time."""
    scores = []
    for row in K_test:
        near = np.argsort(-row)[:k]
        scores.append(textbook_scores(K[np.ix_(near, near)], labels[near], row[None, near])[0])
    return np.array(scores)
