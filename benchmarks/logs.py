"""Models of ordered rows: their false alarms, their speed, and the published figures of PCA."""

import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.measure import Figure, race, ratio
from knfst import compare, fit
from knfst.methods.registry import METHODS

DAY = 86_400
# Russell, Chiang and Braatz 2000, with 11 components.
PUBLISHED = {"hotelling": 0.514, "pca": 0.628}


def wander(rows: int, columns: int, coefficient: float, seed: int) -> np.ndarray:
    """A stationary AR(1) process."""
    noise = np.random.default_rng(seed).normal(size=(200 + rows, columns))
    return lfilter([1], [1, -coefficient], noise, axis=0)[200:]


def ordered_rates() -> Iterator[Figure]:
    logs = [wander(2000, 5, each, seed) for seed, each in enumerate(np.linspace(0, 0.95, 20))]
    for features in ("standard", "trend"):
        rates = {}
        for name, method in METHODS.items():
            keys = {"method": name, "features": features, "ordered": True}
            label = np.arange(500) // 25 % 2 if method.needs_classes else None
            with warnings.catch_warnings(action="ignore"):
                scored = (fit(log[:500], label, **keys).score(log[500:]) for log in logs)
                rates[name] = np.mean([verdicts["is_novel"].mean() for verdicts in scored])
        for extreme, name in (
            ("Lowest", min(rates, key=rates.get)),
            ("Highest", max(rates, key=rates.get)),
        ):
            what = f"{extreme} share flagged at a nominal 5%, twenty AR(1) processes, {features}"
            yield Figure(what, rates[name], f"`{name}`, of {len(rates)}", 0.03, 0.08)


def published_pca() -> Iterator[Figure]:
    """Their threshold is the tenth highest score on the normal test run."""
    methods = [{"name": name, "grid": {"n_components": 11}} for name in PUBLISHED]
    results = compare("tep", methods=methods, protocols="predefined", features="standard")
    for name, published in PUBLISHED.items():
        rows = results.scores("tep", "standard", "predefined", name)
        threshold = np.sort(rows["default"][rows["run"] == "d00_te.dat"])[-10]
        detected = (rows["default"][rows["novel"]] > threshold).mean()
        what = f"Tennessee Eastman, share detected by `{name}` at the published threshold"
        yield Figure(what, detected, f"published: {published}", published - 0.01, published + 0.01)


def log_speed() -> Iterator[Figure]:
    stamps = pd.date_range("2026-01-01", periods=2007 + DAY, freq="s")
    log = pd.DataFrame(wander(len(stamps), 50, 0.9, 0).round(4)).add_prefix("s").assign(at=stamps)
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        model, day, tenth = (str(Path(folder, name)) for name in ("m.knfst", "a.csv", "b.csv"))
        fitted = fit(log[:2007], features="trend", time="at")
        fitted.save(model)
        log[2007:].to_csv(day, index=False)
        log[2007 : 2007 + DAY // 10].to_csv(tenth, index=False)
        whole, part = race(lambda: fitted.score(day), lambda: fitted.score(tenth), rounds=1)
        speed = _followed(model, Path(tenth).read_text().splitlines(keepends=True))
    yield Figure(
        "Seconds to score a day of 50 sensors at a row a second",
        whole,
        "2,000 rows train",
        at_most=60,
    )
    yield ratio("The same / a tenth of the rows", whole, part, at_most=12)
    yield Figure(
        "Rows a second that `--follow` takes", speed, "twenty lines at a time", at_least=200
    )


def _followed(model: str, lines: list[str]) -> float:
    """Each twenty lines, a tenth of a second's worth at the target, wait for their verdicts."""
    command = [sys.executable, "-m", "knfst", "score", model, "-", "--follow"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, **pipes) as process:

        def answered(batch: list[str]) -> float:
            print(*batch, sep="", end="", file=process.stdin, flush=True)
            for _ in batch:
                process.stdout.readline()
            return perf_counter()

        times = [answered(lines[start : start + 20]) for start in range(0, 2020, 20)]
    return 2000 / (times[-1] - times[0])
