"""The protocols: which rows train a detector, and which test rows count as novel."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from knfst.data.dataset import TEST, TRAIN, Dataset
from knfst.errors import InputError
from knfst.evaluation.splits import (
    SMALLEST_TEST_SIDE,
    Rows,
    Split,
    claim_groups,
    sample,
    thin,
)

SMALLEST_KNOWN_CLASS = 4
NORMAL = np.array(["normal"])


class NotApplicable(Exception):
    """The dataset is too small for a protocol's defaults, or lacks what the protocol needs."""


class Drawing:
    """Draws the splits of one dataset under one protocol."""

    def __init__(self, dataset: Dataset, settings: dict[str, Any], seed: int) -> None:
        self.dataset, self.settings, self.seed = dataset, settings, seed
        self.labels = dataset.labels
        self.notices: list[str] = []
        everyone = np.arange(len(self.labels))
        names = everyone if dataset.groups is None else dataset.groups
        self.groups = np.unique(names, return_inverse=True)[1]
        self.usable = (
            dataset.copies == everyone
            if dataset.divisions is None
            else np.ones(len(everyone), dtype=bool)
        )
        self.classes = [str(label) for label in np.unique(self.labels[self.usable])]
        self.anomalous = np.isin(self.labels, dataset.anomalies)

    def one_class(self) -> Iterator[Split]:
        if len(self.classes) < 2:
            raise NotApplicable("it has one class, so nothing can be novel")
        named = self.settings["normal_classes"]
        normal = self._named(named) if named else self._large_enough(at_least=1)
        for repeat in range(self.settings["repeats"]):
            for label in normal:
                yield self._with_known(
                    [label], repeat, self._rng(repeat, self.classes.index(label))
                )

    def multi_class(self) -> Iterator[Split]:
        if self.settings["class_sets"]:
            for repeat in range(self.settings["repeats"]):
                for number, known in enumerate(self.settings["class_sets"]):
                    yield self._with_known(self._named(known), repeat, self._rng(repeat, number))
            return
        count = self.settings["known_classes"] or max(2, len(self.classes) // 2)
        if novel := self.settings["min_novel_classes"]:
            if len(self.classes) - novel < 2:
                raise InputError(
                    f"{novel} novel classes leave fewer than two of its {len(self.classes)} to be "
                    "known. Lower min_novel_classes."
                )
            if count > len(self.classes) - novel:
                count = len(self.classes) - novel
                self.notices.append(f"{count} classes are known, so that {novel} are novel")
        try:
            if count >= len(self.classes):
                raise NotApplicable(
                    f"{count} known classes leave none of its {len(self.classes)} to be novel"
                )
            candidates = self._large_enough(at_least=count)
        except NotApplicable as reason:
            if self.settings["known_classes"]:
                raise InputError(f"{reason}. Lower known_classes.") from None
            raise
        for repeat in range(self.settings["repeats"]):
            rng = self._rng(repeat)
            yield self._with_known(
                sorted(rng.choice(candidates, count, replace=False)), repeat, rng
            )

    def anomaly(self) -> Iterator[Split]:
        if not self.dataset.anomalies:
            raise NotApplicable("no label is marked as anomalous with the dataset key `anomalies`")
        share = self.settings["contamination"]
        for repeat in range(self.settings["repeats"]):
            rng = self._rng(repeat)
            trainable, testable = self._sides([~self.anomalous], repeat, rng)
            train = self._training_rows([trainable & ~self.anomalous], ["normal"], rng)
            if share:
                wanted = max(1, round(len(train) * share / (1 - share)))
                if self.dataset.divisions is None:
                    spare = np.flatnonzero(testable & self.anomalous)
                    lacking = wanted - (trainable & self.anomalous).sum()
                    if len(spare) and lacking > 0:
                        claimed = claim_groups([spare], [lacking], self.groups, rng) & self.usable
                        trainable, testable = trainable | claimed, testable & ~claimed
                available = np.flatnonzero(trainable & self.anomalous)
                if len(available) < wanted:
                    raise InputError(
                        f"contamination {share} needs {wanted} anomalies to train on, and it can "
                        f"spare {len(available)}. Lower contamination or max_train."
                    )
                train = np.union1d(train, sample(available, wanted, rng))
            test = self._test_rows(testable, self.anomalous, rng)
            yield Split(train, np.zeros_like(train), NORMAL, test, self.anomalous[test])

    def predefined(self) -> Iterator[Split]:
        if self.dataset.divisions is None:
            raise NotApplicable("it has no division of its own; name a column with the key `split`")
        for division in self.dataset.divisions:
            train, test = np.flatnonzero(division == TRAIN), np.flatnonzero(division == TEST)
            if self.dataset.anomalies:
                split = Split(train, np.zeros_like(train), NORMAL, test, self.anomalous[test])
            else:
                split = self._labelled(train, test)
            if split.novel.all() or not split.novel.any():
                raise NotApplicable("its own test rows are not a mix of known and novel classes")
            yield split

    def _rng(self, *position: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *position])

    def _named(self, labels: Sequence[Any]) -> list[str]:
        names = sorted({str(label) for label in labels})
        if unknown := [name for name in names if name not in self.classes]:
            raise InputError(f"it has no class {unknown[0]!r}. Its classes: {self.classes}")
        return names

    def _large_enough(self, at_least: int) -> list[str]:
        """The classes that can be known. The others only ever appear as novel."""
        large = [label for label in self.classes if self._can_be_known(label)]
        if len(large) < at_least:
            raise NotApplicable(
                f"{len(large)} of its classes can be divided into training and test rows, and "
                f"{at_least} are needed (a class needs {SMALLEST_KNOWN_CLASS} rows, in two groups)"
            )
        if small := [label for label in self.classes if label not in large]:
            self.notices.append(f"too few rows or groups to be known, so only novel: {small}")
        if (wanted := self.settings["train_per_class"]) and self.dataset.divisions is None:
            for label in self.classes:
                if (size := (self.usable & (self.labels == label)).sum()) <= wanted:
                    raise InputError(
                        f"class {label!r} has {size} distinct rows, too few to train on {wanted} "
                        "and test on the rest. Lower train_per_class."
                    )
        return large

    def _can_be_known(self, label: str) -> bool:
        rows = self.usable & (self.labels == label)
        if self.dataset.divisions is None:
            return bool(rows.sum() >= SMALLEST_KNOWN_CLASS and np.ptp(self.groups[rows]) > 0)
        sides = self.dataset.divisions[:, rows]
        return bool(((sides == TRAIN).sum(1) >= 2).all() and (sides == TEST).any(1).all())

    def _with_known(self, known: Sequence[str], repeat: int, rng: np.random.Generator) -> Split:
        masks = [self.labels == label for label in known]
        trainable, testable = self._sides(masks, repeat, rng)
        train = self._training_rows([trainable & mask for mask in masks], known, rng)
        return self._labelled(train, self._test_rows(testable, ~np.any(masks, axis=0), rng))

    def _labelled(self, train: Rows, test: Rows) -> Split:
        classes, codes = np.unique(self.labels[train], return_inverse=True)
        return Split(train, codes, classes, test, ~np.isin(self.labels[test], classes))

    def _sides(self, masks: Sequence[Any], repeat: int, rng: np.random.Generator) -> Any:
        """Masks of the rows that may train, and of those that may test."""
        if self.dataset.divisions is not None:
            division = self.dataset.divisions[repeat % len(self.dataset.divisions)]
            return division == TRAIN, division == TEST
        members = [np.flatnonzero(mask & self.usable) for mask in masks]
        if not all(map(len, members)):
            raise InputError("it has no normal rows to train on.")
        wanted = [
            self.settings.get("train_per_class")
            or max(2, round(len(rows) * self.settings["train_fraction"]))
            for rows in members
        ]
        claimed = claim_groups(members, wanted, self.groups, rng)
        return claimed & self.usable, ~claimed & self.usable

    def _training_rows(
        self, masks: Sequence[Any], known: Sequence[str], rng: np.random.Generator
    ) -> Rows:
        wanted = self.settings.get("train_per_class")
        pools = [np.flatnonzero(mask) for mask in masks]
        for label, pool in zip(known, pools, strict=True):
            if len(pool) < (wanted or 1):
                raise InputError(
                    f"class {str(label)!r} has {len(pool)} rows to train on, and needs "
                    f"{wanted or 1}. Lower train_per_class, or choose other classes."
                )
        if wanted:
            return np.sort(np.concatenate([sample(pool, wanted, rng) for pool in pools]))
        return thin(pools, self.settings["max_train"], 2, rng)

    def _test_rows(self, testable: Any, novel: Any, rng: np.random.Generator) -> Rows:
        sides = [np.flatnonzero(testable & ~novel), np.flatnonzero(testable & novel)]
        for name, rows in zip(("known", "novel"), sides, strict=True):
            if not len(rows):
                raise InputError(
                    f"a split leaves no {name} rows to test on. Know fewer classes, train on "
                    "fewer rows, or use smaller groups."
                )
        return thin(sides, self.settings["max_test"], SMALLEST_TEST_SIDE, rng)


