"""Which classes a protocol can take as known."""

from collections.abc import Sequence

from knfst.errors import InputError
from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.sides import SMALLEST_KNOWN_CLASS

_KNOWN_CLASS_NEEDS = {
    "drawn": f"{SMALLEST_KNOWN_CLASS} rows, in two groups",
    "own": "two rows on the training side of the division, and one on the test side",
    "time": "two early rows, and later rows of its own and other classes in other groups",
}


def named_classes(drawing: Drawing, labels: Sequence[str | int]) -> list[str]:
    names = sorted({str(label) for label in labels})
    if unknown := [name for name in names if name not in drawing.members]:
        raise InputError(f"it has no class {unknown[0]!r}. Its classes: {list(drawing.members)}")
    return names


def large_enough(drawing: Drawing, at_least: int) -> list[str]:
    """The classes that can be known. The others only ever appear as novel."""
    sides, repeats = drawing.sides, drawing.settings["repeats"]
    classes, members = list(drawing.members), list(drawing.members.values())
    divisible = sides.divisible(members, repeats, together=at_least > 1)
    large = [label for label, able in zip(classes, divisible, strict=True) if able]
    if len(large) < at_least:
        raise NotApplicable(
            f"{len(large)} of its classes can be divided into training and test rows, and "
            f"{at_least} are needed (a class needs {_KNOWN_CLASS_NEEDS[sides.division]})"
        )
    if small := sorted(set(classes) - set(large)):
        drawing.notices.append(f"too few rows or groups to be known, so only novel: {small}")
    if (wanted := drawing.settings["train_per_class"]) and sides.division == "drawn":
        for label, size in zip(classes, sides.class_sizes(members, repeats), strict=True):
            if size <= wanted:
                raise InputError(
                    f"class {label!r} has {size} distinct rows, too few to train on {wanted} "
                    "and test on the rest. Lower train_per_class."
                )
    return large
