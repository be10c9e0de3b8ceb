"""Complete KNFST: its time beside KNFST's, and one class of many rows."""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from benchmarks.measure import Figure, mnist, peak_bytes, race, ratio
from knfst import KNFST, CompleteKNFST


def complete() -> Iterator[Figure]:
    (X, y), (Z, _) = mnist(4000), mnist(4000, 60_000)
    models = KNFST(), CompleteKNFST("rbf"), CompleteKNFST()
    paper, alone, both = race(*(partial(_fit_and_score, model, X, y, Z) for model in models))
    what = '`CompleteKNFST("rbf")` / `KNFST`, fitted on 4,000 MNIST rows and scoring 4,000'
    yield ratio(what, alone, paper, at_most=2)
    yield ratio("The same with both default kernels", both, paper)


def complete_large() -> Iterator[Figure]:
    start, peak = perf_counter(), peak_bytes(partial(_prepared_one_class, 100_000))
    large = perf_counter() - start
    what = 'GB for `CompleteKNFST("rbf")` on one class of 100,000 × 50'
    yield Figure(what, 0.04 + peak / 1e9, "0.04 GB of it is the data", at_most=2)
    (small,) = race(_prepared_one_class(25_000), rounds=1)
    yield ratio("Its time on 100,000 / on 25,000 rows", large, small)


def complete_search() -> Iterator[Figure]:
    """A fit on one class, beside the search for neighbours that any such detector needs."""
    for shape, kernels, metric, target in [
        ((4000, 784), None, "manhattan", 0.4),
        ((10_000, 50), None, "manhattan", 0.6),
        ((10_000, 50), "rbf", "euclidean", 2),
    ]:
        X = np.random.default_rng(0).normal(size=shape)
        search = NearestNeighbors(n_neighbors=20, metric=metric, algorithm="brute").fit(X)
        times = race(partial(CompleteKNFST(kernels).fit, X), search.kneighbors)
        ours = f'`CompleteKNFST("{kernels}").fit`' if kernels else "`CompleteKNFST().fit`"
        what = f"{ours} / scikit-learn's {metric.title()} search, {shape[0]:,} × {shape[1]}"
        yield ratio(what, *times, at_most=target)


def _fit_and_score(model: Any, X: np.ndarray, y: np.ndarray, Z: np.ndarray) -> np.ndarray:
    return model.fit(X, y).novelty_score(Z)


def _prepared_one_class(rows: int) -> Callable[[], Any]:
    return partial(CompleteKNFST("rbf").fit, np.random.default_rng(0).normal(size=(rows, 50)))
