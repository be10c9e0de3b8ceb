"""The leading eigenpairs of a positive semi-definite matrix."""

import numpy as np
from scipy.linalg import eigh, qr

from knfst.methods.linalg import blocks
from knfst.methods.linalg.blocks import blas, matmul, slices, squared_norms
from knfst.methods.linalg.memory import require_matrices

_RESIDUAL = 1e-10
_BLOCK = 16
_SMALLEST_FOR_KRYLOV = 1_200


def leading_eigenpairs(
    S: np.ndarray, count: int, floor: float, slack: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` eigenvalues above `floor`, descending, and their vectors as columns.

    A pair may keep a residual of `slack` times its value. S may be overwritten.
    """
    few = len(S) >= max(_SMALLEST_FOR_KRYLOV, 12 * count)
    values, vectors = (few and _block_krylov(S, count, floor, slack)) or _dense(S, count)
    kept = np.flatnonzero(values > floor)
    return values[kept], vectors[:, kept]


def _dense(S: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    # LAPACK's solvers for a subset can return too few pairs when eigenvalues cluster.
    require_matrices(len(S), 2)
    with blas().limit(limits=1 if len(S) > blocks.SAFE_SIZE else None):
        values, vectors = eigh(S.T, overwrite_a=True, check_finite=False, driver="evd")
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _block_krylov(
    S: np.ndarray, count: int, floor: float, slack: float
) -> tuple[np.ndarray, np.ndarray] | None:
    """Rayleigh-Ritz on a growing block Krylov space; None where a dense solver is needed.

    A block of vectors makes each pass over S a matrix product. ARPACK's single vectors leave the
    processor waiting for memory.
    """
    n = len(S)
    limit = min(n // 2, 16 * count + 100 * _BLOCK) // _BLOCK * _BLOCK
    Q, T = np.empty((limit, n)), np.zeros((limit, limit))
    block = np.random.default_rng(0).normal(size=(_BLOCK, n))
    next_check = (2 if slack else 3) * count + 6 * _BLOCK
    for size in range(_BLOCK, limit + 1, _BLOCK):
        earlier, new = Q[: size - _BLOCK], slice(size - _BLOCK, size)
        block = _orthonormal(block)
        # A second projection mends blocks that had all but vanished in the first.
        Q[new] = _orthonormal(block - matmul(matmul(block, earlier.T), earlier))
        # With so few columns, BLAS is a quarter faster on strips of S than on the whole.
        block = np.vstack([matmul(S[rows], Q[new].T) for rows in slices(n, 256)]).T.copy()
        T[new, :size] = matmul(block, Q[:size].T)
        block -= matmul(np.ascontiguousarray(T[new, :size]), Q[:size])
        if size < min(next_check, limit):
            continue
        values, ritz = eigh(T[:size, :size], check_finite=False, driver="evd")
        values, ritz = values[::-1][:count], np.ascontiguousarray(ritz[:, ::-1][:, :count])
        residuals = np.sqrt(squared_norms(matmul(ritz[new].T, block)))
        if (residuals <= np.maximum(slack * values, max(_RESIDUAL * values[0], floor))).all():
            # A block finds no more copies of a repeated eigenvalue than it has vectors.
            last = values[_BLOCK - 1 :]
            repeated = (values[: len(last)] - last < 1e-6 * last) & (last > floor)
            return None if repeated.any() else (values, matmul(Q[:size].T, ritz))
        next_check = int(1.1 * size)
    return None


def _orthonormal(rows: np.ndarray) -> np.ndarray:
    return qr(rows.T, mode="economic", check_finite=False)[0].T
