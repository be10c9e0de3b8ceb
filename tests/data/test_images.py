import shutil
import tarfile
import zipfile
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from knfst.data.images.pixels import decode, eight_bit
from knfst.data.load import load_dataset
from knfst.errors import InputError

GREY = np.arange(48, dtype=np.uint8).reshape(6, 8) * 5


def encoded(image, format="PNG", **options):
    stream = BytesIO()
    image.save(stream, format, **options)
    return stream.getvalue()


def fill(folder, names):
    for at, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(Image.fromarray(GREY + at)))
    return folder


def read(path, **settings):
    return load_dataset({"name": "photos", "path": str(path)} | settings)


def rotated():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(Image.fromarray(np.rot90(GREY)), exif=exif)


@pytest.mark.parametrize(
    "content",
    [
        encoded(Image.fromarray(GREY)),
        encoded(Image.fromarray(GREY).convert("P")),
        encoded(Image.fromarray(GREY).convert("CMYK"), "TIFF"),
        encoded(Image.fromarray(GREY.astype(np.uint16) * 257)),
        encoded(Image.fromarray(GREY.astype(np.uint16) * 257), "TIFF"),
        encoded(Image.fromarray(np.dstack([0 * GREY] * 3 + [255 - GREY]))),
        rotated(),
    ],
    ids=["grey", "palette", "cmyk", "16-bit png", "16-bit tiff", "alpha", "exif"],
)
def test_every_kind_of_image_decodes_to_the_same_picture(content):
    np.testing.assert_array_equal(eight_bit(decode(content)), np.dstack([GREY] * 3))


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_strays_are_counted_and_copies_found(tmp_path, packing):
    names = [
        "all/cat/a.PNG",
        "all/cat/more/b.png",
        "all/Größe/c.png",
        "all/cat/._a.png",
        "cover.png",
    ]
    folder = fill(tmp_path / "my photos", names)
    (folder / "all/cat/notes.txt").write_text("")
    Image.fromarray(GREY).save(folder / "all/cat/z.bmp")
    dataset = read(shutil.make_archive(tmp_path / "photos", packing, folder) if packing else folder)
    assert list(dataset.ids) == ["Größe/c.png", "cat/a.PNG", "cat/more/b.png", "cat/z.bmp"]
    assert dataset.card["classes"] == {"Größe": 1, "cat": 3} and list(dataset.copies) == [
        0,
        1,
        2,
        1,
    ]
    assert dataset.card["dropped"] == [
        "Stray or skipped files: 3.",
        "Duplicates, which drawn splits leave out: 1.",
    ]


def test_train_and_test_folders_are_a_division(tmp_path):
    dataset = read(fill(tmp_path, ["test/cat/a.png", "test/dog/a.png", "train/cat/b.png"]))
    assert list(dataset.labels) == ["cat", "dog", "cat"] and dataset.divisions.tolist() == [
        [2, 2, 1]
    ]


def test_a_broken_image_is_named_and_can_be_skipped(tmp_path):
    fill(tmp_path, ["cat/a.png", "dog/a.png"])
    (tmp_path / "dog/cut.png").write_bytes((tmp_path / "dog/a.png").read_bytes()[:50])
    with pytest.raises(InputError, match=r"'dog/cut\.png' cannot be read"):
        read(tmp_path)
    assert len(read(tmp_path, skip=["dog/cut.png"]).ids) == 2


def test_the_layout_of_caltech_256(tmp_path):
    names = ["001.ak47/001_0001.jpg", "056.dog/056_0001.jpg", "056.dog/greg/x.jpg"]
    names += ["198.spider/198_0001.jpg", "198.spider/RENAME2", "257.clutter/257_0001.jpg"]
    fill(tmp_path / "in/256_ObjectCategories", names)
    archive = shutil.make_archive(tmp_path / "256", "tar", tmp_path / "in")
    assert list(read(archive, dataset="caltech256").ids) == [names[0], names[1], names[3]]


def test_the_layout_of_caltech_101(tmp_path):
    classes = ["BACKGROUND_Google", "Faces", "Faces_easy", "ant"]
    fill(tmp_path / "in/101_ObjectCategories", [f"{name}/image_0001.jpg" for name in classes])
    shutil.make_archive(tmp_path / "out/caltech-101/101_ObjectCategories", "gztar", tmp_path / "in")
    (tmp_path / "out/caltech-101/Annotations.tar").write_text("")
    archive = shutil.make_archive(tmp_path / "caltech-101", "zip", tmp_path / "out")
    assert list(read(archive, dataset="caltech101").labels) == ["Faces", "ant"]


def test_an_archive_writes_nothing_and_keeps_to_its_limit(tmp_path):
    path = tmp_path / "photos.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../cat/a.png", bytes(10**6))
    with pytest.raises(InputError, match="points outside"):
        read(path)
    with pytest.raises(InputError, match=r"over 0\.0005 GB"):
        read(path, max_gigabytes=0.0005)
    assert list(tmp_path.iterdir()) == [path] and not (tmp_path.parent / "cat").exists()


def test_links_in_an_archive_are_not_followed(tmp_path):
    folder = fill(tmp_path / "in", ["cat/a.png", "dog/a.png"])
    (folder / "dog/link.png").symlink_to(folder / "cat/a.png")
    with tarfile.open(tmp_path / "photos.tar", "w") as archive:
        archive.add(folder, ".")
    assert list(read(tmp_path / "photos.tar").ids) == ["cat/a.png", "dog/a.png"]


@pytest.mark.parametrize("name", ["photos.zip", "photos.tar.gz"])
def test_a_damaged_archive_is_refused(tmp_path, name):
    (tmp_path / name).write_text("<html>Not found</html>")
    with pytest.raises(InputError, match="zip or tar archive"):
        read(tmp_path / name)
