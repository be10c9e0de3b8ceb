"""The report: one HTML page that needs no other file."""

import json
import shlex
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from knfst.analysis.run import Analysis
from knfst.analysis.significance import statement
from knfst.analysis.verdict import Verdict, judge, on_data
from knfst.findings import Finding
from knfst.report.glossary import glossary
from knfst.report.page.filters import Filters
from knfst.report.plots.fonts import small_font_file
from knfst.report.plots.plot import Plot
from knfst.report.plots.style import Style
from knfst.report.tables.contents import standing_table
from knfst.report.tables.formats import Table
from knfst.report.tables.paper import PaperTable, paper_tables
from knfst.report.tables.shared import data_tables

MAX_ROWS = 3000
_OPEN_TABLES = ("published", "failures")


@dataclass(frozen=True)
class Ranking:
    """What the page leads with for one protocol or sweep. A sweep has no winner."""

    protocol: str
    verdict: Verdict
    findings: list[Finding]
    table: Table
    methods: list[str] | None = None  # of the rows, where the table holds titles
    statement: str = ""


def render_page(analysis: Analysis, figures: list[tuple[Plot, str]], style: Style) -> str:
    """`figures` holds each plot with its markup."""
    index, provenance = analysis.results.index, analysis.results.provenance()
    sections: dict[str, list[tuple[Plot, str]]] = {}
    for plot, markup in figures:
        sections.setdefault(plot.subject.section, []).append((plot, markup))
    papers = [
        replace(each, methods_as_rows=each.methods_as_rows.titled(analysis.titles))
        for each in paper_tables(analysis)
    ]
    rankings = [*_rankings(analysis), *_sweeps(analysis, papers)]
    placed = [finding for ranking in rankings for finding in ranking.findings]
    templates = Environment(
        loader=PackageLoader("knfst.report.page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["yaml"] = partial(yaml.safe_dump, sort_keys=False, allow_unicode=True)
    templates.filters["shell"] = shlex.quote
    templates.filters["json"] = partial(json.dumps, indent=1, ensure_ascii=False)
    templates.globals |= {"filters": Filters(analysis), "shortened": _shortened, "style": style}
    return templates.get_template("report.html.j2").render(
        index=index,
        rankings=rankings,
        other_findings=[finding for finding in analysis.findings if finding not in placed],
        n_fits=len(analysis.metrics),
        n_failed=int((analysis.metrics["status"] != "ok").sum()),
        papers=[each for each in papers if each.protocol not in set(analysis.sweeps["sweep"])],
        tables=[
            (table, table.name in _OPEN_TABLES or table.name.startswith("experiment-"))
            for table in data_tables(analysis)
            if len(table.frame)
        ],
        sections=sections,
        undrawn=max(0, len(analysis.tasks) - int(style.max_detailed)),
        glossary=glossary(analysis, provenance["config"]),
        provenance=provenance,
        font=b64encode(small_font_file(style.font)).decode(),
    )


def _rankings(analysis: Analysis) -> Iterator[Ranking]:
    for standing in analysis.standings:
        keys = [*standing.ranks.index, *standing.unranked]
        yield Ranking(
            standing.protocol,
            judge(analysis, standing),
            analysis.findings_of(standing.protocol, standing.datasets),
            standing_table(standing),
            list(standing.entries["method"][keys]),
            statement(analysis, standing),
        )


def _sweeps(analysis: Analysis, papers: list[PaperTable]) -> Iterator[Ranking]:
    tables = {each.protocol: each.methods_as_rows for each in papers}
    for name, rows in analysis.sweeps.groupby("sweep", sort=False):
        findings: dict[str, Finding] = {}
        remarks: list[str] = []
        for protocol, own in rows.groupby("protocol", sort=False):
            datasets = list(own["dataset"].unique())
            findings |= {each["message"]: each for each in analysis.findings_of(protocol, datasets)}
            remarks += on_data(analysis, protocol, datasets)
        table = tables[name]
        verdict = Verdict(f"{table.title}.", table.caption, list(dict.fromkeys(remarks)), [])
        yield Ranking(name, verdict, list(findings.values()), table)


def _shortened(table: Table) -> Table:
    """A browser is slow with very long tables. Their files are whole."""
    return table if len(table.frame) <= MAX_ROWS else replace(table, frame=table.frame[:MAX_ROWS])
