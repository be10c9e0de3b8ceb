"""KNFST on landmarks: W = (FFᵀ + λI)⁻¹FY and G = WᵀW, in time linear in the rows."""

import numpy as np

from knfst.methods.errors import FitError
from knfst.methods.kernels.landmarks import CALIBRATION_ROWS, Landmarks
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.ridge import solve_ridge, warn_if_raised
from knfst.methods.null_space.targets import Projection, class_targets, indicator_novelty


def fit_nystrom(
    landmarks: Landmarks,
    X: np.ndarray,
    codes: np.ndarray,
    alpha: float,
    scales: np.ndarray,
    calibrate: bool,
) -> tuple[Projection, np.ndarray | None]:
    """The projection and, to `calibrate`, leave-one-out scores of rows that are no landmarks.

    Landmarks are left out of that sample: unlike new rows, they are represented exactly.
    """
    everyone = np.concatenate([landmarks.drawn, landmarks.others])
    scatter, sums = landmarks.moments(X, np.sort(everyone), codes)
    factor, W, used = solve_ridge(scatter, sums, alpha, float(scales[everyone].mean()))
    warn_if_raised(alpha, used)
    if not W.any():
        raise FitError("The training rows sum to zero in kernel space, so they have no target.")
    targets = class_targets(matmul(W.T, W))
    projection = Projection(landmarks.weights(matmul(W, targets)), targets, used)
    if not calibrate:
        return projection, None
    scores = []
    for block, F in landmarks.features(X, landmarks.others[:CALIBRATION_ROWS]):
        Y = np.eye(len(targets))[codes[block]]
        residual = Y - matmul(F.T, W)
        spare = np.maximum(1 - squared_norms(factor.forward(F).T), np.finfo(float).eps)
        scores.append(indicator_novelty(Y - residual / spare[:, None], targets))
    return projection, np.concatenate(scores)
