"""KNFST on landmarks: W = (FFᵀ + λI)⁻¹FY and G = WᵀW, in time linear in the rows."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lstsq, qr

from knfst.methods.core.grouping import Codes, Rows, members_of
from knfst.methods.core.landmarks import CALIBRATION_ROWS, Landmarks
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.cholesky import Cholesky
from knfst.methods.linalg.ridge import solve_ridge, warn_if_raised

_CALIBRATION_GROUPS = 400


@dataclass(frozen=True, eq=False)
class LandmarkSolution:
    """`factor` is that of FFᵀ + λI, and `alpha` is the one that was used."""

    landmarks: Landmarks
    factor: Cholesky
    W: np.ndarray
    alpha: float

    def left_out(self, training: Training, groups: Codes | None) -> tuple[Rows, np.ndarray]:
        """A sample of the training rows, and k·A of each when it or its group is left out."""
        if groups is None:
            # Landmarks are no part of it: unlike new rows, they are represented exactly.
            sample = self.landmarks.others[:CALIBRATION_ROWS]
            blocks = self.landmarks.features(training.values, sample)
            Y = np.eye(training.n_classes)
            indicators = [self._singly(F, Y[training.codes[at]]) for at, F in blocks]
            return sample, np.concatenate(indicators)
        members = members_of(groups)
        order = np.random.default_rng(training.seed).permutation(len(members))
        sets = [members[at] for at in order[:_CALIBRATION_GROUPS].tolist()]
        return np.concatenate(sets), np.concatenate([self._together(training, S) for S in sets])

    def _singly(self, F: np.ndarray, Y: np.ndarray) -> np.ndarray:
        """Row i, left out, has k·A = Yᵢ - (Yᵢ - fᵢᵀW) / (1 - hᵢ)."""
        residual = Y - matmul(F.T, self.W)
        spare = np.maximum(1 - squared_norms(self.factor.forward(F).T), np.finfo(float).eps)
        return Y - residual / spare[:, None]

    def _together(self, training: Training, rows: Rows) -> np.ndarray:
        """k·A of the rows S, from the fit without them and without the landmarks among them.

        Such a landmark j must get no weight, which is BᵀW = 0 for the column B = R⁻¹e_j. With
        U = [F_S, B] and M = FFᵀ + λI, the new W is W - M⁻¹Uz, where z solves
        (UᵀM⁻¹U - diag(I, 0)) z = UᵀW - [Y_S; 0].
        """
        landmarks = self.landmarks
        F = np.hstack([block for _, block in landmarks.features(training.values, rows)])
        F_S, Y = F, np.eye(training.n_classes)[training.codes[rows]]
        if len(rows) > len(F):  # fewer columns with the same FFᵀ and FY do as well
            Q, triangle = qr(F.T, mode="economic")
            F_S, Y = triangle.T, matmul(Q.T, Y)
        own = np.flatnonzero(np.isin(landmarks.used, rows))
        B = landmarks.factor.forward((np.arange(len(F))[:, None] == own).astype(float))
        U = np.hstack([F_S, B / np.sqrt(squared_norms(B.T))])
        solved = self.factor.solve(U)
        system = matmul(U.T, solved) - np.diag(np.arange(U.shape[1]) < len(Y))
        sides = matmul(U.T, self.W) - np.pad(Y, [(0, len(own)), (0, 0)])
        return matmul(F.T, self.W - matmul(solved, lstsq(system, sides, lapack_driver="gelsy")[0]))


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
