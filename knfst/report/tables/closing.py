"""The text that ends a run: each protocol's verdict and ranking, each sweep, and the findings."""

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
    # A finding on a method comes from its fits.
    early = {each["id"] for each in analysis.findings if findings_in and "method" not in each}
    said, parts = set(early), []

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
            parts.append(f"{heading}\n{'-' * len(heading)}\n")
        for each in own:
            verdict = _wrapped(f"{each.name}: {each.verdict}")
            parts += [f"{verdict}\n{warnings(each.verdict.findings)}", each.table.plain()]
    if analysis.metrics.empty:
        parts.append("This run compares no detectors.\n")
    if others := [each for each in analysis.findings if each["id"] not in said]:
        parts.append(warnings(others))
    if early:
        parts.append(f"The data gave {counted(len(early), 'warning')}: see {findings_in}.\n")
    if n_failed := len(analysis.failed):
        fits = counted(len(analysis.metrics), "fit")
        parts.append(f"{n_failed} of {fits} failed: see {failures_in}.\n")
    return "\n".join(parts)


def _wrapped(text: str) -> str:
    return fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)
