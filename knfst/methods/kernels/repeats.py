"""Finding training rows that are equal in kernel space, and taking them out of a fit."""

import numpy as np

from knfst.methods.linalg.blocks import matmul, probe
from knfst.methods.linalg.checks import require_finite

_EQUAL = 1e-13


def coincide(k_xx: np.ndarray, k_zz: np.ndarray, k_xz: np.ndarray) -> np.ndarray:
    """Whether the distance in kernel space is zero, up to rounding."""
    total = k_xx + k_zz
    return np.abs(total - 2 * k_xz) <= _EQUAL * total


def equal_groups(K: np.ndarray) -> np.ndarray:
    """A number from 0 up for each row, shared by equal rows.

    Equal rows are neighbours when sorted by Kr, so only n pairs need comparing.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        order = np.argsort(require_finite(matmul(K, probe(len(K))[:, None]))[:, 0])
    a, b = order[:-1], order[1:]
    groups = np.zeros(len(K), dtype=np.intp)
    groups[b] = np.cumsum(~coincide(K[a, a], K[b, b], K[a, b]))
    return groups


def first_copies(groups: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A mask of the first of each set of equal rows within a class."""
    kept = np.zeros(len(codes), dtype=bool)
    kept[np.unique(groups * (codes.max() + 1) + codes, return_index=True)[1]] = True
    return kept


def decouple(K: np.ndarray, kept: np.ndarray, diagonal: float) -> None:
    """Cut the rows that are not `kept` off from all others, in place.

    With a zero right-hand side they get zero weight. That equals deleting them, but needs no
    second matrix and leaves the columns of test matrices as they are.
    """
    dropped = np.flatnonzero(~kept)
    K[dropped] = 0
    K[:, dropped] = 0
    K[dropped, dropped] = diagonal
