"""From a described plot to a matplotlib figure, and on to files and the page."""

import re
from base64 import b64encode
from io import BytesIO, StringIO
from pathlib import Path
from textwrap import fill

from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.ticker import AutoLocator, FixedFormatter, FixedLocator, MaxNLocator
from PIL import Image

from knfst.report.plots.axes import characters_across, is_narrow
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Style

# Without a date in them, equal results give equal files.
UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
EDGE = 0.05  # inches above the heading


def lay_out(plot: Plot, size: tuple[float, float], dpi: int, heading: bool = True) -> Figure:
    """Call this under the style's rc settings. `size` is in inches."""
    figure = Figure(size, dpi)
    FigureCanvasAgg(figure)
    if heading:
        text = fill(plot.subject.heading, characters_across(figure))
        figure.suptitle(text, y=1 - EDGE / size[1])
    plot.draw(figure)
    # Ticks that followed the room of their axes would change after the margins are measured.
    across = 3 if is_narrow(figure) or len(figure.axes) > 1 else 5
    for axes in figure.axes:
        for axis, count in ((axes.xaxis, across), (axes.yaxis, 5)):
            if type(axis.get_major_locator()) is AutoLocator:
                axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
    if any(axes.get_subplotspec() for axes in figure.axes):
        _fit_margins(figure)
    return figure


def _fit_margins(figure: Figure) -> None:
    """One pass of measuring, where the constrained layout makes two for each file."""
    right, bottom = 1.0, 0.0
    for legend in figure.legends:
        box = legend.get_window_extent().transformed(figure.transFigure.inverted())
        if box.x1 > 1 - box.x0 + 0.05:  # it is not centred, so it stands at the right
            right = box.x0
        else:
            bottom = box.y1
    TightLayoutEngine(pad=0.5, w_pad=1.2, rect=(0, bottom, right, 1)).execute(figure)


def _fix_ticks(figure: Figure) -> None:
    """Each drawing would otherwise choose and format the same ticks again, several times."""
    for axis in (axis for axes in figure.axes if axes.axison for axis in (axes.xaxis, axes.yaxis)):
        places, formatter = axis.get_majorticklocs(), axis.get_major_formatter()
        labels = dict(zip(places, formatter.format_ticks(list(places)), strict=True))
        if not formatter.get_offset():
            low, high = sorted(axis.get_view_interval())
            slack = 1e-9 * (high - low)
            shown = [place for place in places if low - slack <= place <= high + slack]
            axis.set_major_locator(FixedLocator(shown))
            axis.set_major_formatter(FixedFormatter([labels[place] for place in shown]))


def save(plot: Plot, style: Style, folder: Path) -> str:
    """Write the plot in each format, and give its markup for the page."""
    figure = lay_out(plot, style.size_of(plot.size), style.dpi)
    _fix_ticks(figure)
    # The page's filter can fade single methods in a drawing, but not in a picture.
    as_drawing = len(plot.subject.methods) > 1
    png = _png(figure) if "png" in style.formats or not as_drawing else b""
    for suffix in style.formats:
        path = folder / f"{plot.name}.{suffix}"
        if suffix == "png":
            path.write_bytes(png)
        else:
            figure.savefig(path, metadata=UNDATED[suffix])
    if as_drawing:
        return _inline_svg(figure, plot.name)
    return f'<img alt="" src="data:image/png;base64,{b64encode(png).decode()}">'


def _png(figure: Figure) -> bytes:
    canvas, png = figure.canvas, BytesIO()
    assert isinstance(canvas, FigureCanvasAgg)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    image.convert("RGB").save(png, "png", compress_level=2, dpi=(figure.dpi, figure.dpi))
    return png.getvalue()


def _inline_svg(figure: Figure, name: str) -> str:
    """Ids must be unique on the page: definitions get a salt, and groups get classes instead."""
    text = StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": name}):
        unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(text, format="svg", metadata=unsigned)
    svg = text.getvalue()
    svg = re.sub(r'<g id="(method-\d+|bar)"', r'<g class="\1"', svg[svg.index("<svg") :])
    return re.sub(r'(?<=<g) id="[^"]*"|(?<=>)\n\s*(?=<)', "", svg)
