"""A table against itself: the rows that are fitted on, without labels, are the ones scored."""

from collections.abc import Iterator

import numpy as np

from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.splits import Split, capped_sizes, sample_each


def splits(drawing: Drawing) -> Iterator[Split]:
    """A sample keeps the share of anomalies, and at least one. A whole table is ranked once."""
    if not drawing.dataset.anomalies:
        raise NotApplicable("no label is marked as anomalous with the dataset key `anomalies`")
    drawing.keep_duplicates()
    sides = [np.flatnonzero(~drawing.anomalous), np.flatnonzero(drawing.anomalous)]
    sizes = capped_sizes(list(map(len, sides)), drawing.own_max_train, floor=1)
    is_whole = sum(sizes) == len(drawing.dataset)
    for repeat in range(1 if is_whole else drawing.settings["repeats"]):
        rows = sample_each(sides, sizes, drawing.rng(repeat))
        yield drawing.by_anomaly(rows, rows, np.ones(len(drawing.dataset), dtype=bool))
