"""Gaussian-process regression on the constant label 1 (Kemmler, Rodner, Denzler 2010).

scikit-learn's regressor takes no precomputed kernel, so it could share no distances.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from knfst.methods.core.model import KernelModel, Model, Scored, by_class
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.kernels.rows import KernelRows
from knfst.methods.linalg.blocks import matmul, squared_norms
from knfst.methods.linalg.checks import require_finite, require_positive
from knfst.methods.linalg.cholesky import Cholesky
from knfst.methods.linalg.memory import require_matrices
from knfst.methods.linalg.ridge import solve_ridge, warn_if_raised


@dataclass(frozen=True, eq=False)
class Mean(KernelModel):
    """-k·a, with a = (K + λI)⁻¹1."""

    weights: np.ndarray

    def score(self, queries: Queries) -> Scored:
        return Scored(queries.map(self.rows, lambda K: -matmul(K, self.weights)[:, 0]))


@dataclass(frozen=True, eq=False)
class Variance(KernelModel):
    """k(x, x) - kᵀ(K + λI)⁻¹k."""

    factor: Cholesky

    def score(self, queries: Queries) -> Scored:
        explained = queries.map(self.rows, lambda K: squared_norms(self.factor.forward(K.T).T))
        return Scored(queries.diagonal(self.rows) - explained)


def mean(training: Training, alpha: float, per_class: bool = False, **kernel: Any) -> Model:
    def fit(part: Training) -> Mean:
        rows = part.rows(**kernel)
        return Mean(rows, _solved(part, rows, alpha)[1])

    return by_class(training, per_class, fit)


def variance(training: Training, alpha: float, per_class: bool = False, **kernel: Any) -> Model:
    def fit(part: Training) -> Variance:
        rows = part.rows(**kernel)
        return Variance(rows, _solved(part, rows, alpha)[0])

    return by_class(training, per_class, fit)


def _solved(training: Training, rows: KernelRows, alpha: float) -> tuple[Cholesky, np.ndarray]:
    require_matrices(len(rows), advice="Use fewer rows.")
    K = training.gram(rows)
    scale = require_positive(require_finite(K.diagonal()).mean())
    factor, weights, used = solve_ridge(K, np.ones((len(K), 1)), alpha, scale)
    warn_if_raised(alpha, used)
    return factor, weights
