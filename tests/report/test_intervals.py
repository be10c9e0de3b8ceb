import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score, roc_curve

from benchmarks.coverage import SETTINGS, coverage
from knfst.analysis.intervals import Design, placements


@pytest.fixture
def scored(make_results, edit):
    """A run from test rows: a (ids, labels, novel, {method: scores}) for each split."""

    def make(splits, kind, n_train, own_division=False, **columns):
        methods = list(splits[0][3])
        results = make_results(
            *(["data"], methods, [(kind, 1)]),
            n_splits=len(splits),
            auc=lambda _, method, at, __: roc_auc_score(splits[at][2], splits[at][3][method]),
        )
        ids, labels, novel, scores = zip(*splits, strict=True)
        for fit in results.index["fits"]:
            np.savez(
                results.folder / fit["scores"][0],
                split=np.repeat(np.arange(len(ids)), list(map(len, ids))),
                id=np.concatenate(ids).astype(str),
                label=np.concatenate(labels).astype(str),
                novel=np.concatenate(novel),
                default=np.concatenate([each[fit["method"]] for each in scores]),
                **columns,
            )
            sizes = {"n_train": n_train, "n_test": len(ids[0])}
            edit(results, lambda x, s=sizes: [r.update(s) for r in x["rows"]], fit["metrics"][0])
        return edit(results, lambda index: index["splits"][0].update(own_division=own_division))

    return make


def division(gap, n_known=200, n_novel=100):
    rng = np.random.default_rng(0)
    novel = np.arange(n_known + n_novel) >= n_known
    scores = rng.normal(size=len(novel)) + gap * novel
    noisy = scores + rng.normal(size=len(novel))
    return np.arange(len(novel)), novel.astype(int), novel, {"knfst": scores, "knn": noisy}


def headline(found, method="knfst"):
    return found["summary"].query("is_headline").set_index("method").loc[method]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3)), max_size=20))
def test_placements_count_the_rightly_ordered_pairs(rows):
    novel, scores = map(np.array, zip(*rows, (True, 1), (False, 2), strict=True))
    right = (np.sign(scores[novel, None] - scores[~novel]) + 1) / 2
    placed = placements(novel, scores.astype(float))
    np.testing.assert_allclose(placed[novel], right.mean(axis=1), atol=1e-12)
    np.testing.assert_allclose(placed[~novel], right.mean(axis=0), atol=1e-12)


@pytest.mark.parametrize("repeats", [1, 5])
def test_one_division_gets_the_interval_of_a_bootstrap_over_test_rows(scored, tables, repeats):
    _, _, novel, scores = split = division(1)
    found = tables(scored([split] * repeats, "anomaly", 300, own_division=True))
    rng, draws = np.random.default_rng(1), []
    for _ in range(400):
        rows = [rng.choice(np.flatnonzero(side), side.sum()) for side in (novel, ~novel)]
        draws.append([(own[rows[0], None] > own[rows[1]]).mean() for own in scores.values()])
    own, paired = headline(found), found["comparisons"].iloc[0]
    assert own.auc_high - own.auc_low == pytest.approx(3.92 * np.std(draws, axis=0)[0], rel=0.1)
    assert paired.high - paired.low == pytest.approx(3.92 * np.diff(draws).std(), rel=0.1)


def test_a_perfect_auc_is_less_certain_the_fewer_rows_show_it(scored, tables):
    few, many = (
        headline(tables(scored([division(50, n_novel=count)], "anomaly", 300, True)))
        for count in (10, 100)
    )
    assert few.auc_low < many.auc_low < many.auc_mean == many.auc_high == 1


