"""Normal rows train, and the anomalies are novel."""

from collections.abc import Iterator

from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.splits import Split


def splits(drawing: Drawing) -> Iterator[Split]:
    if not drawing.dataset.anomalies:
        raise NotApplicable("no label is marked as anomalous with the dataset key `anomalies`")
    for repeat in range(drawing.settings["repeats"]):
        yield drawing.with_normal(repeat, drawing.rng(repeat))
