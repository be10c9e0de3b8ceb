import numpy as np
import pytest

from knfst.data.dataset import TEST, TRAIN, Dataset
from knfst.data.payloads import ImageFiles, KernelMatrix, PixelRows, Table, Texts

NUMBERS = np.array([[1.0, 0], [2, 1], [1, 0], [4, 1]])
PAYLOADS = [
    Table(NUMBERS, ["mass", "line"], {"line": ["north", "south"]}),
    PixelRows(NUMBERS, [1, 2]),
    KernelMatrix(NUMBERS @ NUMBERS.T),
    Texts(np.array(["a", "Größe", "a", ""], dtype=object)),
    ImageFiles.of([b"one\0", b"two", b"one\0", b"4"], miniatures=np.eye(4, dtype=np.uint8)),
]


def dataset_with(payload):
    return Dataset(
        payload,
        labels=np.array(list("abab")),
        ids=np.array(list("0123")),
        times=np.arange(4.0),
        divisions=np.array([[TRAIN, TRAIN, TEST, TEST]]),
        copies=payload.copies(),
        anomalies=["b"],
    )


@pytest.mark.parametrize("payload", PAYLOADS, ids=lambda payload: type(payload).__name__)
def test_taken_rows_keep_all_that_is_known_of_them(payload):
    part = dataset_with(payload).take(np.array([3, 2, 0]))
    expected = payload.values[[3, 2, 0]]
    assert np.array_equal(
        part.values, expected[:, [3, 2, 0]] if part.kind == "kernel" else expected
    )
    assert (list(part.ids), list(part.times), part.groups) == (list("320"), [3, 2, 0], None)
    assert (part.divisions.tolist(), list(part.copies)) == ([[TEST, TEST, TRAIN]], [0, 1, 1])


@pytest.mark.parametrize("payload", PAYLOADS, ids=lambda payload: type(payload).__name__)
def test_a_saved_dataset_loads_as_it_was(payload, tmp_path):
    dataset = dataset_with(payload)
    dataset.save(tmp_path / "rows.npz")
    loaded = Dataset.load(tmp_path / "rows.npz", with_images=True)
    assert type(loaded.payload) is type(payload)
    np.testing.assert_equal(vars(loaded.payload), vars(payload))
    np.testing.assert_equal(vars(loaded) | {"payload": None}, vars(dataset) | {"payload": None})
