"""A close look at the first split's test rows, for one dataset, feature and protocol."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from knfst.evaluation.record import NullSpacePicture
from knfst.report.plots.axes import characters_across, legend, list_height, name_rows, short
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import INK, KNOWN, MARKERS, NOVEL, PALETTE, Look
from knfst.report.plots.task import TaskView

BINS = 40
GALLERY = 8
NAMED_CLASSES = 10


def score_plots(view: TaskView) -> Iterator[Plot]:
    results, methods = view.analysis.results, list(view.scored["method"])
    yield Plot(
        f"scores-{view.stem}",
        view.subject,
        "Score histograms",
        "The first split's scores of known and of novel test rows, each scaled to the same height. "
        "The less they overlap, the better. The outer 1% on each side is gathered in the end bins.",
        partial(_histograms, view),
        (1, 1.3 * list_height(len(methods))),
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
    """Each method has its own scale, whose ends are written beside it."""
    axes, edges = figure.subplots(), np.linspace(0, 1, BINS + 1)
    for at, method in enumerate(view.scores):
        tag, sides = view.looks[method].tag, view.first_split(method)
        ends = np.array([np.quantile(side, [0.01, 0.99]) for side in sides])
        low, high = ends.min(), max(ends.max(), ends.min() + 1e-9 * (1 + abs(ends.min())))
        for scores, colour in zip(sides, (KNOWN, NOVEL), strict=True):
            counts = np.histogram(scores.clip(low, high), BINS, (low, high))[0]
            tops = at + 0.45 - 0.9 * counts / counts.max()
            axes.stairs(tops, edges, baseline=at + 0.45, fill=True, fc=colour, alpha=0.55, gid=tag)
        for x, end, side in ((0, low, "right"), (1, high, "left")):
            axes.text(x, at + 0.4, f" {end:.4g} ", ha=side, size="small", gid=tag)
    name_rows(axes, [view.looks[method] for method in view.scores])
    margin = 12 / characters_across(figure)
    axes.set(xlim=(-margin, 1 + margin), xticks=[], xlabel="Novelty score", frame_on=False)
    mark = {"marker": "s", "linestyle": "none", "alpha": 0.55}
    legend(figure, [("known rows", mark | {"c": KNOWN}), ("novel rows", mark | {"c": NOVEL})], True)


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
    novel = Look(NOVEL, "x", "").points()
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
    room = characters_across(figure) // GALLERY
    for strip, (title, side) in zip(figure.subplots(2), sides.items(), strict=True):
        strip.set(title=title, xlim=(0, GALLERY), ylim=(-0.25, 1), aspect="equal")
        strip.set_axis_off()
        for at, row in enumerate(side.itertuples()):
            pixels = thumbnails["images"][position[row.id]]
            height, width = 0.47 * np.array(pixels.shape[:2]) / max(pixels.shape[:2])
            extent = at + 0.5 - width, at + 0.5 + width, 0.5 - height, 0.5 + height
            strip.imshow(pixels, "gray_r", vmin=0, vmax=255, extent=extent, interpolation="none")
            strip.text(
                at + 0.5, 0, short(row.label, max(6, room)), ha="center", va="top", size="small"
            )
