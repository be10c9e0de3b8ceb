"""Ranks and tests across the datasets of one protocol."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from knfst.report import statistics
from knfst.report.summary import strict_mean

PAIR_COLUMNS = ["protocol", "method", "other", "wins", "losses", "p", "p_holm", "significant"]


@dataclass(frozen=True)
class Standing:
    """`headline` holds the protocol's headline rows of the summary."""

    protocol: str
    headline: pd.DataFrame

    @cached_property
    def n_tasks(self) -> int:
        return len(self.headline.drop_duplicates(["dataset", "features"]))

    @cached_property
    def entries(self) -> pd.DataFrame:
        methods = self.headline["method"].unique()
        return pd.DataFrame({"method": methods, "features": "", "title": methods}, index=methods)

    @property
    def tested_ranks(self) -> pd.Series:
        return self.ranks

    @cached_property
    def unranked(self) -> list[str]:
        """Methods that did not run everywhere: their means would be over other datasets."""
        counts = self.headline.groupby("method", sort=False).size()
        return list(counts.index[counts < self.n_tasks])

    @cached_property
    def ranked(self) -> pd.DataFrame:
        rows = self.headline[~self.headline["method"].isin(self.unranked)]
        return rows.assign(entry=rows["method"])

    @cached_property
    def auc(self) -> pd.DataFrame:
        """Datasets x ranked methods, best rank first, averaged over features. NaN is a failure."""
        means = strict_mean(self.ranked, ["dataset", "method"], ["auc_mean"])["auc_mean"]
        table = means.unstack().reindex(
            index=self.headline["dataset"].unique(), columns=self.ranked["method"].unique()
        )
        mean_auc = statistics.failures_lowest(table).mean(axis=0)
        return table.iloc[:, np.lexsort((-mean_auc, statistics.mean_ranks(table)))]

    @cached_property
    def ranks(self) -> pd.Series:
        return pd.Series(statistics.mean_ranks(self.auc), index=self.auc.columns)

    @cached_property
    def means(self) -> pd.Series:
        return self.auc.mean(skipna=False)

    @cached_property
    def untuned(self) -> list[str]:
        """The datasets whose headline is the default point."""
        return list(self.headline.loc[self.headline["tuning"] == "default", "dataset"].unique())

    @property
    def is_tested(self) -> bool:
        return len(self.auc) >= statistics.MIN_DATASETS and len(self.ranks) > 1

    @cached_property
    def friedman_p(self) -> float:
        return statistics.friedman_p(self.auc) if self.is_tested else np.nan

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Wilcoxon-Holm for every pair of methods, the better ranked first."""
        auc = dict(zip(self.auc.columns, statistics.failures_lowest(self.auc).T, strict=True))
        pairs = list(combinations(auc, 2)) if self.is_tested else []
        leads = [auc[method] - auc[other] for method, other in pairs]
        raw = [statistics.wilcoxon_p(lead) for lead in leads]
        # Two methods have no Friedman test, and need none.
        any_differ = not self.friedman_p >= statistics.LEVEL
        rows = []
        for pair, lead, p, adjusted in zip(pairs, leads, raw, statistics.holm(raw), strict=True):
            counts = int((lead > 0).sum()), int((lead < 0).sum())
            significant = bool(any_differ and adjusted < statistics.LEVEL)
            rows.append((self.protocol, *pair, *counts, p, adjusted, significant))
        return pd.DataFrame(rows, columns=PAIR_COLUMNS).astype({"significant": bool})
