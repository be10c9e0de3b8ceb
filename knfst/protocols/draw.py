"""The protocols: which rows train a detector, and which test rows count as novel."""

from collections.abc import Iterator, Sequence

import numpy as np

from knfst.data.dataset import TEST, TRAIN, Dataset
from knfst.errors import InputError
from knfst.findings import Finding
from knfst.protocols.drawing import Drawing
from knfst.protocols.facts import SplitFacts, describe_splits
from knfst.protocols.sides import SMALLEST_KNOWN_CLASS
from knfst.protocols.spec import ProtocolSpec
from knfst.protocols.splits import Split

_KNOWN_CLASS_NEEDS = {
    "drawn": f"{SMALLEST_KNOWN_CLASS} rows, in two groups",
    "own": "two rows on the training side of the division, and one on the test side",
    "time": "two early rows, and later rows of its own and other classes in other groups",
}


class NotApplicable(Exception):
    """The dataset is too small for a protocol's defaults, or lacks what the protocol needs."""


def one_class(drawing: Drawing) -> Iterator[Split]:
    classes = list(drawing.members)
    if len(classes) < 2:
        raise NotApplicable("it has one class, so nothing can be novel")
    named = drawing.settings["normal_classes"]
    normal = _named(drawing, named) if named else _large_enough(drawing, at_least=1)
    for repeat in range(drawing.settings["repeats"]):
        for label in normal:
            yield drawing.with_known([label], repeat, drawing.rng(repeat, classes.index(label)))


def multi_class(drawing: Drawing) -> Iterator[Split]:
    settings, classes = drawing.settings, len(drawing.members)
    if settings["class_sets"]:
        for repeat in range(settings["repeats"]):
            for at, known in enumerate(settings["class_sets"]):
                yield drawing.with_known(_named(drawing, known), repeat, drawing.rng(repeat, at))
        return
    count = settings["known_classes"] or max(2, classes // 2)
    if novel := settings["min_novel_classes"]:
        if classes - novel < 2:
            raise InputError(
                f"{novel} novel classes leave fewer than two of its {classes} to be known. "
                "Lower min_novel_classes."
            )
        if count > classes - novel:
            count = classes - novel
            drawing.notices.append(f"at most {count} classes are known, so that {novel} are novel")
    try:
        if count >= classes:
            raise NotApplicable(f"{count} known classes leave none of its {classes} to be novel")
        candidates = _large_enough(drawing, at_least=count)
    except NotApplicable as reason:
        if settings["known_classes"]:
            raise InputError(f"{reason}. Lower known_classes.") from None
        raise
    for repeat in range(settings["repeats"]):
        rng = drawing.rng(repeat)
        yield drawing.with_known(sorted(rng.choice(candidates, count, replace=False)), repeat, rng)


def anomaly(drawing: Drawing) -> Iterator[Split]:
    if not drawing.dataset.anomalies:
        raise NotApplicable("no label is marked as anomalous with the dataset key `anomalies`")
    for repeat in range(drawing.settings["repeats"]):
        yield drawing.with_normal(repeat, drawing.rng(repeat))


def predefined(drawing: Drawing) -> Iterator[Split]:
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


PROTOCOLS = {each.__name__: each for each in (one_class, multi_class, anomaly, predefined)}


def draw_splits(
    dataset: Dataset, name: str, protocol: ProtocolSpec, seed: int
) -> tuple[list[Split], SplitFacts]:
    """The splits of a dataset, and the facts and findings about them that the report states."""
    where = f"Dataset {name!r} under protocol {protocol['name']!r}"
    try:
        drawing = Drawing(dataset, protocol, seed)
        drawn = list(PROTOCOLS[protocol["kind"]](drawing))
    except NotApplicable as reason:
        facts = describe_splits(drawing.sides, name, protocol, [])
        facts["notices"] = [f"{where} is skipped: {reason}."]
        # With two classes multi_class never applies, and the default protocols list it for all.
        if protocol["kind"] != "multi_class" or len(drawing.members) > 2:
            facts["findings"] = [_skipped(name, protocol, str(reason))]
        return [], facts
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    splits = drawn if drawing.sides.kind == "drawn" else _distinct(drawn)
    if len(splits) < len(drawn):
        drawing.notices.append(
            f"its division is fixed, so {len(drawn) - len(splits)} of the {len(drawn)} splits "
            "repeat another and are left out"
        )
    facts = describe_splits(drawing.sides, name, protocol, splits)
    facts["notices"] = [f"{where}: {notice}." for notice in drawing.notices]
    return splits, facts


def _skipped(name: str, protocol: ProtocolSpec, reason: str) -> Finding:
    return {
        "id": f"{name}/skipped/{(protocol['sweep'] or protocol)['name']}",
        "dataset": name,
        "protocol": protocol["name"],
        "message": f"The protocol is skipped, so its results leave this dataset out: {reason}. "
        "If that is meant, list the other datasets under the protocol's `datasets`.",
    }


def _distinct(splits: Sequence[Split]) -> list[Split]:
    """A split that ran twice would count as two pieces of evidence."""
    return list({(each.train.tobytes(), each.test.tobytes()): each for each in splits}.values())


def _named(drawing: Drawing, labels: Sequence[str | int]) -> list[str]:
    names = sorted({str(label) for label in labels})
    if unknown := [name for name in names if name not in drawing.members]:
        raise InputError(f"it has no class {unknown[0]!r}. Its classes: {list(drawing.members)}")
    return names


def _large_enough(drawing: Drawing, at_least: int) -> list[str]:
    """The classes that can be known. The others only ever appear as novel."""
    sides, repeats = drawing.sides, drawing.settings["repeats"]
    classes, members = list(drawing.members), list(drawing.members.values())
    divisible = sides.divisible(members, repeats, together=at_least > 1)
    large = [label for label, able in zip(classes, divisible, strict=True) if able]
    if len(large) < at_least:
        raise NotApplicable(
            f"{len(large)} of its classes can be divided into training and test rows, and "
            f"{at_least} are needed (a class needs {_KNOWN_CLASS_NEEDS[sides.kind]})"
        )
    if small := sorted(set(classes) - set(large)):
        drawing.notices.append(f"too few rows or groups to be known, so only novel: {small}")
    if (wanted := drawing.settings["train_per_class"]) and sides.kind == "drawn":
        for label, size in zip(classes, sides.class_sizes(members, repeats), strict=True):
            if size <= wanted:
                raise InputError(
                    f"class {label!r} has {size} distinct rows, too few to train on {wanted} "
                    "and test on the rest. Lower train_per_class."
                )
    return large
