"""A rank-revealing factorisation, for kernel matrices that may be singular."""

import numpy as np
from scipy.linalg.lapack import dpstrf

from knfst.methods.linalg import blocks
from knfst.methods.linalg.blocks import blas, matmul, probe
from knfst.methods.linalg.checks import indefinite, require_finite, require_positive


def pivoted_factor(K: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """F (n × rank) with K = FFᵀ, and the rows that span the others, on which F is triangular.

    A row counts as spanned when what is left of it is below `tolerance` × the largest k(x, x).
    """
    largest = require_positive(require_finite(K).diagonal().max())
    with blas().limit(limits=1 if len(K) > blocks.SAFE_SIZE else None):
        packed, order, rank, _ = dpstrf(K.T, tol=tolerance * largest, lower=True)
    F = np.empty((len(K), rank))
    F[order - 1] = np.tril(packed[:, :rank])
    # LAPACK stops at a negative pivot as it does at a vanishing one. Only the remainder tells.
    r = probe(len(K))[:, None]
    if np.abs(matmul(K, r) - matmul(F, matmul(F.T, r))).max() > 1e-3 * largest * np.sqrt(len(K)):
        raise indefinite()
    return F, order[:rank] - 1
