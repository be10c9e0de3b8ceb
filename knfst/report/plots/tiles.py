"""Many small panels on one sheet. An Axes for each would cost five times as much to draw."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.figure import Figure

from knfst.report.plots.axes import CHARACTER, short


@dataclass(frozen=True)
class Box:
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height

    @property
    def centre(self) -> float:
        return self.left + self.width / 2

    def inset(self, left: float, bottom: float, right: float, top: float) -> "Box":
        width, height = self.width - left - right, self.height - bottom - top
        return Box(self.left + left, self.bottom + bottom, max(width, 0.5), max(height, 0.5))

    def tiles(self, count: int, aspect: float) -> list["Box"]:
        """In reading order, with as many across as makes boxes of this aspect largest."""
        across = max(
            range(1, count + 1),
            key=lambda n: min(self.width / n / aspect, self.height / ceil(count / n)),
        )
        width, height = self.width / across, self.height / ceil(count / across)
        places = (divmod(number, across) for number in range(count))
        return [
            Box(self.left + column * width, self.top - (row + 1) * height, width, height)
            for row, column in places
        ]


class Sheet:
    """One bare Axes over the figure, in units of the font size. `box` is below the heading."""

    def __init__(self, figure: Figure) -> None:
        width, height = 72 * figure.get_size_inches() / rcParams["font.size"]
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        self.axes.set_axis_off()
        heading = 1.25 * len(figure.get_suptitle().splitlines())
        self.box = Box(0, 0, width, height - 0.4 - heading).inset(0.4, 0.4, 0.4, 0.2)

    def text(self, x: float, y: float, text: str, **properties: Any) -> None:
        centred: dict[str, Any] = {"ha": "center", "va": "center"}
        self.axes.text(x, y, text, **centred | properties)

    def title(self, box: Box, text: str, tag: str | None = None) -> None:
        fitted = short(text, max(6, int(box.width / CHARACTER)))
        self.text(box.centre, box.top - 0.9, fitted, gid=tag)

    def image(self, box: Box, pixels: np.ndarray, white: float, black: float) -> Box:
        """As large as fits at the top of the box. Gives the box that it fills."""
        scale = min(box.width / pixels.shape[1], box.height / pixels.shape[0])
        width, height = scale * pixels.shape[1], scale * pixels.shape[0]
        own = Box(box.centre - width / 2, box.top - height, width, height)
        shades: dict[str, Any] = {"cmap": "gray_r", "vmin": white, "vmax": black}
        extent = own.left, own.right, own.bottom, own.top
        self.axes.imshow(pixels, **shades, extent=extent, aspect="auto", interpolation="none")
        return own
