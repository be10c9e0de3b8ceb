"""KNFST with 2,000 landmarks: how time and memory grow with the rows."""

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import Any

from benchmarks.exact import prepared_fit
from benchmarks.measure import Figure, peak_bytes, race, ratio
from knfst import KNFST, gaussian_clusters


def landmarks() -> Iterator[Figure]:
    times = race(prepared_fit(60_000, 2000), prepared_fit(6000, 2000), rounds=2)
    yield ratio("2,000 landmarks: fit on 60,000 / on 6,000 MNIST rows", *times, at_most=12)
    peak = peak_bytes(partial(prepared_fit, 60_000, 2000))
    yield Figure("GB beyond the data, 60,000 rows", peak / 1e9, "", at_most=1)


def million() -> Iterator[Figure]:
    start, peak = perf_counter(), peak_bytes(_prepared_million)
    detail = f"0.4 GB of it is the data; {perf_counter() - start:.0f} s"
    yield Figure("GB to fit 1,000,000 rows × 50", 0.4 + peak / 1e9, detail, at_most=2)


def _prepared_million() -> Callable[[], Any]:
    return partial(KNFST(n_landmarks=2000).fit, *gaussian_clusters(10, 0.5, 100_000, 50))
