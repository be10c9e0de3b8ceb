import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm, ttest_1samp

from knfst.analysis.intervals import Design, placements, time_blocks


def simulate(rng, n_runs, length, each_run, blocks=True, coefficient=0.9):
    """AR(1) scores of variance 1, which are 1 higher in the second half of each run."""
    noise = rng.normal(size=(n_runs, length + 200)) * np.sqrt(1 - coefficient**2)
    run, time = np.divmod(np.arange(n_runs * length), length)
    novel = time >= length // 2
    scores = lfilter([1], [1, -coefficient], noise)[:, 200:].ravel() + novel
    units = time_blocks(run, time, novel) if blocks else np.arange(len(run))
    design = Design(run * each_run, units, novel, novel, False, 0, run if blocks else None)
    own = {at: scores[rows] for at, rows in design.rows.items()}
    auc = np.array([placements(novel[rows], scores[rows]).mean() for rows in design.rows.values()])
    return design.interval(own, auc, design.influence(own)), auc


def coverage(*design, draws=100, **options):
    rng, truth = np.random.default_rng(0), norm.cdf(np.sqrt(0.5))
    intervals = [simulate(rng, *design, **options)[0] for _ in range(draws)]
    return np.mean([each.low <= truth <= each.high for each in intervals])


@pytest.mark.parametrize("design", [(1, 2000, False), (12, 300, False), (6, 600, True)])
def test_intervals_cover_on_autocorrelated_scores(design):
    assert coverage(*design) >= 0.9


def test_rows_as_units_would_not():
    assert coverage(1, 2000, False, blocks=False, draws=40) < 0.6


def test_a_model_for_each_run_gives_the_t_interval_over_runs():
    interval, auc = simulate(np.random.default_rng(1), 8, 400, True)
    expected = ttest_1samp(auc, 0).confidence_interval()
    assert (interval.low, interval.high) == pytest.approx(tuple(expected), abs=1e-4)
