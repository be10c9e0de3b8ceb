"""Local KNFST: a model of its own for each scored row, on its most similar training rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from knfst.methods.core.landmarks import CALIBRATION_ROWS
from knfst.methods.core.model import KernelModel, LeftOut, Model, Scored
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.kernels.neighbourhoods import Grams, computed, looked_up
from knfst.methods.linalg.blocks import blas
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.linalg.ridge import require_semidefinite, warn_if_raised
from knfst.methods.linalg.sampling import distinct_rows, evenly_spaced
from knfst.methods.null_space import model as whole
from knfst.methods.null_space.neighbourhoods import solve_neighbourhoods

# Up to here (0.5 GB), scoring many rows looks their neighbourhoods up in one kernel matrix.
_SHARED_GRAM_ROWS = 8_000


@dataclass(frozen=True, eq=False)
class LocalModel(KernelModel):
    """`gram` is the rows' kernel matrix, which is kept only if it cannot be computed again."""

    codes: np.ndarray
    n_neighbors: int
    alpha: float
    gram: np.ndarray | None

    def score(self, queries: Queries, groups: tuple[np.ndarray, ...] | None = None) -> Scored:
        """`groups` numbers the queries and the rows. A query has no neighbours in its own group."""
        grams, k, largest = self._grams(len(queries)), self.n_neighbors, self.alpha
        novelty, nearest = np.empty(len(queries)), np.empty(len(queries), dtype=np.intp)
        for block, K in queries.kernel_values(self.rows):
            require_finite(K)
            if groups is not None:
                K[groups[0][block, None] == groups[1]] = -np.inf
            neighbours = np.sort(np.argpartition(K, -k, axis=1)[:, -k:], axis=1)
            similar = np.take_along_axis(K, neighbours, axis=1)
            # Threads only slow down problems this small.
            with blas().limit(limits=1 if k < 500 else None):
                novelty[block], nearest[block], used = solve_neighbourhoods(
                    grams, neighbours, similar, self.codes, self.alpha
                )
            largest = max(largest, used)
        warn_if_raised(self.alpha, largest)
        return Scored(novelty, nearest)

    def _grams(self, n_queries: int) -> Grams:
        rows, n, unused = self.rows, len(self.rows), np.empty(0)
        if self.gram is not None:
            return partial(looked_up, self.gram, np.arange(n))
        if n <= _SHARED_GRAM_ROWS and n_queries * self.n_neighbors**2 > n**2 / 4:
            order = np.argsort(self.codes)  # neighbours then lie close in memory
            return partial(looked_up, rows.take(order).gram(unused), np.argsort(order))
        return partial(computed, rows)


def fit(training: Training, n_neighbors: int, alpha: float, **kernel: Any) -> Model:
    """With as many neighbours as distinct rows, this is KNFST itself."""
    kept = distinct_rows(training.values, training.codes)
    require_matrices(min(n_neighbors, len(kept)), 3, "Lower n_neighbors.")
    if n_neighbors >= len(kept):
        return whole.fit(training, alpha, **kernel)
    rows = training.rows(**kernel).take(kept)
    gram = training.gram(rows) if training.precomputed else None
    if gram is not None:
        require_semidefinite(gram.copy())
    model = LocalModel(rows, training.codes[kept], n_neighbors, alpha, gram)
    groups = np.arange(len(kept)) if training.groups is None else training.groups[kept]
    outside_any_group = len(kept) - np.bincount(groups).max()
    if training.false_alarm_rate is None or outside_any_group < n_neighbors:
        return model
    own = evenly_spaced(np.arange(len(kept)), CALIBRATION_ROWS)
    scored = model.score(training.held_out(kept[own]), (groups[own], groups))
    return replace(model, left_out=LeftOut(scored.novelty, model.codes[own], kept[own]))
