"""Solving with K + λI, where λ is raised if the matrix is numerically singular."""

import warnings
from collections.abc import Iterator
from math import ceil, log10

import numpy as np

from knfst.methods.linalg.blocks import mirror_upper, probe
from knfst.methods.linalg.checks import indefinite
from knfst.methods.linalg.cholesky import Cholesky

# An eigenvalue below this share of the trace leaves fewer than four digits in the solution.
SINGULAR = 1e-12
# Rounding, even to float32, does not push an eigenvalue further below zero than this.
_LARGEST_EXPONENT = -4


def _alphas(alpha: float, floor: float) -> Iterator[float]:
    yield alpha
    first = ceil(log10(2 * floor))
    ladder = (10.0**exponent for exponent in range(first, max(first, _LARGEST_EXPONENT) + 1))
    yield from (rung for rung in ladder if rung > alpha)


def solve_checked(K: np.ndarray, Y: np.ndarray, floor: float) -> tuple[Cholesky, np.ndarray]:
    """K's factor, made in place, and K⁻¹Y. Raises LinAlgError for an eigenvalue below `floor`.

    Cholesky can succeed on a singular matrix. One more right-hand side gives a step of inverse
    iteration, which shows that at almost no cost.
    """
    factor = Cholesky.of(K)
    r = probe(len(K))
    solution = factor.solve(np.column_stack([Y, r * floor]))
    z = solution[:, -1]
    with np.errstate(over="ignore", invalid="ignore"):
        if not (z * z).sum() < (r * z).sum():
            raise np.linalg.LinAlgError("The matrix is numerically singular.")
    return factor, np.ascontiguousarray(solution[:, :-1])


def solve_ridge(
    K: np.ndarray, Y: np.ndarray, alpha: float, scale: float
) -> tuple[Cholesky, np.ndarray, float]:
    """The factor of K + λI (in K's memory), (K + λI)⁻¹Y and the alpha used; λ = alpha × scale.

    If `alpha` leaves the matrix singular, the smallest power of ten that does not is used.
    """
    diagonal = K.diagonal().copy()
    floor = SINGULAR * diagonal.sum()
    for candidate in _alphas(alpha, floor / scale):
        np.fill_diagonal(K, diagonal + candidate * scale)
        try:
            return *solve_checked(K, Y, floor), candidate
        except np.linalg.LinAlgError:
            mirror_upper(K.T)
    raise indefinite()


def require_semidefinite(K: np.ndarray) -> None:
    """Raise FitError for a clearly negative eigenvalue. K is overwritten."""
    K.flat[:: len(K) + 1] += 10.0**_LARGEST_EXPONENT * K.diagonal().mean()
    try:
        Cholesky.of(K)
    except np.linalg.LinAlgError:
        raise indefinite() from None


def warn_if_raised(asked: float, used: float, conflicts: bool = False) -> None:
    """Tell the user that alpha was raised, and why."""
    if used > asked:
        cause = (
            "equal rows have different labels"
            if conflicts
            else "its rank is below the number of rows (a kernel of low rank such as linear, a "
            "very wide kernel, or rows that are almost equal)"
        )
        warnings.warn(
            f"The kernel matrix is singular: {cause}. alpha was raised from {asked:g} to {used:g}.",
            stacklevel=2,
        )
