"""Reading a dataset once, into the file that its jobs load and the card for the report."""

from pathlib import Path

from knfst.data.dataset import TEST, Dataset
from knfst.data.images.pixels import grey_levels
from knfst.data.load import read_dataset, require_comparable
from knfst.data.payloads import ImageFiles, PixelRows
from knfst.data.sources import RemoteFile
from knfst.data.specs import DatasetSpec
from knfst.files import Arrays, read_json, write_arrays, write_json
from knfst.planning.tasks import DatasetTask


def download(files: list[RemoteFile], mirror: str | None, cache: str | None, listing: str) -> None:
    from knfst.data.download import fetch

    write_json(listing, list(map(str, fetch(files, mirror, cache))))


def prepare(
    task: DatasetTask, rows: str, card: str, thumbnails: str, listing: str | None = None
) -> None:
    spec = task["spec"]
    paths = read_json(listing) if listing else spec["paths"]
    store(read_dataset(spec, list(map(Path, paths))), spec, rows, card, thumbnails)


def store(dataset: Dataset, spec: DatasetSpec, rows: str, card: str, thumbnails: str) -> None:
    require_comparable(dataset, spec)
    dataset.save(rows)
    arrays = _thumbnails(dataset)
    write_arrays(thumbnails, arrays)
    write_json(card, {**dataset.card, "kind": dataset.payload.kind, "pictured": bool(arrays)})


def _thumbnails(dataset: Dataset) -> Arrays:
    """The images that a split can test on."""
    payload = dataset.payload
    images = payload.thumbnails if isinstance(payload, ImageFiles) else None
    images = grey_levels(payload) if isinstance(payload, PixelRows) else images
    if images is None:
        return {}
    shown = slice(None) if dataset.divisions is None else (dataset.divisions == TEST).any(axis=0)
    return {"ids": dataset.ids[shown], "images": images[shown]}
