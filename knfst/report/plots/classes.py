"""Which novel classes each method finds, for one dataset, feature and protocol."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from knfst.report.plots.axes import list_height, short, text_width
from knfst.report.plots.heat import Scale, label_columns, label_depth
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Looks
from knfst.report.plots.task import TaskView
from knfst.report.plots.tiles import Box, Sheet

MAX_CLASSES = 40


def class_plots(view: TaskView) -> Iterator[Plot]:
    rows = view.rows(view.analysis.classes).dropna(subset="auc")
    if (count := rows["novel_class"].nunique()) < 2:
        return
    auc = rows.pivot(index="method", columns="novel_class", values="auc")
    methods = [method for method in view.headline["method"] if method in auc.index]
    hardest = auc.mean().sort_values(kind="stable").index[:MAX_CLASSES]
    names = [short(str(name), 20) for name in hardest]
    yield Plot(
        f"classes-{view.stem}",
        view.subject.among(methods),
        "Each novel class",
        "The AUC of each novel class against the known test rows, averaged over the splits in "
        "which it is novel. Brighter is better, and the hardest class is on the left."
        + (f" These are the hardest {MAX_CLASSES} of {count}." if count > MAX_CLASSES else ""),
        partial(_by_class, auc.loc[methods, hardest].set_axis(names, axis=1), view.looks),
        (1, list_height(len(methods)) + 0.012 * max(map(len, names))),
    )


def _by_class(auc: pd.DataFrame, looks: Looks, figure: Figure) -> None:
    sheet, names = Sheet(figure), list(auc.columns)
    scale, titles = Scale(sheet, auc, "AUC"), [short(looks[method].title) for method in auc.index]
    box = scale.box.inset(1.04 * max(map(text_width, titles)) + 0.6, 1.5, 0, 0.5)
    box = box.inset(0, label_depth(box, names), 0, 0)
    height = box.height / len(auc)
    for at, (method, title) in enumerate(zip(auc.index, titles, strict=True)):
        row = Box(box.left, box.top - (at + 1) * height, box.width, height)
        scale.fill(row, auc.to_numpy()[[at]], looks[method].tag)
        sheet.text(box.left - 0.4, row.top - height / 2, title, ha="right", gid=looks[method].tag)
    label_columns(sheet, box, names)
    sheet.text(box.centre, sheet.box.bottom + 0.5, "Novel class")
