"""A small copy of the figures' font.

Each PDF embeds a subset of its font. Cutting that from a font of thousands of glyphs takes longer
than drawing the figure, so it is cut from this copy. Other characters come from the whole font.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib.font_manager import FontProperties, findfont, fontManager

from knfst.errors import InputError

CHARACTERS = "".join(map(chr, range(32, 127))) + "−…≤"
FAMILY = "knfst small"
FAMILY_NAMES = (1, 16)  # records of a font's name table


def installed(font: str) -> str:
    try:
        return findfont(FontProperties(family=[font]), fallback_to_default=False)
    except ValueError:
        raise InputError(f"figures: font: {font!r} is not installed.") from None


@contextmanager
def small_font(font: str) -> Iterator[list[str]]:
    """Lend matplotlib the copy, and give the families in the order in which to try them."""
    known = list(fontManager.ttflist)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "small.ttf"
        path.write_bytes(small_font_file(font))
        fontManager.addfont(path)
        try:
            yield [FAMILY, font]
        finally:
            fontManager.ttflist[:] = known


@cache
def small_font_file(font: str) -> bytes:
    source, content = installed(font), BytesIO()
    options = subset.Options(legacy_kern=True, notdef_outline=True)
    options.font_number = getattr(source, "face_index", 0)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "MATH", "FFTM"]
    with subset.load_font(source, options) as face:
        cutter = subset.Subsetter(options)
        cutter.populate(text=CHARACTERS)
        cutter.subset(face)
        for record in face["name"].names:
            if record.nameID in FAMILY_NAMES:
                record.string = FAMILY
        subset.save_font(face, content, options)
    return content.getvalue()
