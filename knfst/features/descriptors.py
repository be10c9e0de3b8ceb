"""Pixels and histograms of oriented gradients."""

from pathlib import Path

import numpy as np
from PIL import Image

from knfst.data.dataset import Dataset
from knfst.errors import InputError
from knfst.features.batches import describe_all


def pixels(dataset: Dataset, target: Path, *, threads: int, size: int, colour: bool) -> None:
    def describe(images: list[Image.Image]) -> np.ndarray:
        return np.stack([_square(image, size, colour).ravel() for image in images])

    describe_all(dataset, target, describe, threads)


def hog(dataset: Dataset, target: Path, *, threads: int, size: int, cell: int) -> None:
    """Nine orientations for each cell, normalised in blocks of 2 × 2 cells."""
    from skimage import feature

    if size < 2 * cell:
        raise InputError(f"hog: `size` ({size}) must be at least twice `cell` ({cell}).")

    def describe(images: list[Image.Image]) -> np.ndarray:
        return np.stack(
            [feature.hog(_square(one, size), 9, (cell, cell), (2, 2)) for one in images]
        )

    describe_all(dataset, target, describe, threads)


def _square(image: Image.Image, size: int, colour: bool = False) -> np.ndarray:
    resized = (image if colour else image.convert("L")).resize((size, size))
    return np.asarray(resized, dtype=np.float32) / 255
