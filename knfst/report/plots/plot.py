"""A figure that is described but not yet drawn."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Subject:
    """What a figure shows. The heading is drawn in it, and the page filters by the rest."""

    section: str
    heading: str
    datasets: Sequence[str] = ()
    protocols: Sequence[str] = ()
    methods: Sequence[str] = ()

    def among(self, methods: Iterable[str]) -> "Subject":
        return replace(self, methods=list(methods))

    def of(self, method: str, title: str) -> "Subject":
        """The same, for a figure of one method."""
        return replace(self, heading=f"{title}: {self.heading}", methods=[method])


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty figure, which is then laid out once and saved in every format.

    `name` is the file stem, and `size` is (width, height) in multiples of the configured size.
    The title and the caption go on the page, not in the figure. Text is never read as mathtext.
    """

    name: str
    subject: Subject
    title: str
    caption: str
    draw: Callable[[Figure], None]
    size: tuple[float, float] = (1.0, 1.0)


def named(datasets: Sequence[str]) -> str:
    """The datasets of a mean, for a heading. The caption lists those that are too many for it."""
    return ", ".join(datasets) if len(datasets) <= 6 else f"{len(datasets)} datasets"
