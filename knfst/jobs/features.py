"""Learning a costly feature once, for all methods to read."""

from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.dataset import Dataset
from knfst.evaluation.inputs import Inputs, split_seed
from knfst.files import atomic
from knfst.planning.tasks import LearningTask
from knfst.protocols.splits import load_splits


def store_features(
    source: str, splits: str, values: str | None, task: LearningTask, target: str
) -> None:
    """Learn a costly feature once for each split of a batch, for all methods to read."""
    inputs = Inputs(Dataset.load(Path(source)), task["learn"], values)
    arrays: dict[str, Any] = {}
    for number, split in load_splits(splits, *task["batch"]).items():
        train, test, _ = inputs.matrices(number, split, split_seed(task["seed"], number))
        arrays |= {f"train_{number}": train, f"test_{number}": test}
    with atomic(target) as partial:
        np.savez_compressed(partial, **arrays)
