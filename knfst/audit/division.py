"""What a division puts on its training side."""

from collections.abc import Sequence

import numpy as np

from knfst.audit.messages import Found, listed
from knfst.data.dataset import TRAIN, Dataset
from knfst.protocols.spec import ProtocolSpec
from knfst.protocols.splits import Split

_CHECK = "anomalies_in_training"


def anomalies_in_training(
    dataset: Dataset, protocol: ProtocolSpec, splits: Sequence[Split]
) -> Found:
    """Labelled anomalies that train, or were meant to, where the config does not say which."""
    anomalous = np.isin(dataset.labels, dataset.anomalies)
    trained = max((anomalous[split.train].sum() for split in splits), default=0)
    settings = protocol["settings"]
    if protocol["needs"] == "division" and settings["contaminated"] is None and splits:
        assert dataset.divisions is not None
        if offered := ((dataset.divisions == TRAIN) & anomalous).sum(axis=1).max():
            fate = "They train as if normal, as published" if trained else "They are left out"
            yield (
                _CHECK,
                f"The training side of its division holds {offered:,} rows labelled as anomalies. "
                f"{fate}. Set `contaminated` on the protocol to true to train on them, or to false "
                "to leave them out.",
            )
    named = settings.get("normal_classes") or settings.get("class_sets")
    if protocol["needs"] == "classes" and trained and not named:
        yield (
            _CHECK,
            f"This protocol takes any class as known, so the anomalies {listed(dataset.anomalies)} "
            "train in some splits, and the normal rows count as novel there. Use the protocol "
            "`anomaly`, or name the known classes with `normal_classes` or `class_sets`.",
        )
