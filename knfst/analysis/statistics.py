"""Ranks and tests across datasets. `docs/statistics.md` states their limits."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import friedmanchisquare, rankdata

LEVEL = 0.05
# With fewer, a method that wins every time still has a two-sided Wilcoxon p above LEVEL.
MIN_DATASETS = 6
# AUCs that are equal but for the order of a sum must tie.
DECIMALS = 10


def failures_lowest(auc: ArrayLike) -> NDArray[np.float64]:
    """AUCs ready to rank: a failure (NaN) loses by more than any two AUCs can differ."""
    return np.nan_to_num(np.asarray(auc, dtype=float), nan=-2.0).round(DECIMALS)


def mean_ranks(auc: ArrayLike) -> NDArray[np.float64]:
    """Each column's mean rank in a datasets x methods table. 1 is best, and ties share a rank."""
    return np.asarray(rankdata(-failures_lowest(auc), axis=1).mean(axis=0))


def friedman_p(auc: ArrayLike) -> float:
    """Friedman's test on a datasets x methods table; NaN for fewer than three methods."""
    values = np.asarray(auc, dtype=float).round(DECIMALS)
    if values.shape[1] < 3:
        return np.nan
    return float(friedmanchisquare(*values.T).pvalue) if np.ptp(values, axis=1).any() else 1.0


def signed_rank_sum(differences: ArrayLike) -> float:
    """Above zero where Wilcoxon's test leans to positive differences."""
    differences = np.asarray(differences, dtype=float).round(DECIMALS)
    differences = differences[differences != 0]
    return float(np.sign(differences) @ rankdata(abs(differences)))


def wilcoxon_p(differences: ArrayLike) -> float:
    """The exact two-sided signed-rank test, with zero differences left out.

    With tied differences SciPy either approximates or tries every pattern of signs, which takes
    seconds for each pair of methods. Convolution gives the exact distribution at once.
    """
    differences = np.asarray(differences, dtype=float).round(DECIMALS)
    differences = differences[differences != 0]
    doubled_ranks = (2 * rankdata(abs(differences))).astype(int)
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


def datasets_needed(n_tests: int) -> int:
    """The fewest datasets on which any of so many Wilcoxon tests can pass Holm's correction."""
    return int(np.log2(2 * n_tests / LEVEL)) + 1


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
