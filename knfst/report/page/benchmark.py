"""The report: one HTML page that needs no other file."""

import shlex
from base64 import b64encode
from functools import partial

import yaml

from knfst.analysis.run import Analysis
from knfst.analysis.significance import statement
from knfst.report.conclusions import NOT_HELD_OUT, conclusions
from knfst.report.glossary import glossary
from knfst.report.page.filters import Filters
from knfst.report.page.frame import render
from knfst.report.plots.fonts import small_font_file
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Style
from knfst.report.tables.contents import data_tables
from knfst.report.tables.paper import protocol_tables


def render_page(
    analysis: Analysis, figures: list[tuple[Plot, str]], style: Style, font_warning: str
) -> str:
    """`figures` holds each plot with its markup."""
    sections: dict[str, list[tuple[Plot, str]]] = {}
    for plot, markup in figures:
        sections.setdefault(plot.subject.section, []).append((plot, markup))
    groups = conclusions(analysis)
    placed = [x for own in groups.values() for each in own for x in each.verdict.findings]
    return render(
        "report.html.j2",
        analysis=analysis,
        groups=groups,
        not_held_out=NOT_HELD_OUT,
        statement=partial(statement, analysis),
        other_findings=[finding for finding in analysis.findings if finding not in placed],
        papers=list(protocol_tables(analysis)),
        tables=[table for table in data_tables(analysis) if len(table.frame)],
        sections=sections,
        filters=Filters(analysis),
        style=style,
        font_warning=font_warning,
        glossary=glossary(analysis),
        as_yaml=partial(yaml.safe_dump, sort_keys=False, allow_unicode=True),
        quoted=shlex.quote,
        font=b64encode(small_font_file(style.font)).decode(),
    )
