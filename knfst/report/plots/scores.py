"""A close look at the first split's test rows, for one dataset, feature and protocol."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knfst.evaluation.record import NullSpacePicture
from knfst.report.plots.axes import CHARACTER, legend, panel_rows, short
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import INK, KNOWN, MARKERS, NOVEL, PALETTE, Look
from knfst.report.plots.task import TaskView
from knfst.report.plots.tiles import Sheet

BINS = 30
GALLERY = 8
NAMED_CLASSES = 10


def score_plots(view: TaskView) -> Iterator[Plot]:
    results, methods = view.analysis.results, list(view.scored["method"])
    yield Plot(
        f"scores-{view.stem}",
        view.subject,
        "Score histograms",
        "The first split's scores of known and of novel test rows, each scaled to the same area. "
        "The less they overlap, the better. The outer 1% on each side is gathered in the end bins.",
        partial(_histograms, view),
        (1, 0.2 + 0.22 * panel_rows(len(methods))),
    )
    methods.sort(key=lambda method: method != view.analysis.reference)
    pictures = ((method, results.null_space(*view.task, method)) for method in methods)
    if found := next(((method, picture) for method, picture in pictures if picture), None):
        method, picture = found
        yield Plot(
            f"null_space-{view.stem}",
            view.subject.of(method, view.looks[method].title),
            f"The null space of {view.looks[method].title}",
            "The first split's test rows. Each known class trains to one point, the outlined "
            "marker. Its test rows should lie near that, and novel rows (crosses) away from all. "
            "Beyond two dimensions the view is a projection, so distances look smaller.",
            partial(_null_space, picture),
            (0.85, 0.9 if len(picture["classes"]) > 2 else 0.55),
        )
    if thumbnails := results.index["datasets"][view.task[0]]["thumbnails"]:
        title = view.looks[methods[0]].title
        yield Plot(
            f"hardest-{view.stem}",
            view.subject.of(methods[0], title),
            f"The images that fool {title} most",
            "From the first split, with each image's true class. Mislabelled or odd images tend "
            "to show in the top row, and classes that resemble a known one in the bottom row.",
            partial(_gallery, view, methods[0], thumbnails),
            (1, 0.68),
        )


def _histograms(view: TaskView, figure: Figure) -> None:
    sheet = Sheet(figure)
    tiles = sheet.box.inset(0, 1.6, 0, 0).tiles(len(view.scores), 1.6)
    for tile, method in zip(tiles, view.scores, strict=True):
        look, sides, box = view.looks[method], view.first_split(method), tile.inset(1, 1.7, 1, 1.8)
        ends = np.array([np.quantile(side, [0.01, 0.99]) for side in sides])
        low, high = ends.min(), max(ends.max(), ends.min() + 1e-9 * (1 + abs(ends.min())))
        counts = [np.histogram(side.clip(low, high), BINS, (low, high))[0] for side in sides]
        shares = np.array([count / count.sum() for count in counts])
        x = np.linspace(box.left, box.right, BINS + 1).repeat(2)
        heights = np.pad(shares.repeat(2, axis=1), [(0, 0), (1, 1)]) / shares.max()
        outlines = [np.c_[x, box.bottom + box.height * height] for height in heights]
        bars = PolyCollection(outlines, facecolors=[KNOWN, NOVEL], alpha=0.55, gid=look.tag)
        sheet.axes.add_collection(bars, autolim=False)
        ticks = np.array(MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high))
        ticks = ticks[(low <= ticks) & (ticks <= high)]
        labels = [f"{tick + 0:.10g}".replace("-", "−") for tick in ticks.round(12)]
        step = 1 + (sum(len(label) + 2 for label in labels) * CHARACTER > box.width)
        places = np.interp(ticks, (low, high), (box.left, box.right))[::step]
        line = np.r_[box.left, places.repeat(3), box.right]
        dips = np.r_[0, np.tile([0, 0.3, 0], len(places)), 0]
        sheet.axes.plot(line, box.bottom - dips, color=INK, linewidth=0.6, gid=look.tag)
        for place, label in zip(places, labels[::step], strict=True):
            sheet.text(place, box.bottom - 1, label, size="small", gid=look.tag)
        sheet.title(tile, look.title, look.tag)
    foot, centre = sheet.box.bottom + 0.7, sheet.box.centre
    sheet.text(centre - 1, foot, "Novelty score of", ha="right")
    for offset, name, colour in ((0, "known", KNOWN), (5.2, "novel rows", NOVEL)):
        sheet.axes.plot(centre + offset, foot, "s", color=colour, alpha=0.55)
        sheet.text(centre + offset + 0.7, foot, name, ha="left")


def _null_space(picture: NullSpacePicture, figure: Figure) -> None:
    axes, classes, labels = figure.subplots(), picture["classes"], np.array(picture["labels"])
    targets, points = np.array(picture["targets"]), np.array(picture["coordinates"])
    if len(classes) == 2:
        heights = np.random.default_rng(0).uniform(-1, 1, len(points))
        targets, points = np.c_[targets, [0, 0]], np.c_[points, heights]
        axes.set(xlabel="Null-space coordinate", ylabel="Random spread", yticks=[])
    else:
        # The plane in which the targets come nearest to a regular polygon.
        angles = 2 * np.pi * np.arange(len(classes)) / len(classes)
        polygon = np.c_[np.sin(angles), np.cos(angles)]
        plane = np.linalg.qr(np.linalg.lstsq(targets - targets.mean(axis=0), polygon)[0])[0]
        targets, points = targets @ plane, points @ plane
        axes.set(xlabel="Null-space direction 1", ylabel="Null-space direction 2")
        axes.set_aspect("equal", "datalim")
    novel: dict[str, Any] = {"color": NOVEL, "marker": "x", "linestyle": "none"}
    axes.plot(*points[~np.isin(labels, classes)].T, **novel, markersize=3, alpha=0.6, mew=0.7)
    entries = []
    for at, name in enumerate(classes):
        look = Look(PALETTE[at % len(PALETTE)], MARKERS[at % len(MARKERS)], "").points()
        axes.plot(*points[labels == name].T, **look, markersize=3, alpha=0.7, mew=0)
        axes.plot(*targets[at], **look, markersize=8, mec=INK, zorder=3)
        if len(classes) <= NAMED_CLASSES:
            entries.append((name, look))
    legend(figure, [*entries, ("novel rows", novel)])


def _gallery(view: TaskView, method: str, file: str, figure: Figure) -> None:
    thumbnails, own = view.analysis.results.arrays(file), view.scores[method]
    rows = view.analysis.results.scores(*view.task, method).assign(score=own["score"])
    rows = rows[rows["split"] == own["split"][0]]
    position = {name: at for at, name in enumerate(thumbnails["ids"])}
    sides = {
        "The most novel-looking known images": rows[~rows["novel"]].nlargest(GALLERY, "score"),
        "The most familiar-looking novel images": rows[rows["novel"]].nsmallest(GALLERY, "score"),
    }
    sheet = Sheet(figure)
    for strip, (title, side) in zip(sheet.box.tiles(2, 100), sides.items(), strict=True):
        sheet.title(strip, title)
        tiles = strip.inset(0, 0, 0, 1.8).tiles(GALLERY, 0.8)
        for tile, row in zip(tiles, side.itertuples(), strict=False):
            pixels = thumbnails["images"][position[row.id]]
            box = sheet.image(tile.inset(0.3, 1.5, 0.3, 0), pixels, 0, 255)
            label = short(row.label, max(6, int(1.15 * tile.width / CHARACTER)))
            sheet.text(box.centre, box.bottom - 0.8, label, size="small")
