"""Describing every image or text of a dataset once, into one file."""

from pathlib import Path

import numpy as np

from knfst.data.dataset import Dataset
from knfst.features.batches import described, make_describer
from knfst.files import atomic, read_json
from knfst.planning.tasks import DescriptorTask


def describe(source: str, task: DescriptorTask, weights: str, threads: int, target: str) -> None:
    dataset = Dataset.load(Path(source), with_images=True)
    describer = make_describer(task, read_json(weights) if weights else None, threads)
    describer.check(dataset)
    with atomic(target) as partial:
        start = 0
        for values in described(dataset, describer, threads):
            if not start:
                shape = (len(dataset.ids), *values.shape[1:])
                stored = np.lib.format.open_memmap(partial, "w+", values.dtype, shape)
            stored[start : start + len(values)] = values
            start += len(values)
        stored.flush()
