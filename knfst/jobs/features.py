"""Learning a costly feature once, for all methods to read."""

from knfst.data.dataset import Dataset
from knfst.evaluation.inputs import learned_inputs, split_seed
from knfst.files import write_arrays
from knfst.planning.tasks import Batch, LearningTask
from knfst.protocols.splits import load_splits


def store_features(
    dataset: str,
    splits: str,
    task: LearningTask,
    batch: Batch,
    matrices: str,
    descriptors: str | None = None,
) -> None:
    """For each split of the batch."""
    inputs = learned_inputs(Dataset.load(dataset), task["feature"], descriptors)
    arrays = dict[str, object]()
    for number, split in load_splits(splits, *batch).items():
        train, test = inputs(number, split, split_seed(task["seed"], number))
        arrays |= {f"train_{number}": train, f"test_{number}": test}
    write_arrays(matrices, arrays)
