"""The report: one HTML page that needs no other file."""

import json
from base64 import b64encode
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from knfst.report.analysis import Analysis
from knfst.report.contents import benchmark_tables, standing_table
from knfst.report.experiment_tables import experiment_tables
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Style
from knfst.report.table_formats import Table
from knfst.report.verdict import judge

_OPEN_TABLES = ("headline", "published", "failures")


def render_page(analysis: Analysis, images: list[tuple[Plot, bytes]], style: Style) -> str:
    index, provenance = analysis.results.index, analysis.results.provenance()
    sections: dict[str, list[dict[str, Any]]] = {}
    for plot, png in images:
        shown = {"plot": plot, "png": b64encode(png).decode()}
        sections.setdefault(plot.section, []).append(shown)
    tables = [*benchmark_tables(analysis), _splits(index["splits"])]
    templates = Environment(
        loader=PackageLoader("knfst.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html.j2").render(
        index=index,
        verdicts=[(judge(analysis, each), standing_table(each)) for each in analysis.standings],
        n_fits=len(analysis.metrics),
        n_failed=int((analysis.metrics["status"] != "ok").sum()),
        tables=[(table, table.name in _OPEN_TABLES) for table in tables if len(table.frame)]
        + [(table, True) for table in experiment_tables(analysis.results)],
        sections=sections,
        undrawn=max(0, len(analysis.tasks) - int(style.max_detailed)),
        provenance=provenance,
        config=json.dumps(provenance["config"], indent=1, ensure_ascii=False),
    )


def _splits(facts: list[Any]) -> Table:
    return Table(
        "splits",
        "Splits",
        "Sizes are the largest of any split. repeats_removed counts the repeated rows taken out "
        "before splits were drawn. A dataset's own division is kept as it is, and overlap counts "
        "its test rows that equal a training row.",
        pd.DataFrame(facts),
    )
