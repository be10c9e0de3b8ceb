"""Describing every image of a dataset once."""

from pathlib import Path
from typing import Any

from knfst.data.dataset import Dataset
from knfst.files import read_json
from knfst.references import resolve


def describe(source: str, task: dict[str, Any], weights: str, threads: int, target: str) -> None:
    options = task["options"] | ({"weights": read_json(weights)} if weights else {})
    dataset = Dataset.load(Path(source), with_images=True)
    resolve(task["function"])(dataset, Path(target), threads=threads, **options)
