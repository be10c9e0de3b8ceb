"""Each class in turn is the only known one."""

from collections.abc import Iterator

from knfst.protocols.classes import large_enough, named_classes
from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.splits import Split


def splits(drawing: Drawing) -> Iterator[Split]:
    classes = list(drawing.members)
    if len(classes) < 2:
        raise NotApplicable("it has one class, so nothing can be novel")
    named = drawing.settings["normal_classes"]
    normal = named_classes(drawing, named) if named else large_enough(drawing, at_least=1)
    for repeat in range(drawing.settings["repeats"]):
        for label in normal:
            yield drawing.with_known([label], repeat, drawing.rng(repeat, classes.index(label)))
