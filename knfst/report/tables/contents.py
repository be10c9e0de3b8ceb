"""What each table holds, for the files and the page alike."""

import numpy as np
import pandas as pd

from knfst.analysis.run import Analysis
from knfst.analysis.standings import Standing
from knfst.analysis.summary import METHOD, TASK
from knfst.report.tables.comparisons import comparison_tables
from knfst.report.tables.formats import FAILED, Table
from knfst.results.reading import OPERATING_POINTS

# A protocol with more datasets is shown by its means alone.
MAX_STANDING_COLUMNS = 6


def benchmark_tables(analysis: Analysis) -> list[Table]:
    results = (_headline, _findings, _summary, _operating_points)
    details = (_sweeps, _classes, _selected, _oracle_gain, _published, _failures, _warnings)
    return [
        *(make(analysis) for make in results),
        *comparison_tables(analysis),
        *(make(analysis) for make in details),
    ]


def standing_table(standing: Standing) -> Table:
    """The short table that goes with a verdict. Its methods are titles."""
    keys = [*standing.ranks.index, *standing.unranked]
    columns = [
        standing.entries["title"].rename("method"),
        standing.ranks.rename("mean_rank"),
        _or_failed(standing.means).rename("auc_mean"),
    ]
    if 1 < len(standing.datasets) <= MAX_STANDING_COLUMNS:
        by_dataset = dict(iter(standing.rows.set_index("entry").groupby("dataset")["auc_mean"]))
        columns += [_or_failed(by_dataset[name]).rename(name) for name in standing.datasets]
    frame = pd.concat([column.reindex(keys) for column in columns], axis=1)
    return Table(f"standing-{standing.protocol}", standing.protocol, "", frame)


def sweep_table(analysis: Analysis, name: str) -> Table:
    """The short table of one sweep, with a column for each value. Its methods are titles."""
    rows = analysis.sweeps[analysis.sweeps["sweep"] == name]
    rows = rows.set_index(["dataset", "features", "method"])
    columns = []
    for protocol, own in rows.groupby("protocol", sort=False):
        value = analysis.sweep_points[protocol]["value"]
        columns.append(_or_failed(own["auc_mean"]).rename("all" if value is None else str(value)))
    frame = pd.concat(columns, axis=1).reset_index()
    frame["method"] = frame["method"].map(analysis.title)
    return Table(f"sweep-{name}", name, "", frame)


def _or_failed(auc: pd.Series) -> pd.Series:
    return auc.astype(object).where(auc.notna(), FAILED)


def _headline(analysis: Analysis) -> Table:
    rows = []
    for task, own in analysis.headline.groupby(TASK, sort=False):
        auc = _or_failed(own.set_index("method")["auc_mean"]).reindex(analysis.methods)
        tunings = set(own["tuning"].replace("default", "untuned"))
        tuning = tunings.pop() if len(tunings) == 1 else "mixed"
        rows.append((*task, tuning, *auc))
    return Table(
        "headline",
        "Headline AUC",
        "Mean AUC over splits, with parameters selected from training rows alone, or untuned "
        "where fewer than three classes are known. A dash means that the method was not run.",
        pd.DataFrame(rows, columns=[*TASK, "tuning", *analysis.methods]),
    )


def _summary(analysis: Analysis) -> Table:
    return Table(
        "summary",
        "Every tuning",
        "default is untuned, selected is chosen from training rows, and oracle is each split's "
        "best grid point on its test rows: an upper bound, not a result. auc_low and auc_high "
        "are a 95% interval that allows for the sampling of test rows and the overlap of splits; "
        "auc_std is the deviation between splits. Lower is better for fpr95.",
        analysis.summary,
        required=["auc_mean"],
    )


def _findings(analysis: Analysis) -> Table:
    frame = pd.DataFrame(
        analysis.findings, columns=["id", "dataset", "protocol", "method", "message"]
    )
    return Table(
        "findings",
        "Findings",
        "Reasons why a number may mislead. To hide one that you have checked, list its id under "
        "silence in the config.",
        frame,
    )


