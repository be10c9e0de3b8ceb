"""What estimators say about input that would give misleading scores."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_wine
from sklearn.preprocessing import normalize, scale

from knfst import KNFST, CompleteKNFST, KernelPCA, OneClassKNFST, make_detector
from knfst.methods.core.trained_rows import TrainedRows

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
RNG = np.random.default_rng(0)
WINE, KINDS = load_wine(return_X_y=True, as_frame=True)
RARE = np.eye(3)[np.minimum(np.arange(200), 2)]


@pytest.mark.parametrize("model", [KNFST(), CompleteKNFST(), KernelPCA(2), make_detector("knn")])
def test_a_column_that_decides_every_distance_is_named(model):
    with pytest.warns(UserWarning, match=r"'proline' spreads .* knfst\.fit"):
        model.fit(WINE, KINDS)


@pytest.mark.parametrize(
    "rows",
    [
        scale(WINE),
        load_digits().data[:200],
        normalize(RNG.normal(size=(200, 64)) * np.r_[8, np.ones(63)]),
        normalize(RNG.poisson(0.1, (200, 300)) * np.r_[20, np.ones(299)]),
        np.c_[RARE, np.arange(200) % 2],
        np.c_[RARE, scale(RNG.normal(size=200))],
        np.c_[np.ones(200), RNG.normal(size=200)],
        RNG.normal(size=(200, 1)),
    ],
    ids=["scaled", "pixels", "embeddings", "words", "one-hot", "mixed", "constant", "single"],
)
def test_columns_on_one_scale_get_no_warning(rows):
    assert make_detector("knn", false_alarm_rate=None).fit(rows).n_features_in_ == rows.shape[1]


def test_units_do_not_matter_to_a_forest_or_a_kernel_matrix():
    assert make_detector("iforest", n_estimators=2, false_alarm_rate=None).fit(WINE)
    assert OneClassKNFST(kernel="precomputed", false_alarm_rate=None).fit(
        np.diag([1e4, *range(1, 30)])
    )


@pytest.mark.parametrize("call", ["novelty_score", "predict", "p_value"])
@pytest.mark.parametrize(
    "rows",
    [
        RNG.normal(size=(200, 1)),
        load_digits().data[:200],
        sparse.random_array((200, 900), density=0.03, rng=0, format="csr"),
    ],
    ids=["one column", "pixels", "sparse"],
)
def test_scoring_the_training_rows_names_rank(rows, call):
    score = getattr(make_detector("knn").fit(rows[:100]), call)
    assert len(score(rows[100:])) == 100
    for part in (rows, rows[:9]):
        with pytest.warns(UserWarning, match=r"trained on some of these rows.*knfst\.rank"):
            score(part)


@pytest.mark.parametrize("distinct", [False, True])
@pytest.mark.parametrize("columns", [2, 4, 6, 9, 14])
def test_new_rows_that_equal_training_rows_by_chance_are_not_taken_for_them(columns, distinct):
    for seed in range(10):
        known, new = np.random.default_rng(seed).poisson(0.4, (2, 300, columns)).astype(float)
        assert not TrainedRows.of(np.unique(known, axis=0) if distinct else known).recognises(new)


def test_one_row_of_measurements_is_known_for_a_training_row():
    rows = RNG.normal(size=(200, 3))
    trained = TrainedRows.of(rows[:100])
    assert [trained.recognises(row[None]) for row in rows] == [True] * 100 + [False] * 100
