import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knfst.errors import InputError


def test_one_class_trains_on_each_class_in_turn(blobs, dataset_of, splits_of):
    dataset = dataset_of(*blobs)
    splits, _ = splits_of(dataset, "one_class", repeats=1)
    assert [list(split.classes) for split in splits] == [["0"], ["1"], ["2"], ["3"]]
    for split in splits:
        assert (len(split.train), (~split.novel).sum(), split.novel.sum()) == (18, 12, 90)
        assert (split.novel == (dataset.labels[split.test] != split.classes[0])).all()


def test_splits_follow_the_seed_and_more_repeats_only_add(blobs, dataset_of, splits_of):
    dataset = dataset_of(*blobs)

    def rows(**options):
        return [list(split.train) for split in splits_of(dataset, "multi_class", **options)[0]]

    assert rows(repeats=2) == rows(repeats=5)[:2] != rows(repeats=2, seed=1)
    assert rows()[0] != rows()[1]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=10)
@given(seed=st.integers(0, 999), protocol=st.sampled_from(["one_class", "multi_class", "anomaly"]))
def test_no_group_or_repeated_row_straddles_a_split(blobs, dataset_of, splits_of, seed, protocol):
    X, y = blobs
    rows = np.r_[np.arange(120), np.arange(100)]
    groups = np.random.default_rng(seed).integers(30, size=120)[rows]
    dataset = dataset_of(X[rows], y[rows], anomalies=["3"], group=groups)
    splits, facts = splits_of(dataset, protocol, seed=seed, repeats=2)
    assert splits and (facts["repeats_removed"], facts["overlap"]) == (100, 0)
    for split in splits:
        assert not set(rows[split.train]) & set(rows[split.test])
        assert not set(groups[split.train]) & set(groups[split.test])
        assert 0 < split.novel.sum() < len(split.novel)


def test_an_own_division_is_kept_and_its_overlap_reported(blobs, dataset_of, splits_of):
    X, y = blobs
    X[1] = X[0]
    sides = np.where((np.arange(120) % 2 == 0) & (y < 3), "train", "test")
    dataset = dataset_of(X, y, split=sides)
    (split,), facts = splits_of(dataset, "predefined")
    assert list(split.train) == list(np.flatnonzero(sides == "train"))
    assert list(split.novel) == list(y[sides == "test"] == 3)
    assert (facts["overlap"], facts["repeats_removed"]) == (1, 0)
    for drawn in splits_of(dataset, "multi_class")[0]:
        assert set(sides[drawn.train]) == {"train"} and set(sides[drawn.test]) == {"test"}


@pytest.mark.parametrize(("contamination", "anomalies"), [(0, 0), (0.1, 6)])
def test_contamination_is_a_share_of_unlabelled_training_rows(
    blobs, dataset_of, splits_of, contamination, anomalies
):
    dataset = dataset_of(*blobs, anomalies=["3"])
    for split in splits_of(dataset, "anomaly", contamination=contamination)[0]:
        assert (len(split.train), (blobs[1][split.train] == 3).sum()) == (54 + anomalies, anomalies)
        assert split.novel.sum() == 30 - anomalies and not split.codes.any()


def test_caps_keep_rare_anomalies(dataset_of, splits_of):
    X, y = np.random.default_rng(0).normal(size=(3000, 2)), np.arange(3000) < 12
    dataset = dataset_of(X, y.astype(int), anomalies=["1"])
    (split,), _ = splits_of(dataset, "anomaly", repeats=1, max_train=50, max_test=200)
    assert (len(split.train), split.novel.sum()) == (50, 12)
    assert 200 <= len(split.test) <= 212


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"known_classes": 4}, "none of its 4"),
        ({"min_novel_classes": 3}, "fewer than two of its 4"),
        ({"train_per_class": 30}, "30 distinct rows"),
        ({"class_sets": [[0, 7]]}, "no class '7'"),
        ({"class_sets": [[0, 1, 2, 3]]}, "no novel rows"),
    ],
)
def test_an_impossible_setting_names_the_dataset(blobs, dataset_of, splits_of, settings, cause):
    with pytest.raises(InputError, match=f"Dataset 'table'.*{cause}"):
        splits_of(dataset_of(*blobs), "multi_class", **settings)


@pytest.mark.parametrize("protocol", ["multi_class", "anomaly", "predefined"])
def test_a_dataset_unfit_for_a_default_is_skipped(blobs, dataset_of, splits_of, protocol):
    splits, facts = splits_of(dataset_of(blobs[0], blobs[1] % 2), protocol)
    assert splits == [] and "is skipped" in facts["notices"][0]


def test_a_tiny_class_is_only_ever_novel(blobs, dataset_of, splits_of):
    splits, facts = splits_of(dataset_of(blobs[0][:92], blobs[1][:92]), "one_class", repeats=1)
    assert len(splits) == 3 and "['3']" in facts["notices"][0]


@pytest.mark.parametrize(("known", "novel", "expected"), [(5, 1, 3), (3, 2, 2), (2, 1, 2)])
def test_fewer_classes_are_known_to_keep_enough_novel(
    blobs, dataset_of, splits_of, known, novel, expected
):
    settings = {"known_classes": known, "min_novel_classes": novel}
    splits, facts = splits_of(dataset_of(*blobs), "multi_class", **settings)
    assert {len(split.classes) for split in splits} == {expected}
    assert bool(facts["notices"]) == (expected < known)
