"""Several classes are known."""

from collections.abc import Iterator

from knfst.errors import InputError
from knfst.protocols.classes import large_enough, named_classes
from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.splits import Split


def splits(drawing: Drawing) -> Iterator[Split]:
    settings, classes = drawing.settings, len(drawing.members)
    if settings["class_sets"]:
        for repeat in range(settings["repeats"]):
            for at, known in enumerate(settings["class_sets"]):
                names = named_classes(drawing, known)
                yield drawing.with_known(names, repeat, drawing.rng(repeat, at))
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
        candidates = large_enough(drawing, at_least=count)
    except NotApplicable as reason:
        if settings["known_classes"]:
            raise InputError(f"{reason}. Lower known_classes.") from None
        # With two classes it never applies, and the default protocols list it for all datasets.
        raise NotApplicable(str(reason), is_expected=classes <= 2) from None
    for repeat in range(settings["repeats"]):
        rng = drawing.rng(repeat)
        yield drawing.with_known(sorted(rng.choice(candidates, count, replace=False)), repeat, rng)
