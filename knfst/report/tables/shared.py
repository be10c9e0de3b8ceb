"""The tables that `tables/` and the page both hold, apart from those for a paper."""

import pandas as pd

from knfst.analysis.run import Analysis
from knfst.report.tables.contents import benchmark_tables
from knfst.report.tables.experiments import experiment_tables
from knfst.report.tables.formats import Table

SPLIT_COLUMNS = [
    *("dataset", "protocol", "kind", "n_splits", "n_known", "n_train", "n_test"),
    *("repeats_removed", "overlap", "division", "contaminated"),
]


def data_tables(analysis: Analysis) -> list[Table]:
    splits = Table(
        "splits",
        "Splits",
        "Sizes are the largest of any split. repeats_removed counts the repeated rows taken out "
        "before splits were drawn. A dataset's own division is kept as it is, and overlap counts "
        "its test rows that equal a training row.",
        pd.DataFrame(analysis.results.index["splits"], columns=SPLIT_COLUMNS),
    )
    titled = [table.titled(analysis.titles) for table in benchmark_tables(analysis)]
    return [*titled, splits, *experiment_tables(analysis.results)]
