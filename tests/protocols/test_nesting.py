from itertools import pairwise

import numpy as np
import pytest

from knfst.errors import InputError
from knfst.planning.config import read_config
from knfst.protocols.draw import draw_splits


def protocols_of(**entry):
    return read_config({"protocols": [{"name": "curve", "repeats": 2} | entry]}).protocols


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("kind", "key", "values", "sizes"),
    [
        ("one_class", "train_per_class", [2, 5, 20], [2, 5, 20]),
        ("multi_class", "train_per_class", [2, 5, 20], [6, 15, 60]),
        ("multi_class", "max_train", [9, 30, None], [9, 30, 90]),
        ("multi_class", "known_classes", [2, 3, 5], [60, 90, 150]),
        ("anomaly", "max_train", [9, 30, 100], [9, 30, 100]),
        ("anomaly", "contamination", [0, 0.05, 0.2], [150, 158, 188]),
    ],
)
def test_points_share_test_rows_and_nest(kind, key, values, sizes, seed, dataset_of, splits_of):
    y = np.arange(300) % 6
    dataset = dataset_of(np.random.default_rng(seed).normal(size=(300, 2)), y, anomalies=["5"])
    protocols = protocols_of(protocol=kind, max_test=200, **{key: values[::-1]})
    points, facts = zip(
        *(draw_splits(dataset, "t", p, seed) for p in protocols.values()), strict=True
    )
    assert [each["sweep"] for each in facts] == [
        {"name": "curve", "key": key, "value": value} for value in values
    ]
    alone, _ = splits_of(dataset, kind, seed, repeats=2, max_test=200, **{key: values[-1]})
    for unswept, *splits in zip(alone, *points, strict=True):
        assert [len(split.train) for split in splits] == sizes
        assert list(splits[-1].train) == list(unswept.train)
        assert all(set(small.train) < set(large.train) for small, large in pairwise(splits))
        for split in splits:
            assert list(split.test) == list(unswept.test)
            known = range(5) if kind == "anomaly" else y[split.train]
            assert list(split.novel) == list(~np.isin(y[split.test], known))


def test_each_point_is_a_named_protocol():
    assert list(protocols_of(protocol="anomaly", max_train=[None, 1e2])) == [
        "curve-100",
        "curve-all",
    ]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"max_train": [5, 9], "contamination": [0, 0.1]}, "both lists"),
        ({"known_classes": [2, 3]}, "curve: for anomaly, the key 'known_classes'"),
        ({"max_train": [5, 5]}, "non-unique"),
        ({"max_train": [1, 5]}, "minimum"),
        ({"max_train": []}, "max_train"),
        ({"repeats": 10**9}, "at most 1000"),
        ({"sweep": {}}, "'sweep' is unknown"),
    ],
)
def test_a_sweep_or_repeats_beyond_the_rules_are_refused(entry, cause):
    with pytest.raises(InputError, match=cause):
        protocols_of(protocol="anomaly", **entry)
