"""Support vector machines, on the shared kernel matrices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC, OneClassSVM

from knfst.methods.core.model import KernelModel, Model, Scored, by_class
from knfst.methods.core.queries import Queries
from knfst.methods.core.training import Training
from knfst.methods.errors import FitError
from knfst.methods.kernels.rows import KernelRows
from knfst.methods.linalg.blocks import matmul
from knfst.methods.linalg.checks import require_finite
from knfst.methods.linalg.memory import require_matrices


@dataclass(frozen=True, eq=False)
class Margins(KernelModel):
    """A row is novel when even the most confident machine does not claim it."""

    weights: np.ndarray  # a column for each machine
    offsets: np.ndarray
    scale: float

    def score(self, queries: Queries) -> Scored:
        margins = queries.map(self.rows, lambda K: matmul(K, self.weights)) + self.offsets
        return Scored.smallest(list(-margins.T / self.scale))

    @property
    def ceiling(self) -> float:
        return -float(self.offsets.max()) / self.scale if self.rows.decaying else np.nan


def one_class(training: Training, nu: float, per_class: bool = False, **kernel: Any) -> Model:
    def fit(part: Training) -> Margins:
        rows = part.rows(**kernel)
        machine = _trained(OneClassSVM(kernel="precomputed", nu=nu), _gram(part, rows))
        # libsvm's weights sum to nu × n; dividing by that makes classes of any size comparable.
        return _margins(rows, [machine], nu * len(rows))

    return by_class(training, per_class, fit)


def one_vs_rest(training: Training, C: float, **kernel: Any) -> Margins:
    if training.n_classes < 2:
        raise FitError("one-vs-rest machines need two known classes")
    rows = training.rows(**kernel)
    K, sides = _gram(training, rows), np.arange(training.n_classes)[:, None] == training.codes
    return _margins(rows, [_trained(SVC(kernel="precomputed", C=C), K, own) for own in sides])


def _gram(training: Training, rows: KernelRows) -> np.ndarray:
    require_matrices(len(rows), advice="Use fewer rows.")
    return require_finite(training.gram(rows))


def _trained(machine: Any, K: np.ndarray, labels: np.ndarray | None = None) -> Any:
    # On small classes, checking again what is checked already would cost more than the fit.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return machine.fit(K, labels)


def _margins(rows: KernelRows, machines: list[Any], scale: float = 1) -> Margins:
    weights = np.zeros((len(rows), len(machines)))
    for column, machine in zip(weights.T, machines, strict=True):
        column[machine.support_] = machine.dual_coef_[0]
    offsets = np.concatenate([machine.intercept_ for machine in machines])
    return Margins(rows, weights, offsets, scale)
