"""What the results record about the splits of one dataset under one protocol."""

from typing import TypedDict

from knfst.protocols.spec import SweepPoint


class SplitFacts(TypedDict):
    """A count is the largest of any split."""

    dataset: str
    protocol: str
    kind: str
    n_splits: int
    n_known: int
    n_train: int
    n_test: int
    repeats_removed: int
    overlap: int  # test rows that equal a training row
    own_division: bool
    division: str  # "own", "time" or "drawn"; the first two test on the same rows in each repeat
    contaminated: bool  # labelled anomalies train as if they were normal
    sweep: SweepPoint | None
    digest: str  # equal where two runs have the same ids on the same sides
    notices: list[str]
    skipped: str | None  # why there are no splits, unless that is to be expected
