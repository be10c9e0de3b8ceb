"""Running a kernel PCA experiment and storing the arrays that its figures are drawn from."""

from pathlib import Path

import numpy as np

from knfst.data.dataset import Dataset
from knfst.errors import InputError
from knfst.files import atomic
from knfst.methods.errors import FitError
from knfst.planning.tasks import ExperimentTask
from knfst.references import resolve


def run_experiment(source: str, task: ExperimentTask, target: str) -> None:
    dataset = Dataset.load(Path(source)) if source else None
    try:
        arrays = resolve(task["function"])(dataset, seed=task["seed"], **task["options"])
    except (InputError, FitError, MemoryError) as error:
        raise InputError(f"Experiment {task['name']!r}: {error}") from None
    with atomic(target) as partial:
        np.savez_compressed(partial, **arrays)
