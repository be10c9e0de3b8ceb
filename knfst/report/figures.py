"""Writing a run's `figures/` folder and its page, from stored results alone."""

import gc
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from joblib import Parallel, delayed
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont

from knfst.errors import InputError
from knfst.files import atomic, write_text
from knfst.report.analysis import Analysis, rows_of
from knfst.report.page import render_page
from knfst.report.plots.experiments import experiment_plots
from knfst.report.plots.grids import grid_plots
from knfst.report.plots.overview import overview_plots
from knfst.report.plots.plot import Plot
from knfst.report.plots.scores import score_plots
from knfst.report.plots.style import Style, method_looks
from knfst.results import Results

# Without a date in them, equal results give equal files.
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_PLOTS_PER_WORKER = 12


def write_figures(results: Results, settings: dict[str, Any], threads: int = 1) -> None:
    style, analysis = Style(**settings), Analysis(results)
    try:
        findfont(FontProperties(family=[style.font]), fallback_to_default=False)
    except ValueError:
        raise InputError(f"figures: font: {style.font!r} is not installed.") from None
    plots = list(all_plots(analysis, int(style.max_detailed)))
    workers = max(1, min(threads, len(plots) // _PLOTS_PER_WORKER))
    with atomic(results.folder / "figures") as folder:
        folder.mkdir()
        parallel = Parallel(workers, initializer=_start_worker)
        images = parallel(delayed(_save)(plot, style, folder.resolve()) for plot in plots)
    page = render_page(analysis, list(zip(plots, images, strict=True)), style)
    write_text(results.folder / "report.html", page)


def all_plots(analysis: Analysis, max_detailed: int) -> Iterator[Plot]:
    looks = method_looks(analysis.methods)
    yield from overview_plots(analysis, looks)
    for task in analysis.tasks[:max_detailed]:
        # No name holds a plus sign, so no two tasks share a stem.
        stem, section = "+".join(task), "{}, {} features, {}".format(*task)
        yield from score_plots(analysis, task, stem, section, looks)
        yield from grid_plots(rows_of(analysis.metrics, task), stem, section, looks)
    yield from experiment_plots(analysis.results)


def _start_worker() -> None:
    gc.freeze()  # this module's imports stay, so the collector need not walk them


def _save(plot: Plot, style: Style, folder: Path) -> bytes:
    """Write the plot in each format, and give it as PNG for the page."""
    with matplotlib.rc_context(style.rc()):
        size = style.width * plot.size[0], style.height * plot.size[1]
        figure, png = Figure(size, style.dpi, layout="constrained"), BytesIO()
        plot.draw(figure)
        figure.savefig(png, format="png")
        figure.set_layout_engine(None)  # laid out once is enough
        for suffix in style.formats:
            path = folder / f"{plot.name}.{suffix}"
            if suffix == "png":
                path.write_bytes(png.getvalue())
            else:
                figure.savefig(path, metadata=_UNDATED[suffix])
    return png.getvalue()
