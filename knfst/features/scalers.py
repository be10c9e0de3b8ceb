"""Features of a table. Each function learns from the rows `train` of `values`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from knfst.features.encoding import Encoding

if TYPE_CHECKING:
    from sklearn.decomposition import PCA


def raw(
    values: np.ndarray, train: np.ndarray, *, categorical: np.ndarray | None, seed: int
) -> Encoding:
    return Encoding(values[train], categorical, scale=False)


def standard(
    values: np.ndarray, train: np.ndarray, *, categorical: np.ndarray | None, seed: int
) -> Encoding:
    return Encoding(values[train], categorical, scale=True)


@dataclass(frozen=True)
class UnitLength:
    encoding: Encoding

    def transform(self, values: np.ndarray) -> np.ndarray:
        rows = self.encoding.transform(values)
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return np.divide(rows, lengths, out=rows, where=lengths > 0)


def l2(
    values: np.ndarray, train: np.ndarray, *, categorical: np.ndarray | None, seed: int
) -> UnitLength:
    return UnitLength(Encoding(values[train], categorical, scale=False))


@dataclass(frozen=True)
class Components:
    encoding: Encoding
    model: "PCA"

    def transform(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.model.transform(self.encoding.transform(values)))


def pca(
    values: np.ndarray,
    train: np.ndarray,
    *,
    categorical: np.ndarray | None,
    seed: int,
    n_components: int,
    standardise: bool,
) -> Components:
    from sklearn.decomposition import PCA

    encoding = Encoding(values[train], categorical, standardise)
    rows = encoding.transform(values[train])
    return Components(encoding, PCA(min(n_components, *rows.shape), random_state=seed).fit(rows))