def _operating_points(analysis: Analysis) -> Table:
    rate = analysis.results.index["false_alarm_rate"]
    frame = analysis.headline[[*METHOD, "tuning", "auc_mean", *OPERATING_POINTS]]
    return Table(
        "operating_points",
        "Detection at few false alarms",
        "tpr_at_1 and tpr_at_5 are the shares of novel rows caught when 1% and 5% of the known "
        "test rows are flagged. oscr also needs the known rows to be rightly classified."
        + (
            f" false_alarms and detected are what each method's own threshold, set for {rate:g} "
            "on training rows, did on the test rows."
            if rate
            else ""
        ),
        frame.dropna(subset=list(OPERATING_POINTS), how="all"),
    )


def _sweeps(analysis: Analysis) -> Table:
    return Table(
        "sweeps",
        "Sweeps",
        "The headline AUC at each value of the swept setting, with its 95% interval.",
        analysis.sweeps,
        required=["auc_mean"],
    )


def _classes(analysis: Analysis) -> Table:
    return Table(
        "classes",
        "Each novel class",
        "The headline AUC of one novel class against the known test rows, and the share of it that "
        "is caught at 5% false alarms. Means over the splits in which the class is novel; n_rows "
        "is the most test rows that it has in one.",
        analysis.classes,
    )


def _selected(analysis: Analysis) -> Table:
    return Table(
        "selected",
        "Selected parameters",
        "In how many of the splits each grid point was selected from the training rows.",
        analysis.selected,
    )


def _oracle_gain(analysis: Analysis) -> Table:
    return Table(
        "oracle_gain",
        "What tuning on the test rows would add",
        "oracle_gain is the AUC that a method would seem to gain over its headline if its "
        "parameters were picked on the test rows. Means over datasets.",
        analysis.oracle_gain,
        required=["auc_default", "auc_headline", "auc_oracle"],
    )


def _published(analysis: Analysis) -> Table:
    keys = ["dataset", "protocol", "method"]
    measured = dict(iter(analysis.headline.groupby(keys)))
    rows = []
    for entry in analysis.results.index["published"]:
        own = measured.get(tuple(entry[key] for key in keys))
        found = [(None, np.nan)] if own is None else own[["features", "auc_mean"]].to_numpy()
        for features, ours in found:
            shown = FAILED if features and np.isnan(ours) else ours
            rows.append(
                (
                    *(entry["dataset"], features, entry["protocol"], entry["method"]),
                    *(entry["auc"], shown, ours - entry["auc"], entry["source"], entry.get("note")),
                )
            )
    return Table(
        "published",
        "Beside published figures",
        "ours is the headline mean AUC, and difference is ours minus published. The note says "
        "where the protocols differ.",
        pd.DataFrame(rows, columns=[*METHOD, "published", "ours", "difference", "source", "note"]),
    )


def _failures(analysis: Analysis) -> Table:
    failed = analysis.metrics[analysis.metrics["status"] != "ok"]
    groups = failed.fillna({"reason": ""}).groupby(
        [*METHOD, "params", "status", "reason"], sort=False
    )
    return Table(
        "failures",
        "Failed grid points",
        "Each point that gave no scores, and in how many splits. A tuning that takes such a point "
        "has no mean, and ranks last.",
        groups.size().reset_index(name="n_splits"),
    )


def _warnings(analysis: Analysis) -> Table:
    metrics = analysis.metrics
    warned = metrics[(metrics["status"] == "ok") & (metrics["reason"].fillna("") != "")]
    groups = warned.groupby([*METHOD, "params"], sort=False)["reason"]
    return Table(
        "warnings",
        "Grid points fitted with a warning",
        "These points count as usual. The first warning of each is shown.",
        groups.agg(reason="first", n_splits="size").reset_index(),
    )
