"""From a row per grid point to a row per split and tuning, and on to a row per tuning."""

import numpy as np
import pandas as pd

from knfst.metrics.registry import METRICS
from knfst.results.layout import CELL
from knfst.results.reading import SECONDS

TASK = ["dataset", "features", "protocol"]
METHOD = list(CELL)
# Programs read these by position, so any other metric follows them.
_FIRST_COLUMNS = [
    *(*CELL, "tuning", "auc_mean", "auc_median", "auc_low", "auc_high", "n_splits", "n_failed"),
    *("aupr", "fpr95", "accuracy", *SECONDS, "is_headline", "auc_std"),
]


def tuned_splits(metrics: pd.DataFrame) -> pd.DataFrame:
    """The grid point that each tuning takes in each split; its `auc` is NaN if it failed."""
    points = metrics.assign(
        auc=metrics["auc"].where(metrics["status"] == "ok"),
        order=metrics.groupby(METHOD, sort=False).ngroup(),
    ).astype({"is_default": bool, "is_selected": bool})
    by_split = points.groupby(["order", "split"])
    can_select = by_split["is_selected"].transform("any").groupby(points["order"]).transform("all")
    selection = points.assign(select_seconds=by_split["select_seconds"].transform("sum"))
    points["select_seconds"] = np.nan
    best_first = points.sort_values("auc", ascending=False, kind="stable")
    taken = [
        points.assign(tuning="default", is_headline=~can_select)[points["is_default"]],
        selection.assign(tuning="selected", is_headline=can_select)[points["is_selected"]],
        best_first.assign(tuning="oracle", is_headline=False).drop_duplicates(["order", "split"]),
    ]
    table = pd.concat(part.sort_values("split", kind="stable") for part in taken)
    table = table.sort_values("order", kind="stable", ignore_index=True)
    return table.drop(columns="order").astype({"is_headline": bool})


def summarise(splits: pd.DataFrame) -> pd.DataFrame:
    """Means over splits. A tuning with a failed split has none: the rest would flatter it.

    The interval's columns are left empty, since it needs the scores.
    """
    metrics = [metric for name, metric in METRICS.items() if name in splits and name != "auc"]
    averaged = [*(metric.name for metric in metrics), *SECONDS]
    measures = splits[["auc", *averaged]].to_numpy(dtype=float)
    is_headline = splits["is_headline"].to_numpy()
    groups = splits.groupby([*METHOD, "tuning"], sort=False).indices
    rows = []
    for key, own in sorted(groups.items(), key=lambda group: group[1][0]):
        auc = measures[own, 0]
        n_failed = int(np.isnan(auc).sum())
        means = measures[own].mean(axis=0)
        for at, metric in enumerate(metrics, 1):
            if metric.skips_undefined:
                means[at] = pd.Series(measures[own, at]).mean()
        means += np.nan if n_failed else 0
        spread = np.median(auc), auc.std(ddof=1) if len(auc) > 1 else np.nan
        rows.append((*key, is_headline[own[0]], len(own), n_failed, *spread, *means))
    numbers = ["auc_median", "auc_std", "auc_mean", *averaged]
    table = pd.DataFrame(
        rows, columns=[*METHOD, "tuning", "is_headline", "n_splits", "n_failed", *numbers]
    )
    table = table.astype(dict.fromkeys(numbers, float) | {"is_headline": bool})
    return table.reindex(columns=list(dict.fromkeys([*_FIRST_COLUMNS, *averaged])))


def strict_mean(table: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    """Group means that are NaN wherever a member is."""
    groups = [table[key] for key in keys]
    means = table[columns].groupby(groups, sort=False).mean()
    return means.mask(table[columns].isna().groupby(groups, sort=False).any())


def mean_over_datasets(table: pd.DataFrame, keys: list[str], columns: list[str]) -> pd.DataFrame:
    """Means in which each dataset counts once, however many features it has."""
    by_dataset = strict_mean(table, [*keys, "dataset"], columns).reset_index()
    means = strict_mean(by_dataset, keys, columns)
    names = by_dataset.groupby(keys, sort=False)["dataset"]
    return means.assign(n_datasets=names.size(), datasets=names.agg(", ".join)).reset_index()
