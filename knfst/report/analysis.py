"""Everything that the tables, the figures and the page derive from a run's metrics."""

from functools import cached_property

import numpy as np
import pandas as pd

from knfst.report.standings import Standing
from knfst.report.statistics import corrected_interval
from knfst.report.summary import METHOD, TASK, mean_over_datasets, summarise, tuned_splits
from knfst.results import Results

Task = tuple[str, str, str]


class Analysis:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.methods: list[str] = results.index["methods"]
        self.reference: str | None = results.index["reference"]
        self.metrics = results.metrics()
        self.splits = tuned_splits(self.metrics)
        self.summary = summarise(self.splits)
        self.headline = self.summary[self.summary["is_headline"]]
        self.tasks: list[Task] = list(
            self.headline[TASK].drop_duplicates().itertuples(index=False, name=None)
        )
        self.standings = [
            Standing(protocol, rows)
            for protocol, rows in self.headline.groupby("protocol", sort=False)
        ]

    @cached_property
    def headline_splits(self) -> dict[tuple[str, ...], pd.DataFrame]:
        """The headline point of each split, by dataset, features, protocol and method."""
        rows = self.splits[self.splits["is_headline"]]
        return dict(iter(rows.set_index("split").groupby(METHOD, sort=False)))

    def lead(self, task: Task, method: str, other: str) -> tuple[float, float, float]:
        """The mean AUC of `method` minus that of `other`, and its corrected interval."""
        own = self.headline_splits[*task, method]
        differences = (own["auc"] - self.headline_splits[*task, other]["auc"]).to_numpy()
        if np.isnan(differences).any():
            return np.nan, np.nan, np.nan
        interval = corrected_interval(differences, own["n_test"].mean() / own["n_train"].mean())
        low, high = np.clip(interval, -1, 1)
        return differences.mean(), low, high

    def title(self, method: str) -> str:
        return str(self.results.index.get("titles", {}).get(method) or method)

    @property
    def flattery(self) -> pd.DataFrame:
        return self.oracle_gain

    @cached_property
    def oracle_gain(self) -> pd.DataFrame:
        """Each method's mean headline and oracle AUC, selected and untuned headlines apart."""
        auc = self.summary.set_index(METHOD).groupby("tuning")["auc_mean"]
        table = self.headline.rename(columns={"auc_mean": "auc_headline"})
        for tuning in ("default", "oracle"):
            table[f"auc_{tuning}"] = auc.get_group(tuning).to_numpy() if len(table) else np.nan
        table["oracle_gain"] = table["auc_oracle"] - table["auc_headline"]
        columns = ["auc_default", "auc_headline", "auc_oracle", "oracle_gain"]
        return mean_over_datasets(table, ["protocol", "tuning", "method"], columns)


def rows_of(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    return table[(table[TASK] == list(task)).all(axis=1)]
