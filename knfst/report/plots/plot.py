"""A figure that is described but not yet drawn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty figure, which is then laid out once and saved in every format.

    `name` is the file stem, and `size` is (width, height) in multiples of the configured size.
    The title and the caption go on the page, not in the figure. Text is never read as mathtext.
    """

    name: str
    section: str
    title: str
    caption: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (1.0, 1.0)
