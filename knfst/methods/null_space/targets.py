"""From A = PY and G = YᵀA to null-space coordinates and distances.

`class_targets` accepts stacks of problems along leading axes.
"""

from dataclasses import dataclass

import numpy as np

from knfst.methods.linalg.blocks import matmul, squared_norms


def class_targets(G: np.ndarray) -> np.ndarray:
    """T (C × (C-1)) with 1ᵀGT = 0 and TᵀGT = I; for one class, 1/√G.

    A symmetric inverse root fixes the rotation and the signs.
    """
    C = G.shape[-1]
    if C == 1:
        return 1 / np.sqrt(G)
    sums = G.sum(axis=-2, keepdims=True)
    total = sums.sum(axis=-1, keepdims=True)
    basis = np.eye(C, C - 1) - sums[..., :-1] / np.where(total > 0, total, np.inf)
    return basis @ inverse_root(basis.mT @ G @ basis)


def inverse_root(G: np.ndarray) -> np.ndarray:
    """The symmetric G^(-1/2). Directions in which G vanishes, as with few landmarks, get zero."""
    values, vectors = np.linalg.eigh(G)
    kept = values > 4 * (G.shape[-1] + 1) * np.finfo(float).eps * np.abs(values[..., -1:])
    roots = np.where(kept, values, np.inf) ** -0.5
    return (vectors * roots[..., None, :]) @ vectors.mT


def nearest_target(coordinates: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's distance to its nearest target, and that target's position."""
    # The expansion finds the target, but would leave a small distance with few digits.
    nearest = (squared_norms(targets) - 2 * matmul(coordinates, targets.T)).argmin(axis=1)
    return np.sqrt(squared_norms(coordinates - targets[nearest])), nearest


def indicator_novelty(indicators: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The novelty of rows whose k·A are `indicators`."""
    return nearest_target(matmul(indicators, targets), targets)[0]


@dataclass(frozen=True, eq=False)
class Projection:
    """All that scoring needs: `weights` = AT, the `targets` T, and the alpha that was used."""

    weights: np.ndarray
    targets: np.ndarray
    alpha: float

    def project(self, K_test: np.ndarray) -> np.ndarray:
        """Null-space coordinates, from kernel values against the training rows."""
        return matmul(K_test, self.weights)
