"""The tables for a paper: one for each metric of each protocol, and one for each sweep."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from knfst.analysis.run import Analysis
from knfst.analysis.summary import METHOD
from knfst.metrics.registry import METRICS, Metric
from knfst.report.glossary import SWEPT
from knfst.report.tables.formats import FAILED, Estimate, Table

NUMBER_FORMAT = ".3f"
MEAN = "Mean"


@dataclass(frozen=True)
class PaperTable:
    """One table in two layouts. `protocol` may also be a sweep's name."""

    protocol: str
    metric: str
    methods_as_rows: Table
    methods_as_columns: Table


def protocol_tables(analysis: Analysis) -> Iterator[PaperTable]:
    means = _means(analysis)
    for standing in analysis.standings:
        protocol, varied = standing.protocol, standing.varied
        for name, rows in means[means["protocol"] == protocol].groupby("metric", sort=False):
            if rows["mean"].isna().all():
                continue
            metric, groups = METRICS[name], {}
            for (dataset, features), own in rows.groupby(["dataset", "features"], sort=False):
                label = f"{dataset} ({features})" if dataset in varied else dataset
                groups[label] = _cells(own, metric)
            if len(groups) > 1 and not varied and MEAN not in groups:
                groups[MEAN] = _cells(_over_datasets(rows), metric)
            methods = [m for m in rows["method"].unique() if any(m in x for x in groups.values())]
            by_method = [[m, *(cells.get(m) for cells in groups.values())] for m in methods]
            by_dataset = [[label, *map(cells.get, methods)] for label, cells in groups.items()]
            frames = (
                pd.DataFrame(by_method, columns=["method", *groups]),
                pd.DataFrame(by_dataset, columns=["dataset", *methods]),
            )
            both = _both(
                analysis, f"{name}-{protocol}", f"{metric.title}, {protocol}", rows, *frames
            )
            yield PaperTable(protocol, name, *both)


def sweep_tables(analysis: Analysis) -> Iterator[PaperTable]:
    if not analysis.sweep_points:
        return
    means = _means(analysis).astype({"protocol": object})
    points = analysis.sweeps[["sweep", "key", "value", "protocol"]].drop_duplicates("protocol")
    for sweep, rows in points.merge(means[means["metric"] == "auc"]).groupby("sweep", sort=False):
        key, methods = rows["key"].iloc[0], list(rows["method"].unique())
        point = rows["value"].map(lambda value: "all" if pd.isna(value) else f"{value:g}")
        labels = [name for name in ("dataset", "features") if rows[name].nunique() > 1]
        values, by_method, by_point = list(point.unique()), [], []
        for _, task in rows.groupby(["dataset", "features"], sort=False):
            names = list(task[labels].iloc[0])
            groups = {x: _cells(own, METRICS["auc"]) for x, own in task.groupby(point, sort=False)}
            by_method += [
                [*names, method, *(groups.get(value, {}).get(method) for value in values)]
                for method in task["method"].unique()
            ]
            by_point += [[*names, x, *map(cells.get, methods)] for x, cells in groups.items()]
        where = "" if "dataset" in labels else f" on {rows['dataset'].iloc[0]}"
        title = f"AUC by {SWEPT.get(key, key).lower()}, {sweep}{where}"
        frames = (
            pd.DataFrame(by_method, columns=[*labels, "method", *values]),
            pd.DataFrame(by_point, columns=[*labels, key, *methods]),
        )
        yield PaperTable(sweep, "auc", *_both(analysis, f"sweep-{sweep}", title, rows, *frames))


def _means(analysis: Analysis) -> pd.DataFrame:
    """A row for each headline and metric. With a failed split there is no mean."""
    rows, metrics = [], [metric for name, metric in METRICS.items() if name in analysis.metrics]
    for cell, splits in analysis.headline_splits.items():
        n_failed, tuning = int(splits["auc"].isna().sum()), splits["tuning"].iloc[0]
        facts = len(splits), n_failed, analysis.is_ranked(cell[0], cell[2], cell[3])
        for metric in metrics:
            values, skips = (
                splits[metric.name] + (np.nan if n_failed else 0),
                metric.skips_undefined,
            )
            numbers = values.mean(skipna=skips), values.std(skipna=skips)
            rows.append((*cell, tuning, metric.name, *numbers, *facts))
    columns = ["tuning", "metric", "mean", "deviation", "n_splits", "n_failed", "is_ranked"]
    return pd.DataFrame(rows, columns=[*METHOD, *columns])


def _over_datasets(rows: pd.DataFrame) -> pd.DataFrame:
    """Only for the methods that ran on every dataset."""
    methods = rows.groupby("method", sort=False)
    table = methods.agg({"mean": "mean", "n_failed": "sum", "is_ranked": "all"})
    table["mean"] = table["mean"].where(methods["mean"].count() == rows["dataset"].nunique())
    return table.assign(deviation=np.nan).reset_index()


def _cells(rows: pd.DataFrame, metric: Metric) -> dict[str, Estimate | str]:
    """By method. All that equal the best as it is printed are bold. A method alone is not."""
    shown = {
        row.method: metric.direction * float(format(row.mean, NUMBER_FORMAT))
        for row in rows.itertuples()
        if row.is_ranked and not np.isnan(row.mean)
    }
    best = max(shown.values()) if metric.direction and len(shown) > 1 else np.nan
    return {
        row.method: FAILED
        if row.n_failed
        else Estimate(row.mean, row.deviation, shown.get(row.method) == best, row.is_ranked)
        for row in rows.itertuples()
        if row.n_failed or not np.isnan(row.mean)
    }


def _both(
    analysis: Analysis, name: str, title: str, rows: pd.DataFrame, *frames: pd.DataFrame
) -> tuple[Table, Table]:
    metric = METRICS[rows["metric"].iloc[0]]
    caption = "Mean ± standard deviation over splits" + (f", in {metric.unit}" * bool(metric.unit))
    caption += ", with the best in bold." if metric.direction else "."
    untuned = (rows["tuning"] == "default").groupby(rows["dataset"], sort=False).all()
    if untuned.all():
        caption += " Parameters are untuned."
    else:
        caption += " Parameters are selected from training rows"
        names = ", ".join(untuned.index[untuned])
        caption += f", but untuned on {names}." if names else " where that is possible."
    if not rows["is_ranked"].all():
        caption += " † marks scores that a finding keeps out of the comparison."
    table = Table(
        f"paper/{name}", title, caption, frames[0], (), NUMBER_FORMAT, rows, analysis.titles
    )
    return table, replace(table, name=f"{table.name}+columns", frame=frames[1])
