"""Scores over time, for one dataset, feature and protocol whose rows are ordered."""

from collections.abc import Iterator
from functools import partial

from matplotlib.figure import Figure

from knfst.metrics.events import rows_by_run
from knfst.report.plots.axes import characters_across, legend, panel_rows, panels, short
from knfst.report.plots.chart import SHADE, control_chart
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import INK, KNOWN, NOVEL, Properties
from knfst.report.plots.task import TaskView

MAX_RUNS = 36


def run_plots(view: TaskView) -> Iterator[Plot]:
    """Of the best method, and of the reference. Any other is the best when it is drawn alone."""
    best, reference = view.scored["method"].iloc[0], view.analysis.reference
    if not view.analysis.results.is_ordered((*view.task, best)):
        return
    names = {reference: "control_reference", best: "control"}
    for row in view.scored[view.scored["method"].isin(names)].itertuples():
        cell = (*view.task, row.method)
        runs = len(set(view.analysis.results.score_arrays(cell, ["run"])["run"]))
        shown = min(runs, MAX_RUNS)
        yield Plot(
            f"{names[row.method]}-{view.stem}",
            view.subject.of(row.method, view.looks[row.method].title),
            "Control charts",
            "The score of each run's test rows over time. Each panel has its own scale."
            + (f" These are the first {shown} of {runs} runs." if runs > shown else "")
            + (
                f" The method's own threshold flags {row.detected:.1%} of the novel rows, with "
                f"{row.false_alarms:.1%} false alarms. An alarm below the threshold is a row that "
                "lies far from all training rows."
                if row.detected >= 0
                else ""
            ),
            partial(_charts, view, row.method, row.tuning),
            (1, 0.4 + 0.24 * panel_rows(shown)),
        )


def _charts(view: TaskView, method: str, tuning: str, figure: Figure) -> None:
    names = "run", "time", tuning, "threshold", "flagged", "novel"
    stored = view.analysis.results.score_arrays((*view.task, method), names)
    runs = rows_by_run(stored["run"], stored["time"])[:MAX_RUNS]
    room = characters_across(figure) // min(len(runs), 4) - 4
    for axes, rows in zip(panels(figure, len(runs)), runs, strict=True):
        first = rows[stored["split"][rows] == stored["split"][rows].min()]
        run, times, scores, thresholds, flagged, novel = (stored[name][first] for name in names)
        control_chart(axes, times, scores, thresholds[0], flagged, novel)
        axes.set_title(short(str(run[0]), max(room, 8)), size="small")
        axes.tick_params(labelsize="x-small", length=2, pad=1)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_offset_text().set_fontsize("x-small")
    entries: list[tuple[str, Properties]] = [
        ("score", {"color": KNOWN}),
        ("event", {"color": SHADE, "lw": 6, "solid_capstyle": "butt"}),
    ]
    if view.analysis.results.index["false_alarm_rate"]:
        entries += [("threshold", {"color": INK, "ls": "--"})]
        entries += [("alarm", {"color": NOVEL, "marker": ".", "ls": "none"})]
    legend(figure, entries, below=True)
