"""How test AUC varies over each method's grid, for one dataset, feature and protocol."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from knfst.report.plots.axes import CHARACTER, legend, list_height, panel_rows, plain_ticks, short
from knfst.report.plots.heat import SMALL, Scale, label_columns, label_depth, label_rows
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Looks
from knfst.report.plots.task import TaskView
from knfst.report.plots.tiles import Box, Sheet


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
            (1.2, 0.2 + 0.3 * panel_rows(len(maps))),
        )


def _grids(metrics: pd.DataFrame) -> dict[str, Grid]:
    points = metrics.groupby(["method", "params"], sort=False)
    auc = points["auc"].mean().where(points["auc"].count() == points.size())
    grids: dict[str, Grid] = {}
    for (method, params), *facts in zip(
        auc.index, auc, points["is_default"].any(), points["is_selected"].sum(), strict=True
    ):
        grids.setdefault(method, []).append(GridPoint(json.loads(params), *facts))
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
    sheet = Sheet(figure)
    scale = Scale(sheet, [point.auc for grid in grids.values() for point in grid], "Mean AUC")
    for tile, (method, grid) in zip(scale.box.tiles(len(grids), 1.4), grids.items(), strict=True):
        box = _heat_map(sheet, scale, tile, grid, looks[method].tag)
        above = Box(box.centre - tile.width / 2, tile.bottom, tile.width, tile.height)
        sheet.title(above, looks[method].title, looks[method].tag)


def _heat_map(sheet: Sheet, scale: Scale, tile: Box, grid: Grid, tag: str | None) -> Box:
    """The parameter with most values goes across, and all others that vary go down."""
    keys = dict.fromkeys(key for point in grid for key in point.params)
    values = {key: [repr(point.params.get(key)) for point in grid] for key in keys}
    across, *others = sorted(keys, key=lambda key: -len(set(values[key])))
    down = [key for key in others if len(set(values[key])) > 1]
    x, columns = _positions(grid, [across])
    y, rows = _positions(grid, down)
    auc, counts = np.full((2, len(rows), len(columns)), np.nan)
    auc[y, x], counts[y, x] = np.transpose([(point.auc, point.n_selected) for point in grid])

    margin = SMALL * CHARACTER * max(map(len, rows)) + (1.8 if down else 0)
    box = tile.inset(max(margin, 1.5), 1.9, 0.8, 1.7)
    box = box.inset(0, label_depth(box, columns), 0, 0)
    scale.fill(box, auc, tag)
    label_columns(sheet, box, columns, tag)
    sheet.text(box.centre, tile.bottom + 1.2, short(across), size="small", gid=tag)
    if down:
        label_rows(sheet, box, rows, tag)
        name, middle = short(", ".join(down), 24), box.bottom + box.height / 2
        sheet.text(box.left - margin + 0.6, middle, name, size="small", rotation=90, gid=tag)
    width, height = box.width / len(columns), box.height / len(rows)
    for row, column in np.argwhere(counts > 0):
        place = box.left + (column + 0.5) * width, box.top - (row + 0.5) * height
        colour = scale.ink(auc[row, column])
        sheet.text(*place, f"{counts[row, column]:.0f}", size="small", color=colour, gid=tag)
    chosen = max(range(len(grid)), key=lambda at: (grid[at].n_selected, grid[at].is_default))
    corner = box.left + x[chosen] * width, box.top - (y[chosen] + 1) * height
    frame = Rectangle(corner, width, height, fill=False, color="#E4002B", linewidth=1.3, gid=tag)
    sheet.axes.add_artist(frame).set_zorder(2)
    return box


def _positions(grid: Grid, keys: list[str]) -> tuple[list[int], list[str]]:
    """Each point's place along an axis of these parameters, and the places' labels."""
    points = [[point.params.get(key, "-") for key in keys] for point in grid]
    distinct = {repr(point): ", ".join(map(_text, point)) for point in points}
    return [list(distinct).index(repr(point)) for point in points], list(distinct.values())
