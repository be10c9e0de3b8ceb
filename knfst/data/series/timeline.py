"""The order of a dataset's rows in time, and where one run ends and the next begins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knfst.data.dataset import Dataset
from knfst.data.payloads import first_equal

BREAK = 20  # a step this many times the usual one starts a new run


def run_names(dataset: Dataset) -> np.ndarray:
    """Each file is a run, and so is each group."""
    names = [each for each in (dataset.files, dataset.groups) if each is not None]
    if len(names) == 2:
        return np.array([f"{file}: {group}" for file, group in zip(*names, strict=True)])
    return names[0] if names else np.full(len(dataset), "")


@dataclass(frozen=True, eq=False)
class Timeline:
    """`rows` are sorted by run and time. `age` counts the rows that each directly follows."""

    rows: np.ndarray
    age: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, step: float = np.inf) -> "Timeline":
        """Runs keep the order in which they first appear. `step` is the usual one."""
        assert dataset.times is not None
        runs = first_equal(run_names(dataset))
        rows = np.lexsort((dataset.times, runs))
        follows = (np.diff(runs[rows]) == 0) & (np.diff(dataset.times[rows]) <= BREAK * step)
        return cls(rows, _ages(follows))

    def only(self, rows: np.ndarray) -> "Timeline":
        """Of just these rows. A run is cut wherever another row lay."""
        kept = np.flatnonzero(np.isin(self.rows, rows))
        return Timeline(self.rows[kept], _ages((np.diff(kept) == 1) & (self.age[kept[1:]] > 0)))

    def usual_step(self, times: np.ndarray) -> float:
        steps = np.diff(times[self.rows])[self.age[1:] > 0]
        return float(np.median(steps[steps > 0])) if (steps > 0).any() else np.inf

    def places(self, rows: np.ndarray) -> np.ndarray:
        """Where these rows of the dataset stand in `rows`."""
        return np.asarray(self._sorter[np.searchsorted(self.rows, rows, sorter=self._sorter)])

    @cached_property
    def _sorter(self) -> np.ndarray:
        return np.argsort(self.rows)


def _ages(follows: np.ndarray) -> np.ndarray:
    places = np.arange(len(follows) + 1)
    return np.asarray(places - np.maximum.accumulate(np.where(np.r_[False, follows], 0, places)))
