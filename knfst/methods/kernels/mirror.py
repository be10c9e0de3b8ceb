"""One-class KNFST against the mirrored rows -X, without doubling the kernel matrix.

Where k(-x, -z) = k(x, z), the two-class problem on X and -X has opposite weights on its halves.
It is then the one-class problem of the kernel (k(x, z) - k(x, -z)) / 2 with half the ridge, and
leaving a row out of that leaves out the pair {x, -x}.
"""

from dataclasses import dataclass

import numpy as np

from knfst.methods.errors import FitError
from knfst.methods.kernels.named import KERNELS, Kernel
from knfst.methods.kernels.rows import CallableKernel, FeatureRows, KernelRows


@dataclass(frozen=True)
class _OddPart:
    kernel: Kernel | CallableKernel

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return (self.kernel(X, Z) - self.kernel(X, -Z)) / 2


def mirrored(rows: KernelRows) -> FeatureRows:
    """The rows under the odd part of their kernel."""
    if not isinstance(rows, FeatureRows):
        raise FitError("strategy='mirror' needs feature rows to negate, not a precomputed kernel.")
    kernel, some = rows.kernel, rows.values[:20]
    if isinstance(kernel, Kernel) and KERNELS[kernel.name].non_negative:
        raise FitError(f"strategy='mirror' negates rows, which {kernel.name} is not defined on.")
    if not rows.named and not np.allclose(kernel(-some, -some), kernel(some, some), atol=0):
        raise FitError("strategy='mirror' needs a kernel with k(-x, -z) = k(x, z).")
    return FeatureRows(CallableKernel(_OddPart(kernel)), rows.values, rows.columns)