def draw_splits(
    dataset: Dataset, name: str, protocol: dict[str, Any], seed: int
) -> tuple[list[Split], dict[str, Any]]:
    """The splits of a dataset, and the facts about them that the report states."""
    drawing = Drawing(dataset, protocol["settings"], seed)
    draw: Callable[[], Iterator[Split]] = getattr(drawing, protocol["kind"])
    where = f"Dataset {name!r} under protocol {protocol['name']!r}"
    try:
        splits = list(draw())
        notices = [f"{where}: {notice}." for notice in drawing.notices]
    except NotApplicable as reason:
        splits, notices = [], [f"{where} is skipped: {reason}."]
    except InputError as error:
        raise InputError(f"{where}: {error}") from None

    def largest(measure: Callable[[Split], Any]) -> int:
        return int(max(map(measure, splits), default=0))

    copies = dataset.copies
    return splits, {
        "dataset": name,
        "protocol": protocol["name"],
        "kind": protocol["kind"],
        "n_splits": len(splits),
        "n_known": largest(lambda split: len(split.classes)),
        "n_train": largest(lambda split: len(split.train)),
        "n_test": largest(lambda split: len(split.test)),
        "repeats_removed": int((~drawing.usable).sum()),
        "overlap": largest(lambda split: np.isin(copies[split.test], copies[split.train]).sum()),
        "own_division": dataset.divisions is not None,
        "notices": notices,
    }
