"""Reading a dataset once, into the file that its jobs load and the card for the report."""

from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.dataset import TEST, Dataset
from knfst.data.images.pixels import grey_levels
from knfst.data.load import read_dataset
from knfst.data.payloads import ImageFiles, PixelRows
from knfst.data.specs import DatasetSpec
from knfst.files import atomic, read_json, write_json


def prepare(
    spec: DatasetSpec, downloads: list[str], target: str, card: str, thumbnails: str
) -> None:
    fetched = [file for listing in downloads for file in read_json(listing)]
    paths = [Path(file) for file in spec["paths"] or fetched]
    dataset = read_dataset(spec, paths)
    dataset.save(Path(target))
    arrays = _thumbnails(dataset)
    with atomic(thumbnails) as partial:
        np.savez_compressed(partial, **arrays)
    write_json(card, {**dataset.card, "kind": dataset.payload.kind, "pictured": bool(arrays)})


def _thumbnails(dataset: Dataset) -> dict[str, Any]:
    """The images that a split can test on."""
    payload = dataset.payload
    images = payload.thumbnails if isinstance(payload, ImageFiles) else None
    images = grey_levels(payload) if isinstance(payload, PixelRows) else images
    if images is None:
        return {}
    shown = slice(None) if dataset.divisions is None else (dataset.divisions == TEST).any(axis=0)
    return {"ids": dataset.ids[shown], "images": images[shown]}
