"""The tables of ranks, tests and paired differences."""

import pandas as pd

from knfst.analysis.run import Analysis
from knfst.analysis.standings import PAIR_COLUMNS, Standing
from knfst.analysis.statistics import MIN_DATASETS
from knfst.report.tables.formats import Table


def comparison_tables(analysis: Analysis) -> list[Table]:
    return [make(analysis) for make in (_ranks, _tests, _reference_tests, _comparisons)]


def _ranks(analysis: Analysis) -> Table:
    rows = [
        (
            *(standing.protocol, standing.entries["method"][key], rank, standing.means[key]),
            *(len(standing.auc), int(standing.auc[key].isna().sum()), standing.friedman_p),
            standing.entries["features"][key],
        )
        for standing in analysis.standings
        for key, rank in standing.ranks.items()
    ]
    columns = ["protocol", "method", "mean_rank", "auc_mean", "n_datasets", "n_failed"]
    return Table(
        "ranks",
        "Mean ranks",
        "Methods are ranked by headline AUC on each dataset; 1 is best, and a failure is last. "
        "Where a dataset has several features, each pair of method and features is ranked. "
        f"Friedman's test needs {MIN_DATASETS} datasets and three methods that never failed.",
        pd.DataFrame(rows, columns=[*columns, "friedman_p", "features"]),
        required=["auc_mean"],
    )


def _tests(analysis: Analysis) -> Table:
    return Table(
        "tests",
        "Tests across datasets",
        "Wilcoxon's signed-rank test for each pair of methods that never failed, with one headline "
        "AUC per dataset. wins and losses count datasets, is_ahead is the side that the test leans "
        "to, and p_holm allows for all the pairs of the protocol.",
        _by_name([(each, each.pairs) for each in analysis.standings]),
    )


def _reference_tests(analysis: Analysis) -> Table:
    reference = analysis.title(analysis.reference or "")
    return Table(
        "reference_tests",
        f"Tests of {reference} across datasets",
        f"Wilcoxon's signed-rank test of {reference} against each other method that never failed. "
        "p_holm allows for just these tests, which is fair only if the reference was chosen "
        "before the results were seen.",
        _by_name([(each, each.reference_tests) for each in analysis.standings]),
    )


def _by_name(tests: list[tuple[Standing, pd.DataFrame]]) -> pd.DataFrame:
    """The tests of all protocols, with each entry's method and features in columns apart."""
    parts = [
        own.assign(
            method=own["method"].map(standing.entries["method"]),
            other=own["other"].map(standing.entries["method"]),
            features=own["method"].map(standing.entries["features"]),
            other_features=own["other"].map(standing.entries["features"]),
        )
        for standing, own in tests
        if len(own)
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=PAIR_COLUMNS)


def _comparisons(analysis: Analysis) -> Table:
    reference = analysis.title(analysis.reference or "")
    return Table(
        "comparisons",
        f"Paired differences to {reference}",
        f"Headline AUC minus that of {reference} on the same splits: above zero, the method did "
        "better. The 95% interval allows for the sampling of test rows and the overlap of splits, "
        "and holds for one row at a time. p_holm allows for all the methods on the same dataset, "
        "features and protocol.",
        analysis.comparisons,
        required=["difference"],
    )
