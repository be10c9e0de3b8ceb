"""What needs the score of each test row: intervals, and the results of each novel class."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from knfst.analysis.intervals import Design, Interval, Numbers, placements, rows_by_split
from knfst.protocols.registry import PROTOCOLS
from knfst.results.reading import Cell, Results

if TYPE_CHECKING:
    from knfst.protocols.facts import SplitFacts

Facts = Mapping[tuple[str, str], "SplitFacts"]  # by dataset and protocol
# Enough for every method and tuning of one dataset and protocol, which are compared in turn.
_KEPT_INFLUENCES = 256


@dataclass(frozen=True)
class Outcomes:
    """The AUC in each split of one method under one tuning."""

    cell: Cell
    tuning: str
    splits: NDArray[np.int64]
    auc: Numbers


class ScoredRows:
    """Reads each score file when it is needed, so that a large run need not fit in memory."""

    def __init__(self, results: Results, metrics: pd.DataFrame, facts: Facts) -> None:
        self._results = results
        self._facts = facts
        fits = metrics.groupby(["dataset", "protocol", "features", "method"], sort=False)
        sizes = fits.agg(n_splits=("split", "nunique"), n_train=("n_train", "mean"))
        # A method may skip a split, so the rows are read from one that ran on the most.
        self._fullest = {
            (dataset, protocol): ((dataset, features, protocol, method), n_train)
            for (dataset, protocol, features, method), n_train in sizes.sort_values(
                "n_splits", kind="stable"
            )["n_train"].items()
        }
        self._design = lru_cache(8)(self._read_design)
        self._influence = lru_cache(_KEPT_INFLUENCES)(self._read_influence)

    def interval(self, own: Outcomes) -> Interval:
        if np.isnan(own.auc).any():
            return Interval()
        influence = self._influence(own.cell, own.tuning, tuple(own.splits))
        return self._design(own.cell[0], own.cell[2]).interval(own.splits, own.auc, influence)

    def difference(self, own: Outcomes, other: Outcomes) -> Interval:
        """`own` minus `other`. There is none unless both have a result in the same splits."""
        if not np.array_equal(own.splits, other.splits) or np.isnan(own.auc - other.auc).any():
            return Interval()
        first, second = (
            self._influence(each.cell, each.tuning, tuple(each.splits)) for each in (own, other)
        )
        design = self._design(own.cell[0], own.cell[2])
        return design.interval(own.splits, own.auc - other.auc, first - second, lowest=-1)

    def by_class(self, own: Outcomes) -> Iterator[tuple[str, float, float, int, int]]:
        """Each novel class's name, mean AUC and `tpr_at_5`, and its numbers of splits and rows."""
        design = self._design(own.cell[0], own.cell[2])
        count = len(design.classes)
        sums, n_splits, n_rows = np.zeros((2, count)), np.zeros(count, int), np.zeros(count, int)
        for number, scores in self._scores(own.cell, own.tuning).items():
            rows = design.rows[number]
            novel = design.novel[rows]
            labels, known = design.labels[rows][novel], np.sort(scores[~novel])
            detected = scores[novel] > known[-1 - len(known) // 20]
            sizes = np.bincount(labels, minlength=count)
            for total, values in zip(
                sums, (placements(novel, scores)[novel], detected), strict=True
            ):
                total += np.bincount(labels, values, count) / np.maximum(sizes, 1)
            n_splits += sizes > 0
            n_rows = np.maximum(n_rows, sizes)
        for at in np.flatnonzero(n_splits):
            auc, tpr = sums[:, at] / n_splits[at]
            yield str(design.classes[at]), auc, tpr, int(n_splits[at]), int(n_rows[at])

    def _scores(self, cell: Cell, tuning: str) -> Mapping[int, Numbers]:
        arrays = self._results.score_arrays(cell, [tuning])
        return {at: arrays[tuning][rows] for at, rows in rows_by_split(arrays["split"]).items()}

    def _read_influence(self, cell: Cell, tuning: str, splits: tuple[int, ...]) -> Numbers:
        scores = self._scores(cell, tuning)
        return self._design(cell[0], cell[2]).influence({at: scores[at] for at in splits})

    def _read_design(self, dataset: str, protocol: str) -> Design:
        cell, n_train = self._fullest[dataset, protocol]
        rows, facts = self._results.score_arrays(cell), self._facts[dataset, protocol]
        return Design(
            *(rows["split"], rows.get("group", rows["id"]), rows["label"], rows["novel"]),
            by_class=facts["kind"] in PROTOCOLS and PROTOCOLS[facts["kind"]].each_class,
            n_train=n_train if facts["division"] == "drawn" else 0,
        )
