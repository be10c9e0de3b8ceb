"""The training rows of a sweep's point, taken from those of its largest point.

Every point draws the largest point's split from the same random numbers, and then keeps the first
rows of the same shuffle. So all points have the same test rows, and their training rows nest.
"""

from collections.abc import Sequence

import numpy as np

from knfst.protocols.spec import Sweep
from knfst.protocols.splits import Rows, capped_sizes


def nested_rows(classes: Sequence[Rows], sweep: Sweep | None, rng: np.random.Generator) -> Rows:
    """`classes` lists each known class's training rows at the largest point."""
    if sweep and sweep["value"] is not None and sweep["key"] != "contamination":
        value = int(sweep["value"])
        shuffled = [rng.permutation(classes[at]) for at in rng.permutation(len(classes))]
        sizes = [len(rows) for rows in shuffled]
        counts = {
            "train_per_class": [value] * len(sizes),
            "max_train": capped_sizes(sizes, value, floor=2),
            "known_classes": [size * (at < value) for at, size in enumerate(sizes)],
        }[sweep["key"]]
        classes = [rows[:count] for rows, count in zip(shuffled, counts, strict=True)]
    return np.sort(np.concatenate(classes))


def nested_mixture(
    normal: Rows, anomalies: Rows, share: float, sweep: Sweep | None, rng: np.random.Generator
) -> Rows:
    """Normal rows, with as many of the anomalies as make up this point's `share`."""
    anomalies = rng.permutation(anomalies)
    normal = nested_rows([normal], sweep, rng)
    return np.union1d(normal, anomalies[: anomalies_among(len(normal), share)])


def anomalies_among(normal_rows: int, share: float) -> int:
    return max(1, round(normal_rows * share / (1 - share))) if share else 0