def test_copies_within_a_group_do_not_narrow_the_interval(scored, tables):
    ids, labels, novel, scores = split = division(1)
    copied = {method: np.tile(own, 4) for method, own in scores.items()}
    copies = np.arange(4 * len(ids)), np.tile(labels, 4), np.tile(novel, 4), copied
    plain = headline(tables(scored([split], "anomaly", 300, True)))
    grouped = headline(tables(scored([copies], "anomaly", 300, True, group=np.tile(ids, 4))))
    assert grouped.auc_low == pytest.approx(plain.auc_low)


def test_a_lead_in_all_nine_splits_of_wine_excludes_zero(scored, tables):
    values, labels = load_wine(return_X_y=True)
    values, rng, splits = stats.zscore(values), np.random.default_rng(0), []
    for known in [0, 1, 2] * 3:
        train = rng.permutation(np.flatnonzero(labels == known))[:35]
        test = np.setdiff1d(np.arange(len(labels)), train)
        distance = cdist(values[test], values[train]).min(axis=1)
        rival = rng.normal(size=len(test)) - 0.5 * known * (labels[test] != known)
        splits.append(
            (test, labels[test], labels[test] != known, {"knn": distance, "knfst": rival})
        )
    found = tables(scored(splits, "one_class", 35))
    lead = found["comparisons"].iloc[0]
    assert 0.4 < lead.low < lead.difference < lead.high < 0.9
    assert "excludes zero" in found["text"]


def test_the_p_value_is_students_where_only_the_splits_vary():
    gaps, rows = np.array([0.2, -0.1, 0.4, 0.3]), np.tile(np.arange(20_000), 4)
    split = np.repeat(np.arange(4), 20_000)
    design = Design(split, rows, rows % 2, rows % 2 == 1, by_class=False, n_train=0)
    ours = design.interval(np.arange(4), gaps, np.zeros(20_000), lowest=-1)
    expected = stats.ttest_1samp(gaps, 0)
    assert (ours.low, ours.high) == pytest.approx(tuple(expected.confidence_interval()), rel=1e-4)
    assert ours.p == pytest.approx(expected.pvalue, rel=1e-4)


def test_one_novel_row_gives_no_interval(scored, tables):
    own = headline(tables(scored([division(1, n_novel=1)], "anomaly", 300, True)))
    assert np.isnan([own.auc_low, own.auc_high]).all()


def test_each_novel_class_has_scikit_learns_auc_and_detection_rate(scored, tables):
    rng, splits, expected = np.random.default_rng(2), [], {}
    labels = np.repeat([0, 1, 2], [40, 57, 25])
    for known in (0, 1):
        scores = (rng.normal(size=len(labels)) + labels * (labels != known)).round(1)
        splits.append((np.arange(len(labels)), labels, labels != known, {"knfst": scores}))
        for novel in {0, 1, 2} - {known}:
            rows = np.isin(labels, [known, novel])
            pair = labels[rows] == novel, scores[rows]
            alarms, hits, _ = roc_curve(*pair, drop_intermediate=False)
            expected.setdefault(novel, []).append((roc_auc_score(*pair), hits[alarms <= 0.05][-1]))
    found = (
        tables(scored(splits, "one_class", 30))["classes"]
        .astype({"novel_class": int})
        .set_index("novel_class")
    )
    for novel, values in expected.items():
        assert list(found.loc[novel, ["auc", "tpr_at_5"]]) == pytest.approx(np.mean(values, axis=0))
    assert (list(found["n_splits"]), list(found["n_rows"])) == ([1, 1, 2], [40, 57, 25])


@pytest.mark.parametrize(
    "name",
    [
        name if at == 0 else pytest.param(name, marks=pytest.mark.slow)
        for at, name in enumerate(SETTINGS)
    ],
)
def test_intervals_cover_the_truth_without_being_useless(name):
    # At a true 95%, fewer than 89% of 150 trials are covered once in 700 times.
    for each in coverage(SETTINGS[name], trials=150, seed=1):
        assert each.share >= 0.89
        # Near an AUC of 1, the allowance for an unseen hard row is most of the width.
        assert each.width < 4 or "far apart" in name
