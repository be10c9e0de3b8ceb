from pathlib import PurePosixPath

import numpy as np
import pytest
from PIL import Image

from knfst.data.images.defects import mask_of, paired
from knfst.data.images.saved import load_with_files
from knfst.data.load import load_dataset

MVTEC = [
    "train/good/0.png",
    "test/good/0.png",
    "test/dent/0.png",
    "test/cut/0.png",
    "test/cut/1.png",
]


def corner(height=32, width=128, level=255):
    mask = np.zeros((height, width), np.uint8)
    mask[: height // 4, width // 2 :] = level
    return mask


def read(folder, masks):
    random = np.random.default_rng(0)
    photos = {name: random.integers(256, size=(32, 128), dtype=np.uint8) for name in MVTEC}
    for name, pixels in (photos | {f"ground_truth/{k}": v for k, v in masks.items()}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)
    dataset = load_dataset({"name": "parts", "path": str(folder)})
    return dataset, dict(zip(dataset.ids, map(mask_of, dataset.payload.masks), strict=True))


@pytest.mark.parametrize(
    ("photos", "mask", "expected"),
    [
        (MVTEC, "ground_truth/dent/0_mask.png", "test/dent/0.png"),
        (MVTEC, "ground_truth/dent/1_mask.png", None),
        (MVTEC, "masks/0.png", None),
        (["good/0.png", "dent/0.png"], "masks/0.png", "dent/0.png"),
        (["good/0.png", "dent/0.png"], "good/0-GT.png", "good/0.png"),
        (["cut/0.jpg", "dent/0.jpg"], "dent/0.png", "dent/0.jpg"),
        (["Images/cut/A.JPG", "Images/dent/A.JPG"], "Masks/Cut/a.png", "Images/cut/A.JPG"),
        (["cut/torn_label.jpg", "good/0.jpg"], "cut/torn_label.png", "cut/torn_label.jpg"),
    ],
)
def test_a_mask_finds_its_one_photo_or_none(photos, mask, expected):
    (at,) = paired([PurePosixPath(mask)], list(map(PurePosixPath, photos)))
    assert (None if at is None else photos[at]) == expected


@pytest.mark.parametrize("level", [1, 255])
def test_a_mask_keeps_its_photo_s_shape(tmp_path, level):
    dataset, masks = read(tmp_path, {"dent/0_mask.png": corner(level=level)})
    np.testing.assert_array_equal(masks.pop("test/dent/0.png"), corner(128, 512) > 0)
    assert not np.any(list(masks.values())) and dataset.card["note"] == ""


def test_odd_and_missing_masks_are_named(tmp_path):
    given = {"dent/0_mask.png": corner(128, 32), "cut/0_mask.png": corner(16, 64)}
    dataset, masks = read(tmp_path, given | {"cut/7_mask.png": corner()})
    assert [name for name, mask in masks.items() if mask.any()] == ["test/cut/0.png"]
    for words in (
        "no one photo: ground_truth/cut/7_mask.png.",
        "scaled to it: test/cut/0.png.",
        "shape than their photo, which the pixel metrics leave out: test/dent/0.png.",
        "an empty one, which the pixel metrics leave out: test/cut/1.png.",
    ):
        assert words in dataset.card["note"]


def test_a_saved_dataset_gives_its_files_and_masks_back(tmp_path):
    dataset, _ = read(tmp_path / "parts", {"dent/0_mask.png": corner()})
    dataset.save(tmp_path / "rows.npz")
    again = load_with_files(str(tmp_path / "rows.npz"))
    files = [(tmp_path / "parts" / name).read_bytes() for name in dataset.ids]
    assert list(map(bytes, again.values)) == files
    np.testing.assert_array_equal(again.payload.masks, dataset.payload.masks)


def test_a_mask_on_white_or_on_a_transparent_layer_is_named(tmp_path):
    layer = np.dstack([np.full((32, 128, 3), (255, 0, 0), np.uint8), corner()])
    masks = {"dent/0_mask.png": 255 - corner(), "cut/0_mask.png": layer, "cut/1_mask.png": corner()}
    named = "nearly all of their photo, since only black is sound: test/cut/0.png, test/dent/0.png."
    assert named in read(tmp_path, masks)[0].card["note"]
