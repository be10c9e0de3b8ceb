"""How test AUC varies over each method's grid, for one dataset, feature and protocol."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from knfst.report.plots.axes import (
    characters_across,
    colour_range,
    label_columns,
    legend,
    list_height,
    panel_rows,
    plain_ticks,
    short,
)
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Looks
from knfst.report.plots.task import TaskView


@dataclass
class GridPoint:
    """`auc` is the mean over splits, and NaN if one failed."""

    params: dict[str, Any]
    auc: float
    is_default: bool
    n_selected: int


Grid = list[GridPoint]


def grid_plots(view: TaskView) -> Iterator[Plot]:
    grids = _grids(view.rows(view.analysis.metrics))
    curves = {name: line for name, grid in grids.items() if len(line := _along_width(grid)) > 1}
    if curves:
        yield Plot(
            f"width-{view.stem}",
            view.subject.among(curves),
            "AUC against kernel width",
            "Mean test AUC, with the other parameters at their defaults. The width is in median "
            "distances between training rows. A flat line means that the choice matters little. "
            "This uses test rows, so do not pick a width from it.",
            partial(_widths, curves, view.looks),
            (1, max(0.85, list_height(len(curves)))),
        )
    maps = {
        name: grid
        for name, grid in grids.items()
        if len(grid) > 1 and not np.isnan([point.auc for point in grid]).all()
    }
    if maps:
        yield Plot(
            f"grids-{view.stem}",
            view.subject.among(maps),
            "Grid heat maps and selected parameters",
            "Mean test AUC at every grid point, on one colour scale: brighter is better, and a "
            "blank cell failed in some split or does not exist. A number counts the splits that "
            "selected the point. The frame marks the point selected most often or, where nothing "
            "is selected, the default.",
            partial(_heat_maps, maps, view.looks),
            (1.2, 0.2 + 0.36 * panel_rows(len(maps))),
        )


def _grids(metrics: pd.DataFrame) -> dict[str, Grid]:
    points = metrics.groupby(["method", "params"], sort=False)
    auc = points["auc"].mean().where(points["auc"].count() == points.size())
    grids: dict[str, Grid] = {}
    facts = auc, points["is_default"].any(), points["is_selected"].sum()
    for (method, params), *own in zip(auc.index, *facts, strict=True):
        grids.setdefault(method, []).append(GridPoint(json.loads(params), *own))
    return grids


def _along_width(grid: Grid) -> dict[float, float]:
    """Through the default point or, if its kernel has no width, through the first with one."""
    grid = [point for point in grid if isinstance(point.params.get("width"), int | float)]
    if not grid:
        return {}
    through = max(grid, key=lambda point: point.is_default).params | {"width": None}
    line = [point for point in grid if point.params | {"width": None} == through]
    pairs = sorted((point.params["width"], point.auc) for point in line)
    return {width: auc for width, auc in pairs if width > 0 and not np.isnan(auc)}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else short(str(value), 12)


def _widths(curves: dict[str, dict[float, float]], looks: Looks, figure: Figure) -> None:
    axes = figure.subplots()
    for method, line in curves.items():
        axes.plot(list(line), list(line.values()), **looks[method].curve())
    axes.set_xscale("log", base=2)
    plain_ticks(axes.xaxis, "{x:.3g}")
    axes.set(xlabel="Kernel width", ylabel="Mean AUC")
    axes.grid()
    legend(figure, [(looks[method].title, looks[method].curve()) for method in curves])


def _heat_maps(grids: dict[str, Grid], looks: Looks, figure: Figure) -> None:
    colours = colour_range([point.auc for grid in grids.values() for point in grid])
    across = min(len(grids), max(1, characters_across(figure) // 28))
    room = characters_across(figure) // across
    for at, (method, grid) in enumerate(grids.items()):
        axes = figure.add_subplot(ceil(len(grids) / across), across, at + 1, gid=looks[method].tag)
        axes.set_title(short(looks[method].title, room))
        _heat_map(axes, grid, colours, 0.6 * room)
    figure.colorbar(
        ScalarMappable(colours),
        ax=figure.axes,
        label="Mean AUC",
        extend="min",
        aspect=40,
        fraction=0.03,
        pad=0.02,
    )


def _heat_map(axes: Axes, grid: Grid, colours: Normalize, room: float) -> None:
    """The parameter with most values goes across, and all others that vary go down."""
    keys = dict.fromkeys(key for point in grid for key in point.params)
    counts = {key: len({repr(point.params.get(key)) for point in grid}) for key in keys}
    across, *others = sorted(keys, key=lambda key: -counts[key])
    down = [key for key in others if counts[key] > 1]
    (x, columns), (y, rows) = _positions(grid, [across]), _positions(grid, down)
    auc = np.full((len(rows), len(columns)), np.nan)
    auc[y, x] = [point.auc for point in grid]
    axes.pcolormesh(
        np.arange(len(columns) + 1) - 0.5, np.arange(len(rows) + 1) - 0.5, auc, norm=colours
    )
    label_columns(axes, columns, room)
    step = ceil(len(rows) / 8)
    axes.set_yticks(range(0, len(rows) * bool(down), step), rows[::step] * bool(down), size="small")
    axes.set(xlabel=short(across), ylabel=short(", ".join(down), 24), ylim=(len(rows) - 0.5, -0.5))
    for point, column, row in zip(grid, x, y, strict=True):
        if point.n_selected:
            ink = "white" if colours(point.auc) < 0.55 else "black"
            axes.text(column, row, str(point.n_selected), color=ink, ha="center", va="center")
    chosen = max(range(len(grid)), key=lambda at: (grid[at].n_selected, grid[at].is_default))
    corner = x[chosen] - 0.5, y[chosen] - 0.5
    axes.add_patch(
        Rectangle(corner, 1, 1, fill=False, color="#E4002B", lw=1.3, clip_on=False, zorder=3)
    )


def _positions(grid: Grid, keys: list[str]) -> tuple[list[int], list[str]]:
    """Each point's place along an axis of these parameters, and the places' labels."""
    points = [[point.params.get(key, "-") for key in keys] for point in grid]
    distinct = {repr(point): ", ".join(map(_text, point)) for point in points}
    return [list(distinct).index(repr(point)) for point in points], list(distinct.values())
