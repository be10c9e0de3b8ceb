"""A model for each run, from its first rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from knfst.data.series.timeline import Timeline, run_names
from knfst.errors import InputError
from knfst.methods.linalg.sampling import evenly_spaced
from knfst.protocols.drawing import Drawing, NotApplicable
from knfst.protocols.splits import Split


def splits(drawing: Drawing) -> Iterator[Split]:
    """Anomalies among the first rows neither train nor are tested."""
    dataset, anomalous = drawing.dataset, drawing.anomalous
    if dataset.times is None:
        raise NotApplicable("its rows have no order; set `time`, or `ordered: true`")
    if not dataset.anomalies:
        raise NotApplicable("no row is marked as anomalous, with `anomalies` or `events`")
    drawing.keep_duplicates()
    line, names, untested = Timeline.of(dataset), run_names(dataset), []
    runs = np.split(line.rows, np.flatnonzero(line.age == 0)[1:])
    for rows in runs:
        name = str(names[rows[0]])
        first, test = np.split(rows, [_train_rows(drawing.settings["train_rows"], name)])
        if len(np.unique(anomalous[test])) < 2:
            untested.append(name)
            continue
        if len(normal := first[~anomalous[first]]) < 2:
            raise InputError(f"the run {name!r} starts with no normal rows. Raise `train_rows`.")
        train = np.sort(evenly_spaced(normal, drawing.own_max_train or len(normal)))
        split = drawing.by_anomaly(train, np.sort(test), np.isin(np.arange(len(dataset)), test))
        yield replace(split, readable=np.sort(normal))
    if len(untested) == len(runs):
        raise NotApplicable("no run has both normal and anomalous rows after its `train_rows`")
    if untested:
        drawing.notices.append(
            f"{len(untested)} of its {len(runs)} runs lack normal or anomalous rows after "
            f"`train_rows` and are left out, such as {untested[0]!r}"
        )


def _train_rows(setting: int | str | None, run: str) -> int:
    if setting is None:
        raise InputError("say with `train_rows` how many of each run's first rows train.")
    if isinstance(setting, int):
        return setting
    try:
        return int(re.search(setting, run)[1])  # type: ignore[index]
    except (re.error, TypeError, IndexError, ValueError):
        raise InputError(
            f"`train_rows` is {setting!r}, which finds no count in the name {run!r}. Give a "
            "number, or a pattern with the count in brackets, such as 'tr_(\\d+)'."
        ) from None
