from dataclasses import replace

import numpy as np
import pytest

from knfst.data.load import load_dataset
from knfst.errors import InputError
from knfst.experiments.specs import resolve_experiment
from knfst.references import resolve


def run(name, data=None, **options):
    spec = resolve_experiment({"name": name} | options)
    data = data or (spec["dataset"] and load_dataset(spec["dataset"]))
    return resolve(spec["function"])(data, seed=0, **spec["options"])


def at_rows(arrays, maps):
    columns, lines = (
        np.searchsorted(arrays[axis], arrays["rows"][:, i]) for i, axis in enumerate("xy")
    )
    return maps[:, lines, columns].reshape(len(maps), 3, -1)


def test_two_components_separate_the_clusters_and_the_next_three_halve_one_each():
    arrays = run("contours")
    coordinates = at_rows(arrays, arrays["components"])
    between, within = coordinates.mean(axis=2).var(axis=1), coordinates.var(axis=2)
    assert (between[:2] > 10 * within[:2].mean(axis=1)).all()
    halved = within[2:5].argmax(axis=1)
    assert sorted(halved) == [0, 1, 2]
    assert (abs((coordinates[[2, 3, 4], halved] > 0).mean(axis=1) - 0.5) < 0.2).all()


def test_the_landscapes_know_the_clusters_and_paths_end_at_their_centres():
    arrays = run("landscape")
    medians = np.median(at_rows(arrays, arrays["novelty"]), axis=(1, 2))
    assert (medians < arrays["thresholds"]).all()
    assert (arrays["novelty"][:, -1, 0] > arrays["thresholds"]).all()
    centres = arrays["rows"].reshape(3, -1, 2).mean(axis=1)
    assert np.linalg.norm(arrays["paths"][-1][:, None] - centres, axis=2).min(axis=1).max() < 0.05


def test_mikas_toy_table():
    errors = run("toy_denoising", deviations=[0.05, 0.8], repeats=2)["errors"].mean(axis=0)
    tight, wide = errors[..., 0] / errors[..., 1]
    assert (tight > 10).all()
    np.testing.assert_allclose(wide, [1.23, 1.54, 1.80, 2.10, 2.39], rtol=0.2)


@pytest.mark.slow
def test_toy_errors_scale_with_the_cube_in_every_row_and_repeat():
    deviations, options = np.array([0.1, 0.4]), {"components": [3], "repeats": 2}
    small, large = (
        run("toy_denoising", side=k, deviations=(deviations * k).tolist(), **options)["errors"]
        for k in (1, 4)
    )
    np.testing.assert_allclose(large, 16 * small, rtol=1e-6)


def test_test_images_choose_no_component_count():
    digits = load_dataset("digits")
    digits = replace(digits, divisions=np.where(np.arange(1797) < 1200, 1, 2)[None])
    options = {"components": [2, 16, 64], "train_per_class": 30, "test_per_class": 5}
    first = run("digit_denoising", digits, **options)
    linear, kernel = first["errors"][0, [0, 1], first["chosen"][0]]
    assert kernel < linear < 64 * 0.5**2
    inverted = np.where(digits.divisions.T == 2, 16 - digits.values, digits.values)
    second = run(
        "digit_denoising",
        replace(digits, payload=replace(digits.payload, values=inverted)),
        **options,
    )
    assert (second["chosen"] == first["chosen"]).all()
    assert (second["errors"].argmin(axis=2) != first["chosen"]).any()


@pytest.mark.parametrize("name", ["contours", "digit_denoising"])
def test_an_unsuitable_dataset_is_refused(name):
    with pytest.raises(InputError, match="`dataset`"):
        run(name, dataset="wine")
