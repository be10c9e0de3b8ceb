"""Exact KNFST from one Cholesky factorisation, and the held-out scores that it also gives.

Notation: P = (K + λI)⁻¹, Y is the one-hot label matrix, A = PY and G = YᵀA.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knfst.methods.core.grouping import members_of
from knfst.methods.core.model import LeftOut
from knfst.methods.errors import FitError
from knfst.methods.kernels.repeats import decouple, equal_groups, first_copies
from knfst.methods.linalg import blocks
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.checks import require_positive
from knfst.methods.linalg.cholesky import Cholesky
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.linalg.ridge import solve_ridge, warn_if_raised
from knfst.methods.null_space.targets import Projection, class_targets, indicator_novelty


@dataclass(frozen=True, eq=False)
class Solution:
    """The O(nC) part of a fit. Y and A are zero on merged rows, and λ = alpha × scale."""

    Y: np.ndarray
    A: np.ndarray
    alpha: float
    scale: float

    @property
    def kept(self) -> np.ndarray:
        """A mask of the rows that were not merged into an equal one."""
        return self.Y.sum(axis=1) > 0

    @cached_property
    def targets(self) -> np.ndarray:
        """T, with one row for each class."""
        return class_targets(matmul(self.Y.T, self.A))

    def projection(self) -> Projection:
        """The part that scores new rows."""
        return Projection(matmul(self.A, self.targets), self.targets, self.alpha)

    def left_out(self, indicators: np.ndarray) -> LeftOut:
        """The novelty of the kept rows, from each row's k·A when it is left out."""
        kept = np.flatnonzero(self.kept)
        scores = indicator_novelty(indicators[kept], self.targets)
        return LeftOut(scores, self.Y[kept].argmax(axis=1), kept)

    def without_each_row(self, inverse_diagonal: np.ndarray) -> np.ndarray:
        """Row i, left out, has k·A = Yᵢ - Aᵢ/Pᵢᵢ."""
        return self.Y - self.A / inverse_diagonal[:, None]

    def without_each_group(
        self, groups: np.ndarray, inverse_blocks: Callable[[list[np.ndarray]], Iterable[np.ndarray]]
    ) -> np.ndarray:
        """The rows S of a group, left out together, have k·A = Y_S - P_SS⁻¹A_S."""
        indicators, members = self.Y.copy(), members_of(groups)
        for rows, block in zip(members, inverse_blocks(members), strict=True):
            indicators[rows] -= np.linalg.solve(block, self.A[rows])
        return indicators


@dataclass(frozen=True, eq=False)
class NullSpace(Projection):
    """A fit that still holds its factor, and so can validate itself with no refit."""

    solution: Solution
    factor: Cholesky

    @cached_property
    def _inverse(self) -> np.ndarray:
        if len(self.factor) > blocks.SAFE_SIZE:
            require_matrices(len(self.factor), advice="Choose parameters on fewer rows.")
        return self.factor.into_inverse()

    def held_out_scores(
        self, code: int, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Novelty under the fit without class `code`: of the other rows, and of that class's.

        The other rows r are left out in turn, singly or by group. Without the class's rows o, the
        inverse is P_rr - P_ro P_oo⁻¹ P_or, and those rows have k·A = -P_oo⁻¹ A_o.
        """
        P, full = self._inverse, self.solution
        out = np.flatnonzero(full.Y[:, code])
        Y, A = (np.delete(M, code, axis=1) for M in (full.Y, full.A))
        rest = np.flatnonzero(Y.any(axis=1))

        def inverse_blocks(sets: list[np.ndarray]) -> Iterable[np.ndarray]:
            return (P[np.ix_(rest[S], rest[S])] - V[:, S].T @ V[:, S] for S in sets)

        try:
            factor = Cholesky.of(P[np.ix_(out, out)])
            V, W = factor.forward(P[np.ix_(out, rest)]), factor.forward(A[out])
            reduced = Solution(Y[rest], A[rest] - matmul(V.T, W), full.alpha, full.scale)
            if groups is None:
                known = reduced.without_each_row(P.diagonal()[rest] - squared_norms(V.T))
            else:
                known = reduced.without_each_group(groups[rest], inverse_blocks)
        except np.linalg.LinAlgError as error:
            raise FitError("The kernel matrix is too near singular to hold out a class.") from error
        novel = indicator_novelty(-factor.backward(W), reduced.targets)
        return reduced.left_out(known).scores, novel


def merge_repeats(K: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, bool]:
    """Take repeats within a class out of K, in place. Give Y, and if equal rows differ in label."""
    groups = equal_groups(K)
    if not groups.any():
        raise FitError("All training rows are equal under this kernel, so there is nothing to fit.")
    kept = first_copies(groups, codes)
    decouple(K, kept, require_positive(K.diagonal()[kept].mean()))
    return np.eye(codes.max() + 1)[codes] * kept[:, None], bool(kept.sum() > groups.max() + 1)


def fit_null_space(
    K: np.ndarray, codes: np.ndarray, alpha: float = 0.0, scales: np.ndarray | None = None
) -> NullSpace:
    """KNFST on a symmetric kernel matrix, which may be overwritten.

    `codes` numbers the classes from 0 to C - 1; a single class is set against the origin.
    λ is alpha times the mean of `scales` (by default diag K) over the rows that are kept.
    """
    K = np.require(K, np.float64, ["C", "W"])
    Y, conflicts = merge_repeats(K, np.asarray(codes, dtype=np.intp))
    scale = float((K.diagonal() if scales is None else scales)[Y.any(axis=1)].mean())
    factor, A, used = solve_ridge(K, Y, alpha, scale)
    warn_if_raised(alpha, used, conflicts)
    solution = Solution(Y, A, used, scale)
    projection = solution.projection()
    return NullSpace(projection.weights, projection.targets, used, solution, factor)
