"""Checks of kernel matrices that come from outside."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from knfst.methods.errors import FitError
from knfst.methods.linalg.blocks import matmul, probe
from knfst.methods.linalg.memory import require_memory

# Wide enough for a matrix that was computed or stored in float32.
_ASYMMETRY = 1e-6


def dense(X: Any) -> np.ndarray:
    """X as a float64 array, copied only if it is not one."""
    if issparse(X):
        rows, columns = X.shape
        task = f"A dense copy of a sparse {rows:,} × {columns:,} matrix"
        require_memory(8 * rows * columns, task, "Use fewer rows or columns.")
        return X.astype(np.float64).toarray()
    return np.asarray(X, dtype=np.float64)


def require_finite(values: np.ndarray) -> np.ndarray:
    """`values`, which derive from kernel values, unless they hold NaN or infinity."""
    if not np.isfinite(values).all():
        raise FitError(
            "The kernel values contain NaN or infinity. If they overflowed, rescale the features."
        )
    return values


def require_positive(scale: float) -> float:
    """`scale`, a typical k(x, x) of the training rows, unless it is zero or less."""
    if not scale > 0:
        raise FitError("The kernel is zero on all training rows, or is not a valid kernel.")
    return float(scale)


def check_square(shape: tuple[int, ...]) -> None:
    """Raise ValueError unless this is the shape of a kernel matrix of training rows."""
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"The kernel matrix must be square, but its shape is {shape}.")


def check_gram(K: np.ndarray) -> None:
    """Raise unless K is square, finite and symmetric, with no negative diagonal entry.

    Comparing Kr with Kᵀr for one generic r is several times faster than comparing K with Kᵀ.
    """
    check_square(K.shape)
    r = probe(len(K))[:, None]
    with np.errstate(invalid="ignore", over="ignore"):
        right, left = require_finite(matmul(K, r)), matmul(K.T, r)
    size = max(np.abs(K.diagonal()).max(), np.abs(right).max() / len(K))
    if np.abs(right - left).max() > _ASYMMETRY * np.sqrt(len(K)) * size:
        raise FitError("The kernel matrix is not symmetric.")
    if K.diagonal().min() < -_ASYMMETRY * size:
        raise indefinite()


def indefinite() -> FitError:
    """The error for a matrix that no kernel can have made."""
    return FitError(
        "The kernel matrix is not positive semi-definite: it has a clearly negative eigenvalue. "
        "Check that it holds similarities from a valid kernel, not distances."
    )
