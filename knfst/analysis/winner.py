"""The pair of method and features that won a finished run on one dataset and protocol."""

from collections.abc import Sequence
from dataclasses import dataclass

from knfst.analysis.run import Analysis
from knfst.analysis.verdict import judge
from knfst.errors import InputError
from knfst.results.reading import Results


@dataclass(frozen=True)
class Winner:
    """`text` says which pair won and how surely, and `findings` what weakens that."""

    method: str
    features: str
    auc: float
    text: str
    findings: list[str]


def winner(
    results: Results,
    dataset: str,
    protocol: str,
    features: str | None = None,
    methods: Sequence[str] | None = None,
) -> Winner:
    """The highest headline AUC, among `features` and `methods` if they are given.

    A pair with a failed split, or one that a finding keeps out of the ranking, never wins. Of
    equals, the first in the config does.
    """
    analysis = Analysis(results, methods)
    rows = analysis.headline_means
    rows = rows[(rows["dataset"] == dataset) & (rows["protocol"] == protocol)]
    where = f"dataset {dataset!r} under protocol {protocol!r}"
    if features is not None:
        rows, where = rows[rows["features"] == features], f"{where} with features {features!r}"
    if rows.empty:
        raise InputError(f"{results.folder} has no results for {where}. Run the benchmark on it.")
    if protocol in analysis.not_held_out:
        raise InputError(f"{results.folder} has no winner for {where}: that is no held-out test.")
    standing = analysis.standing(rows)
    if standing.complete.empty:
        raise InputError(
            f"{results.folder} has no winner for {where}: every method failed or is not ranked. "
            "Its report says why."
        )
    entry, verdict = standing.complete.columns[0], judge(analysis, standing)
    _, features, _, method = standing.cell(dataset, entry)
    findings = dict.fromkeys(f"{each['id']}: {each['message']}" for each in verdict.findings)
    return Winner(method, features, float(standing.means[entry]), str(verdict), list(findings))
