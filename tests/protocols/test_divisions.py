"""Splits of tables that have a division, an order in time, or repeated rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knfst.errors import InputError
from knfst.protocols.splits import load_splits, save_splits

KNN = {"name": "knn", "grid": {"n_neighbors": 5}}
with_fixtures = settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=12
)


@pytest.fixture
def divided(dataset_of):
    """Half of each side of the division is far-off anomalies."""
    bad = np.arange(120) >= 60
    X = np.random.default_rng(0).normal(size=(120, 3)) + 6 * bad[:, None]
    sides = np.tile(["train", "test"], 60)
    return dataset_of(X, np.where(bad, "bad", "ok"), anomalies=["bad"], split=sides)


def test_predefined_trains_on_anomalies_only_when_asked(divided, splits_of, run_method):
    splits, facts = splits_of(divided, "predefined")
    assert run_method(divided, splits, KNN)[0].auc.item() == 1
    assert (facts["n_train"], facts["contaminated"]) == (30, False)
    assert "holds 30 rows labelled as anomalies" in facts["findings"][0]["message"]

    splits, facts = splits_of(divided, "predefined", contaminated=True)
    assert run_method(divided, splits, KNN)[0].auc.item() < 0.7
    assert (facts["n_train"], facts["contaminated"], facts["findings"]) == (60, True, [])


def test_a_fixed_division_runs_once_unless_its_repeats_differ(divided, splits_of):
    splits, facts = splits_of(divided, "anomaly")
    assert len(splits) == 1 and "4 of the 5 splits repeat another" in facts["notices"][0]
    assert len(splits_of(divided, "one_class")[0]) == 2
    assert len(splits_of(divided, "anomaly", max_train=10)[0]) == 5


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_the_rows_does_not_label_their_repeats(
    order, dataset_of, splits_of, run_method
):
    X = (np.random.default_rng(0).random((1200, 10)) < 0.15).astype(int)
    dataset = dataset_of(X[::order], np.repeat(["ok", "bad"], 600)[::order], anomalies=["bad"])
    splits, facts = splits_of(dataset, "anomaly", repeats=20)
    assert run_method(dataset, splits, KNN)[0].auc.mean() == pytest.approx(0.5, abs=0.06)
    assert facts["overlap"] == 0
    (finding,) = facts["findings"]
    assert finding["id"] == "table/repeats"
    assert f"{1200 - len(np.unique(X, axis=0)):,} of its 1,200 rows" in finding["message"]


def test_a_capped_split_remembers_the_share_of_novel_rows(dataset_of, splits_of, tmp_path):
    X, y = np.random.default_rng(0).normal(size=(3120, 1)), np.arange(3120) < 120
    dataset = dataset_of(X, y.astype(int), anomalies=["1"])
    splits, _ = splits_of(dataset, "anomaly", repeats=1, max_test=200)
    save_splits(tmp_path / "splits.npz", splits)
    (split,) = load_splits(tmp_path / "splits.npz").values()
    assert split.novel.mean() > 0.3
    assert split.novel_share == pytest.approx(120 / (120 + 0.4 * 3000))


def test_kept_duplicates_are_divided_like_other_rows(blobs, dataset_of, splits_of):
    X, y = (np.repeat(each, 2, axis=0) for each in blobs)
    dataset = replace(dataset_of(X, y, anomalies=["3"]), keep_duplicates=True)
    published = {"train_fraction": 0.5, "max_train": None, "max_test": None}
    splits, facts = splits_of(dataset, "anomaly", **published)
    for split in splits:
        assert len(split.train) == 90 and sorted([*split.train, *split.test]) == list(range(240))
    assert facts["repeats_removed"] == 0
    assert [finding["id"] for finding in facts["findings"]] == ["table/copies"]


@with_fixtures
@given(seed=st.integers(0, 999), protocol=st.sampled_from(["one_class", "multi_class", "anomaly"]))
def test_training_rows_come_before_test_rows(blobs, dataset_of, splits_of, seed, protocol):
    rng = np.random.default_rng(seed)
    rows = np.r_[np.arange(120), rng.integers(120, size=40)]
    times, groups = rng.integers(20, size=160).astype(float), rng.integers(300, size=160)
    dataset = dataset_of(blobs[0][rows], blobs[1][rows], anomalies=["3"], group=groups)
    splits, facts = splits_of(replace(dataset, times=times), protocol, seed=seed)
    assert splits and facts["division"] == "time"
    for split in splits:
        assert times[split.train].max() < times[split.test].min()
        assert not set(rows[split.train]) & set(rows[split.test])
        assert not set(groups[split.train]) & set(groups[split.test])


def test_time_divides_the_known_rows_by_train_fraction(blobs, dataset_of, splits_of):
    dataset = replace(dataset_of(*blobs, anomalies=["3"]), times=np.arange(120.0))
    (split,), _ = splits_of(dataset, "anomaly", train_fraction=0.7)
    assert (list(split.train), list(split.test)) == (list(range(63)), list(range(63, 120)))

    splits, facts = splits_of(dataset, "one_class")  # no novel row follows the last class
    assert [(each.train[0], each.test[0]) for each in splits] == [(0, 18), (30, 48), (60, 78)]
    assert "only novel: ['3']" in facts["notices"][0]


def test_a_division_that_time_cannot_give_is_refused(blobs, divided, dataset_of, splits_of):
    with pytest.raises(
        InputError, match=r"59 test rows .* before a training row of their run by `time`"
    ):
        splits_of(replace(divided, times=np.arange(120.0)), "predefined")
    early_faults = replace(dataset_of(*blobs, anomalies=["0"]), times=np.arange(120.0))
    with pytest.raises(InputError, match=r"no novel rows to test on.*`time`"):
        splits_of(early_faults, "anomaly")


def test_fewer_normal_rows_train_where_anomalies_are_scarce(dataset_of, splits_of):
    y = (np.arange(1010) < 10).astype(int)
    dataset = dataset_of(np.random.default_rng(0).normal(size=(1010, 2)), y, anomalies=["1"])
    with pytest.raises(InputError, match=r"needs 32 anomalies.*anomaly_fraction"):
        splits_of(dataset, "anomaly", contamination=0.05)
    splits, facts = splits_of(dataset, "anomaly", contamination=0.05, anomaly_fraction=0.5)
    assert {(len(s.train), y[s.train].sum(), s.novel.sum()) for s in splits} == {(100, 5, 5)}
    assert facts["contaminated"]


def test_all_classes_can_be_known_against_one_that_only_tests(blobs, dataset_of, splits_of):
    X, y = blobs
    dataset = dataset_of(X, y, split=np.where((np.arange(120) % 3 > 0) & (y < 3), "train", "test"))
    splits, facts = splits_of(dataset, "multi_class", known_classes=3, train_per_class=5, repeats=2)
    assert len(splits) == 2 and facts["findings"] == []
    for split in splits:
        assert list(np.bincount(y[split.train])) == [5, 5, 5]
        assert list(split.test[split.novel]) == list(range(90, 120))


def test_the_digest_follows_ids_and_sides(blobs, dataset_of, splits_of):
    dataset = dataset_of(*blobs)
    digest = splits_of(dataset, "one_class")[1]["digest"]
    assert (
        digest
        == splits_of(
            replace(dataset, payload=replace(dataset.payload, values=-dataset.values)), "one_class"
        )[1]["digest"]
    )
    assert digest != splits_of(dataset, "one_class", seed=1)[1]["digest"]
    assert digest != splits_of(replace(dataset, ids=dataset.ids[::-1]), "one_class")[1]["digest"]
