"""The figures that compare methods across the datasets of a protocol."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from knfst.report.analysis import Analysis
from knfst.report.plots.axes import legend, list_height, name_rows, plain_ticks, short
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import FAINT, INK, Looks
from knfst.report.standings import Standing
from knfst.report.statistics import undivided_runs
from knfst.report.summary import mean_over_datasets


def overview_plots(analysis: Analysis, looks: Looks) -> Iterator[Plot]:
    for standing in analysis.standings:
        if standing.auc.isna().all(axis=None):
            continue
        name, count = standing.protocol, len(standing.ranks)
        looks = looks | {key: looks[own] for key, own in standing.entries["method"].items()}
        section = f"Overview: {name}"
        if len(standing.auc) > 1:
            yield Plot(
                f"auc-{name}",
                section,
                "AUC by method",
                "Each small dot is one dataset's headline AUC, and the large marker is their mean. "
                "Further right is better, and 0.5 is chance. Methods are in order of mean rank.",
                partial(_across_datasets, standing, looks),
                (1, list_height(count)),
            )
        if standing.is_tested:
            yield Plot(
                f"ranks-{name}",
                section,
                "Critical-difference diagram",
                "Mean rank over the datasets; 1 is best. A bar joins methods among which "
                "Wilcoxon-Holm finds no difference, which does not show that they are equal.",
                partial(_critical_difference, standing, looks),
                (1, 0.3 + 0.022 * count),
            )
        gains = analysis.oracle_gain[analysis.oracle_gain["protocol"] == name].dropna()
        for tuning, rows in gains[~gains["method"].isin(standing.unranked)].groupby("tuning"):
            yield Plot(
                f"oracle-{tuning}-{name}",
                section,
                f"{'Selected' if tuning == 'selected' else 'Untuned'} against oracle",
                "The filled marker is the honest AUC. The open circle is the AUC with parameters "
                "picked on the test rows, so the line is what that habit would flatter the method. "
                "Means over datasets.",
                partial(_against_oracle, rows, looks),
                (1, 0.08 + list_height(len(rows))),
            )
        columns = ["auc_mean", "fit_seconds", "score_seconds"]
        if len(costs := mean_over_datasets(standing.ranked, ["entry"], columns).dropna()):
            yield Plot(
                f"time-{name}",
                section,
                "AUC against time",
                "Mean headline AUC against the seconds to fit and score one split at that grid "
                "point, shared work included and selection not. Up and left is better.",
                partial(_against_time, costs, looks),
                (1, 0.85),
            )


def _across_datasets(standing: Standing, looks: Looks, figure: Figure) -> None:
    axes, spread = figure.subplots(), np.linspace(-0.2, 0.2, len(standing.auc))
    for row, (method, auc) in enumerate(standing.auc.items()):
        axes.plot(auc, row + spread, ".", color=looks[method].colour, alpha=0.5, markersize=4)
        axes.plot(standing.means[method], row, **looks[method].points(), markersize=8, mec="white")
    failed = standing.means.isna()
    name_rows(axes, [f"{name} (failed)" if failed[name] else name for name in standing.auc])
    axes.set_xlabel("AUC")


def _critical_difference(standing: Standing, looks: Looks, figure: Figure) -> None:
    axes, ranks = figure.subplots(), standing.tested_ranks
    count, place = len(ranks), {method: at for at, method in enumerate(ranks.index)}
    differ = np.zeros((count, count), dtype=bool)
    for pair in standing.pairs.itertuples():
        differ[place[pair.method], place[pair.other]] = pair.significant
    runs = undivided_runs(differ)
    top, half = 1 + 0.5 * len(runs), (count + 1) // 2
    for level, (first, last) in enumerate(runs):
        ends = ranks.iloc[first] - 0.04, ranks.iloc[last] + 0.04
        axes.plot(ends, [0.6 + 0.5 * level] * 2, color=INK, linewidth=2.5, zorder=3, clip_on=False)
    for at, (method, rank) in enumerate(ranks.items()):
        left = at < half
        depth, edge = top + (at if left else count - 1 - at), 1 if left else count
        axes.plot([rank, rank, edge], [0, depth, depth], color=looks[method].colour, clip_on=False)
        axes.annotate(
            f"{short(method)} ({rank:.1f})",
            (edge, depth),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
        )
    axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), yticks=[], xticks=range(1, count + 1))
    axes.xaxis.tick_top()
    axes.set_title("Mean rank")
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)


def _against_oracle(rows: pd.DataFrame, looks: Looks, figure: Figure) -> None:
    axes, rows = figure.subplots(), rows.sort_values("auc_headline", ascending=False)
    oracle: dict[str, Any] = {
        "marker": "o",
        "linestyle": "none",
        "color": INK,
        "markerfacecolor": "white",
    }
    untuned: dict[str, Any] = {"marker": "|", "linestyle": "none", "color": INK, "markersize": 7}
    is_selected = rows["tuning"].iloc[0] == "selected"
    for at, row in enumerate(rows.itertuples()):
        axes.plot([row.auc_headline, row.auc_oracle], [at, at], color=FAINT, linewidth=2)
        if is_selected:
            axes.plot(row.auc_default, at, **untuned)
        axes.plot(row.auc_oracle, at, **oracle)
        axes.plot(row.auc_headline, at, **looks[row.method].points(), markersize=6)
    name_rows(axes, list(rows["method"]))
    axes.set_xlabel("Mean AUC")
    filled = oracle | {"markerfacecolor": INK}
    entries = {"untuned": untuned, "selected": filled} if is_selected else {"untuned": filled}
    legend(figure, entries | {"oracle": oracle}, below=True)


def _against_time(costs: pd.DataFrame, looks: Looks, figure: Figure) -> None:
    axes = figure.subplots()
    for row in costs.itertuples():
        seconds = row.fit_seconds + row.score_seconds
        axes.plot(seconds, row.auc_mean, **looks[row.entry].points(), markersize=7)
    seconds = costs["fit_seconds"] + costs["score_seconds"]
    axes.set(xscale="log", xlabel="Seconds to fit and score one split", ylabel="Mean AUC")
    axes.set_xlim(seconds.min() / 2, seconds.max() * 2)
    if seconds.max() < 100 * seconds.min():
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plain_ticks(axes.xaxis)
    axes.grid()
    legend(figure, {method: looks[method].points() for method in costs["entry"]})
