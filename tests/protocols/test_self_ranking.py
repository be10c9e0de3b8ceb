import numpy as np
from scipy.spatial.distance import cdist


def test_each_row_is_scored_against_the_others(blobs, dataset_of, splits_of, run_method):
    X, y = (each[:95] for each in blobs)
    dataset = dataset_of(X, y // 3, anomalies=[1])
    splits, facts = splits_of(dataset, "self_ranking")
    assert (facts["n_splits"], facts["n_train"], facts["findings"]) == (1, 95, [])
    metrics, scores = run_method(dataset, splits, {"name": "knn", "grid": {"n_neighbors": 10}})
    tenth = np.sort(cdist(X, X))[:, 10]
    assert (
        np.corrcoef(scores.default, tenth)[0, 1] > 0.95 and (scores.default >= tenth - 1e-9).all()
    )
    assert metrics.auc.item() == 1


def test_a_sample_keeps_duplicates_and_the_share_of_anomalies(blobs, dataset_of, splits_of):
    dataset = dataset_of(np.tile(blobs[0], (3, 1)), np.tile(blobs[1], 3), anomalies=[3])
    splits, facts = splits_of(dataset, "self_ranking", max_train=200)
    assert [(len(split.train), split.novel.sum()) for split in splits] == [(200, 50)] * 2
    assert facts["repeats_removed"] == 0 and not np.array_equal(splits[0].train, splits[1].train)
