import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from knfst.analysis import statistics


@given(arrays(int, (6, 4), elements=st.integers(0, 3)))
def test_ranks_and_friedmans_test_allow_for_ties(table):
    beaten_by = [[(row > x).sum() + ((row == x).sum() + 1) / 2 for x in row] for row in table]
    assert statistics.mean_ranks(table) == pytest.approx(np.mean(beaten_by, axis=0))
    expected = stats.friedmanchisquare(*table.T).pvalue if np.ptp(table, axis=1).any() else 1
    assert statistics.friedman_p(table) == pytest.approx(expected)


@pytest.mark.parametrize("n", [6, 15, 37])
def test_wilcoxon_agrees_with_scipy(n):
    differences = np.random.default_rng(n).normal(0.4, size=n)
    expected = stats.wilcoxon(differences, method="exact").pvalue
    assert statistics.wilcoxon_p(differences) == pytest.approx(expected)


@given(st.lists(st.integers(-3, 3), max_size=8))
def test_wilcoxon_with_ties_and_zeros_agrees_with_trying_every_sign(differences):
    kept = np.array([value for value in differences if value])
    ranks = stats.rankdata(abs(kept))
    sums = [abs((2 * np.array(signs) - 1) @ ranks) for signs in np.ndindex(*[2] * len(kept))]
    expected = np.mean(np.array(sums) >= abs(np.sign(kept) @ ranks))
    assert statistics.wilcoxon_p(differences) == pytest.approx(expected)


def test_holm_on_a_worked_example():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert list(statistics.holm([0.6, 0.7])) == [1, 1]


def test_friedman_on_a_unanimous_order():
    # Six datasets that agree on three methods give chi-square 12 on two degrees of freedom.
    assert statistics.friedman_p(np.tile([0.9, 0.8, 0.7], (6, 1))) == pytest.approx(np.exp(-6))


def test_failures_rank_last_and_rounding_noise_ties():
    assert list(statistics.mean_ranks([[np.nan, 0.0, 0.3, 0.1 + 0.2]])) == [4, 3, 1.5, 1.5]


@pytest.mark.parametrize("n_tests", [1, 3, 13, 66, 120])
def test_the_datasets_needed_are_the_fewest_on_which_a_clean_sweep_passes(n_tests):
    needed = statistics.datasets_needed(n_tests)
    fewer, enough = (stats.wilcoxon(np.arange(n) + 1).pvalue for n in (needed - 1, needed))
    assert enough * n_tests < 0.05 <= fewer * n_tests
    assert needed >= statistics.MIN_DATASETS


def test_runs_never_join_a_pair_that_differs():
    differ = np.zeros((5, 5), dtype=bool)
    differ[0, 2] = differ[0, 3] = differ[3, 4] = True
    assert statistics.undivided_runs(differ) == [(0, 1), (1, 3)]
