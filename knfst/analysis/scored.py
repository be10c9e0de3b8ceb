"""What needs the score of each test row: intervals, and the results of each novel class."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
import pandas as pd

from knfst.analysis.intervals import (
    Design,
    Interval,
    Numbers,
    placements,
    rows_by_split,
    time_blocks,
)
from knfst.analysis.summary import METHOD
from knfst.protocols.registry import PROTOCOLS
from knfst.results.reading import Cell, Results

# Enough for every method and tuning of one dataset and protocol, which are compared in turn.
_KEPT_INFLUENCES = 256


class ScoredRows:
    """Reads each score file when it is needed, so that a large run need not fit in memory."""

    def __init__(self, results: Results, metrics: pd.DataFrame) -> None:
        self._results = results
        fits = metrics.groupby(METHOD, sort=False)
        sizes = fits.agg(n_splits=("split", "nunique"), n_train=("n_train", "mean"))
        # A method may skip a split, so the rows are read from one that ran on the most.
        fullest = sizes.sort_values("n_splits", kind="stable")["n_train"]
        # `cell[::2]` is a cell's dataset and protocol, which decide its test rows.
        self._fullest = {cell[::2]: (cell, n_train) for cell, n_train in fullest.items()}
        self._design = lru_cache(8)(self._read_design)
        self._influence = lru_cache(_KEPT_INFLUENCES)(self._read_influence)

    def interval(self, cell: Cell, tuning: str, auc: pd.Series) -> Interval:
        """`auc` is by split, and `tuning` names the stored scores."""
        if auc.isna().any():
            return Interval()
        influence = self._influence(cell, tuning, tuple(auc.index))
        return self._design(*cell[::2]).interval(auc.index, auc.to_numpy(), influence)

    def difference(self, *fits: tuple[Cell, str, pd.Series]) -> Interval:
        """The first minus the second. There is none unless both have a result in each split."""
        if (lead := fits[0][2] - fits[1][2]).isna().any():
            return Interval()
        own, other = (self._influence(cell, tuning, tuple(lead.index)) for cell, tuning, _ in fits)
        return self._design(*fits[0][0][::2]).interval(lead.index, lead.to_numpy(), own - other, -1)

    def by_class(self, cell: Cell, tuning: str) -> Iterator[tuple[str, float, float, int, int]]:
        """Each novel class's name, mean AUC and `tpr_at_5`, and its numbers of splits and rows."""
        design = self._design(*cell[::2])
        count = len(design.classes)
        sums, n_splits, n_rows = np.zeros((2, count)), np.zeros(count, int), np.zeros(count, int)
        for number, scores in self._scores(cell, tuning).items():
            rows = design.rows[number]
            novel = design.novel[rows]
            labels, known = design.labels[rows][novel], np.sort(scores[~novel])
            detected = scores[novel] > known[-1 - len(known) // 20]
            sizes = np.bincount(labels, minlength=count)
            found = placements(novel, scores)[novel], detected
            sums += [np.bincount(labels, each, count) / np.maximum(sizes, 1) for each in found]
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
        return self._design(*cell[::2]).influence({at: scores[at] for at in splits})

    def _read_design(self, dataset: str, protocol: str) -> Design:
        cell, n_train = self._fullest[dataset, protocol]
        rows, facts = self._results.score_arrays(cell), self._results.split_facts[dataset, protocol]
        units = rows.get("group", rows["id"])
        if "run" in rows:
            units = time_blocks(rows["run"], rows["time"], rows["novel"])
        return Design(
            *(rows["split"], units, rows["label"], rows["novel"]),
            by_class=facts["kind"] in PROTOCOLS and PROTOCOLS[facts["kind"]].each_class,
            n_train=n_train if facts["division"] == "drawn" else 0,
            run=rows.get("run"),
        )
