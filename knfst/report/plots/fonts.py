"""The figures' font, and others for the characters that it lacks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, fontManager, get_font

from knfst.errors import InputError

CHARACTERS = "".join(map(chr, range(32, 127))) + "−…≤"
FAMILY = "knfst small"
FAMILY_NAMES = (1, 16)  # records of a font's name table


def installed(font: str) -> str:
    try:
        return findfont(FontProperties(family=[font]), fallback_to_default=False)
    except ValueError:
        raise InputError(f"figures: font: {font!r} is not installed.") from None


def font_families(font: str, text: str) -> tuple[list[str], str]:
    """`font` and then those that `text` needs too, with a warning if some character has none."""

    def lacking(characters: set[str], path: str) -> set[str]:
        return {each for each in characters if not get_font(path).get_char_index(ord(each))}

    families, missing = [font], lacking(set("".join(text.split())), installed(font))
    # Matplotlib's own list misses the fonts that were installed after it was first used.
    for path in sorted(findSystemFonts()) if missing else ():
        with suppress(RuntimeError, OSError):  # a font that it cannot draw with
            if (rest := lacking(missing, path)) != missing:
                fontManager.addfont(path)
                families, missing = [*families, get_font(path).family_name], rest
    warning = (
        f"No installed font has the characters {' '.join(sorted(missing)[:10])}, so figures may "
        "show boxes for them. Install one that does, such as Noto Sans CJK, and draw them again."
    )
    return families, warning if missing else ""


@contextmanager
def small_font(font: str) -> Iterator[str]:
    """Lend matplotlib a copy with only the common characters, and give its family.

    Each PDF embeds a subset of its font. Cutting that from thousands of glyphs would take about as
    long as drawing the figure.
    """
    known = list(fontManager.ttflist)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "small.ttf"
        path.write_bytes(small_font_file(font))
        fontManager.addfont(path)
        try:
            yield FAMILY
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
