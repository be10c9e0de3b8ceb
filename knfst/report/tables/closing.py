"""The text that ends a run: each protocol's verdict and ranking, each sweep, and the findings."""

from collections.abc import Iterator
from textwrap import fill

from knfst.analysis.run import Analysis
from knfst.analysis.wording import counted
from knfst.findings import Finding, finding_lines
from knfst.report.conclusions import conclusions

WIDTH = 100


def closing_text(
    analysis: Analysis, findings_in: str = "", failures_in: str = "tables/failures.csv"
) -> str:
    """With `findings_in`, the findings that were shown before the fits are only counted."""
    return "\n".join(_paragraphs(analysis, findings_in, failures_in))


def _paragraphs(analysis: Analysis, findings_in: str, failures_in: str) -> Iterator[str]:
    # A finding on a method comes from its fits.
    early = {each["id"] for each in analysis.findings if findings_in and "method" not in each}
    said = set(early)

    def warnings(findings: list[Finding]) -> str:
        """Each finding is written out once, under the first verdict that it weakens."""
        names = dict.fromkeys(each["id"] for each in findings)
        lines = finding_lines(each for each in findings if each["id"] not in said)
        if count := len(early.intersection(names)):
            lines.append(f"This is weakened by {counted(count, 'warning')}.")
        if earlier := [name for name in names if name in said - early]:
            lines.append(_wrapped(f"These warnings above apply here too: {', '.join(earlier)}."))
        said.update(names)
        return "".join(f"{line}\n" for line in lines)

    for heading, own in conclusions(analysis).items():
        if heading:
            yield f"{heading}\n{'-' * len(heading)}\n"
        for each in own:
            yield f"{_wrapped(f'{each.name}: {each.verdict}')}\n{warnings(each.verdict.findings)}"
            yield each.table.plain()
    if analysis.metrics.empty:
        yield "This run compares no detectors.\n"
    if others := [each for each in analysis.findings if each["id"] not in said]:
        yield warnings(others)
    if early:
        yield f"The data gave {counted(len(early), 'warning')}: see {findings_in}.\n"
    if n_failed := len(analysis.failed):
        yield f"{n_failed} of {counted(len(analysis.metrics), 'fit')} failed: see {failures_in}.\n"


def _wrapped(text: str) -> str:
    return fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)
