"""Reading a dataset once, into the file that all its jobs load and the card that the report shows."""

from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.load import read_dataset
from knfst.files import atomic, read_json, write_json


def prepare(
    spec: dict[str, Any], downloads: list[str], target: str, card: str, thumbnails: str
) -> None:
    fetched = [file for listing in downloads for file in read_json(listing)]
    paths = [Path(file) for file in ([spec["path"]] if spec["path"] else fetched)]
    dataset = read_dataset(spec, paths, Path(target).with_suffix(".unpacked"))
    dataset.save(Path(target))
    pictured = dataset.thumbnails is not None
    arrays: dict[str, Any] = {"ids": dataset.ids, "images": dataset.thumbnails} if pictured else {}
    with atomic(thumbnails) as partial:
        np.savez_compressed(partial, **arrays)
    write_json(card, dataset.card | {"kind": dataset.kind})
