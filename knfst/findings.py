"""A warning that a number may mislead, as the audit and the fits record it."""

from collections.abc import Collection, Iterable, Sequence
from textwrap import fill
from typing import NotRequired, TypedDict


class Finding(TypedDict):
    """Without `protocol` it bears on all of the dataset's results."""

    id: str  # such as parts/id_column/serial; a config's `silence` lists these
    dataset: str
    message: str  # names the column or rows, and the setting that mends it
    protocol: NotRequired[str]
    method: NotRequired[str]
    unranked: NotRequired[bool]  # the method's scores there are kept out of rankings and tests


class Audited(TypedDict):
    """What the audit found in one dataset under one protocol."""

    dataset: str
    n_splits: int
    findings: list[Finding]


def split_findings(audits: Sequence[Audited]) -> list[Finding]:
    """The distinct findings of all of a run's audits, and those that need them all."""
    findings = {repr(each): each for audit in audits for each in audit["findings"]}
    tested = {audit["dataset"] for audit in audits if audit["n_splits"]}
    explained = {finding["dataset"] for finding in findings.values()}
    untested: list[Finding] = [
        {
            "id": f"{name}/skipped",
            "dataset": name,
            "message": "No protocol applies to it, so it has no results. With two classes, list "
            "`one_class` or `anomaly` under `protocols`.",
        }
        for name in dict.fromkeys(audit["dataset"] for audit in audits)
        if name not in tested | explained
    ]
    return [*findings.values(), *untested]


def unsilenced(findings: Iterable[Finding], silence: Collection[str]) -> list[Finding]:
    return [each for each in findings if each.get("unranked") or each["id"] not in silence]


def finding_lines(findings: Iterable[Finding]) -> list[str]:
    """A paragraph for each id, for the console. Its counts are those of the first protocol."""
    by_id: dict[str, list[Finding]] = {}
    for finding in findings:
        by_id.setdefault(finding["id"], []).append(finding)
    paragraphs = []
    for name, alike in by_id.items():
        protocols = dict.fromkeys(each["protocol"] for each in alike if "protocol" in each)
        under = f" (under {', '.join(protocols)})" if protocols else ""
        message = fill(alike[0]["message"], 100, initial_indent="  ", subsequent_indent="  ")
        paragraphs.append(f"Warning {name}{under}\n{message}")
    return paragraphs
