"""The reference against the other methods, as a paragraph for a paper."""

from collections.abc import Iterator

import pandas as pd

from knfst.analysis.run import Analysis
from knfst.analysis.standings import Standing
from knfst.analysis.statistics import LEVEL, MIN_DATASETS, datasets_needed
from knfst.analysis.verdict import on_data
from knfst.analysis.wording import counted, listed, p_value


def statement(analysis: Analysis, standing: Standing) -> str:
    """Tests across datasets where there are enough, and else on each. Empty without a reference."""
    methods = list(standing.entries["method"].unique())
    if analysis.reference not in methods or len(methods) < 2:
        return ""
    across = len(standing.reference_tests) > 0
    sentences = _across_datasets(standing) if across else _on_each_dataset(analysis, standing)
    return " ".join([*sentences, *on_data(analysis, standing.protocol, standing.datasets)])


def _across_datasets(standing: Standing) -> Iterator[str]:
    tests, count = standing.reference_tests, len(standing.datasets)
    yield (
        f"We compared the mean AUC of {standing.titles[str(standing.reference)]} with that of "
        f"each other method on {count} datasets under the protocol {standing.protocol}, using "
        f"exact two-sided Wilcoxon signed-rank tests at the {LEVEL:.0%} level with Holm's "
        f"correction for {counted(len(tests), 'comparison')}; p-values are adjusted."
    )
    needed = datasets_needed(len(tests))
    for entry, own in tests.groupby("method", sort=False):
        shown = [
            f"{standing.title(row.other)} (ahead on {row.wins} of {count}, {p_value(row.p_holm)})"
            for row in own.itertuples()
        ]
        title = standing.title(entry)
        if count < needed:
            yield f"There were too few datasets to tell {title} from {listed(shown)}."
        else:
            yield _claims(title, own.assign(shown=shown))
    if count < needed:
        yield f"With so many comparisons, none can be significant on fewer than {needed} datasets."
    if left_out := [key for key in standing.entries.index if key not in standing.complete]:
        names = listed(map(standing.title, left_out))
        yield f"For lack of a valid result on every dataset, we did not test {names}."


def _on_each_dataset(analysis: Analysis, standing: Standing) -> Iterator[str]:
    reference, table = analysis.title(str(analysis.reference)), analysis.comparisons
    table = table[table["protocol"] == standing.protocol].dropna(subset="p")
    if table.empty:
        yield f"No test of {reference} was possible under the protocol {standing.protocol}."
        return
    yield (
        f"We compared the mean AUC of {reference} with that of each other method on the same "
        f"splits of the protocol {standing.protocol}, using two-sided paired tests at the "
        f"{LEVEL:.0%} level that allow for the sampling of test rows and the overlap of splits. "
        "We give its lead in AUC, and the p-value after Holm's correction within each dataset"
        f"{' and set of features' if standing.varied else ''}."
    )
    tasks = dict(iter(table.groupby(["dataset", "features"])))
    for (dataset, features), ran in standing.headline.groupby(["dataset", "features"], sort=False):
        where = f"{dataset} with {features} features" if dataset in standing.varied else dataset
        if (own := tasks.get((dataset, features))) is None:
            yield f"On {where}, no test was possible."
            continue
        shown = [
            f"{analysis.title(row.method)} ({0 - row.difference:+.4f}, {p_value(row.p_holm)})"
            for row in own.itertuples()
        ]
        own = own.assign(shown=shown, significant=own["p_holm"] < LEVEL)
        yield f"On {where}, {_claims(reference, own.assign(is_ahead=own['difference'] < 0))}"
        tested = {analysis.reference, *own["method"]}
        if left_out := [analysis.title(name) for name in ran["method"] if name not in tested]:
            yield f"For lack of a valid result, we did not test {listed(left_out)} there."
    if len(standing.datasets) < MIN_DATASETS:
        yield "There are too few datasets for a claim about datasets in general."


def _claims(subject: str, tests: pd.DataFrame) -> str:
    differs, is_ahead = tests["significant"], tests["is_ahead"]
    claims = {
        "was significantly better than": differs & is_ahead,
        "was significantly worse than": differs & ~is_ahead,
        "did not differ significantly from": ~differs,
    }
    parts = [f"{claim} {listed(tests['shown'][to])}" for claim, to in claims.items() if to.any()]
    return f"{subject} {'; it '.join(parts)}."
