"""What a method's own threshold did on each novel class of ordered rows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from knfst.analysis.intervals import rows_by_split
from knfst.analysis.run import Analysis
from knfst.analysis.summary import METHOD, TASK
from knfst.metrics.events import Run, event_metrics, rows_by_run
from knfst.results.reading import Arrays

_MEASURES = ["detected", "false_alarms", "events_detected", "delay"]


def faults(analysis: Analysis) -> pd.DataFrame:
    """Means over the splits in which a class is novel, with a class's methods side by side."""
    rows = []
    for key, splits in analysis.headline_splits.items():
        if "events_detected" in splits and splits["events_detected"].notna().all():
            dataset, features, protocol, method = key
            names = "run", "time", "label", "novel", "flagged", "wait"
            stored = analysis.results.score_arrays((dataset, features, protocol, method), names)
            for own in rows_by_split(stored["split"]).values():
                found = _by_class({name: stored[name][own] for name in names})
                rows += [(*key, *measures) for measures in found]
    table = pd.DataFrame(rows, columns=[*METHOD, "novel_class", *_MEASURES])
    keys = [*TASK, "novel_class"]
    means = table.groupby([*keys, "method"], sort=False).mean().reset_index()
    return means.iloc[np.argsort(means.groupby(keys, sort=False).ngroup(), kind="stable")]


def _by_class(split: Arrays) -> Iterator[tuple[str, float, float, float, float]]:
    novel, flagged = split["novel"], split["flagged"]
    runs = [Run(rows, 0) for rows in rows_by_run(split["run"], split["time"])]
    for name in pd.unique(split["label"][novel]):
        own = novel & (split["label"] == name)
        events = event_metrics(own, flagged, runs, int(split["wait"][0]))
        shares = flagged[own].mean(), flagged[~novel].mean()
        yield str(name), *shares, events["events_detected"], events.get("delay", np.nan)
