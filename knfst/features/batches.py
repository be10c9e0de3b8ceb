"""Describing all images of a dataset, a batch at a time, into one file."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from PIL import Image
from tqdm import tqdm

from knfst.data.dataset import Dataset
from knfst.data.pixels import image_source
from knfst.files import atomic

BATCH = 16


def describe_all(
    dataset: Dataset,
    target: Path,
    describe: Callable[[list[Image.Image]], np.ndarray],
    workers: int,
) -> None:
    n, image = len(dataset.labels), image_source(dataset)

    def batch(start: int) -> np.ndarray:
        return describe([image(row) for row in range(start, min(start + BATCH, n))])

    starts = range(0, n, BATCH)
    results = Parallel(workers, "threading", return_as="generator")(map(delayed(batch), starts))
    with atomic(target) as partial, tqdm(total=n, desc=target.stem, mininterval=5) as progress:
        for start, rows in zip(starts, results, strict=True):
            if not start:
                stored = np.lib.format.open_memmap(partial, "w+", rows.dtype, (n, *rows.shape[1:]))
            stored[start : start + len(rows)] = rows
            progress.update(len(rows))
        stored.flush()
