"""Every figure that a run has."""

from collections.abc import Iterator

from knfst.analysis.run import Analysis
from knfst.report.plots.defects import defect_plots
from knfst.report.plots.detection import detection_plots
from knfst.report.plots.experiments import experiment_plots
from knfst.report.plots.grids import grid_plots
from knfst.report.plots.overview import overview_plots
from knfst.report.plots.plot import Plot
from knfst.report.plots.runs import run_plots
from knfst.report.plots.scores import score_plots
from knfst.report.plots.style import Looks
from knfst.report.plots.sweeps import sweep_plots
from knfst.report.plots.task import TaskView


def all_plots(analysis: Analysis, looks: Looks, max_detailed: int | None = None) -> Iterator[Plot]:
    for standing in analysis.standings:
        yield from overview_plots(analysis, standing, looks)
    yield from sweep_plots(analysis, looks)
    for task in analysis.tasks[:max_detailed]:
        own = {
            method: look if analysis.is_ranked(task[0], task[2], method) else look.noted("unranked")
            for method, look in looks.items()
        }
        view = TaskView(analysis, task, own)
        if len(view.scored):
            yield from detection_plots(view)
            yield from score_plots(view)
            yield from defect_plots(view)
            yield from run_plots(view)
        yield from grid_plots(view)
    yield from experiment_plots(analysis.results)
