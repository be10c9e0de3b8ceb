"""A table against itself: the time and memory for a million rows."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import IsolationForest

from benchmarks.measure import Figure, peak_bytes, race, ratio
from knfst.methods.complete.trimmed_residual import fit
from knfst.methods.core.ranking import left_out_novelty
from knfst.methods.core.training import Training
from knfst.methods.registry import METHODS


def ranking_scale() -> Iterator[Figure]:
    X = _rows(1_000_000)
    ours, tenth, forest = race(
        partial(_ranked, X),
        partial(_ranked, X[:100_000]),
        lambda: IsolationForest(random_state=0).fit(X).score_samples(X),
        rounds=2,
    )
    what = "Ranking 1,000,000 × 30 / scikit-learn's isolation forest, fitted and scoring"
    yield ratio(what, ours, forest, at_most=5)
    yield ratio("Ranking 1,000,000 / 100,000 rows", ours, tenth, at_most=12)
    peak = X.nbytes + peak_bytes(_prepared_million)
    yield Figure("GB to rank 1,000,000 × 30", peak / 1e9, "0.24 GB of it is the data", at_most=2)


def _rows(count: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(count, 30))


def _ranked(X: np.ndarray) -> np.ndarray:
    method = partial(fit, **METHODS["trimmed_residual"].defaults)
    return left_out_novelty(method, Training(X, np.zeros(len(X), dtype=np.intp)))


def _prepared_million() -> Callable[[], Any]:
    return partial(_ranked, _rows(1_000_000))
