"""Coloured cells on a sheet, with their labels and their colour bar."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from matplotlib import colormaps
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from knfst.report.plots.axes import CHARACTER
from knfst.report.plots.tiles import Box, Sheet

SMALL = 0.833  # matplotlib's "small", in multiples of the font size


class Scale:
    """A colour bar at the right of the sheet. `box` is the room that is left."""

    def __init__(self, sheet: Sheet, values: ArrayLike, label: str) -> None:
        self.sheet, self.box = sheet, sheet.box.inset(0, 0, 6, 0)
        values = np.asarray(values, dtype=float)
        # One hopeless corner would leave no colours for the rest.
        self.high = float(np.nanmax(values))
        self.low = min(float(np.nanquantile(values, 0.1)), self.high - 0.01)
        height = min(18, 0.75 * self.box.height)
        bar = Box(self.box.right + 0.6, self.box.top - 1.7 - height, 0.9, height)
        self.fill(bar, np.linspace(self.high, self.low, 48)[:, None])
        for tick in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(self.low, self.high):
            if 0.08 < (share := self._share(tick)) <= 1 + 1e-9:
                place = bar.right, bar.bottom + share * height
                sheet.text(*place, f"- {tick:.4g}", ha="left", size="small")
        sheet.text(bar.right, bar.bottom, f" ≤{self.low:.3f}", ha="left", size="small")
        sheet.text(sheet.box.right - 0.4, bar.bottom + height / 2, label, rotation=90)

    def _share(self, values: ArrayLike) -> np.ndarray:
        return np.asarray((np.asarray(values) - self.low) / (self.high - self.low))

    def ink(self, value: float) -> str:
        """A colour for text on this value's cell."""
        return "white" if self._share(value) < 0.55 else "black"

    def fill(self, box: Box, values: np.ndarray, tag: str | None = None) -> None:
        """The first row is at the top, and NaN stays blank."""
        rows, columns = np.nonzero(~np.isnan(values))
        corners = np.c_[columns, -rows][:, None] + [(0, 0), (1, 0), (1, -1), (0, -1)]
        cell = box.width / values.shape[1], box.height / values.shape[0]
        colours = colormaps["viridis"](self._share(values[rows, columns]))
        cells = PolyCollection(
            corners * cell + (box.left, box.top), color=colours, linewidth=0.3, gid=tag
        )
        self.sheet.axes.add_collection(cells, autolim=False)


def label_depth(box: Box, names: Sequence[str]) -> float:
    """The room that column labels take below the box. They are turned where they would touch."""
    longest = SMALL * CHARACTER * max(map(len, names))
    return 0.3 + (max(longest, 1) if longest + 0.2 > box.width / len(names) else SMALL)


def label_columns(sheet: Sheet, box: Box, names: Sequence[str], tag: str | None = None) -> None:
    width, turned = box.width / len(names), label_depth(box, names) > 0.3 + SMALL
    for at in range(0, len(names), ceil(SMALL * 1.05 / width)):
        place = box.left + (at + 0.5) * width, box.bottom - 0.3
        sheet.text(*place, names[at], size="small", va="top", rotation=90 * turned, gid=tag)


def label_rows(sheet: Sheet, box: Box, names: Sequence[str], tag: str | None = None) -> None:
    height = box.height / len(names)
    for at in range(0, len(names), ceil(SMALL * 1.05 / height)):
        place = box.left - 0.3, box.top - (at + 0.5) * height
        sheet.text(*place, names[at], size="small", ha="right", gid=tag)
