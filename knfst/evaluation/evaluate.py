"""A method's grid on some splits of a dataset."""

from time import process_time

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.payloads import KernelMatrix
from knfst.evaluation.fitting import fit_function, training_of
from knfst.evaluation.grid import Outcome, apply_threshold, run_grid
from knfst.evaluation.inputs import Inputs, split_seed
from knfst.evaluation.measures import Recorder, ScoreColumns
from knfst.evaluation.record import FitRecord
from knfst.methods.core.model import Scored
from knfst.methods.core.selection import FEWEST_CLASSES, Attempt
from knfst.methods.spec import MethodSpec
from knfst.protocols.splits import Split


def evaluate(
    dataset: Dataset,
    inputs: Inputs,
    splits: dict[int, Split],
    method: MethodSpec,
    seed: int,
    max_held_out: int,
    false_alarm_rate: float | None = None,
) -> tuple[FitRecord, ScoreColumns]:
    recorder = Recorder(dataset)
    reasons = {number: _unsuitable(method, dataset, split) for number, split in splits.items()}
    recorder.record["skipped"] = [reason for reason in reasons.values() if reason]
    if all(reasons.values()):
        return recorder.results()
    with fit_function(method, recorder.add_finding) as fit:
        for number, split in splits.items():
            if reasons[number]:
                continue
            own_seed = split_seed(seed, number)
            train, test = inputs(number, split, own_seed)
            training = training_of(dataset, train, split.codes, own_seed, split.train)
            own = dataset.values[split.test, split.test] if training.precomputed else None
            queries, start = training.queries(test, own), process_time()
            grid = run_grid(method, fit, training, max_held_out, queries)
            if false_alarm_rate and grid.headline.scored:
                apply_threshold(grid.headline, fit, training, queries, false_alarm_rate)
            recorder.record["cpu_seconds"] += process_time() - start
            recorder.add_split(number, split, grid.outcomes, grid.default, grid.selected)
    return recorder.results()


def evaluate_scores(
    dataset: Dataset, splits: dict[int, Split], novelty: dict[int, np.ndarray]
) -> tuple[FitRecord, ScoreColumns]:
    """Scores from elsewhere count as a grid of one point, with no times and no threshold."""
    recorder = Recorder(dataset)
    for number, split in splits.items():
        outcome = Outcome({}, Attempt(), Scored(novelty[number]))
        selected = 0 if len(split.classes) >= FEWEST_CLASSES else None
        recorder.add_split(number, split, [outcome], 0, selected)
    return recorder.results()


def _unsuitable(method: MethodSpec, dataset: Dataset, split: Split) -> str | None:
    if isinstance(dataset.payload, KernelMatrix) and method["needs_rows"]:
        return "it needs feature rows, and the dataset is a kernel matrix"
    if len(split.classes) == 1 and method["needs_classes"]:
        return "it needs two known classes"
    return None
