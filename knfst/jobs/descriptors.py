"""Describing every image or text of a dataset once, into one file."""

import numpy as np

from knfst.data.dataset import Dataset
from knfst.features.batches import described, make_describer
from knfst.features.weights import fetch_weights
from knfst.files import atomic, read_json, write_json
from knfst.planning.tasks import DescriptorTask, WeightsTask


def fetch(task: WeightsTask, weights: str) -> None:
    write_json(weights, fetch_weights(task["model"], task["revision"]))


def describe(
    dataset: str, task: DescriptorTask, threads: int, descriptors: str, weights: str | None = None
) -> None:
    items = Dataset.load(dataset, with_images=True)
    describer = make_describer(task, read_json(weights) if weights else None, threads)
    describer.check(items)
    with atomic(descriptors) as partial:
        start = 0
        for values in described(items, describer, threads):
            if not start:
                shape = (len(items), *values.shape[1:])
                stored = np.lib.format.open_memmap(partial, "w+", values.dtype, shape)
            stored[start : start + len(values)] = values
            start += len(values)
        stored.flush()
