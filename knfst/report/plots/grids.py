"""How test AUC varies over each method's grid, for one dataset, feature and protocol."""

import json
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from knfst.report.plots.axes import legend, panel_rows, panels, plain_ticks, short
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Look

MAX_TICKS = 12


def grid_plots(
    metrics: pd.DataFrame, stem: str, section: str, looks: dict[str, Look]
) -> Iterator[Plot]:
    grids = {str(method): _grid(rows) for method, rows in metrics.groupby("method", sort=False)}
    curves = {name: line for name, grid in grids.items() if len(line := _along_width(grid)) > 1}
    if curves:
        yield Plot(
            f"width-{stem}",
            section,
            "AUC against kernel width",
            "Mean test AUC, with the other parameters at their defaults. The width is in median "
            "distances between training rows. A flat line means that the choice matters little. "
            "This uses test rows, so do not pick a width from it.",
            partial(_widths, curves, looks),
            (1, 0.85),
        )
    maps = {name: _map(grid) for name, grid in grids.items() if len(grid) > 1}
    if maps := {name: table for name, table in maps.items() if table.notna().any(axis=None)}:
        yield Plot(
            f"grids-{stem}",
            section,
            "Grid heat maps",
            "Mean test AUC at every grid point, on one colour scale: brighter is better, and a "
            "blank cell failed in some split or does not exist. A broad bright area is a method "
            "that is easy to tune.",
            partial(_heat_maps, maps),
            (1.3, 0.1 + 0.42 * panel_rows(len(maps))),
        )


def _grid(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each point: its parameters as a dict, its mean AUC, and if it is the default."""
    points = rows.groupby("params", sort=False)
    auc = points["auc"].mean().where(points["auc"].count() == points.size())
    table = pd.DataFrame({"auc": auc, "is_default": points["is_default"].any()})
    return table.assign(point=list(map(json.loads, table.index)))


def _along_width(grid: pd.DataFrame) -> pd.Series:
    """Through the default point or, if its kernel has no width, through the first with one."""
    widths = grid["point"].map(lambda point: point.get("width"))
    grid = grid[widths.map(lambda width: isinstance(width, int | float) and width > 0)]
    if grid.empty:
        return grid["auc"]
    others = grid["point"].map(lambda point: repr(point | {"width": None}))
    line = grid[others == others[grid["is_default"].idxmax()]]
    return line["auc"].set_axis(widths[line.index].astype(float)).sort_index().dropna()


def _map(grid: pd.DataFrame) -> pd.DataFrame:
    """The parameter with most values across, and all others that vary down."""
    texts = pd.DataFrame([{k: _text(v) for k, v in point.items()} for point in grid["point"]])
    counts = texts.fillna("-").nunique().sort_values(ascending=False, kind="stable")
    across, *down = list(counts.index[counts > 1]) or list(counts.index[:1])
    cells = pd.DataFrame({"auc": grid["auc"].to_numpy(), "x": texts[across].fillna("-")})
    cells["y"] = [", ".join(row) for row in texts[down].fillna("-").to_numpy()]
    table = cells.groupby(["y", "x"])["auc"].mean().unstack()
    table = table.reindex(index=cells["y"].unique(), columns=cells["x"].unique())
    return table.rename_axis(index=", ".join(down), columns=across)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else short(str(value), 12)


def _widths(curves: dict[str, pd.Series], looks: dict[str, Look], figure: Figure) -> None:
    axes = figure.subplots()
    for method, line in curves.items():
        axes.plot(line.index, line, **looks[method].curve())
    axes.set_xscale("log", base=2)
    plain_ticks(axes.xaxis)
    axes.xaxis.set_major_formatter("{x:.3g}")
    axes.set(xlabel="Kernel width", ylabel="Mean AUC")
    axes.grid()
    legend(figure, {method: looks[method].curve() for method in curves})


def _heat_maps(maps: dict[str, pd.DataFrame], figure: Figure) -> None:
    values = pd.concat([table.stack() for table in maps.values()]).dropna()
    # One hopeless corner of a grid would leave no colours for the rest.
    low, every = values.quantile(0.1), panels(figure, len(maps))
    for axes, (method, table) in zip(every, maps.items(), strict=True):
        image = axes.imshow(table, vmin=low, vmax=values.max(), aspect="auto")
        for axis, names, turn in ((axes.xaxis, table.columns, 90), (axes.yaxis, table.index, 0)):
            step = -(-len(names) // MAX_TICKS)
            axis.set_ticks(range(0, len(names), step), names[::step], rotation=turn, size="small")
            axis.set_label_text(short(names.name), size="small")
        axes.set_title(short(method, 20))
        axes.tick_params(length=0)
    figure.colorbar(image, ax=every, label="Mean AUC", extend="min", shrink=0.7, aspect=30)
