"""Checking a table of scores against one protocol's splits, and storing it in their order."""

from pathlib import Path

import numpy as np

from knfst.data.dataset import Dataset
from knfst.evaluation.imported import read_scores
from knfst.files import atomic
from knfst.planning.tasks import ImportTask
from knfst.protocols.splits import load_splits


def import_scores(source: str, splits: str, task: ImportTask, output: str) -> None:
    dataset, drawn = Dataset.load(Path(source)), list(load_splits(splits).values())
    scores = read_scores(task["scores"], dataset, task["dataset"], task["protocol"], drawn)
    with atomic(output) as partial:
        np.savez(partial, *scores)
