"""Timing and peak memory, and the rows that report them."""

import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from time import perf_counter, sleep
from typing import Any

import numpy as np
import psutil

from knfst.data.load import load_dataset


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    detail: str
    at_least: float | None = None
    at_most: float | None = None

    def row(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = " and ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        too_low = self.at_least is not None and not self.value >= self.at_least
        met = not too_low and (self.at_most is None or self.value <= self.at_most)
        value = np.format_float_positional(self.value, 3, fractional=False, trim="-")
        shown = f"{self.value:.0e}" if self.value < 1e-4 else value
        return f"| {self.what} | {shown} | {target}{'' if met else ', missed'} | {self.detail} |"


def race(*contestants: Callable[[], Any], rounds: int = 3) -> list[float]:
    """Each one's best time. They take turns, so that a busy moment hits all alike."""
    times = np.empty((rounds, len(contestants)))
    for turn, at in np.ndindex(times.shape):
        sleep(0.2)  # the other BLAS's threads spin for a moment after their work
        start = perf_counter()
        contestants[at]()
        times[turn, at] = perf_counter() - start
    return list(times.min(axis=0))


def ratio(what: str, above: float, below: float, **target: float) -> Figure:
    return Figure(what, above / below, f"{above:.3g} s / {below:.3g} s", **target)


def peak_bytes(prepare: Callable[[], Callable[[], Any]]) -> int:
    """How far resident memory rises in a new process, during the call that `prepare` gives."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=_run_watched, args=(prepare, theirs))
    child.start()
    theirs.close()
    process = psutil.Process(child.pid)
    before = peak = ours.recv()
    while not ours.poll(0.002):
        peak = max(peak, process.memory_info().rss)
    ours.recv()
    ours.send(None)
    child.join()
    return int(peak - before)


def _run_watched(prepare: Callable[[], Callable[[], Any]], pipe: Any) -> None:
    work = prepare()
    pipe.send(psutil.Process().memory_info().rss)
    work()
    pipe.send(None)
    pipe.recv()


@cache
def _mnist() -> Any:
    return load_dataset("mnist")


def mnist(rows: int, start: int = 0) -> tuple[np.ndarray, np.ndarray]:
    return _mnist().values[start : start + rows] / 255, _mnist().labels[start : start + rows]
