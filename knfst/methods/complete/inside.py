"""The term inside the span: min over c of (f - e_c)ᵀG⁻¹(f - e_c), with f = k·A.

That is KNFST's squared distance in C dimensions, not C - 1. It keeps the direction of the mean,
along which rows far from the data differ from every class.
"""

from dataclasses import dataclass

import numpy as np

from knfst.methods.core.grouping import Codes
from knfst.methods.core.landmarks import Landmarks
from knfst.methods.core.training import Training
from knfst.methods.kernels.rows import KernelRows
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.ridge import solve_ridge, warn_if_raised
from knfst.methods.null_space.exact import Solution
from knfst.methods.null_space.nystrom import solve_on_landmarks
from knfst.methods.null_space.targets import indicator_novelty, inverse_root, nearest_target


@dataclass(frozen=True, eq=False)
class Inside:
    """`weights` and `targets` are scaled so that left-out training rows score 1 on average."""

    landmarks: KernelRows | None  # what the weights refer to, if not to all training rows
    weights: np.ndarray
    targets: np.ndarray

    def term(self, coordinates: np.ndarray) -> np.ndarray:
        return nearest_target(coordinates, self.targets)[0] ** 2

    def by_class(self, coordinates: np.ndarray) -> np.ndarray:
        """Each class's term, less a part that all classes share."""
        return squared_norms(self.targets) - 2 * matmul(coordinates, self.targets.T)


def fit_exact(
    training: Training, rows: KernelRows, alpha: float, groups: Codes | None
) -> tuple[Inside, np.ndarray]:
    """The term, and its value on each training row when that is left out."""
    K, Y = require_finite(training.gram(rows)), np.eye(training.n_classes)[training.codes]
    scale = float(K.diagonal().mean())
    factor, A, used = solve_ridge(K, Y, alpha, scale)
    warn_if_raised(alpha, used)
    solution = Solution(Y, A, used, scale)
    if groups is None:
        indicators = solution.without_each_row(factor.into_inverse_diagonal())
    else:
        indicators = solution.without_each_group(groups, factor.inverse_blocks)
    return _scaled(None, A, matmul(Y.T, A), indicators)


def fit_on_landmarks(
    training: Training, rows: KernelRows, alpha: float, groups: Codes | None, landmarks: Landmarks
) -> tuple[Inside, np.ndarray]:
    """The term, and its left-out value on a sample of the training rows; NaN on the others."""
    everyone = np.arange(len(training))
    solved = solve_on_landmarks(landmarks, training, everyone, alpha, rows.own_diagonal().mean())
    A, G = landmarks.weights(solved.W), matmul(solved.W.T, solved.W)
    sample, indicators = solved.left_out(training, groups)
    left_out = np.full(len(training), np.nan)
    inside, left_out[sample] = _scaled(landmarks.rows, A, G, indicators)
    return inside, left_out


def _scaled(
    landmarks: KernelRows | None, A: np.ndarray, G: np.ndarray, indicators: np.ndarray
) -> tuple[Inside, np.ndarray]:
    targets = inverse_root(G)
    left_out = indicator_novelty(indicators, targets) ** 2
    mean = left_out.mean() or 1.0
    targets /= np.sqrt(mean)
    return Inside(landmarks, matmul(A, targets), targets), left_out / mean
