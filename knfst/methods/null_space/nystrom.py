"""KNFST on landmarks: W = (FFᵀ + λI)⁻¹FY and G = WᵀW, in time linear in the rows."""

from dataclasses import dataclass

import numpy as np

from knfst.methods.core.landmarks import Landmarks
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.cholesky import Cholesky
from knfst.methods.linalg.ridge import solve_ridge, warn_if_raised


@dataclass(frozen=True, eq=False)
class LandmarkSolution:
    """`factor` is that of FFᵀ + λI, and `alpha` is the one that was used."""

    landmarks: Landmarks
    factor: Cholesky
    W: np.ndarray
    alpha: float

    def without_each_row(self, training: Training, indices: np.ndarray) -> np.ndarray:
        """k·A of those rows when each is left out: Yᵢ - (Yᵢ - fᵢᵀW) / (1 - hᵢ).

        Landmarks do not belong among them: unlike new rows, they are represented exactly.
        """
        indicators = []
        for block, F in self.landmarks.features(training.values, indices):
            Y = np.eye(training.n_classes)[training.codes[block]]
            residual = Y - matmul(F.T, self.W)
            spare = np.maximum(1 - squared_norms(self.factor.forward(F).T), np.finfo(float).eps)
            indicators.append(Y - residual / spare[:, None])
        return np.concatenate(indicators)


def solve_on_landmarks(
    landmarks: Landmarks, training: Training, indices: np.ndarray, alpha: float, scale: float
) -> LandmarkSolution:
    """The fit on those training rows, with λ = alpha × scale."""
    scatter, sums = landmarks.moments(training.values, np.sort(indices), training.codes)
    factor, W, used = solve_ridge(scatter, sums, alpha, scale)
    warn_if_raised(alpha, used)
    if not W.any():
        raise FitError("The training rows sum to zero in kernel space, so they have no target.")
    return LandmarkSolution(landmarks, factor, W, used)
