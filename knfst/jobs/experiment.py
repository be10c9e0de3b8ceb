"""Running a kernel PCA experiment and storing the arrays that its figures are drawn from."""

from knfst.data.dataset import Dataset
from knfst.errors import InputError
from knfst.files import write_arrays
from knfst.methods.errors import FitError
from knfst.planning.tasks import ExperimentTask
from knfst.references import resolve


def run_experiment(task: ExperimentTask, arrays: str, dataset: str | None = None) -> None:
    spec, rows = task["spec"], Dataset.load(dataset) if dataset else None
    try:
        write_arrays(arrays, resolve(spec["function"])(rows, seed=task["seed"], **spec["options"]))
    except (InputError, FitError, MemoryError) as error:
        raise InputError(f"Experiment {spec['name']!r}: {error}") from None
