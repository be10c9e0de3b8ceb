"""One job: a method's grid on a batch of splits, written as metrics and scores."""

from pathlib import Path
from typing import Any

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.strings import storable
from knfst.evaluation.evaluate import evaluate, evaluate_scores
from knfst.evaluation.inputs import Inputs
from knfst.evaluation.machine import describe_machine
from knfst.files import atomic, write_json
from knfst.planning.tasks import FitTask
from knfst.protocols.splits import load_splits


def run_job(
    source: str,
    splits: str,
    values: str | None,
    stored: str | None,
    task: FitTask,
    metrics: str,
    scores: str,
) -> None:
    """`stored` holds the splits' learned features or, for a method with `scores`, those."""
    dataset, batch = Dataset.load(Path(source)), load_splits(splits, *task["batch"])
    if task["method"]["scores"]:
        with np.load(str(stored)) as archive:
            novelty = {number: archive[f"arr_{number}"] for number in batch}
        record, columns = evaluate_scores(dataset, batch, novelty)
    else:
        inputs = Inputs(dataset, task["learn"], values, stored)
        settings = task["seed"], task["max_held_out"], task["false_alarm_rate"]
        record, columns = evaluate(inputs, batch, task["method"], *settings)
    arrays: dict[str, Any] = {name: storable(column) for name, column in columns.items()}
    with atomic(scores) as partial:
        np.savez_compressed(partial, **arrays)
    write_json(metrics, {**record, "machine": describe_machine()})
