"""What the results record about the splits of one dataset under one protocol."""

import json
from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import SupportsInt, TypedDict

import numpy as np

from knfst.audit.checks import audit
from knfst.data.dataset import Dataset
from knfst.findings import Finding
from knfst.protocols.sides import Sides
from knfst.protocols.spec import ProtocolSpec
from knfst.protocols.splits import Split


class SweepPoint(TypedDict):
    name: str
    key: str
    value: float | None  # None is a `max_train` of all rows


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
    findings: list[Finding]


def describe_splits(
    sides: Sides, name: str, protocol: ProtocolSpec, splits: Sequence[Split]
) -> SplitFacts:
    def largest(measure: Callable[[Split], SupportsInt]) -> int:
        return max((int(measure(split)) for split in splits), default=0)

    dataset, sweep = sides.dataset, protocol["sweep"]
    copies, anomalous = dataset.copies, np.isin(dataset.labels, dataset.anomalies)
    by_anomaly = protocol["kind"] in ("anomaly", "predefined")
    return {
        "dataset": name,
        "protocol": protocol["name"],
        "kind": protocol["kind"],
        "n_splits": len(splits),
        "n_known": largest(lambda split: len(split.classes)),
        "n_train": largest(lambda split: len(split.train)),
        "n_test": largest(lambda split: len(split.test)),
        "repeats_removed": int((~sides.usable(0)).sum()),
        "overlap": largest(lambda split: np.isin(copies[split.test], copies[split.train]).sum()),
        "own_division": sides.kind == "own",
        "division": sides.kind,
        "contaminated": by_anomaly and any(anomalous[split.train].any() for split in splits),
        "sweep": SweepPoint(name=sweep["name"], key=sweep["key"], value=sweep["value"])
        if sweep
        else None,
        "digest": _digest(dataset, splits),
        "notices": [],
        "findings": audit(dataset, name, protocol, splits) if splits else [],
    }


def _digest(dataset: Dataset, splits: Sequence[Split]) -> str:
    digest = sha256()
    for split in splits:
        sides = (split.train, split.test[~split.novel], split.test[split.novel])
        digest.update(json.dumps([dataset.ids[rows].tolist() for rows in sides]).encode())
    return digest.hexdigest()[:16]
