"""How often the report's 95% intervals hold the true value: `python -m benchmarks.coverage`.

Each trial draws a new dataset from one population, splits it as a protocol does, and scores it
with two detectors. The true value is the mean over all trials: what the protocol gives on average
for a dataset of that size.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

from knfst.analysis.intervals import Design, Interval, Numbers, Rows, placements, time_blocks

COLUMNS = 5


@dataclass(frozen=True)
class Setting:
    """`anomaly` knows class 0, `one_class` each class in turn, `multi_class` a random half."""

    protocol: str
    sizes: tuple[int, ...]
    repeats: int
    distance: float = 1.2  # between the classes, per column
    train_per_class: int | None = None
    group_size: int = 1
    own_division: bool = False
    memory: float = 0.0  # if any, the rows are one log: an AR(1) process with this coefficient


SETTINGS = {
    "`one_class`, 3 classes of 60, 3 repeats": Setting("one_class", (60,) * 3, 3),
    "`one_class`, 2 classes of 150, 2 repeats": Setting("one_class", (150,) * 2, 2),
    "`one_class`, 6 classes of 40, 1 repeat": Setting("one_class", (40,) * 6, 1),
    "`one_class`, 5 training rows": Setting("one_class", (100,) * 3, 3, train_per_class=5),
    "`one_class`, groups of 5 rows": Setting("one_class", (100,) * 3, 3, group_size=5),
    "`multi_class`, 6 classes of 40, 10 repeats": Setting("multi_class", (40,) * 6, 10),
    "`anomaly`, 300 and 15 rows, 5 repeats": Setting("anomaly", (300, 15), 5),
    "`anomaly`, the same, far apart": Setting("anomaly", (300, 15), 5, distance=2),
    "`anomaly`, 60 and 300 rows, 5 repeats": Setting("anomaly", (60, 300), 5),
    "One division, 300 and 60 rows": Setting("anomaly", (300, 60), 1, own_division=True),
    "One division, 300 and 15 rows, far apart": Setting(
        "anomaly", (300, 15), 1, distance=2, own_division=True
    ),
    "One log, 2,000 and 400 rows, coefficient 0.8": Setting(
        "anomaly", (2000, 400), 1, own_division=True, memory=0.8
    ),
}
# Its blocks are too short for their rows' memory, so the interval is known to be too narrow.
BEYOND_THE_LIMIT = {
    "The same log, coefficient 0.95": Setting(
        "anomaly", (2000, 400), 1, own_division=True, memory=0.95
    ),
}


def _draw(setting: Setting, rng: np.random.Generator) -> tuple[Numbers, Rows, Rows]:
    """Rows, labels and groups. Classes differ in place and in spread."""
    count = len(setting.sizes)
    centres = np.random.default_rng(0).normal(size=(count, COLUMNS))
    centres *= setting.distance * np.sqrt(COLUMNS / (2 * centres.var(axis=0, ddof=1).sum()))
    labels = np.repeat(np.arange(count), setting.sizes)
    groups = np.arange(len(labels)) // setting.group_size
    shared = rng.normal(size=(groups[-1] + 1, COLUMNS))[groups]
    noise = 0.8 * shared + 0.6 * rng.normal(size=shared.shape)
    noise = lfilter([np.sqrt(1 - setting.memory**2)], [1, -setting.memory], noise, axis=0)
    return centres[labels] + np.linspace(0.8, 1.2, count)[labels, None] * noise, labels, groups


def _known_classes(setting: Setting, rng: np.random.Generator) -> Iterator[NDArray[np.integer]]:
    count = len(setting.sizes)
    for _ in range(setting.repeats):
        if setting.protocol == "multi_class":
            yield rng.choice(count, count // 2, replace=False)
        else:
            yield from np.arange(count if setting.protocol == "one_class" else 1)[:, None]


def trial(setting: Setting, rng: np.random.Generator) -> tuple[Interval, Interval]:
    """The intervals of the nearest row's distance, and of its lead over the nearest mean's."""
    values, labels, groups = _draw(setting, rng)
    # Under a given division the claim is about new test rows, so the training rows stay.
    trainable = _draw(setting, np.random.default_rng(1))[0] if setting.own_division else values
    tested, novel, scores, n_train = [], [], [], []
    for known in _known_classes(setting, rng):
        parts = []
        for label in known:
            own = np.unique(groups[labels == label])
            own = own if setting.own_division else rng.permutation(own)
            parts.append(np.isin(groups, own[: setting.train_per_class or round(0.6 * len(own))]))
        train = np.any(parts, axis=0)
        means = [trainable[part].mean(axis=0) for part in parts]
        tested.append(np.flatnonzero(~train))
        novel.append(~np.isin(labels[~train], known))
        scores.append([cdist(values[~train], to).min(axis=1) for to in (trainable[train], means)])
        n_train.append(0 if setting.own_division else train.sum())
    splits, rows = np.arange(len(tested)), np.concatenate(tested)
    units, run = groups[rows], None
    if setting.memory:
        run = np.zeros(len(rows), int)
        units = time_blocks(run, rows, np.concatenate(novel))
    design = Design(
        np.repeat(splits, list(map(len, tested))),
        *(units, labels[rows], np.concatenate(novel)),
        by_class=setting.protocol == "one_class",
        n_train=float(np.mean(n_train)),
        run=run,
    )
    by_method = list(zip(*scores, strict=True))
    auc = np.array(
        [[placements(*pair).mean() for pair in zip(novel, own, strict=True)] for own in by_method]
    )
    first, second = (design.influence(dict(enumerate(own))) for own in by_method)
    return (
        design.interval(splits, auc[0], first),
        design.interval(splits, auc[0] - auc[1], first - second, lowest=-1),
    )


@dataclass(frozen=True)
class Coverage:
    """`width` is the mean width over that of the central 95% of the trials' own means."""

    truth: float
    share: float
    width: float


def coverage(setting: Setting, trials: int, seed: int = 0) -> list[Coverage]:
    """Of the mean AUC, and of the paired difference."""
    rng, found = np.random.default_rng(seed), []
    for intervals in zip(*(trial(setting, rng) for _ in range(trials)), strict=True):
        mean, low, high = np.transpose([(each.mean, each.low, each.high) for each in intervals])
        truth, needed = mean.mean(), np.ptp(np.quantile(mean, [0.025, 0.975]))
        covered = (low <= truth) & (truth <= high)
        found.append(Coverage(truth, covered.mean(), (high - low).mean() / needed))
    return found


if __name__ == "__main__":
    print("| Design | True AUC | Covered | Width | True difference | Covered | Width |")
    print("|---|" + "---:|" * 6)
    for name, setting in (SETTINGS | BEYOND_THE_LIMIT).items():
        cells = [
            f"{each.truth:.3f} | {each.share:.1%} | {each.width:.1f}"
            for each in coverage(setting, trials=1000)
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
