"""Intervals over splits, and tests across datasets. `docs/report.md` states their limits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

LEVEL = 0.05
RESAMPLES = 4000
# With fewer, a method that wins every time still has a two-sided Wilcoxon p above LEVEL.
MIN_DATASETS = 6
# AUCs that are equal but for the order of a sum must tie.
DECIMALS = 10


def bootstrap_interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval of the mean; it depends on the values alone, in any order."""
    values = np.sort(np.asarray(values, dtype=float))
    if len(values) < 2:
        return np.nan, np.nan
    means = np.random.default_rng(0).choice(values, (RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [LEVEL / 2, 1 - LEVEL / 2])
    return float(low), float(high)


def corrected_interval(differences: ArrayLike, test_to_train: float) -> tuple[float, float]:
    """The 95% t interval of a mean paired difference over n overlapping splits.

    The variance of the mean is s² (1/n + test rows / training rows), after Nadeau and Bengio
    (2003). Differences that do not vary say nothing of their spread, and give no interval.
    """
    differences = np.asarray(differences, dtype=float)
    n = len(differences)
    if n < 2 or np.ptp(differences).round(DECIMALS) == 0:
        return np.nan, np.nan
    error = np.sqrt(differences.var(ddof=1) * (1 / n + test_to_train))
    half = stats.t.ppf(1 - LEVEL / 2, n - 1) * error
    return float(differences.mean() - half), float(differences.mean() + half)


def failures_lowest(auc: ArrayLike) -> NDArray[np.float64]:
    """AUCs ready to rank: a failure (NaN) loses by more than any two AUCs can differ."""
    return np.nan_to_num(np.asarray(auc, dtype=float), nan=-2.0).round(DECIMALS)


def mean_ranks(auc: ArrayLike) -> NDArray[np.float64]:
    """Each column's mean rank in a datasets x methods table. 1 is best, and ties share a rank."""
    return np.asarray(stats.rankdata(-failures_lowest(auc), axis=1).mean(axis=0))


def friedman_p(auc: ArrayLike) -> float:
    """Friedman's test on a datasets x methods table; NaN for fewer than three methods."""
    table = failures_lowest(auc)
    if table.shape[1] < 3:
        return np.nan
    if not np.ptp(table, axis=1).any():
        return 1.0
    return float(stats.friedmanchisquare(*table.T).pvalue)


def wilcoxon_p(differences: ArrayLike) -> float:
    """The exact two-sided signed-rank test, with zero differences left out.

    With tied differences SciPy either approximates or tries every pattern of signs, which takes
    seconds for each pair of methods. Convolution gives the exact distribution at once.
    """
    differences = np.asarray(differences, dtype=float).round(DECIMALS)
    differences = differences[differences != 0]
    doubled_ranks = (2 * stats.rankdata(abs(differences))).astype(int)
    chance = np.zeros(doubled_ranks.sum() + 1)
    chance[0] = 1
    for rank in doubled_ranks:
        chance = (chance + np.roll(chance, rank)) / 2
    smaller = min(doubled_ranks[differences > 0].sum(), doubled_ranks[differences < 0].sum())
    return min(1.0, 2 * float(chance[: smaller + 1].sum()))


def holm(p_values: Sequence[float]) -> NDArray[np.float64]:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def datasets_needed(n_methods: int) -> int:
    """The fewest datasets on which any pair of so many methods can pass Wilcoxon-Holm."""
    pairs = n_methods * (n_methods - 1) / 2
    return int(np.log2(2 * pairs / LEVEL)) + 1


def undivided_runs(differ: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The longest runs (first, last) of methods, in rank order, in which no pair differs."""
    runs: list[tuple[int, int]] = []
    for first in range(len(differ)):
        last = first
        while last + 1 < len(differ) and not differ[first : last + 1, last + 1].any():
            last += 1
        if last > (runs[-1][1] if runs else 0) and last > first:
            runs.append((first, last))
    return runs
