"""The figures drawn from the test rows' scores, for one dataset, feature and protocol."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from knfst.evaluation.metrics import roc_counts
from knfst.report.analysis import Analysis, Task, rows_of
from knfst.report.plots.axes import legend, list_height, name_rows, panel_rows, panels, short
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import INK, KNOWN, MARKERS, NOVEL, PALETTE, Look, Looks

GALLERY = 8
NAMED_CLASSES = 10


def score_plots(
    analysis: Analysis, task: Task, stem: str, section: str, looks: Looks
) -> Iterator[Plot]:
    results = analysis.results
    rows = rows_of(analysis.headline, task).sort_values("auc_mean", ascending=False, kind="stable")
    scored = rows.dropna(subset="auc_mean")
    if scored.empty:
        return
    scores = {
        row.method: results.scores(*task, row.method).rename(columns={row.tuning: "score"})
        for row in scored.itertuples()
    }
    first = {name: own[own["split"] == own["split"].min()] for name, own in scores.items()}
    aucs = {method: analysis.headline_splits[*task, method]["auc"] for method in rows["method"]}
    yield Plot(
        f"auc-{stem}",
        section,
        "AUC by method",
        "Each small dot is one split. The large marker is the mean, and the line is its 95% "
        "bootstrap interval over these splits. Further right is better, and 0.5 is chance.",
        partial(_spread, rows, aucs, looks),
        (1, list_height(len(rows))),
    )
    yield Plot(
        f"roc-{stem}",
        section,
        "ROC curves",
        "The share of novel rows caught at each share of known rows wrongly flagged, averaged "
        "over splits. Nearer the top left is better; the grey diagonal is chance.",
        partial(_roc, scores, looks),
        (0.85, 1),
    )
    yield Plot(
        f"scores-{stem}",
        section,
        "Score histograms",
        "The first split's scores of known and of novel test rows, each scaled to the same area. "
        "The less they overlap, the better. The outer 1% on each side is gathered in the end bins.",
        partial(_histograms, first),
        (1, 0.2 + 0.27 * panel_rows(len(first))),
    )
    lead = analysis.reference if analysis.reference in scores else next(iter(scores))
    if picture := results.null_space(*task, str(lead)):
        yield Plot(
            f"null_space-{stem}",
            section,
            f"The null space of {lead}",
            "The first split's test rows. Each known class trains to one point, the outlined "
            "marker. Its test rows should lie near that, and novel rows (crosses) away from all. "
            "Beyond two dimensions the view is a projection, so distances look smaller.",
            partial(_null_space, picture),
            (0.85, 0.9 if len(picture["classes"]) > 2 else 0.5),
        )
    if thumbnails := results.index["datasets"][task[0]]["thumbnails"]:
        yield Plot(
            f"hardest-{stem}",
            section,
            f"The images that fool {lead} most",
            "From the first split, with each image's true class. Mislabelled or odd images tend "
            "to show in the top row, and classes that resemble a known one in the bottom row.",
            lambda figure: _gallery(first[lead], results.arrays(thumbnails), figure),
            (1, 0.6),
        )


def _spread(rows: pd.DataFrame, aucs: dict[str, pd.Series], looks: Looks, figure: Figure) -> None:
    axes = figure.subplots()
    for at, row in enumerate(rows.itertuples()):
        look, auc = looks[row.method], aucs[row.method]
        heights = at + np.linspace(-0.25, 0.25, len(auc) + 2)[1:-1]
        axes.plot(auc, heights, ".", color=look.colour, alpha=0.4, markersize=3.5)
        axes.plot([row.auc_low, row.auc_high], [at, at], color=look.colour, linewidth=1.6)
        axes.plot(row.auc_mean, at, **look.points(), markersize=8, mec="white")
    name_rows(axes, [r.method + " (failed)" * bool(r.n_failed) for r in rows.itertuples()])
    axes.set_xlabel("AUC")


def _roc(scores: dict[str, pd.DataFrame], looks: Looks, figure: Figure) -> None:
    axes, rates = figure.subplots(), np.linspace(0, 1, 201) ** 2
    axes.plot([0, 1], [0, 1], color="#CCCCCC", linewidth=0.8)
    for at, (method, table) in reversed(list(enumerate(scores.items()))):
        curves = []
        for _, split in table.groupby("split"):
            alarms, hits = roc_counts(split["novel"].to_numpy(), split["score"].to_numpy())
            curves.append(np.interp(rates, alarms / alarms[-1], hits / hits[-1]))
        marked = [30 + 7 * at % 100]
        axes.plot(rates, np.mean(curves, axis=0), **looks[method].curve(), markevery=marked)
    axes.set(xlabel="Known rows flagged (false positive rate)", xlim=(-0.01, 1), ylim=(0, 1.01))
    axes.set_ylabel("Novel rows flagged (true positive rate)")
    legend(figure, {method: looks[method].curve() for method in scores})


def _histograms(first: dict[str, pd.DataFrame], figure: Figure) -> None:
    for axes, (method, rows) in zip(panels(figure, len(first)), first.items(), strict=True):
        ends = rows.groupby("novel")["score"].quantile([0.01, 0.99])
        low, high = ends.min(), max(ends.max(), ends.min() + 1e-9 * (1 + abs(ends.min())))
        for novel, colour in ((False, KNOWN), (True, NOVEL)):
            own = rows["score"][rows["novel"] == novel].clip(low, high)
            counts, edges = np.histogram(own, 30, (low, high))
            axes.stairs(counts / len(own), edges, fill=True, color=colour, alpha=0.55)
        axes.set(title=short(method, 20), yticks=[])
        axes.locator_params(axis="x", nbins=3)
        axes.spines["left"].set_visible(False)
    square = {"marker": "s", "linestyle": "none", "alpha": 0.55}
    entries = {"known": square | {"color": KNOWN}, "novel": square | {"color": NOVEL}}
    legend(figure, entries)
    figure.supxlabel("Novelty score")
    figure.supylabel("Share of rows")


def _null_space(picture: dict[str, Any], figure: Figure) -> None:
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
    entries = {}
    for at, name in enumerate(classes):
        look = Look(PALETTE[at % len(PALETTE)], MARKERS[at % len(MARKERS)], "").points()
        axes.plot(*points[labels == name].T, **look, markersize=3, alpha=0.7, mew=0)
        axes.plot(*targets[at], **look, markersize=8, mec=INK, zorder=3)
        if len(classes) <= NAMED_CLASSES:
            entries[name] = look
    legend(figure, entries | {"novel rows": novel})


def _gallery(rows: pd.DataFrame, thumbnails: dict[str, Any], figure: Figure) -> None:
    position = {name: at for at, name in enumerate(thumbnails["ids"])}
    sides = {
        "The most novel-looking known images": rows[~rows["novel"]].nlargest(GALLERY, "score"),
        "The most familiar-looking novel images": rows[rows["novel"]].nsmallest(GALLERY, "score"),
    }
    for strip, (title, own) in zip(
        figure.subfigures(2, squeeze=False).flat, sides.items(), strict=True
    ):
        strip.suptitle(title, size="medium")
        for at, row in enumerate(own.itertuples()):
            axes = strip.add_subplot(1, GALLERY, at + 1)
            axes.imshow(thumbnails["images"][position[row.id]], cmap="gray_r", vmin=0, vmax=255)
            axes.set(xticks=[], yticks=[], frame_on=False)
            axes.set_xlabel(short(row.label, 14), size="small")
