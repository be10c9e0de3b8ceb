"""A kernel bound to training rows, so that models need not know what kind of kernel it is.

`X` is always what the user passes: feature rows, or for a precomputed kernel the values against
all training rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from knfst.methods.kernels.named import Kernel
from knfst.methods.linalg.blocks import row_blocks, slices, submatrix
from knfst.methods.linalg.checks import check_gram, require_finite


@dataclass(frozen=True)
class CallableKernel:
    """The user's function(X, Z) -> matrix, with the methods of `Kernel` and its output checked."""

    function: Callable[[np.ndarray, np.ndarray], Any]

    def __call__(self, X: np.ndarray, Z: np.ndarray | None = None) -> np.ndarray:
        other = X if Z is None else Z
        K = np.empty((len(X), len(other)))
        for rows in row_blocks(*K.shape):
            values = self.function(X[rows], other)
            if np.shape(values) != K[rows].shape:
                raise ValueError(
                    "A callable kernel takes two arrays of rows and returns their matrix: "
                    f"expected shape {K[rows].shape}, got {np.shape(values)}."
                )
            K[rows] = values.toarray() if hasattr(values, "toarray") else values
        if Z is None:
            check_gram(K)
        return K

    def diagonal(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate([self(X[rows], X[rows]).diagonal() for rows in slices(len(X), 64)])


class KernelRows(ABC):
    """The rows that a model's weights refer to."""

    @property
    def is_foreign(self) -> bool:
        """Whether the kernel values come from the user, and so may not be a kernel's at all."""
        return not isinstance(getattr(self, "kernel", None), Kernel)

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def against(self, X: np.ndarray) -> np.ndarray:
        """A new matrix of kernel values of X against these rows."""

    @abstractmethod
    def gram(self, X_train: np.ndarray) -> np.ndarray:
        """A new C-ordered kernel matrix of these rows; `X_train` is all that `fit` was given."""

    @abstractmethod
    def take(self, indices: np.ndarray) -> "KernelRows":
        """Some of these rows (a class, or landmarks), sharing no memory with the user's data."""

    @abstractmethod
    def diagonal(self, X: np.ndarray, given: Any = None) -> np.ndarray:
        """k(x, x) for new rows; `given` is the user's `diagonal=`."""

    @abstractmethod
    def training_diagonal(self, X_train: np.ndarray) -> np.ndarray:
        """k(x, x) for all the rows that `fit` was given."""

    def blocks(self, X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """(rows, their kernel values) for blocks of X of bounded size."""
        for rows in row_blocks(len(X), max(len(self), X.shape[1])):
            yield rows, self.against(X[rows])

    def map(self, function: Callable[[np.ndarray], np.ndarray], X: np.ndarray) -> np.ndarray:
        """The stacked results of `function` on each block's kernel values, which must be finite."""
        return require_finite(np.concatenate([function(K) for _, K in self.blocks(X)]))


@dataclass(frozen=True, eq=False)
class FeatureRows(KernelRows):
    """Feature rows with a named or callable kernel."""

    kernel: Kernel | CallableKernel
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.values)

    def against(self, X: np.ndarray) -> np.ndarray:
        return self.kernel(X, self.values)

    def gram(self, X_train: np.ndarray) -> np.ndarray:
        return self.kernel(self.values)

    def take(self, indices: np.ndarray) -> "FeatureRows":
        return replace(self, values=self.values[indices])

    def diagonal(self, X: np.ndarray, given: Any = None) -> np.ndarray:
        return self.kernel.diagonal(X)

    def training_diagonal(self, X_train: np.ndarray) -> np.ndarray:
        return self.kernel.diagonal(X_train)


@dataclass(frozen=True, eq=False)
class PrecomputedRows(KernelRows):
    """Columns of a precomputed kernel matrix."""

    columns: np.ndarray

    def __len__(self) -> int:
        return len(self.columns)

    def against(self, X: np.ndarray) -> np.ndarray:
        return X.take(self.columns, axis=1)

    def gram(self, X_train: np.ndarray) -> np.ndarray:
        return submatrix(X_train, self.columns)

    def take(self, indices: np.ndarray) -> "PrecomputedRows":
        return PrecomputedRows(self.columns[indices])

    def diagonal(self, X: np.ndarray, given: Any = None) -> np.ndarray:
        if given is None or np.shape(given) != (len(X),):
            raise ValueError(
                "With a precomputed kernel this score needs k(x, x) for each row: "
                f"pass {len(X)} values as diagonal=."
            )
        return require_finite(np.asarray(given, dtype=np.float64))

    def training_diagonal(self, X_train: np.ndarray) -> np.ndarray:
        return X_train.diagonal().copy()
