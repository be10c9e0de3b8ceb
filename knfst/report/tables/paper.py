"""The tables for a paper: one for each metric of each protocol, and one for each sweep."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from knfst.analysis.run import Analysis
from knfst.analysis.summary import METHOD
from knfst.report.glossary import METRICS, SWEPT
from knfst.report.tables.formats import FAILED, Estimate, Table

DECIMALS = 3
MEAN = "Mean"
Cells = dict[str, Estimate | str]  # of the methods that compete in one dataset or sweep point


@dataclass(frozen=True)
class PaperTable:
    """One table in two layouts. `protocol` may also be a sweep's name."""

    protocol: str
    metric: str
    methods_as_rows: Table
    methods_as_columns: Table


def paper_tables(analysis: Analysis) -> Iterator[PaperTable]:
    means = _means(analysis)
    for standing in analysis.standings:
        own = means[means["protocol"] == standing.protocol]
        for metric, rows in own.groupby("metric", sort=False):
            if rows["mean"].notna().any():
                yield _protocol_table(standing.protocol, str(metric), rows, standing.varied)
    points = analysis.sweeps[["sweep", "key", "value", "protocol"]].drop_duplicates("protocol")
    swept = points.merge(means[means["metric"] == "auc"].astype({"protocol": object}))
    for sweep, rows in swept.groupby("sweep", sort=False):
        yield _sweep_table(str(sweep), rows)


def _means(analysis: Analysis) -> pd.DataFrame:
    """A row for each headline and metric. Without a value in every split there is no mean."""
    splits = analysis.splits[analysis.splits["is_headline"]]
    measures, tunings = splits[list(METRICS)].to_numpy(float), splits["tuning"].to_numpy()
    rows = []
    for cell, at in sorted(splits.groupby(METHOD).indices.items(), key=lambda item: item[1][0]):
        n_failed = int(np.isnan(measures[at, 0]).sum())
        facts = len(at), n_failed, analysis.is_ranked(cell[0], cell[2], cell[3])
        for metric, values in zip(METRICS, measures[at].T, strict=True):
            if n_failed:
                values = values + np.nan
            spread = values.std(ddof=1) if len(at) > 1 else np.nan
            rows.append((*cell, tunings[at[0]], metric, values.mean(), spread, *facts))
    columns = [
        *METHOD,
        "tuning",
        "metric",
        "mean",
        "deviation",
        "n_splits",
        "n_failed",
        "is_ranked",
    ]
    return pd.DataFrame(rows, columns=columns)


def _protocol_table(
    protocol: str, metric: str, rows: pd.DataFrame, varied: list[str]
) -> PaperTable:
    sign, groups = METRICS[metric].sign, {}
    for (dataset, features), own in rows.groupby(["dataset", "features"], sort=False):
        groups[f"{dataset} ({features})" if dataset in varied else dataset] = _cells(own, sign)
    if len(groups) > 1 and not varied and MEAN not in groups:
        groups[MEAN] = _cells(_over_datasets(rows), sign)
    methods = [m for m in rows["method"].unique() if any(m in cells for cells in groups.values())]
    by_method = [[method, *(cells.get(method) for cells in groups.values())] for method in methods]
    by_dataset = [[name, *map(cells.get, methods)] for name, cells in groups.items()]
    return _both(
        *(protocol, metric, f"{metric}-{protocol}", f"{METRICS[metric].title}, {protocol}", rows),
        pd.DataFrame(by_method, columns=["method", *groups]),
        pd.DataFrame(by_dataset, columns=["dataset", *methods]),
    )


def _over_datasets(rows: pd.DataFrame) -> pd.DataFrame:
    """Only for the methods that ran on every dataset."""
    methods = rows.groupby("method", sort=False)
    table = methods.agg({"mean": "mean", "n_failed": "sum", "is_ranked": "all"})
    table["mean"] = table["mean"].where(methods["mean"].count() == rows["dataset"].nunique())
    return table.assign(deviation=np.nan).reset_index()


def _sweep_table(sweep: str, rows: pd.DataFrame) -> PaperTable:
    key, methods = rows["key"].iloc[0], list(rows["method"].unique())
    point = rows["value"].map(lambda value: "all" if pd.isna(value) else f"{value:g}")
    labels = [name for name in ("dataset", "features") if rows[name].nunique() > 1]
    points, by_method, by_point = list(point.unique()), [], []
    for _, task in rows.groupby(["dataset", "features"], sort=False):
        names = list(task[labels].iloc[0])
        groups = {value: _cells(own, 1) for value, own in task.groupby(point, sort=False)}
        by_method += [
            [*names, method, *(groups.get(value, {}).get(method) for value in points)]
            for method in task["method"].unique()
        ]
        by_point += [[*names, value, *map(cells.get, methods)] for value, cells in groups.items()]
    where = "" if "dataset" in labels else f" on {rows['dataset'].iloc[0]}"
    return _both(
        *(sweep, "auc", f"sweep-{sweep}", f"AUC by {SWEPT[key].lower()}, {sweep}{where}", rows),
        pd.DataFrame(by_method, columns=[*labels, "method", *points]),
        pd.DataFrame(by_point, columns=[*labels, key, *methods]),
    )


def _cells(rows: pd.DataFrame, sign: int) -> Cells:
    """All that equal the best as it is printed are bold. A method alone is not."""
    shown = {
        row.method: sign * float(f"{row.mean:.{DECIMALS}f}")
        for row in rows.itertuples()
        if row.is_ranked and not np.isnan(row.mean)
    }
    best = max(shown.values()) if sign and len(shown) > 1 else np.nan
    cells: Cells = {}
    for row in rows.itertuples():
        if row.n_failed:
            cells[row.method] = FAILED
        elif not np.isnan(row.mean):
            deviation = None if np.isnan(row.deviation) else row.deviation
            is_best = shown.get(row.method) == best
            cells[row.method] = Estimate(row.mean, deviation, is_best, row.is_ranked)
    return cells


def _both(
    protocol: str,
    metric: str,
    name: str,
    title: str,
    rows: pd.DataFrame,
    by_method: pd.DataFrame,
    transposed: pd.DataFrame,
) -> PaperTable:
    caption = "Mean ± standard deviation over splits"
    caption += ", with the best in bold." if METRICS[metric].sign else "."
    untuned = rows.groupby("dataset", sort=False)["tuning"].agg(
        lambda own: (own == "default").all()
    )
    if untuned.all():
        caption += " Parameters are untuned."
    else:
        caption += " Parameters are selected from training rows"
        names = ", ".join(untuned.index[untuned])
        caption += f", but untuned on {names}." if names else " where that is possible."
    if not rows["is_ranked"].all():
        caption += " † marks scores that a finding keeps out of the comparison."
    shared: dict[str, Any] = {"number_format": f".{DECIMALS}f", "source": rows}
    return PaperTable(
        protocol,
        metric,
        Table(f"paper/{name}", title, caption, by_method, **shared),
        Table(f"paper/{name}+columns", title, caption, transposed, **shared),
    )
