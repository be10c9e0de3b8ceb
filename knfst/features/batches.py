"""Describing the images or texts of a dataset, a batch at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from knfst.data.dataset import Dataset
from knfst.data.images.pixels import grey_levels, image_at
from knfst.data.payloads import ImageFiles, PixelRows
from knfst.features.specs import Step
from knfst.features.weights import Weights
from knfst.references import resolve

# Decoded files, or one array of images × height × width × 1 for a dataset of pixel rows.
Images = list[np.ndarray] | np.ndarray


@dataclass(frozen=True)
class Describer:
    """`describe` gives the values of each image or text of a batch, whatever the others are."""

    describe: Callable[[Any], np.ndarray]
    batch: int = 16
    has_threads: bool = False  # it uses the cores itself, so batches go one after another
    check: Callable[[Dataset], None] = lambda dataset: None  # refuses a dataset to learn from


def make_describer(step: Step, weights: Weights | None, threads: int) -> Describer:
    model = {"weights": weights, "threads": threads} if weights else {}
    describer: Describer = resolve(step["function"])(**step["options"], **model)
    return describer


def described(dataset: Dataset, describer: Describer, threads: int) -> Iterator[np.ndarray]:
    """The values of all rows, in order."""
    n, size, items = len(dataset), describer.batch, _items(dataset)

    def batch(start: int) -> np.ndarray:
        return describer.describe(items(start, min(start + size, n)))

    pool = Parallel(1 if describer.has_threads else threads, "threading", return_as="generator")
    with tqdm(total=n, desc="Describing", delay=5, leave=False, disable=None) as progress:
        for values in pool(map(delayed(batch), range(0, n, size))):
            progress.update(len(values))
            yield values


def _items(dataset: Dataset) -> Callable[[int, int], Images]:
    payload = dataset.payload
    if isinstance(payload, ImageFiles):
        return lambda start, stop: [image_at(dataset, row) for row in range(start, stop)]
    items = grey_levels(payload)[..., None] if isinstance(payload, PixelRows) else payload.values
    return lambda start, stop: items[start:stop]
