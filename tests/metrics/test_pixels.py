import numpy as np
import pytest
from scipy import ndimage
from sklearn.metrics import roc_auc_score

from knfst.metrics.pixels import pixel_metrics


def test_a_small_region_counts_as_much_as_a_large_one():
    mask = np.array([[1, 1, 1, *[0] * 10, 1]], bool)
    scores = np.array([[20, 20, 20, *range(10), 7.5]])
    # The lone pixel is found once 2 of the 10 sound ones are flagged: a third of the way is left.
    assert pixel_metrics([mask], [scores]) == pytest.approx(
        {"pixel_auc": (3 + 0.8) / 4, "aupro": (1 + 1 / 3) / 2}
    )


def test_pixels_that_touch_at_a_corner_are_one_region():
    mask = np.zeros((5, 5), bool)
    mask[[0, 1, 4], [0, 1, 4]] = True
    scores = np.where(mask, -1.0, 0)
    scores[4, 4] = 1
    assert pixel_metrics([mask], [scores])["aupro"] == pytest.approx(1 / 2)


def test_a_flat_map_is_chance_and_masks_of_one_kind_give_nothing():
    flat, mask = np.ones((3, 3)), np.eye(3, dtype=bool)
    assert pixel_metrics([mask], [flat]) == pytest.approx({"pixel_auc": 0.5, "aupro": 0.15})
    assert pixel_metrics([mask & False], [flat]) == pixel_metrics([mask | True], [flat]) == {}


@pytest.mark.parametrize("seed", range(5))
def test_they_equal_scikit_learn_and_a_sweep_of_thresholds(seed):
    random = np.random.default_rng(seed)
    masks = [random.random((9, width)) < share for width, share in ((7, 0.2), (12, 0.1), (5, 0))]
    maps = [(random.normal(size=mask.shape) + mask).round(seed % 3) for mask in masks]
    truth, scores = (np.concatenate([one.ravel() for one in each]) for each in (masks, maps))
    regions = []
    for mask, own in zip(masks, maps, strict=True):
        numbers, count = ndimage.label(mask, np.ones((3, 3)))
        regions += [own[numbers == number + 1] for number in range(count)]
    levels = [np.inf, *np.unique(scores)[::-1]]
    rates = np.array([(scores[~truth] >= level).mean() for level in levels])
    overlaps = np.array([np.mean([(own >= level).mean() for own in regions]) for level in levels])
    inside = rates < 0.3
    edge = slice(inside.sum() - 1, inside.sum() + 1)
    last = np.interp(0.3, rates[edge], overlaps[edge])
    area = np.trapezoid([*overlaps[inside], last], [*rates[inside], 0.3])
    assert pixel_metrics(masks, maps) == pytest.approx(
        {"pixel_auc": roc_auc_score(truth, scores), "aupro": area / 0.3}
    )
