"""One job: a method's grid on a batch of splits, written as metrics and scores."""

import json
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knfst.data.dataset import Dataset
from knfst.data.strings import storable
from knfst.evaluation.fitting import fit_function, prepare_grid
from knfst.evaluation.inputs import Inputs, split_seed
from knfst.evaluation.machine import describe_machine
from knfst.evaluation.metrics import classification_metrics, detection_metrics
from knfst.evaluation.splits import Split, load_splits
from knfst.evaluation.sweep import Outcome, apply_threshold, run_grid
from knfst.files import atomic, write_json
from knfst.methods.core.training import Training
from knfst.methods.linalg.sparse import as_features
from knfst.methods.spec import MethodSpec
from knfst.planning.tasks import FitTask

PICTURED_ROWS = 600


def evaluate(
    inputs: Inputs,
    splits: dict[int, Split],
    method: MethodSpec,
    seed: int,
    max_held_out: int,
    false_alarm_rate: float | None = None,
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The job's record (metric rows, skips, the null-space picture), and its score columns."""
    dataset = inputs.dataset
    record: dict[str, Any] = {"rows": [], "findings": [], "null_space": None, "cpu_seconds": 0.0}
    reasons = {number: _unsuitable(method, dataset, split) for number, split in splits.items()}
    record["skipped"] = [reason for reason in reasons.values() if reason]
    if all(reasons.values()):
        return record, {}
    columns, found = [], record["findings"]
    with fit_function(method, lambda new: new in found or found.append(new)) as fit:
        for number, split in splits.items():
            if reasons[number]:
                continue
            own_seed = split_seed(seed, number)
            train, test, diagonal = inputs.matrices(number, split, own_seed)
            names = None if dataset.groups is None else dataset.groups[split.train]
            groups = None if names is None else np.unique(names, return_inverse=True)[1]
            start = process_time()
            training = Training(
                as_features(train), split.codes, groups, own_seed, diagonal is not None
            )
            validation, work, default = prepare_grid(method, fit, training, max_held_out)
            queries = validation.training.queries(test, diagonal)
            outcomes, selected = run_grid(validation, queries, work, default)
            headline = outcomes[default if selected is None else selected]
            if false_alarm_rate and headline.scored:
                apply_threshold(headline, fit, training, queries, false_alarm_rate)
            record["cpu_seconds"] += process_time() - start

            labels = dataset.labels[split.test]
            record["rows"] += [
                {"split": number, "is_default": at == default, "is_selected": at == selected}
                | _measures(outcome, split, labels)
                for at, outcome in enumerate(outcomes)
            ]
            columns.append(
                {
                    "split": np.full(len(labels), number, dtype=np.int32),
                    "id": dataset.ids[split.test],
                    "label": labels,
                    "novel": split.novel,
                    "default": _scores(outcomes[default], len(labels)),
                    "selected": _scores(None if selected is None else headline, len(labels)),
                }
                | ({} if dataset.groups is None else {"group": dataset.groups[split.test]})
            )
            if number == 0:
                record["null_space"] = _picture(headline, split, labels)
    return record, {key: np.concatenate([part[key] for part in columns]) for key in columns[0]}


def run_job(
    source: str,
    splits: str,
    values: str | None,
    stored: str | None,
    task: FitTask,
    metrics: str,
    scores: str,
) -> None:
    inputs = Inputs(Dataset.load(Path(source)), task["learn"], values, stored)
    batch = load_splits(splits, *task["batch"])
    record, columns = evaluate(
        inputs, batch, task["method"], task["seed"], task["max_held_out"], task["false_alarm_rate"]
    )
    arrays: dict[str, Any] = {name: storable(column) for name, column in columns.items()}
    with atomic(scores) as partial:
        np.savez_compressed(partial, **arrays)
    write_json(metrics, record | {"machine": describe_machine()})


def _unsuitable(method: MethodSpec, dataset: Dataset, split: Split) -> str | None:
    if dataset.kind == "kernel" and method["needs_rows"]:
        return "it needs feature rows, and the dataset is a kernel matrix"
    if len(split.classes) == 1 and method["needs_classes"]:
        return "it needs two known classes"
    return None


def _measures(outcome: Outcome, split: Split, labels: NDArray[np.str_]) -> dict[str, Any]:
    row: dict[str, Any] = {
        "params": json.dumps(outcome.point, sort_keys=True, ensure_ascii=False),
        "status": outcome.attempt.status,
        "reason": "; ".join(outcome.attempt.remarks),
        "validation_auc": outcome.validation_auc,
        "select_seconds": outcome.select_seconds,
        "n_known": len(split.classes),
        "n_train": len(split.train),
        "n_test": len(split.test),
    }
    if outcome.scored is None:
        return row
    scores, novel = outcome.scored.novelty, split.novel
    if outcome.scored.nearest is not None and len(split.classes) > 1:
        correct = split.classes[outcome.scored.nearest] == labels
        row |= classification_metrics(novel, scores, correct)
    if outcome.flagged is not None:
        row["false_alarms"] = float(outcome.flagged[~novel].mean())
        row["detected"] = float(outcome.flagged[novel].mean())
    row |= {"fit_seconds": outcome.fit_seconds, "score_seconds": outcome.score_seconds}
    return row | detection_metrics(novel, scores, split.novel_share)


def _scores(outcome: Outcome | None, count: int) -> NDArray[np.float64]:
    return outcome.scored.novelty if outcome and outcome.scored else np.full(count, np.nan)


def _picture(outcome: Outcome, split: Split, labels: NDArray[np.str_]) -> dict[str, Any] | None:
    if outcome.scored is None or outcome.scored.null_space is None:
        return None
    targets, coordinates = outcome.scored.null_space
    shown = np.random.default_rng(0).permutation(len(labels))[:PICTURED_ROWS]
    return {
        "targets": targets.tolist(),
        "classes": split.classes.tolist(),
        "coordinates": coordinates[shown].tolist(),
        "labels": labels[shown].tolist(),
    }
