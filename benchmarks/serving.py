"""Detectors in use: scoring one row at a time, sparse rows, and many classes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import normalize

from benchmarks.measure import Figure, mnist, peak_bytes, race, ratio
from knfst import KNFST, make_detector


def one_row() -> Iterator[Figure]:
    (X, y), (Z, _) = mnist(2000), mnist(500, 60_000)
    model = KNFST().fit(X, y)
    times = race(
        lambda: [model.novelty_score(row[None]) for row in Z], lambda: [X @ row for row in Z]
    )
    yield ratio(
        "Scoring 500 rows singly against 2,000 × 784 / the bare products", *times, at_most=4
    )


def sparse_rows() -> Iterator[Figure]:
    what = "`KNFST` on 2,000 × 100,000 TF-IDF rows / on their precomputed kernel"
    yield ratio(f"{what}, time", *race(_prepared(False), _prepared(True), rounds=5), at_most=2)
    ours, theirs = (peak_bytes(partial(_prepared, precomputed)) for precomputed in (False, True))
    detail = f"{ours / 1e6:.0f} MB / {theirs / 1e6:.0f} MB"
    yield Figure("The same, peak memory", ours / theirs, detail, at_most=2)


def many_classes() -> Iterator[Figure]:
    many, few = (peak_bytes(partial(_prepared_neighbours, count)) for count in (1000, 2))
    what = "Peak memory of `knn` with 1,000 / with 2 classes, 5,000 rows on each side"
    yield Figure(what, many / few, f"{many / 1e6:.0f} MB / {few / 1e6:.0f} MB", at_most=1.2)


def _prepared_neighbours(classes: int) -> Callable[[], Any]:
    X, Z = np.random.default_rng(0).normal(size=(2, 5000, 20))
    model = make_detector("knn", n_neighbors=50, false_alarm_rate=None)
    return partial(model.fit(X, np.arange(5000) % classes).predict_class, Z)


def _prepared(precomputed: bool) -> Callable[[], Any]:
    """Texts of 150 words under Zipf's law. The precomputed route includes making the kernel."""
    rng, (n, words, length) = np.random.default_rng(0), (2000, 100_000, 150)
    shares = 1 / np.arange(1, words + 1)
    drawn = rng.choice(words, n * length, p=shares / shares.sum())
    X = sparse.csr_matrix((np.log(2 + drawn), (np.arange(n).repeat(length), drawn)), (n, words))
    X, y = normalize(X), np.arange(n) % 5
    if precomputed:
        return lambda: KNFST("precomputed").fit(rbf_kernel(X, gamma=2), y)
    return partial(KNFST().fit, X, y)
