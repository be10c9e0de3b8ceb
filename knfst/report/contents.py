"""What each table holds, for the files and the page alike."""

import numpy as np
import pandas as pd

from knfst.report.analysis import Analysis
from knfst.report.standings import PAIR_COLUMNS, Standing
from knfst.report.statistics import MIN_DATASETS
from knfst.report.summary import METHOD, TASK
from knfst.report.table_formats import FAILED, Table

# A protocol with more datasets and features is shown by its means alone.
MAX_STANDING_COLUMNS = 6


def benchmark_tables(analysis: Analysis) -> list[Table]:
    makers = (_headline, _summary, _ranks, _tests, _comparisons, _oracle_gain, _published)
    return [make(analysis) for make in (*makers, _failures, _warnings)]


def standing_table(standing: Standing) -> Table:
    """The short table that goes with a verdict."""
    methods = [*standing.ranks.index, *standing.unranked]
    columns = [
        pd.Series(methods, index=methods, name="method"),
        standing.ranks.rename("mean_rank"),
        _or_failed(standing.means).rename("auc_mean"),
    ]
    if 1 < standing.n_tasks <= MAX_STANDING_COLUMNS:
        tasks = standing.headline.groupby(["dataset", "features"], sort=False)
        for (dataset, features), rows in tasks:
            name = dataset if standing.n_tasks == len(standing.auc) else f"{dataset} ({features})"
            columns.append(_or_failed(rows.set_index("method")["auc_mean"]).rename(name))
    frame = pd.concat([column.reindex(methods) for column in columns], axis=1)
    return Table(f"standing-{standing.protocol}", standing.protocol, "", frame)


def _or_failed(auc: pd.Series) -> pd.Series:
    return auc.astype(object).where(auc.notna(), FAILED)


def _headline(analysis: Analysis) -> Table:
    rows = []
    for task, own in analysis.headline.groupby(TASK, sort=False):
        auc = _or_failed(own.set_index("method")["auc_mean"]).reindex(analysis.methods)
        tuning = "selected" if (own["tuning"] == "selected").all() else "untuned"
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
        "are a 95% bootstrap interval over these splits. They overlap, so it understates how "
        "much new data would differ. Lower is better for fpr95.",
        analysis.summary,
        required=["auc_mean"],
    )


def _ranks(analysis: Analysis) -> Table:
    rows = [
        (
            *(standing.protocol, method, rank, standing.means[method], len(standing.auc)),
            *(int(standing.auc[method].isna().sum()), standing.friedman_p),
        )
        for standing in analysis.standings
        for method, rank in standing.ranks.items()
    ]
    columns = ["protocol", "method", "mean_rank", "auc_mean", "n_datasets", "n_failed"]
    return Table(
        "ranks",
        "Mean ranks",
        "Methods are ranked by headline AUC on each dataset; 1 is best, and a failure is last. "
        f"Friedman's test needs {MIN_DATASETS} datasets and three methods.",
        pd.DataFrame(rows, columns=[*columns, "friedman_p"]),
        required=["auc_mean"],
    )


def _tests(analysis: Analysis) -> Table:
    pairs = [standing.pairs for standing in analysis.standings if standing.is_tested]
    return Table(
        "tests",
        "Tests across datasets",
        "Wilcoxon's signed-rank test for each pair of methods, with one headline AUC per dataset. "
        "wins and losses count datasets, and p_holm allows for all the pairs of the protocol.",
        pd.concat(pairs) if pairs else pd.DataFrame(columns=PAIR_COLUMNS),
    )


def _comparisons(analysis: Analysis) -> Table:
    reference = analysis.reference or ""
    rows = []
    for row in analysis.headline.itertuples():
        task = row.dataset, row.features, row.protocol
        if row.method != reference and (*task, reference) in analysis.headline_splits:
            lead = analysis.lead(task, row.method, reference)
            rows.append((*task, row.method, reference, row.tuning, *lead, row.n_splits))
    columns = [*METHOD, "reference", "tuning", "difference", "low", "high", "n_splits"]
    return Table(
        "comparisons",
        f"Paired differences to {reference}",
        f"Headline AUC minus that of {reference} on the same splits: above zero, the method did "
        "better. The 95% interval is widened for the overlap of splits (Nadeau and Bengio), and "
        "is not adjusted for the number of rows.",
        pd.DataFrame(rows, columns=columns),
        required=["difference"],
    )


def _oracle_gain(analysis: Analysis) -> Table:
    return Table(
        "oracle_gain",
        "How much tuning on the test set flatters",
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
