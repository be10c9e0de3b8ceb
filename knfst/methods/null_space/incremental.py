"""Adding rows to an exact fit by extending its factor, in O(n²m) for m rows."""

from dataclasses import dataclass, replace

import numpy as np

from knfst.methods.core.model import LeftOut
from knfst.methods.kernels.repeats import coincide
from knfst.methods.kernels.rows import FeatureRows
from knfst.methods.linalg import blocks
from knfst.methods.linalg.blocks import matmul, slices, squared_norms
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.cholesky import Cholesky
from knfst.methods.linalg.memory import require_matrices, require_memory
from knfst.methods.linalg.ridge import SINGULAR, solve_ridge, warn_if_raised
from knfst.methods.linalg.sampling import distinct_rows
from knfst.methods.linalg.sparse import Features, like, stacked
from knfst.methods.null_space.exact import Solution

_ADVICE = "Fit again with n_landmarks, or add fewer rows."


@dataclass(frozen=True, eq=False)
class ExactFit:
    """Distinct rows and their solution. Only the factor is n × n, and only updates hold it.

    A threshold needs `inverse_diagonal` or, where rows are left out by group, `groups`.
    """

    rows: FeatureRows
    solution: Solution
    inverse_diagonal: np.ndarray | None
    factor: Cholesky | None = None
    groups: np.ndarray | None = None

    def with_factor(self) -> "ExactFit":
        return replace(self, factor=self.factor or self._rebuilt())

    def left_out(self) -> LeftOut | None:
        """By group, this costs as much as a factorisation."""
        solution = self.solution
        if self.groups is not None:
            inverse = (self.factor or self._rebuilt()).inverse_blocks
            return solution.left_out(solution.without_each_group(self.groups, inverse))
        if self.inverse_diagonal is None:
            return None
        return solution.left_out(solution.without_each_row(self.inverse_diagonal))

    def with_rows(
        self, X: Features, Y: np.ndarray, old_columns: np.ndarray, groups: np.ndarray | None
    ) -> "ExactFit":
        """The fit with rows X and one-hot Y added. Earlier classes become Y's `old_columns`."""
        old = self.solution
        widen = np.eye(Y.shape[1])[old_columns]
        fit = replace(self, solution=replace(old, Y=old.Y @ widen, A=old.A @ widen))
        for part in slices(len(Y), blocks.TILE):
            fit, fresh = fit._with_tile(like(X[part], self.rows.values), Y[part])
            if fit.groups is not None and groups is not None:
                fit = replace(fit, groups=np.r_[fit.groups, groups[part][fresh]])
        return fit

    def _with_tile(self, X: Features, Y: np.ndarray) -> tuple["ExactFit", np.ndarray]:
        """The grown fit, and a mask of the rows that were no repeats."""
        n, old, kernel = len(self.rows), self.solution, self.rows.kernel
        require_memory(48 * (n + len(Y)) * len(Y), f"Adding rows to {n:,}", _ADVICE)
        cross, block = require_finite(kernel(self.rows.values, X)), require_finite(kernel(X))
        own, new = kernel.diagonal(self.rows.values), block.diagonal()
        codes, new_codes = old.Y.argmax(axis=1), Y.argmax(axis=1)
        seen = coincide(own[:, None], new, cross) & (codes[:, None] == new_codes)
        twins = coincide(new[:, None], new, block) & (new_codes[:, None] == new_codes)
        fresh = ~seen.any(axis=0) & ~np.triu(twins, 1).any(axis=0)
        if not fresh.any():
            return self, fresh
        rows = replace(self.rows, values=stacked(self.rows.values, X[fresh]), columns=None)
        Y = np.vstack([old.Y, Y[fresh]])
        floor = SINGULAR * (own.sum() + new[fresh].sum())
        try:
            fit = self._extended(rows, Y, cross[:, fresh], block[np.ix_(fresh, fresh)], floor)
        except np.linalg.LinAlgError:
            fit = self._refitted(rows, Y)
        return fit, fresh

    def _extended(
        self, rows: FeatureRows, Y: np.ndarray, cross: np.ndarray, block: np.ndarray, floor: float
    ) -> "ExactFit":
        """With R the last m columns of L⁻ᵀ, the new P is the old one, padded, plus RRᵀ."""
        old, (n, m) = self.solution, cross.shape
        ridge = old.alpha * old.scale
        factor = (self.factor or self._rebuilt()).extended(cross, block + ridge * np.eye(m))
        R = factor.backward(np.eye(n + m, m, -n))
        added = squared_norms(R)
        if not added.sum() * floor < 1:
            raise np.linalg.LinAlgError("The matrix is numerically singular.")
        A = np.pad(old.A, [(0, m), (0, 0)]) + matmul(R, matmul(R.T, Y))
        known = self.inverse_diagonal
        diagonal = None if known is None else np.pad(known, (0, m)) + added
        return ExactFit(rows, replace(old, Y=Y, A=A), diagonal, factor, self.groups)

    def _rebuilt(self) -> Cholesky:
        require_matrices(len(self.rows), advice=_ADVICE)
        K = self.rows.kernel(self.rows.values)
        K.flat[:: len(K) + 1] += self.solution.alpha * self.solution.scale
        return Cholesky.of(K)

    def _refitted(self, rows: FeatureRows, Y: np.ndarray) -> "ExactFit":
        """The new rows make the matrix singular, so λ has to rise for all of them."""
        old = self.solution
        require_matrices(len(rows), advice=_ADVICE)
        factor, A, alpha = solve_ridge(rows.kernel(rows.values), Y, old.alpha, old.scale)
        warn_if_raised(old.alpha, alpha, len(distinct_rows(rows.values)) < len(rows))
        diagonal = None if self.inverse_diagonal is None else factor.into_inverse_diagonal()
        return ExactFit(rows, Solution(Y, A, alpha, old.scale), diagonal, groups=self.groups)
