"""Checking a table of scores against one protocol's splits, and storing it in their order."""

from knfst.data.dataset import Dataset
from knfst.evaluation.imported import read_scores
from knfst.files import write_arrays
from knfst.planning.tasks import ImportTask
from knfst.protocols.splits import load_splits


def import_scores(dataset: str, splits: str, task: ImportTask, scores: str) -> None:
    rows, drawn = Dataset.load(dataset), list(load_splits(splits).values())
    novelty = read_scores(task["scores"], rows, task["dataset"], task["protocol"], drawn)
    write_arrays(scores, {str(number): each for number, each in enumerate(novelty)}, False)
