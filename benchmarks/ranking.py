"""`knfst.rank` on a long table, and the clusters of flagged digits."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.ensemble import IsolationForest
from sklearn.metrics import adjusted_rand_score

from benchmarks.measure import Figure, peak_bytes, race, ratio
from knfst import fit, rank


def _table(rows: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(rows, 30))


def _prepared(rows: int) -> Callable[[], Any]:
    return lambda: rank(_table(rows), top=100)


def rank_million(rows: int = 1_000_000) -> Iterator[Figure]:
    X, what = _table(rows), f"`rank` of {rows:,} × 30 with `top=100`"
    times = race(
        lambda: rank(X, top=100), lambda: IsolationForest().fit(X).score_samples(X), rounds=2
    )
    yield ratio(f"{what} / scikit-learn's isolation forest", *times, at_most=5)
    peak = peak_bytes(partial(_prepared, rows))
    yield Figure("The same, peak memory in GB", peak / 1e9, "with the table itself", at_most=2)


def digit_clusters() -> Iterator[Figure]:
    X, y = load_digits(return_X_y=True)
    for features in ("raw", "standard"):
        placed, agreement = np.empty((2, 30))
        for draw in range(30):
            rng = np.random.default_rng(draw)
            trains = np.isin(y, rng.permutation(10)[:5]) & (rng.random(len(y)) < 0.6)
            with warnings.catch_warnings(action="ignore"):
                model = fit(X[trains], y[trains], features=features)
                verdicts = model.score(X[~trains], clusters=True)
            own = verdicts["cluster"].notna().to_numpy()
            placed[draw] = own.sum() / verdicts["is_novel"].sum()
            agreement[draw] = adjusted_rand_score(y[~trains][own], verdicts["cluster"][own])
        for what, values, target in (
            ("Share placed", placed, 2 / 3),
            ("Adjusted Rand index", agreement, 0.85),
        ):
            detail = (
                f"{values.min():.2f} to {values.max():.2f} over 30 draws of five unknown digits"
            )
            yield Figure(
                f"{what}, flagged digits, {features} features",
                values.mean(),
                detail,
                at_least=target,
            )
