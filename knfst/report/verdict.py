"""Which method won and how surely, in sentences that claim no more than the tests show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knfst.report.analysis import Analysis
from knfst.report.standings import Standing
from knfst.report.statistics import LEVEL, MIN_DATASETS, datasets_needed


@dataclass(frozen=True)
class Verdict:
    outcome: str
    certainty: str
    remarks: list[str]


def judge(analysis: Analysis, standing: Standing) -> Verdict:
    remarks = list(_remarks(analysis, standing))
    if standing.ranks.empty:
        return Verdict("No method ran on every dataset.", "There is no ranking.", remarks)
    if standing.auc.isna().all(axis=None):
        return Verdict("Every method failed.", "There is no ranking.", remarks)
    if len(standing.ranks) == 1:
        only = standing.ranks.index[0]
        outcome = f"{only} is the only ranked method{_mean_auc(standing, only)}."
        return Verdict(outcome, "There is nothing to compare it with.", remarks)
    certainty = _tested(standing) if standing.is_tested else _untested(analysis, standing)
    return Verdict(_outcome(standing), certainty, remarks)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _leaders(standing: Standing) -> list[str]:
    return list(standing.ranks.index[standing.ranks == standing.ranks.min()])


def _mean_auc(standing: Standing, method: str) -> str:
    mean = standing.means[method]
    return ", but it has failed splits" if np.isnan(mean) else f", with mean AUC {mean:.4f}"


def _outcome(standing: Standing) -> str:
    leaders = _leaders(standing)
    datasets = standing.auc.index
    where = datasets[0] if len(datasets) == 1 else f"{len(datasets)} datasets"
    field = f"of {len(standing.ranks)} methods on {where}"
    if len(leaders) > 1:
        return f"{_listed(leaders)} share the first rank {field}."
    return f"{leaders[0]} ranks first {field}{_mean_auc(standing, leaders[0])}."


def _untested(analysis: Analysis, standing: Standing) -> str:
    sentence = (
        f"This is no evidence of a winner in general: tests across datasets need {MIN_DATASETS}, "
        f"and this protocol has {len(standing.auc)}."
    )
    if standing.n_tasks > 1 or len(_leaders(standing)) > 1:
        return sentence
    first, second = standing.ranks.index[:2]
    row = standing.headline.iloc[0]
    lead, low, high = analysis.lead((row.dataset, row.features, row.protocol), first, second)
    if np.isnan(low):
        return sentence
    reading = (
        "excludes zero, but does not allow for having picked the best of several"
        if low > 0
        else "includes zero"
    )
    return (
        f"Its lead over {second} is {lead:.4f}; the 95% interval, {low:.4f} to {high:.4f}, "
        f"{reading}. {sentence}"
    )


def _tested(standing: Standing) -> str:
    first = standing.ranks.index[0]
    if standing.friedman_p >= LEVEL:
        return f"The methods do not differ significantly (Friedman p = {standing.friedman_p:.2g})."
    sentences = []
    if not np.isnan(standing.friedman_p):
        sentences.append(f"The methods are not all alike (Friedman p = {standing.friedman_p:.2g}).")
    own = standing.pairs[standing.pairs["method"] == first]
    beaten = own["significant"] & (own["wins"] > own["losses"])
    if beaten.all():
        claim = "is significantly better than every other ranked method"
    elif beaten.any():
        claim = (
            f"is significantly better than {_listed(list(own['other'][beaten]))}, "
            f"but not than {_listed(list(own['other'][~beaten]))}"
        )
    else:
        claim = "is not significantly better than any other method"
    sentences.append(f"{first} {claim} (Wilcoxon-Holm at {LEVEL:.0%}).")
    needed = datasets_needed(len(standing.ranks))
    if len(standing.auc) < needed:
        sentences.append(
            f"With {len(standing.ranks)} methods, no pair can pass on fewer than {needed} datasets."
        )
    return " ".join(sentences)


def _remarks(analysis: Analysis, standing: Standing) -> Iterator[str]:
    means, ranks, reference = standing.means.dropna(), standing.ranks, analysis.reference
    if len(means) and means.idxmax() not in _leaders(standing):
        yield f"{means.idxmax()} has the highest mean AUC, {means.max():.4f}."
    if len(means) and reference in ranks.index and reference not in _leaders(standing):
        place = int((ranks < ranks[reference]).sum()) + 1
        yield f"{reference} is in place {place}{_mean_auc(standing, str(reference))}."
    if standing.untuned:
        everywhere = len(standing.untuned) == len(standing.auc)
        where = "" if everywhere else f" on {_listed(standing.untuned)}"
        yield f"Untuned{where}: with fewer than three known classes, nothing can be selected."
    if failed := list(standing.means.index[standing.means.isna()]):
        yield f"Ranked last where a split failed: {_listed(failed)}."
    if standing.unranked:
        yield f"Not run on every dataset and feature, so not ranked: {_listed(standing.unranked)}."
