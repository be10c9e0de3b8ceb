"""Everything that the tables, the figures and the page derive from a run's results."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from knfst.analysis.intervals import Interval
from knfst.analysis.scored import Outcomes, ScoredRows
from knfst.analysis.standings import Standing
from knfst.analysis.statistics import holm
from knfst.analysis.summary import METHOD, TASK, mean_over_datasets, summarise, tuned_splits
from knfst.errors import InputError
from knfst.findings import Finding
from knfst.metrics.registry import METRICS
from knfst.protocols.registry import PROTOCOLS
from knfst.results.reading import Cell, Results

Task = tuple[str, str, str]


class Analysis:
    """With `methods`, everything is as if only those had run."""

    def __init__(self, results: Results, methods: Sequence[str] | None = None) -> None:
        index = results.index
        if unknown := [name for name in methods or () if name not in index["methods"]]:
            raise InputError(
                f"{results.folder} has no method {unknown[0]!r}. "
                f"Its methods: {', '.join(index['methods'])}."
            )
        self.results = results
        self.methods = index["methods"] if methods is None else list(dict.fromkeys(methods))
        self.titles = index["titles"]
        self.reference = index["reference"] if index["reference"] in self.methods else None
        self.findings = [
            each for each in index["findings"] if each.get("method") in (None, *self.methods)
        ]
        self.facts = {(each["dataset"], each["protocol"]): each for each in index["splits"]}
        self.sweep_points = {
            each["protocol"]: each["sweep"] for each in index["splits"] if each["sweep"]
        }
        self.not_held_out = [
            name
            for (_, name), facts in self.facts.items()
            if facts["kind"] in PROTOCOLS and not PROTOCOLS[facts["kind"]].held_out
        ]
        metrics = results.metrics().sort_values(
            "protocol", kind="stable", key=lambda names: names.isin(self.not_held_out)
        )
        self._scored = ScoredRows(results, metrics, self.facts)
        self.metrics = metrics[metrics["method"].isin(self.methods)].reset_index(drop=True)
        self.failed = self.metrics[self.metrics["status"] != "ok"]
        self.measured = [
            METRICS[name] for name in METRICS if name in self.metrics.dropna(axis=1, how="all")
        ]
        self.splits = tuned_splits(self.metrics)
        self._means = summarise(self.splits)
        self.headline_means = self._means[self._means["is_headline"]]
        unswept = self.headline_means[~self.headline_means["protocol"].isin(self.sweep_points)]
        self.tasks: list[Task] = list(
            unswept[TASK].drop_duplicates().itertuples(index=False, name=None)
        )
        self.standings = [
            self.standing(rows) for _, rows in unswept.groupby("protocol", sort=False)
        ]

    def title(self, method: str) -> str:
        return self.titles.get(method, method)

    def standing(self, headline: pd.DataFrame) -> Standing:
        """The ranking of these headline rows, which are all of one protocol."""
        protocol = headline["protocol"].iloc[0]
        barred = {
            method
            for dataset, method in zip(headline["dataset"], headline["method"], strict=True)
            if not self.is_ranked(dataset, protocol, method)
        }
        return Standing(protocol, headline, self.titles, self.reference, barred)

    def findings_of(self, protocol: str, datasets: Sequence[str] | None = None) -> list[Finding]:
        """The findings that bear on a protocol's results, on all its datasets or on some."""
        return [
            each
            for each in self.findings
            if each.get("protocol", protocol) == protocol
            and (each["dataset"], protocol) in self.facts
            and (datasets is None or each["dataset"] in datasets)
        ]

    def is_ranked(self, dataset: str, protocol: str, method: str) -> bool:
        """False where a finding keeps the method's scores out of ranks and tests."""
        return not any(
            each.get("unranked") and each.get("method") == method
            for each in self.findings_of(protocol, [dataset])
        )

    @cached_property
    def _outcomes(self) -> dict[tuple[Cell, str], Outcomes]:
        """By method and tuning. The headline's are also under the tuning `headline`."""
        split, auc = self.splits["split"].to_numpy(), self.splits["auc"].to_numpy()
        is_headline, found = self.splits["is_headline"].to_numpy(), {}
        for key, rows in self.splits.groupby([*METHOD, "tuning"], sort=False).indices.items():
            own = found[key[:4], key[4]] = Outcomes(key[:4], key[4], split[rows], auc[rows])
            if is_headline[rows[0]]:
                found[own.cell, "headline"] = own
        return found

    @cached_property
    def summary(self) -> pd.DataFrame:
        intervals = []
        for *names, tuning in self._means[[*METHOD, "tuning"]].itertuples(index=False):
            own = self._outcomes[tuple(names), tuning]
            if tuning == "oracle":  # its scores are not stored, so the headline's stand in
                headline = self._outcomes[own.cell, "headline"]
                own = replace(headline, auc=np.where(np.isnan(headline.auc), np.nan, own.auc))
            intervals.append(self._scored.interval(own))
        return self._means.assign(
            auc_low=[each.low for each in intervals], auc_high=[each.high for each in intervals]
        )

    @cached_property
    def headline(self) -> pd.DataFrame:
        return self.summary[self.summary["is_headline"]]

    @cached_property
    def headline_splits(self) -> dict[tuple[str, ...], pd.DataFrame]:
        """The headline point of each split, by dataset, features, protocol and method."""
        rows = self.splits[self.splits["is_headline"]]
        return dict(iter(rows.set_index("split").groupby(METHOD, sort=False)))

    def interval(self, cell: Cell) -> Interval:
        return self._scored.interval(self._outcomes[cell, "headline"])

    def lead(self, cell: Cell, other: Cell) -> Interval:
        """One headline AUC minus another, of the same dataset and protocol."""
        return self._scored.difference(
            *(self._outcomes[each, "headline"] for each in (cell, other))
        )

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each method minus the reference, with Holm's correction within each task."""
        rows = []
        for (dataset, features, protocol), own in self.headline_means.groupby(TASK, sort=False):
            task = dataset, features, protocol
            ranked = [name for name in own["method"] if self.is_ranked(dataset, protocol, name)]
            if self.reference is None or self.reference not in ranked:
                continue
            for row in own[own["method"].isin(set(ranked) - {self.reference})].itertuples():
                lead = self.lead((*task, row.method), (*task, self.reference))
                names = *task, row.method, self.reference, row.tuning
                rows.append((*names, lead.mean, lead.low, lead.high, row.n_splits, lead.p))
        columns = [*METHOD, "reference", "tuning", "difference", "low", "high", "n_splits", "p"]
        table = pd.DataFrame(rows, columns=columns).astype({"p": float})
        return table.assign(p_holm=table.dropna(subset="p").groupby(TASK)["p"].transform(holm))

    @cached_property
    def oracle_gain(self) -> pd.DataFrame:
        """Each method's mean headline and oracle AUC, selected and untuned headlines apart."""
        auc = self._means.set_index(METHOD).groupby("tuning")["auc_mean"]
        table = self.headline_means.rename(columns={"auc_mean": "auc_headline"})
        for tuning in ("default", "oracle"):
            table[f"auc_{tuning}"] = auc.get_group(tuning).to_numpy() if len(table) else np.nan
        table["oracle_gain"] = table["auc_oracle"] - table["auc_headline"]
        columns = ["auc_default", "auc_headline", "auc_oracle", "oracle_gain"]
        return mean_over_datasets(table, ["protocol", "tuning", "method"], columns)

    @cached_property
    def sweeps(self) -> pd.DataFrame:
        """The headline rows of the protocols that are points of a sweep, in order of value."""
        points = pd.DataFrame(
            [(at["name"], at["key"], at["value"], name) for name, at in self.sweep_points.items()],
            columns=["sweep", "key", "value", "protocol"],
            dtype=object,  # counts stay whole beside another sweep's fractions
        )
        order = {name: at for at, name in enumerate(points["sweep"].unique())}
        points = points.sort_values("value", kind="stable")
        points = points.sort_values("sweep", kind="stable", key=lambda names: names.map(order))
        measures = ["auc_mean", "auc_std", "auc_low", "auc_high", "n_splits", "n_failed"]
        table = points.merge(self.headline.astype({"protocol": object}), on="protocol")
        return table[["sweep", "key", "value", *METHOD, "tuning", *measures]]

    @cached_property
    def classes(self) -> pd.DataFrame:
        """How well each novel class is told from the known rows, at the headline point."""
        headlines = self.headline_means[self.headline_means["n_failed"] == 0]
        rows = [
            (*cell, self._outcomes[cell, "headline"].tuning, *measures)
            for cell in headlines[METHOD].itertuples(index=False, name=None)
            for measures in self._scored.by_class(self._outcomes[cell, "headline"])
        ]
        columns = [*METHOD, "tuning", "novel_class", "auc", "tpr_at_5", "n_splits", "n_rows"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def selected(self) -> pd.DataFrame:
        """In how many splits each grid point was selected, the most frequent first."""
        chosen = self.splits[self.splits["tuning"] == "selected"]
        table = (
            chosen.groupby([*METHOD, "params"], sort=False).size().reset_index(name="n_selected")
        )
        fits = table.groupby(METHOD, sort=False)
        table["n_splits"] = fits["n_selected"].transform("sum")
        return table.iloc[np.lexsort((-table["n_selected"], fits.ngroup()))].reset_index(drop=True)


def rows_of(table: pd.DataFrame, task: Task) -> pd.DataFrame:
    return table[(table[TASK] == list(task)).all(axis=1)]
