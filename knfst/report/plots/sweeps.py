"""A curve for each method over the values of a swept setting."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from knfst.analysis.run import Analysis
from knfst.report.glossary import SWEPT
from knfst.report.plots.axes import legend, list_height, plain_ticks
from knfst.report.plots.plot import Plot, Subject
from knfst.report.plots.style import INK, Looks, Properties


def sweep_plots(analysis: Analysis, looks: Looks) -> Iterator[Plot]:
    sweeps = analysis.sweeps[analysis.sweeps["method"].isin(looks)]
    tasks = sweeps.groupby(["sweep", "dataset", "features"], sort=False)
    for (sweep, dataset, features), rows in tasks:
        if rows["auc_mean"].isna().all():
            continue
        methods, tunings = list(rows["method"].unique()), list(rows["tuning"].unique())
        heading, key = f"{dataset}, {features} features, {sweep}", rows["key"].iloc[0]
        setting = SWEPT.get(key, key)
        own = {method: looks[method] for method in methods}
        for method, points in rows.groupby("method"):
            if points["auc_mean"].isna().all():
                own[method] = own[method].noted("failed")
            elif not all(analysis.is_ranked(dataset, at, method) for at in points["protocol"]):
                own[method] = own[method].noted("unranked")
        yield Plot(
            f"sweep-{dataset}+{features}+{sweep}",
            Subject(f"Sweep: {sweep}", heading, [dataset], [sweep], methods),
            f"AUC against {setting.lower()}",
            "Mean headline AUC over splits, with its 95% interval as a vertical line. Methods are "
            "set slightly apart, and a gap is a point with a failed split."
            + (" Open markers are untuned, and filled ones selected." if len(tunings) > 1 else ""),
            partial(_curves, rows.assign(x=_places(analysis, rows)), setting, own),
            (1, max(0.85, list_height(len(methods)))),
        )


def _places(analysis: Analysis, rows: pd.DataFrame) -> list[float]:
    """A point without a value, such as `max_train: null`, lies at the size that it came to."""
    places = []
    for row in rows.itertuples():
        facts = analysis.facts[row.dataset, row.protocol]
        reached = {
            "train_per_class": facts["n_train"] / facts["n_known"],
            "known_classes": facts["n_known"],
        }.get(row.key, facts["n_train"])
        places.append(float(round(reached) if pd.isna(row.value) else row.value))
    return places


def _curves(rows: pd.DataFrame, setting: str, looks: Looks, figure: Figure) -> None:
    axes, mixed = figure.subplots(), rows["tuning"].nunique() > 1
    step = min(0.035, 0.25 / len(looks))  # inches between the methods, so that intervals show
    for at, (method, look) in enumerate(looks.items()):
        own = rows[rows["method"] == method].sort_values("x")
        shift = (at - (len(looks) - 1) / 2) * step
        moved: Properties = {"transform": offset_copy(axes.transData, figure, shift)}
        x, auc = own["x"].to_numpy(), own["auc_mean"].to_numpy()
        ends = own[["auc_low", "auc_high"]].assign(gap=np.nan).to_numpy().ravel()
        axes.plot(x.repeat(3), ends, **look.ink(), **moved, linewidth=0.8, alpha=0.6)
        axes.plot(x, auc, **look.curve(), **moved)
        if mixed:
            untuned = own["tuning"] == "default"
            axes.plot(x[untuned], auc[untuned], **look.points(), **moved, mfc="white")
    for column in ("auc_low", "auc_mean", "auc_high"):
        axes.update_datalim(rows[["x", column]].dropna().to_numpy())
    axes.margins(x=0.08)
    values = sorted(rows["x"].unique())
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        axes.set_xscale("log")
    if len(values) <= 10:
        axes.set_xticks(values)
    plain_ticks(axes.xaxis)
    axes.set(xlabel=setting, ylabel="Mean AUC")
    axes.grid()
    entries = [(look.title, look.curve()) for look in looks.values()]
    hollow = {"marker": "o", "linestyle": "none", "color": INK, "mfc": "white"}
    legend(figure, entries + [("untuned", hollow)] * mixed)
