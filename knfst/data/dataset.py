"""A dataset as every job sees it, whatever it was read from."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from knfst.data.strings import restored, storable
from knfst.errors import InputError
from knfst.files import atomic

UNUSED, TRAIN, TEST = 0, 1, 2
_AS_JSON = (
    *("kind", "anomalies", "image_shape", "card"),
    *("columns", "categories", "keep_duplicates", "contaminated", "notation"),
)
_IMAGE_FILES = ("encoded", "offsets")


class Card(TypedDict, total=False):
    """What the report says of a dataset. A reader gives `dropped` and `remarks` at most."""

    rows: int
    features: int | None
    classes: dict[str, int]
    duplicates: int
    missing: int
    dropped: list[str]
    remarks: list[str]  # on how the file was read; they join the `note`
    categories: dict[str, int]
    credit: str
    licence: str
    note: str
    checksums: dict[str, str]


class Notation(TypedDict, total=False):
    """How a table's file wrote its rows, so that new rows can be read alike."""

    file_columns: list[str]  # all of them, in the file's order
    label: str
    id: str
    text: str
    decimal: str
    units: dict[str, str]


def _empty() -> np.ndarray:
    return np.empty(0, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled rows. `load.read_dataset` fills in what a reader leaves out."""

    values: np.ndarray  # features (NaN if missing), a kernel matrix, or no columns
    labels: np.ndarray
    kind: str = "table"  # or "kernel", "images" or "text"
    ids: np.ndarray = field(default_factory=_empty)
    groups: np.ndarray | None = None
    categorical: np.ndarray | None = None  # marks the columns that hold codes of text values
    divisions: np.ndarray | None = None  # the dataset's own: TRAIN, TEST or UNUSED, k x rows
    anomalies: list[str] = field(default_factory=list)
    copies: np.ndarray = field(default_factory=_empty)  # for each row, the first that equals it
    image_shape: list[int] | None = None  # where each row of `values` is a grey image
    encoded: np.ndarray | None = None  # the image files' bytes, end to end
    offsets: np.ndarray | None = None
    thumbnails: np.ndarray | None = None  # not saved: they go with the results
    miniatures: np.ndarray | None = None  # 12 x 12 x 3 levels of each image, to find near-copies
    card: Card = field(default_factory=Card)
    columns: list[str] = field(default_factory=list)  # a table's feature names
    categories: dict[str, list[str]] = field(default_factory=dict)  # each text column's, by code
    times: np.ndarray | None = None  # numbers, or dates as seconds since 1970
    texts: np.ndarray | None = None  # an array of objects
    keep_duplicates: bool = False
    contaminated: bool = False  # its published division trains on anomalies on purpose
    notation: Notation = field(default_factory=Notation)

    def save(self, path: Path) -> None:
        content = {each.name: getattr(self, each.name) for each in fields(self)}
        header = json.dumps({key: content.pop(key) for key in _AS_JSON})
        del content["thumbnails"]
        arrays: dict[str, Any] = {k: storable(v) for k, v in content.items() if v is not None}
        with atomic(path) as partial:
            np.savez(partial, header=header, **arrays)

    @classmethod
    def load(cls, path: Path, with_images: bool = False) -> "Dataset":
        with np.load(path) as archive:
            skipped = ("header", *(() if with_images else _IMAGE_FILES))
            arrays: dict[str, Any] = {
                key: restored(archive[key]) for key in archive if key not in skipped
            }
            return cls(**arrays, **json.loads(archive["header"].item()))


def division_of(sizes: list[int]) -> np.ndarray | None:
    """The division of rows that were read from a training file and then a test file."""
    return np.repeat(np.array([TRAIN, TEST], np.int8), sizes)[None] if len(sizes) == 2 else None


def side_named(name: str) -> int | None:
    """The side of a division that users mean by this word. Validation rows are not used."""
    sides = {
        TRAIN: ("train", "training"),
        TEST: ("test", "testing"),
        UNUSED: ("val", "valid", "validation", "dev"),
    }
    return next((side for side, names in sides.items() if name.casefold() in names), None)


def division_named(
    names: np.ndarray, place: Callable[[int], str] = lambda row: f"row {row + 1}"
) -> np.ndarray:
    """The division that a `split` column or variable spells out."""
    words, first, inverse = np.unique(names, return_index=True, return_inverse=True)
    sides = [side_named(word) for word in words]
    if unknown := [int(row) for row, side in zip(first, sides, strict=True) if side is None]:
        row = min(unknown)
        raise InputError(f"`split` has {str(names[row])!r} in {place(row)}, not train or test.")
    return np.array(sides, np.int8)[inverse][None]


def first_equal(keys: Any) -> np.ndarray:
    """For each key, the position of the first one that equals it."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]
