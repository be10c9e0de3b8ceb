"""The dataset's own division, as it is."""

from collections.abc import Iterator

import numpy as np

from knfst.data.dataset import TEST, TRAIN
from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.splits import Split


def splits(drawing: Drawing) -> Iterator[Split]:
    dataset, asked = drawing.dataset, drawing.settings["contaminated"]
    if dataset.divisions is None:
        raise NotApplicable("it has no division of its own; name a column with the key `split`")
    contaminated = dataset.contaminated if asked is None else asked
    label = drawing.by_anomaly if dataset.anomalies else drawing.by_class
    for division in dataset.divisions:
        train = np.flatnonzero((division == TRAIN) & (contaminated | ~drawing.anomalous))
        if not len(train):
            raise NotApplicable("its own training side has no normal rows")
        split = label(train, np.flatnonzero(division == TEST), division == TEST)
        if split.novel.all() or not split.novel.any():
            raise NotApplicable("its own test rows are not a mix of known and novel classes")
        yield split
