"""Kernel PCA and KNFST on rows with two features, where all of the input space can be drawn."""

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.payloads import Table
from knfst.errors import InputError
from knfst.files import Arrays
from knfst.methods.estimators.knfst import KNFST
from knfst.methods.estimators.kpca import KernelPCA
from knfst.methods.estimators.kpca_novelty import KPCANovelty

RESOLUTION = 120
NOISY_POINTS = 36


def contours(dataset: Dataset, *, seed: int, gamma: float, n_components: int) -> Arrays:
    frame, grid = _plane(dataset)
    model = KernelPCA(n_components, gamma=gamma).fit(dataset.values)
    return {**frame, "eigenvalues": model.eigenvalues_, "components": _maps(model.transform(grid))}


def landscape(
    dataset: Dataset,
    *,
    seed: int,
    gamma: float,
    n_components: int,
    path_components: int,
    false_alarm_rate: float,
) -> Arrays:
    frame, grid = _plane(dataset)
    X, rng = dataset.values, np.random.default_rng(seed)
    models = [
        KNFST(gamma=gamma, false_alarm_rate=false_alarm_rate).fit(X, dataset.labels),
        KPCANovelty(n_components, gamma=gamma, false_alarm_rate=false_alarm_rate).fit(X),
    ]
    noisy = rng.choice(X, NOISY_POINTS) + rng.normal(size=(NOISY_POINTS, 2)) * X.std(axis=0) / 2
    pca = KernelPCA(path_components, gamma=gamma).fit(X)
    return {
        **frame,
        "novelty": _maps(np.column_stack([model.novelty_score(grid) for model in models])),
        "thresholds": [model.threshold_ for model in models],
        "paths": pca.preimage_paths(noisy, steps=50),
    }


def _plane(dataset: Dataset) -> tuple[Arrays, np.ndarray]:
    X = dataset.values
    if not isinstance(dataset.payload, Table) or X.shape[1] != 2 or np.isnan(X).any():
        raise InputError("its `dataset` must have two features, with no missing values.")
    low, high, margin = X.min(axis=0), X.max(axis=0), np.ptp(X, axis=0) / 5
    x, y = np.linspace(low - margin, high + margin, RESOLUTION).T
    frame = {"x": x, "y": y, "rows": X, "labels": dataset.labels}
    return frame, np.column_stack([axis.ravel() for axis in np.meshgrid(x, y)])


def _maps(columns: np.ndarray) -> np.ndarray:
    return columns.T.reshape(-1, RESOLUTION, RESOLUTION).astype(np.float32)
