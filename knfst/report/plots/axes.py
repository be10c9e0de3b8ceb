"""Drawing steps that several figures share."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

PANELS_ACROSS = 4


def panel_rows(count: int) -> int:
    return ceil(count / PANELS_ACROSS)


def panels(figure: Figure, count: int) -> list[Axes]:
    shape = panel_rows(count), min(count, PANELS_ACROSS)
    return [figure.add_subplot(*shape, number + 1) for number in range(count)]


def list_height(rows: int) -> float:
    """The relative height of a figure with a line for each of `rows` names."""
    return 0.2 + 0.045 * max(rows, 4)


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the lines 0, 1, ... from the top."""
    axes.set_yticks(range(len(names)), [short(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def plain_ticks(axis: Axis) -> None:
    """A logarithmic axis labels itself in mathtext, which is switched off."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def legend(figure: Figure, entries: dict[str, dict[str, Any]], below: bool = False) -> None:
    """A legend outside the axes, from each label's line properties."""
    handles = [Line2D([], [], **properties) for properties in entries.values()]
    place: Any = "outside lower center" if below else "outside right upper"
    box = figure.legend(handles, ["."] * len(entries), loc=place, ncols=4 if below else 1)
    for text, label in zip(box.get_texts(), entries, strict=True):  # labels may start with _
        text.set_text(short(label))


def short(text: str, width: int = 28) -> str:
    plain = " ".join(text.split())
    return plain if len(plain) <= width else f"{plain[: width // 2]}…{plain[1 - width // 2 :]}"
