"""Pre-images under the Gaussian kernel, by the fixed point of Mika et al. (1999)."""

from dataclasses import dataclass

import numpy as np

from knfst.methods.kernels.named import Kernel
from knfst.methods.kernels.pairwise import pairwise
from knfst.methods.linalg.blocks import matmul, squared_norms

_VANISHING = 1e-10


@dataclass(frozen=True)
class Convergence:
    """For each row: whether it converged, its iterations in all, and its restarts."""

    converged: np.ndarray
    iterations: np.ndarray
    restarts: np.ndarray


@dataclass(frozen=True, eq=False)
class FixedPoint:
    """z ← Σ gᵢ k(z, xᵢ) xᵢ / Σ gᵢ k(z, xᵢ), until z moves less than `tol` kernel widths."""

    kernel: Kernel
    rows: np.ndarray
    tol: float
    max_iter: int
    max_restarts: int

    def step(self, Z: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The next iterate of each row of Z; NaN where the denominator vanishes."""
        D = pairwise("sqeuclidean", Z, self.rows)
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            # A common factor cancels, and this one keeps far rows from underflowing.
            D -= D.min(axis=1, keepdims=True)
            terms = self.kernel.from_pairwise(D) * weights
            total = terms.sum(axis=1)
            total[~(np.abs(total) > _VANISHING * np.abs(terms).sum(axis=1))] = np.nan
            return matmul(terms, self.rows) / total[:, None]

    def solve(
        self, starts: np.ndarray, weights: np.ndarray, distances: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """The pre-images, followed by the fields of their `Convergence`.

        A row that fails starts again from the training rows with its least `distances`, in turn.
        If all attempts fail, it gets the last finite iterate of the last one.
        """
        Z, iterations = starts.copy(), np.zeros(len(starts), dtype=int)
        converged, restarts = np.zeros(len(Z), dtype=bool), np.zeros(len(Z), dtype=int)
        for attempt in range(min(self.max_restarts, len(self.rows)) + 1):
            active = np.flatnonzero(~converged)
            if attempt:
                Z[active] = self.rows[np.argsort(distances[active], axis=1)[:, attempt - 1]]
                restarts[active] += 1
            for _ in range(self.max_iter):
                if not len(active):
                    break
                moved = self.step(Z[active], weights[active])
                iterations[active] += 1
                finite = np.isfinite(moved).all(axis=1)
                active, moved = active[finite], moved[finite]
                settled = self.kernel.gamma * squared_norms(moved - Z[active]) <= self.tol**2
                Z[active], converged[active] = moved, settled
                active = active[~settled]
        return Z, converged, iterations, restarts
