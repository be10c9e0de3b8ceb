"""What every feature learns from training rows: an object that transforms any rows later."""

from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np

from knfst.features.specs import Step
from knfst.references import resolve

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Rows: TypeAlias = "np.ndarray | csr_matrix"


class Fitted(Protocol):
    def transform(self, values: np.ndarray) -> Rows:
        """One float64 row for each of `values`, which depends on none of the others."""


def learn(
    step: Step, values: np.ndarray, train: np.ndarray, categorical: np.ndarray | None, seed: int
) -> Fitted:
    """Learn from the rows `train` of `values`. `categorical` marks the columns of codes."""
    function = resolve(step["function"])
    fitted: Fitted = function(values, train, categorical=categorical, seed=seed, **step["options"])
    return fitted


def transform_rows(fitted: Fitted, values: np.ndarray, rows: np.ndarray) -> Rows:
    """`fitted.transform(values[rows])`, without loading the patches of all images at once."""
    if values.ndim < 3:
        return fitted.transform(values[rows])
    blocks = np.array_split(rows, len(rows) // 256 + 1)
    return np.concatenate([fitted.transform(values[block]) for block in blocks])
