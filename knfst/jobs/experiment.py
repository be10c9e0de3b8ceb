"""Running a kernel PCA experiment and storing the arrays that its figures are drawn from."""

from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.dataset import Dataset
from knfst.files import atomic
from knfst.references import resolve


def run_experiment(source: str, task: dict[str, Any], target: str) -> None:
    dataset = Dataset.load(Path(source)) if source else None
    arrays = resolve(task["function"])(dataset, seed=task["seed"], **task["options"])
    with atomic(target) as partial:
        np.savez_compressed(partial, **arrays)
