"""A curve for each method over the values of a swept setting."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from knfst.report.analysis import Analysis
from knfst.report.glossary import SWEPT
from knfst.report.plots.axes import legend, list_height, plain_ticks
from knfst.report.plots.plot import Plot, Subject
from knfst.report.plots.style import Looks


def sweep_plots(analysis: Analysis, looks: Looks) -> Iterator[Plot]:
    sweeps = analysis.sweeps[analysis.sweeps["method"].isin(looks)]
    for (sweep, dataset, features), rows in sweeps.groupby(
        ["sweep", "dataset", "features"], sort=False
    ):
        if rows["auc_mean"].isna().all():
            continue
        methods, tunings = list(rows["method"].unique()), list(rows["tuning"].unique())
        heading, setting = f"{dataset}, {features} features, {sweep}", SWEPT[rows["key"].iloc[0]]
        own = {method: looks[method] for method in methods}
        for method, points in rows.groupby("method"):
            if points["auc_mean"].isna().all():
                own[method] = own[method].noted("failed")
            elif not all(analysis.is_ranked(dataset, at, method) for at in points["protocol"]):
                own[method] = own[method].noted("unranked")
        yield Plot(
            f"sweep-{dataset}+{features}+{sweep}",
            Subject(f"Sweep: {sweep}", heading, [dataset], [sweep], methods, tunings),
            f"AUC against {setting.lower()}",
            "Mean headline AUC over splits, with its 95% interval as a band. A gap is a point "
            "with a failed split."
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
    for method, own in rows.sort_values("x").groupby("method", sort=False):
        look, values = looks[str(method)], own["x"]
        axes.fill_between(values, own["auc_low"], own["auc_high"], **look.ink(), alpha=0.13, lw=0)
        axes.plot(values, own["auc_mean"], **look.curve())
        if mixed:
            untuned = own["tuning"] == "default"
            axes.plot(values[untuned], own["auc_mean"][untuned], **look.points(), mfc="white")
    values = sorted(rows["x"].unique())
    if values[0] > 0 and values[-1] >= 8 * values[0]:
        axes.set_xscale("log")
    if len(values) <= 10:
        axes.set_xticks(values)
    plain_ticks(axes.xaxis)
    axes.set(xlabel=setting, ylabel="Mean AUC")
    axes.grid()
    legend(figure, [(look.title, look.curve()) for look in looks.values()])
