"""The text that ends a run: each protocol's verdict and ranking, each sweep, and the findings."""

from collections.abc import Iterator
from textwrap import fill

from knfst.analysis.run import Analysis
from knfst.analysis.verdict import judge, on_data
from knfst.analysis.wording import counted
from knfst.findings import Finding, finding_lines
from knfst.report.tables.contents import standing_table, sweep_table

WIDTH = 100


def closing_text(analysis: Analysis) -> str:
    return "\n".join(_paragraphs(analysis))


def _paragraphs(analysis: Analysis) -> Iterator[str]:
    said: set[str] = set()

    def warnings(findings: list[Finding]) -> str:
        """Each finding is written out once, under the first verdict that it weakens."""
        names = dict.fromkeys(each["id"] for each in findings)
        text = "".join(
            f"{each}\n" for each in finding_lines(x for x in findings if x["id"] not in said)
        )
        if earlier := [name for name in names if name in said]:
            text += _wrapped(f"These warnings above apply here too: {', '.join(earlier)}.")
        said.update(names)
        return text

    for standing in analysis.standings:
        verdict = judge(analysis, standing)
        sentences = [f"{standing.protocol}:", verdict.outcome, verdict.certainty, *verdict.remarks]
        yield _wrapped(" ".join(sentences)) + warnings(
            analysis.findings_of(standing.protocol, standing.datasets)
        )
        yield standing_table(standing).plain()
    for name, rows in analysis.sweeps.groupby("sweep", sort=False):
        sentences = [f"{name}: mean AUC by {rows['key'].iloc[0]}; tables/sweeps.csv has intervals."]
        findings, datasets = [], list(rows["dataset"].unique())
        for protocol, own in rows.groupby("protocol", sort=False):
            findings += analysis.findings_of(protocol, datasets)
            sentences += on_data(analysis, protocol, list(own["dataset"].unique()))
        yield _wrapped(" ".join(dict.fromkeys(sentences))) + warnings(findings)
        yield sweep_table(analysis, name).plain()
    if analysis.metrics.empty:
        yield "This run compares no detectors.\n"
    if others := [each for each in analysis.findings if each["id"] not in said]:
        yield warnings(others)
    if n_failed := int((analysis.metrics["status"] != "ok").sum()):
        fits = counted(len(analysis.metrics), "fit")
        yield f"{n_failed} of {fits} failed: see tables/failures.csv.\n"


def _wrapped(text: str) -> str:
    return fill(text, WIDTH, break_long_words=False, break_on_hyphens=False) + "\n"
