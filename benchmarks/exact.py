"""Exact KNFST on MNIST rows: against the textbook route, and against its own BLAS calls."""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack
from scipy.spatial.distance import cdist

from benchmarks.measure import Figure, mnist, peak_bytes, race, ratio
from benchmarks.textbook import nearest_target, textbook_knfst, textbook_local
from knfst import KNFST, LocalKNFST, calculate_knfst
from knfst.methods.kernels.named import Kernel, resolve_kernel


def speed() -> Iterator[Figure]:
    X, y = mnist(4000)
    kernel = resolve_kernel(X)
    K, results = kernel(X), {}
    (slow,) = race(lambda: results.update(slow=textbook_knfst(K, y)), rounds=1)
    (fast,) = race(lambda: results.update(fast=calculate_knfst(K, y)), rounds=5)
    yield ratio("Textbook route / `calculate_knfst`, 4,000 rows", slow, fast, at_least=100)
    K_test = kernel(mnist(500, 4000)[0], X)
    scores = [nearest_target(proj, K, y, K_test) for proj in results.values()]
    yield _difference("Their scores", *scores)

    def bare() -> float:
        matrix, start = K.copy().T, perf_counter()
        blas.dsyrk(1.0, X.T, trans=True, lower=True)
        factor, _ = lapack.dpotrf(matrix, lower=True, clean=False, overwrite_a=True)
        lapack.dtrtri(factor, lower=True, overwrite_c=True)
        return perf_counter() - start

    calls: list[float] = []
    fit, _ = race(lambda: KNFST().fit(X, y), lambda: calls.append(bare()), rounds=5)
    yield ratio("`KNFST.fit` / its BLAS and LAPACK calls, 4,000 rows", fit, min(calls), at_most=1.5)


def memory() -> Iterator[Figure]:
    peak = peak_bytes(partial(prepared_fit, 10_000, None))
    what = "Peak memory of a fit in n × n matrices, 10,000 rows"
    yield Figure(what, peak / 8e8, f"{peak / 1e6:.0f} MB", at_most=1.5)


def prepared_fit(rows: int, landmarks: int | None) -> Callable[[], Any]:
    return partial(KNFST(n_landmarks=landmarks).fit, *mnist(rows))


def hik() -> Iterator[Figure]:
    X = _histograms()
    times = race(lambda: cdist(X, X, "cityblock"), lambda: Kernel("hik", 1)(X, X.copy()))
    yield ratio("`cdist` / `hik`, 2,000 × 1,000 histograms", *times, at_least=1)
    peak = peak_bytes(_prepared_hik)
    yield Figure("Peak memory of `hik` in n × n matrices", peak / 3.2e7, f"{peak / 1e6:.0f} MB")


def _histograms() -> np.ndarray:
    return np.random.default_rng(0).dirichlet(np.ones(1000), 2000)


def _prepared_hik() -> Callable[[], Any]:
    return partial(Kernel("hik", 1), _histograms(), _histograms())


def incremental() -> Iterator[Figure]:
    (X, y), (Z, _) = mnist(13_000), mnist(500, 60_000)
    model = KNFST().partial_fit(X[:8000], y[:8000])
    parts = (slice(start, start + 100) for start in range(8000, 13_000, 100))

    def update() -> None:
        rows = next(parts)
        model.partial_fit(X[rows], y[rows])

    refit = KNFST(gamma=model.gamma_)
    times = race(lambda: refit.fit(X[:8100], y[:8100]), update, rounds=1)
    yield ratio(
        "Refit / the first update by 100 rows, of a model begun with `partial_fit` on 8,000",
        *times,
        at_least=10,
    )
    yield _difference("Their scores", refit.novelty_score(Z), model.novelty_score(Z))
    for _ in range(49):
        update()
    expected = refit.fit(X, y).novelty_score(Z)
    yield _difference("Their scores after 50 such updates", expected, model.novelty_score(Z))


def local() -> Iterator[Figure]:
    (X, y), (Z, _) = mnist(2000), mnist(2000, 60_000)
    kernel, scores = resolve_kernel(X), {}
    K, K_test = kernel(X), kernel(Z, X)
    on_kernel, on_rows = LocalKNFST(100, "precomputed").fit(K, y), LocalKNFST(100).fit(X, y)
    slow, kernels, given, whole = race(
        lambda: scores.update(slow=textbook_local(K, y, K_test, 100)),
        lambda: (kernel(X), kernel(Z, X)),
        lambda: on_kernel.novelty_score(K_test),
        lambda: scores.update(fast=on_rows.novelty_score(Z)),
    )
    what = "Textbook route row by row / `LocalKNFST`, 100 of 2,000 rows, for 2,000 test rows"
    yield ratio(f"{what}, from kernel matrices", slow, given, at_least=20)
    yield ratio(
        "The same, with the time for both kernel matrices", slow + kernels, whole, at_least=20
    )
    yield _difference("Their scores", *scores.values())


def _difference(what: str, expected: np.ndarray, actual: np.ndarray) -> Figure:
    share = np.abs(actual - expected).max() / expected.max()
    return Figure(f"{what}: largest difference", share, "share of the largest score", at_most=1e-8)
